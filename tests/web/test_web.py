"""The server and its JSON API, over a real loopback connection."""

import csv
import gzip
import io
import json
import os
import re
import signal
import subprocess
import sys
import threading
import webbrowser
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import fake_sites
import openpyxl
import pytest
import web_server
from conftest import BLUNDER, EXAMPLE, ROOT, example_games, pgn
from hypothesis import given
from hypothesis import strategies as st
from web_server import Client, serving, until

from elometer.games import reader
from elometer.io import sources
from elometer.web import api, limits, operations, rows, server

web, gated_engine, sites = web_server.web, web_server.gated_engine, fake_sites.sites

EVENT = (
    "no,name,rating,r1,r2,r3\n1,Ann,2400,4w1,2w=,3b1\n2,Bo,2300,3w=,1b=,4w1\n3,Cy,2200,2b=,4b0,1w0\n4,Di,,1b0,3w1,2b0"
)
FEW = "".join(example_games()[:3])
RATED = [pgn("1. e4 e5 1-0", White="Example", Black=name, WhiteElo=1500, BlackElo=1600) for name in "ABC"]
ILLEGAL = pgn("1. e4 e5 2. Ke3 1-0", White="Example")


def file(text, name="event.csv"):
    return {"name": name, "text": text}


def left_behind(web):
    return list(web.app.state.folder.iterdir())


def is_running(pid):
    try:
        os.kill(int(pid), 0)
    except ProcessLookupError:
        return False
    return True


@pytest.mark.parametrize(
    ("route", "body", "command"),
    [
        (
            "calc",
            {"rating": 1600, "k": 20, "games": ["1800:1", "1750:½x2"]},
            "calc --rating 1600 --k 20 1800:1 1750:dx2",
        ),
        ("calc", {"rating": "beginner", "games": "900:1 950:0"}, "calc --rating beginner 900:1 950:0"),
        (
            "calc",
            {"rating": 1500, "system": "uscf", "dual": True, "games_played": 30, "games": "1400:1x4"},
            "calc --rating 1500 --system uscf --dual --games-played 30 1400:1x4",
        ),
        ("calc", {"files": [file("".join(RATED) + ILLEGAL, "games.pgn")]}, "calc games.pgn"),
        (
            "performance",
            {"opponents": [2476], "games": 9, "score": 6, "rating": 2380, "date": "2009-01-01"},
            "performance 2476x9 --score 6 --rating 2380 --date 2009-01-01",
        ),
        ("norm", {"games": "2500/GM/GER:1x3 bye", "federation": "eng"}, "norm 2500/GM/GER:1x3 bye --federation ENG"),
        ("norm", {"files": file(EVENT), "player": "ann", "title": "gm"}, "norm event.csv --player ann --title GM"),
        ("norm/table", {"rounds": 11}, "norm --rounds 11"),
        (
            "plan/event",
            {"rating": 1950, "field": ["Open=2050"], "files": [file(EVENT)], "form": [-50, 0], "rounds": 3},
            "plan event --rating 1950 --field Open=2050 --field event.csv --form -50 --form 0 --rounds 3",
        ),
        ("plan/goal", {"rating": 1500, "score_rate": 0.6}, "plan goal --rating 1500 --score-rate 60%"),
        (
            "plan/opponents",
            {"rating": 1200, "files": [file("".join(RATED) + ILLEGAL, "games.pgn")]},
            "plan opponents --rating 1200 --games games.pgn",
        ),
        ("rank", {"files": [file(EVENT)], "odds": ["Ann", "Bo"]}, "rank event.csv --odds Ann --odds Bo"),
        ("match", {"boards": ["Ann=2100/40-2050:1", "1900-1950"]}, "match Ann=2100/40-2050:1 1900-1950"),
        (
            "tournament",
            {"files": [file(EVENT)], "players": file("name,k,shoe\nBo,40,9", "players.csv")},
            "tournament event.csv --players players.csv",
        ),
    ],
)
def test_each_answer_is_the_commands_own_json(web, cli, write, monkeypatch, route, body, command):
    write(EVENT, "event.csv"), write("name,k,shoe\nBo,40,9", "players.csv")
    monkeypatch.chdir(write("".join(RATED) + ILLEGAL).parent)
    reply = web.post(f"/{route}", json=body)
    assert reply.status_code == 200
    assert reply.text + "\n" == cli(*command.split(), "--json").out
    assert not left_behind(web)


def test_a_workbook_is_an_event_and_a_players_file(web):
    def upload(text):
        book, data = openpyxl.Workbook(), io.BytesIO()
        for row in csv.reader(text.splitlines()):
            book.active.append(row)
        book.save(data)
        return "sheet.xlsx", data.getvalue()

    sent = web.post("/tournament", files={"files": upload(EVENT), "players": upload("name,k\nBo,37")}).json()
    plain = web.post("/tournament", json={"files": file(EVENT), "players": file("name,k\nBo,37")}).json()
    assert sent["players"] == plain["players"] and 37 in [player["k"] for player in sent["players"]]


def test_a_form_takes_the_same_fields_and_compressed_files(web):
    sent = web.post(
        "/tournament", data={"k": "20", "date": ""}, files={"files": ("e.gz", gzip.compress(EVENT.encode()))}
    )
    assert sent.json() == web.post("/tournament", json={"k": 20, "files": file(EVENT, "e.gz")}).json()
    assert sent.json()["players"][0]["k"] == 20


@pytest.mark.parametrize(
    ("route", "flags"),
    [
        ("tournament/crosstable.html", "tournament --html"),
        ("tournament/crosstable.csv", "tournament --csv"),
        ("tournament/players.csv", "tournament --write-players"),
        ("norm/sheet.html", "norm --player Ann --html"),
    ],
)
def test_sheets_are_the_commands_own_files(web, cli, write, monkeypatch, route, flags):
    monkeypatch.chdir(write(EVENT, "event.csv").parent)
    cli(*flags.split(), "out", "event.csv")
    reply = web.post(
        f"/{route}", json={"files": file(EVENT), "player": "Ann"} if "norm" in route else {"files": file(EVENT)}
    )
    assert reply.content == Path("out").read_bytes()
    assert reply.headers["content-disposition"].startswith("attachment")


CALC, SCORE, PLAN = {"rating": 1600, "games": "1800:1"}, {"opponents": "2000x3", "score": 2}, {"rating": 1900}


@pytest.mark.parametrize(
    ("route", "body", "field", "words"),
    [
        ("calc", {**CALC, "rating": "lots"}, "rating", "must be a number"),
        ("calc", {**CALC, "rating": None}, "rating", "start from a guess"),
        ("calc", {**CALC, "rating": 1600.5, "system": "fide"}, "rating", "whole number"),
        ("calc", {**CALC, "games": "1800.5:1", "system": "fide"}, "games", "whole number"),
        ("calc", {**CALC, "games": "1800:2"}, "games", "a result is"),
        ("calc", {**CALC, "games": []}, "games", "at least one"),
        ("calc", {**CALC, "k": 0}, "k", "above 0"),
        ("calc", {**CALC, "k": 20, "birth_year": 2020, "date": "2010-01-01"}, "birth_year", "to 2010"),
        ("calc", {**CALC, "system": "fide", "speed": "bullet"}, "speed", "choose from standard"),
        ("calc", {**CALC, "date": "1/2/2026"}, "date", "YYYY-MM-DD"),
        ("calc", {**CALC, "ratng": 1}, "ratng", "no such field"),
        ("calc", {"files": file(FEW), "player": "Exampel"}, "player", "Closest: Example"),
        ("calc", {"files": file("".join(RATED)), "pool": "fide"}, "pool", "none is in the pool"),
        ("calc", {"files": file(pgn("1. e4 e5 1-0", BlackElo=1500)), "player": "Ann"}, "rating", "start from a guess"),
        ("performance", {**SCORE, "score": 4}, "score", "impossible"),
        ("performance", {**SCORE, "games": 5}, "games", "3 opponents are listed"),
        ("performance", {**SCORE, "opponents": "20"}, "opponents", "from 100 to 4000"),
        ("performance", {**SCORE, "opponents": ","}, "opponents", "left empty"),
        ("performance", {"opponents": "2000"}, "score", "left empty"),
        ("norm", {"games": "2500:1x9", "rounds": 5}, "rounds", "from 9"),
        ("norm", {"games": "2500:1", "sex": "m", "title": "WGM"}, "title", "for women"),
        ("norm", {"files": file(EVENT)}, "player", "say whose"),
        ("plan/event", PLAN, "field", "an average"),
        ("plan/event", {**PLAN, "field": "Open="}, "field", "holds no rating"),
        ("plan/event", {**PLAN, "field": ["2000"] * 9}, "field", "at most 8"),
        ("plan/event", {**PLAN, "field": 2000, "form": 5000}, "form", "-1000 to 1000"),
        ("plan/event", {**PLAN, "field": 2000, "rounds": 0}, "rounds", "1 to 100"),
        ("plan/goal", {**PLAN, "target": 1800}, "target", "not above"),
        ("plan/goal", {**PLAN, "score_rate": "160%"}, "score_rate", "0 to 1"),
        ("plan/goal", {**PLAN, "games_a_month": 0}, "games_a_month", "from 0.01"),
        ("match", {"boards": "2100"}, "boards", "not a board"),
        ("tournament", {"files": file(EVENT.replace("4w1", "9w1"))}, "files", "event.csv:2: round 1"),
        ("tournament", {"files": file(EVENT), "players": file("x", "mine.csv")}, "players", "mine.csv: no header"),
        ("tournament", {"files": file(EVENT), "system": "uscf", "k": 10}, "k", "US Chess"),
        ("jobs", {}, "files", "give games"),
        ("jobs", {"account": "lichess:two words"}, "account", "not a Lichess name"),
        ("jobs", {"account": "lichess:ann", "max": 0}, "max", "from 1"),
    ],
)
def test_bad_input_names_its_field(web, route, body, field, words):
    reply = web.post(f"/{route}", json=body)
    assert reply.status_code == 422
    assert list(reply.json()["fields"]) == [field]
    assert words in reply.json()["fields"][field] and words in reply.json()["error"]
    assert not left_behind(web)


def test_every_unreadable_field_is_named_at_once(web):
    reply = web.post("/performance", json={"opponents": "2000", "score": "x", "k": [1], "rating": "1" * 300})
    assert set(reply.json()["fields"]) == {"score", "k", "rating"}


VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.integers(-5, 3000)
    | st.text(max_size=5)
    | st.sampled_from(
        ["fide", "uscf", "glicko", "lichess", "unrated", "0001-01-01", "9999-12-31", "\ud800", "@", "bye"]
    ),
    lambda inner: st.lists(inner, max_size=2) | st.fixed_dictionaries({"name": inner, "text": inner}),
    max_leaves=2,
)
SOUND = {
    "/calc": CALC,
    "/performance": SCORE,
    "/norm": {"games": "2500:1x8"},
    "/norm/table": {},
    "/plan/event": {**PLAN, "field": 2000},
    "/plan/goal": PLAN,
    "/plan/opponents": PLAN,
    "/match": {"boards": "2000-1900"},
    "/tournament": {"files": file(EVENT)},
}


@given(st.data())
def test_any_value_in_any_field_gets_an_answer_or_a_message(web, data):
    route = data.draw(st.sampled_from(list(operations.OPERATIONS)))
    changes = data.draw(
        st.dictionaries(st.sampled_from(list(operations.OPERATIONS[route].request.OPTIONS)), VALUES, max_size=2)
    )
    body, kind = json.dumps({**SOUND[route], **changes}), {"content-type": "application/json"}
    for address in [route, *[web.url + route] * (route != "/norm/table")]:  # the API, and the page
        reply = web.post(address, content=body, headers=kind)
        assert reply.status_code == 200 or (reply.status_code == 422 and reply.json()["fields"])


@pytest.mark.parametrize(
    ("body", "kind", "status"),
    [
        ("{", "application/json", 400),
        ("[]", "application/json", 400),
        ("{}", "text/plain", 415),
        ("x", "multipart/form-data", 400),
    ],
)
def test_a_body_that_cannot_be_read_gets_a_message(web, body, kind, status):
    reply = web.post("/calc", content=body, headers={"content-type": kind})
    assert (reply.status_code, set(reply.json())) == (status, {"error", "fields"})


def test_no_word_is_taken_for_a_path_or_an_engine(web, write):
    games, event = str(write(FEW)), str(write(EVENT, "event.csv"))
    for route, body, field in [
        ("calc", {"games": games, "player": "Example"}, "games"),
        ("calc", {"games": "-"}, "games"),
        ("calc", {"files": games}, "files"),
        ("calc", {**CALC, "chart": games}, "chart"),
        ("norm", {"games": event, "player": "Ann"}, "games"),
        ("plan/event", {**PLAN, "field": f"Open={event}"}, "field"),
        ("plan/opponents", {**PLAN, "files": [games]}, "files"),
        ("tournament", {"files": file(EVENT), "players": event}, "players"),
        ("jobs", {"account": games}, "account"),
        ("jobs", {"files": file(FEW), "engine": "stockfish"}, "engine"),
        ("rank", {"files": file(EVENT), "engine": "stockfish"}, "engine"),
        ("rank", {"files": event}, "files"),
    ]:
        assert list(web.post(f"/{route}", json=body).json()["fields"]) == [field]
    assert "a path is not read" in web.post("/tournament", data={"files": event}).json()["fields"]["files"]


@pytest.mark.parametrize(
    ("sent", "shown"),
    [
        ("Åsa's <games> & more.pgn", "Åsa's <games> & more.pgn"),
        ("../up.pgn", "up.pgn"),
        ("C:\\Users\\me\\my.pgn", "my.pgn"),
        ("-", "-"),
        ("..", "upload"),
        ("a\x00b", "a_b"),
    ],
)
@pytest.mark.skipif(os.name == "nt", reason="Windows allows fewer characters in a name")
def test_an_upload_goes_by_its_own_name(web, sent, shown):
    assert web.post("/calc", json={"files": file("milk and eggs", sent)}).json()["error"].startswith(f"{shown}:")
    assert not left_behind(web)


def test_two_uploads_of_one_name_are_both_read(web):
    games = web.post("/calc", json={"files": [file(game, "a.pgn") for game in RATED]}).json()["games"]
    assert {game["file"] for game in games} == {"a.pgn", "a (2).pgn", "a (3).pgn"}


@pytest.mark.parametrize(
    "headers",
    [
        {"host": "chess.example"},
        {"host": "127.0.0.1.chess.example"},
        {"origin": "https://chess.example"},
        {"origin": "http://127.0.0.1:1"},
        {"origin": "null"},
        {"sec-fetch-site": "cross-site"},
        {"sec-fetch-site": "same-site"},
    ],
)
def test_other_origins_and_host_names_are_refused(web, headers):
    for reply in (web.post("/calc", json=CALC, headers=headers), web.get(f"{web.url}/static/app.css", headers=headers)):
        assert reply.status_code == 403
        assert "access-control-allow-origin" not in reply.headers


def test_a_link_from_elsewhere_opens_a_form_and_nothing_more(web):
    link = {"sec-fetch-site": "cross-site", "sec-fetch-dest": "document"}
    assert web.get(f"{web.url}/calc", headers=link).status_code == 200
    assert web.post(f"{web.url}/calc", data=CALC, headers=link).status_code == 403
    assert web.get("/openapi.json", headers=link).status_code == 403
    assert web.post("/calc", json=CALC, headers={"host": "localhost:9", "origin": "http://localhost:9"}).is_success


def test_uploads_have_limits_whether_or_not_they_state_a_length(web, monkeypatch):
    monkeypatch.setattr(limits, "REQUEST_MB", 0.01)
    body, kind = json.dumps({"files": file(FEW * 2)}).encode(), {"content-type": "application/json"}
    for content in (body, iter([body[:6000], body[6000:]])):
        assert web.post("/calc", content=content, headers=kind).status_code == 413
    many = web.post("/calc", json={"files": [file("")] * (limits.FILES + 1)})
    assert f"at most {limits.FILES} files" in many.json()["fields"]["files"]
    assert not left_behind(web)


def test_one_request_too_many_is_refused_while_pages_still_load(web, monkeypatch):
    entered, go = threading.Semaphore(0), threading.Event()
    monkeypatch.setitem(
        operations.OPERATIONS, "/norm/table", operations.Operation(None, lambda _: entered.release() or go.wait())
    )
    with ThreadPoolExecutor(limits.REQUESTS_AT_ONCE) as threads:
        held = [threads.submit(web.post, "/norm/table") for _ in range(limits.REQUESTS_AT_ONCE)]
        try:
            assert all(entered.acquire(timeout=web_server.PATIENCE) for _ in held)
            assert web.post("/calc", json=CALC).status_code == 429
            assert web.get(web.url).status_code == 200
            assert web.post("/jobs/none/cancel").status_code == 404
        finally:
            go.set()
    until(lambda: web.post("/calc", json=CALC).is_success)


def test_the_manual_and_the_description_name_every_route_and_limit(web):
    manual, page = (ROOT / "docs/web.md").read_text("utf-8"), web.get(f"{web.url}/api").text
    for route, methods in web.get("/openapi.json").json()["paths"].items():
        assert route in page and f"{route.removeprefix(api.PREFIX)}`" in manual
        body = methods.get("post", {}).get("requestBody")
        for field in body["content"]["application/json"]["schema"]["properties"] if body else ():
            assert f"`{field}`" in manual
    for figure in (value for value in vars(limits).values() if isinstance(value, int)):
        assert re.search(rf"\| {figure:,}\b", manual)


def test_a_job_gives_the_instant_estimate_then_the_engines_then_the_report(web, cli, write, monkeypatch, gated_engine):
    monkeypatch.chdir(write(pgn(BLUNDER, White="Example") + example_games()[0] + ILLEGAL).parent)
    job = web.start(Path("games.pgn").read_bytes())
    assert web.wait(job, lambda status: status["stage"] == "engine")["method"] == "instant"
    first = web.get(f"{job}/estimate").json()
    assert web.get(f"{job}/report.html").status_code == 409
    gated_engine[0].touch()
    status = web.wait(job)
    assert (status["state"], status["method"]) == ("done", "best")
    assert first == cli("estimate", "games.pgn", "--method", "instant", "--json").json
    assert web.get(f"{job}/estimate").json() == cli("estimate", "games.pgn", "--json").json
    assert web.get(f"{job}/insights").json() == cli("insights", "games.pgn", "--json").json
    report = web.get(f"{job}/report.html")
    cli("report", "games.pgn", "-o", "report.html")
    assert report.content == Path("report.html").read_bytes()
    assert report.headers["content-security-policy"] == "frame-ancestors 'none'"
    assert web.post(f"{job}/cancel").json()["state"] == "done"
    assert not left_behind(web)


@pytest.mark.parametrize(
    ("games", "names"),
    [
        (
            pgn(BLUNDER) + pgn(White="Cy", Black="Bo") + pgn("1. d4 *", White="Di", Black="Ed"),
            ["Bo", "Ann", "Cy", "Di", "Ed"],
        ),
        (pgn(BLUNDER, Black="?"), ["Ann", "Black"]),
        (BLUNDER, ["White", "Black"]),
    ],
)
def test_a_job_asks_whose_games_they_are(web, games, names):
    status = web.wait(web.start(games))
    assert (status["state"], [player["name"] for player in status["players"]]) == ("choose-player", names)
    job = web.start(games, player=names[1], method="instant", scale="fide")
    assert web.wait(job)["state"] == "done"
    [player] = web.get(f"{job}/estimate").json()["players"]
    assert (player["name"], player["scale"]) == (names[1], "fide")


@pytest.mark.parametrize(
    ("games", "fields", "field", "words"),
    [
        ("milk and eggs", {}, "files", "mine.pgn"),
        ("1. e4 e5 2. Ke3 *", {}, "files", "used: mine.pgn:1"),
        (FEW, {"player": "Nobody"}, "player", "no player is called"),
    ],
)
def test_a_failed_job_names_the_field(web, games, fields, field, words):
    status = web.wait(web.start(games, "mine.pgn", **fields))
    assert status["state"] == "failed" and words in status["fields"][field]
    assert str(web.app.state.folder) not in status["error"] and not left_behind(web)


def test_an_account_stands_for_its_recent_games(web, sites, write, monkeypatch):
    sites.add_lichess("Ann", 5)
    if os.name != "nt":
        monkeypatch.chdir(write(FEW, "lichess:ann").parent)  # which the command line would read instead
    job = web.post("/jobs", json={"account": "lichess:ann", "max": 3, "method": "instant"}).headers["location"]
    status = web.wait(web.url + job)
    assert status["state"] == "done" and "the most recent 3 games" in status["warnings"][0]
    [player] = web.get(f"{web.url}{job}/estimate").json()["players"]
    assert (player["name"], {game["file"] for game in player["per_game"]}) == ("Ann", {"lichess-ann.pgn"})
    unknown = web.wait(web.url + web.post("/jobs", json={"account": "chesscom:nobody"}).headers["location"])
    assert "no such account" in unknown["fields"]["account"]


def test_a_job_reads_its_upload_twice(web, monkeypatch):
    opened = []
    monkeypatch.setattr(reader, "streams", lambda source: opened.append(source.name) or sources.streams(source))
    job = web.start("".join(example_games()[:3]).encode())
    assert web.wait(job, lambda status: status["state"] != "running")["method"] == "best"
    assert opened == ["games.pgn"] * 2


def test_without_an_engine_there_is_a_warning_and_a_report(web, monkeypatch, tmp_path):
    monkeypatch.setenv("ELOMETER_ENGINE", str(tmp_path / "gone"))
    status = web.wait(job := web.start(FEW))
    assert (status["state"], status["method"]) == ("done", "instant")
    assert "No engine was used" in status["warnings"][0]
    assert web.get(f"{job}/report.html").is_success


def test_jobs_queue_for_the_engine_up_to_a_limit_and_cancelling_ends_their_engines(gated_engine, monkeypatch):
    gate, started = gated_engine
    monkeypatch.setattr(limits, "JOBS_AT_ONCE", 2)
    monkeypatch.setattr(limits, "JOBS_KEPT", 2)
    with serving() as web:
        web.wait(first := web.start(EXAMPLE.read_bytes()), lambda status: status["stage"] == "engine")
        second = web.start(FEW)
        assert web.wait(second, lambda status: status["stage"] == "waiting")["method"] == "instant"
        assert web.post("/jobs", json={"files": file(FEW)}).status_code == 429
        assert web.post(f"{second}/cancel").json()["state"] == "cancelled"
        gate.touch()
        until(started.exists)
        web.post(f"{first}/cancel")
        until(lambda: not left_behind(web))
        assert not any(map(is_running, started.read_text().split()))
        assert web.get(first).json()["state"] == "cancelled"
        assert web.get(f"{first}/estimate").json()["players"][0]["rating"]
        assert web.get(f"{first}/insights").status_code == 409
        until(lambda: web.post("/jobs", json={"files": file(BLUNDER)}).is_success and web.get(first).status_code == 404)


@pytest.mark.parametrize("stop", ["SIGINT", "SIGHUP"])
def test_stopping_the_command_ends_its_engines_and_removes_its_files(gated_engine, tmp_path, stop):
    gate, started = gated_engine
    gate.touch(), (scratch := tmp_path / "scratch").mkdir()
    # A shell has its background jobs ignore these signals, and the tests may be one.
    start = "import signal as s; s.signal(s.SIGINT, s.default_int_handler); s.signal(s.SIGHUP, s.SIG_DFL)"
    start += "; import runpy; runpy.run_module('elometer', run_name='__main__')"
    command = [sys.executable, "-c", start, "serve", "--port", "0", "--no-browser", "--json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, env={**os.environ, "TMPDIR": str(scratch)}, text=True, **pipes) as process:
        try:
            with Client(json.loads(process.stdout.readline())["url"].partition("/?token=")[0]) as web:
                web.start(EXAMPLE.read_bytes())
                until(started.exists)
                assert [path for path in scratch.rglob("*") if path.is_file() and path.name != "open.html"]
                process.send_signal(getattr(signal, stop))
                assert process.communicate(timeout=web_server.PATIENCE) == ("", "")
        finally:
            process.kill()
    assert process.returncode == (0 if stop == "SIGINT" else 143)
    assert not list(scratch.iterdir()) and not any(map(is_running, started.read_text().split()))


def test_the_command_opens_the_browser_at_a_free_port_unless_one_is_asked_for(cli, monkeypatch):
    opened = []

    def browser(address):
        """Other users can read a browser's command line, so the token comes in a file."""
        door = Path(url2pathname(urlsplit(address).path))
        assert "token" not in address and (os.name == "nt" or not door.parent.stat().st_mode & 0o077)
        opened.append(re.search(r"url=([^\"]+)", door.read_text())[1])

    monkeypatch.setattr(webbrowser, "open", browser)
    monkeypatch.setattr(server, "_warm_up", lambda: None)
    monkeypatch.setattr("uvicorn.Server.run", lambda *_: until(lambda: opened))
    with server.listen(0) as taken:
        assert taken.getsockname()[0] == "127.0.0.1"
        monkeypatch.setattr(server, "USUAL_PORT", port := taken.getsockname()[1])
        assert "another program is using it" in cli("serve", "--port", port).err
        assert cli("serve", "--port", 70000).status == 2
        assert cli("serve").out.split()[3] == opened[0]
        assert re.fullmatch(rf"http://127.0.0.1:(?!{port}/)\d+/\?token=\w{{48}}", opened[0])


def test_a_pasted_column_is_one_field_but_a_list_is_several(web):
    def fields(field):
        return [
            (e["rounds"], e["average"])
            for e in web.post("/plan/event", json={"rating": 1950, "field": field}).json()["events"]
        ]

    assert fields("1900\r\n2,000\r\n2100\r\n" * 3 + "1800\nOpen=2200") == [(10, 1980), (10, 2200)]
    assert fields("1900\n2000") == [(9, 1900), (9, 2000)]
    assert len(fields([1900, 2000, 2100])) == 3


def test_each_row_of_the_norm_check_is_a_round():
    def read(opponent, result, **values):
        values |= {"opponent": opponent, "result": result}
        return [fault.field for fault in rows.rounds(values)], values["games"], values["rounds"]

    assert read(["2400", "", "2500"] + [""] * 8, ["1", "+"]) == ([], ["2400/-/-:1", "0/-/-:+", "2500/-/-:?"], 11)
    assert read(["2400"], ["1"])[2] == 9 and read(["2400"], ["1"], rounds="7")[2] == "7"
    assert read(["2400", "", "2400", "2400"], ["1", "", "", "0"])[0] == ["opponent.1", "result.2"]


def test_the_calculators_rows_take_a_deviation_and_its_messages_read_well(web):
    def page(**values):
        return web.post(f"{web.url}/calc", data={"opponent": "1500/80", "result": "1", **values})

    answer = page(rating="1,650", system="glicko")
    assert "1650" in answer.text and "deviations are taken" not in answer.text
    for system in ("elo", "fide"):
        assert page(opponent="1500", system=system).json()["fields"]["rating"].count("Your rating") == 1


def test_a_damaged_store_is_named_without_its_path(web, sites, home):
    (home / "games").mkdir()
    (home / "games" / "lichess-ann.sqlite").write_text("not a database" * 99)
    status = web.wait("/jobs/" + web.post("/jobs", json={"account": "lichess:ann"}).json()["id"])
    assert "lichess-ann.sqlite cannot be used" in status["error"] and str(home) not in str(status)
