"""The one loop that hands out batches and gathers their results. Executors differ only in where a batch runs."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

Batch = TypeVar("Batch")
Result = TypeVar("Result")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def batched(items: Iterable[Batch], size: int, weight: Callable[[Batch], int] = lambda _: 1) -> Iterator[list[Batch]]:
    batch, held = [], 0
    for item in items:
        batch.append(item)
        held += weight(item)
        if held >= size:
            yield batch
            batch, held = [], 0
    if batch:
        yield batch


class Executor:
    """On threads, which are enough while engines do the work. Its subclasses work in other processes."""

    def __init__(self, count: int) -> None:
        self.count = count
        self._pool: Any = None

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    def sides(self, depth: int | None) -> int:
        """How many make a batch, if they are searched to this depth."""
        return 1 if depth else 20

    def map(
        self,
        work: Callable[[Batch], Result],
        batches: Iterable[Batch],
        arrived: Callable[[Batch, Result], object] = lambda *_: None,
    ) -> Iterator[tuple[Batch, Result]]:
        """In the order of the batches, of which only a few are out at a time. `arrived` sees each without delay."""
        order: deque[Future[Any]] = deque()
        out: dict[Future[Any], Batch] = {}
        back: dict[Future[Any], Result] = {}
        finished: SimpleQueue[Future[Any]] = SimpleQueue()

        def gather(allowed: Callable[[], int]) -> Iterator[tuple[Batch, Result]]:
            while order and (len(order) > allowed() or not finished.empty()):
                try:
                    future = finished.get(timeout=0.2)  # an endless wait would not hear Ctrl-C on Windows
                except Empty:
                    continue
                back[future] = self._result(future, work, out[future])
                arrived(out[future], back[future])
                while order and order[0] in back:
                    yield out.pop(order[0]), back.pop(order.popleft())

        for batch in batches:
            order.append(future := self._submit(work, batch))
            out[future] = batch
            future.add_done_callback(finished.put)
            yield from gather(self._backlog)
        yield from gather(lambda: min(0, self._backlog()))

    def _submit(self, work: Callable[[Batch], Any], batch: Batch) -> Future[Any]:
        self._pool = self._pool or ThreadPoolExecutor(self.count, "elometer")
        return self._pool.submit(work, batch)  # type: ignore[no-any-return]

    def _result(self, future: Future[Any], work: Callable[[Batch], Any], batch: Batch) -> Any:
        return future.result()

    def _backlog(self) -> int:
        """How many batches may be out, which is asked during waits too. One long game must not idle the others."""
        return 16 * self.count
