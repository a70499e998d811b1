"""Runs tasks side by side, each thread with an engine process of its own.

Threads are enough while engines do the work. Many games without an engine go to `processes`.
"""

import os
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from queue import Empty, SimpleQueue
from typing import Self, TypeVar

from elometer.engine.identity import Identity, build_of, is_whole_engine
from elometer.engine.losses import MoveLoss
from elometer.engine.store import Key, Store
from elometer.engine.uci import Engine
from elometer.errors import EngineError
from elometer.games.model import Side

Task = TypeVar("Task")
Result = TypeVar("Result")

ATTEMPTS = 3
ALONE_SECONDS = 1.0  # the first engine gets no company before this: starting one costs as much as several games
# After this many tasks in a row have used up their attempts, the engine is at fault and not the games.
FAILURES_IN_A_ROW = 3


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Workers:
    """Leaving the `with` block, for whatever reason, ends every engine. With `cache`, no search is made twice."""

    def __init__(
        self, jobs: int | None, cache: bool = False, warn: Callable[[str], None] = warnings.warn, engine: str = ""
    ) -> None:
        self.jobs = jobs or cores()
        self._cache, self._warn = cache, warn
        self._store: Store | None = None
        self._threads = ThreadPoolExecutor(self.jobs, "elometer")
        self._path, self._engine_key = engine, ""
        self._idle: SimpleQueue[Engine] = SimpleQueue()
        self._running: set[Engine] = set()
        self._alone_until: float | None = None
        self._closing = False
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._lock:
            self._closing = True
            engines = list(self._running)
        for engine in engines:
            engine.kill()
        self._threads.shutdown(cancel_futures=True)
        for engine in engines:
            engine.close()
        if self._store:
            self._store.close()

    def use_engine(self, path: str) -> str:
        """Returns the engine's name. One that the store knows is not started until there is something to search."""
        self._path, build = path, build_of(path)
        store = self._store = self._store or (Store(self._warn) if self._cache else None)
        identity: Identity | None = store.engine(build) if store else None
        if identity is None:
            identity = self.with_engine(lambda engine: engine.identity, attempts=2)
            if store and is_whole_engine(path, identity):
                store.put_engine(build, identity)
        self._engine_key = identity.key(build)
        return identity.name

    def search(self, kind: str, side: Side, depth: int, work: Callable[[Engine], list[MoveLoss]]) -> list[MoveLoss]:
        """Searches whose outcome depends on nothing but their `kind`, the side's moves, the depth and the engine."""
        if self._store is None:
            return self.with_engine(work)
        key = Key.of(kind, side, depth, self._engine_key)
        if (moves := self._store.get(key)) is None:
            self._store.put(key, moves := self.with_engine(work))
        return moves

    def with_engine(self, work: Callable[[Engine], Result], attempts: int = ATTEMPTS) -> Result:
        """Do the work on an idle engine. One that dies or hangs is replaced, and the work begun again."""
        engine = None
        try:
            engine = self._take_engine()
            result = work(engine)
        except EngineError:
            if engine is not None:
                engine.close()
            if attempts == 1 or self._closing:
                raise
            return self.with_engine(work, attempts - 1)
        self._idle.put(engine)
        return result

    def map(self, work: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[tuple[Task, Result | EngineError]]:
        """Results in the order of the tasks, of which only a few are held at a time."""

        def outcome(task: Task) -> Result | EngineError:
            try:
                return work(task)
            except EngineError as error:
                return error

        # One long game must not leave the other engines idle while it holds up the head of the line.
        futures = in_order(lambda task: self._threads.submit(outcome, task), tasks, lambda: 16 * self.jobs)
        return give_up_if_hopeless((task, future.result()) for task, future in futures)

    def _take_engine(self) -> Engine:
        with self._lock:
            wait = max(0.0, (self._alone_until or 0) - time.monotonic())
            self._alone_until = self._alone_until or time.monotonic() + ALONE_SECONDS
        try:
            return self._idle.get(timeout=wait)
        except Empty:
            return Engine(self._path, self._register)

    def _register(self, engine: Engine) -> None:
        with self._lock:
            if self._closing:
                raise EngineError("the run was stopped")
            self._running.add(engine)


def in_order(
    submit: Callable[[Task], Future[Result]], tasks: Iterable[Task], backlog: Callable[[], int]
) -> Iterator[tuple[Task, Future[Result]]]:
    """Finished futures in the order of the tasks. `backlog` is how many may be out; it is asked during waits too."""
    pending: deque[tuple[Task, Future[Result]]] = deque()

    def finished(allowed: Callable[[], int]) -> Iterator[tuple[Task, Future[Result]]]:
        while pending and (len(pending) > allowed() or pending[0][1].done()):
            if wait([pending[0][1]], timeout=0.2).done:  # an endless wait would not hear Ctrl-C on Windows
                yield pending.popleft()

    for task in tasks:
        pending.append((task, submit(task)))
        yield from finished(backlog)
    yield from finished(lambda: min(0, backlog()))


def give_up_if_hopeless(
    outcomes: Iterable[tuple[Task, Result | EngineError]],
) -> Iterator[tuple[Task, Result | EngineError]]:
    failures: list[EngineError] = []
    worked = False
    for task, outcome in outcomes:
        if isinstance(outcome, EngineError):
            failures.append(outcome)
            if len(failures) == FAILURES_IN_A_ROW:
                raise _hopeless(outcome)
        else:
            failures, worked = [], True
        yield task, outcome
    if failures and not worked:
        raise _hopeless(failures[-1])


def _hopeless(error: EngineError) -> EngineError:
    return EngineError(f"{error}, again after each restart; `elometer doctor` checks the engine")
