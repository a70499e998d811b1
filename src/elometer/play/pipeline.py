"""The one way from sides to their searches, and on to whatever is made of those.

Stored searches go out with their sides, and new ones are stored as they come back. The rest is a function of one
batch, which any thread or process on any machine can run.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from threadpoolctl import threadpool_limits

from elometer.engine.losses import MoveLoss
from elometer.engine.pool import EnginePool, required_engine
from elometer.engine.searches import COUNTED_MOVES, SearchKind
from elometer.engine.store import Key, Store
from elometer.errors import EngineError
from elometer.games.model import Side
from elometer.notes import Note, Warn
from elometer.parallel.executor import Executor, batched, cores
from elometer.parallel.processes import Processes
from elometer.play.requests import SearchRequest

if TYPE_CHECKING:
    from elometer.parallel.cluster import Cluster

Item = TypeVar("Item")
Result = TypeVar("Result")
Moves = list[MoveLoss] | None
Finish = Callable[[Sequence[Side], Sequence[Moves]], Sequence[Result]]
Search = Callable[[SearchKind, Side, int], list[MoveLoss]]
Progress = Callable[[int, int], None]  # sides done, and sides in all

MANY_SIDES = 4000  # from here on, worker processes repay their start
# Threads share one interpreter, which keeps about so many engines busy. More get processes, if they have the work.
MOST_THREADS, MANY_SEARCHES = 4, 200
# After this many sides in a row have used up their attempts, the engine is at fault and not the games.
FAILURES_IN_A_ROW = 3


class Task(NamedTuple):
    """Without a depth, the side is not searched."""

    side: Side
    depth: int | None
    kind: SearchKind = COUNTED_MOVES
    stored: Moves = None


class Pipeline:
    def __init__(
        self, request: SearchRequest, warn: Warn, progress: Progress | None, cluster: "Cluster | None", stack: ExitStack
    ) -> None:
        local, jobs = stack.enter_context(closing(EnginePool(request.engine))), request.jobs or cores()
        self.threads = stack.enter_context(closing(Executor(jobs)))
        self.processes = stack.enter_context(closing(Processes(jobs, warn)))
        stack.callback(local.stop)
        self.request, self.warn, self.engines = request, warn, cluster or local
        self._progress, self._cluster, self._stack = progress, cluster, stack
        self._store: Store | None = None
        self._engine_key, self._done, self._total = "", 0, 0

    def start_engine(self) -> str:
        """Returns its name."""
        if self.request.cache:
            self._store = self._stack.enter_context(closing(Store(self.warn)))
        identity, build = self.engines.identify(self._store)
        self._engine_key = identity.key(build)
        return identity.name

    def expect(self, sides: int) -> None:
        self._done, self._total = 0, sides

    def advance(self, sides: int | None = None) -> None:
        """By so many, or to the end. It is also the caller's chance to cancel."""
        self._done = self._total if sides is None else self._done + sides
        if self._progress:
            self._progress(self._done, max(self._done, self._total))

    @property
    def workers(self) -> Executor:
        """For work that is known to be large."""
        return self._cluster or (self.processes if self.processes.count > 1 else self.threads)

    def executor(self, searches: bool = False) -> Executor:
        has_many = self.threads.count > MOST_THREADS and self._total >= MANY_SEARCHES
        return self.workers if self._cluster or (has_many if searches else self._total >= MANY_SIDES) else self.threads

    def run(
        self, items: Iterable[Item], task_of: Callable[[Item], Task], finish: Finish[Result], depth: int | None
    ) -> Iterator[tuple[Item, Result | EngineError]]:
        """Each item, in order, with what `finish` made of its side and its searches. `depth` is the usual one."""
        executor, waiting = self.executor(bool(depth)), list[list[Item]]()

        def batches() -> Iterator[list[Task]]:
            for some in batched(items, executor.sides(depth)):
                waiting.append(some)
                yield [self._with_stored(task_of(item)) for item in some]

        work = partial(run_batch, self._search(executor) if depth else None, finish)
        failures, worked = list[EngineError](), False
        for _, results in executor.map(work, batches(), self._keep):
            for item, (result, _) in zip(waiting.pop(0), results, strict=True):
                failures = [*failures, result] if isinstance(result, EngineError) else []
                worked |= not failures
                if len(failures) == FAILURES_IN_A_ROW:
                    raise EngineError(Note("play.hopeless", cause=failures[-1].note))
                yield item, result
                self.advance(1)
        if failures and not worked:
            raise EngineError(Note("play.hopeless", cause=failures[-1].note))

    def _search(self, executor: Executor) -> Search:
        if executor is not self.processes:
            return self.engines.search
        from elometer.parallel import remote

        return partial(remote.search, required_engine(self.request.engine))

    def _key(self, task: Task) -> Key:
        return Key.of(task.kind.name, task.side, task.depth or 0, self._engine_key)

    def _with_stored(self, task: Task) -> Task:
        return task._replace(stored=self._store.get(self._key(task))) if self._store and task.depth else task

    def _keep(self, tasks: list[Task], results: list[tuple[Any, Moves]]) -> None:
        for task, (_, new) in zip(tasks, results, strict=True):
            if self._store and new is not None:
                self._store.put(self._key(task), new)


@contextmanager
def open_pipeline(
    request: SearchRequest, warn: Warn, progress: Progress | None = None, cluster: "Cluster | None" = None
) -> Iterator[Pipeline]:
    """Leaving the block, for whatever reason, ends every engine and process."""
    with threadpool_limits(1), ExitStack() as stack:
        yield Pipeline(request, warn, progress, cluster, stack)


def run_batch(
    search: Search | None, finish: Finish[Result], tasks: list[Task]
) -> list[tuple[Result | EngineError, Moves]]:
    """For each task its result, and the searches that had to be made for it."""
    new: dict[int, list[MoveLoss]] = {}
    failed: dict[int, EngineError] = {}
    for place, task in enumerate(tasks):
        if search and task.depth and task.stored is None:
            try:
                new[place] = search(task.kind, task.side, task.depth)
            except EngineError as error:
                failed[place] = error
    good = [place for place in range(len(tasks)) if place not in failed]
    results = iter(finish([tasks[at].side for at in good], [new.get(at, tasks[at].stored) for at in good]))
    return [(failed.get(place) or next(results), new.get(place)) for place in range(len(tasks))]


def searches_alone(_sides: Sequence[Side], moves: Sequence[Moves]) -> list[list[MoveLoss]]:
    return [found or [] for found in moves]
