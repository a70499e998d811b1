"""Lichess's and Chess.com's export interfaces on loopback, with games of our own making and faults to order.

A test module takes the fixture with `sites = fake_sites.sites`. A test then calls `sites.add_lichess("Ann", 5)`.
"""

import datetime
import gzip
import hashlib
import itertools
import json
import random
import re
import threading
from contextlib import contextmanager, suppress
from email.utils import formatdate
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

import chess
import pytest

START = 1_767_225_600  # 1 January 2026, UTC
HOUR, DAY = 3600, 86400
EARLIEST = 1356998400070


@cache
def moves_of(seed):
    """Forty legal plies, fond of captures."""
    board, pick, played = chess.Board(), random.Random(seed), []
    while len(played) < 40 and (legal := list(board.legal_moves)):
        captures = [move for move in legal if board.is_capture(move)]
        played.append(board.san_and_push(pick.choice(captures or legal)))
    return played


def lichess_game(number, name, began, **changes):
    """A blitz game that began at `began`, in Unix seconds."""
    player = {"user": {"name": name, "id": name.lower()}, "rating": 1500, "ratingDiff": 6}
    other = {"user": {"name": f"Rival{number}", "id": f"rival{number}"}, "rating": 1520, "ratingDiff": -5}
    moves, colours = moves_of(number % 20), ("black", "white") if number % 2 else ("white", "black")
    game = {
        "id": f"g{number:07d}",
        "rated": True,
        "variant": "standard",
        "speed": "blitz",
        "perf": "blitz",
        "createdAt": round(began * 1000),
        "lastMoveAt": round(began * 1000) + 300_000,
        "status": "resign",
        "players": dict(zip(colours, (player, other), strict=True)),
        "winner": colours[0],
        "opening": {"eco": "A00", "name": "Irregular Opening", "ply": 1},
        "moves": " ".join(moves),
        "clocks": [30003 - 310 * (ply // 2) for ply in range(len(moves) + 1)],
        "clock": {"initial": 300, "increment": 3, "totalTime": 420},
    }
    return {key: value for key, value in {**game, **changes}.items() if value is not None}


def chesscom_game(number, name, ended, **changes):
    """A rapid game that ended at `ended`, in Unix seconds."""
    white, black = (f"Rival{number}", name) if number % 2 else (name, f"Rival{number}")
    url, when = f"https://www.chess.com/game/live/{number}", datetime.datetime.fromtimestamp(ended, datetime.UTC)
    tags = {"Event": "Live Chess", "Site": "Chess.com", "Date": f"{when:%Y.%m.%d}", "White": white, "Black": black}
    tags |= {"Result": "1-0", "WhiteElo": 900, "BlackElo": 910, "TimeControl": 600, "Link": url}
    moves = [
        f"{ply // 2 + 1}{'...' if ply % 2 else '.'} {move} {{[%clk 0:09:{59 - ply:02d}.5]}}"
        for ply, move in enumerate(moves_of(number % 20))
    ]
    game = {
        "url": url,
        "pgn": "".join(f'[{key} "{value}"]\n' for key, value in tags.items()) + f"\n{' '.join(moves)} 1-0\n",
        "time_control": "600",
        "end_time": ended,
        "rated": True,
        "time_class": "rapid",
        "rules": "chess",
        "white": {"username": white, "rating": 900, "result": "win"},
        "black": {"username": black, "rating": 910, "result": "resigned"},
    }
    return {key: value for key, value in {**game, **changes}.items() if value is not None}


def month_of(game):
    return f"{datetime.datetime.fromtimestamp(game['end_time'], datetime.UTC):%Y/%m}"


class FakeSites(ThreadingHTTPServer):
    """`lichess` and `chesscom` map a lower-case name to its games. `requests` and `sent` record what happened.

    Each request takes the first of `faults`, if there is one. A fault is None or a dict with some of: `status`,
    `headers` and `body`, to answer with; `cut`, the lines (1.5 is one and a half) or the share of a JSON answer
    after which the connection drops; `unframed`, to give that drop the look of an end; `stall`, an event to wait
    for before the drop.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.lichess, self.chesscom, self.empty_months = {}, {}, []
        self.faults, self.requests, self.sent = [], [], []
        self.now = START + 400 * DAY
        self.inclusive = (True, False)  # whether `since` and `until` are, which Lichess does not say
        self.numbers = itertools.count(1)

    @property
    def environment(self):
        return {"ELOMETER_LICHESS_URL": self.url, "ELOMETER_CHESSCOM_URL": self.url, "no_proxy": "*"}

    def add_lichess(self, name, count=1, at=None, **changes):
        """Games an hour apart and later than all before, or all `at` one time."""
        return self._add(self.lichess, lichess_game, name, count, at, changes)

    def add_chesscom(self, name, count=1, at=None, **changes):
        return self._add(self.chesscom, chesscom_game, name, count, at, changes)

    def _add(self, accounts, make, name, count, at, changes):
        games = [make(n, name, at or START + n * HOUR, **changes) for n in itertools.islice(self.numbers, count)]
        accounts.setdefault(name.lower(), []).extend(games)
        return games


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def date_time_string(self, timestamp=None):
        return formatdate(timestamp or self.server.now, usegmt=True)

    def do_GET(self):
        url = urlsplit(self.path)
        query = dict(parse_qsl(url.query))
        self.server.requests.append(SimpleNamespace(path=url.path, query=query, headers=self.headers))
        self.fault = (self.server.faults.pop(0) if self.server.faults else None) or {}
        if "status" in self.fault:
            self.answer(self.fault["status"], self.fault.get("body", b""), self.fault.get("headers", {}))
        elif match := re.fullmatch(r"/api/games/user/([^/]+)", url.path):
            self.export(match[1].lower(), query)
        elif match := re.fullmatch(r"/game/export/(\w{8})", url.path):
            found = [game for games in self.server.lichess.values() for game in games if game["id"] == match[1]]
            self.answer(200, json.dumps(found[0]).encode()) if found else self.answer(404)
        elif match := re.fullmatch(r"/pub/player/([^/]+)/games/(archives|\d{4}/\d\d)", url.path):
            self.archive(*match.groups())
        else:
            self.answer(404)

    def answer(self, status, body=b"", headers=None):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body[: int(len(body) * self.fault.get("cut", 1))])
        self.close_connection = "cut" in self.fault

    def export(self, name, query):
        def asked(key, default="false"):
            return query.get(key, default) == "true"

        if name not in self.server.lichess:
            return self.answer(404)
        if self.headers["Accept"] != "application/x-ndjson":
            return self.answer(406)
        if any(int(query.get(key, EARLIEST)) < EARLIEST for key in ("since", "until")):
            return self.answer(400)
        since = int(query.get("since", 0)) + (not self.server.inclusive[0])
        until = int(query.get("until", 1 << 60)) + self.server.inclusive[1]
        games = [
            {key: value for key, value in game.items() if key not in ("clocks", "opening") or asked(key)}
            for game in self.server.lichess[name]
            if since <= game["createdAt"] < until
            and (asked("ongoing") if game["status"] in ("created", "started") else asked("finished", "true"))
        ]
        games.sort(key=lambda game: game["createdAt"], reverse=query.get("sort") != "dateAsc")
        self.stream(games[: int(query.get("max", len(games)))])

    def stream(self, games):
        framed, cut = not self.fault.get("unframed"), self.fault.get("cut", len(games))
        self.send_response(200)
        self.send_header("Content-Type", "application/x-ndjson")
        self.send_header(*(("Transfer-Encoding", "chunked") if framed else ("Connection", "close")))
        self.end_headers()
        for number, game in enumerate(games):
            line = json.dumps(game, ensure_ascii=False).encode() + b"\n"
            if part := line[: int(len(line) * max(0, cut - number))]:
                self.server.sent.append(game["id"])
                self.wfile.write(b"%x\r\n%s\r\n" % (len(part), part) if framed else part)
        while "stall" in self.fault and not self.fault["stall"].wait(0.05):
            self.wfile.write(b"1\r\n\n\r\n")
        if framed and "cut" not in self.fault:
            self.wfile.write(b"0\r\n\r\n")
        else:
            self.close_connection = True

    def archive(self, name, part):
        if not self.headers["User-Agent"]:
            return self.answer(403)
        if name != name.lower():
            return self.answer(301, headers={"Location": self.path.lower()})
        if name not in self.server.chesscom:
            return self.answer(404)
        games = sorted(self.server.chesscom[name], key=lambda game: game["end_time"])
        months = sorted({*map(month_of, games), *self.server.empty_months})
        games = [game for game in games if month_of(game) == part]
        archives = [f"{self.server.url}/pub/player/{name}/games/{month}" for month in months]
        body = json.dumps({"archives": archives} if part == "archives" else {"games": games}).encode()
        headers = {"ETag": f'"{hashlib.sha256(body).hexdigest()[:16]}"', "Last-Modified": self.date_time_string()}
        if self.headers["If-None-Match"] == headers["ETag"]:
            return self.answer(304, headers=headers)
        if "gzip" in self.headers.get("Accept-Encoding", ""):
            body, headers["Content-Encoding"] = gzip.compress(body, 1), "gzip"
        self.server.sent += [game.get("url") for game in games]
        self.answer(200, body, {"Content-Type": "application/json", **headers})


@contextmanager
def serving():
    with FakeSites() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@pytest.fixture
def sites(monkeypatch):
    """Both sites, for this process and for those that it starts."""
    with serving() as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        for name in ("ELOMETER_LICHESS_TOKEN", "ELOMETER_CONTACT"):
            monkeypatch.delenv(name, raising=False)
        yield server
