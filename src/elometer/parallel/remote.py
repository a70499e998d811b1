"""What runs on a cluster's workers, around the batch functions: the check of their set-up, and their engines."""

import hashlib
import pickle
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import NamedTuple

from threadpoolctl import threadpool_limits

import elometer
from elometer.engine.identity import Identity, build_of
from elometer.engine.losses import DEFAULT_DEPTH, MoveLoss
from elometer.engine.pool import EnginePool, required_engine
from elometer.engine.searches import SearchKind
from elometer.engine.uci import Engine
from elometer.errors import EngineError, InputError
from elometer.games.model import Side
from elometer.notes import Note
from elometer.strength import fitted

IDLE_SECONDS = 10.0  # after which a worker ends its engines, as the run that wanted them may have been killed
_PROBE = "startpos moves e2e4 c7c5 g1f3 d7d6 d2d4 c5d4 f3d4 g8f6 b1c3 a7a6"


class Sample(NamedTuple):
    """An engine's word on itself, and one search, which gives away a changed engine under the same name."""

    identity: Identity
    search: str

    def __str__(self) -> str:
        return Note("parallel.sample", engine=str(self.identity), search=self.search)


class Setup(NamedTuple):
    """What must be the same on every worker. `engine` is None where none is wanted or found."""

    elometer: str
    model: str
    engine: Sample | None


def software() -> Setup:
    return Setup(*_software(fitted.path_of("")), None)


def describe(engine: str | None, wanted: bool) -> tuple[Setup, str]:
    """This worker's set-up, and its engine's build or else why it has no engine."""
    if not wanted:
        return software(), ""
    try:
        return software()._replace(engine=_sample(engine)), build_of(required_engine(engine))
    except EngineError as error:
        return software(), error.note


def refuse_unequal(setups: dict[Note, Setup], facts: Iterable[str] = Setup._fields) -> None:
    """`setups` are by the name of whoever has them."""
    for fact in facts:
        owners = {getattr(setup, fact): owner for owner, setup in setups.items()}
        if len(owners) > 1:
            found = [Note("parallel.has", owner=owner, value=str(value or "none")) for value, owner in owners.items()]
            raise InputError(Note("parallel.unequal", fact=fact, found=found))


def run(parcel: bytes) -> bytes:
    """One batch. The set-up is checked each time, since a worker may join in the middle of a run."""
    expected, engine, work, batch = pickle.loads(parcel)
    found, _ = describe(engine, expected.engine is not None)
    refuse_unequal({Note("parallel.run"): expected, Note("parallel.latecomer"): found})
    _one_thread()
    return pickle.dumps(work(batch))


def search(engine: str | None, kind: SearchKind, side: Side, depth: int) -> list[MoveLoss]:
    with _engines.of(engine) as pool:
        return pool.search(kind, side, depth)


def _sample(engine: str | None) -> Sample:
    def ask(process: Engine) -> Sample:
        process.new_game(chess960=False)
        found = process.search(_PROBE, DEFAULT_DEPTH)
        return Sample(process.identity, f"{found.move} {found.cp}")

    with _engines.of(engine) as pool:
        return pool.run(ask)


class _Engines:
    """Keeps engines from one batch to the next, for all the threads of a worker."""

    def __init__(self) -> None:
        self._by_path: dict[str, EnginePool] = {}
        self._users = 0
        self._timer: threading.Timer | None = None
        self._lock = threading.Lock()

    @contextmanager
    def of(self, engine: str | None) -> Iterator[EnginePool]:
        path = required_engine(engine)
        with self._lock:
            if path not in self._by_path:
                self._by_path[path] = EnginePool(path)
            self._users += 1
        try:
            yield self._by_path[path]
        finally:
            with self._lock:
                self._users -= 1
                if self._timer:
                    self._timer.cancel()
                self._timer = threading.Timer(IDLE_SECONDS, self._end)
                self._timer.daemon = True
                self._timer.start()

    def _end(self) -> None:
        with self._lock:
            while self._by_path and not self._users:
                self._by_path.popitem()[1].close()


_engines = _Engines()


@cache
def _one_thread() -> None:
    threadpool_limits(1)


@cache
def _software(model: Path) -> tuple[str, str]:
    code = _digest(Path(elometer.__file__).parent.rglob("*.py"))
    return f"{elometer.__version__} ({code})", _digest([*model.glob("*.json"), *model.glob("*.npz")])


def _digest(files: Iterable[Path]) -> str:
    """Whatever the files' order and line ends."""
    parts = sorted(hashlib.sha256(file.read_bytes().replace(b"\r\n", b"\n")).digest() for file in files)
    return hashlib.sha256(b"".join(parts)).hexdigest()[:12]
