"""Fits, on held-out players, what is added to the networks' levels: the player's lead, and the engine's scores."""

from collections.abc import Sequence

import numpy as np

from elometer.strength import levels
from elometer.strength.evidence import CHANNELS
from elometer.strength.model import scores
from elometer.strength.model.scores import SCORE_TERMS
from training.dataset import FAMILIES, FIDE, MISMATCH, OPPONENT_PULL, Dataset, counts, mismatch_weight
from training.samples import POOL_COLUMNS, Sample, pooled
from training.store import Array

LEAST = 100  # sides or bags, below which nothing is added
_RESTRAINT_ALONE, _RESTRAINT_MANY = 0.1, 0.07  # for each unit of weight


def lead_weight(data: Dataset, rows: Array, whole: Array) -> float:
    """The positions betray the opponent's strength. Adding this much of the player's lead cancels most of that."""
    apart = np.abs(data.rating[rows] - data.opponent[rows]) >= MISMATCH
    apart &= data.family[rows] == FAMILIES.index("lichess")
    if apart.sum() < LEAST:
        return 0.0
    rows, whole, pool = rows[apart], whole[apart], data.pool[rows[apart]]
    root = counts(data.player[rows])[:, None] ** -0.4
    ratings = np.column_stack([data.rating[rows], data.opponent[rows], np.ones(len(rows))])
    outputs = np.column_stack(
        [levels.CENTRE[pool] + levels.UNIT[pool] * 2 * whole[:, 0], levels.UNIT[pool] * whole[:, 2]]
    )
    player, opponent, _ = np.linalg.lstsq(ratings * root, outputs * root)[0]
    excess = opponent - OPPONENT_PULL * player
    return float(np.clip(-excess[0] / excess[1], 0, 1))


def score_weights(samples: Sequence[Sample], terms: Sequence[Array]) -> Array:
    """A row for each channel. What the scores hold beyond what the networks knew is set against the true level,
    in single games for the first channels and in bags for the last. Only the first sample's sides are whole.
    """
    sample, weights = samples[0], np.zeros((len(CHANNELS), scores.WIDTH))
    if len(sample.bags) < LEAST:
        return weights
    every = np.concatenate(terms)
    foreseen = np.linalg.lstsq(every[:, SCORE_TERMS:], every[:, :SCORE_TERMS], rcond=1e-6)[0]
    surprise = np.vstack([np.eye(SCORE_TERMS), -foreseen])
    surprise /= (every @ surprise).std(axis=0) + 1e-3
    surprises, pools = terms[0] @ surprise, POOL_COLUMNS[sample.shown.pool]

    # The scores tell who stood better, and so betray the opponent too.
    data, rows = sample.data, sample.shown.rows
    both = np.column_stack([sample.shown.level, levels.level_of(data.opponent[rows], sample.shown.pool), pools])
    root = mismatch_weight(data.rating - data.opponent)[rows, None] ** 0.5 * (sample.shown.pool != FIDE)[:, None]
    own_mark, opponent = np.linalg.lstsq(both * root, surprises * root)[0][:2]
    opponents_mark = opponent - OPPONENT_PULL * own_mark

    def solve(columns: Array, truth: Array, weight: Array, restraint: float) -> Array:
        """The first column after the surprises is the level."""
        ridge = np.where(np.arange(columns.shape[1]) < SCORE_TERMS, restraint * weight.sum(), 1e-6)
        mark = np.pad(opponents_mark, (0, len(ridge) - SCORE_TERMS))
        restraints = np.diag(ridge) + 1e7 * np.outer(mark, mark)
        solution = np.linalg.solve(columns.T * weight @ columns + restraints, columns.T * weight @ truth)
        return np.asarray(surprise @ solution[:SCORE_TERMS] / max(solution[SCORE_TERMS], 0.5))

    def evened(among: Array, weight: Array) -> Array:
        """Each family counts alike."""
        return np.asarray(1000 * weight / np.bincount(data.family[among], weight)[data.family[among]])

    trust = sample.precisions[:, :1] / (sample.precisions[:, :1] + 1)
    alone = np.hstack([surprises * trust, sample.levels[:, :1] * trust, trust, pools])
    weights[:-1] = solve(alone, sample.shown.level, evened(rows, counts(data.player[rows]) ** -0.7), _RESTRAINT_ALONE)
    bags = pooled(
        sample, np.hstack([surprises, sample.levels[:, -1:], pools, sample.shown.level[:, None]]), sample.bags
    )
    lengths, firsts = np.array([(len(bag), rows[bag[0]]) for bag in sample.bags]).T
    weights[-1] = solve(bags[:, :-1], bags[:, -1], evened(firsts, lengths), _RESTRAINT_MANY)
    return weights
