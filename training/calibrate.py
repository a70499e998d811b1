"""Measures on the held-out players what the networks' outputs mean, and how far to trust them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize

from elometer.scales.scale import POOLS
from elometer.strength import calibration
from elometer.strength.calibration import KNOTS, STYLE_LEVELS, Calibration, Response, Setting, Speed
from elometer.strength.evidence import CHANNELS
from elometer.strength.posterior import many_share
from training.curve import fit_spread, surprise
from training.dataset import FAMILIES, FAMILY_OF_POOL, counts, mismatch_weight
from training.samples import POOL_COLUMNS, Sample, pooled
from training.store import Array

Samples = Mapping[str, Sequence[Sample]]  # by setting
MOST_SINGLES = 20_000  # of a sample, for the variances
_OTHER_VIEWS = 0.3  # the weight of a setting's further samples


class Groups(NamedTuple):
    """Single games and bags, pooled as the product pools them."""

    pool: Array
    games: Array
    level: Array
    mean: Array
    precision: Array
    moves: Array
    scatter: Array
    weight: Array


def fit(samples: Samples, restrained: bool = True) -> Calibration:
    """Phases and habits are left to `training.explain`. Two fits that are to be compared need little restraint."""
    settings, thinness, spread = {}, None, 200.0
    for name, some in samples.items():
        responses = {channel: _response(some, column, restrained) for column, channel in enumerate(CHANNELS)}
        groups = Groups(*map(np.concatenate, zip(*(_groups(each, i) for i, each in enumerate(some)), strict=True)))
        noise, style, thinness = _variances(groups, responses, thinness)
        settings[name] = Setting(responses, noise, style)
        if name == "placed":
            bags, many = groups.games > 1, np.array([noise[pool.family][1] for pool in POOLS])[groups.pool]
            spread = fit_spread((groups.scatter / many)[bags].tolist(), (groups.games[bags] - 1).tolist())
    return Calibration(settings, _speed(samples["untimed"][0]), thinness or [], spread, {}, {})


def moved(whole: Calibration, before: Calibration, after: Calibration) -> Calibration:
    """Few sides are searched. So `best` has the calibration of `instant` on all the sides, moved as the engine
    moves it on those.
    """

    def each(how: Callable[[Array, Array, Array], Array], *tables: Mapping[str, Any]) -> dict[str, Any]:
        return {key: how(*(np.array(table[key]) for table in tables)).tolist() for key in tables[0]}

    def add(a: Array, b: Array, c: Array) -> Array:
        return np.asarray(a + c - b)

    def scale(a: Array, b: Array, c: Array) -> Array:
        return np.asarray(a * np.mean(c / b))

    def setting(*three: Setting) -> Setting:
        responses, noise, style = zip(*three, strict=True)
        lines = {
            channel: Response(
                *(each(add, *(getattr(r[channel], part) for r in responses)) for part in ("bends", "pools"))
            )
            for channel in CHANNELS
        }
        return Setting(lines, each(lambda a, b, c: a * c / b, *noise), each(scale, *style))

    fits = (whole, before, after)
    return replace(whole, settings={name: setting(*(each.settings[name] for each in fits)) for name in whole.settings})


def _response(samples: Sequence[Sample], column: int, restrained: bool) -> Response:
    """Least squares, each game weighted by its precision as it will be when games are pooled."""
    level, pool = (np.concatenate([getattr(sample.shown, name) for sample in samples]) for name in ("level", "pool"))
    whole, output = np.concatenate([sample.levels[:, [0, column]] for sample in samples]).T
    weight = np.concatenate(
        [
            sample.precisions[:, column]
            * (sample.moves[:, column] > 0)
            * sample.weight
            * (_OTHER_VIEWS if place else 1)
            for place, sample in enumerate(samples)
        ]
    )
    hats = np.column_stack([np.interp(level, KNOTS, unit) for unit in np.eye(len(KNOTS))])
    in_pool, family = POOL_COLUMNS[pool], np.eye(len(FAMILIES))[FAMILY_OF_POOL[pool]]
    bends = [(marks[:, :, None] * hats[:, None]).reshape(len(level), -1) for marks in (family, in_pool)]
    blocks = [*bends, family, family * level[:, None], in_pool, in_pool * level[:, None]]
    sizes, terms = [block.shape[1] for block in blocks], np.hstack(blocks)
    kinks = np.kron(np.eye(len(FAMILIES) + len(POOLS)), np.diff(np.eye(len(KNOTS)), 2, axis=0))
    kinks = np.pad(kinks, ((0, 0), (0, sum(sizes[2:]))))
    normal = terms.T * weight @ terms + 40 * kinks.T @ kinks

    def solve(target: Array, restraints: Sequence[float]) -> Array:
        return np.linalg.solve(normal + np.diag(np.repeat(restraints, sizes)), terms.T * weight @ target)

    # A pool needs many players to pull away from its family, as the players of one source resemble each other.
    # How a channel differs from the whole game's is far surer.
    firm, light = (6, 40, 10, 30, 100, 300), (6, 30, 1, 3, 3, 30)
    solution = solve(whole - level, firm if restrained else light) + solve(output - whole, light)
    shared, bend, *rest = np.split(solution, np.cumsum(sizes)[:-1])
    bend = bend.reshape(len(POOLS), -1) + shared.reshape(len(FAMILIES), -1)[FAMILY_OF_POOL]
    offsets, slopes = rest[0][FAMILY_OF_POOL] + rest[2], 1 + rest[1][FAMILY_OF_POOL] + rest[3]
    return Response(
        {p.value: bend[i].tolist() for i, p in enumerate(POOLS)},
        {p.value: [float(offsets[i]), float(slopes[i])] for i, p in enumerate(POOLS)},
    )


def _groups(sample: Sample, place: int) -> Groups:
    data, rows = sample.data, sample.shown.rows
    singles = np.random.default_rng(0).permutation(len(rows))[:MOST_SINGLES]
    groups = [*singles[:, None], *sample.bags]
    first, games = np.array([group[0] for group in groups]), np.array(list(map(len, groups)))
    share = np.array(list(map(many_share, games.tolist())))
    alone, many = sample.levels[:, 0], sample.levels[:, -1]
    a, b, aa, ab, bb = pooled(sample, np.column_stack([alone, many, alone**2, alone * many, many**2]), groups).T
    mean = (1 - share) * a + share * b
    square = (1 - share) ** 2 * aa + 2 * share * (1 - share) * ab + share**2 * bb
    level, precision = np.array([(sample.shown.level[g].mean(), sample.precisions[g, 0].sum()) for g in groups]).T
    moves = np.array([sample.moves[group, 0].sum() for group in groups])
    # As in training, games between unequal players weigh more: the range must hold for them too.
    weight = sample.weight[first] * mismatch_weight(data.rating - data.opponent)[rows[first]] / 10
    weight[games > 1] = data.recency[rows[first[games > 1]]] * counts(data.player[rows[first[games > 1]]]) ** -0.7
    weight *= _OTHER_VIEWS if place else 1
    return Groups(
        sample.shown.pool[first], games, level, mean, precision, moves, precision * (square - mean**2), weight
    )


def _variances(
    groups: Groups, responses: dict[str, Response], thinness: list[float] | None
) -> tuple[dict[str, list[float]], dict[str, list[float]], list[float]]:
    """The noise and the style of each family, and the thinness unless it is given."""
    family, share = FAMILY_OF_POOL[groups.pool], np.array(list(map(many_share, groups.games.tolist())))
    miss = groups.mean.copy()
    for i, pool in enumerate(POOLS):
        members = groups.pool == i
        miss[members] -= calibration.expected(responses, groups.level[members], pool, share[members])
    scatter, freedom = (np.bincount(family, groups.weight * column, 3) for column in (groups.scatter, groups.games - 1))
    many = (scatter + 1) / (freedom + 1)
    hats = np.column_stack([np.interp(groups.mean, STYLE_LEVELS, unit) for unit in np.eye(len(STYLE_LEVELS))])
    thin = np.log(calibration.thin(groups.games, groups.precision, groups.moves))

    def loss(numbers: Array) -> float:
        logs, powers = numbers[:-2].reshape(len(FAMILIES), -1), np.array(thinness or numbers[-2:])
        alone, style = (
            np.exp(logs[:, 0])[family],
            (np.exp(logs[:, 1:])[family] * hats).sum(axis=1) * np.exp(powers @ thin),
        )
        variance = (alone + share * (many[family] - alone)) / groups.precision + style**2
        misfit = groups.weight @ surprise(miss, variance)
        restraint = 15 * np.sum(np.diff(logs[:, 1:]) ** 2) + np.sum((logs[:, 1:] + 1.4) ** 2) + np.sum(logs[:, 0] ** 2)
        return float((misfit + restraint + 5 * np.sum(numbers[-2:] ** 2)) / groups.weight.sum())

    start = np.array([0, *[-1.4] * len(STYLE_LEVELS)] * len(FAMILIES) + [0, 0])
    logs, powers = np.split(minimize(loss, start, method="BFGS", tol=1e-6).x, [-2])
    found = np.exp(logs).reshape(len(FAMILIES), -1).tolist()
    noise = {name: [found[i][0], float(many[i])] for i, name in enumerate(FAMILIES)}
    return (
        noise,
        {name: found[i][1:] for i, name in enumerate(FAMILIES)},
        thinness or powers.tolist(),
    )


def _speed(sample: Sample) -> Speed:
    usual = sample.data.pace[sample.shown.rows].mean()
    terms = np.column_stack([POOL_COLUMNS[sample.shown.pool], sample.levels[:, -1]])
    fit = np.linalg.solve(
        terms.T * sample.weight @ terms + np.eye(terms.shape[1]), terms.T * sample.weight @ (sample.pace - usual)
    )
    misses = sample.pace - usual - terms @ fit
    noise = np.mean([misses[bag].var(ddof=1) for bag in sample.bags] or [misses.var()])
    style = np.sqrt(max(0.01, np.average(misses**2, weights=sample.weight) - noise))
    return Speed(
        dict(zip(map(str, POOLS), (fit[:-1] + usual).tolist(), strict=True)), *map(float, (fit[-1], style, noise))
    )
