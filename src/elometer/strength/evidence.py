"""What one side of one game says: a few numbers that need no other game."""

import datetime
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, NamedTuple

from elometer.engine.losses import MoveLoss
from elometer.games.model import Side
from elometer.scales.scale import Scale
from elometer.strength import levels

PHASES = ("opening", "middlegame", "endgame")
CHANNELS = ("whole", *PHASES, "many")  # the last: the whole game, as one among many
SETTINGS = ("placed", "timed", "untimed")  # the pool is known; only the time control is; neither is


class ModelOutput(NamedTuple):
    """The learned model's view. The first three have an entry for each of `CHANNELS`."""

    levels: tuple[float, ...]
    precisions: tuple[float, ...]
    moves: tuple[int, ...]
    pace: float = 0.0  # how slow the play looks
    habits: bytes = b""  # for each of `tallies.HABITS`, the times that it was shown and the chances to
    marks: bytes = b""  # of an engine's play, as 16-bit floats


NO_OUTPUT = ModelOutput((0,) * len(CHANNELS), (0,) * len(CHANNELS), (0,) * len(CHANNELS))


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
    output: ModelOutput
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


def gather(side: Side, losses: Sequence[MoveLoss] | None, output: ModelOutput = NO_OUTPUT) -> Evidence:
    """`losses` is None when there is no engine."""
    counted = [move.counted for move in losses or () if move.counted is not None]
    pace = levels.pace(side.time_control, side.pool)
    timing = Timing.NOTHING if side.time_control is None else Timing.CLOCKS if side.clocks else Timing.CONTROL
    digest = hashlib.blake2b(f"{side.white} {side.fen} {' '.join(side.moves)}".encode(), digest_size=8).digest()
    pools, unusual = (side.pool, *side.other_pools), side.fen is not None
    return Evidence(pools, pace, timing, unusual, len(counted), sum(counted), output, int.from_bytes(digest))
