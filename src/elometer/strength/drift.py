"""Follows a player's strength through time: a random walk, of which each game is a noisy measurement."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from elometer.scales.scale import Scale
from elometer.strength import fitted
from elometer.strength.levels import Floats

Steps = NDArray[np.intp]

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
    levels: Floats
    precisions: Floats
    blur: float


@dataclass(frozen=True)
class Path:
    """The level at each step, the latest last. `shares` is how much each `GameLevels` counts for the latest."""

    ages: Floats  # in years
    levels: Floats
    covariance: Floats
    shares: Floats
    log_chances: Floats  # of the games, under each of the rates


def steps_of(days: Sequence[int], days_a_game: float) -> tuple[Steps, Floats]:
    """Each game's step, and each step's age."""
    dates, date_of, games = np.unique(days, return_inverse=True, return_counts=True)
    gaps = np.minimum(np.diff(dates), LONGEST_GAP) + days_a_game * (games[1:] + games[:-1]) / 2
    ages = np.append(gaps[::-1].cumsum()[::-1], 0) / YEAR
    # Finer towards the present, which is what is asked about.
    _, step_of = np.unique(-np.ceil(np.sqrt(ages / (ages[0] or 1)) * MOST_STEPS), return_inverse=True)
    return step_of[date_of], np.bincount(step_of, ages * games) / np.bincount(step_of, games)


def apart(between: Floats, ages: Floats) -> float:
    """From 0 to 1, for the difference of two blends of steps: style comes and goes, within about a year."""
    return float(-np.expm1(-between @ np.minimum.outer(ages, ages) @ between))


def follow(pools: Sequence[GameLevels], ages: Floats, drift: Drift) -> Path:
    """A Gaussian process for each rate of change, and their mean by how well each explains the games."""
    totals = np.array([np.bincount(games.steps, games.precisions, len(ages)) for games in pools])
    sums = np.array([np.bincount(games.steps, games.precisions * games.levels, len(ages)) for games in pools])
    pool, step = np.nonzero(totals)
    seen, blur = sums[pool, step] / totals[pool, step], np.array([games.blur for games in pools])[pool]
    walks = np.multiply.outer(drift.rates, np.minimum.outer(ages, ages))
    walked = walks[:, step[:, None], step]
    same_pool = (pool[:, None] == pool) * (blur + drift.pool_share * (blur > 0) * walked)
    among = _ANYWHERE + walked + same_pool + np.diag(1 / totals[pool, step])
    inverse = np.linalg.inv(among)
    log_chances = -(inverse @ seen @ seen + np.linalg.slogdet(among)[1]) / 2
    chances = drift.chances * np.exp(log_chances - log_chances.max())
    chances /= chances.sum()

    across = _ANYWHERE + walks[:, :, step]
    weights = across @ inverse
    means = weights @ seen
    levels = chances @ means
    spreads = _ANYWHERE + walks - weights @ across.mT + (means - levels)[:, :, None] * (means - levels)[:, None]
    shares = np.bincount(pool, chances @ weights[:, -1]).clip(0)
    return Path(ages, levels, np.tensordot(chances, spreads, 1), shares / shares.sum(), log_chances)
