"""Fits what to add to each game's level when a player has many games.

One game is best read with everything that goes with strength, style included. Over many games the luck averages
out and the style does not, so openings and clock habits deserve less weight, and errors more.
"""

import numpy as np

from elometer.ratings.scales import POOLS
from elometer.strength.learned.network import LOG_PRECISIONS
from training import network, store
from training.dataset import MISMATCH, Dataset
from training.features import Features
from training.store import Array, Arrays

RESTRAINT = 3.0
MOST_MISMATCHED = 15_000


def fit(member: network.Network, data: Dataset, features: Features) -> Arrays:
    """A ridge regression on the bags that were fitted on, forbidden to lean on the opponent's strength."""
    bags = [bag for bag in data.bags if not data.unseen[bag[0]]]
    apart = (np.abs(data.rating - data.opponent) >= MISMATCH) & ~data.unseen
    unequal = np.random.default_rng(0).permutation(np.flatnonzero(apart))[:MOST_MISMATCHED]
    width = member.whole.out_features + 4 * member.settings.narrow
    if len(bags) < 200 or len(unequal) < 200:
        return {"many.weight": np.zeros((1, width), np.float32), "many.bias": np.zeros(1, np.float32)}
    summaries = network.outputs(member, data, features, unequal, engine=False)[2]
    ratings = np.column_stack(
        [data.opponent[unequal] / 400, data.level[unequal], np.eye(len(POOLS))[data.pool[unequal]]]
    )
    opponents_mark = np.linalg.lstsq(ratings, summaries)[0][0]

    rows, firsts = np.concatenate(bags), store.starts(np.array([len(bag) for bag in bags]))[:-1]
    whole, _, summaries = network.outputs(member, data, features, rows, engine=False)
    precision = np.exp(whole[:, 1:2].clip(*LOG_PRECISIONS)).astype(np.float64)

    def pooled(values: Array) -> Array:
        return np.asarray(np.add.reduceat(values * precision, firsts) / np.add.reduceat(precision, firsts))

    means = pooled(summaries)
    terms = np.hstack([means, pooled(2 * whole[:, :1]), np.eye(len(POOLS))[data.pool[rows[firsts]]]])
    weight = np.array([data.weight[bag].mean().clip(0.3, 3) * len(bag) / 20 for bag in bags])
    restraint = np.eye(terms.shape[1]) * 1e-3
    restraint[:width, :width] = RESTRAINT * np.eye(width) + 1e6 * np.outer(opponents_mark, opponents_mark)
    solution = np.linalg.solve(terms.T * weight @ terms + restraint, terms.T * weight @ pooled(data.level[rows, None]))[
        :, 0
    ]
    weights = solution[:width] / max(solution[width], 0.5)
    return {
        "many.weight": weights[None].astype(np.float32),
        "many.bias": np.array([-(means @ weights).mean()], np.float32),
    }
