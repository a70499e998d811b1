"""Joins the readings of a player's pools, applies the prior once, and gives the rating and its interval."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from elometer.ratings import conversion
from elometer.ratings.scales import Scale
from elometer.strength.levels import Floats

STEP = 10
# The mean and standard deviation of the players that one meets. US Chess has no games, and borrows FIDE's.
PRIORS = {"lichess": (1625, 380), "chesscom": (1100, 500), "fide": (2000, 380), "uscf": (2000, 380)}
# A little of the prior is far wider than the rest, so that strong evidence of a rare rating is believed.
_TAIL_SHARE, _TAIL_WIDTH = 0.06, 2.5
# The floor for style would let the prior pull beginners and masters to the middle however many games they bring.
# So with many games the prior is this much wider.
MANY_BREADTH = 0.75
_QUANTILES = np.array([0.05, 0.5, 0.95])
_TOP = {"lichess": 3400, "chesscom": 3450, "fide": 2900}


class Reading(NamedTuple):
    """What some games of one pool say: `value` is `expected(rating)` plus two normal errors.

    `noise` is the variance that more games would remove. `style` is the standard deviation of the player's
    personal offset, which no number of games removes and which all their pools share.

    Curves that compare equal are worked out once.
    """

    pool: Scale
    value: float
    expected: Callable[[Floats], Floats]
    noise: float
    style: float
    breadth: float = 1.0  # how much wider than usual the prior is taken to be


class Belief(NamedTuple):
    """The median and the 5th and 95th percentiles of the rating, and each reading's share of the evidence."""

    rating: float
    low: float
    high: float
    shares: tuple[float, ...]


def many_share(games: int) -> float:
    """From 0 for one game to 1 for the sixteen or so that the learned model's channel `many` was fitted on."""
    return min(1.0, 1.25 * (games - 1) / (games + 3))


def breadth(games: int) -> float:
    return 1 + MANY_BREADTH * many_share(games)


@cache
def grid(scale: Scale) -> Floats:
    return np.arange(scale.floor + STEP / 2, _TOP[scale.family], STEP)


@cache
def _edges(scale: Scale) -> Floats:
    return np.append(grid(scale) - STEP / 2, grid(scale)[-1] + STEP / 2)


@lru_cache(1024)
def _log_prior(scale: Scale, breadth: float) -> Floats:
    mean, deviation = PRIORS[scale.family]
    squares = ((grid(scale) - mean) / (deviation * breadth)) ** 2
    tail = _TAIL_SHARE / _TAIL_WIDTH * np.exp(-squares / (2 * _TAIL_WIDTH**2))
    return np.asarray(np.log((1 - _TAIL_SHARE) * np.exp(-squares / 2) + tail))


@cache
def _seen_from(scale: Scale, pool: Scale) -> tuple[Floats, Floats]:
    """The grid of one scale as ratings of a pool, and the error of that translation."""
    carried = np.array([conversion.carry_one(rating, scale, pool) for rating in grid(scale).tolist()])
    return carried[:, 0], carried[:, 3]


@lru_cache(1024)
def _curve(expected: Callable[[Floats], Floats], pool: Scale, scale: Scale) -> tuple[Floats, Floats | float]:
    """The value expected all along a scale's grid, and the variance that the translation adds to it."""
    if pool is scale:
        return expected(grid(scale)), 0.0
    ratings, error = _seen_from(scale, pool)
    return expected(ratings), ((expected(ratings + error) - expected(ratings - error)) / 2) ** 2


def believe(readings: Sequence[Reading], scale: Scale) -> Belief:
    """The posterior on a scale in which games are played."""
    misses, variances, terms = [], [], []
    for pool, value, expected, noise, style, _ in readings:
        curve, blur = _curve(expected, pool, scale)
        miss, variance = value - curve, noise + blur
        misses.append(miss)
        variances.append(variance)
        terms.append((style * style / variance, miss * miss / variance, miss * style / variance, np.log(variance)))

    # The covariance is diagonal plus style·styleᵀ, whose inverse Sherman and Morrison give.
    styles, squares, leaning, logs = (sum(own[1:], own[0]) for own in zip(*terms, strict=True))
    shared = 1 + styles
    prior = _log_prior(scale, max(reading.breadth for reading in readings))
    log_density = prior - (squares - leaning * leaning / shared + logs + np.log(shared)) / 2
    density = np.exp(log_density - log_density[log_density.argmax()])

    below = np.zeros(len(density) + 1)
    np.divide(np.add.accumulate(density), np.add.reduce(density), out=below[1:])
    low, rating, high = np.interp(_QUANTILES, below, _edges(scale)).tolist()
    if len(readings) == 1:
        return Belief(rating, low, high, (1.0,))
    slopes = np.gradient(np.array(misses), axis=1)
    information = np.array([slope**2 / variance for slope, variance in zip(slopes, variances, strict=True)]) @ density
    return Belief(rating, low, high, tuple((information / information.sum()).tolist()))
