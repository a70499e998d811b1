"""What one side of one game says: a small record that needs no other game."""

import datetime
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from functools import total_ordering
from itertools import chain
from typing import Any

from elometer.engine.losses import MoveLoss
from elometer.games.model import Side
from elometer.ratings.scales import Scale
from elometer.strength import levels

CHANNELS = ("whole", "opening", "middlegame", "endgame", "many")  # the last: the whole game, as one among many


_FLOATS, _COUNTS = struct.Struct(f"<{len(CHANNELS)}d"), len(CHANNELS)
_MOVES_AT = 2 * _FLOATS.size
_HABITS_AT = _MOVES_AT + _COUNTS + 1


@total_ordering
class Verdict:
    """The learned model's view. The first three have an entry for each of `CHANNELS`.

    Every side's is held until the end of a run, so it is packed into one string of bytes, an eighth of the size.
    """

    __slots__ = ("_packed",)

    def __init__(
        self,
        levels: Sequence[float],
        precisions: Sequence[float],
        moves: Sequence[int],
        habits: Sequence[Sequence[int]],
        marks: Sequence[float] = (),
    ) -> None:
        counts = bytes((*moves, 2 * len(habits), *chain.from_iterable(habits)))
        self._packed = (
            _FLOATS.pack(*levels) + _FLOATS.pack(*precisions) + counts + struct.pack(f"<{len(marks)}d", *marks)
        )

    @property
    def levels(self) -> tuple[float, ...]:
        return _FLOATS.unpack_from(self._packed)

    @property
    def precisions(self) -> tuple[float, ...]:
        return _FLOATS.unpack_from(self._packed, _FLOATS.size)

    @property
    def moves(self) -> tuple[int, ...]:
        return tuple(self._packed[_MOVES_AT : _HABITS_AT - 1])

    @property
    def habits(self) -> tuple[tuple[int, int], ...]:
        """Times and chances."""
        counts = self._packed[_HABITS_AT : _HABITS_AT + self._packed[_HABITS_AT - 1]]
        return tuple(zip(counts[::2], counts[1::2], strict=True))

    @property
    def marks(self) -> tuple[float, ...]:
        rest = self._packed[_HABITS_AT + self._packed[_HABITS_AT - 1] :]
        return struct.unpack(f"<{len(rest) // 8}d", rest)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Verdict) and self._packed == other._packed

    def __lt__(self, other: "Verdict") -> bool:
        return (self.levels, self._packed) < (other.levels, other._packed)

    def __hash__(self) -> int:
        return hash(self._packed)

    def __repr__(self) -> str:
        return f"Verdict{self.levels, self.precisions, self.moves, self.habits, self.marks}"

    def __getstate__(self) -> bytes:
        return self._packed

    def __setstate__(self, packed: bytes) -> None:
        self._packed = packed


NO_VERDICT = Verdict((0,) * len(CHANNELS), (0,) * len(CHANNELS), (0,) * len(CHANNELS), ())


@dataclass(frozen=True, slots=True, order=True)
class Evidence:
    pool: Scale
    pace: float
    unusual_start: bool
    counted: int  # the moves that the engine judged
    loss: int  # their total, in centipawns
    verdict: Verdict

    def __reduce__(self) -> tuple[Any, ...]:
        """Several times as quick as the way that a frozen dataclass is pickled."""
        return Evidence, (self.pool, self.pace, self.unusual_start, self.counted, self.loss, self.verdict)


@dataclass(frozen=True, slots=True)
class Record:
    """One side's evidence, and where it came from."""

    file: str
    index: int
    line: int
    white: bool
    date: datetime.date | None
    known_venue: bool
    evidence: Evidence

    def __reduce__(self) -> tuple[Any, ...]:
        return Record, (self.file, self.index, self.line, self.white, self.date, self.known_venue, self.evidence)


def gather(side: Side, losses: Sequence[MoveLoss] | None, verdict: Verdict = NO_VERDICT) -> Evidence:
    """`losses` is None when there is no engine."""
    counted = [move.counted for move in losses or () if move.counted is not None]
    pace = levels.pace(side.time_control, side.pool)
    return Evidence(side.pool, pace, side.fen is not None, len(counted), sum(counted), verdict)
