"""Measures how other engine versions and depths differ from the reference, on the same sides."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np
from scipy.optimize import brentq

from elometer.engine.losses import MoveLoss
from elometer.games.model import Side
from elometer.strength.engines import Factors
from elometer.strength.evidence import Evidence
from elometer.strength.methods import Method
from elometer.strength.posterior import believe
from training.dataset import BAG_GAMES, Dataset
from training.searches import Searches
from training.store import Array

Judge = Callable[[Sequence[Side], Sequence[Sequence[MoveLoss]], Factors], list[Evidence]]


def probe_rows(data: Dataset, searched: Array, count: int, seed: int) -> Array:
    """Held-out sides, twenty to a player, in an order whose every beginning spans the levels."""
    done = set(searched.tolist())
    bags = [bag for bag in data.bags if data.held_out[bag[0]] and len(bag) >= BAG_GAMES and done.issuperset(bag)]
    level = np.array([data.level[bag].mean() for bag in bags])
    crowding = (np.abs(level[:, None] - level) < 0.4).sum(axis=1)
    order = np.argsort(np.random.default_rng(seed).exponential(size=len(bags)) * crowding)
    rows = [row for place in order for row in bags[place][:BAG_GAMES]]
    return np.array(rows[:count] if len(rows) >= count else searched[data.held_out[searched]][:count])


def factors(reference: Searches, other: Searches) -> Factors:
    """What brings the other's scores and losses to the size of the reference's."""
    ours, theirs = (list(map(run.of, other.rows)) for run in (reference, other))
    return Factors(
        score=_factor(ours, theirs, lambda move: move.best_cp, 300),
        loss=_factor(ours, theirs, lambda move: None if move.excluded else move.loss, 150),
    )


def compare(
    data: Dataset, reference: Searches, other: Searches, scale: Factors, judge: Judge, method: Method
) -> tuple[list[float], dict[str, float]]:
    """A method's correction, fitted player by player so that it holds for many games; and the errors left after it."""
    rows = other.rows.tolist()
    sides = list(map(data.side, rows))
    both = (judge(sides, list(map(run.of, rows)), fit) for run, fit in ((reference, Factors()), (other, scale)))
    pairs = dict(zip(rows, zip(*both, strict=True), strict=True))
    judged = (row for row, pair in pairs.items() if pair[0].counted and pair[1].counted)
    players = [list(group) for _, group in groupby(judged, data.player.__getitem__)]
    ours, theirs = ([[pairs[row][i] for row in group] for group in players] for i in (0, 1))
    pooled = [
        (method.uncorrected(a, a[0].pool), method.uncorrected(b, b[0].pool)) for a, b in zip(ours, theirs, strict=True)
    ]
    level, weight = [data.level[group].mean() for group in players], [a.noise**-0.5 for a, _ in pooled]
    slope, shift = np.polyfit(level, [b.value - a.value for a, b in pooled], 1, w=weight).tolist()
    first, second = (
        np.array([believe(applied.pool_evidence(games, games[0].pool)).rating for games in everybody])
        for applied, everybody in ((method, ours), (replace(method, correction=(shift, slope)), theirs))
    )
    error = np.abs(second - [data.rating[group].mean() for group in players]).mean()
    return [shift, slope], {
        "players": len(players),
        "error": error,
        "from the reference": np.abs(second - first).mean(),
    }


def _factor(
    ours: list[list[MoveLoss]], theirs: list[list[MoveLoss]], of: Callable[[MoveLoss], int | None], size: int
) -> float:
    a, b = (np.abs([x for side in sides for move in side if (x := of(move)) is not None]) for sides in (ours, theirs))
    return float(brentq(lambda factor: np.tanh(b * factor / size).mean() - np.tanh(a / size).mean(), 0.05, 20))
