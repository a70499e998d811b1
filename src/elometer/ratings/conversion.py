"""Translates ratings between scales, by way of Chess.com blitz, and says how sure the translation is."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from elometer.errors import UsageError
from elometer.ratings.scales import Scale, parse_scale
from elometer.ratings.survey import BASE, SURVEY

Z90 = 1.6449  # standard deviations to each end of a 90% interval
CEILING = 3600

# The survey's errors are 70 to 115 points. It has no daily ratings: they borrow rapid's column, and a wide error.
_ERROR = {Scale.CHESSCOM_BLITZ: 0, Scale.FIDE: 115, Scale.USCF: 115, Scale.CHESSCOM_DAILY: 200}
_USUAL_ERROR = 90
_ERROR_A_POINT_OUTSIDE = 0.3
# Above the survey, the pools' summits are taken to be equal: round figures from the best players in our corpus.
_SUMMIT = {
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
    start, end = parse_scale(source), parse_scale(target)
    if not start.floor <= rating <= CEILING:
        raise UsageError(f"{rating:g} is not a {start.label} rating, which runs from {start.floor} to {CEILING}")
    middle, reach = translate(rating, start, end), Z90 * uncertainty(rating, start, end)
    low, middle, high = (
        round(min(max(value, end.floor), CEILING)) for value in (middle - reach, middle, middle + reach)
    )
    return Conversion(end, middle, low, high, is_extrapolated(rating, start, end))


def translate(rating: float, source: Scale, target: Scale) -> float:
    """Strictly increasing, and not held to the target's floor."""
    if source is target:
        return rating
    base, own = _knots(source)
    return _along(_along(rating, own, base), *_knots(target))


def uncertainty(rating: float, source: Scale, target: Scale) -> float:
    """The standard deviation of `translate`, in the target's points."""
    if source is target:
        return 0.0
    before, after = _error(rating, source), _error(translate(rating, source, target), target)
    carried = (translate(rating + before, source, target) - translate(rating - before, source, target)) / 2
    return math.hypot(carried, after)


def is_extrapolated(rating: float, source: Scale, target: Scale) -> bool:
    outside = _outside(rating, source) > 0 or _outside(translate(rating, source, target), target) > 0
    return source is not target and (outside or not {source, target} <= SURVEY.keys())


def _column(scale: Scale) -> tuple[int, ...]:
    return SURVEY.get(scale, SURVEY[Scale.CHESSCOM_RAPID])


def _outside(rating: float, scale: Scale) -> float:
    return max(0.0, _column(scale)[0] - rating, rating - _column(scale)[-1])


def _error(rating: float, scale: Scale) -> float:
    return _ERROR.get(scale, _USUAL_ERROR) + _ERROR_A_POINT_OUTSIDE * _outside(rating, scale)


@cache
def _knots(scale: Scale) -> tuple[tuple[float, ...], tuple[float, ...]]:
    """Base ratings and the scale's own. Below the survey, the slope of its first 500 points goes on."""
    own = _column(scale)
    base = BASE[-len(own) :]
    return (base[0] - 500, *base, _SUMMIT[Scale.CHESSCOM_BLITZ]), (2 * own[0] - own[5], *own, _SUMMIT[scale])


def _along(x: float, xs: Sequence[float], ys: Sequence[float]) -> float:
    i = min(max(bisect_right(xs, x), 1), len(xs) - 1)
    return ys[i - 1] + (x - xs[i - 1]) * (ys[i] - ys[i - 1]) / (xs[i] - xs[i - 1])
