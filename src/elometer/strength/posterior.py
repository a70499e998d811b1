"""Joins the readings of a player's pools, applies the prior once, and gives the rating and its interval."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np

from elometer.ratings import conversion
from elometer.ratings.scales import Scale
from elometer.strength.levels import Floats

STEP = 10
# The mean and standard deviation of the players that one meets. US Chess has no games, and borrows FIDE's.
PRIORS = {"lichess": (1625, 380), "chesscom": (1100, 500), "fide": (2000, 380), "uscf": (2000, 380)}
# A little of the prior is far wider than the rest, so that strong evidence of a rare rating is believed.
_TAIL_SHARE, _TAIL_WIDTH = 0.06, 2.5
_TOP = {"lichess": 3400, "chesscom": 3450, "fide": 2900}


@dataclass(frozen=True)
class Reading:
    """What some games of one pool say: `value` is `expected(rating)` plus two normal errors.

    `noise` is the variance that more games would remove. `style` is the standard deviation of the player's
    personal offset, which no number of games removes and which all their pools share.
    """

    pool: Scale
    value: float
    expected: Callable[[Floats], Floats]
    noise: float
    style: float
    breadth: float = 1.0  # how much wider than usual the prior is taken to be


@dataclass(frozen=True)
class Belief:
    """The median and the 5th and 95th percentiles of the rating, and each reading's share of the evidence."""

    rating: float
    low: float
    high: float
    shares: tuple[float, ...]


@cache
def grid(scale: Scale) -> Floats:
    return np.arange(scale.floor + STEP / 2, _TOP[scale.family], STEP)


@lru_cache(1024)
def _log_prior(scale: Scale, breadth: float) -> Floats:
    mean, deviation = PRIORS[scale.family]
    squares = ((grid(scale) - mean) / (deviation * breadth)) ** 2
    tail = _TAIL_SHARE / _TAIL_WIDTH * np.exp(-squares / (2 * _TAIL_WIDTH**2))
    return np.asarray(np.log((1 - _TAIL_SHARE) * np.exp(-squares / 2) + tail))


@cache
def _seen_from(scale: Scale, pool: Scale) -> tuple[Floats, Floats]:
    """The grid of one scale as ratings of a pool, and the error of that translation."""
    ratings = grid(scale).tolist()
    return (
        np.array([conversion.translate(rating, scale, pool) for rating in ratings]),
        np.array([conversion.uncertainty(rating, scale, pool) for rating in ratings]),
    )


def believe(readings: Sequence[Reading], scale: Scale) -> Belief:
    """The posterior on a scale in which games are played."""
    misses, variances = [], []
    for reading in readings:
        ratings, error = _seen_from(scale, reading.pool)
        misses.append(reading.value - reading.expected(ratings))
        blur = (reading.expected(ratings + error) - reading.expected(ratings - error)) / 2 if error.any() else error
        variances.append(reading.noise + blur**2)
    miss, variance = np.array(misses), np.array(variances)
    style = np.array([[reading.style] for reading in readings])

    # The covariance is diagonal plus style·styleᵀ, whose inverse Sherman and Morrison give.
    shared = 1 + (style**2 / variance).sum(axis=0)
    distance = (miss**2 / variance).sum(axis=0) - (miss * style / variance).sum(axis=0) ** 2 / shared
    prior = _log_prior(scale, max(reading.breadth for reading in readings))
    log_density = prior - (distance + np.log(variance).sum(axis=0) + np.log(shared)) / 2
    density = np.exp(log_density - log_density.max())

    edges = np.append(grid(scale) - STEP / 2, grid(scale)[-1] + STEP / 2)
    low, rating, high = np.interp([0.05, 0.5, 0.95], np.append(0, density.cumsum() / density.sum()), edges).tolist()
    information = (np.gradient(miss, axis=1) ** 2 / variance) @ density
    return Belief(rating, low, high, tuple((information / information.sum()).tolist()))
