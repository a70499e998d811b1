"""What the model computes for one side, step by step, with no thought for speed. The tests hold `Model` to it.

Only the policy needs a second copy: `network.read`, `channels` and `scores.terms` are plain NumPy as they run,
and the tests hold the replay and the legal moves to python-chess.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from elometer.engine.losses import MoveLoss
from elometer.games.model import Side
from elometer.strength.engines import Factors
from elometer.strength.evidence import ModelOutput
from elometer.strength.model import network
from elometer.strength.model.candidates import MOVE_SIZES, Candidates, describe
from elometer.strength.model.inference import Model
from elometer.strength.model.inputs import POLICY_PACE, inputs_of, moves_of
from elometer.strength.model.layers import Singles, Weights, linear, relu
from elometer.strength.model.policy import COMPARED, POWERS, WIDE, facts_of
from elometer.strength.model.positions import positions_of


def read(model: Model, side: Side, losses: Sequence[MoveLoss] | None, factors: Factors) -> ModelOutput:
    positions = positions_of(side)  # those that the player faced
    legal = describe(positions)  # the traits of each, and of every legal move in it
    choice = np.array(list(judge(model.policy, legal, POLICY_PACE)), np.float32)  # the move played against the others
    inputs = inputs_of(side, positions, moves_of(legal, choice), model.book)  # with the book, the clock and the pool
    return model.output(inputs, network.read(model.networks, inputs), losses, factors)  # levels and their precisions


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
