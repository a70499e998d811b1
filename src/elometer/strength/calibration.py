"""What the learned model's outputs mean, as measured on players whom it was not fitted on."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from elometer.ratings.scales import Scale
from elometer.strength import fitted, levels
from elometer.strength.evidence import CHANNELS, Evidence
from elometer.strength.levels import Floats
from elometer.strength.posterior import Reading

KNOTS = np.array([-3.0, -1.5, 0.0, 1.5, 3.0])


@dataclass(frozen=True)
class Response:
    """The mean output of endless games at each level: a line for each pool, and a bend that all share."""

    bend: list[float]  # at `KNOTS`
    pools: dict[str, list[float]]  # offset and slope

    def at(self, level: Any, pool: Scale) -> Any:
        offset, slope = self.pools[pool]
        return offset + slope * level + np.interp(level, KNOTS, self.bend)


@dataclass(frozen=True)
class Calibration:
    responses: dict[str, Response]  # by channel
    noise: float  # a game's variance, times its precision
    style: dict[str, float]  # by family of pools
    spread_games: float  # the fitted variance counts for this many games against the player's own spread
    lead_weight: float
    phases: dict[str, dict[str, float]]  # see `explanations`
    habits: dict[str, dict[str, Any]]

    @classmethod
    def shipped(cls, method: str) -> "Calibration":
        table = fitted.table(method)
        return cls(**{**table, "responses": {name: Response(**table["responses"][name]) for name in CHANNELS}})

    def reading(self, games: Sequence[Evidence]) -> Reading:
        """For games of one pool. Their likelihoods are multiplied, so each weighs as its precision."""
        pool = games[0].pool
        mean, precision, scatter = pooled(games)
        spread = (self.spread_games + scatter / self.noise) / (self.spread_games + len(games) - 1)

        def expected(ratings: Floats) -> Floats:
            return np.asarray(self.responses["whole"].at(levels.level_in(pool, ratings), pool))

        return Reading(pool, mean, expected, spread * self.noise / precision, self.style[pool.family])


def pooled(games: Sequence[Evidence]) -> tuple[float, float, float]:
    """The weighted mean of the games' levels, their total precision, and their weighted squares about the mean."""
    pairs = [(game.verdict.levels[0], game.verdict.precisions[0]) for game in games]
    precision = math.fsum(weight for _, weight in pairs)
    mean = math.fsum(level * weight for level, weight in pairs) / precision
    return mean, precision, math.fsum(weight * (level - mean) ** 2 for level, weight in pairs)
