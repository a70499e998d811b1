"""Runs batches in other processes of this machine, where the interpreter's lock would be the limit."""

import gc
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, cast

from elometer.errors import ElometerError
from elometer.notes import Note, Warn
from elometer.parallel.executor import Batch, Executor

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

SIDES = 400  # in one batch, where nothing is searched
_ENVIRONMENT = {
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
    # Or glibc hands each side's arrays back to the system, and faults them in again for the next.
    **dict.fromkeys(("MALLOC_TRIM_THRESHOLD_", "MALLOC_MMAP_THRESHOLD_"), str(30 << 20)),
}


class Processes(Executor):
    """None outlives `close`, or this process. If they fail, the work is done here, with a warning.

    loky's processes are fresh interpreters that do not import the caller's script, so that needs no guard.
    """

    def __init__(self, count: int, warn: Warn) -> None:
        super().__init__(count)
        self._warn, self._failed = warn, False
        self._warm_up: Callable[[], object] = int

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(kill_workers=True)
            for end in self._lifeline:
                end.close()

    def sides(self, depth: int | None) -> int:
        return 2 if depth else SIDES

    def start_early(self, warm_up: Callable[[], object]) -> None:
        """Have the processes get ready while this one is still busy alone."""
        self._warm_up = warm_up
        self._submit(int, 0)

    def _submit(self, work: Callable[[Batch], Any], batch: Batch) -> Future[Any]:
        if not self._failed:
            with suppress(BrokenExecutor, OSError, NotImplementedError):  # some sandboxes have no semaphores
                return cast(Future[Any], (self._pool or self._start()).submit(work, batch))
        future: Future[Any] = Future()
        future.set_exception(BrokenExecutor())
        return future

    def _result(self, future: Future[Any], work: Callable[[Batch], Any], batch: Batch) -> Any:
        if not isinstance(future.exception(), BrokenExecutor):
            return future.result()
        if not self._failed:
            self._warn(Note("parallel.processes-failed"))
        self._failed = True
        return work(batch)

    def _backlog(self) -> int:
        return 4 * self.count

    def _start(self) -> Any:
        from multiprocessing import Pipe

        from loky import ProcessPoolExecutor

        self._lifeline = Pipe(duplex=False)
        self._pool = ProcessPoolExecutor(
            self.count, initializer=_settle_in, initargs=(self._lifeline[0], self._warm_up), env=_ENVIRONMENT
        )
        with _children_deaf():
            self._pool.submit(int)  # starts them all
        return self._pool


@contextmanager
def _children_deaf() -> Iterator[None]:
    """Ctrl-C reaches the whole process group, and a child that is still starting would print a traceback."""
    if sys.platform == "win32":
        yield
        return
    from multiprocessing import resource_tracker

    resource_tracker.ensure_running()  # its start would lift the mask
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _settle_in(lifeline: "Connection", warm_up: Callable[[], object]) -> None:
    def end_with_parent() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv_bytes()  # nothing is ever sent
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()
    gc.set_threshold(50_000)  # a batch makes many objects and no cycles
    with suppress(ElometerError):  # the first batch will meet it again, and report it
        warm_up()
    gc.freeze()
