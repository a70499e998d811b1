"""FIDE's two tables (Handbook B.02, 8.1.1 and 8.1.2), which it uses in place of the logistic curve."""

from bisect import bisect_left
from fractions import Fraction

from elometer.options.values import Number
from elometer.ratings.rounding import exact, half_up

# fmt: off
_DIFFERENCE_FROM_50_PERCENT = (
    0, 7, 14, 21, 29, 36, 43, 50, 57, 65, 72, 80, 87, 95, 102, 110, 117, 125, 133, 141, 149, 158, 166, 175, 184, 193,
    202, 211, 220, 230, 240, 251, 262, 273, 284, 296, 309, 322, 336, 351, 366, 383, 401, 422, 444, 470, 501, 538, 589,
    677, 800,
)
_WIDEST_GAP_FROM_50_PERCENT = (
    3, 10, 17, 25, 32, 39, 46, 53, 61, 68, 76, 83, 91, 98, 106, 113, 121, 129, 137, 145, 153, 162, 170, 179, 188, 197,
    206, 215, 225, 235, 245, 256, 267, 278, 290, 302, 315, 328, 344, 357, 374, 391, 411, 432, 456, 484, 517, 559, 619,
    735,
)
# fmt: on


def percentage(score: Number, games: int) -> int:
    return half_up(100 * exact(score) / games)


def difference(percent: int) -> int:
    """The rating difference that a whole percentage stands for."""
    return _DIFFERENCE_FROM_50_PERCENT[percent - 50] if percent >= 50 else -_DIFFERENCE_FROM_50_PERCENT[50 - percent]


def expected_score(gap: Number) -> Fraction:
    """For the player who is `gap` points higher, with no cap."""
    edge = bisect_left(_WIDEST_GAP_FROM_50_PERCENT, abs(float(gap)))
    return Fraction(50 + (edge if gap >= 0 else -edge), 100)
