"""What a rating, a K or a score can be. Each check names the value that it refuses."""

from collections.abc import Sequence
from fractions import Fraction

from elometer.errors import UsageError
from elometer.options.values import Number
from elometer.ratings.rounding import exact
from elometer.scales.scale import RATINGS

MOST_K = 800
MOST_GAMES = 10_000  # typed, with xN
MOST_GAMES_IN_ALL = 1_000_000


def within(name: str, value: Number, low: float, high: float) -> None:
    if not low <= value <= high:
        raise UsageError(f"{name} must be from {low:g} to {high:g}, not {float(value):.10g}")


def one_of(name: str, value: str | None, allowed: Sequence[str]) -> None:
    if value is not None and value not in allowed:
        raise UsageError(f"unknown {name} {value!r}; choose from {', '.join(allowed)}")


def rating(value: Number, name: str = "a rating") -> None:
    within(name, value, *RATINGS)


def whole_rating(value: Number, name: str = "a FIDE rating") -> int:
    rating(value, name)
    if value != int(value):
        raise UsageError(f"{name} is a whole number, not {float(value):g}")
    return int(value)


def k_factor(value: Number | None) -> None:
    if value is not None and not 0 < value <= MOST_K:
        raise UsageError(f"K must be above 0 and at most {MOST_K}, not {float(value):g}")


def score(value: Number, games: int) -> Fraction:
    within("the number of games", games, 1, MOST_GAMES_IN_ALL)
    if not 0 <= value <= games:
        raise UsageError(f"a score of {float(value):g} is impossible from {games} game{'s' * (games != 1)}")
    if (2 * exact(value)).denominator != 1:
        raise UsageError(f"a score goes in half points, which {float(value):g} does not")
    return exact(value)
