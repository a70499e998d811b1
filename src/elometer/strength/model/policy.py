"""Sets the move played against the other legal moves, as players of different levels would choose them.

`reference.judge` is the same, written for one position at a time.
"""

import numpy as np
from numpy.typing import NDArray

from elometer.board.compiling import compiled
from elometer.strength.model import candidates
from elometer.strength.model.candidates import MOVE, MOVE_SIZES, PIECE_SQUARES, POSITION, TOKENS, Candidates
from elometer.strength.model.layers import Singles, Weights, linear, relu, require

Indices = NDArray[np.int64]

LEVELS = np.array([-2.2, -0.8, 0.6, 2.2], np.float32)
POWERS = np.column_stack([np.ones_like(LEVELS), LEVELS / 2, LEVELS**2 / 8])
# What an ordinary player would have done here, for the network to compare the move with.
_COMPARED = ("exchange", "loses_exchange", "wins_exchange", "leaves_hanging", "check", "new_threat", "shortfall")
COMPARED = np.array([MOVE[name] for name in (*_COMPARED, "keeps_most", "recaptures", "attacked")])
BOARD, WIDE, NARROW = 128, 64, 32
ENTROPY = 2 * len(LEVELS) - 1  # the column of the lowest level's
WIDTH = ENTROPY + len(LEVELS) + 3 + len(COMPARED) + NARROW
_ZERO = np.float32(0)


def facts_of(moves: Candidates, pace: float | Singles) -> Singles:
    facts = moves.position / candidates.POSITION_SIZES
    facts[:, POSITION["allows_mate"]] = pace / 2  # that fact would give the played move away, so the pace has its place
    return np.asarray(facts, np.float32)


def checked(weights: Weights) -> Weights:
    require(weights, tokens=(TOKENS, BOARD), facts=(BOARD, len(POSITION)), board=(BOARD, BOARD))
    require(weights, context=(WIDE + NARROW, BOARD), wide=(WIDE, len(MOVE)), narrow=(NARROW, WIDE), out=(3, NARROW))
    require(weights, origin=(PIECE_SQUARES, WIDE), target=(PIECE_SQUARES, WIDE), key=(PIECE_SQUARES, NARROW))
    return weights


def judge(weights: Weights, moves: Candidates, pace: float) -> Singles:
    """A row of `WIDTH` for each position. It starts with a third of the played move's log-probability at each level."""
    board = linear(weights, "facts", facts_of(moves, pace))
    _add_tokens(board, moves.tokens, weights["tokens.weight"])
    board += relu(linear(weights, "board", relu(board)))
    context, traits = linear(weights, "context", board), moves.traits.astype(np.float32)
    wide = traits @ (weights["wide.weight"] / MOVE_SIZES).T
    _add_squares(wide, context, moves, weights["origin.weight"], weights["target.weight"])
    narrow = wide @ weights["narrow.weight"].T
    _add_keys(narrow, weights["narrow.bias"], context, moves, weights["key.weight"])

    # From here on there is a row for each level, and a column for each move or each position.
    firsts, logits = moves.offsets[:-1], (POWERS @ weights["out.weight"] @ narrow.T).clip(-40, 40)
    logits -= np.log(np.add.reduceat(np.exp(logits), firsts, axis=1)).repeat(moves.offsets[1:] - firsts, axis=1)
    chance, played = np.exp(logits), np.maximum(logits.take(moves.played, axis=1), -14)
    ordinary = (chance[1] + chance[2]) / 2
    columns = [
        played / 3,
        (played[1:] - played[:-1]).clip(-2, 2) * 3,
        np.add.reduceat(chance * logits, firsts, axis=1) / -2,
        np.sqrt(abs(np.add.reduceat((chance[-1:] - chance[0]) * (logits[-1] - logits[0]), firsts, axis=1))),
        np.maximum.reduceat(chance[:: len(LEVELS) - 1], firsts, axis=1),
        (_mean(traits, ordinary, moves.offsets) / MOVE_SIZES).T[COMPARED],
        np.tanh((narrow.take(moves.played, axis=0) - _mean(narrow, ordinary, moves.offsets)) / 4).T * 2,
    ]
    return np.concatenate(columns).T


@compiled
def _add_tokens(board: Singles, tokens: Indices, table: Singles) -> None:
    for i in range(len(board)):
        for token in tokens[i]:
            for k in range(BOARD):
                board[i, k] += table[token, k]


@compiled
def _add_squares(wide: Singles, context: Singles, moves: Candidates, origins: Singles, targets: Singles) -> None:
    for i in range(len(context)):
        for j in range(moves.offsets[i], moves.offsets[i + 1]):
            origin, target = moves.squares[j, 0], moves.squares[j, 1]
            for k in range(WIDE):
                wide[j, k] = max(wide[j, k] + context[i, k] + origins[origin, k] + targets[target, k], _ZERO)


@compiled
def _add_keys(narrow: Singles, bias: Singles, context: Singles, moves: Candidates, keys: Singles) -> None:
    for i in range(len(context)):
        for j in range(moves.offsets[i], moves.offsets[i + 1]):
            target = moves.squares[j, 1]
            for k in range(narrow.shape[1]):
                narrow[j, k] = max(narrow[j, k] + bias[k] + context[i, WIDE + k] * keys[target, k], _ZERO)


@compiled
def _mean(rows: Singles, chances: Singles, offsets: Indices) -> Singles:
    """For each position, the mean of its moves' rows."""
    means = np.zeros((len(offsets) - 1, rows.shape[1]), np.float32)
    for i in range(len(means)):
        for j in range(offsets[i], offsets[i + 1]):
            chance = chances[j]
            for k in range(rows.shape[1]):
                means[i, k] += chance * rows[j, k]
    return means
