"""What one side of one game says: a small record that needs no other game."""

import datetime
import hashlib
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import total_ordering
from itertools import chain
from typing import Any, NamedTuple

from elometer.engine.losses import MoveLoss
from elometer.games.model import Side
from elometer.scales.scale import Scale
from elometer.strength import levels

CHANNELS = ("whole", "opening", "middlegame", "endgame", "many")  # the last: the whole game, as one among many
SETTINGS = ("placed", "timed", "untimed")  # the pool is known; only the time control is; neither is


_FLOATS, _COUNTS = struct.Struct(f"<{len(CHANNELS)}d"), len(CHANNELS)
_PACE = struct.Struct("<d")
_MOVES_AT = 2 * _FLOATS.size + _PACE.size
_HABITS_AT = _MOVES_AT + _COUNTS + 1


@total_ordering
class ModelOutput:
    """The learned model's view. The first three have an entry for each of `CHANNELS`, and `pace` is how slow the
    play looks.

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
        pace: float = 0.0,
    ) -> None:
        counts = bytes((*moves, 2 * len(habits), *chain.from_iterable(habits)))
        numbers = _FLOATS.pack(*levels) + _FLOATS.pack(*precisions) + _PACE.pack(pace)
        self._packed = numbers + counts + struct.pack(f"<{len(marks)}e", *marks)

    @property
    def levels(self) -> tuple[float, ...]:
        return _FLOATS.unpack_from(self._packed)

    @property
    def precisions(self) -> tuple[float, ...]:
        return _FLOATS.unpack_from(self._packed, _FLOATS.size)

    @property
    def pace(self) -> float:
        return float(_PACE.unpack_from(self._packed, 2 * _FLOATS.size)[0])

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
        return struct.unpack(f"<{len(rest) // 2}e", rest)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ModelOutput) and self._packed == other._packed

    def __lt__(self, other: "ModelOutput") -> bool:
        return (self.levels, self._packed) < (other.levels, other._packed)

    def __hash__(self) -> int:
        return hash(self._packed)

    def __repr__(self) -> str:
        return f"ModelOutput{self.levels, self.precisions, self.moves, self.habits, self.marks, self.pace}"

    def __getstate__(self) -> bytes:
        return self._packed

    def __setstate__(self, packed: bytes) -> None:
        self._packed = packed


NO_OUTPUT = ModelOutput((0,) * len(CHANNELS), (0,) * len(CHANNELS), (0,) * len(CHANNELS), ())


class Timing(IntEnum):
    """What is known of a game's time."""

    NOTHING = 0
    CONTROL = 1
    CLOCKS = 2


class Evidence(NamedTuple):
    pools: tuple[Scale, ...]  # those that the game can be from
    pace: float
    timing: Timing
    unusual_start: bool
    counted: int  # the moves that the engine judged
    loss: int  # their total, in centipawns
    verdict: ModelOutput
    digest: int  # the same for the same moves by the same side

    @property
    def pool(self) -> Scale:
        """The one that the game is named by."""
        return self.pools[0]

    @property
    def known_venue(self) -> bool:
        return self.pools[0].family == self.pools[-1].family

    @property
    def setting(self) -> str:
        """Which of `SETTINGS` the learned model read the game in."""
        return SETTINGS[0 if len(self.pools) == 1 else 1 if self.timing else 2]


@dataclass(frozen=True, slots=True)
class JudgedSide:
    """One side's evidence, and where it came from."""

    file: str
    index: int
    line: int
    white: bool
    date: datetime.date | None
    evidence: Evidence

    def __reduce__(self) -> tuple[Any, ...]:
        """Several times as quick as the way that a frozen dataclass is pickled."""
        return JudgedSide, (self.file, self.index, self.line, self.white, self.date, self.evidence)


def gather(side: Side, losses: Sequence[MoveLoss] | None, verdict: ModelOutput = NO_OUTPUT) -> Evidence:
    """`losses` is None when there is no engine."""
    counted = [move.counted for move in losses or () if move.counted is not None]
    pace = levels.pace(side.time_control, side.pool)
    timing = Timing.NOTHING if side.time_control is None else Timing.CLOCKS if side.clocks else Timing.CONTROL
    digest = hashlib.blake2b(f"{side.white} {side.fen} {side.moves}".encode(), digest_size=8).digest()
    pools, unusual = (side.pool, *side.other_pools), side.fen is not None
    return Evidence(pools, pace, timing, unusual, len(counted), sum(counted), verdict, int.from_bytes(digest))
