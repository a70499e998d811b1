"""Fits the centipawn-loss curve by maximum likelihood, on single games and on bags of one player's games."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize, minimize_scalar
from scipy.special import gammaln

from elometer.scales.scale import POOLS, REFERENCE
from elometer.strength import acpl, levels
from elometer.strength.acpl import Curve
from elometer.strength.evidence import Evidence
from training.dataset import FAMILIES, FAMILY_OF_POOL, Dataset, counts
from training.store import Array

ANCHORS = (400, 800, 1200, 1600, 2000, 2400, 2800)
# Chess.com's beginners lose nearly alike whatever their rating, and the few with many games in the corpus understate
# how far others lie from the curve. A judgement.
_BEGINNERS_MARGIN = 1.3
_HOME = POOLS.index(REFERENCE)


def fit(data: Dataset, evidence: dict[int, Evidence]) -> Curve:
    """`evidence` is by row of `data`."""
    usable = {row for row, game in evidence.items() if game.counted}
    bags = [kept for bag in data.bags if len(kept := [row for row in bag if row in usable]) >= 4]
    groups = [[row] for row in sorted(usable)] + bags
    games = [[evidence[row] for row in rows] for rows in groups]
    pool = data.pool[[rows[0] for rows in groups]]
    level = np.array([data.level[rows].mean() for rows in groups])
    value = np.array([acpl.value_of(bag) for bag in games])
    moves = np.array([sum(game.counted for game in bag) for bag in games])
    count = np.array([acpl.effective_games([game.counted for game in bag]) for bag in games])
    usual_pace = np.array([levels.pace(None, scale) for scale in POOLS])
    pace = np.array([data.pace[rows].mean() for rows in groups])
    # A bag counts as a few single games, so that the curve is right for many games as well as for one.
    weight = np.concatenate(
        [
            data.worth(np.array(sorted(usable))),
            np.array([data.recency[rows[0]] * len(rows) / 3 for rows in bags])
            / counts(data.player[[b[0] for b in bags]]),
        ]
    )

    def loss(numbers: Array) -> float:
        curve = _curve(numbers)
        offset, stretch = np.array(list(curve.pools.values())).T
        noise = curve.variance(count, moves)
        shift = curve.worth(pace) - curve.worth(usual_pace[pool])
        expected = curve.expected(offset[pool] + stretch[pool] * level + shift)
        wildness = np.interp(np.exp(expected) - acpl.PAD, acpl.STYLE_ACPL, (0, 1))
        tidy, wild = np.array(list(curve.style.values()))[FAMILY_OF_POOL[pool]].T
        variance = noise + (tidy + (wild - tidy) * wildness) ** 2
        misfit = weight @ surprise(value + curve.few_games_dip * noise - expected, variance)
        steps, offsets, stretches = numbers[1:7], numbers[7:16], numbers[16:25]
        # Pools with few games keep near the reference's stretch, and the curve keeps smooth.
        restraint = 5 * np.sum(np.diff(steps) ** 2) + 0.5 * np.sum(offsets**2) + 20 * np.sum(stretches**2)
        restraint += (numbers[26] + 1) ** 2 + 30 * np.var(numbers[30:])
        return float((misfit + restraint) / weight.sum())

    start = np.array([4.6, *[-2.0] * 6, *[0.0] * 18, 0.5, -1.0, -3.0, 0.0, 0.5, *[-2.5] * 2 * len(FAMILIES)])
    curve = _curve(minimize(loss, start, method="BFGS", options={"gtol": 1e-6}).x)
    in_bags = games[len(usable) :]
    spread = fit_spread([curve.scatter(bag) for bag in in_bags], [len(bag) - 1 for bag in in_bags])
    tidy, wild = curve.style["chesscom"]
    return replace(curve, spread_games=spread, style={**curve.style, "chesscom": [tidy, wild * _BEGINNERS_MARGIN]})


def surprise(miss: Array, variance: Array) -> Array:
    """By Student's t with twelve degrees: a few labels are far off, as those of new accounts are."""
    return np.asarray(6.5 * np.log1p(miss**2 / variance / 10) + np.log(variance) / 2)


def fit_spread(scatters: Sequence[float], freedoms: Sequence[int]) -> float:
    """How many games the common variance is worth against a player's own spread (an inverse-gamma prior)."""
    scatter, freedom = np.array(scatters), np.array(freedoms)

    def loss(games: float) -> float:
        total = (games + freedom) / 2
        each = gammaln(total) - total * np.log(games + scatter)
        return -float(np.sum(each + games / 2 * np.log(games) - gammaln(games / 2)))

    return float(minimize_scalar(loss, bounds=(4, 200), method="bounded").x)


def _curve(numbers: Array) -> Curve:
    """Any numbers give a falling curve and positive variances."""
    values = numbers[0] - np.append(0, np.exp(numbers[1:7]).cumsum())
    free = np.arange(len(POOLS)) != _HOME
    offsets = levels.CENTRE[_HOME] + 400 * numbers[7:16] * free
    stretches = levels.UNIT[_HOME] * np.exp(numbers[16:25] * free)
    pace, bend, game_variance, move_variance, dip, *styles = numbers[25:].tolist()
    return Curve(
        anchors={"ratings": list(ANCHORS), "acpl": (np.exp(values) - acpl.PAD).tolist()},
        pools={pool.value: [float(offsets[i]), float(stretches[i])] for i, pool in enumerate(POOLS)},
        pace_points=400 * pace,
        pace_bend=float(np.exp(bend)),
        game_variance=float(np.exp(game_variance)),
        move_variance=float(np.exp(move_variance)),
        few_games_dip=dip,
        style=dict(zip(FAMILIES, np.exp(styles).reshape(-1, 2).tolist(), strict=True)),
        spread_games=200.0,
    )
