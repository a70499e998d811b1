"""What one side of one game says: a small record that needs no other game."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass

from elometer.engine.losses import MoveLoss
from elometer.games.model import Side
from elometer.ratings.scales import Scale
from elometer.strength import levels

CHANNELS = ("whole", "opening", "middlegame", "endgame", "many")  # the last: the whole game, as one among many


@dataclass(frozen=True, slots=True, order=True)
class Verdict:
    """The learned model's view. The first three have an entry for each of `CHANNELS`."""

    levels: tuple[float, ...]
    precisions: tuple[float, ...]
    moves: tuple[int, ...]
    habits: tuple[tuple[int, int], ...]
    marks: tuple[float, ...] = ()


NO_VERDICT = Verdict((), (), (0,) * len(CHANNELS), ())


@dataclass(frozen=True, slots=True, order=True)
class Evidence:
    pool: Scale
    pace: float
    unusual_start: bool
    counted: int  # the moves that the engine judged
    loss: int  # their total, in centipawns
    verdict: Verdict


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


def gather(side: Side, losses: Sequence[MoveLoss] | None, verdict: Verdict = NO_VERDICT) -> Evidence:
    """`losses` is None when there is no engine."""
    counted = [move.counted for move in losses or () if move.counted is not None]
    pace = levels.pace(side.time_control, side.pool)
    return Evidence(side.pool, pace, side.fen is not None, len(counted), sum(counted), verdict)
