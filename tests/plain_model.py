"""The policy and the networks as they are defined, in double precision and with no thought for speed."""

import numpy as np

from elometer.strength.model.candidates import MOVE, MOVE_SIZES, PIECE_SQUARES
from elometer.strength.model.inputs import TRAIT_SIZES
from elometer.strength.model.policy import LEVELS, NARROW, facts_of

COMPARED = (
    "exchange loses_exchange wins_exchange leaves_hanging check new_threat shortfall keeps_most recaptures attacked"
)


def linear(weights, name, inputs):
    return np.asarray(inputs, float) @ weights[f"{name}.weight"].T + weights.get(f"{name}.bias", 0)


def relu(values):
    return np.maximum(values, 0)


def judge(weights, moves, pace):
    board = relu(weights["tokens.weight"][moves.tokens].sum(axis=1) + linear(weights, "facts", facts_of(moves, pace)))
    contexts = linear(weights, "context", board + relu(linear(weights, "board", board)))
    for context, first, end, played in zip(contexts, moves.offsets, moves.offsets[1:], moves.played, strict=False):
        traits, (origin, target) = moves.traits[first:end] / MOVE_SIZES, moves.squares[first:end].T
        squares = weights["origin.weight"][origin] + weights["target.weight"][target]
        wide = relu(linear(weights, "wide", traits) + context[:-NARROW] + squares)
        narrow = relu(linear(weights, "narrow", wide) + context[-NARROW:] * weights["key.weight"][target])
        logits = (linear(weights, "out", narrow) @ [LEVELS**0, LEVELS / 2, LEVELS**2 / 8]).clip(-40, 40).T
        chance = np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)
        liking, ordinary = np.log(chance[:, played - first]).clip(-14), chance[1:3].mean(axis=0)
        yield np.hstack(
            [
                liking / 3,
                np.diff(liking).clip(-2, 2) * 3,
                -(chance * np.log(chance)).sum(axis=1) / 2,
                np.sqrt((chance[-1] - chance[0]) @ np.log(chance[-1] / chance[0])),
                chance[[0, -1]].max(axis=1),
                ordinary @ traits[:, [MOVE[name] for name in COMPARED.split()]],
                np.tanh((narrow[played - first] - ordinary @ narrow) / 4) * 2,
            ]
        )


def read(weights, inputs):
    """One member's outputs: the whole game's, then each phase's."""
    own, context = inputs.moves, inputs.context
    book = np.pad(inputs.book, ((0, len(own.phase) - len(inputs.book)), (0, 0)))
    moves = np.hstack([own.traits / TRAIT_SIZES, own.choice, inputs.clock, book])
    squares = weights["squares.weight"][own.squares + np.array([0, PIECE_SQUARES])].sum(axis=1)
    wide = relu(linear(weights, "move", moves) + linear(weights, "context", context) + squares)
    memory = np.pad(linear(weights, "memory", wide), ((1, 1), (0, 0)))
    narrow = relu(linear(weights, "narrow", wide) + linear(weights, "neighbours", np.hstack([memory[:-2], memory[2:]])))

    member = own.phase == np.arange(3)[:, None]
    sums, counts = member @ narrow, member.sum(axis=1, keepdims=True)
    summary = np.hstack([sums.ravel() / 12, 2 * narrow.sum(axis=0) / (len(narrow) + 2)])
    hidden = relu(linear(weights, "whole", np.hstack([summary, context, inputs.ending])))
    phases = np.hstack([sums / 12, 2 * sums / (counts + 2), np.eye(3), np.log1p(counts) / 2, [context] * 3])
    return np.hstack(
        [
            linear(weights, "whole_out", hidden),
            linear(weights, "many", np.hstack([hidden, summary])),
            linear(weights, "phase_out", relu(linear(weights, "phase", phases))).ravel(),
        ]
    )
