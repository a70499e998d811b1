"""A list that is too long to hold, which is written once and read any number of times."""

import pickle
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from typing import Generic, TypeVar

from elometer.parallel.executor import batched

Item = TypeVar("Item")


class Pile(Generic[Item]):
    """Its file is one that no crash can leave behind."""

    def __init__(self, items: Iterable[Item]) -> None:
        self._file, self._count = tempfile.SpooledTemporaryFile(1 << 20), 0  # noqa: SIM115 - it lasts as long as this
        weakref.finalize(self, self._file.close)
        for some in batched(items, 1000):
            pickle.dump(some, self._file)
            self._count += len(some)
        self._end = self._file.tell()

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Item]:
        place = 0
        while place < self._end:
            self._file.seek(place)
            some, place = pickle.load(self._file), self._file.tell()
            yield from some

    def __contains__(self, wanted: object) -> bool:
        return any(item == wanted for item in self)

    def summary(self) -> list[Item]:
        return list(self)
