"""Fits how fast strength drifts, on held-out accounts with long histories."""

import datetime
from collections.abc import Mapping

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax

from elometer.scales.conversion import Z90
from elometer.strength import drift
from elometer.strength.drift import Drift
from elometer.strength.evidence import Evidence, JudgedSide
from elometer.strength.methods import Method
from elometer.strength.trajectory import Trajectory, by_pool
from training.dataset import FIDE, Dataset
from training.store import Array

LEAST_GAMES = {True: 60, False: 20}  # online, and over the board
LEAST_DAYS, LEAST_ACCOUNTS, MOST_ACCOUNTS = 90, 20, 200
DAYS_A_GAME = (0.0, 0.7, 2.0)
GUESS = Drift([0.002, 0.01, 0.05, 0.25], [0.25] * 4, 0.7, 0.3, 1.0, 0.01)  # stands where there are too few accounts


def histories(data: Dataset, online: bool) -> list[Array]:
    """Each account's dated sides in order, in all its pools."""
    rows = np.flatnonzero(data.held_out & (data.day > 0) & ((data.pool != FIDE) == online))
    rows = rows[np.lexsort((data.day[rows], data.account[rows]))]
    accounts = np.split(rows, np.flatnonzero(np.diff(data.account[rows])) + 1)
    return [dated for dated in accounts if len(dated) >= LEAST_GAMES[online] and np.ptp(data.day[dated]) >= LEAST_DAYS]


def fit(data: Dataset, evidence: Mapping[int, Evidence], method: Method, online: bool) -> Drift:
    """The shares of the rates that make the moves likeliest; then how the changes in them go with real ones."""
    accounts = histories(data, online)[:MOST_ACCOUNTS]
    if len(accounts) < LEAST_ACCOUNTS:
        return GUESS

    def trajectory(rows: Array) -> Trajectory:
        sides = [JudgedSide("", row, 0, True, datetime.date.fromordinal(data.day[row]), evidence[row]) for row in rows]
        return Trajectory(by_pool(sides, method), drift=GUESS)

    players = list(map(trajectory, accounts))

    def fitted(days_a_game: float) -> tuple[float, Drift]:
        tried = GUESS._replace(days_a_game=days_a_game)
        logs = np.array([drift.Path(*player.game_levels(days_a_game), tried).log_chances for player in players])
        best = minimize(
            lambda x: x @ x / 2 - logsumexp(logs + np.log(softmax(x)), axis=1).sum(), np.zeros(len(tried.rates))
        )
        return best.fun, tried._replace(chances=softmax(best.x).tolist())

    _, found = min(map(fitted, DAYS_A_GAME))
    changes = []
    for player in players:
        games, ages = player.game_levels(found.days_a_game)
        path, steps = drift.Path(games, ages, found), np.array(games[0].steps)
        levels = data.level[[side.index for side in player.groups[0].sides]]
        parts = np.array_split(np.arange(len(steps)), 4)
        for early, late in ((0, 1), (2, 3), (0, 3)):
            first, second = (np.bincount(steps[parts[i]], minlength=len(ages)) / len(parts[i]) for i in (early, late))
            between, real = second - first, levels[parts[late]].mean() - levels[parts[early]].mean()
            changes.append(
                (real, between @ path.levels, between @ path.covariance @ between, drift.apart(between, ages))
            )
    real, seen, variance, apart = np.array([change for change in changes if change[3] > 0]).T
    gain = float(real @ seen / (seen @ seen))
    # The least unseen change with which the 90% range holds the real change nine times in ten.
    unseen = np.quantile((((real - gain * seen) / Z90) ** 2 - gain**2 * variance) / apart, 0.9)
    return found._replace(real=gain, unseen=max(0.0, float(unseen)))
