"""What lies behind the number: phases, trend and habits.

Each is tested twice. In training, it must agree between the two halves of held-out players' games, or it is not
shipped. Here, it must show in both halves of this player's games, or it is not claimed.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from elometer.ratings.conversion import Z90
from elometer.ratings.scales import POOLS, Scale
from elometer.strength.calibration import Calibration
from elometer.strength.evidence import CHANNELS, Evidence, Record
from elometer.strength.levels import Floats
from elometer.strength.results import Habit, Period, Phase, Trend

LEAST_GAMES = 6
LEAST_PHASE_MOVES = 40
TREND_GAMES, TREND_DAYS, MOST_PERIODS = 20, 60, 6
MOST_HABITS = 4
CLEAR, CLEAR_IN_A_HALF = 2.0, 1.0  # standard errors

Levels = Mapping[Scale, float]  # the player's level in each of their pools


@dataclass(frozen=True)
class Gap:
    """A difference from what is usual, with its variance."""

    size: float
    variance: float

    @property
    def errors(self) -> float:
        return self.size / math.sqrt(self.variance)


NO_GAP = Gap(0.0, math.inf)


def holds_in_halves(measure: Callable[[slice], Gap]) -> bool:
    """Clear in all the games, and the same way round in the odd and in the even ones."""
    whole = measure(slice(None)).errors
    halves = (measure(slice(first, None, 2)).errors * math.copysign(1, whole) for first in (0, 1))
    return abs(whole) >= CLEAR and all(half >= CLEAR_IN_A_HALF for half in halves)


def residuals(games: Sequence[Evidence], at: Levels, calibration: Calibration) -> tuple[Floats, Floats]:
    """For each game and channel, how many levels above the player's own it reads, and the weight of that."""
    misses = np.array([game.verdict.levels for game in games])
    weights = np.array([game.verdict.precisions for game in games]) * (np.array([g.verdict.moves for g in games]) > 0)
    for pool, level in at.items():
        own = np.array([game.pool is pool for game in games])
        for column, channel in enumerate(CHANNELS):
            below, here, above = calibration.responses[channel].at(level + np.array([-0.5, 0, 0.5]), pool)
            slope = max(above - below, 0.3)
            misses[own, column] = (misses[own, column] - here) / slope
            weights[own, column] *= slope**2
    return misses, weights


def phase_gap(misses: Floats, weights: Floats, column: int, noise: float = 1.0) -> Gap:
    """How far one phase reads above the whole."""
    if not weights[:, column].any():
        return NO_GAP
    size = np.average(misses[:, column], weights=weights[:, column]) - np.average(misses[:, 0], weights=weights[:, 0])
    return Gap(float(size), noise / float(weights[:, column].sum()))


def phases(
    games: Sequence[Evidence],
    at: Levels,
    calibration: Calibration,
    rate: Callable[[float, float], tuple[int, int, int]],
) -> tuple[Phase, ...]:
    """`rate` gives the rating and range so many levels above the estimate, with so much more deviation."""
    misses, weights = residuals(games, at, calibration)
    found = []
    for name, fit in calibration.phases.items():
        column = CHANNELS.index(name)
        moves = sum(game.verdict.moves[column] for game in games)
        if len(games) < LEAST_GAMES or moves < LEAST_PHASE_MOVES:
            continue

        def measure(part: slice, column: int = column, noise: float = fit["noise"]) -> Gap:
            return phase_gap(misses[part], weights[part], column, noise)

        gap = measure(slice(None))
        lasting = fit["variance"] / (fit["variance"] + gap.variance)  # the share that would show again in other games
        stands = ("stronger" if gap.size > 0 else "weaker") if holds_in_halves(measure) else None
        found.append(Phase(name, *rate(lasting * gap.size, math.sqrt(lasting * gap.variance)), moves, stands))
    return tuple(found)


def drift(records: Sequence[Record], at: Levels, calibration: Calibration, days: int) -> Gap:
    """The levels gained over so many days, by a line through each pool's games. A change of pool is no trend."""
    games = [record.evidence for record in records]
    misses, weights = (array[:, 0] for array in residuals(games, at, calibration))
    time = np.array([record.date.toordinal() if record.date else 0 for record in records]) / days
    for pool in {game.pool for game in games}:
        own = np.array([game.pool is pool for game in games])
        time[own] -= np.average(time[own], weights=weights[own])
    leverage = float(weights @ time**2)
    return Gap(float(weights @ (time * misses)) / leverage, calibration.noise / leverage) if leverage > 1e-6 else NO_GAP


def trend(
    records: Sequence[Record],
    at: Levels,
    calibration: Calibration,
    points_a_level: float,
    rate: Callable[[Sequence[Record]], tuple[int, int, int]],
) -> Trend | None:
    """`records` are in order of date, and `rate` gives the rating and range of some of them."""
    dated = [record for record in records if record.date]
    dates = [record.date for record in dated if record.date]
    if len(dated) < TREND_GAMES or (days := (dates[-1] - dates[0]).days) < TREND_DAYS:
        return None
    gap = drift(dated, at, calibration, days)
    if Z90 * math.sqrt(gap.variance) > 2:  # nearly all the games are from one short spell
        return None
    clear = holds_in_halves(lambda part: drift(dated[part], at, calibration, days))
    count = min(MOST_PERIODS, 2 * len(dated) // TREND_GAMES)
    cuts = [len(dated) * part // count for part in range(count + 1)]
    periods = tuple(Period(dates[a], dates[b - 1], b - a, *rate(dated[a:b])) for a, b in pairwise(cuts))
    change, low, high = (
        round((gap.size + z * math.sqrt(gap.variance)) * points_a_level / 10) * 10 for z in (0, -Z90, Z90)
    )
    return Trend(("rising" if gap.size > 0 else "falling") if clear else "unclear", change, low, high, periods)


def habit_terms(level: Floats, pace: Floats, pool: Sequence[int]) -> Floats:
    """What the usual rate of a habit depends on."""
    level = level.clip(-3, 3)
    return np.column_stack([np.eye(len(POOLS))[list(pool)], level, level**2 / 4, pace, level * pace / 2])


def usual_rates(terms: Floats, coefficients: Any) -> Floats:
    return np.asarray(1 / (1 + np.exp(-terms @ np.asarray(coefficients))))


def habit_gap(times: Floats, chances: Floats, usual: Floats, dispersion: float = 1.0) -> Gap:
    """How far the player's rate lies above the usual one, on the logistic scale."""
    information = float(chances @ (usual * (1 - usual)))
    return Gap(float(times.sum() - chances @ usual) / information, dispersion / information) if information else NO_GAP


def habits(games: Sequence[Evidence], at: Levels, calibration: Calibration) -> tuple[Habit, ...]:
    """Those that set the player apart from others of their strength, the weightiest first."""
    if len(games) < LEAST_GAMES:
        return ()
    level, pace = np.array([(at[game.pool], game.pace) for game in games]).T
    terms = habit_terms(level, pace, [POOLS.index(game.pool) for game in games])
    tallies = np.array([game.verdict.habits for game in games], np.float64)
    found = []
    for name, fit in calibration.habits.items():
        times, chances = tallies[:, fit["column"]].T
        usual = usual_rates(terms, fit["coefficients"])

        def measure(part: slice, own: Any = (times, chances, usual), dispersion: float = fit["dispersion"]) -> Gap:
            return habit_gap(own[0][part], own[1][part], own[2][part], dispersion)

        gap = measure(slice(None))
        lasting = fit["variance"] / (fit["variance"] + gap.variance) * gap.size / math.sqrt(fit["variance"])
        # With thousands of games a trifle is clear, so the habit must also be unusual among players.
        if abs(lasting) >= 0.7 and holds_in_halves(measure):
            rate, typical = (round(float(count / chances.sum()), 4) for count in (times.sum(), chances @ usual))
            like = "stronger" if gap.size * fit["link"] > 0 else "weaker"
            found.append((abs(lasting * fit["link"]), Habit(name, fit["label"], fit["unit"], rate, typical, like)))
    return tuple(habit for _, habit in sorted(found, key=lambda entry: -entry[0])[:MOST_HABITS])
