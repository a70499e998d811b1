"""What lies behind the number: phases and habits. `at` is the player's level when each game was played.

Each is tested twice. In training, it must agree between the two halves of held-out players' games, or it is not
shipped. Here, it must show in both halves of this player's games, or it is not claimed.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from elometer.scales.scale import POOLS
from elometer.strength.calibration import Calibration
from elometer.strength.evidence import CHANNELS, Evidence
from elometer.strength.levels import Floats
from elometer.strength.results import Habit, Phase

LEAST_GAMES = 6
LEAST_PHASE_MOVES = 40
LEAST_PHASE_GAP = 0.12  # levels; thousands of games make a trifle clear
MOST_HABITS = 4
CLEAR, CLEAR_IN_A_HALF = 2.0, 1.0  # standard errors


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


def residuals(games: Sequence[Evidence], at: Sequence[float], calibration: Calibration) -> tuple[Floats, Floats]:
    """For each game and channel, how many levels above the player's own it reads, and the weight of that."""
    misses, level = np.array([game.output.levels for game in games]), np.array(at)
    weights = np.array([game.output.precisions for game in games]) * (np.array([g.output.moves for g in games]) > 0)
    kinds = [(game.setting, game.pool) for game in games]
    for setting, pool in set(kinds):
        rows = np.array([kind == (setting, pool) for kind in kinds])
        for column, channel in enumerate(CHANNELS):
            response = calibration.settings[setting].responses[channel]
            below, here, above = response.at(level[rows] + np.array([[-0.5], [0], [0.5]]), pool)
            slope = np.maximum(above - below, 0.3)
            usual = calibration.phases[channel]["usual"][pool.family] if channel in calibration.phases else 0
            misses[rows, column] = (misses[rows, column] - here) / slope - usual
            weights[rows, column] *= slope**2
    return misses, weights


def phase_gap(misses: Floats, weights: Floats, column: int, noise: float = 1.0) -> Gap:
    """How far one phase reads above the whole of the same games."""
    if not weights[:, column].any():
        return NO_GAP
    size = np.average(misses[:, column] - misses[:, 0], weights=weights[:, column])
    return Gap(float(size), noise / float(weights[:, column].sum()))


def phases(
    games: Sequence[Evidence],
    at: Sequence[float],
    calibration: Calibration,
    rate: Callable[[float, float], tuple[int, int, int]],
) -> tuple[Phase, ...]:
    """`rate` gives the rating and range so many levels above the estimate, with so much more deviation."""
    misses, weights = residuals(games, at, calibration)
    found = []
    for name, fit in calibration.phases.items():
        column = CHANNELS.index(name)
        moves = sum(game.output.moves[column] for game in games)
        if moves < LEAST_PHASE_MOVES:
            continue

        def measure(part: slice, column: int = column, noise: float = fit["noise"]) -> Gap:
            return phase_gap(misses[part], weights[part], column, noise)

        gap = measure(slice(None))
        lasting = fit["variance"] / (fit["variance"] + gap.variance)  # the share that would show again in other games
        is_clear = abs(lasting * gap.size) >= LEAST_PHASE_GAP and holds_in_halves(measure)
        stands = ("stronger" if gap.size > 0 else "weaker") if is_clear else None
        found.append(Phase(name, *rate(lasting * gap.size, math.sqrt(lasting * gap.variance)), moves, stands))
    return tuple(found)


def habit_counts(games: Sequence[Evidence]) -> Floats:
    """For each game and habit, the times and the chances."""
    return np.array([list(game.output.habits) for game in games], np.float64).reshape(len(games), -1, 2)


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


def habits(games: Sequence[Evidence], at: Sequence[float], calibration: Calibration) -> tuple[Habit, ...]:
    """Those that set the player apart from others of their strength, the weightiest first."""
    level, pace = np.array([at, [game.pace for game in games]])
    terms = habit_terms(level, pace, [POOLS.index(game.pool) for game in games])
    tallies = habit_counts(games)
    found = []
    for name, fit in calibration.habits.items():
        times, chances = tallies[:, fit["column"]].T
        usual = usual_rates(terms, fit["coefficients"])

        def measure(part: slice, rows: Any = (times, chances, usual), dispersion: float = fit["dispersion"]) -> Gap:
            return habit_gap(rows[0][part], rows[1][part], rows[2][part], dispersion)

        gap = measure(slice(None))
        lasting = fit["variance"] / (fit["variance"] + gap.variance) * gap.size / math.sqrt(fit["variance"])
        # With thousands of games a trifle is clear, so the habit must also be unusual among players.
        if abs(lasting) >= 0.7 and holds_in_halves(measure):
            rate, typical = (round(float(count / chances.sum()), 4) for count in (times.sum(), chances @ usual))
            like = "stronger" if gap.size * fit["link"] > 0 else "weaker"
            found.append((abs(lasting * fit["link"]), Habit(name, fit["label"], fit["unit"], rate, typical, like)))
    return tuple(habit for _, habit in sorted(found, key=lambda entry: -entry[0])[:MOST_HABITS])
