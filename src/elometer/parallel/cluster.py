"""Runs batches on a Dask cluster. Games go out and results come back by way of the scheduler, never by disk."""

import logging
import pickle
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from typing import Any

from elometer.engine.losses import DEFAULT_DEPTH, KIND
from elometer.engine.store import Key, Store
from elometer.errors import INSTALL_CLUSTER, EngineError, InputError, UsageError
from elometer.parallel import remote
from elometer.parallel.executor import Result, Task, in_order
from elometer.play.estimate import batches
from elometer.play.estimate.judge import Recipe

SEARCHED_SIDES = 16  # in a batch at the default depth, and half as many for each step deeper: about a second's work
CONNECT_SECONDS = 10
WORKER_SECONDS = 60  # the longest wait on a cluster that has no worker


@contextmanager
def connect(address: str) -> Iterator[Any]:
    """Dask's client. Its own log is silenced: each failure that it tells of becomes an error of ours."""
    try:
        import distributed
    except ImportError:
        raise InputError(f"--scheduler needs Dask: {INSTALL_CLUSTER}") from None
    if not address.strip() or address.lower().startswith(("http:", "https:")):  # the latter is its dashboard's
        raise UsageError(f"{address!r} is no address of a scheduler, like tcp://127.0.0.1:8786")
    with ExitStack() as stack:
        for logger in map(logging.getLogger, ("distributed", "distributed.client")):  # each has a level of its own
            stack.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.CRITICAL + 1)
        try:
            client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
        except (ValueError, TypeError, RuntimeError) as error:
            raise UsageError(f"{address!r} is no address of a scheduler, like tcp://127.0.0.1:8786: {error}") from None
        except OSError:
            raise InputError(f"no Dask scheduler answers at {address}; `dask scheduler` starts one") from None
        stack.enter_context(suppress(TimeoutError))  # a lost scheduler takes no farewell
        yield stack.enter_context(closing(client))


class Cluster:
    """Workers that all have this elometer, this model and one engine."""

    def __init__(
        self, client: Any, method: str, depth: int | None, engine: str | None, warn: Callable[[str], None]
    ) -> None:
        self._client, self._engine = client, engine
        self.store: Store | None = None
        self._address, self._executor = client.scheduler.address, client.get_executor(pure=False)
        self._threads, self._counted, self._manned = 0, 0.0, time.monotonic()
        replies: dict[str, tuple[remote.Setup, str]] = {}
        with self._guard():
            while not replies:
                time.sleep(0 if self._backlog() else 0.2)
                replies = client.run(remote.describe, engine, method != "instant", on_error="return")
                for worker, reply in list(replies.items()):
                    if isinstance(reply, OSError):  # it has just died
                        del replies[worker]
                    elif isinstance(reply, Exception):
                        raise InputError(f"the worker {worker} lacks this elometer ({reply}); install it there")
        setups = {f"the worker {worker}": setup for worker, (setup, _) in replies.items()}
        remote.refuse_unequal({"this machine": remote.software(), **setups}, ("elometer", "model"))
        remote.refuse_unequal(setups)
        self._setup, remark = min(replies.values(), key=lambda reply: reply[1])
        sample = self._setup.engine
        self._engine_key = sample.identity.key(remark) if sample else ""

        def name() -> str:
            if sample is None:
                raise EngineError(f"on the cluster's workers: {remark}")
            return sample.identity.name

        missing = None if sample or engine else "the cluster's workers have no engine"
        self.recipe = Recipe.choose(method, depth, missing, name, warn)

    def judge(self, tasks: Iterable[batches.Task]) -> Iterator[tuple[batches.Task, bytes | EngineError]]:
        """The store is this machine's: what it holds goes out with the games, and new searches come back into it."""
        depth, store = self.recipe.depth, self.store
        work = partial(batches.judge_batch, self.recipe, partial(remote.search, self._engine))
        size = max(1, SEARCHED_SIDES >> max(0, depth - DEFAULT_DEPTH)) if depth else 4 * batches.SIDES

        def key(task: batches.Task) -> Key:
            return Key.of(KIND, task.side, depth or 0, self._engine_key)

        filled = (task._replace(losses=store.get(key(task))) for task in tasks) if store else tasks
        for batch, results in self.map(work, batches.batched(filled, size)):
            for task, (outcome, searched) in zip(batch, results, strict=True):
                if store and searched:
                    store.put(key(task), searched)
                yield task, outcome

    def map(self, work: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[tuple[Task, Result]]:
        """In the order of the batches, whatever the order in which they come back. Dask redoes a lost one."""

        def submit(batch: Task) -> Future[bytes]:
            parcel = pickle.dumps((self._setup, self._engine, work, batch))
            with self._guard():
                future: Future[bytes] = self._executor.submit(remote.run, parcel)
            return future

        for batch, future in in_order(submit, tasks, self._backlog):
            with self._guard():
                packed = future.result()
            yield batch, pickle.loads(packed)

    def _backlog(self) -> int:
        """Follows the cluster as it grows and shrinks."""
        now = time.monotonic()
        if now - self._counted > 2 or not self._threads:
            with self._guard():
                self._threads, self._counted = sum(self._client.nthreads().values()), now
            if self._threads:
                self._manned = now
            elif now - self._manned > WORKER_SECONDS:
                raise InputError(
                    f"the scheduler {self._address} has had no worker for {WORKER_SECONDS} seconds; "
                    f"`dask worker {self._address}` starts one"
                )
        return 4 * self._threads

    @contextmanager
    def _guard(self) -> Iterator[None]:
        from distributed import KilledWorker

        try:
            yield
        except KilledWorker:
            raise InputError("one batch killed several of the cluster's workers; they may lack memory") from None
        except Exception as error:
            if isinstance(error, OSError | CancelledError) or self._client.status != "running":
                raise InputError(f"the connection to the scheduler {self._address} was lost") from None
            if isinstance(error, ImportError) or isinstance(error.__cause__, ImportError):
                raise InputError("the scheduler or a worker lacks this elometer; install it there") from None
            raise
