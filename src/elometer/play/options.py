"""The checks and callbacks that the jobs share."""

import os
from collections.abc import Callable, Iterable

from elometer.engine.discovery import find_engine, how_to_install
from elometer.engine.losses import MAX_DEPTH
from elometer.errors import EngineError, InputError
from elometer.games.reader import Log
from elometer.ratings import limits

Path = str | os.PathLike[str]
Paths = Path | Iterable[Path]
Progress = Callable[[int, int], None]  # sides done, and sides in all

METHODS = ("best", "acpl", "instant")
MAX_JOBS = 1024


def listed(paths: Paths) -> list[Path]:
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)


def check_limits(depth: int | None, jobs: int | None) -> None:
    for name, value, most in (("depth", depth, MAX_DEPTH), ("jobs", jobs, MAX_JOBS)):
        if value is not None:
            limits.within(name, value, 1, most)


def required_engine(given: str | None) -> str:
    found = find_engine(given)
    if found is None:
        raise EngineError(f"Stockfish was not found. {how_to_install()}")
    return found.path


def nothing_left(log: Log) -> InputError:
    """The error for input whose games were all left out."""
    first = next((skipped for skipped in log.skipped if skipped.index), log.skipped[0])
    more = f" (and {len(log.skipped) - 1} more; `elometer games` lists them)" if len(log.skipped) > 1 else ""
    return InputError(f"no game can be used: {first.message}{more}")
