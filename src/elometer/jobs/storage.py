"""The job behind `elometer cache`."""

from contextlib import closing
from dataclasses import dataclass

from elometer.engine import store
from elometer.errors import InputError


@dataclass(frozen=True)
class Stored:
    """`searches` counts sides of games, once for each engine and depth, and is None if the store cannot be read."""

    path: str
    bytes: int
    searches: int | None
    warnings: tuple[str, ...]


def stored() -> Stored:
    warnings: list[str] = []
    searches: int | None = 0
    if store.parts():
        with closing(store.Store(warnings.append)) as opened:
            searches = opened.count()
    return Stored(str(store.location()), sum(part.stat().st_size for part in store.parts()), searches, tuple(warnings))


def clear() -> int:
    """Remove the stored analysis, in whatever state it is, and return the bytes freed."""
    freed = 0
    for part in store.parts():
        try:
            freed += part.stat().st_size
            part.unlink()
        except OSError as error:
            raise InputError(f"{part}: cannot be removed: {error.strerror}") from None
    return freed
