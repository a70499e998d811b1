"""What the first release (commit a141226) stored is found again, with no search and no download.

That release wrote `home` and `scores.json`. Never write them again: a new format gets a folder beside them. It ran
`analyze`, `analyze --pgn` and `insights` on `games.pgn` with Stockfish 15.1, and `fetch` on the accounts of
`serve_accounts`. It was given the digest of `NO_ENGINE` as that of the engine's build, so these tests need no
Stockfish, and any search fails them.
"""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import fake_sites
import pytest

import elometer
from elometer.engine import store

HERE = Path(__file__).parent
NO_ENGINE = b"Not an engine: whoever starts this was about to search.\n"
SEARCHING = ["analyze --json", "insights --player Ann --review 0 --json"]
AT_RELEASED_DEPTH = "analyze --player Ann --depth 6 --json"  # the depth of the estimate in that release's insights

sites = fake_sites.sites
both_sites = pytest.mark.parametrize("site", ["lichess", "chesscom"])


@pytest.fixture(autouse=True)
def released_home(home):
    shutil.copytree(HERE / "home", home, dirs_exist_ok=True)


@pytest.fixture
def run_without_engine(cli, write):
    engine = write(NO_ENGINE, "engine.exe")
    engine.chmod(0o755)
    return lambda line: cli(*line.split(), HERE / "games.pgn", "--engine", engine, "--jobs", 1)


def serve_accounts(sites):
    sites.add_lichess("Ann", 3)
    sites.add_chesscom("Ann", 2)
    sites.add_chesscom("Ann", at=fake_sites.START + 40 * fake_sites.DAY)


def test_every_stored_search_is_found_again(run_without_engine, monkeypatch, tmp_path):
    asked, get = set(), store.Store.get
    monkeypatch.setattr(store.Store, "get", lambda self, key: asked.add(key) or get(self, key))
    for line in [*SEARCHING, AT_RELEASED_DEPTH]:
        reply = run_without_engine(line)
        assert reply.status == 0 and "engine.exe" not in reply.err and "not stored" not in reply.err, reply.err
    assert not elometer.analyze(
        HERE / "games.pgn", engine=tmp_path / "engine.exe", depth=12, search_decided=True
    ).skipped
    with closing(sqlite3.connect(store.location())) as database:
        stored = set(
            map(store.Key._make, database.execute("SELECT game, white, engine, depth, kind, method FROM searches"))
        )
    # Labels now come from other searches than that release's checks, which stay and can be read.
    assert asked == {key for key in stored if not key.kind.startswith("check-")} and len(stored) == 27
    with closing(store.Store(pytest.fail)) as opened:
        assert all(map(opened.get, stored))


def test_stored_scores_mean_what_they_meant(run_without_engine):
    games = run_without_engine("analyze --json").json["games"]
    fields = ("played", "best", "best_cp", "played_cp", "loss")
    found = [[[move[field] for field in fields] for move in game["moves"]] for game in games]
    assert found == json.loads((HERE / "scores.json").read_bytes())


@both_sites
def test_no_stored_game_is_downloaded_again(site, sites, cli):
    serve_accounts(sites)
    reply = cli("fetch", f"{site}:ann", "--json")
    assert reply.status == 0, reply.err
    (account,) = reply.json["accounts"]
    assert (account["games"], account["new"], account["complete"]) == (3, 0, True)
    assert set(sites.sent) <= {"g0000003"}  # Lichess is asked from the time of the newest game on
    assert Path(account["file"]).read_bytes() == (HERE / "home" / "games" / f"{site}-ann.pgn").read_bytes()


def test_a_users_file_among_the_stored_games_is_still_kept(home, cli):
    (file := home / "games" / "lichess-notes.pgn").write_text("mine")
    assert cli("fetch", "lichess:ann", "-o", file).status == 2 and file.read_text() == "mine"


@both_sites
def test_stored_games_are_read_while_the_site_is_out_of_reach(site, cli, tmp_path):
    cli("fetch", f"{site}:ann", "-o", tmp_path / "ann.pgn")
    assert (tmp_path / "ann.pgn").read_bytes() == (HERE / "home" / "games" / f"{site}-ann.pgn").read_bytes()
