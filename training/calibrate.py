"""Measures on the held-out players what the networks' outputs mean, and how far to trust them."""

from collections.abc import Container
from dataclasses import replace
from statistics import fmean

import numpy as np
from scipy.optimize import minimize

from elometer.ratings.scales import POOLS
from elometer.strength import calibration, levels
from elometer.strength.calibration import KNOTS, STYLE_LEVELS, Calibration, Mix, Response
from elometer.strength.evidence import CHANNELS, Evidence
from elometer.strength.posterior import believe
from training.curve import fit_spread
from training.dataset import FAMILIES, FAMILY_OF_POOL, MISMATCH, Dataset, mismatch_weight
from training.store import Array

# The opponent's pull on an estimate, as a share of the player's own, in games between unequal players.
OPPONENT_PULL = 0.12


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


def engine_weight(data: Dataset, rows: Array, whole: Array, plain: Array) -> float:
    """How much more than in one game the engine's part should count in many."""
    place = {row: i for i, row in enumerate(rows.tolist())}
    bags = [[place[row] for row in bag] for bag in bags_among(data, place)]
    if len(bags) < 100:
        return 0.0
    values = np.column_stack([2 * whole[:, 0] + plain[:, 3], 2 * (whole[:, 0] - plain[:, 0]), data.level[rows]])
    means = np.array([np.average(values[bag], axis=0, weights=np.exp(whole[bag, 1])) for bag in bags])
    pools = np.eye(len(POOLS))[data.pool[rows[[bag[0] for bag in bags]]]]
    slope, extra, *_ = np.linalg.lstsq(np.hstack([means[:, :2], pools]), means[:, 2])[0]
    return float(np.clip(extra / slope, -1, 1))


def fit(data: Dataset, evidence: dict[int, Evidence], mix: Mix) -> Calibration:
    """`evidence` is by row, for held-out sides. Phases and habits are left to `training.explain`."""
    rows = np.array(sorted(evidence))
    responses = {name: _response(data, rows, evidence, column) for column, name in enumerate(CHANNELS)}
    found = Calibration(responses, 1.0, 1.0, {}, 200.0, mix, {}, {})
    groups = [[row] for row in rows] + bags_among(data, evidence)
    mean, precision, scatter = np.array([calibration.pooled([evidence[row] for row in own]) for own in groups]).T
    pool, count = data.pool[[own[0] for own in groups]], np.array([len(own) for own in groups])
    expected = [found.expected(data.level[own].mean(), POOLS[data.pool[own[0]]], len(own)) for own in groups]
    weight = np.where(count == 1, data.account_weight[[own[0] for own in groups]] / 10, 1)
    # As in training, games between unequal players weigh more: the range must hold for them too.
    gap = np.array([data.rating[own[0]] - data.opponent[own[0]] for own in groups])
    weight = np.where(count == 1, weight * mismatch_weight(gap), weight)
    many_noise = float((scatter.sum() + 1) / ((count - 1).sum() + 1))

    def loss(logs: Array) -> float:
        low, high = np.exp(logs[1:]).reshape(-1, 2)[FAMILY_OF_POOL[pool]].T
        style = (low + (high - low) * np.interp(mean, STYLE_LEVELS, (0, 1))) ** 2
        variance = np.where(count == 1, np.exp(logs[0]), many_noise) / precision + style
        # Student's t with twelve degrees: a few labels are far off, as those of new accounts are.
        misfit = weight @ (6.5 * np.log1p((mean - expected) ** 2 / variance / 10) + np.log(variance) / 2)
        return float((misfit + 20 * np.var(logs[1:]) + (logs[1:].mean() + 1.4) ** 2) / weight.sum())

    noise, *styles = np.exp(
        minimize(loss, np.array([0] + [-1.4] * 2 * len(FAMILIES)), method="BFGS", tol=1e-8).x
    ).tolist()
    spread = fit_spread((scatter[count > 1] / many_noise).tolist(), (count[count > 1] - 1).tolist())
    style = {family: styles[2 * i : 2 * i + 2] for i, family in enumerate(FAMILIES)}
    return replace(found, noise=noise, many_noise=many_noise, style=style, spread_games=spread)


def accuracy(data: Dataset, evidence: dict[int, Evidence], found: Calibration) -> dict[str, dict[str, float]]:
    """Error and coverage on the held-out players, by family and number of games, to compare settings by."""
    results: dict[str, list[tuple[float, bool]]] = {}
    for bag in bags_among(data, evidence):
        for label, rows in (("1", bag[:1]), ("4", bag[:4]), ("8 to 20", bag)):
            pool, truth = POOLS[data.pool[bag[0]]], data.rating[rows].mean()
            belief = believe([found.reading([evidence[row] for row in rows])], pool)
            results.setdefault(
                f"{pool.family} {'amateurs' if data.level[bag].mean() < 0.8 else 'masters'}, {label}", []
            ).append((belief.rating - truth, belief.low <= truth <= belief.high))
    return {
        name: {"players": len(own), "error": fmean(abs(e) for e, _ in own), "coverage": fmean(c for _, c in own)}
        for name, own in sorted(results.items())
    }


def bags_among(data: Dataset, known: Container[int], least: int = 8) -> list[list[int]]:
    return [own for bag in data.bags if len(own := [row for row in bag.tolist() if row in known]) >= least]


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
