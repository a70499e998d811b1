"""Places the player on the curve of centipawn loss against rating."""

from collections.abc import Sequence

import numpy as np

from elometer.insights.results import SecondOpinion, Span
from elometer.strength import acpl
from elometer.strength.acpl import Curve
from elometer.strength.evidence import Evidence
from elometer.strength.methods import Method
from elometer.strength.posterior import grid
from elometer.strength.results import Estimate


def second_opinion(estimate: Estimate, games: Sequence[Evidence], method: Method) -> SecondOpinion | None:
    """`estimate` is the `acpl` method's, from these games."""
    if not estimate.parts:
        return None
    part, curve = estimate.parts[0], Curve.shipped()
    own, ratings = [game for game in games if game.pool is part.scale], grid(part.scale)
    losses = np.exp(method.readings(own)[0].expected(ratings)) - acpl.PAD  # with this engine and depth
    levels = np.log(np.array(curve.anchors["acpl"]) + acpl.PAD)
    anchors = np.interp(-levels, -curve.reading(own).expected(ratings), ratings, np.nan, np.nan)

    def points(at: Sequence[float]) -> tuple[tuple[int, float], ...]:
        return tuple((round(rating), round(float(np.interp(rating, ratings, losses)), 1)) for rating in at)

    anchored = anchors[~np.isnan(anchors)].tolist()
    line = points(sorted([*ratings[::10].tolist(), *anchored]))
    average = round(acpl.average_loss(own) or 0, 1)
    return SecondOpinion(part.scale, average, Span(part.rating, part.low, part.high), line, points(anchored))
