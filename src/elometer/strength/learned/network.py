"""Reads one side of a game, and gives a likelihood for the player's level: for the whole game and for each phase."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from elometer.games.bitboards import compiled
from elometer.ratings.scales import POOLS, Scale
from elometer.strength.learned.candidates import PIECE_SQUARES
from elometer.strength.learned.inputs import CLOCK_WIDTH, ENGINE_WIDTH, PHASES, TRAIT_SIZES, Inputs
from elometer.strength.learned.layers import ZERO, Singles, Weights, linear, product, relu, require
from elometer.strength.learned.positions import MOST_MOVES

# For each pool: itself, and who keeps its ratings.
POOL_MARKS = np.hstack([np.eye(len(POOLS)), [[p.family == f for f in ("lichess", "chesscom", "fide")] for p in POOLS]])
CONTEXT_WIDTH = POOL_MARKS.shape[1] + 4  # then whether the ratings are old, and three numbers for the time control
LOG_PRECISIONS = (-6, 3)  # an output is held within these
_CONTEXTS = dict(zip(POOLS, np.pad(POOL_MARKS, ((0, 0), (0, 4))).astype(np.float32), strict=True))
_PHASES = len(PHASES)
_LOG_COUNTS = np.log1p(np.arange(MOST_MOVES + 1, dtype=np.float32)) / 2


def stack(members: Sequence[Weights]) -> Weights:
    """An ensemble as one network: every array has a first axis for the members, and a bias is a row."""
    for own in members:
        wide, memory, narrow = (len(own[f"{name}.weight"]) for name in ("move", "memory", "narrow"))
        require(own, context=(wide, CONTEXT_WIDTH), squares=(2 * PIECE_SQUARES, wide), neighbours=(narrow, 2 * memory))
    return {name: np.stack([np.atleast_2d(member[name]) for member in members]) for name in members[0]}


def read(weights: Weights, inputs: Inputs, engine: NDArray[np.float16], pool: Scale) -> tuple[Singles, Singles]:
    """A `stack`'s mean outputs for the whole game, and a row for each phase: half the level and its log-precision.

    The whole game has two more: the player's lead over the opponent, in units of 400 points, and what to add to
    the level when the player has many games.
    """
    context = _CONTEXTS[pool][None].copy()
    context[0, -3:] = inputs.game[:3]
    moves = np.concatenate([inputs.traits / TRAIT_SIZES, inputs.choice, inputs.clock, engine], axis=1)
    wide, shift = product(weights, "move", moves), product(weights, "context", context)
    _add_squares(wide, weights["move.bias"], shift, inputs.squares, weights["squares.weight"])
    memory = linear(weights, "memory", wide)
    members, count, width = memory.shape
    neighbours = np.zeros((members, count, 2 * width), np.float32)
    neighbours[:, 1:, :width], neighbours[:, :-1, width:] = memory[:, :-1], memory[:, 1:]
    narrow, shift = product(weights, "narrow", wide), product(weights, "neighbours", neighbours)

    width = narrow.shape[2]
    whole = np.zeros((members, 1, (_PHASES + 1) * width + CONTEXT_WIDTH + 4), np.float32)
    phases = np.zeros((members, _PHASES, 2 * width + _PHASES + 1 + CONTEXT_WIDTH), np.float32)
    _pool(narrow, weights["narrow.bias"], shift, inputs.phase, moves, inputs.game, context, whole, phases)
    hidden = relu(linear(weights, "whole", whole))
    outputs = [
        linear(weights, "whole_out", hidden),
        linear(weights, "many", np.concatenate([hidden, whole[:, :, : (_PHASES + 1) * width]], axis=2)),
        linear(weights, "phase_out", relu(linear(weights, "phase", phases))).reshape(members, 1, -1),
    ]
    mean = np.add.reduce(np.concatenate(outputs, axis=2))[0] / members
    return mean[:4], mean[4:].reshape(_PHASES, 2)


@compiled
def _add_squares(wide: Singles, bias: Singles, context: Singles, squares: NDArray[np.int16], table: Singles) -> None:
    for m in range(len(wide)):
        for i in range(len(squares)):
            origin, target = squares[i, 0], PIECE_SQUARES + squares[i, 1]
            for k in range(wide.shape[2]):
                plain = wide[m, i, k] + bias[m, 0, k] + context[m, 0, k]
                wide[m, i, k] = max(plain + (table[m, origin, k] + table[m, target, k]), ZERO)


@compiled
def _pool(
    narrow: Singles,
    bias: Singles,
    neighbours: Singles,
    phase: NDArray[np.int8],
    moves: Singles,
    game: Singles,
    context: Singles,
    whole: Singles,
    phases: Singles,
) -> None:
    """Sums the moves by phase, into the inputs of the last layers: `whole` and `phases`, which come as zeros."""
    members, count, width = narrow.shape
    two, twelve, timed = np.float32(2), np.float32(12), False
    for i in range(count):
        timed |= moves[i, -ENGINE_WIDTH - CLOCK_WIDTH] != 0
    for m in range(members):
        means = whole[m, 0, _PHASES * width :]
        for p in range(_PHASES):
            sums, shares, rest, own = whole[m, 0, p * width :], phases[m, p, width:], phases[m, p, 2 * width :], 0
            for i in range(count):
                if phase[i] == p:
                    own += 1
                    for k in range(width):
                        sums[k] += max(narrow[m, i, k] + bias[m, 0, k] + neighbours[m, i, k], ZERO)
            for k in range(width):
                means[k] += sums[k]
                shares[k] = two * sums[k] / np.float32(own + 2)
                sums[k] = phases[m, p, k] = sums[k] / twelve
            rest[p], rest[_PHASES] = 1, _LOG_COUNTS[own]
            for k in range(CONTEXT_WIDTH):
                rest[_PHASES + 1 + k] = means[width + k] = context[0, k]
        for k in range(width):
            means[k] = two * (means[k] / np.float32(count + 2))
        means[-4], means[-3], means[-2], means[-1] = game[3], game[4], timed, moves[0, -ENGINE_WIDTH]
