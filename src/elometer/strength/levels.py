"""One rough axis of strength for all pools, and one of speed, so that a single model can serve them all."""

import math

import numpy as np
from numpy.typing import NDArray

from elometer.games.model import TimeControl
from elometer.scales.scale import POOLS, Scale

Floats = NDArray[np.float64]

# The rating at level 0 and the points a level: straight lines through the cross-site table, where level 0 is
# 1500 at Chess.com blitz and a level is 600 of its points. Every fit then corrects them pool by pool.
_AXES = {
    Scale.LICHESS_BULLET: (1735, 460),
    Scale.LICHESS_BLITZ: (1755, 395),
    Scale.LICHESS_RAPID: (1905, 350),
    Scale.LICHESS_CLASSICAL: (1900, 300),
    Scale.CHESSCOM_BULLET: (1385, 590),
    Scale.CHESSCOM_BLITZ: (1500, 600),
    Scale.CHESSCOM_RAPID: (1655, 480),
    Scale.CHESSCOM_DAILY: (1600, 480),
    Scale.FIDE: (1700, 330),
}
CENTRE, UNIT = np.array([_AXES[pool] for pool in POOLS], np.float64).T

# Seconds for forty moves in each pool's commonest game.
_USUAL_DURATION = (60, 240, 600, 2400, 60, 240, 600, 14400, 6600)
_SPEED_RANGE = (15, 14400)


def level_of(rating: float | Floats, pool: int | NDArray[np.int64]) -> Floats:
    return np.asarray((rating - CENTRE[pool]) / UNIT[pool])


def level_in(pool: Scale, rating: float | Floats) -> Floats:
    return level_of(rating, POOLS.index(pool))


def unit(pool: Scale) -> int:
    """The pool's points to a level."""
    return _AXES[pool][1]


def pace(control: TimeControl | None, pool: Scale) -> float:
    """The natural logarithm of the thinking time, 0 at ten minutes. An unknown time is the pool's usual one."""
    duration = control.duration if control else _USUAL_DURATION[POOLS.index(pool)]
    return math.log(min(max(duration, _SPEED_RANGE[0]), _SPEED_RANGE[1]) / 600)
