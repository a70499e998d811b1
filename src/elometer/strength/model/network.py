"""Reads one side of a game, and gives a likelihood for the player's level: for the whole game and for each phase."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from elometer.strength.evidence import PHASES
from elometer.strength.model import book, policy
from elometer.strength.model.candidates import PIECE_SQUARES
from elometer.strength.model.inputs import CLOCK_WIDTH, CONTEXT_WIDTH, TRAIT_SIZES, TRAIT_WIDTH, Inputs
from elometer.strength.model.layers import Singles, Weights, linear, relu, require

INPUT_WIDTH = TRAIT_WIDTH + policy.WIDTH + CLOCK_WIDTH + book.WIDTH
LOG_PRECISIONS = (-6, 3)  # an output is held within these
_ONE_HOT = np.eye(len(PHASES), dtype=np.float32)


def stack(members: Sequence[Weights]) -> Weights:
    """An ensemble as one network: every array has a first axis for the members, and a bias is a row."""
    for member in members:
        wide, memory, narrow = (len(member[f"{name}.weight"]) for name in ("move", "memory", "narrow"))
        require(member, move=(wide, INPUT_WIDTH), many=(2, len(member["whole.weight"]) + (len(PHASES) + 1) * narrow))
        require(member, context=(wide, CONTEXT_WIDTH), squares=(2 * PIECE_SQUARES, wide))
        require(member, neighbours=(narrow, 2 * memory))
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
    """A `stack`'s mean outputs. Each layer has an axis for the members, one for the moves or phases, and its own."""
    moves, context, squares = inputs.moves, inputs.context[None], weights["squares.weight"]
    rows = np.concatenate([moves.traits / TRAIT_SIZES, moves.choice, inputs.clock, inputs.book], axis=1)
    wide = linear(weights, "move", rows) + linear(weights, "context", context)
    wide += squares.take(moves.squares[:, 0], axis=1) + squares.take(PIECE_SQUARES + moves.squares[:, 1], axis=1)
    memory = linear(weights, "memory", relu(wide))
    members, count, width = memory.shape
    neighbours = np.zeros((members, count, 2 * width), np.float32)
    neighbours[:, 1:, :width], neighbours[:, :-1, width:] = memory[:, :-1], memory[:, 1:]
    narrow = relu(linear(weights, "narrow", wide) + linear(weights, "neighbours", neighbours))

    in_phase = _ONE_HOT.take(moves.phase, axis=1)
    sums, counts = in_phase @ narrow, in_phase.sum(axis=1, keepdims=True)
    summary = [sums.reshape(members, 1, -1) / 12, sums.sum(axis=1, keepdims=True) * (2 / (count + 2))]
    hidden = relu(linear(weights, "whole", _joined(summary, context, inputs.ending[None])))
    phases = _joined([sums / 12, sums * (2 / (counts + 2))], _ONE_HOT, np.log1p(counts) / 2, context.repeat(3, axis=0))
    return Outputs(
        linear(weights, "whole_out", hidden).sum(axis=(0, 1)) / members,
        linear(weights, "many", np.concatenate([hidden, *summary], axis=2)).sum(axis=(0, 1)) / members,
        linear(weights, "phase_out", relu(linear(weights, "phase", phases))).sum(axis=0) / members,
    )


def _joined(each: list[Singles], *shared: Singles) -> Singles:
    """Columns that each member has for itself, and then those that all share."""
    return np.concatenate([*each, np.concatenate(shared, axis=1)[None].repeat(len(each[0]), axis=0)], axis=2)
