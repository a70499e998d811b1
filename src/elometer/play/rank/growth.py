"""Most players' strength only wanders. Some, and most children, gain steadily. This tells which a player is."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from elometer.play.rank.periods import Periods
from elometer.strength.drift import YEAR
from elometer.strength.levels import Floats

# The deviation of a learner's gain a year, and the share of learners among children and among others. They are
# judgements: the corpus has no ages, and its ratings lag behind those who learn fast.
LEARNING, CHILDREN_LEARNING, OTHERS_LEARNING = 250, 0.8, 0.03
# A club's children also gain together, which no result among them shows. Others have a share in that.
TOGETHER, OTHERS_TOGETHER = 150, 0.2
_LEAST = 5.0  # points a year


def kinds_of(growing: Floats, growth: float, is_child: NDArray[np.bool_]) -> tuple[Floats, Floats]:
    """The deviation of the gain of the steady, the growing and the learners; and each player's chance of those."""
    learning = np.where(is_child, CHILDREN_LEARNING, OTHERS_LEARNING)
    return np.array([0, growth, LEARNING]), np.array(
        [(1 - growing) * (1 - learning), growing * (1 - learning), learning]
    )


def gain_deviation(
    periods: Periods, shown: Floats, precision: Floats, walk: Floats, kinds: tuple[Floats, Floats]
) -> Floats:
    """For each player, the deviation of their gain a year that the model should allow.

    `shown` is the rating that each period gives by itself, with its `precision`. A line through those says how likely
    the player is to be of each of the `kinds`, and the deviation shrinks that line as they would on average.
    """
    player, weight = periods.player, precision + 1e-12
    years = (periods.day - (np.bincount(player, weight * periods.day) / np.bincount(player, weight))[player]) / YEAR
    leverage, span = np.bincount(player, weight * years**2) + 1e-12, (years[periods.last] - years[periods.first])
    gain, variance = np.bincount(player, weight * years * shown) / leverage, 1 / leverage + walk**2 / (span + 1e-3)
    deviations, chances = kinds
    each = deviations[:, None] ** 2 / (deviations[:, None] ** 2 + variance)
    kept = (each * softmax(np.log(chances) + (np.log1p(-each) + each * gain**2 / variance) / 2, axis=0)).sum(axis=0)
    return np.asarray(np.sqrt(variance * kept / (1 - kept)).clip(_LEAST))
