"""`--scheduler`, on a real Dask scheduler and worker processes, all on the loopback address."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager

import pytest
from conftest import BLUNDER, EXAMPLE, ROOT, example_games, pgn

from elometer import EngineError, InputError, estimate, read_games
from elometer.engine.losses import MoveLoss
from elometer.parallel import cluster, processes
from elometer.play import pipeline
from elometer.play.estimate import estimation
from elometer.play.estimate.large import reading, run
from elometer.strength import fitted
from elometer.upkeep import storage

distributed = pytest.importorskip("distributed")
pytestmark = pytest.mark.skipif(os.name == "nt", reason="the engines' wrappers are shell scripts")
LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


class Dask:
    """Its processes run in a folder of their own, with a home of their own."""

    def __init__(self, folder, stack):
        self.folder, self.stack = folder, stack
        self.scheduler = self.start("scheduler", "--port", "0", "--scheduler-file", "address.json")
        while not (folder / "address.json").exists() or not (text := (folder / "address.json").read_text()):
            assert self.scheduler.poll() is None
            time.sleep(0.05)
        self.address = json.loads(text)["address"]
        self.client = distributed.Client(self.address, set_as_default=False, timeout=60)
        stack.callback(self.client.close)

    def start(self, *words, **variables):
        env = {**os.environ, "ELOMETER_HOME": str(self.folder / "home"), "PYTHONPATH": str(ROOT / "src"), **variables}
        call = [sys.executable, "-m", "dask", *words, *LOOPBACK]
        process = subprocess.Popen(call, cwd=self.folder, env=env, stderr=subprocess.DEVNULL)
        self.stack.callback(process.wait)
        self.stack.callback(process.kill)
        return process

    def wait_for(self, count):
        deadline = time.monotonic() + 120
        while len(self.client.nthreads()) != count:
            assert time.monotonic() < deadline
            time.sleep(0.05)

    def add_worker(self, **variables):
        count = len(self.client.nthreads())
        flags = ("--nthreads", "1", "--no-nanny", "--local-directory", ".")
        worker = self.start("worker", self.address, *flags, **variables)
        self.wait_for(count + 1)
        return worker

    @contextmanager
    def with_worker(self, **variables):
        count = len(self.client.nthreads())
        worker = self.add_worker(**variables)
        try:
            yield worker
        finally:
            worker.kill()
            self.wait_for(count)


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    """A scheduler and one worker; the tests add a second."""
    with ExitStack() as stack:
        running = Dask(tmp_path_factory.mktemp("cluster"), stack)
        running.add_worker()
        yield running


@pytest.fixture
def wrapped(write, stockfish):
    def wrapped(before="cat", after="cat"):
        script = write(f"#!/bin/sh\n{before} | '{stockfish}' | {after}\n", "engine")
        script.chmod(0o755)
        return str(script)

    return wrapped


def test_the_answer_is_the_same_as_without_it(dask, cli, write, monkeypatch):
    monkeypatch.setattr(processes, "SIDES", 1)
    monkeypatch.setattr(cluster, "SEARCHED_SIDES", 2)
    path = write("".join(example_games()[:6]) + pgn("1. e5 *") + pgn(Round=2))
    with dask.with_worker():
        for method in ("instant", "best"):
            call = ("estimate", path, "--all-players", "--method", method, "--no-cache", "--json")
            assert cli(*call, "--scheduler", dask.address).out == cli(*call, "--jobs", 1).out
        assert all(dask.client.run(lambda dask_worker: dask_worker.state.executed_count).values())
    assert not storage.stored().bytes


def test_the_workers_read_a_large_file(dask, cli, write, monkeypatch):
    path = write("".join(example_games()[:8]) + pgn("1. e5 *") + example_games()[0])
    calls = [
        ("estimate", path, "--all-players", "--method", method, "--depth", 2, "--json")
        for method in ("instant", "best")
    ]
    expected = [cli(*call, "--no-cache").out for call in calls]
    monkeypatch.setattr(estimation, "MANY_BYTES", 0)
    monkeypatch.setattr(run, "BLOCK_BYTES", 5000)
    monkeypatch.setattr(reading, "validate", lambda *_: pytest.fail("read here"))
    assert [cli(*call, "--scheduler", dask.address).out for call in calls] == expected
    assert storage.stored().searches == 16 and not (dask.folder / "home").exists()


def test_a_worker_killed_midway_changes_nothing_and_the_searches_are_stored_here(dask, monkeypatch):
    monkeypatch.setattr(cluster, "SEARCHED_SIDES", 2)
    flags = {"method": "acpl", "depth": 3}
    with dask.with_worker() as worker:
        found = estimate(EXAMPLE, scheduler=dask.address, progress=lambda *_: worker.kill(), **flags)
    assert found == estimate(EXAMPLE, cache=False, **flags)
    assert storage.stored().searches == len(example_games()) and not (dask.folder / "home").exists()
    assert found == estimate(EXAMPLE, scheduler=dask.address, **flags)


def test_known_searches_are_not_made_again():
    side = next(read_games(EXAMPLE)).side(True)
    known = [MoveLoss(9, "a2a3", "a2a4", 30, 0, 30)]
    tasks = [pipeline.Task(side, 3), pipeline.Task(side, 3, stored=known[:0])]
    assert pipeline.run_batch(lambda *_: known, pipeline.searches_alone, tasks) == [(known, known), ([], None)]


@pytest.mark.parametrize(
    ("change", "phrase"),
    [
        ({"after": "sed -u 's/^id name .*/id name Stockfish 17/'"}, "Stockfish 17"),
        ({"before": "sed -u 's/^go depth 6/go depth 1/'"}, "test search"),
    ],
)
def test_workers_with_different_engines_are_refused(dask, wrapped, write, change, phrase):
    with dask.with_worker(ELOMETER_ENGINE=wrapped(**change)), pytest.raises(InputError, match="engine") as refusal:
        estimate(write(pgn(BLUNDER)), scheduler=dask.address)
    assert phrase in str(refusal.value) and str(refusal.value).count("tcp://127.0.0.1") == 2


def test_a_different_engine_that_joins_midway_is_refused(dask, wrapped):
    engine = wrapped(after="sed -u 's/^id name .*/id name Other/'")
    with ExitStack() as stack, cluster.connect(dask.address, None, True) as running:
        stack.enter_context(dask.with_worker(ELOMETER_ENGINE=engine))
        with pytest.raises(InputError, match="came later has Other"):
            list(running.map(time.sleep, [0.05] * 200))


def test_another_model_or_elometer_is_refused(dask, tmp_path, monkeypatch):
    model = shutil.copytree(fitted.SHIPPED, tmp_path / "model")
    with (model / "acpl.json").open("a") as file:
        file.write(" ")
    monkeypatch.setenv(fitted.VARIABLE, str(model))
    with pytest.raises(InputError, match="different model"):
        estimate(EXAMPLE, method="instant", scheduler=dask.address)
    monkeypatch.setenv(fitted.VARIABLE, str(tmp_path))  # a new folder, so that nothing is remembered
    monkeypatch.setattr("elometer.__version__", "9.9")
    with pytest.raises(InputError, match=r"different elometer.*this machine has 9\.9"):
        estimate(EXAMPLE, method="instant", scheduler=dask.address)


def test_an_engine_that_the_workers_lack_is_named(dask):
    with pytest.raises(EngineError, match=r"workers.*/no/engine"):
        estimate(EXAMPLE, scheduler=dask.address, engine="/no/engine")


def test_no_worker_and_a_lost_scheduler_are_errors(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 3)
    monkeypatch.setattr(cluster, "SEARCHED_SIDES", 1)
    with ExitStack() as stack:
        empty = Dask(tmp_path, stack)
        with monkeypatch.context() as patch, pytest.raises(InputError, match="no worker"):
            patch.setattr(cluster, "WORKER_SECONDS", 0.2)
            estimate(EXAMPLE, scheduler=empty.address)
        empty.add_worker()
        empty.client.close()
        with pytest.raises(InputError, match="was lost"):
            estimate(EXAMPLE, method="acpl", scheduler=empty.address, progress=lambda *_: empty.scheduler.kill())


def test_no_scheduler_or_no_dask_is_one_clear_message(cli, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.3)
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unheard.getsockname()[1]}"
        replies = [cli("estimate", EXAMPLE, "--scheduler", given) for given in (address, f"web://{address}", "")]
        assert "no address of a scheduler" in cli("estimate", EXAMPLE, "--scheduler", f"http://{address}").err
        monkeypatch.setitem(sys.modules, "distributed", None)
        replies.append(cli("estimate", EXAMPLE, "--scheduler", address))
    assert [(reply.status, reply.err.count("\n")) for reply in replies] == [(1, 1), (2, 1), (2, 1), (1, 1)]
    assert "no Dask scheduler answers" in replies[0].err and "dask distributed pyarrow" in replies[3].err
