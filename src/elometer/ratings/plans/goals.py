"""The score and the time that a target rating takes."""

import datetime
import math
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import count, islice

from elometer.options.values import Number, within
from elometer.ratings import limits
from elometer.ratings.systems import elo, fide, odds
from elometer.ratings.systems.dispatch import Rules

GOAL_GAMES = tuple(range(10, 101, 10))
_SLACK = 1e-9


@dataclass(frozen=True)
class GoalStep:
    games: int
    score: Fraction | None  # None if even winning them all falls short


@dataclass(frozen=True)
class Pace:
    """How long so many points take; None if they never come."""

    points: Number
    games: int | None
    months: float | None


@dataclass(frozen=True)
class Climb:
    """With the points spread evenly over the games. Without an opponent, each is as strong as the player is then."""

    rating: Number
    opponent: Number | None
    games_a_month: Number
    rules: Rules

    def __post_init__(self) -> None:
        within(self.games_a_month, 0.01, limits.MOST_GAMES, "games_a_month")

    def steps(self, target: Number) -> list[GoalStep]:
        def least(games: int) -> Fraction | None:
            def reaches(halves: int) -> bool:
                return next(islice(self._path(halves / 2 / games), games - 1, None)) >= target - 0.5

            halves = bisect_left(range(2 * games + 1), True, key=reaches)
            return Fraction(halves, 2) if halves <= 2 * games else None

        return [GoalStep(games, least(games)) for games in GOAL_GAMES]

    def pace(self, points: Number, rate: Number) -> Pace:
        within(rate, 0, 1, "score_rate")
        before = float(self.rating)
        for games, now in enumerate(islice(self._path(float(rate)), 10 * limits.MOST_GAMES), 1):
            if now >= self.rating + points - _SLACK:
                return Pace(points, games, round(games / float(self.games_a_month), 1))
            if now <= before:
                break
            before = now
        return Pace(points, None, None)

    def _path(self, rate: float) -> Iterator[float]:
        """The rating after each game."""
        now, peak = float(self.rating), float(self.rules.peak or 0)
        for games in count():
            peak = max(peak, now + _SLACK)
            now += self._k(now + _SLACK, peak, games) * (rate - self._expected(now))
            yield now

    def _k(self, now: float, peak: float, games: int) -> float:
        """Unless it is given, it follows the rating, the games played and the player's age."""
        rules = self.rules
        played = None if rules.games_played is None else rules.games_played + games
        if rules.system != "fide":
            return float(rules.k or elo.usual_k(now, played))
        days = min(30.44 * games / self.games_a_month, (datetime.date.max - rules.date).days)
        k = rules.k or fide.listed_k(now, rules.date + datetime.timedelta(days), played, peak, rules.birth_year)
        return float(self.cut(k))

    def cut(self, k: Number) -> Number:
        """What FIDE leaves of K at so many games a month."""
        rules = self.rules
        return fide.cut_k(k, math.ceil(self.games_a_month), rules.date) if rules.system == "fide" else k

    def _expected(self, now: float) -> float:
        if self.opponent is None:
            return 0.5
        cap = fide.cap_on(self.rules.date, now) if self.rules.system == "fide" else math.inf
        return odds.true_expectation(now, max(now - cap, min(now + cap, self.opponent)), self.rules.system)
