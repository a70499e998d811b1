"""Measures on the held-out players what the networks' outputs mean, and how far to trust them."""

from dataclasses import replace

import numpy as np
from scipy.optimize import minimize

from elometer.ratings.scales import POOLS
from elometer.strength import calibration, levels
from elometer.strength.calibration import KNOTS, Calibration, Response
from elometer.strength.evidence import CHANNELS, Evidence
from training.curve import fit_spread
from training.dataset import FAMILIES, FAMILY_OF_POOL, Dataset
from training.store import Array

MISMATCH = 400
# The opponent's pull on an estimate, as a share of the player's own, in games between unequal players.
OPPONENT_PULL = 0.15


def lead_weight(data: Dataset, rows: Array, whole: Array) -> float:
    """The positions betray the opponent's strength. Adding this much of the player's lead cancels most of that."""
    apart = np.abs(data.rating[rows] - data.opponent[rows]) >= MISMATCH
    apart &= FAMILY_OF_POOL[data.pool[rows]] == FAMILIES.index("lichess")
    if apart.sum() < 100:
        return 0.0
    rows, whole, pool = rows[apart], whole[apart], data.pool[rows[apart]]
    root = np.sqrt(data.account_weight[rows])[:, None]
    ratings = np.column_stack([data.rating[rows], data.opponent[rows], np.ones(len(rows))])
    outputs = np.column_stack([levels.CENTRE[pool] + levels.UNIT[pool] * 2 * whole[:, 0], 400 * whole[:, 2]])
    own, opponent, _ = np.linalg.lstsq(ratings * root, outputs * root)[0]
    excess = opponent - OPPONENT_PULL * own
    return float(np.clip(-excess[0] / excess[1], 0, 1))


def fit(data: Dataset, evidence: dict[int, Evidence], lead: float) -> Calibration:
    """`evidence` is by row, for held-out sides. Phases and habits are left to `training.explain`."""
    rows = np.array(sorted(evidence))
    responses = {name: _response(data, rows, evidence, column) for column, name in enumerate(CHANNELS)}
    bags = bags_among(data, evidence)
    groups = [[row] for row in rows] + bags
    mean, precision, scatter = np.array([calibration.pooled([evidence[row] for row in own]) for own in groups]).T
    pool = data.pool[[own[0] for own in groups]]
    expected = [responses["whole"].at(data.level[own].mean(), POOLS[p]) for own, p in zip(groups, pool, strict=True)]
    weight = np.array([data.account_weight[own[0]] / 3 if len(own) == 1 else 1 for own in groups])

    def loss(logs: Array) -> float:
        variance = np.exp(logs[0]) / precision + np.exp(2 * logs[1:])[FAMILY_OF_POOL[pool]]
        # Student's t with eight degrees: a few labels are far off, as those of new accounts are.
        misfit = weight @ (4.5 * np.log1p((mean - expected) ** 2 / variance / 6) + np.log(variance) / 2)
        return float((misfit + 10 * np.var(logs[1:]) + (logs[1:].mean() + 1.4) ** 2) / weight.sum())

    noise, *styles = np.exp(minimize(loss, np.array([0, -1.4, -1.4, -1.4]), method="BFGS", tol=1e-8).x).tolist()
    found = Calibration(responses, noise, dict(zip(FAMILIES, styles, strict=True)), 200.0, lead, {}, {})
    return replace(
        found, spread_games=fit_spread((scatter[len(rows) :] / noise).tolist(), [len(bag) - 1 for bag in bags])
    )


def bags_among(data: Dataset, evidence: dict[int, Evidence], least: int = 8) -> list[list[int]]:
    return [own for bag in data.bags if len(own := [row for row in bag.tolist() if row in evidence]) >= least]


def _response(data: Dataset, rows: Array, evidence: dict[int, Evidence], column: int) -> Response:
    """Least squares, each game weighted by its precision as it will be when games are pooled."""
    verdicts = [evidence[row].verdict for row in rows]
    output, precision, moves = np.array([(v.levels[column], v.precisions[column], v.moves[column]) for v in verdicts]).T
    level, pool = data.level[rows], data.pool[rows]
    hats = np.column_stack([np.interp(level, KNOTS, unit) for unit in np.eye(len(KNOTS))])
    own, family = np.eye(len(POOLS))[pool], np.eye(len(FAMILIES))[FAMILY_OF_POOL[pool]]
    blocks = [hats, family, family * level[:, None], own, own * level[:, None]]
    # A pool needs many players to pull away from its family, as the players of one source resemble each other.
    restraint = np.concatenate(
        [np.full(block.shape[1], r) for block, r in zip(blocks, (30, 30, 100, 300, 600), strict=True)]
    )
    terms, weight = np.hstack(blocks), precision * (moves > 0) * data.weight[rows].clip(0, 3)
    solution = np.linalg.solve(terms.T * weight @ terms + np.diag(restraint), terms.T * weight @ (output - level))
    bend, *rest = np.split(solution, np.cumsum([block.shape[1] for block in blocks])[:-1])
    offsets, slopes = rest[0][FAMILY_OF_POOL] + rest[2], 1 + rest[1][FAMILY_OF_POOL] + rest[3]
    return Response(bend.tolist(), {p.value: [float(offsets[i]), float(slopes[i])] for i, p in enumerate(POOLS)})
