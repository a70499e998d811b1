"""What a rating, a K or a score can be. Each check names the value that it refuses."""

from fractions import Fraction

from elometer.errors import UsageError
from elometer.notes import Note
from elometer.options import values
from elometer.options.values import Number
from elometer.ratings.rounding import exact
from elometer.scales.scale import RATINGS

MOST_K = 800
MOST_GAMES = 10_000  # typed, with xN
MOST_GAMES_IN_ALL = 1_000_000


def rating(value: Number, field: str | None = None) -> None:
    values.within(value, *RATINGS, field, "ratings.rating-range")


def whole_rating(value: Number, field: str | None = None) -> int:
    rating(value, field)
    if value != int(value):
        raise UsageError(Note("ratings.rating-not-whole", field, value=value))
    return int(value)


def k_factor(value: Number | None) -> None:
    if value is not None and not 0 < value <= MOST_K:
        raise UsageError(Note("ratings.k-range", "k", value=value, high=MOST_K))


def games(count: int, most: int = MOST_GAMES_IN_ALL) -> None:
    values.within(count, 1, most, kind="ratings.games-range")


def score(value: Number, played: int) -> Fraction:
    games(played)
    if not 0 <= value <= played:
        raise UsageError(Note("ratings.score-range", "score", value=value, games=played))
    if (2 * exact(value)).denominator != 1:
        raise UsageError(Note("ratings.score-not-halves", "score", value=value))
    return exact(value)
