"""Reads sides of games, and gives a likelihood for each player's level: for the whole game and for each phase.

`reference.view` is the same, written for one side at a time.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from elometer.strength.evidence import PHASES
from elometer.strength.model import book, policy
from elometer.strength.model.candidates import PIECE_SQUARES
from elometer.strength.model.inputs import CLOCK_WIDTH, CONTEXT_WIDTH, TRAIT_SIZES, TRAIT_WIDTH, Inputs
from elometer.strength.model.layers import COLUMNS, Layer, Singles, Weights, looked_up, require, sum_of_rows
from elometer.strength.model.positions import starts_of

INPUT_WIDTH = TRAIT_WIDTH + policy.WIDTH + CLOCK_WIDTH + book.WIDTH
LOG_PRECISIONS = (-6, 3)  # an output is held within these
ONE_HOT = np.eye(len(PHASES), dtype=np.float32)


class Network(NamedTuple):
    squares: Singles
    move: Layer
    context: Layer
    memory: Layer
    neighbours: Layer
    narrow: Layer
    whole: Layer
    whole_out: Layer
    many: Layer
    phase: Layer
    phase_out: Layer

    @classmethod
    def of(cls, weights: Weights) -> "Network":
        wide, memory, narrow, hidden, phase = (
            len(weights[f"{name}.weight"]) for name in ("move", "memory", "narrow", "whole", "phase")
        )
        wide, narrow, summary = wide + -wide % COLUMNS, narrow + -narrow % COLUMNS, (len(PHASES) + 1) * narrow
        require(weights, move=(wide, INPUT_WIDTH), context=(wide, CONTEXT_WIDTH), squares=(2 * PIECE_SQUARES, wide))
        require(weights, memory=(memory, wide), narrow=(narrow, wide), neighbours=(narrow, 2 * memory))
        require(weights, whole=(hidden, summary + CONTEXT_WIDTH + 2), whole_out=(4, hidden), many=(2, hidden + summary))
        require(weights, phase=(phase, 2 * narrow + len(PHASES) + 1 + CONTEXT_WIDTH), phase_out=(2, phase))
        squares = np.ascontiguousarray(weights["squares.weight"], np.float32)
        return cls(squares, *(Layer.of(weights, name) for name in cls._fields[1:]))


class Outputs(NamedTuple):
    """For one side, or with a first axis for many. A level and a pace come out halved."""

    whole: Singles  # the level, its log-precision, the lead over the opponent in 400 points, and the pace
    many: Singles  # what to add to the level when the player has many games; and that again, times the `gate`
    phases: Singles  # a row for each: the level and its log-precision


def gate(whole: Singles) -> Singles:
    """From -1 for a beginner's game to 1 for a master's, whose strength shows in other things."""
    return np.tanh((2 * whole[..., :1] - 0.5) / 1.5)


def read(ensemble: Sequence[Network], inputs: Inputs) -> Outputs:
    """The members' mean outputs, for each side."""
    moves, context, starts, lengths = inputs.moves, inputs.context, inputs.starts, np.diff(inputs.starts)
    rows = np.concatenate([moves.traits / TRAIT_SIZES, moves.choice, inputs.clock, inputs.book], axis=1)
    sides, side = len(lengths), np.arange(len(lengths)).repeat(lengths)
    # A side's context is looked up as its squares are, in rows below theirs.
    places = np.column_stack([moves.squares[:, 0], PIECE_SQUARES + moves.squares[:, 1], 2 * PIECE_SQUARES + side])
    cell = side * len(PHASES) + moves.phase
    by_cell, sizes = cell.argsort(kind="stable"), np.bincount(cell, minlength=sides * len(PHASES))
    cell_starts, counts = starts_of(sizes), sizes.astype(np.float32)[:, None]
    of_phases: list[Any] = [np.tile(ONE_HOT, (sides, 1)), np.log1p(counts) / 2, context.repeat(len(PHASES), axis=0)]
    to_mean = 2 / (lengths.astype(np.float32)[:, None] + 2)

    def view(network: Network) -> tuple[Singles, Singles, Singles]:
        wide = network.move(rows, looked_up(np.vstack([network.squares, network.context(context)]), places), relu=True)
        memory = network.memory(wide)[:, : (width := network.memory.outputs)]
        neighbours = np.empty((len(rows), 2 * width), np.float32)
        neighbours[1:, :width], neighbours[:-1, width:] = memory[:-1], memory[1:]
        neighbours[starts[:-1], :width] = neighbours[starts[1:] - 1, width:] = 0
        narrow = network.narrow(wide, network.neighbours(neighbours), relu=True)
        sums = sum_of_rows(narrow, by_cell, cell_starts)
        summary = [sums.reshape(sides, -1) / 12, sums.reshape(sides, len(PHASES), -1).sum(axis=1) * to_mean]
        hidden = network.whole(np.hstack([*summary, context, inputs.ending]), relu=True)[:, : network.whole.outputs]
        phases = network.phase(np.hstack([sums / 12, sums * (2 / (counts + 2)), *of_phases]), relu=True)
        both = np.hstack([hidden, *summary])
        return network.whole_out(both)[:, :4], network.many(both)[:, :2], network.phase_out(phases)[:, :2]

    whole, many, phases = (sum(parts[1:], parts[0]) / len(ensemble) for parts in zip(*map(view, ensemble), strict=True))
    return Outputs(whole, many, phases.reshape(sides, len(PHASES), 2))
