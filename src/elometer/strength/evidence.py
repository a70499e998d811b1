"""What one side of one game says: a small record that needs no other game."""

from collections.abc import Sequence
from dataclasses import dataclass

from elometer.engine.losses import MoveLoss
from elometer.games.model import Side
from elometer.ratings.scales import Scale
from elometer.strength import levels


@dataclass(frozen=True, slots=True)
class Evidence:
    pool: Scale
    pace: float
    unusual_start: bool
    moves: int
    counted: int  # the moves that the engine judged
    loss: int  # their total, in centipawns


def gather(side: Side, losses: Sequence[MoveLoss] | None) -> Evidence:
    """`losses` is None when there is no engine."""
    counted = [move.counted for move in losses or () if move.counted is not None]
    pace = levels.pace(side.time_control, side.pool)
    return Evidence(side.pool, pace, side.fen is not None, len(side.plies), len(counted), sum(counted))
