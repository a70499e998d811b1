"""Measures how other engine versions and depths differ from the reference, on the same sides."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np
from scipy.optimize import brentq

from elometer.engine.losses import MoveLoss
from elometer.strength.engines import Factors
from elometer.strength.evidence import Evidence
from elometer.strength.methods import Method
from elometer.strength.posterior import believe
from training.dataset import Dataset
from training.searches import Searches
from training.store import Array

GAMES_A_BAG = 10
Judge = Callable[[int, Sequence[MoveLoss], Factors], Evidence]  # for a row of the data


def probe_rows(data: Dataset, searched: Array, count: int, seed: int) -> Array:
    """Held-out sides, ten to a player, in an order whose every beginning spans the levels."""
    done = set(searched.tolist())
    bags = [bag for bag in data.bags if data.held_out[bag[0]] and len(bag) >= GAMES_A_BAG and done.issuperset(bag)]
    level = np.array([data.level[bag].mean() for bag in bags])
    crowding = (np.abs(level[:, None] - level) < 0.4).sum(axis=1)
    order = np.argsort(np.random.default_rng(seed).exponential(size=len(bags)) * crowding)
    rows = [row for place in order for row in bags[place][:GAMES_A_BAG]]
    return np.array(rows[:count] if len(rows) >= count else searched[data.held_out[searched]][:count])


def compare(
    data: Dataset, reference: Searches, other: Searches, judge: Judge, methods: Sequence[Method]
) -> tuple[dict[str, list[float]], dict[str, float]]:
    """The factors that bring the other's scores to the reference's and each method's correction; then its errors."""
    place_of = {row: place for place, row in enumerate(reference.rows.tolist())}
    rows = other.rows.tolist()
    ours, theirs = [reference.losses(place_of[row]) for row in rows], list(map(other.losses, range(len(rows))))
    factors = Factors(
        score=_factor(ours, theirs, lambda move: move.best_cp, 300),
        loss=_factor(ours, theirs, lambda move: None if move.excluded else move.loss, 150),
    )
    pairs = {
        row: (judge(row, a, Factors()), judge(row, b, factors)) for row, a, b in zip(rows, ours, theirs, strict=True)
    }
    pairs = {row: pair for row, pair in pairs.items() if pair[0].counted and pair[1].counted}
    players = [list(own) for _, own in groupby(pairs, data.player.__getitem__)]
    entry, errors = {"factors": list(factors)}, {"players": float(len(players))}
    for method in methods:
        # Player by player, so that the correction holds for many games.
        readings = [[method.read([pairs[row][i] for row in own]) for i in (0, 1)] for own in players]
        level, weight = [data.level[own].mean() for own in players], [a.noise**-0.5 for a, _ in readings]
        slope, shift = np.polyfit(level, [b.value - a.value for a, b in readings], 1, w=weight).tolist()
        entry[method.name] = [shift, slope]
        corrected = replace(method, correction=(shift, slope))
        first, second = (
            np.array(
                [believe(m.readings([pairs[row][i] for row in own]), pairs[own[0]][i].pool).rating for own in players]
            )
            for i, m in enumerate((method, corrected))
        )
        errors[f"{method.name}_error"] = float(np.abs(second - [data.rating[own].mean() for own in players]).mean())
        errors[f"{method.name}_from_reference"] = float(np.abs(second - first).mean())
    return entry, errors


def _factor(
    ours: list[list[MoveLoss]], theirs: list[list[MoveLoss]], of: Callable[[MoveLoss], int | None], size: int
) -> float:
    a, b = (np.abs([x for side in sides for move in side if (x := of(move)) is not None]) for sides in (ours, theirs))
    return float(brentq(lambda factor: np.tanh(b * factor / size).mean() - np.tanh(a / size).mean(), 0.05, 20))
