"""Reads one side of a game, and gives a likelihood for the player's level: for the whole game and for each phase."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from elometer.games.bitboards import compiled
from elometer.ratings.scales import POOLS, Scale
from elometer.strength.learned.candidates import PIECE_SQUARES
from elometer.strength.learned.inputs import CLOCK_WIDTH, ENGINE_WIDTH, PHASES, ROW_WIDTH, TRAIT_SIZES, Inputs
from elometer.strength.learned.layers import (
    LINEAR,
    RELU,
    Singles,
    Weights,
    aligned,
    dense,
    layer,
    named,
    require,
    zeros,
)

# For each pool: itself, and who keeps its ratings.
POOL_MARKS = np.hstack([np.eye(len(POOLS)), [[p.family == f for f in ("lichess", "chesscom", "fide")] for p in POOLS]])
CONTEXT_WIDTH = POOL_MARKS.shape[1] + 4  # then whether the ratings are old, and three numbers for the time control
LOG_PRECISIONS = (-6, 3)  # an output is held within these
_MARKS = dict(zip(POOLS, POOL_MARKS.tolist(), strict=True))
_PHASES = len(PHASES)
_HIDDEN = ("move", "memory", "narrow", "whole", "phase")  # the layers whose widths the training may choose


class Ensemble(NamedTuple):
    """The weights, laid out to be run. Each array has a first axis for the members."""

    context: Singles
    squares: Singles
    move: Singles
    memory: Singles
    before: Singles  # from the memory of the move before
    after: Singles
    narrow: Singles
    whole: Singles
    whole_out: Singles  # with the channel `many` as its last output
    many: Singles  # the part of that which skips the hidden layer
    phase: Singles
    phase_out: Singles

    @classmethod
    def of(cls, members: Sequence[Weights]) -> "Ensemble":
        def layers(own: Weights) -> list[Singles]:
            wide, memory, narrow, whole, phase = (len(own[f"{name}.weight"]) for name in _HIDDEN)
            pooled = (_PHASES + 1) * narrow
            require(own, move=(wide, ROW_WIDTH), context=(wide, CONTEXT_WIDTH), squares=(2 * PIECE_SQUARES, wide))
            require(own, memory=(memory, wide), neighbours=(narrow, 2 * memory), narrow=(narrow, wide))
            require(own, whole=(whole, pooled + CONTEXT_WIDTH + 4), whole_out=(3, whole), many=(1, whole + pooled))
            require(own, phase=(phase, 2 * narrow + _PHASES + 1 + CONTEXT_WIDTH), phase_out=(2, phase))
            before, after = np.hsplit(own["neighbours.weight"], 2)
            hidden, direct = np.hsplit(own["many.weight"], [whole])
            last = np.vstack([own["whole_out.weight"], hidden]), np.hstack([own["whole_out.bias"], own["many.bias"]])
            found = {"before": layer(before), "after": layer(after), "whole_out": layer(*last)}
            found["many"] = layer(np.pad(direct, ((len(own["whole_out.weight"]), 0), (0, 0))))
            found["squares"] = layer(own["squares.weight"].T)
            return [found[name] if name in found else named(own, name) for name in cls._fields]

        return cls(*(aligned(np.stack(arrays)) for arrays in zip(*map(layers, members), strict=True)))


def read(ensemble: Ensemble, inputs: Inputs, engine: NDArray[np.float16], pool: Scale) -> tuple[Singles, Singles]:
    """The members' mean outputs for the whole game, and a row for each phase: half the level and its log-precision.

    The whole game has two more: the player's lead over the opponent, in units of 400 points, and what to add to
    the level when the player has many games.
    """
    halves = np.concatenate([inputs.choice, inputs.clock, engine], axis=1).astype(np.float32)
    moves = np.concatenate([inputs.traits / TRAIT_SIZES, halves], axis=1)
    timed, searched = np.count_nonzero(moves[:, -ENGINE_WIDTH - CLOCK_WIDTH]) > 0, moves[0, -ENGINE_WIDTH]
    facts = np.array([[*_MARKS[pool], 0, *inputs.game.tolist(), timed, searched]], np.float32)
    whole, phases = _run(moves, inputs.squares, inputs.phase, facts, *ensemble)
    members = np.float32(len(ensemble.move))
    return whole[0, :4] / members, phases[:, :2] / members


@compiled
def _run(
    moves: Singles, squares: NDArray[np.int16], phase: NDArray[np.int8], facts: Singles,
    of_context: Singles, table: Singles, of_move: Singles, of_memory: Singles, of_before: Singles, of_after: Singles,
    of_narrow: Singles, of_whole: Singles, whole_out: Singles, many: Singles, of_phase: Singles, phase_out: Singles,
) -> tuple[Singles, Singles]:  # fmt: skip
    """The sums of the members' outputs. `facts` is the context, then four more of the game."""
    count = len(moves)
    whole, phases = zeros(len(facts), whole_out.shape[2]), zeros(int(_PHASES), phase_out.shape[2])
    for m in range(len(of_move)):
        context, wide = zeros(len(facts), of_context.shape[2]), zeros(count, of_move.shape[2])
        dense(facts, of_context[m], context, LINEAR)
        for i in range(count):
            origin, target = squares[i, 0], PIECE_SQUARES + squares[i, 1]
            for k in range(wide.shape[1]):
                wide[i, k] = context[0, k] + table[m, origin, k] + table[m, target, k]
        dense(moves, of_move[m], wide, RELU)
        memory, narrow = zeros(count, of_memory.shape[2]), zeros(count, of_narrow.shape[2])
        dense(wide, of_memory[m], memory, LINEAR)
        dense(memory[:-1], of_before[m], narrow[1:], LINEAR)
        dense(memory[1:], of_after[m], narrow, LINEAR)
        dense(wide, of_narrow[m], narrow, RELU)

        of_game, by_phase = zeros(len(whole), of_whole.shape[1] - 1), zeros(len(phases), of_phase.shape[1] - 1)
        _pool(narrow, phase, facts[0], of_game[0], by_phase)
        hidden = zeros(len(whole), of_whole.shape[2])
        dense(of_game, of_whole[m], hidden, RELU)
        dense(hidden, whole_out[m], whole, LINEAR)
        dense(of_game, many[m], whole, LINEAR)
        hidden = zeros(len(phases), of_phase.shape[2])
        dense(by_phase, of_phase[m], hidden, RELU)
        dense(hidden, phase_out[m], phases, LINEAR)
    return whole, phases


@compiled
def _pool(narrow: Singles, phase: NDArray[np.int8], facts: Singles, whole: Singles, phases: Singles) -> None:
    """Sums the moves by phase, into the inputs of the last layers: `whole` and `phases`, which come as zeros."""
    width = (len(whole) - len(facts)) // (_PHASES + 1)
    means = whole[_PHASES * width :]
    for p in range(_PHASES):
        sums, shares, marks, count = whole[p * width :], phases[p, width:], phases[p, 2 * width :], 0
        for i in range(len(narrow)):
            if phase[i] == p:
                count += 1
                for k in range(width):
                    sums[k] += narrow[i, k]
        for k in range(width):
            means[k] += sums[k] * (2 / (len(narrow) + 2))
            shares[k] = sums[k] * (2 / (count + 2))
            sums[k] = phases[p, k] = sums[k] * (1 / 12)
        marks[p], marks[_PHASES] = 1, np.log1p(count) / 2
        for k in range(CONTEXT_WIDTH):
            marks[_PHASES + 1 + k] = facts[k]
    for k in range(len(facts)):
        means[width + k] = facts[k]
