"""The numbers of FIDE's title regulations (Handbook B.01)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from fractions import Fraction

from elometer.options.values import Number
from elometer.ratings.rounding import exact, half_up
from elometer.ratings.systems import fide_tables

TITLE_HOLDERS = ("GM", "IM", "WGM", "WIM", "FM", "WFM")  # the weightiest for a norm first
LEAST_GAMES = 9
LEAST_SHARE = Fraction(35, 100)
SHORT_BY_ROUNDING = "The score is under 35% before rounding, and is taken to fail; this is unconfirmed."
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

    def raised(self, ratings: Sequence[Number]) -> list[Number]:
        """With the single lowest lifted to the floor for this title."""
        lowest = ratings.index(min(ratings))
        return [max(rating, self.raise_to) if i == lowest else rating for i, rating in enumerate(ratings)]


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
    return half_up(sum(map(exact, ratings)) / len(ratings))


def is_short_by_rounding(score: Number, games: int) -> bool:
    """Whether the score reaches the least share only once it is rounded to a whole percent."""
    return fide_tables.percentage(score, games) == 100 * LEAST_SHARE > 100 * exact(score) / games


def borderline(title: str, mean: int, score: Number, games: int) -> str | None:
    """A note for a result that today's tables accept and those before July 2009 do not."""
    if _TODAY[TITLES.index(title)].least_average(score, games) != mean:
        return None
    return f"The very least for the {title} norm today. Older tables differ: until 30 June 2009 it took one point more."


@dataclass(frozen=True)
class Mix:
    """Who the opponents in so many games must be."""

    title_holders: int
    high_titles: int
    most_own_federation: int
    most_one_federation: int

    @classmethod
    def of(cls, games: int) -> "Mix":
        return cls(math.ceil(games / 2), max(3, math.ceil(games / 3)), 3 * games // 5, 2 * games // 3)


@dataclass(frozen=True)
class TableRow:
    score: Fraction
    percent: int
    dp: int
    least_average: dict[str, int | None]


def table(games: int, day: date) -> list[TableRow]:
    """From a full score down to 35%."""
    rows = []
    for halves in range(2 * games, math.ceil(2 * games * LEAST_SHARE) - 1, -1):
        score = Fraction(halves, 2)
        percent = fide_tables.percentage(score, games)
        least = {standard.title: standard.least_average(score, games) for standard in standards(day)}
        rows.append(TableRow(score, percent, fide_tables.difference(percent), least))
    return rows
