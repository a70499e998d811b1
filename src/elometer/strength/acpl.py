"""The centipawn-loss method: one curve for all pools, placed and stretched for each."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from elometer.scales.scale import Scale
from elometer.strength import fitted, levels
from elometer.strength.evidence import Evidence
from elometer.strength.levels import Floats
from elometer.strength.posterior import PoolEvidence

# The curve works on log(ACPL + PAD), which is close to normal even for a short game without a fault.
PAD = 10
STYLE_ACPL = (25, 65)


@dataclass(frozen=True)
class Curve:
    anchors: dict[str, list[float]]  # `ratings` on the reference scale, and the `acpl` of many games at each
    pools: dict[str, list[float]]  # the reference rating at the pool's level 0, and reference points a level
    pace_points: float  # reference points of quality for a unit of pace, at ten minutes
    pace_bend: float  # how fast the worth of more time falls off
    game_variance: float
    move_variance: float
    few_games_dip: float  # the mean of a logarithm falls by this share of its variance
    style: dict[str, list[float]]  # by family of pools, at `STYLE_ACPL`
    spread_games: float  # the fitted variance counts for this many games against the player's own spread

    @classmethod
    def shipped(cls) -> "Curve":
        return cls(**fitted.table("acpl"))

    def expected(self, reference: Floats) -> Floats:
        """The value of endless games at these reference ratings. The end segments run on straight."""
        xs, ys = np.array(self.anchors["ratings"]), np.log(np.array(self.anchors["acpl"]) + PAD)
        below = np.minimum(reference - xs[0], 0) * (ys[1] - ys[0]) / (xs[1] - xs[0])
        above = np.maximum(reference - xs[-1], 0) * (ys[-1] - ys[-2]) / (xs[-1] - xs[-2])
        return np.asarray(np.interp(reference, xs, ys) + below + above)

    def worth(self, pace: Any) -> Any:
        """The reference points of quality that this much thinking time adds, against ten minutes."""
        return self.pace_points * -np.expm1(-self.pace_bend * pace) / self.pace_bend

    def variance(self, games: Any, moves: Any) -> Any:
        """Of the value, for numbers or for arrays."""
        return self.game_variance / games + self.move_variance / moves

    def pool_evidence(self, games: Sequence[Evidence], pool: Scale) -> PoolEvidence:
        """For games that each have a counted move. The value is negated, so that it grows with strength."""
        moves = sum(game.counted for game in games)
        worth = self.worth(levels.pace(None, pool))  # the pool's own offset holds that of its usual time
        shift = math.fsum(game.counted * (self.worth(game.pace) - worth) for game in games if game.timing) / moves
        usual = self.variance(effective_games([game.counted for game in games]), moves)
        spread = (self.spread_games + self.scatter(games)) / (self.spread_games + len(games) - 1)

        def expected(ratings: Floats) -> Floats:
            return -self.expected(self.reference(ratings, pool) + shift)

        value = -value_of(games) - self.few_games_dip * usual
        style = float(np.interp(average_loss(games) or 0, STYLE_ACPL, self.style[pool.family]))
        return PoolEvidence(pool, value, expected, usual * spread, style, len(games))

    def reference(self, ratings: Floats, pool: Scale) -> Floats:
        offset, stretch = self.pools[pool]
        return offset + stretch * levels.level_in(pool, ratings)

    def scatter(self, games: Sequence[Evidence]) -> float:
        """The games' squared distances from their mean, in fitted variances: one less than their number if usual."""
        values = [(value_of([game]), 1 / self.variance(1, game.counted)) for game in games]
        mean = math.fsum(value * weight for value, weight in values) / math.fsum(weight for _, weight in values)
        return math.fsum(weight * (value - mean) ** 2 for value, weight in values)


def average_loss(games: Sequence[Evidence]) -> float | None:
    moves = sum(game.counted for game in games)
    return sum(game.loss for game in games) / moves if moves else None


def value_of(games: Sequence[Evidence]) -> float:
    return math.log((average_loss(games) or 0) + PAD)


def values(games: Sequence[Evidence]) -> tuple[list[float], list[float]]:
    """What each game adds to the pooled value, to first order, and its weight."""
    padded = (average_loss(games) or 0) + PAD
    return [-game.loss / game.counted / padded for game in games], [game.counted for game in games]


def effective_games(moves: Sequence[int]) -> float:
    """Games weigh as their moves do, so uneven ones count as fewer."""
    return sum(moves) ** 2 / sum(count * count for count in moves)
