"""How an engine is ended and told from another, on small scripts that act as Stockfish 18 and lc0 do."""

import sys
import threading

import pytest

from elometer import EngineError
from elometer.engine.uci import Engine

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the engines are scripts")
SCRIPT = """#!{python}
import pathlib, signal, sys, time
folder = pathlib.Path(__file__).parent
def leave(*_):
    (folder / "memory").unlink(missing_ok=True)
    sys.exit()
signal.signal(signal.SIGTERM, {on_term})
(folder / "memory").touch()
for line in sys.stdin:
    if line == "uci\\n":
        print("id name Script\\noption name WeightsFile type string default {weights}\\nuciok", flush=True)
    elif line == "go depth 1\\n":
        print(f"Loading weights file from: {{folder}}/my net", file=sys.stderr, flush=True)
        print("info depth 1 score cp 1\\nbestmove e2e4", flush=True)
    elif line == "go depth 9\\n":
        time.sleep(600)
    elif line == "quit\\n":
        print("info depth 1 score cp 1\\nbestmove e2e4", flush=True)
        leave()
"""


@pytest.fixture
def script(tmp_path):
    def make(on_term="signal.SIG_DFL", weights="<autodiscover>"):
        (path := tmp_path / "engine").write_text(SCRIPT.format(python=sys.executable, on_term=on_term, weights=weights))
        path.chmod(0o755)
        return str(path)

    return make


def test_an_idle_engine_is_asked_to_quit(script, tmp_path):
    with Engine(script()):
        assert (tmp_path / "memory").exists()
    assert not (tmp_path / "memory").exists()


@pytest.mark.parametrize(
    ("depth", "on_term", "is_left"), [(5, "signal.SIG_DFL", False), (9, "leave", False), (9, "signal.SIG_IGN", True)]
)
def test_a_stopped_search_gives_no_move_and_force_comes_last(depth, on_term, is_left, script, tmp_path):
    with Engine(script(on_term)) as engine, pytest.raises(EngineError):
        threading.Timer(0.3, engine.kill).start()
        engine.search("startpos", depth)
    assert (tmp_path / "memory").exists() == is_left


@pytest.mark.parametrize("is_named", [True, False])
def test_other_weights_make_another_engine(is_named, script, tmp_path):
    path, identities = script(weights=tmp_path / "my net") if is_named else script(), []
    for weights in ("one", "two", "one"):
        (tmp_path / "my net").write_text(weights)
        with Engine(path) as engine:
            identities.append(engine.identity)
    assert identities[0] == identities[2] != identities[1]
