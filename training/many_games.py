"""Fits what to add to each game's level when a player has many games.

One game is best read with everything that goes with strength, style included. Over many games the luck averages
out and the style does not, so openings and clock habits deserve less weight, and errors more.
"""

import numpy as np

from elometer.scales.scale import POOLS
from elometer.strength import levels
from elometer.strength.model.network import LOG_PRECISIONS, gate
from training import network, store
from training.dataset import FIDE, MASTER, MISMATCH, OPPONENT_PULL
from training.features import Features, MaskedSides
from training.store import Array, Arrays

RESTRAINTS = (3.0, 8.0)  # of the plain weights, and of the gated ones
_AGAIN = 0.3
MOST_MISMATCHED, MOST_BOARD_BAGS = 15_000, 4000


def fit(member: network.Network, features: Features) -> Arrays:
    """A ridge regression on the bags that were fitted on, forbidden to lean more on the opponent's strength."""
    data, dice = features.data, np.random.default_rng(0)
    bags = [bag for bag in data.bags if not data.held_out[bag[0]]]
    kept = MOST_BOARD_BAGS / (1 + sum(data.pool[bag[0]] == FIDE for bag in bags))
    bags = [bag for bag in bags if data.pool[bag[0]] != FIDE or data.level[bag[0]] > 2 * MASTER or dice.random() < kept]
    apart = (np.abs(data.rating - data.opponent) >= MISMATCH) & ~data.held_out & (data.pool != FIDE)
    unequal = dice.permutation(np.flatnonzero(apart))[:MOST_MISMATCHED]
    width = member.whole.out_features + 4 * member.settings.narrow
    if len(bags) < 200 or len(unequal) < 200:
        return {"many.weight": np.zeros((2, width), np.float32), "many.bias": np.zeros(2, np.float32)}
    pools = np.eye(len(POOLS))[data.pool]
    both = np.column_stack([data.level, levels.level_of(data.opponent, data.pool), pools])[unequal]

    def read(shown: MaskedSides) -> tuple[Array, Array]:
        whole, _, summaries = network.outputs(member, features, shown)
        return whole, np.hstack([summaries, summaries * gate(whole)])

    player, opponent = np.linalg.lstsq(both, read(MaskedSides.plain(data, unequal))[1])[0][:2]
    opponents_mark = opponent - OPPONENT_PULL * player

    # Some bags come a second time, cut short or without clocks, and must read the same.
    whole_bags = len(bags)
    bags += [bag for bag in bags if dice.random() < _AGAIN]
    again = np.arange(len(bags)) >= whole_bags
    is_cut = again & (dice.random(len(bags)) < 0.7)
    moves = np.where(is_cut, dice.integers(12, 30, len(bags)), 10_000)
    lengths = np.array([len(bag) for bag in bags])
    rows, firsts = np.concatenate(bags), store.starts(lengths)[:-1]
    shown = MaskedSides.plain(data, rows).but(moves=moves.repeat(lengths), clocks=(is_cut | ~again).repeat(lengths))
    whole, summaries = read(shown)
    precision = np.exp(whole[:, 1:2].clip(*LOG_PRECISIONS)).astype(np.float64)

    def pooled(values: Array) -> Array:
        return np.asarray(np.add.reduceat(values * precision, firsts) / np.add.reduceat(precision, firsts))

    means = pooled(summaries)
    terms = np.hstack([means, pooled(2 * whole[:, :1]), pools[rows[firsts]]])
    weight = np.array([data.weight[bag].mean().clip(0.3, 3) for bag in bags]) * lengths / 20 / (1 + again)
    restraint = np.eye(terms.shape[1]) * 1e-3
    restraint[: 2 * width, : 2 * width] = np.diag(np.repeat(RESTRAINTS, width)) + 1e6 * np.outer(
        opponents_mark, opponents_mark
    )
    truth = pooled(data.level[rows, None])[:, 0]
    solution = np.linalg.solve(terms.T * weight @ terms + restraint, terms.T * weight @ truth)
    # The level itself is unrestrained, and is a sum over the summary's first part.
    weights, of_level = solution[: 2 * width], 2 * member.whole_out.weight[0].detach().numpy()
    weights[: len(of_level)] += (solution[2 * width] - 1) * of_level
    return {
        "many.weight": weights.reshape(2, width).astype(np.float32),
        "many.bias": np.array([-(means @ weights).mean(), 0], np.float32),
    }
