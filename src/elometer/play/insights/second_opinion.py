"""Places the player on the curve of centipawn loss against rating."""

from collections.abc import Callable, Sequence

import numpy as np

from elometer.play.insights.results import SecondOpinion, Span
from elometer.scales import conversion
from elometer.scales.scale import Scale
from elometer.strength import acpl
from elometer.strength.acpl import Curve
from elometer.strength.evidence import Evidence
from elometer.strength.levels import Floats
from elometer.strength.methods import Method
from elometer.strength.posterior import PoolEvidence, grid
from elometer.strength.results import Estimate


def second_opinion(estimate: Estimate, games: Sequence[Evidence], method: Method) -> SecondOpinion | None:
    """`estimate` is the `acpl` method's, from these games. The curve is that of their own mix of pools."""
    if estimate.rating is None or estimate.low is None or estimate.high is None:
        return None
    scale, curve = estimate.scale, Curve.shipped()
    ratings = grid(scale)[grid(scale) > scale.floor]

    def usual(read: Callable[[Sequence[Evidence], Scale], PoolEvidence]) -> Floats:
        total = np.zeros(len(ratings))
        for pool in sorted({game.pool for game in games}):
            group = [game for game in games if game.pool is pool]
            there = np.array([conversion.translate(rating, scale, pool) for rating in ratings.tolist()])
            total += sum(game.counted for game in group) * (np.exp(-read(group, pool).expected(there)) - acpl.PAD)
        return total / sum(game.counted for game in games)

    losses = usual(method.pool_evidence)  # with this engine and depth
    anchors = np.interp(-np.array(curve.anchors["acpl"]), -usual(curve.pool_evidence), ratings, np.nan, np.nan)

    def points(at: Sequence[float]) -> tuple[tuple[int, float], ...]:
        return tuple((round(rating), round(float(np.interp(rating, ratings, losses)), 1)) for rating in at)

    anchored = anchors[~np.isnan(anchors)].tolist()
    line = points(sorted([*ratings[::10].tolist(), *anchored]))
    rating = Span(estimate.rating, estimate.low, estimate.high)
    return SecondOpinion(scale, estimate.acpl or 0, rating, line, points(anchored))
