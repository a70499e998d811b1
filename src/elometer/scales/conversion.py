"""Translates ratings between scales, by way of Chess.com blitz, and says how sure the translation is."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Iterator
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
_JOINTS = [float(joint) for joint in (BASE[0] - 500, *BASE, _TOP[Scale.CHESSCOM_BLITZ])]  # on the base
_RUNS = [high - low for low, high in pairwise(_JOINTS)]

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
    line, along = _place(_to_base(rating, _translation(source)))
    end = _translation(target)
    return end.starts[line] + along * end.rises[line]


def carry(rating: float, low: float, high: float, source: Scale, targets: Iterable[Scale]) -> Iterator[Carried]:
    """For each target: the three numbers translated, the standard deviation of that for the rating, in the target's
    points, and whether the survey lacks data there. The half of the way that the targets share is gone once.
    """
    start = _translation(source)
    outside = max(0.0, start.first - rating, rating - start.last)
    before, unsure = start.error + _ERROR_A_POINT_OUTSIDE * outside, outside > 0 or not start.surveyed
    points = (rating, low, high, rating - before, rating + before)
    (a, to_a), (b, to_b), (c, to_c), (d, to_d), (e, to_e) = [_place(_to_base(point, start)) for point in points]
    for target in targets:
        if target is source:
            yield rating, low, high, 0.0, False
            continue
        starts, rises, first, last, error, surveyed = _translation(target)
        middle, lower, upper = starts[a] + to_a * rises[a], starts[b] + to_b * rises[b], starts[c] + to_c * rises[c]
        below, above = starts[d] + to_d * rises[d], starts[e] + to_e * rises[e]
        outside = first - middle if middle < first else middle - last if middle > last else 0.0
        deviation = math.hypot((above - below) / 2, error + _ERROR_A_POINT_OUTSIDE * outside)
        yield middle, lower, upper, deviation, unsure or outside > 0 or not surveyed


def carry_one(rating: float, source: Scale, target: Scale) -> Carried:
    return next(carry(rating, rating, rating, source, [target]))


class _Translation(NamedTuple):
    """A straight line between each two of `_JOINTS`, of which the outer ones run on: its start, and its rise.

    The survey covers the scale from `first` to `last`.
    """

    starts: list[float]
    rises: list[float]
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
    lines = [min(max(bisect_right(base, joint), 1), len(base) - 1) for joint in _JOINTS]
    at = [
        ratings[i - 1] + (joint - base[i - 1]) * (ratings[i] - ratings[i - 1]) / (base[i] - base[i - 1])
        for joint, i in zip(_JOINTS, lines, strict=True)
    ]
    return _Translation(at[:-1], [high - low for low, high in pairwise(at)], first, last, error, scale in SURVEY)


def _to_base(rating: float, scale: _Translation) -> float:
    line = bisect_right(scale.starts, rating, 1) - 1
    return _JOINTS[line] + (rating - scale.starts[line]) * _RUNS[line] / scale.rises[line]


def _place(on_base: float) -> tuple[int, float]:
    """The line that it lies on, and how far along."""
    line = bisect_right(_JOINTS, on_base, 1, len(_RUNS)) - 1
    return line, (on_base - _JOINTS[line]) / _RUNS[line]
