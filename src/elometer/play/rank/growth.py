"""Most players' strength only wanders. Some, and most children, gain steadily. This tells which a player is."""

import numpy as np
from scipy.special import expit, logit

from elometer.play.rank.periods import Periods
from elometer.strength.drift import YEAR
from elometer.strength.levels import Floats

CHILDREN_GROWING = 0.8  # a judgement, as the corpus has no ages
_LEAST = 5.0  # points a year


def gain_deviation(
    periods: Periods, shown: Floats, precision: Floats, walk: Floats, chance: Floats, growth: float
) -> Floats:
    """For each player, the deviation of their gain a year that the model should allow.

    `shown` is the rating that each period gives by itself, with its `precision`. A line through those says how likely
    the player is to be growing, against the `chance` beforehand; the deviation shrinks that line by as much.
    """
    player, weight = periods.player, precision + 1e-12
    years = (periods.day - (np.bincount(player, weight * periods.day) / np.bincount(player, weight))[player]) / YEAR
    leverage, span = np.bincount(player, weight * years**2) + 1e-12, (years[periods.last] - years[periods.first])
    gain, variance = np.bincount(player, weight * years * shown) / leverage, 1 / leverage + walk**2 / (span + 1e-3)
    kept = growth**2 / (growth**2 + variance)
    kept *= expit(logit(chance) + (np.log1p(-kept) + kept * gain**2 / variance) / 2)
    return np.asarray(np.sqrt(variance * kept / (1 - kept)).clip(_LEAST))
