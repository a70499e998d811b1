"""Worker processes, streamed results and accounts: each gives the answer of the plain path."""

import csv
import json
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psutil
import pytest
from conftest import BLUNDER, EXAMPLE, example_games, pgn
from fake_sites import sites  # noqa: F401

from elometer import analyze, estimate
from elometer.parallel import processes
from elometer.parallel.executor import Executor
from elometer.parallel.processes import Processes
from elometer.play import pipeline
from elometer.upkeep import storage
from elometer.views.json_text import to_json
from elometer.views.tables import player_table

CROWD = "".join(example_games()) + pgn(White="Short") + pgn("1. e5 *", White="Illegal") + pgn(BLUNDER, White="=1+1")
# A script with no `__main__` guard, which stops at its first result until it is ended.
STALLING = """
import sys, time, elometer
from elometer.play import pipeline
pipeline.MANY_SIDES = 0
def stall(done, total):
    print("working", flush=True)
    time.sleep(600)
try:
    elometer.estimate(sys.argv[1], method="instant", all_players=True, jobs=2, progress=stall)
except KeyboardInterrupt:
    pass
"""


@pytest.fixture
def all_large(monkeypatch):
    monkeypatch.setattr(pipeline, "MANY_SIDES", 0)
    monkeypatch.setattr(processes, "SIDES", 7)


def worker_processes():
    return [child for child in psutil.Process().children() if "LokyProcess" in " ".join(child.cmdline())]


def test_processes_give_the_plain_answer(cli, write, all_large, monkeypatch):
    path = write(CROWD)
    plain = estimate(path, method="instant", all_players=True, jobs=1)
    reply = cli("estimate", path, "--method", "instant", "--all-players", "--jobs", 2, "--json")
    assert reply.out == to_json(plain) + "\n" and not worker_processes()
    notes = {player.name: player.note for player in plain.players}
    assert "all their games were skipped" in notes["Illegal"] and "end in the opening" in notes["Short"]


def test_a_small_run_starts_no_process(monkeypatch):
    monkeypatch.setattr(Processes, "_start", lambda _: pytest.fail("started"))
    assert estimate(EXAMPLE, method="instant", all_players=True, jobs=2).players


def test_killed_processes_cost_only_a_warning(write, all_large):
    path, killed = write(CROWD), []

    def kill(done, total):
        if done == 1:
            killed.extend(worker_processes())
            killed[0].kill()

    found = estimate(path, method="instant", all_players=True, jobs=2, progress=kill)
    assert len(killed) == 2 and len(found.warnings) == 1 and "worker processes failed" in found.warnings[0]
    assert found.players == estimate(path, method="instant", all_players=True, jobs=1).players


def test_many_engines_are_driven_from_processes(monkeypatch):
    flags, seen = {"method": "best", "depth": 2, "all_players": True}, set()
    plain = estimate(EXAMPLE, jobs=1, cache=False, **flags)
    monkeypatch.setattr(pipeline, "MOST_THREADS", 1)
    monkeypatch.setattr(pipeline, "MANY_SEARCHES", 10)

    def look(done, total):
        seen.update(engine for worker in worker_processes() for engine in worker.children())

    assert estimate(EXAMPLE, jobs=2, progress=look, **flags) == plain
    assert seen and storage.stored().searches == 2 * len(example_games())
    assert all(engine.status() == psutil.STATUS_ZOMBIE for engine in psutil.wait_procs(seen, timeout=5)[1])


@pytest.mark.parametrize("method", ["instant", "acpl"])
def test_progress_cancels_off_the_main_thread(all_large, method):
    def cancel(done, total):
        raise InterruptedError

    before = set(psutil.Process().children())
    with ThreadPoolExecutor(1) as thread, pytest.raises(InterruptedError):
        thread.submit(estimate, EXAMPLE, method=method, all_players=True, jobs=2, progress=cancel).result()
    left = set(psutil.Process().children()) - before
    assert all("resource_tracker" in " ".join(child.cmdline()) for child in left)


@pytest.mark.parametrize("stop", ["ctrl-c", "kill"])
def test_no_process_outlives_a_script(write, stop):
    script = subprocess.Popen(
        [sys.executable, write(STALLING, "script.py"), EXAMPLE],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    assert script.stdout.readline() == b"working\n"
    assert len(psutil.Process(script.pid).children()) >= 2
    os.killpg(script.pid, signal.SIGINT) if stop == "ctrl-c" else script.kill()
    _, err = script.communicate(timeout=120)  # the pipes stay open for as long as any child lives
    assert b"Traceback" not in err


def test_only_a_few_batches_are_out_and_they_return_in_order():
    taken, release = [], threading.Event()

    def work(number):
        release.set() if number == 3 else number or release.wait()  # the first is held up by the fourth
        return number

    with closing(Executor(2)) as threads:
        tasks = (taken.append(number) or number for number in range(200))
        seen = [(result, len(taken)) for _, result in threads.map(work, tasks)]
    assert [number for number, _ in seen] == list(range(200))
    assert all(count <= number + 33 for number, count in seen)


def test_csv_holds_the_players_and_stays_text(cli, write, tmp_path, monkeypatch):
    monkeypatch.setattr(processes, "SIDES", 7)
    target = tmp_path / "out.csv"
    reply = cli("estimate", write(CROWD), "--method", "instant", "--all-players", "--json", "-o", target)
    rows = {row["name"]: row for row in csv.DictReader(target.open(encoding="utf-8-sig"))}
    assert set(rows) == {player["name"].replace("=", "'=") for player in reply.json["players"]}
    (example,) = (player for player in reply.json["players"] if player["name"] == "Example")
    row = rows["Example"]
    assert [int(row[name]) for name in ("rating", "chesscom-rapid", "fide", "games")] == [
        example["rating"],
        example["rating"],
        example["equivalents"]["fide"],
        example["games"],
    ]
    assert rows["Illegal"]["rating"] == rows["Illegal"]["acpl"] == ""


def test_parquet_is_written_in_groups(cli, write, tmp_path, monkeypatch):
    parquet = pytest.importorskip("pyarrow.parquet")
    monkeypatch.setattr(processes, "SIDES", 7)
    monkeypatch.setattr("elometer.views.tables.files.ROW_GROUP", 10)
    path, target = write(CROWD), tmp_path / "out.parquet"
    reply = cli("estimate", path, "--method", "instant", "--all-players", "-o", target)
    players = estimate(path, method="instant", all_players=True).players
    rows = parquet.read_table(target).to_pylist()
    assert f"Wrote {len(players)} players" in reply.out and parquet.ParquetFile(target).num_row_groups > 1
    assert {(r["name"], r["rating"], r["note"]) for r in rows} == {(p.name, p.rating, p.note) for p in players}


@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
def test_a_broken_run_leaves_the_old_file(cli, write, tmp_path, monkeypatch, name):
    def row_of(player, real=player_table.row_of):
        if player.name == "Short":
            raise KeyboardInterrupt
        return real(player)

    monkeypatch.setattr(processes, "SIDES", 7)
    monkeypatch.setattr("elometer.cli.commands.estimate.row_of", row_of)
    path, target = write(CROWD), write("old", name)
    assert cli("estimate", path, "--method", "instant", "--all-players", "-o", target, "--force").status == 130
    assert target.read_text() == "old" and set(tmp_path.iterdir()) == {path, target}


@pytest.mark.parametrize(
    ("name", "status", "phrase"),
    [("out.xlsx", 2, ".csv or .parquet"), ("no/out.csv", 1, "cannot be written"), ("in.csv", 2, "among the input")],
)
def test_a_bad_output_is_refused_before_the_work(cli, write, tmp_path, name, status, phrase):
    reply = cli("estimate", write("no game", "in.csv"), "-o", tmp_path / name)
    assert reply.status == status and phrase in reply.err


def test_json_escapes_every_control_character():
    for text in ("a\x1b", "a\x7f", "é\x9b\u202e"):
        assert to_json(text).isprintable() and json.loads(to_json(text)) == text


def test_an_account_stands_for_a_file_and_is_the_player(sites, write):  # noqa: F811
    sites.add_lichess("Cy", 1)
    counts, other = [], write(pgn(BLUNDER))
    found = estimate(["lichess:cy", other], method="instant", downloading=counts.append)
    assert [player.name for player in found.players] == ["Cy"] and counts[-1] == 1
    assert len(estimate(["lichess:cy", other], method="instant", all_players=True).players) == 4
    assert [player.name for player in estimate(["lichess:cy", other], method="instant", player="bo").players] == ["Bo"]
    assert len({move.ply % 2 for move in analyze("lichess:cy", depth=1).games[0].moves}) == 1
