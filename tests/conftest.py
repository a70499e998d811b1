import json
import os
import re
import shutil
import socket
import stat
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

from elometer.cli.main import main
from elometer.engine.discovery import find_engine, find_stockfish
from elometer.engine.packages import unpacked_engine
from elometer.play.insights import one_player
from elometer.play.requests import InsightsRequest

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"
EXAMPLE = ROOT / "examples" / "rapid.pgn"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the corpus folder ../shared is absent")

# Each test has a home folder of its own, and must still find an engine that was unpacked into the user's.
if (_found := find_stockfish()) and _found.path == str(unpacked_engine()):
    os.environ["PATH"] += os.pathsep + str(unpacked_engine().parent)

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")

# White throws the queen away on move six.
BLUNDER = "1. e4 e5 2. Nf3 Nc6 3. Bc4 Bc5 4. c3 Nf6 5. Qa4 O-O 6. Qxc6 dxc6 7. d3 Qxd3 8. Bxd3 Re8 0-1"


def insights(path, **flags):
    return one_player.insights(InsightsRequest(files=path, **flags))


def pgn(moves="1. e4 e5 2. Nf3 Nc6 *", **tags):
    header = "".join(f'[{name} "{value}"]\n' for name, value in {"White": "Ann", "Black": "Bo", **tags}.items())
    return f"{header}\n{moves}\n\n"


def example_games():
    return ["[Event " + game for game in EXAMPLE.read_text().split("[Event ")[1:]]


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """No test reads or writes what the user has stored, or what another test has."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("ELOMETER_HOME", str(folder))
    return folder


@pytest.fixture(scope="session")
def closed_port():
    with socket.socket() as ours:  # bound but not listening, so it refuses every connection
        ours.bind(("127.0.0.1", 0))
        yield ours.getsockname()[1]


@pytest.fixture(autouse=True)
def no_real_sites(monkeypatch, closed_port):
    for site in ("LICHESS", "CHESSCOM"):
        monkeypatch.setenv(f"ELOMETER_{site}_URL", f"http://127.0.0.1:{closed_port}")
    monkeypatch.delenv("ELOMETER_LICHESS_TOKEN", raising=False)


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    path = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        pytest.skip("Chromium is not on PATH, nor named in CHROMIUM")
    quiet = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=quiet)


@pytest.fixture
def page(browser):
    """A tab that fails the test on a script error, or on a request that would leave this machine."""
    faults = []

    def refuse(route):
        faults.append(route.request.url)
        route.abort()

    with browser.new_context(viewport={"width": 1200, "height": 900}) as context:
        context.route(re.compile(r"^https?://(?!127\.0\.0\.1[:/])"), refuse)
        tab = context.new_page()
        tab.on("pageerror", lambda error: faults.append(str(error)))
        tab.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        yield tab
    assert not faults


@pytest.fixture
def write(tmp_path):
    def write(content, name="games.pgn"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def cli(capsys):
    def run(*args):
        try:
            status = main([str(arg) for arg in args])
        except SystemExit as stop:
            status = stop.code
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err, json=json.loads(out) if "--json" in args else None)

    return run


@pytest.fixture(scope="session")
def stockfish():
    found = find_engine()
    assert found, "the tests need Stockfish; scripts/test installs it"
    return found.path


@pytest.fixture
def faulty_engine(tmp_path, stockfish):
    """The real engine behind a relay that fails as told. See faulty_engine.py."""
    if os.name == "nt":
        pytest.skip("the relay is started by a shell script")

    def make(fault, times=1):
        script = tmp_path / "engine"
        relay = Path(__file__).parent / "faulty_engine.py"
        script.write_text(f'#!/bin/sh\nexec "{sys.executable}" "{relay}" "{stockfish}" {fault} {times} "{tmp_path}"\n')
        script.chmod(script.stat().st_mode | stat.S_IXUSR)
        return str(script)

    return make


@pytest.fixture
def ask(cli):
    def ask(line, *more):
        reply = cli(*line.split(), *more, "--json")
        assert reply.status == 0, reply.err
        assert cli(*line.split(), *more).out  # the view for people works on the same input
        return reply.json

    return ask
