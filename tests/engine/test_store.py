"""Stored analysis: no search is made twice, and no state of the store costs the answer."""

import signal
import sqlite3
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import pytest
from conftest import BLUNDER, EXAMPLE, example_games, pgn
from fake_sites import sites  # noqa: F401
from nested_notes import kinds

from elometer import analyze, estimate, read_games
from elometer.engine import pool, store
from elometer.engine.identity import Identity, is_whole_engine
from elometer.engine.losses import MoveLoss
from elometer.engine.store import Key, Store
from elometer.engine.uci import Engine
from elometer.games.model import Side
from elometer.scales.scale import Scale

GAMES = example_games()
SIDE = Side(True, ("e2e4", "e7e5", "d1h5"), None, None, Scale.FIDE)
KEY = Key.of("losses", SIDE, 6, "Stockfish 15.1")
MOVES = [MoveLoss(1, "e2e4", excluded="opening"), MoveLoss(3, "d1h5", "g1f3", 1000, -40, 1040, "decided", 7, None)]
# As the first release with a store wrote it. Never change this text: every later release must read it.
FORMAT_1 = """
PRAGMA application_id = 1162628941;
PRAGMA user_version = 1;
CREATE TABLE searches (game BLOB, white INTEGER, engine TEXT, depth INTEGER, kind TEXT, method INTEGER,
    moves BLOB NOT NULL, PRIMARY KEY (game, white, engine, depth, kind, method));
CREATE TABLE engines (build TEXT PRIMARY KEY, name TEXT NOT NULL, networks TEXT NOT NULL);
INSERT INTO engines VALUES ('0123456789abcdef', 'Stockfish 15.1', 'nn-ad9b42354671.nnue');
INSERT INTO searches VALUES (X'e3e57d51cf1b9669c5d23463aecd18ed', 1, 'Stockfish 15.1', 6, 'losses', 1,
    CAST(X'789c8b8e36d4514a354a3551d2c92bcdc9412794f20b52f332f3d291646375a28d7594520c334c95'
    || X'7494d20dd38c95740c0d0c0c74744d0c800c20a194929a9c99929aa2a4630ed1100b004f5d1e7d' AS BLOB));
"""


@pytest.fixture
def engine_use(monkeypatch):
    """Lists each start of an engine, and each side searched."""
    used = []
    for name in ("_greet", "new_game"):
        real = getattr(Engine, name)
        monkeypatch.setattr(Engine, name, lambda *args, name=name, real=real: (used.append(name), real(*args))[1])
    return used


def run_sql(script):
    with closing(sqlite3.connect(store.location())) as db:
        db.executescript(script)


def fill(count=200):
    with closing(Store(pytest.fail)) as opened:
        for depth in range(count):
            opened.put(KEY._replace(depth=depth), MOVES)


def test_a_store_of_format_1_is_read_and_added_to():
    run_sql(FORMAT_1)
    with closing(Store(pytest.fail)) as opened:
        assert opened.get(KEY._replace(method=1)) == MOVES
        assert opened.engine("0123456789abcdef") == Identity("Stockfish 15.1", "nn-ad9b42354671.nnue")
        opened.put(KEY._replace(depth=7), MOVES)
        assert opened.count() == 2


def test_every_part_of_the_key_counts():
    fen = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w - - 0 1"
    changes = ({"white": False}, {"moves": SIDE.moves[:2]}, {"fen": fen}, {"chess960": True})
    others = [Key.of("losses", replace(SIDE, **change), 6, KEY.engine) for change in changes]
    others += [KEY._replace(**change) for change in ({"kind": "x"}, {"depth": 7}, {"engine": "x"}, {"method": 0})]
    with closing(Store(pytest.fail)) as opened:
        opened.put(KEY, MOVES)
        assert [opened.get(key) for key in others] == [None] * 8
        assert opened.get(Key.of("losses", replace(SIDE, clocks=(1, 2, 3)), 6, KEY.engine)) == MOVES


def test_a_second_run_starts_no_engine_and_searches_only_new_games(write, engine_use):
    path = write("".join(GAMES[:3]))
    first = estimate(path, method="acpl", depth=3)
    engine_use.clear()
    assert estimate(path, method="acpl", depth=3) == first
    assert analyze(path, player="Example", depth=3).games and not engine_use
    more = estimate(write("".join(GAMES[:4])), method="acpl", depth=3)
    assert engine_use == ["_greet", "new_game"]
    assert more == estimate(path, method="acpl", depth=3, cache=False)


def test_only_the_engine_itself_is_known_without_a_greeting(stockfish, faulty_engine):
    with Engine(stockfish) as engine:
        assert is_whole_engine(stockfish, engine.identity)
        assert not is_whole_engine(faulty_engine("die"), engine.identity)


@pytest.mark.parametrize("command", ["estimate", "analyze"])
def test_no_cache_neither_reads_nor_writes(cli, write, home, engine_use, command):
    call = (command, write(pgn(BLUNDER)), "--jobs", 1, "--json")
    plain = cli(*call, "--no-cache").json
    assert not list(home.iterdir())
    assert cli(*call).json == plain == cli(*call, "--no-cache").json
    assert engine_use.count("new_game") == 6


def overwrite(offset, content):
    with store.location().open("r+b") as file:
        file.seek(offset)
        file.write(content)


@pytest.mark.parametrize(
    ("spoil", "phrase"),
    [
        (lambda: overwrite(0, b"this is no database"), "damaged"),
        (lambda: overwrite(5 * 4096, b"\xff" * 4096), "damaged"),
        (lambda: store.location().write_bytes(store.location().read_bytes()[:9000]), "damaged"),
        (lambda: run_sql("PRAGMA user_version = 2"), "newer"),
        (lambda: run_sql("PRAGMA application_id = 7"), "not a store"),
        (lambda: store.location().chmod(0o444), "read-only"),
    ],
)
def test_a_bad_store_warns_once_and_is_left_as_it_was(cli, write, spoil, phrase):
    fill()
    spoil()
    before = store.location().read_bytes()
    reply = cli("estimate", write(pgn(BLUNDER)), "--method", "acpl", "--jobs", 1, "--json")
    assert reply.status == 0 and reply.json["players"][0]["rating"]
    assert len(reply.json["warnings"]) == 1 and phrase in reply.err
    assert [part.read_bytes() for part in store.parts()] == [before]
    assert phrase in cli("cache").err and phrase in " ".join(cli("doctor").out.split())
    assert cli("cache", "--clear", "--json").json["freed_bytes"] == len(before) and not store.parts()


def test_a_read_only_store_is_still_read():
    fill()
    store.location().chmod(0o444)
    with closing(Store(lambda _: None)) as opened:
        assert opened.get(KEY) == MOVES


def test_a_damaged_entry_is_not_believed():
    fill()
    run_sql("UPDATE searches SET moves = CAST(substr(moves, 1, 20) || X'00' || substr(moves, 22) AS BLOB)")
    warnings = []
    with closing(Store(warnings.append)) as opened:
        assert opened.get(KEY) is None and kinds(warnings[0]) == ["engine.not-stored", "engine.store-damaged"]


def test_a_home_that_cannot_be_made_warns(write, monkeypatch):
    monkeypatch.setenv("ELOMETER_HOME", str(write("", "file") / "home"))
    assert analyze(write(pgn(BLUNDER)), jobs=1).warnings[0].kind == "engine.not-stored"


def test_a_full_disk_warns_once_and_keeps_what_was_stored():
    fill(1)
    warnings = []
    with closing(Store(warnings.append)) as opened:
        opened._db.execute("PRAGMA max_page_count = 1")
        for depth in range(1, 200):
            opened.put(KEY._replace(depth=depth), MOVES)
        assert list(map(kinds, warnings)) == [["engine.not-stored", "engine.disk-full"]]
        assert opened.get(KEY._replace(depth=0)) == MOVES and opened.count() < 200


def test_a_locked_store_warns(monkeypatch):
    fill(1)
    monkeypatch.setattr(store, "TIMEOUT", 0.05)
    warnings = []
    with closing(Store(warnings.append)) as opened, closing(sqlite3.connect(store.location())) as other:
        other.execute("BEGIN IMMEDIATE")
        opened.put(KEY, MOVES)
        assert "engine.store-locked" in kinds(warnings[0]) and opened.get(KEY._replace(depth=0)) == MOVES


def test_runs_that_start_together_share_a_new_store():
    barrier, warnings = threading.Barrier(6), []

    def run(number):
        barrier.wait()
        with closing(Store(warnings.append)) as opened:
            for depth in range(number, number + 20):
                opened.put(KEY._replace(depth=depth), MOVES)

    list(ThreadPoolExecutor(6).map(run, range(6)))
    with closing(Store(warnings.append)) as opened:
        assert (opened.count(), warnings) == (25, [])


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_broken_run_goes_on_where_it_stopped(engine_use, stop):
    call = [sys.executable, "-m", "elometer", "estimate", EXAMPLE, "--method", "acpl", "--depth", "4", "--jobs", "1"]
    with closing(Store(pytest.fail)) as opened:
        process = subprocess.Popen(
            call, stderr=subprocess.DEVNULL, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
        )
        while opened.count() < 2 and process.poll() is None:
            time.sleep(0.002)
        process.send_signal(stop)
        process.wait()
        finished = opened.count()
    resumed = estimate(EXAMPLE, method="acpl", depth=4)
    assert finished >= 2 and engine_use.count("new_game") == len(list(read_games(EXAMPLE))) - finished
    assert resumed == estimate(EXAMPLE, method="acpl", depth=4, cache=False)


def test_the_command_shows_the_size_and_clears_nothing_else(ask, home):
    assert ask("cache")["bytes"] == 0 and not list(home.iterdir())
    fill()
    (home / "other").write_text("kept")
    found = ask("cache")
    assert (found["searches"], found["bytes"]) == (200, store.location().stat().st_size)
    assert ask("cache --clear")["searches"] == 0
    assert [path.name for path in home.iterdir()] == ["other"]


def test_fetched_games_go_only_when_asked(ask, sites, home):  # noqa: F811
    sites.add_lichess("Ann", 2)
    ask("fetch lichess:ann")
    written = home / "games" / "lichess-mine.pgn"
    written.write_text(pgn())
    fill()
    assert ask("cache --clear")["games_bytes"] > 0
    fill()
    found = ask("cache --clear-games")
    assert (found["games_bytes"], found["searches"]) == (0, 200) and written.exists()
    assert not list(home.rglob("*ann*"))


def test_a_few_games_do_not_start_an_engine_for_each_core(monkeypatch, write, stockfish):
    started = []
    monkeypatch.setattr(pool, "ALONE_SECONDS", 60)
    monkeypatch.setattr(pool, "Engine", lambda *given: started.append(Engine(*given)) or started[-1])
    (player,) = estimate(write("".join(example_games()[:3])), method="acpl", jobs=4).players
    assert (player.games, len(started)) == (3, 1)
