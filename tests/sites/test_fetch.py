"""Downloading, against the loopback server of fake_sites.py. No test reaches a real site."""

import datetime
import json
import os
import re
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from email.utils import formatdate
from pathlib import Path
from unittest import mock

import fake_sites
import pytest
from conftest import SHARED, needs_shared
from fake_sites import DAY, START
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from nested_notes import raises_note

from elometer import __version__, read_games
from elometer.cli.progress import watching
from elometer.errors import InputError, UsageError
from elometer.games.reader import Log
from elometer.games.tags import is_casual
from elometer.sites import chesscom, client, lichess, store
from elometer.sites.accounts import Account, parse_account
from elometer.sites.fetching import fetch, resolve

sites = fake_sites.sites
pytestmark = pytest.mark.usefixtures("sites", "slept")
SAMPLES = SHARED / "games" / "samples"
both_sites = pytest.mark.parametrize("site", ["lichess", "chesscom"])


@pytest.fixture
def slept(monkeypatch):
    """Waits take no time, and are listed."""
    naps = []
    monkeypatch.setattr(client, "sleep", naps.append)
    return naps


def get(site="lichess", name="ann", warnings=None, progress=int, **options):
    """Without a list for them, a warning fails the test."""
    return fetch(Account(site, name), pytest.fail if warnings is None else warnings.append, progress, **options)


def games_in(file):
    log = Log()
    games = list(read_games([file], log))
    assert log == Log()
    return games


def numbers(file):
    return [int(number) for number in re.findall(r"Rival(\d+)", Path(file).read_text())]


def add(sites, site, *args, **changes):
    return getattr(sites, f"add_{site}")("Ann", *args, **changes)


def paths(sites):
    asked = [request.path.rpartition("games/")[2] for request in sites.requests]
    sites.requests.clear()
    return asked


# Accounts


@pytest.mark.parametrize(
    "text", ["chesscom:Ann_1-x", "Chess.com: ann_1-X ", "CHESSCOM:@ann_1-x", "https://www.chess.com/member/Ann_1-x?a=b"]
)
def test_an_account_is_read_as_people_type_it(text):
    assert str(parse_account(text)) == "chesscom:ann_1-x"


@pytest.mark.parametrize(
    "text",
    [
        "games.pgn",
        "-",
        "",
        r"C:\lichess:ann",
        "lichess",
        "./lichess:ann",
        "fide:1",
        "lichess.org/abcdEFGH",
        "https://lichess.org.example/@/ann",
    ],
)
def test_other_text_is_no_account(text):
    assert parse_account(text) is None


@pytest.mark.parametrize("name", ["", "..", "a/b", r"a\b", "a?x=1", "a#b", "a%2f", "a b", "a\nb", "\u212a", "a" * 51])
def test_a_name_cannot_alter_an_address_or_a_path(name, cli, sites, home):
    reply = cli("fetch", f"lichess:{name}")
    assert (reply.status, sites.requests, list(home.iterdir())) == (2, [], [])
    assert "is not a Lichess name" in reply.err


def test_accounts_become_files_and_files_stay(sites, write):
    sites.add_lichess("Ann", 5)
    sites.add_chesscom("AnnB", 3)
    other = write("")
    paths, accounts = resolve(["lichess:ANN", other, "chesscom:annb", "-"], pytest.fail)
    assert ([got.player for got in accounts], paths[1::2]) == (["Ann", "AnnB"], [other, "-"])
    assert [game.pool for game in games_in(paths[0])] == ["lichess-blitz"] * 5
    assert [game.pool for game in games_in(paths[2])] == ["chesscom-rapid"] * 3


@pytest.mark.skipif(os.name == "nt", reason="no file there has a colon in its name")
def test_a_file_of_that_name_comes_first(write, monkeypatch):
    monkeypatch.chdir(write("", "lichess:a.pgn").parent)
    assert resolve(["lichess:a.pgn"], pytest.fail) == (["lichess:a.pgn"], [])


def test_files_alone_load_no_http_library():
    script = "import sys, elometer.sites.fetching as f; f.resolve(['a.pgn'], print); sys.exit('httpx' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


@both_sites
def test_an_account_means_its_recent_games_however_many_are_stored(site, sites):
    add(sites, site, 305)
    for _ in range(2):
        warnings = []
        assert numbers(resolve([f"{site}:ann"], warnings.append)[0][0]) == list(range(6, 306))
        assert len(warnings) == 1
        assert "most recent 300 games" in warnings[0] and f"elometer fetch {site}:ann" in warnings[0]
        assert get(site).games == 305


# The PGN


def test_a_lichess_game_is_written_as_lichess_writes_it(sites):
    sites.add_lichess("Ann", at=START + 61.9, moves="e4 e5 Nf3", clocks=[30003, 360049, 29950, 7], status="outoftime")
    sites.lichess["ann"][0]["players"]["white"]["user"]["title"] = "FM"
    assert Path(get().file).read_text() == (
        '[Event "Rated Blitz game"]\n[Site "https://lichess.org/g0000001"]\n[Date "2026.01.01"]\n[White "Rival1"]\n'
        '[Black "Ann"]\n[Result "0-1"]\n[UTCDate "2026.01.01"]\n[UTCTime "00:01:01"]\n[WhiteElo "1520"]\n'
        '[BlackElo "1500"]\n[WhiteRatingDiff "-5"]\n[BlackRatingDiff "+6"]\n[WhiteTitle "FM"]\n[Variant "Standard"]\n'
        '[TimeControl "300+3"]\n[ECO "A00"]\n[Opening "Irregular Opening"]\n[Termination "Time forfeit"]\n\n'
        "1. e4 { [%clk 0:05:00] } 1... e5 { [%clk 1:00:00] } 2. Nf3 { [%clk 0:05:00] } 0-1\n\n"
    )


def test_unusual_lichess_games_are_read_rightly(sites):
    ann = {"user": {"name": "Ann", "id": "ann"}, "rating": 1500}
    sites.add_lichess("Ann", perf="correspondence", clock=None, clocks=None, daysPerTurn=3, winner=None, status="draw")
    sites.add_lichess("Ann", players={"white": ann, "black": {"aiLevel": 3}}, rated=False, opening=None)
    sites.add_lichess("Ann", players={"white": {}, "black": ann}, status="noStart", moves="")
    sites.add_lichess("Ann", variant="fromPosition", initialFen="4k3/8/8/8/8/8/4P3/4K3 b - - 0 9", moves="Kd7 e4")
    shuffled = "bbqnnrkr/pppppppp/8/8/8/8/PPPPPPPP/BBQNNRKR w KQkq - 0 1"
    sites.add_lichess("Ann", variant="chess960", perf="chess960", initialFen=shuffled, moves="e4 e5")
    sites.add_lichess("Ann", opening={"name": 'A "quoted\\"]\n[White "X'})
    sites.add_lichess("Ann", variant="kingOfTheHill", perf="kingOfTheHill")
    log, file = Log(), get().file
    slow, computer, unplayed, position, chess960, quoted = read_games([file], log)
    assert (slow.pool, slow.result, slow.clocks) == ("lichess-classical", "1/2-1/2", None)
    assert (computer.black, computer.black_elo, computer.tags["event"]) == (
        "lichess AI level 3",
        None,
        "Casual Blitz game",
    )
    assert (unplayed.white, unplayed.tags["termination"]) == ("Anonymous", "Abandoned")
    assert position.moves == ("e8d7", "e2e4") and "9... Kd7 { [%clk 0:05:00] } 10. e4" in Path(file).read_text()
    assert chess960.chess960
    assert (quoted.white, quoted.tags["opening"]) == ("Ann", 'A "quoted\\"] [White "X')
    assert [skipped.reason for skipped in log.skipped] == ["variant"] and not log.warnings


@pytest.mark.parametrize(
    ("site", "changes", "cause"),
    [
        ("lichess", {"players": 7}, "not in the documented form: g0000002"),
        ("lichess", {"moves": 'e4 [Event "x"]'}, "not in the documented form"),
        ("lichess", {"clocks": ["soon"]}, "not in the documented form"),
        ("chesscom", {"pgn": None, "rules": "bughouse"}, "has no moves: https://www.chess.com/game/live/2"),
        ("chesscom", {"pgn": 7}, "not in the documented form"),
        ("chesscom", {"url": None}, "left out 1 of 3 entries"),
    ],
)
def test_a_record_without_a_game_is_named_each_time(site, changes, cause, sites):
    for each in ({}, changes, {}):
        add(sites, site, **each)
    for _ in range(2):
        warnings = []
        assert numbers(get(site, warnings=warnings).file) == [1, 3]
        assert len(warnings) == 1 and cause in warnings[0]


def test_unreadable_games_are_not_called_none(sites):
    sites.add_chesscom("Ann", pgn=None)
    with pytest.raises(InputError, match="no game that can be read"):
        get("chesscom", warnings=[])


def test_a_chesscom_variant_is_never_taken_for_chess(sites):
    sites.add_chesscom("Ann", rules="threecheck")
    log = Log()
    assert not list(read_games([get("chesscom").file], log))
    assert log.skipped[0].reason == "variant"


@needs_shared
def test_lichess_replay(sites):
    body = (SAMPLES / "api" / "lichess-games.ndjson").read_bytes()
    sites.faults += [{"status": 200, "body": body}] * 2
    got = get(name="owner")
    older, newer = games_in(got.file)
    assert (got.player, got.complete, got.older) == ("Owner", True, False)
    assert (len(older.moves), len(newer.moves), newer.clocks[-1]) == (68, 42, 242)
    assert (newer.pool, newer.result, newer.black_elo, newer.tags["blackratingdiff"]) == (
        "lichess-blitz",
        "0-1",
        1704,
        "+7",
    )
    exported = next(iter(read_games([SAMPLES / "lichess-club.pgn"], Log())))
    assert [tag for tag in newer.tags if tag != "Opening"] == list(exported.tags)


@needs_shared
def test_chesscom_replay(sites):
    """The list's addresses are those of the real site, yet the month is asked for here."""
    bodies = [(SAMPLES / "api" / f"chesscom-{name}.json").read_bytes() for name in ("archives", "month")]
    sites.faults += [{"status": 200, "body": body} for body in bodies]
    got, given = get("chesscom", "beginner"), json.loads(bodies[1])["games"]
    assert paths(sites) == ["archives", "2022/11"]
    assert Path(got.file).read_text() == "".join(game["pgn"] + "\n" for game in given)
    assert got.player == "Beginner"
    assert all(game.pool == "chesscom-rapid" and game.clocks for game in games_in(got.file))


# Only what is missing


def test_lichess_is_asked_only_for_what_is_missing(sites):
    games = sites.add_lichess("Ann", 30)
    assert (get(most=10).new, len(sites.sent), len(paths(sites))) == (10, 10, 1)
    assert (get(most=10).new, len(paths(sites))) == (0, 1)
    sites.add_lichess("Ann", 3)
    sites.sent.clear()
    got = get(most=20)
    assert (numbers(got.file), got.new, got.older) == (list(range(14, 34)), 10, True)
    assert not {game["id"] for game in games[21:29]} & set(sites.sent)
    got = get()
    assert (numbers(got.file), got.new, got.stored, got.older) == (list(range(1, 34)), 13, 33, False)


def test_a_game_that_began_earlier_and_ended_later_is_not_missed(sites):
    slow = sites.add_lichess("Ann", 2, status="started")
    sites.add_lichess("Ann", 3)
    assert numbers(get().file) == [3, 4, 5]
    slow[0]["status"] = "mate"
    assert numbers(get().file) == [1, 3, 4, 5]
    slow[1]["status"] = "mate"
    assert numbers(get().file) == [1, 2, 3, 4, 5]
    sites.requests.clear()
    assert (get().new, len(sites.requests)) == (0, 1)


def test_games_from_before_the_earliest_time_that_lichess_takes(sites):
    for day in range(9):
        sites.add_lichess("Ann", at=1_300_000_000 + day * DAY)
    assert [get(most=most).games for most in (2, 6, None)] == [2, 6, 9]


STEPS = st.lists(
    st.tuples(
        st.lists(st.tuples(st.sampled_from([0, 0.001, 5]), st.sampled_from(["mate", "mate", "started"])), max_size=6),
        st.booleans(),
        st.lists(st.sampled_from([None, {"cut": 0}, {"cut": 1.5}, {"cut": 3}, {"status": 502}]), max_size=6),
        st.none() | st.integers(1, 8),
    ),
    min_size=1,
    max_size=4,
)


@settings(max_examples=20, suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow])
@given(STEPS, st.tuples(st.booleans(), st.booleans()))
def test_any_history_of_plays_cuts_and_calls_leaves_no_gap(sites, steps, inclusive):
    sites.lichess, sites.inclusive, now = {}, inclusive, START
    sites.add_lichess("Ann", at=now)
    games = sites.lichess["ann"]
    with tempfile.TemporaryDirectory() as folder, mock.patch.dict(os.environ, ELOMETER_HOME=folder):
        get()
        for played, finish, faults, most in [*steps, ([], True, [], None)]:
            for game in games if finish else ():
                game["status"] = "mate"
            now += 1
            for pause, status in played:
                now += pause
                sites.add_lichess("Ann", at=now, status=status)
            sites.faults[:] = faults
            got = get(warnings=[], most=most)
            began = {int(game["id"][1:]): game["createdAt"] for game in games if game["status"] != "started"}
            expected = sorted(began.values())[-(most or 0) :]
            assert not got.complete or [began[number] for number in numbers(got.file)] == expected
    assert (got.complete, got.games) == (True, len(games))


def test_chesscom_months_are_asked_for_until_they_are_settled(sites):
    for day in (5, 70, 95):
        sites.add_chesscom("Ann", 2, at=START + day * DAY)
    sites.empty_months, sites.now = ["2026/02"], START + 96 * DAY
    got = get("chesscom", most=3)
    assert (numbers(got.file), got.older, paths(sites)) == ([4, 5, 6], True, ["archives", "2026/04", "2026/03"])
    sites.sent.clear()
    assert (get("chesscom", most=3).new, sites.sent) == (0, [])
    assert all("If-None-Match" in ask.headers and "If-Modified-Since" in ask.headers for ask in sites.requests)
    assert paths(sites) == ["archives", "2026/04"]
    sites.now = START + 121 * DAY  # 2 May, when April's answer may still be stale
    assert (get("chesscom").new, paths(sites)) == (2, ["archives", "2026/04", "2026/02", "2026/01"])
    sites.add_chesscom("Ann", at=START + 119 * DAY)
    sites.now += 9 * DAY
    assert (numbers(get("chesscom").file), paths(sites)) == (list(range(1, 8)), ["archives", "2026/04"])
    assert (get("chesscom").new, paths(sites)) == (0, ["archives"])


@both_sites
def test_since_takes_its_whole_day_and_leaves_the_rest_for_later(site, sites):
    first, *_ = [add(sites, site, at=START + second)[0] for second in (0, 70 * DAY - 1, 70 * DAY, 80 * DAY)]
    assert numbers(get(site, since=datetime.date(2026, 3, 12)).file) == [3, 4]
    assert first.get("id", first.get("url")) not in sites.sent
    with pytest.raises(InputError, match="no finished game since"):
        get(site, since=datetime.date(9999, 1, 1))
    assert numbers(get(site, since=datetime.date(1, 1, 1)).file) == [1, 2, 3, 4]


# Faults of the site


@pytest.mark.parametrize("unframed", [False, True])
@pytest.mark.parametrize("cut", [3, 3.5])
def test_a_cut_stream_is_resumed_for_as_long_as_it_gets_on(cut, unframed, sites):
    sites.add_lichess("Ann", 20)
    sites.faults += [{"cut": cut, "unframed": unframed}] * 8
    assert numbers(get().file) == list(range(1, 21))


def test_whole_games_are_kept_when_the_site_stays_down(sites, slept):
    sites.add_lichess("Ann", 9)
    sites.faults += [{"cut": 4.5}, *[{"status": 503}] * 5]
    warnings = []
    got = get(warnings=warnings)
    assert (numbers(got.file), got.complete, sum(slept)) == ([6, 7, 8, 9], False, 31)
    assert "status 503" in warnings[0] and "may be missing" in warnings[0]
    assert (get().new, numbers(get().file)) == (5, list(range(1, 10)))


def test_a_cut_month_is_asked_for_again(sites):
    sites.add_chesscom("Ann", 9)
    sites.faults += [{"cut": 0.5}, None, {"cut": 0.9}]
    assert (get("chesscom").games, paths(sites)) == (9, ["archives", "archives", "2026/01", "2026/01"])


@both_sites
@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"status": 404}, "no such account, or it is closed"),
        ({"status": 403}, "ELOMETER_CONTACT"),
        ({"status": 304}, "status 304"),
        ({"status": 301}, "status 301"),
        ({"status": 500}, "status 500"),
        ({"status": 200, "body": b"<html>Log in to the Wi-Fi"}, "<html>"),
        ({"status": 200, "body": b'{"error": "busy"}\n'}, "busy"),
        ({"status": 200, "body": b"[" * 99_999}, "no whole answer"),
        ({"status": 200, "body": b"plain", "headers": {"Content-Encoding": "gzip"}}, "no whole answer"),
        ({"status": 302, "headers": {"Location": "/again"}}, "in a circle"),
        ({"status": 302, "headers": {"Location": "http://127.0.0.1:port/"}}, "no whole answer"),
    ],
)
def test_a_bad_answer_gives_one_message_and_stores_nothing(site, fault, message, sites, cli, home):
    sites.faults += [fault] * 9
    reply = cli("fetch", f"{site}:ann", "--json")
    assert (reply.status, reply.err.count("\n")) == (1, 1)
    assert reply.json["error"].startswith(f"{site}:ann: ") and message in reply.err
    assert not list(home.rglob("*ann*"))


@both_sites
def test_an_endless_answer_is_given_up(site, sites, monkeypatch):
    monkeypatch.setattr(lichess, "LONGEST_LINE", 100)
    monkeypatch.setattr(chesscom, "LARGEST_ANSWER", 100)
    sites.faults += [{"status": 200, "body": b" " * 200}] * 4
    with pytest.raises(InputError, match=r"has no end|is larger than"):
        get(site)


@both_sites
def test_an_account_without_games(site, sites):
    add(sites, site, 0)
    with pytest.raises(InputError, match="has no finished game"):
        get(site)
    add(sites, site)
    assert get(site).games == 1


def test_what_is_gone_is_not_asked_for_again(sites):
    sites.add_chesscom("Ann", at=START)
    sites.add_chesscom("Ann", at=START + 40 * DAY)
    sites.faults += [None, {"status": 410}, None, None, {"status": 410}]
    for asked, message in (
        (["archives", "2026/02", "2026/01"], "withdrawn the games of 2026/02"),
        (["archives"], "withdrawn the games of 2026/02"),
        (["archives"], "closed this account"),
        ([], "closed this account"),
    ):
        warnings = []
        assert (get("chesscom", warnings=warnings).games, paths(sites)) == (1, asked)
        assert message in warnings[0]
    assert re.search("if it is open again, move .*chesscom-ann.sqlite away", warnings[0])


@pytest.mark.parametrize("status", [404, 410])
def test_an_internal_error_is_no_closed_account(status, sites):
    sites.add_chesscom("Ann", 2)
    fault = {"status": status, "body": b'{"code": 0, "message": "An internal error has occurred."}'}
    sites.faults += [fault] * 6
    with raises_note("sites.internal-error"):
        get("chesscom")
    sites.faults += [fault, None, fault]
    assert get("chesscom").games == 2


def test_a_short_outage_is_sat_out(sites, slept):
    sites.add_lichess("Ann", 2)
    sites.faults += [{"status": 503}] * 5
    assert get().games == 2 and sum(slept) > 25


def test_aborted_games_are_not_among_the_most_recent(sites):
    sites.add_lichess("Ann", 3)
    sites.add_lichess("Ann", 4, status="aborted", winner=None, moves="e4")
    assert numbers(get(most=2).file) == [2, 3]


def test_a_game_is_known_by_its_uuid(sites):
    sites.now = START + DAY
    moved, named, twin = sites.add_chesscom("Ann", 3)
    moved["uuid"] = "a"
    get("chesscom")
    moved["url"], named["uuid"] = "https://www.chess.com/game/a", "b"
    twin["uuid"] = "c"
    sites.add_chesscom("Ann", url=twin["url"], uuid="d")
    got = get("chesscom")
    assert (numbers(got.file), got.new) == ([1, 2, 3, 4], 1)


def store_of_format_1(home, site, games, state):
    (home / "games").mkdir(parents=True)
    with closing(sqlite3.connect(home / "games" / f"{site}-ann.sqlite")) as database, database:
        database.executescript(f"{store._SCHEMA} PRAGMA user_version = 1;")
        store.Store(database).save(games)
        database.execute("UPDATE state SET record = ?", (store._pack(state),))


def test_an_older_store_neither_doubles_nor_loses_a_game_and_reopens_the_account(sites, home):
    games = sites.add_chesscom("Ann", 3)
    for game in games:
        game["uuid"] = f"u{game['end_time']}"
    rows = [(url, game["end_time"] * 1000, game) for url, game in zip("abc", [*games[:2], games[0]], strict=True)]
    store_of_format_1(home, "chesscom", rows, {"gone": "closed", "months": {"2026/01": {"games": 4, "settled": True}}})
    got = get("chesscom")
    assert (numbers(got.file), got.new, got.complete) == ([1, 2, 3], 1, True)


def test_an_older_store_loses_its_aborted_games(sites, home):
    games = sites.add_lichess("Ann") + sites.add_lichess("Ann", status="aborted", winner=None)
    store_of_format_1(home, "lichess", [(game["id"], game["createdAt"], game) for game in games], {})
    assert get().stored == 1


def test_unrated_games_are_marked(sites):
    sites.add_chesscom("Ann")
    sites.add_chesscom("Ann", rated=False)
    assert [is_casual(game.tags) for game in games_in(get("chesscom").file)] == [False, True]


def test_a_missing_month_does_not_hold_up_the_others(sites):
    sites.add_chesscom("Ann", at=START)
    sites.add_chesscom("Ann", at=START + 40 * DAY)
    sites.faults += [None, {"status": 404}]
    warnings = []
    got = get("chesscom", warnings=warnings)
    assert (numbers(got.file), got.complete) == ([1], False) and "2026/02" in warnings[0]
    assert numbers(get("chesscom").file) == [1, 2]


@both_sites
def test_stored_games_serve_when_the_site_cannot_be_reached(site, sites, slept):
    add(sites, site, 3)
    get(site)
    sites.shutdown()
    sites.server_close()
    warnings = []
    assert numbers(resolve([f"{site}:ann"], warnings.append)[0][0]) == [1, 2, 3]
    assert "cannot be reached" in warnings[0] and not slept
    with pytest.raises(InputError, match="cannot be reached"):
        get(site, "bo")


@pytest.mark.parametrize(
    ("site", "asked", "least"),
    [("lichess", "", 60), ("lichess", "2", 60), ("lichess", "90", 90), ("chesscom", "x", 5), ("chesscom", None, 200)],
)
def test_too_many_requests_bring_a_wait_with_progress(site, asked, least, sites, slept):
    add(sites, site, 2)
    header = formatdate(time.time() + least, usegmt=True) if asked is None else asked
    sites.faults.append({"status": 429, "headers": {"Retry-After": header}})
    warnings, waited = [], []
    assert get(site, warnings=warnings, progress=lambda _: waited.append(sum(slept))).games == 2
    assert least - 3 <= sum(slept) <= least + 3 and warnings[0].kind == "sites.pause"
    assert max(later - earlier for earlier, later in zip([0, *waited], waited, strict=False)) <= 1


def test_waits_grow_and_then_end(sites, slept):
    sites.faults += [{"status": 429}] * 9
    with pytest.raises(InputError, match="try again later"):
        get(warnings=[])
    assert len(sites.requests) == 3 and 175 < sum(slept) < 185


def test_a_long_wait_is_not_sat_out_nor_forgotten(sites):
    sites.faults.append({"status": 429, "headers": {"Retry-After": "3600"}})
    for _ in range(2):
        with pytest.raises(InputError, match="try again in 60 minutes"):
            get()
    assert len(sites.requests) == 1


def test_a_wait_can_be_cancelled_and_binds_the_next_run(sites, slept):
    sites.add_lichess("Ann", 2)
    sites.faults.append({"status": 429})
    with pytest.raises(ZeroDivisionError):
        get(warnings=[], progress=lambda _: 1 / (not slept))
    assert (get(warnings=[]).games, sum(slept) > 50) == (2, True)


@pytest.mark.parametrize(("status", "remembered"), [(301, "anna"), (302, "ann")])
def test_a_new_name_is_followed(status, remembered, sites):
    sites.add_chesscom("Anna", 2)
    sites.faults += [{"status": status, "headers": {"Location": "/pub/player/Anna/games/archives"}}, None, None]
    if status == 302:
        sites.faults.append({"status": 302, "headers": {"Location": "/pub/player/anna/games/2026/01"}})
    assert get("chesscom").player == "Anna"
    sites.requests.clear()
    get("chesscom", warnings=[])
    assert sites.requests[0].path == f"/pub/player/{remembered}/games/archives"


def test_no_other_host_is_asked(sites):
    with fake_sites.serving() as other:
        for site in ("lichess", "chesscom"):
            sites.faults.append({"status": 301, "headers": {"Location": f"{other.url}/api/games/user/ann"}})
            with pytest.raises(InputError, match="away from its own host"):
                get(site)
        sites.add_chesscom("Ann")
        listed = {"archives": [f"{other.url}/pub/player/bo/games/2026/01"]}
        sites.faults.append({"status": 200, "body": json.dumps(listed).encode()})
        assert (get("chesscom").player, other.requests) == ("Ann", [])
        sites.faults.append({"status": 200, "body": json.dumps({"archives": [f"{other.url}/games/../x"]}).encode()})
        warnings = []
        assert not get("chesscom", warnings=warnings).complete and "is no month" in warnings[0]


# Settings


def test_the_token_goes_to_lichess_alone_and_is_neither_shown_nor_stored(sites, cli, home, monkeypatch):
    monkeypatch.setenv("ELOMETER_LICHESS_TOKEN", token := "lip_" + "s3cret" * 84)
    monkeypatch.setenv("ELOMETER_CONTACT", "ann@example.org")
    sites.add_lichess("Ann")
    sites.add_chesscom("Ann")
    replies = [cli("fetch", "lichess:ann", "chesscom:ann", "--json")]
    for request in sites.requests:
        assert request.headers["Authorization"] == (f"Bearer {token}" if "/api/" in request.path else None)
        agent, to_lichess = request.headers["User-Agent"], request.path.startswith("/api/")
        assert agent.startswith(f"elometer/{__version__} ") and ("ann@example.org" in agent) != to_lichess
        assert request.headers["From"] == ("ann@example.org" if to_lichess else None)
    sites.faults.append({"status": 401})
    replies.append(cli("fetch", "lichess:ann"))
    monkeypatch.setenv("ELOMETER_LICHESS_TOKEN", f"{token}\nx")
    replies.append(cli("fetch", "lichess:ann"))
    assert "refuses the token" in replies[1].err and replies[2].status == 2
    assert not any("s3cret" in reply.out + reply.err for reply in replies)
    assert not any(b"s3cret" in file.read_bytes() for file in home.rglob("*.*"))


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("ELOMETER_CONTACT", "a\r\nX-Other: 1"),
        ("ELOMETER_CONTACT", "Zoë"),
        ("ELOMETER_LICHESS_URL", "127.0.0.1"),
        ("ELOMETER_LICHESS_URL", "http://127.0.0.1:port"),
        ("ELOMETER_LICHESS_URL", "http://127.0.0.1:99999"),
    ],
)
def test_a_bad_setting_is_named(variable, value, sites, monkeypatch):
    monkeypatch.setenv(variable, value)
    with pytest.raises(UsageError, match=variable):
        get()
    assert not sites.requests


# What is stored


@pytest.mark.parametrize(
    ("damage", "kind"),
    [
        ("PRAGMA user_version = 3", "sites.store-newer"),
        ("PRAGMA user_version = 0", "sites.store-foreign"),
        ("UPDATE state SET record = x'00'", "sites.store-bad-record"),
        (None, "sites.store-unusable"),
    ],
)
def test_a_newer_or_damaged_store_is_left_alone(damage, kind, sites, home):
    sites.add_lichess("Ann", 2)
    get()
    path = home / "games" / "lichess-ann.sqlite"
    if damage:
        with closing(sqlite3.connect(path, isolation_level=None)) as database:
            database.execute(damage)
    else:
        path.write_bytes(path.read_bytes()[:5000])
    before = path.read_bytes()
    with raises_note(kind) as caught:
        get()
    assert caught.value.note.values["path"] == str(path)
    assert path.read_bytes() == before


def test_a_damaged_game_is_not_passed_over(sites, home):
    sites.add_lichess("Ann", 2)
    get()
    with closing(sqlite3.connect(home / "games" / "lichess-ann.sqlite", isolation_level=None)) as database:
        database.execute("UPDATE games SET record = substr(record, 1, 99) WHERE id = 'g0000001'")
    with raises_note("sites.store-bad-record"):
        get()


def test_a_home_that_cannot_hold_files(write, monkeypatch):
    monkeypatch.setenv("ELOMETER_HOME", str(write("")))
    with raises_note("sites.cannot-store"):
        get()


def test_a_file_in_use_is_not_changed_and_is_cleared_away_later(sites):
    sites.add_lichess("Ann")
    first = get().file
    sites.add_lichess("Ann")
    assert (numbers(get().file), numbers(first)) == ([1, 2], [1])
    os.utime(first, (0, 0))
    assert (numbers(get().file), os.path.exists(first)) == ([1, 2], False)


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_two_runs_take_turns(sites):
    sites.add_lichess("Ann", 9)
    sites.faults.append({"cut": 4, "stall": (release := threading.Event())})
    warnings = []
    with ThreadPoolExecutor() as pool:
        first = pool.submit(get)
        wait_for(lambda: sites.requests)
        second = pool.submit(get, warnings=warnings)
        wait_for(lambda: warnings)
        asked = len(sites.requests)
        release.set()
    assert (asked, first.result().new, second.result().new, second.result().games) == (1, 9, 0, 9)
    assert "waiting for another download" in warnings[0]


def test_a_killed_run_leaves_its_games_and_no_lock(sites):
    sites.add_lichess("Ann", 9)
    sites.faults.append({"cut": 4.5, "stall": (release := threading.Event())})
    script = (
        "from elometer.sites.fetching import resolve; from elometer.sites import lichess; lichess.SAVE_EVERY = -1;"
        "resolve(['lichess:ann'], print, lambda games: print(games, flush=True))"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, text=True) as run:
        assert "4\n" in run.stdout
        run.kill()
    release.set()
    got = get()
    assert (numbers(got.file), got.new) == (list(range(1, 10)), 5)


# The command


def test_the_command_writes_one_file_for_several_accounts(sites, cli, tmp_path):
    sites.add_lichess("Ann", 4)
    sites.add_chesscom("Ann", 2)
    file = tmp_path / "all.pgn"
    reply = cli("fetch", "lichess:Ann", "chesscom:ann", "lichess:ann", "-o", file, "--max", 3, "--json")
    facts = {"player": "Ann", "file": str(file), "complete": True}
    assert reply.json == {
        "accounts": [
            {"account": "lichess:ann", "games": 3, "new": 3, "stored": 3, "older": True, **facts},
            {"account": "chesscom:ann", "games": 2, "new": 2, "stored": 2, "older": False, **facts},
        ],
        "failures": [],
        "warnings": [],
    }
    assert (numbers(file), len(games_in(file))) == ([2, 3, 4, 5, 6], 5)
    assert cli("fetch", "lichess:ann", "chesscom:ann", "-o", "-", "--max", 3).out == file.read_text()


def test_a_bad_account_does_not_hold_up_the_others(sites, cli, tmp_path):
    sites.add_lichess("Ann", 2)
    reply = cli("fetch", "lichess:bo", "https://lichess.org/@/Ann/all", "-o", tmp_path / "a.pgn", "--json")
    [failure] = reply.json["failures"]
    assert (reply.status, failure["account"], reply.err) == (1, "lichess:bo", f"elometer: {failure['error']}\n")
    assert numbers(tmp_path / "a.pgn") == [1, 2] and len(reply.json["accounts"]) == 1


def test_a_download_renews_its_own_file(sites, cli, write):
    sites.add_lichess("Ann", 2), sites.add_chesscom("Bo", 1)
    file = write("my notes")
    assert (cli("fetch", "lichess:ann", "-o", file).status, file.read_text(), sites.requests) == (2, "my notes", [])
    assert cli("fetch", "lichess:ann", "chesscom:bo", "-o", file, "--force").status == 0
    sites.add_lichess("Ann", 1)
    assert cli("fetch", "chesscom:Bo", "https://lichess.org/@/Ann", "-o", file).status == 0
    assert len(numbers(file)) == 4


@pytest.mark.parametrize(
    "words", ["chesscom:ann", "lichess:ann chesscom:ann", "lichess:ann --max 1", "lichess:ann --since 2026-01-02"]
)
def test_other_accounts_or_another_selection_do_not_replace_a_download(sites, cli, tmp_path, words):
    sites.add_lichess("Ann", 3), sites.add_chesscom("Ann", 1)
    cli("fetch", "lichess:ann", "-o", file := tmp_path / "a.pgn")
    sites.requests.clear()
    reply = cli("fetch", *words.split(), "-o", file)
    assert (reply.status, numbers(file), sites.requests) == (2, [1, 2, 3], [])
    assert "holds the games of `fetch lichess:ann`, not" in reply.err


@pytest.mark.parametrize("named", [True, False])
def test_a_download_that_was_annotated_is_kept(sites, cli, home, tmp_path, named):
    sites.add_lichess("Ann", 2)
    call = ("fetch", "lichess:ann", *(("-o", tmp_path / "a.pgn") if named else ()))
    file = Path(cli(*call, "--json").json["accounts"][0]["file"])
    assert cli(*call).status == 0
    file.write_text(mine := file.read_text().replace("1. ", "{my plan} 1. ", 1))
    assert (cli(*call).status, file.read_text()) == (2, mine)


def test_a_failed_account_takes_no_games_out_of_the_file(sites, cli, tmp_path):
    sites.add_lichess("Ann", 2)
    call = ("fetch", "chesscom:bo", "lichess:ann", "-o", file := tmp_path / "a.pgn")
    assert (cli(*call).status, numbers(file)) == (1, [1, 2])
    sites.add_lichess("Ann", 1)
    assert (cli(*call).status, numbers(file)) == (1, [1, 2, 3])
    sites.add_chesscom("Bo", 1)
    assert (cli(*call).status, numbers(file)) == (0, [4, 1, 2, 3])
    cli("cache", "--clear-games")
    sites.faults.append({"status": 404})
    reply = cli(*call)
    assert (reply.status, numbers(file)) == (1, [4, 1, 2, 3]) and "is left as it is" in reply.err


def test_a_terminal_gets_no_control_characters(sites, cli):
    sites.add_chesscom("Ann", pgn='[White "Ann"]\n[Black "Bo"]\n\n1. e4 {\x1b[2J} *\n')
    printed = cli("fetch", "chesscom:ann", "-o", "-").out
    assert "[2J}" in printed and "\x1b" not in printed


def test_the_reason_for_a_wait_is_shown_while_it_lasts(sites, monkeypatch):
    shown, during = [], []
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setattr("rich.progress.Progress.update", lambda *_, description: shown.append(description))
    monkeypatch.setattr(client, "sleep", lambda _: during.append(shown[-1]))
    sites.add_lichess("Ann", 2)
    sites.faults.append({"status": 429})
    with watching("Judging") as hooks:
        resolve(["lichess:ann"], [].append, hooks["downloading"])
    assert sum("too many requests; waiting" in text for text in during) > 100
    assert shown[-1] == "Downloading: 2 games"


def test_the_command_says_where_the_games_are(sites, cli, home):
    sites.add_lichess("Ann", 4)
    reply, file = cli("fetch", "lichess:ann", "--since", "2026-01-01"), home / "games" / "lichess-ann.pgn"
    assert reply.out == f"lichess:ann: 4 games, 4 newly downloaded.\n  Written to {file}\n"
    assert numbers(file) == [1, 2, 3, 4]


@pytest.mark.parametrize(
    ("flags", "status", "message"),
    [
        ("bo", 2, "write lichess:NAME"),
        ("--max 0", 2, "from 1 to"),
        ("--since 1/2/26", 2, "YYYY-MM-DD"),
        ("-o - --json", 2, "standard output"),
        ("-o a.pgn.ZST", 2, "not packed"),
        ("-o .", 2, "name of a file"),
        ("-o nowhere/a.pgn", 1, "no such folder"),
    ],
)
def test_a_wrong_call_fails_before_any_request(flags, status, message, sites, cli):
    reply = cli("fetch", "lichess:ann", *flags.split())
    assert (reply.status, sites.requests) == (status, []) and message in reply.err


# Commands that take an account


@both_sites
def test_estimate_takes_an_account_as_it_takes_its_file(site, sites, cli):
    add(sites, site, 3)
    answers = [cli("estimate", given, "--method", "instant", "--json") for given in (f"{site}:ANN", get(site).file)]
    [player] = answers[0].json["players"]
    assert (player["name"], player["games"], player["scale"].partition("-")[0]) == ("Ann", 3, site)
    assert answers[0].json == answers[1].json


def test_estimate_rates_only_the_account_even_in_a_single_game(sites, cli):
    sites.add_lichess("Ann")
    reply = cli("estimate", "lichess:ann", "--method", "instant", "--json")
    assert [player["name"] for player in reply.json["players"]] == ["Ann"]
    reply = cli("estimate", "lichess:bo", "--method", "instant")
    assert (reply.status, reply.err) == (1, "elometer: lichess:bo: Lichess has no such account, or it is closed\n")


def test_two_accounts_are_one_player_in_a_report(sites, cli, tmp_path):
    sites.add_lichess("Ann", 2)
    sites.add_chesscom("AnnLee", 3)
    page = tmp_path / "report.html"
    reply = cli("report", "lichess:ann", "chesscom:annlee", "-o", page, "--method", "instant", "--json").json
    assert (reply["names"], reply["overall"]["games"]) == (["Ann", "AnnLee"], 5) and "Ann" in page.read_text()


def test_pupils_may_be_accounts_and_a_closed_one_stops_nobody(sites, cli, write):
    sites.add_lichess("Ann", 2)
    sites.add_chesscom("AnnLee", 3)
    pupils = write('name,same_as\nlichess:gone,\n"Lee, Ann",lichess:ann; chesscom:annlee\n', "pupils.csv")
    gone, ann = cli("insights", "--pupils", pupils, "--method", "instant", "--json").json["pupils"]
    assert "no such account" in gone["note"] and (ann["name"], ann["games"]) == ("Lee, Ann", 5)


def test_a_games_address_stands_for_a_file(cli, sites, stockfish):
    [game] = sites.add_lichess("Bo", 1)
    [reviewed] = cli("review", f"https://lichess.org/{game['id']}/black", "--depth", 2, "--json").json["games"]
    assert reviewed["file"] == f"lichess-{game['id']}.pgn" and reviewed["moves"]
    assert "only by account" in cli("review", "https://www.chess.com/game/live/123").err


@pytest.mark.skipif(os.name != "posix", reason="modes are POSIX's")
def test_all_that_is_stored_is_the_owners_alone_but_the_home_folder_keeps_its_mode(cli, sites, home, stockfish):
    sites.add_lichess("Bo", 1)
    home.chmod(0o755)
    for _ in range(2):
        assert cli("fetch", "lichess:bo").status == cli("review", "lichess:bo", "--depth", 2).status == 0
        modes = {entry.name: entry.stat().st_mode & 0o777 for entry in home.iterdir()}
        assert modes == {"games": 0o700, "outputs": 0o700, "analysis.sqlite3": 0o600}
        for entry in home.iterdir():  # as the first release left them
            entry.chmod(modes[entry.name] | 0o055)
    assert home.stat().st_mode & 0o777 == 0o755
