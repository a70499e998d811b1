"""The numbers of FIDE's title regulations (Handbook B.01)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from fractions import Fraction
from functools import cache

from elometer.notes import Note
from elometer.options.values import Number
from elometer.ratings.rounding import exact, half_up
from elometer.ratings.systems import fide_tables

TITLE_HOLDERS = ("GM", "IM", "WGM", "WIM", "FM", "WFM")  # the weightiest for a norm first
LEAST_GAMES = 9
LEAST_SHARE = Fraction(35, 100)
TABLE_ROUNDS = (7, 19)
ONE_POINT_LOWER = date(2009, 7, 1)
EDITION_2024 = date(2024, 1, 1)


@dataclass(frozen=True)
class Standard:
    title: str
    performance: int
    average: int
    raise_to: int
    high_titles: tuple[str, ...]

    @property
    def for_women(self) -> bool:
        return self.title.startswith("W")

    def least_average(self, score: Number, games: int) -> int | None:
        """The opponents' average that makes this score enough; None if no average does."""
        if score < LEAST_SHARE * games:
            return None
        return max(self.average, self.performance - fide_tables.difference(fide_tables.percentage(score, games)))

    def least_average_of_halves(self, halves: int, games: int) -> int | None:
        """The same for a search, which asks about the same few scores again and again."""
        difference = _difference(halves, games)
        return None if difference is None else max(self.average, self.performance - difference)

    def raised(self, ratings: Sequence[Number]) -> list[Number]:
        """With the single lowest lifted to the floor for this title."""
        lowest = ratings.index(min(ratings))
        return [max(rating, self.raise_to) if i == lowest else rating for i, rating in enumerate(ratings)]


@cache
def _difference(halves: int, games: int) -> int | None:
    score = Fraction(halves, 2)
    return fide_tables.difference(fide_tables.percentage(score, games)) if score >= LEAST_SHARE * games else None


_TODAY = (
    Standard("GM", 2600, 2380, 2200, ("GM",)),
    Standard("IM", 2450, 2230, 2050, ("GM", "IM")),
    Standard("WGM", 2400, 2180, 2000, ("GM", "IM", "WGM")),
    Standard("WIM", 2250, 2030, 1850, ("GM", "IM", "WGM", "WIM")),
)
TITLES = tuple(standard.title for standard in _TODAY)


def standards(day: date) -> tuple[Standard, ...]:
    if day >= ONE_POINT_LOWER:
        return _TODAY
    return tuple(replace(s, performance=s.performance + 1, average=s.average + 1) for s in _TODAY)


def unrated_counts_as(day: date) -> int:
    return 1400 if day >= EDITION_2024 else 1000


def average(ratings: Sequence[Number]) -> int:
    total = sum(rating if type(rating) is int else exact(rating) for rating in ratings)
    return half_up(Fraction(total) / len(ratings))


def is_short_by_rounding(score: Number, games: int) -> bool:
    """Whether the score reaches the least share only once it is rounded to a whole percent."""
    return fide_tables.percentage(score, games) == 100 * LEAST_SHARE > 100 * exact(score) / games


def borderline(title: str, mean: int, score: Number, games: int) -> Note | None:
    """A note for a result that today's tables accept and those before July 2009 do not."""
    if _TODAY[TITLES.index(title)].least_average(score, games) != mean:
        return None
    return Note("norms.borderline", title=title)
