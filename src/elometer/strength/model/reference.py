"""What the model computes for one side, step by step, with no thought for speed. The tests hold `Model` to it.

Only the policy and the networks need a second copy: the inputs, `channels` and `scores.terms` are plain NumPy as they
run, and the tests hold the replay and the legal moves to python-chess.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from elometer.engine.losses import MoveLoss
from elometer.games.model import Side
from elometer.strength.engines import Factors
from elometer.strength.evidence import ModelOutput
from elometer.strength.model.candidates import PIECE_SQUARES, Candidates, describe
from elometer.strength.model.inference import Model
from elometer.strength.model.inputs import POLICY_PACE, TRAIT_SIZES, Inputs, inputs_of, moves_of
from elometer.strength.model.layers import Singles, Weights
from elometer.strength.model.network import ONE_HOT, Outputs
from elometer.strength.model.policy import COMPARED, POWERS, WIDE, facts_of
from elometer.strength.model.positions import positions_of
from elometer.strength.model.traits import MOVE_SIZES


def read(model: Model, side: Side, losses: Sequence[MoveLoss] | None, factors: Factors) -> ModelOutput:
    positions, starts = positions_of([side])  # those that the player faced
    legal = describe(positions)  # the traits of each, and of every legal move in it
    choice = np.array(list(judge(model.policy, legal, POLICY_PACE)), np.float32)  # the move played against the others
    inputs = inputs_of([side], positions, starts, moves_of(legal, choice), model.book)  # with book, clock and pool
    views = [view(weights, inputs) for weights in model.networks]
    outputs = Outputs(*(np.mean(parts, axis=0)[None] for parts in zip(*views, strict=True)))
    return model.outputs(inputs, outputs, [losses], factors)[0]  # levels and their precisions


def linear(weights: Weights, name: str, inputs: Singles) -> Singles:
    return inputs @ weights[f"{name}.weight"].T + weights.get(f"{name}.bias", 0)


def relu(values: Singles) -> Singles:
    return np.maximum(values, 0)


def judge(weights: Weights, moves: Candidates, pace: float) -> Iterator[Singles]:
    """For each position, how the move played compares with what players of each level would choose."""
    board = relu(weights["tokens.weight"][moves.tokens].sum(axis=1) + linear(weights, "facts", facts_of(moves, pace)))
    contexts = linear(weights, "context", board + relu(linear(weights, "board", board)))
    for context, first, end, played in zip(contexts, moves.offsets, moves.offsets[1:], moves.played, strict=False):
        traits, (origin, target) = np.divide(moves.traits[first:end], MOVE_SIZES), moves.squares[first:end].T
        squares = weights["origin.weight"][origin] + weights["target.weight"][target]
        wide = relu(linear(weights, "wide", traits) + context[:WIDE] + squares)
        narrow = relu(linear(weights, "narrow", wide) + context[WIDE:] * weights["key.weight"][target])
        odds = np.exp((POWERS @ linear(weights, "out", narrow).T).clip(-40, 40), dtype=float)
        chance = odds / odds.sum(axis=1, keepdims=True)  # a row for each level, and a column for each move
        log_played, ordinary = np.log(chance[:, played - first]).clip(-14), chance[1:3].mean(axis=0)
        yield np.hstack(
            [
                log_played / 3,
                np.diff(log_played).clip(-2, 2) * 3,  # how much likelier each level finds it than the one below
                -(chance * np.log(chance)).sum(axis=1) / 2,  # how open the choice is
                np.sqrt((chance[-1] - chance[0]) @ np.log(chance[-1] / chance[0])),  # how far the levels disagree
                chance[[0, -1]].max(axis=1),  # how obvious the favourite is, to the weakest and to the strongest
                ordinary @ traits[:, COMPARED],
                np.tanh((narrow[played - first] - ordinary @ narrow) / 4) * 2,  # how it differs from an ordinary move
            ]
        )


def view(weights: Weights, inputs: Inputs) -> Outputs:
    """What one network makes of one side."""
    moves, (context,), (ending,), table = inputs.moves, inputs.context, inputs.ending, weights["squares.weight"]
    rows = np.hstack([moves.traits / TRAIT_SIZES, moves.choice, inputs.clock, inputs.book])
    squares = table[moves.squares[:, 0]] + table[PIECE_SQUARES + moves.squares[:, 1]]
    wide = relu(linear(weights, "move", rows) + linear(weights, "context", context) + squares)
    memory = np.pad(linear(weights, "memory", wide), ((1, 1), (0, 0)))  # what a move tells the one before and after
    narrow = relu(linear(weights, "narrow", wide) + linear(weights, "neighbours", np.hstack([memory[:-2], memory[2:]])))
    in_phase = ONE_HOT[:, moves.phase]
    sums, counts = in_phase @ narrow, in_phase.sum(axis=1, keepdims=True)
    summary = np.hstack([sums.ravel() / 12, 2 * sums.sum(axis=0) / (len(rows) + 2)])
    hidden = relu(linear(weights, "whole", np.hstack([summary, context, ending])))
    phases = np.hstack([sums / 12, 2 * sums / (counts + 2), ONE_HOT, np.log1p(counts) / 2, [context] * len(sums)])
    return Outputs(
        linear(weights, "whole_out", hidden),
        linear(weights, "many", np.hstack([hidden, summary])),
        linear(weights, "phase_out", relu(linear(weights, "phase", phases))),
    )
