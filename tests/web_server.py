"""The web app on a loopback port. A test module takes the fixture with `web = web_server.web`."""

import os
import threading
import time
from contextlib import contextmanager

import httpx
import pytest

from elometer.web.app import open_app
from elometer.web.server import listen, server_for

PATIENCE = 180  # seconds; the first run compiles the model's code, perhaps on a busy machine


class Client(httpx.Client):
    def __init__(self, url, app=None):
        super().__init__(base_url=f"{url}/api/v1", trust_env=False, timeout=PATIENCE)
        self.url, self.app = url, app

    def start(self, content, name="games.pgn", **fields):
        reply = self.post("/jobs", data=fields, files={"files": (name, content)})
        assert reply.status_code == 202, reply.text
        return f"/jobs/{reply.json()['id']}"

    def unlock(self, token=None):
        self.headers["Authorization"] = f"token {token or self.app.state.token}"
        return self

    def work(self, path, **how):
        """Starts one of the pages' jobs, and gives its last status."""
        reply = self.post(self.url + path, **how)
        assert reply.status_code == 202, reply.text
        return self.wait(f"{self.url}/work/{reply.json()['id']}")

    def add(self, content, name="games.pgn", to="/players", **fields):
        return self.work(to, data=fields, files={"files": (name, content)})

    def wait(self, job, ready=lambda status: False):
        """The job's status once it is ready, or has ended."""
        return until(lambda: (own := self.get(job).json()) and (ready(own) or own["state"] != "running") and own)


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


@contextmanager
def serving(engine=None, port=0):
    with listen(port) as listener, open_app(engine) as app:
        server = server_for(app)
        with Client(f"http://127.0.0.1:{listener.getsockname()[1]}", app) as client:
            thread = threading.Thread(target=server.run, args=[[listener]])
            thread.start()
            try:
                yield client
            finally:
                server.should_exit = True
                thread.join()


@pytest.fixture(scope="module")
def web():
    with serving() as client:
        yield client


@pytest.fixture
def own_web(home):
    """With the token, and for one test, so that no job of it writes in the next one's home."""
    with serving() as client:
        yield client.unlock()


@pytest.fixture
def gated_engine(tmp_path, stockfish, monkeypatch):
    """Stockfish, which starts only while `gate` exists, and then writes its process's number in `started`."""
    if os.name == "nt":
        pytest.skip("the engine is started by a shell script")
    script, gate, started = (tmp_path / name for name in ("engine", "gate", "started"))
    script.write_text(
        f'#!/bin/sh\nuntil [ -e "{gate}" ]; do sleep 0.05; done\necho $$ >> "{started}"\nexec "{stockfish}"\n'
    )
    script.chmod(0o755)
    monkeypatch.setenv("ELOMETER_ENGINE", str(script))
    yield gate, started
    gate.touch()
