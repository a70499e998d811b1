"""Translates ratings between scales, by way of Chess.com blitz, and says how sure the translation is."""

import math
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from elometer.errors import UsageError
from elometer.notes import Note
from elometer.scales.scale import Scale, parse_scale
from elometer.scales.survey import BASE, SURVEY

Z90 = 1.6449  # standard deviations to each end of a 90% interval
CEILING = 3600

# The survey's errors are 70 to 115 points. It has no daily ratings: they borrow rapid's column, and a wide error.
_ERROR = {Scale.CHESSCOM_BLITZ: 0, Scale.FIDE: 115, Scale.USCF: 115, Scale.CHESSCOM_DAILY: 200}
_USUAL_ERROR = 90
_ERROR_A_POINT_OUTSIDE = 0.3
# The survey's lowest US Chess rating, 925 at 500 on the base, is 1275 by US Chess's formula for FIDE ratings.
_FIDE_LOWEST = (500, 1275)
# Above the survey, the pools' top ratings count as equal: round figures from the best players in our corpus.
_TOP = {
    Scale.LICHESS_BULLET: 3350,
    Scale.LICHESS_BLITZ: 3200,
    Scale.LICHESS_RAPID: 3050,
    Scale.LICHESS_CLASSICAL: 2900,
    Scale.CHESSCOM_BULLET: 3400,
    Scale.CHESSCOM_BLITZ: 3400,
    Scale.CHESSCOM_RAPID: 2950,
    Scale.CHESSCOM_DAILY: 2950,
    Scale.FIDE: 2850,
    Scale.USCF: 2900,
}

Carried = tuple[float, float, float, float, bool]


@dataclass(frozen=True)
class Conversion:
    """A rating on `scale` with its 90% interval. `extrapolated` is true where the survey has no data."""

    scale: Scale
    rating: int
    low: int
    high: int
    extrapolated: bool


def convert(rating: float, source: str, target: str) -> Conversion:
    """What a player with this rating on one scale is likely to have on another."""
    start, end = parse_scale(source, "source"), parse_scale(target, "target")
    if not start.floor <= rating <= CEILING:
        raise UsageError(Note("scales.range", "rating", value=rating, scale=start.label, low=start.floor, high=CEILING))
    middle, _, _, deviation, extrapolated = carry_one(rating, start, end)
    reach = Z90 * deviation
    low, middle, high = (
        round(min(max(value, end.floor), CEILING)) for value in (middle - reach, middle, middle + reach)
    )
    return Conversion(end, middle, low, high, extrapolated)


def translate(rating: float, source: Scale, target: Scale) -> float:
    """Strictly increasing, and not held to the target's floor."""
    if source is target:
        return rating
    return _translation(target).from_base(_translation(source).to_base(rating))


def carry(rating: float, low: float, high: float, source: Scale, targets: Iterable[Scale]) -> Iterator[Carried]:
    """For each target: the three numbers translated, the standard deviation of that for the rating, in the target's
    points, and whether the survey lacks data there. The half of the way that the targets share is gone once.
    """
    start = _translation(source)
    outside = max(0.0, start.first - rating, rating - start.last)
    before, unsure = start.error + _ERROR_A_POINT_OUTSIDE * outside, outside > 0 or not start.surveyed
    on_base = [start.to_base(point) for point in (rating, low, high, rating - before, rating + before)]
    for target in targets:
        if target is source:
            yield rating, low, high, 0.0, False
            continue
        _, from_base, first, last, error, surveyed = _translation(target)
        middle, lower, upper, below, above = map(from_base, on_base)
        outside = first - middle if middle < first else middle - last if middle > last else 0.0
        deviation = math.hypot((above - below) / 2, error + _ERROR_A_POINT_OUTSIDE * outside)
        yield middle, lower, upper, deviation, unsure or outside > 0 or not surveyed


def carry_one(rating: float, source: Scale, target: Scale) -> Carried:
    return next(carry(rating, rating, rating, source, [target]))


class _Translation(NamedTuple):
    """How a scale stands to the base. The survey covers it from `first` to `last`."""

    to_base: Callable[[float], float]
    from_base: Callable[[float], float]
    first: float
    last: float
    error: float
    surveyed: bool


@cache
def _translation(scale: Scale) -> _Translation:
    """Below the survey, the slope of its first 500 points goes on. FIDE's are bent flat by its floor, so it has
    a separate point there.
    """
    column = SURVEY.get(scale, SURVEY[Scale.CHESSCOM_RAPID])
    rows = BASE[-len(column) :]
    lowest = _FIDE_LOWEST if scale is Scale.FIDE else (rows[0] - 500, 2 * column[0] - column[5])
    base, ratings = (lowest[0], *rows, _TOP[Scale.CHESSCOM_BLITZ]), (lowest[1], *column, _TOP[scale])
    first, last, error = float(column[0]), float(column[-1]), float(_ERROR.get(scale, _USUAL_ERROR))
    return _Translation(_through(ratings, base), _through(base, ratings), first, last, error, scale in SURVEY)


def _through(xs: Sequence[float], ys: Sequence[float]) -> Callable[[float], float]:
    """Straight lines from point to point, of which the outer ones run on."""
    points = list(zip(map(float, xs), map(float, ys), strict=True))
    lines = [(x, y, next_x - x, next_y - y) for (x, y), (next_x, next_y) in pairwise(points)]
    joints = [x for x, _ in points[1:-1]]

    def along(at: float) -> float:
        x, y, run, rise = lines[bisect_right(joints, at)]
        return y + (at - x) * rise / run

    return along
