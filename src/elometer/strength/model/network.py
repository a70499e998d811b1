"""Reads one side of a game, and gives a likelihood for the player's level: for the whole game and for each phase."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from elometer.board.bitboards import compiled
from elometer.strength.model import book, policy
from elometer.strength.model.candidates import PIECE_SQUARES
from elometer.strength.model.inputs import CLOCK_WIDTH, CONTEXT_WIDTH, PHASES, TRAIT_SIZES, TRAIT_WIDTH, Inputs
from elometer.strength.model.layers import ZERO, Singles, Weights, linear, product, relu, require
from elometer.strength.model.positions import MOST_MOVES

MOVE_WIDTH = TRAIT_WIDTH + policy.WIDTH + CLOCK_WIDTH + book.WIDTH
LOG_PRECISIONS = (-6, 3)  # an output is held within these
_PHASES = len(PHASES)
_LOG_COUNTS = np.log1p(np.arange(MOST_MOVES + 1, dtype=np.float32)) / 2


def stack(members: Sequence[Weights]) -> Weights:
    """An ensemble as one network: every array has a first axis for the members, and a bias is a row."""
    for own in members:
        wide, memory, narrow = (len(own[f"{name}.weight"]) for name in ("move", "memory", "narrow"))
        require(own, move=(wide, MOVE_WIDTH), many=(2, len(own["whole.weight"]) + (_PHASES + 1) * narrow))
        require(own, context=(wide, CONTEXT_WIDTH), squares=(2 * PIECE_SQUARES, wide), neighbours=(narrow, 2 * memory))
    return {name: np.stack([np.atleast_2d(member[name]) for member in members]) for name in members[0]}


class Outputs(NamedTuple):
    """For one side, or with a first axis for many. A level and a pace come out halved."""

    whole: Singles  # the level, its log-precision, the lead over the opponent in 400 points, and the pace
    many: Singles  # what to add to the level when the player has many games; and that again, times the `gate`
    phases: Singles  # a row for each: the level and its log-precision


def gate(whole: Singles) -> Singles:
    """From -1 for a beginner's game to 1 for a master's, whose strength shows in other things."""
    return np.tanh((2 * whole[..., :1] - 0.5) / 1.5)


def read(weights: Weights, inputs: Inputs) -> Outputs:
    """A `stack`'s mean outputs."""
    own, context = inputs.moves, inputs.context[None]
    known = np.zeros((len(own.phase), book.WIDTH), np.float32)
    known[: len(inputs.book)] = inputs.book
    moves = np.concatenate([own.traits / TRAIT_SIZES, own.choice, inputs.clock, known], axis=1)
    wide, shift = product(weights, "move", moves), product(weights, "context", context)
    _add_squares(wide, weights["move.bias"], shift, own.squares, weights["squares.weight"])
    memory = linear(weights, "memory", wide)
    members, count, width = memory.shape
    neighbours = np.zeros((members, count, 2 * width), np.float32)
    neighbours[:, 1:, :width], neighbours[:, :-1, width:] = memory[:, :-1], memory[:, 1:]
    narrow, shift = product(weights, "narrow", wide), product(weights, "neighbours", neighbours)

    width = narrow.shape[2]
    whole = np.zeros((members, 1, (_PHASES + 1) * width + CONTEXT_WIDTH + 2), np.float32)
    phases = np.zeros((members, _PHASES, 2 * width + _PHASES + 1 + CONTEXT_WIDTH), np.float32)
    _pool(narrow, weights["narrow.bias"], shift, own.phase, inputs.ending, context, whole, phases)
    hidden = relu(linear(weights, "whole", whole))
    outputs = [
        linear(weights, "whole_out", hidden),
        linear(weights, "many", np.concatenate([hidden, whole[:, :, : (_PHASES + 1) * width]], axis=2)),
        linear(weights, "phase_out", relu(linear(weights, "phase", phases))).reshape(members, 1, -1),
    ]
    mean = np.add.reduce(np.concatenate(outputs, axis=2))[0] / members
    return Outputs(mean[:4], mean[4:6], mean[6:].reshape(_PHASES, 2))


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
    ending: Singles,
    context: Singles,
    whole: Singles,
    phases: Singles,
) -> None:
    """Sums the moves by phase, into the inputs of the last layers: `whole` and `phases`, which come as zeros."""
    members, count, width = narrow.shape
    two, twelve = np.float32(2), np.float32(12)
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
        means[-2], means[-1] = ending[0], ending[1]
