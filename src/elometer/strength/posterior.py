"""Applies the prior, once, to what a player's games say, and gives the rating and its interval."""

import math
from bisect import bisect_left
from collections.abc import Callable
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from elometer.scales.scale import Scale
from elometer.strength.levels import Floats

STEP = 10
# The mean and standard deviation of the players that one meets.
PRIORS = {"lichess": (1625, 380), "chesscom": (1100, 500), "fide": (1900, 300)}
# A little of the prior is far wider than the rest, so that strong evidence of a rare rating is believed.
_TAIL_SHARE, _TAIL_WIDTH = 0.06, 2.5
# Crowds that a bell curve misses: the share of each for one game and for many, its mean and its deviation.
_CROWDS: dict[str, list[tuple[tuple[float, float], int, int]]] = {
    "lichess": [],
    # Most of Chess.com's accounts are beginners', though they play few of its games.
    "chesscom": [((0.0, 0.2), 500, 250)],
    # Children play over the board far below the floor. Masters are few, but theirs are the games that get published,
    # and their moves differ so little that the bell curve would take hundreds of points from them.
    "fide": [((0.05, 0.05), 1100, 250), ((0.12, 0.35), 2640, 200)],
}
# The floor for style would let the prior pull beginners and masters to the middle however many games they bring.
# So with many games the prior is this much wider. Over the board, the crowds do that.
_MANY_BREADTH = {"lichess": 0.75, "chesscom": 0.75, "fide": 0.0}
# Theory and forced lines let anybody play a flawless game. So one game counts at most as the usual game of a player
# of this rating, and the limit lifts with more: a judgement.
_ONE_GAME_SHOWS = {"lichess": 2650, "chesscom": 2700, "fide": 2900}
_ENDS = {"lichess": (400, 3400), "chesscom": (100, 3450), "fide": (700, 2900)}


class PoolEvidence(NamedTuple):
    """What some games say if they are from `pool`: `value` is `expected(rating)` plus two normal errors.

    `noise` is the variance that more games would remove. `style` is the standard deviation of the player's
    personal offset, which no number of games removes and which all their pools share. `log_odds` is how well the
    speed of the play fits the pool.

    A curve that many players share, as the same function, is worked out once.
    """

    pool: Scale
    value: float
    expected: Callable[[Floats], Floats]
    noise: float
    style: float
    games: int
    log_odds: float = 0.0

    def at(self, rating: float) -> float:
        """`expected`, as straight lines between the points of the grid."""
        _, values, start, *_ = _curve(self.expected, self.pool)
        place = (rating - start) / STEP
        cell = 0 if place < 0 else min(int(place), len(values) - 2)
        return values[cell] + (place - cell) * (values[cell + 1] - values[cell])

    def rating_at(self, value: float) -> float:
        """The inverse of `at`, within the scale's ends."""
        return float(np.interp(value, _curve(self.expected, self.pool).array, grid(self.pool)))


class Belief(NamedTuple):
    """The median and the 5th and 95th percentiles of the rating. FIDE's go on below its floor."""

    rating: float
    low: float
    high: float


def many_share(games: int) -> float:
    """From 0 for one game to 1 for the sixteen or so that the learned model's channel `many` was fitted on."""
    return min(1.0, 1.25 * (games - 1) / (games + 3))


@cache
def grid(scale: Scale) -> Floats:
    low, high = _ENDS[scale.family]
    return np.arange(low + STEP / 2, high, STEP)


@lru_cache(1024)
def log_prior(scale: Scale, share: float) -> Floats:
    mean, usual = PRIORS[scale.family]
    deviation = usual * (1 + _MANY_BREADTH[scale.family] * share)
    parts = [(1 - _TAIL_SHARE, mean, deviation), (_TAIL_SHARE, mean, deviation * _TAIL_WIDTH)]
    parts += [(alone + share * (many - alone), middle, width) for (alone, many), middle, width in _CROWDS[scale.family]]
    density = sum(
        weight / width * np.exp(-(((grid(scale) - middle) / width) ** 2) / 2) for weight, middle, width in parts
    )
    return np.asarray(np.log(density / np.sum(density)))


@lru_cache(1024)
def _prior(scale: Scale, share: float) -> Floats:
    return np.exp(log_prior(scale, share))


class _Curve(NamedTuple):
    """The expected value at each rating of the grid, from `start` on; and the most that one game counts as."""

    array: Floats
    values: list[float]
    start: float
    reach: float


@lru_cache(1024)
def _curve(expected: Callable[[Floats], Floats], pool: Scale) -> _Curve:
    array = expected(ratings := grid(pool))
    return _Curve(
        array, array.tolist(), float(ratings[0]), float(np.interp(_ONE_GAME_SHOWS[pool.family], ratings, array))
    )


def believe(pooled: PoolEvidence) -> Belief:
    """The posterior on the scale of the evidence's pool."""
    density, _ = _density(pooled)
    below, lowest, ends = np.add.accumulate(density).data, _ENDS[pooled.pool.family][0], []
    for share in (0.5, 0.05, 0.95):
        cell = bisect_left(below, wanted := share * below[-1])
        before = below[cell - 1] if cell else 0.0
        ends.append(lowest + STEP * (cell + (wanted - before) / (below[cell] - before)))
    return Belief(*ends)


def log_chance(pooled: PoolEvidence) -> float:
    """How likely a player of the pool is to play so, but for a constant."""
    density, log_factor = _density(pooled)
    return math.log(density.sum()) + log_factor - math.log(pooled.noise + pooled.style**2) / 2 + pooled.log_odds


def _density(pooled: PoolEvidence) -> tuple[Floats, float]:
    """On the grid; and the logarithm of a factor left out, lest a value far beyond its ends leave only zeros."""
    share, (curve, values, _, reach) = many_share(pooled.games), _curve(pooled.expected, pooled.pool)
    value, steepness = (
        min(pooled.value, reach + share * (values[-1] - values[0])),
        -0.5 / (pooled.noise + pooled.style**2),
    )
    logs = np.square(curve - value)
    logs *= steepness
    if log_factor := steepness * max(0.0, values[0] - value, value - values[-1]) ** 2:
        logs -= log_factor
    return np.exp(logs) * _prior(pooled.pool, share), log_factor
