"""A run by blocks gives the answer of one that holds its games, and goes on after it was killed."""

import gzip
import os
import re
import subprocess
import sys
import time
import tracemalloc
import zipfile
from contextlib import contextmanager, suppress
from unittest.mock import Mock

import duckdb
import pytest
from conftest import BLUNDER, EXAMPLE, example_games, pgn

from elometer import InputError, estimate, read_games
from elometer.games.model import Skipped
from elometer.io.files import whole_file
from elometer.io.sources import Source
from elometer.notes import Note
from elometer.parallel import ledger, sql
from elometer.parallel.executor import Executor
from elometer.parallel.piles import Pile
from elometer.play.estimate import estimation
from elometer.play.estimate.large import grouping, judging, reading, run
from elometer.play.estimate.large.cells import COLUMNS
from elometer.upkeep import storage
from elometer.views.text.screen import list_skipped

GAMES = example_games()
ODD = [
    pgn(White="Short"),
    pgn("1. e5 *", White="Illegal"),
    pgn(BLUNDER, White="example", Site="lichess.org"),
    pgn(BLUNDER, White="Example", Black="Ånn\tLee", Site="Oslo", Round=3, Date="2020.01.01"),
    pgn(BLUNDER, White="?", Black="?"),
    pgn(BLUNDER, White="Bo", Black="Bo", Round=2),
    pgn(BLUNDER, Variant="Atomic"),
    pgn(BLUNDER, Result="1-0", Black="?"),
    pgn(BLUNDER, Site="x" * 20_000),
    pgn(
        "1. e4 e5 2. Nf3 Nc6 3. Bc4 Bc5 4. c3 Nf6 5. d3 {[%clk 0:01:02.3]} d6 *",
        FEN="rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/1NBQKBNR w Kkq - 0 1",
    ),
    GAMES[0],
]
CROWD = "".join([*GAMES[:10], *ODD, *GAMES[10:], *ODD[:3]])
REGULAR = "".join([*GAMES, *ODD[2:5]])


@pytest.fixture
def by_blocks(monkeypatch):
    @contextmanager
    def by_blocks():
        with monkeypatch.context() as patch:
            patch.setattr(estimation, "MANY_BYTES", 0)
            patch.setattr(run, "BLOCK_BYTES", 3000)
            patch.setattr(run, "PART_BYTES", 1500)
            patch.setattr(grouping, "LOT_BYTES", 2000)
            patch.setattr(judging, "MOST_BYTES", 3000)
            patch.setattr(ledger, "SECONDS", 0)
            yield

    return by_blocks


def outcome(files, **flags):
    try:
        return estimate(files, **{"method": "instant", "jobs": 1, **flags})
    except InputError as error:
        return str(error)


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        (CROWD, {"all_players": True, "jobs": 2}),
        (CROWD, {"all_players": True, "min_games": 2, "colour": "white", "scale": "fide"}),
        (CROWD, {"all_players": True, "since": "2026-03-10", "played_in": "lichess-blitz"}),
        (CROWD, {"all_players": True, "method": "best", "depth": 2}),
        (CROWD, {}),
        (CROWD, {"player": ["chess.com:Example", "Simulated3"]}),
        (CROWD, {"player": "Illegal"}),
        (CROWD, {"player": "Exampel"}),
        (CROWD, {"all_players": True, "pool": "lichess-bullet"}),
        (CROWD, {"all_players": True, "min_games": 99}),
        (REGULAR, {}),
        (ODD[4], {}),
        (ODD[4], {"all_players": True}),
        ("no games at all", {}),
    ],
    ids=lambda value: str(value if isinstance(value, dict) else len(value)),
)
def test_the_answer_is_that_of_a_small_run(write, by_blocks, text, flags):
    path = write(text)
    expected = outcome(path, **flags)
    with by_blocks():
        assert outcome(path, **flags) == expected
    assert not list(ledger.runs_folder().iterdir())


def test_every_kind_of_source_keeps_its_places(write, tmp_path, by_blocks, monkeypatch):
    monkeypatch.setenv("ELOMETER_HOME", str(tmp_path / "it's [a] ho*me=1"))
    with zipfile.ZipFile(archive := tmp_path / "b.zip", "w") as file:
        file.writestr("one.pgn", "".join(GAMES[3:9]))
        file.writestr("none.pgn", "nothing")
    files = [
        write(CROWD, "z.pgn"),
        archive,
        write(gzip.compress(CROWD.encode())[:9000], "a.gz"),
        write("", "empty.pgn"),
        Source("unreadable.pgn", tmp_path / "gone"),
    ]
    given = [*files, list(read_games(EXAMPLE))[::-1], write(CROWD.encode("utf-16"), "wide.pgn")]
    expected = outcome(given, all_players=True)
    assert {"duplicate", "illegal-move", "too-large", "damaged-file", "no-games"} <= {
        s.reason for s in expected.skipped
    }
    with by_blocks():
        assert expected.warnings and outcome(given, all_players=True) == expected


def test_the_command_writes_the_same(cli, write, tmp_path, by_blocks):
    call = ("estimate", write(CROWD), "--all-players", "--method", "instant", "--jobs", 1, "-o", tmp_path / "out.csv")
    expected = [(cli(*call, *more).out, (tmp_path / "out.csv").read_bytes()) for more in ([], ["--json"])]
    with by_blocks():
        assert [(cli(*call, *more).out, (tmp_path / "out.csv").read_bytes()) for more in ([], ["--json"])] == expected


def test_with_every_game_skipped_the_same_one_is_named(write, by_blocks):
    files = [write(ODD[1], "z.pgn"), write(ODD[6], "a.pgn")]
    expected = outcome(files, all_players=True)
    with by_blocks():
        assert "a.pgn" in expected and outcome(files, all_players=True) == expected


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_disk_that_fills_during_a_query_is_named_plainly(tmp_path):
    with pytest.raises(InputError, match=r"cannot be written \(No space left on device\)"):
        sql.run(sql.Job(tmp_path, {}, [("SELECT * FROM range(1000000)", "/dev/full")], 2))


def test_a_join_holds_its_second_table_however_the_files_look(tmp_path):
    tables = {name: sql.Table([name], COLUMNS[name]) for name in ("sides", "repeats", "blocks")}
    for name in tables:
        (tmp_path / name).touch()
    (((_, plan),),) = sql.run(sql.Job(tmp_path, tables, [(f"EXPLAIN (FORMAT json) {grouping._SIDES}", None)], 1))
    assert re.findall(r'"Join Type": "(\w+)"', plan) == ["ANTI", "LEFT"]


def test_a_query_that_misses_its_limit_of_memory_gets_more(tmp_path, monkeypatch):
    monkeypatch.setattr(sql, "MEGABYTES_A_THREAD", 20)
    job = sql.Job(tmp_path, {}, [("SELECT len(list(i)) FROM range(3000000) AS numbers(i)", None)], 1)
    with pytest.raises(duckdb.OutOfMemoryException):
        sql._rows(job, 1, 40)
    assert sql.run(job) == [[(3_000_000,)]]


@pytest.mark.parametrize("flags", [{"player": "Example", "colour": "white"}, {"all_players": True}], ids=str)
def test_a_run_that_is_stopped_at_every_query_gives_the_answer(write, by_blocks, monkeypatch, flags):
    expected, asked, run_query = outcome(path := write(CROWD), **flags), [], grouping.Tables._run

    def stopping(tables, queries, **files):
        if (queries, files) not in asked:
            asked.append((queries, files))
            raise KeyboardInterrupt
        return run_query(tables, queries, **files)

    monkeypatch.setattr(grouping.Tables, "_run", stopping)
    monkeypatch.setattr(run, "Processes", lambda *_: Executor(1))
    monkeypatch.setattr(Executor, "start_early", Mock(), raising=False)
    found = None
    with by_blocks():
        while found is None:
            with suppress(KeyboardInterrupt):
                found = outcome(path, **flags)
    assert found == expected and sum(queries[0][0] == grouping._REPEATS for queries, _ in asked) > 1


def stop_after(calls):
    left = iter(range(calls))

    def progress(done, total):
        if next(left, None) is None:
            raise KeyboardInterrupt

    return progress


@pytest.fixture
def work(monkeypatch):
    """Each task that is done in this process."""
    done, read, judge = [], reading.read_sides, judging.Brief.work
    monkeypatch.setattr(reading, "read_sides", lambda choice, task: done.append(task[0][0]) or read(choice, task))
    monkeypatch.setattr(judging.Brief, "work", lambda brief, part: done.append(part.rows) or judge(brief, part))
    monkeypatch.setattr("elometer.parallel.executor.Executor._backlog", lambda _: 0)
    return done


@pytest.mark.parametrize("flags", [{"all_players": True}, {"player": "Example"}], ids=str)
def test_a_stopped_run_does_no_task_twice(write, by_blocks, work, flags):
    path, calls = write(CROWD), []
    with by_blocks():
        expected = outcome(path, progress=lambda *_: calls.append(1), **flags)
        once, stops = work[:], 0
        work.clear()
        for allowed in range(3, 10 * len(calls), 3):  # a resumed run also reports what it had finished
            try:
                found = outcome(path, progress=stop_after(allowed), **flags)
                break
            except KeyboardInterrupt:
                stops += 1
    assert stops > 3 and found == expected and work == once and not ledger.kept_runs()


@pytest.mark.parametrize("last_step", ["io.outputs.Output._keep_receipt", "cli.commands.estimate.say"])
def test_a_run_is_kept_until_its_answer_is_delivered(write, tmp_path, by_blocks, work, cli, monkeypatch, last_step):
    call = ("estimate", write(CROWD), "--method", "instant", "--jobs", 1, "-o", tmp_path / "out.csv", "--force")
    with by_blocks():
        with monkeypatch.context() as patch:
            patch.setattr(f"elometer.{last_step}", Mock(side_effect=KeyboardInterrupt))
            assert cli(*call).status == 130 and work
        work.clear()
        assert "Wrote" in cli(*call).out and not work and not ledger.kept_runs()


def test_other_games_or_flags_begin_again_and_old_runs_are_cleared(write, by_blocks, cli):
    path = write(CROWD)
    expected = outcome(write(changed := CROWD.replace("Short", "Shirt"), "games.pgn"), all_players=True)
    with by_blocks():
        for flags in ({}, {"scale": "fide"}, {"cache": False}):
            with pytest.raises(KeyboardInterrupt):
                outcome(write(CROWD), all_players=True, progress=stop_after(12), **flags)
        old, recent = ledger.kept_runs()
        os.utime(old, (0, 0))
        write(changed)
        assert outcome(path, all_players=True) == expected
    assert ledger.kept_runs() == [recent] and storage.stored().runs_bytes > 0
    assert cli("cache", "--clear", "--json").json["freed_bytes"] > 0 and not list(ledger.runs_folder().iterdir())


def test_lost_files_or_no_home_cost_only_time(write, by_blocks, monkeypatch):
    expected = outcome(path := write(CROWD), all_players=True)
    with by_blocks():
        with pytest.raises(KeyboardInterrupt):
            outcome(path, all_players=True, progress=stop_after(12))
        (ledger.kept_runs()[0] / "blocks").write_text("")
        assert outcome(path, all_players=True) == expected
        monkeypatch.setenv("ELOMETER_HOME", str(path))
        found = outcome(path, all_players=True)
    assert found.players == expected.players and found.warnings[0].kind == "parallel.not-resumable"


STALLING = """
import sys, time, elometer
from elometer.parallel import ledger
from elometer.play.estimate import estimation
from elometer.play.estimate.large import grouping, judging, run
estimation.MANY_BYTES = ledger.SECONDS = 0
run.BLOCK_BYTES, run.PART_BYTES, grouping.LOT_BYTES, judging.MOST_BYTES = 3000, 1500, 2000, 3000
def stall(done, total):
    if done > total / 2:
        print("half", flush=True)
        time.sleep(600)
elometer.estimate(sys.argv[1], method="instant", all_players=True, jobs=2, progress=stall)
"""


def test_a_killed_run_goes_on_with_other_jobs_and_is_not_shared_while_it_lives(write, by_blocks, work):
    path = write(CROWD)
    script = subprocess.Popen([sys.executable, write(STALLING, "script.py"), path], stdout=subprocess.PIPE)
    with script, by_blocks():
        try:
            assert script.stdout.readline() == b"half\n"
            expected, everything = outcome(path, all_players=True), work[:]
            ledger.clear_runs(time.time() + 1)
        finally:
            script.kill()
        script.communicate()
        work.clear()
        assert outcome(path, all_players=True) == expected
    assert work == everything[-len(work) :] and all(isinstance(task, bytes) for task in work)


def test_the_skipped_games_are_summed_up_without_being_held(capsys):
    def peak(games):
        pile = Pile(Skipped.at("a.pgn", at, at, "variant", Note("players.same-player")) for at in range(games))
        tracemalloc.start()
        list_skipped(pile)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(12_000) < 2 * peak(3000) and "12,000 variant" in capsys.readouterr().out


def test_a_killed_runs_draft_is_cleared_and_a_living_ones_is_not(write, tmp_path, cli):
    dead, other = write("rows", ".[out].csv.0123abcd.part"), write("mine", ".[out].csv.mine.part")
    with whole_file(out := tmp_path / "[out].csv") as living:
        assert cli("estimate", EXAMPLE, "--method", "instant", "-o", out).status == 0
        assert not os.path.exists(dead) and os.path.exists(other) and os.path.exists(living.name)
