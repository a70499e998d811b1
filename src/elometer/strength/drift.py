"""Follows a player's strength through time: a random walk, of which each game is a noisy measurement."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from elometer.scales.scale import Scale
from elometer.strength import fitted
from elometer.strength.levels import Floats

Steps = list[int]

MOST_STEPS = 60  # games that lie closer than this share of the whole time are taken to be of one time
LONGEST_GAP = 730  # days; a mistyped year must not cut a game off from all the others
YEAR = 365
_ANYWHERE = 400.0  # the variance of the level before any game, in squared levels


class Drift(NamedTuple):
    """How strength moves. Variances are in squared levels, and rates in those a year."""

    rates: Sequence[float]  # some players change far faster than others,
    chances: Sequence[float]  # and these are their shares
    days_a_game: float  # playing changes a player too
    pool_share: float  # how much a second pool drifts away from the first, as a share of the rate: a judgement
    real: float  # the change in rating for each level of change in the moves
    unseen: float  # the variance of a change in rating that the moves do not show, in full between times far `apart`

    @classmethod
    def shipped(cls, pool: Scale) -> "Drift":
        return cls(**fitted.table("drift")["board" if pool is Scale.FIDE else "online"])


class GameLevels(NamedTuple):
    """Games of one pool, in levels of the pool that is followed. `blur` is the variance of that translation."""

    steps: Steps
    levels: Sequence[float]
    precisions: Sequence[float]
    blur: float


def steps_of(days: Sequence[int], days_a_game: float) -> tuple[Steps, Floats]:
    """Each game's step, and each step's age."""
    games = Counter(days)
    dates = sorted(games, reverse=True)
    age = {dates[0]: 0.0}
    for later, date in pairwise(dates):
        age[date] = (
            age[later] + (min(later - date, LONGEST_GAP) + days_a_game * (games[later] + games[date]) / 2) / YEAR
        )
    step_of, ages, oldest = {}, list[float](), age[dates[-1]] or 1
    # Finer towards the present, which is what is asked about.
    for _, group in groupby(dates[::-1], lambda date: math.ceil(math.sqrt(age[date] / oldest) * MOST_STEPS)):
        total, count = 0.0, 0
        for date in group:
            step_of[date], total, count = len(ages), total + age[date] * games[date], count + games[date]
        ages.append(total / count)
    return [step_of[day] for day in days], np.array(ages)


def apart(between: Floats, ages: Floats) -> float:
    """From 0 to 1, for the difference of two blends of steps: style comes and goes, within about a year."""
    return float(-np.expm1(-between @ np.minimum.outer(ages, ages) @ between))


class Path:
    """A Gaussian process for each rate of change, and their mean by how well each explains the games.

    `ages` are in years, and the latest step is the last. Most callers want only that, so the rest is left for later.
    """

    def __init__(self, pools: Sequence[GameLevels], ages: Floats, drift: Drift) -> None:
        seen: dict[tuple[int, int], list[float]] = {}  # for each pool and step: blur, precision and weighted level
        for number, games in enumerate(pools):
            for step, level, precision in zip(games.steps, games.levels, games.precisions, strict=True):
                sums = seen.setdefault((number, step), [games.blur, 0.0, 0.0])
                sums[1] += precision
                sums[2] += precision * level
        rows = [
            (pool, ages[step], blur, 1 / total, level / total) for (pool, step), (blur, total, level) in seen.items()
        ]
        self._pool, self._age, blur, noise, self._seen = np.array(rows).T
        self.ages, self._rates = ages, np.array(drift.rates)[:, None, None]
        walked, lasting = np.minimum(self._age[:, None], self._age), np.diag(noise) + _ANYWHERE
        if any(games.blur for games in pools):
            same_pool = (self._pool[:, None] == self._pool) * blur
            walked, lasting = walked + drift.pool_share * (same_pool > 0) * walked, lasting + same_pool
        among = self._rates * walked + lasting
        self._inverse = np.linalg.inv(among)
        pulls = self._inverse @ self._seen
        self.log_chances: Floats = (pulls @ self._seen + np.linalg.slogdet(among)[1]) / -2  # of the games, by rate
        logs = self.log_chances.tolist()
        odds = [chance * math.exp(log - max(logs)) for chance, log in zip(drift.chances, logs, strict=True)]
        self._chances = np.array([chance / sum(odds) for chance in odds])

        # The walk starts at the latest step, which every game therefore bears on alike.
        self._weights = _ANYWHERE * np.add.reduce(self._inverse, axis=1)
        means = self._weights @ self._seen
        self.latest = float(self._chances @ means)
        spreads = _ANYWHERE * (1 - np.add.reduce(self._weights, axis=1)) + (means - self.latest) ** 2
        self.latest_variance = float(self._chances @ spreads)

    @property
    def shares(self) -> list[float]:
        """How much each `GameLevels` counts for the latest level."""
        shares = [
            max(0.0, share) for share in np.bincount(self._pool.astype(int), self._chances @ self._weights).tolist()
        ]
        return [share / sum(shares) for share in shares]

    @cached_property
    def levels(self) -> Floats:
        return np.asarray(self._chances @ (self._across @ self._inverse @ self._seen))

    @cached_property
    def covariance(self) -> Floats:
        weights = self._across @ self._inverse
        gaps, walks = weights @ self._seen - self.levels, self._rates * np.minimum.outer(self.ages, self.ages)
        spreads = _ANYWHERE + walks - weights @ self._across.mT + gaps[:, :, None] * gaps[:, None]
        return np.tensordot(self._chances, spreads, 1)

    @cached_property
    def _across(self) -> Floats:
        return np.asarray(_ANYWHERE + self._rates * np.minimum.outer(self.ages, self._age))
