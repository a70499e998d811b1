"""Reads one side of a game, and gives a likelihood for the player's level: for the whole game and for each phase."""

import numpy as np
from numpy.typing import NDArray

from elometer.ratings.scales import POOLS, Scale
from elometer.strength.learned.candidates import PIECE_SQUARES
from elometer.strength.learned.inputs import PHASES, TRAIT_SIZES, Inputs
from elometer.strength.learned.policy import Singles, Weights, linear, relu

# For each pool: itself, and who keeps its ratings.
POOL_MARKS = np.hstack([np.eye(len(POOLS)), [[p.family == f for f in ("lichess", "chesscom", "fide")] for p in POOLS]])
CONTEXT_WIDTH = POOL_MARKS.shape[1] + 4  # then whether the ratings are old, and three numbers for the time control


def read(weights: Weights, inputs: Inputs, engine: NDArray[np.float16], pool: Scale) -> tuple[Singles, Singles]:
    """The whole game's outputs, and a row for each phase: half the level and the log of its precision.

    The whole game has two more: the player's lead over the opponent, in units of 400 points, and what to add to
    the level when the player has many games.
    """
    context = np.hstack([POOL_MARKS[POOLS.index(pool)], 0, inputs.game[:3]], dtype=np.float32)
    moves = np.hstack([inputs.traits / TRAIT_SIZES, inputs.choice, inputs.clock, engine], dtype=np.float32)
    wide = linear(weights, "move", moves) + linear(weights, "context", context)
    wide = relu(wide + weights["squares.weight"][inputs.squares + np.array([0, PIECE_SQUARES])].sum(axis=1))
    memory = linear(weights, "memory", wide)
    blank = np.zeros_like(memory[:1])
    neighbours = np.hstack([np.vstack([blank, memory[:-1]]), np.vstack([memory[1:], blank])])
    narrow = relu(linear(weights, "narrow", wide) + linear(weights, "neighbours", neighbours))

    member = (inputs.phase == np.arange(len(PHASES))[:, None]).astype(np.float32)
    sums, counts = member @ narrow, member.sum(axis=1, keepdims=True)
    mean = sums.sum(axis=0) / (counts.sum() + 2)
    facts = (*inputs.game[3:], inputs.clock[:, 0].any(), engine[0, 0])
    whole = np.hstack([sums.ravel() / 12, 2 * mean, context, facts], dtype=np.float32)
    marks = [np.eye(len(PHASES)), np.log1p(counts) / 2, np.tile(context, (len(PHASES), 1))]
    phases = np.hstack([sums / 12, 2 * sums / (counts + 2), *marks], dtype=np.float32)
    hidden = relu(linear(weights, "whole", whole))
    many = linear(weights, "many", np.hstack([hidden, whole[: sums.size + mean.size]]))
    return (
        np.hstack([linear(weights, "whole_out", hidden), many]),
        linear(weights, "phase_out", relu(linear(weights, "phase", phases))),
    )
