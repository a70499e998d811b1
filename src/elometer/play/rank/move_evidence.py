"""Puts the judged sides of a group's players into the form that its model takes."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache

import numpy as np

from elometer.notes import Note
from elometer.play.rank.facts import CURVE_RATINGS, NO_MOVES, Moves
from elometer.scales import conversion
from elometer.scales.scale import Scale
from elometer.strength import caveats, levels
from elometer.strength.evidence import JudgedSide
from elometer.strength.levels import Floats
from elometer.strength.methods import Method
from elometer.strength.trajectory import PoolGames, Trajectory, by_pool


def move_evidence(
    players: Iterable[Sequence[JudgedSide]], method: Method, scale: Scale, shift: float = 0.0
) -> tuple[Moves, list[Note]]:
    """Each side's `index` is its game's place. The notes are the caveats that hold for most of the players.

    Games over the board are read `shift` levels higher.
    """
    kinds: dict[object, list[tuple[PoolGames, float, float]]] = {}
    counts, notes, judged = Counter[str](), dict[str, Note](), 0
    for groups in filter(None, (by_pool(sides, method) for sides in players)):
        found, judged = list(caveats.find(Trajectory(groups), method)), judged + 1
        own, common = (math.hypot(*(c.levels for c in found if c.unfair == unfair)) for unfair in (True, False))
        notes |= {caveat.note.kind: caveat.note for caveat in found if caveat.levels}
        counts.update(caveat.note.kind for caveat in found)
        for group in groups:
            kinds.setdefault((group.pools, group.games[0].setting), []).append((group, own, common))
    rows, curves, shared, said = (
        [],
        dict[tuple[Callable[[Floats], Floats], Scale], int](),
        [],
        [notes[kind] for kind in notes if 2 * counts[kind] > judged],
    )
    for kind, members in enumerate(kinds.values()):
        choice, doubt = _pool([group for group, _, _ in members], scale)
        shared.append(math.hypot(doubt, float(np.mean([common for _, _, common in members]))))
        if len(pools := members[0][0].pools) > 1:
            said.append(Note("rank.unknown-pool", scale=pools[choice].label))
        for group, own, _ in members:
            pooled, (values, weights) = group.pooled[choice], method.values(group.games)
            curve, total = curves.setdefault((pooled.expected, pooled.pool), len(curves)), sum(weights) * pooled.noise
            raised = shift * (pooled.pool is Scale.FIDE)
            rows += [
                (
                    2 * side.index + (not side.white),
                    value + raised,
                    weight / total,
                    math.hypot(pooled.style, own),
                    curve,
                    kind,
                )
                for side, value, weight in zip(group.sides, values, weights, strict=True)
            ]
    if not rows:
        return NO_MOVES, []
    table = np.array([expected(_ratings_in(pool, scale)) for expected, pool in curves])
    return Moves(*map(np.array, zip(*rows, strict=True)), table, np.array(shared)), said  # type: ignore[call-arg]


def _pool(groups: Sequence[PoolGames], scale: Scale) -> tuple[int, float]:
    """The place of the likeliest pool for all of them, and by how many levels that and its translation may err."""
    pools, chances = groups[0].pools, np.mean([group.chances for group in groups], axis=0)
    means, choice = np.mean([group.beliefs for group in groups], axis=0)[:, 0], int(chances.argmax())
    pool = pools[choice]
    there = np.array([conversion.translate(mean, other, pool) for mean, other in zip(means, pools, strict=True)])
    error = conversion.carry_one(conversion.translate(means[choice], pool, scale), scale, pool)[3]
    return choice, math.sqrt(chances @ (there - means[choice]) ** 2 + error**2) / levels.unit(pool)


@cache
def _ratings_in(pool: Scale, scale: Scale) -> Floats:
    return np.array([conversion.translate(rating, scale, pool) for rating in CURVE_RATINGS.tolist()])
