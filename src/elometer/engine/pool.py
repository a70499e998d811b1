"""One engine's processes on this machine, for any number of threads."""

import threading
import time
from collections.abc import Callable
from functools import cached_property
from queue import Empty, SimpleQueue
from typing import TypeVar

from elometer.engine.discovery import find_engine, how_to_install
from elometer.engine.identity import Identity, build_of, is_whole_engine
from elometer.engine.losses import MoveLoss
from elometer.engine.searches import SearchKind
from elometer.engine.store import Store
from elometer.engine.uci import Engine
from elometer.errors import EngineError
from elometer.games.model import Side
from elometer.notes import Note

Result = TypeVar("Result")

ATTEMPTS = 3
ALONE_SECONDS = 0.4  # the first engine gets no company before this: starting one costs as much as some games


def required_engine(given: str | None) -> str:
    found = find_engine(given)
    if found is None:
        raise EngineError(Note("play.no-engine", advice=how_to_install()))
    return found.path


class EnginePool:
    """Nothing is looked for or started until it is needed."""

    def __init__(self, given: str | None) -> None:
        self._given = given
        self._idle: SimpleQueue[Engine] = SimpleQueue()
        self._running: set[Engine] = set()
        self._alone_until: float | None = None
        self._stopped = False
        self._lock = threading.Lock()

    @cached_property
    def path(self) -> str:
        return required_engine(self._given)

    def missing(self) -> Note | None:
        """Why there is no engine, if there is none."""
        try:
            return None if find_engine(self._given) else Note("play.not-found")
        except EngineError as error:
            return error.note

    def identify(self, store: Store | None) -> tuple[Identity, str]:
        """With its build. An engine that the store knows is not started until there is something to search."""
        build = build_of(self.path)
        identity = store.engine(build) if store else None
        if identity is None:
            identity = self.run(lambda engine: engine.identity, attempts=2)
            if store and is_whole_engine(self.path, identity):
                store.put_engine(build, identity)
        return identity, build

    def search(self, kind: SearchKind, side: Side, depth: int) -> list[MoveLoss]:
        return self.run(lambda engine: kind.run(engine, side, depth))

    def run(self, work: Callable[[Engine], Result], attempts: int = ATTEMPTS) -> Result:
        """Do the work on an idle engine. One that dies or hangs is replaced, and the work begun again."""
        engine = None
        try:
            engine = self._take()
            result = work(engine)
        except EngineError:
            if engine is not None:
                engine.close()
            if attempts == 1 or self._stopped:
                raise
            return self.run(work, attempts - 1)
        self._idle.put(engine)
        return result

    def stop(self) -> None:
        """Ends every search at once, so that the threads can be waited for."""
        with self._lock:
            self._stopped = True
        for engine in self._running:
            engine.kill()

    def close(self) -> None:
        self.stop()
        for engine in self._running:
            engine.close()

    def _take(self) -> Engine:
        with self._lock:
            wait = max(0.0, (self._alone_until or 0) - time.monotonic())
            self._alone_until = self._alone_until or time.monotonic() + ALONE_SECONDS
        try:
            return self._idle.get(timeout=wait)
        except Empty:
            return Engine(self.path, self._register)

    def _register(self, engine: Engine) -> None:
        with self._lock:
            if self._stopped:
                raise EngineError(Note("play.stopped"))
            self._running.add(engine)
