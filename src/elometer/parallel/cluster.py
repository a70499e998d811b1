"""Runs batches on a Dask cluster. Games go out and results come back by way of the scheduler, never by disk."""

import logging
import pickle
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from typing import Any

from elometer.engine.identity import Identity
from elometer.engine.losses import DEFAULT_DEPTH
from elometer.errors import INSTALL_CLUSTER, EngineError, InputError, UsageError
from elometer.notes import Note
from elometer.parallel import processes, remote
from elometer.parallel.executor import Batch, Executor

SEARCHED_SIDES = 16  # in a batch at the default depth, and half as many for each step deeper: about a second's work
CONNECT_SECONDS = 10
WORKER_SECONDS = 60  # the longest wait on a cluster that has no worker


@contextmanager
def connect(address: str, engine: str | None, wants_engine: bool) -> Iterator["Cluster"]:
    """Dask's own log is silenced: each failure that it tells of becomes an error of ours."""
    try:
        import distributed
    except ImportError:
        raise InputError(Note("parallel.no-dask", command=INSTALL_CLUSTER)) from None
    no_address = Note("parallel.no-address", "scheduler", address=address)
    if not address.strip() or address.lower().startswith(("http:", "https:")):  # the latter is its dashboard's
        raise UsageError(no_address)
    with ExitStack() as stack:
        for logger in map(logging.getLogger, ("distributed", "distributed.client")):  # each has a level of its own
            stack.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.CRITICAL + 1)
        try:
            client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
        except (ValueError, TypeError, RuntimeError) as error:
            raise UsageError(Note("parallel.bad-address", "scheduler", fault=no_address, cause=str(error))) from None
        except OSError:
            raise InputError(Note("parallel.no-scheduler", address=address)) from None
        stack.enter_context(suppress(TimeoutError))  # a lost scheduler takes no farewell
        yield Cluster(stack.enter_context(closing(client)), engine, wants_engine)


class Cluster(Executor):
    """Workers that all have this elometer, this model and one engine. It stands in for an `EnginePool` too."""

    def __init__(self, client: Any, engine: str | None, wants_engine: bool) -> None:
        super().__init__(0)
        self.search = partial(remote.search, engine)
        self._client, self._engine = client, engine
        self._address, self._pool = client.scheduler.address, client.get_executor(pure=False)
        self._counted, self._manned = 0.0, time.monotonic()
        replies: dict[str, tuple[remote.Setup, str]] = {}
        with self._guard():
            while not replies:
                time.sleep(0 if self._backlog() else 0.2)
                replies = client.run(remote.describe, engine, wants_engine, on_error="return")
                for worker, reply in list(replies.items()):
                    if isinstance(reply, OSError):  # it has just died
                        del replies[worker]
                    elif isinstance(reply, Exception):
                        raise InputError(Note("parallel.worker-lacks", worker=worker, cause=str(reply)))
        setups = {Note("parallel.worker", worker=worker): setup for worker, (setup, _) in replies.items()}
        remote.refuse_unequal({Note("parallel.here"): remote.software(), **setups}, ("elometer", "model"))
        remote.refuse_unequal(setups)
        self._setup, self._remark = min(replies.values(), key=lambda reply: reply[1])

    def missing(self) -> Note | None:
        return None if self._setup.engine else Note("parallel.no-engine")

    def identify(self, _store: object) -> tuple[Identity, str]:
        if self._setup.engine is None:
            raise EngineError(Note("parallel.engine-failed", cause=self._remark))
        return self._setup.engine.identity, self._remark

    def sides(self, depth: int | None) -> int:
        return max(1, SEARCHED_SIDES >> max(0, depth - DEFAULT_DEPTH)) if depth else 4 * processes.SIDES

    def _submit(self, work: Callable[[Batch], Any], batch: Batch) -> Future[Any]:
        """Dask redoes a lost one."""
        parcel = pickle.dumps((self._setup, self._engine, work, batch))
        with self._guard():
            return super()._submit(remote.run, parcel)

    def _result(self, future: Future[Any], work: Callable[[Batch], Any], batch: Batch) -> Any:
        with self._guard():
            return pickle.loads(future.result())

    def _backlog(self) -> int:
        """Follows the cluster as it grows and shrinks."""
        now = time.monotonic()
        if now - self._counted > 2 or not self.count:
            with self._guard():
                self.count, self._counted = sum(self._client.nthreads().values()), now
            if self.count:
                self._manned = now
            elif now - self._manned > WORKER_SECONDS:
                raise InputError(Note("parallel.no-worker", address=self._address, seconds=WORKER_SECONDS))
        return 4 * self.count

    @contextmanager
    def _guard(self) -> Iterator[None]:
        from distributed import KilledWorker

        try:
            yield
        except KilledWorker:
            raise InputError(Note("parallel.killed")) from None
        except Exception as error:
            if isinstance(error, OSError | CancelledError) or self._client.status != "running":
                raise InputError(Note("parallel.lost", address=self._address)) from None
            if isinstance(error, ImportError) or isinstance(error.__cause__, ImportError):
                raise InputError(Note("parallel.not-installed")) from None
            raise
