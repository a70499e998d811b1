"""Sets the move played against the other legal moves, as players of different levels would choose them."""

import numpy as np
from numpy.typing import NDArray

from elometer.board.bitboards import compiled
from elometer.strength.model.candidates import (
    MOVE,
    MOVE_SIZES,
    PIECE_SQUARES,
    POSITION,
    POSITION_SIZES,
    TOKENS,
    Candidates,
)
from elometer.strength.model.layers import ZERO, Singles, Weights, linear, product, relu, require

Indices = NDArray[np.int64]

LEVELS = np.array([-2.2, -0.8, 0.6, 2.2], np.float32)
_POWERS = np.stack([np.ones_like(LEVELS), LEVELS / 2, LEVELS**2 / 8])
# What an ordinary player would have done here, for the network to compare the move with.
_EXPECTED = ("exchange", "loses_exchange", "wins_exchange", "leaves_hanging", "check", "new_threat", "shortfall")
_EXPECTED_COLUMNS = np.array([MOVE[name] for name in (*_EXPECTED, "keeps_most", "recaptures", "attacked")])
BOARD, WIDE, NARROW = 128, 64, 32
_SCALARS = 3 * len(LEVELS) + 2
WIDTH = _SCALARS + len(_EXPECTED_COLUMNS) + NARROW


def facts_of(moves: Candidates, pace: float | Singles) -> Singles:
    facts = moves.position / POSITION_SIZES
    facts[:, POSITION["allows_mate"]] = pace / 2  # that fact would give the played move away, so the pace has its place
    return np.asarray(facts, np.float32)


def checked(weights: Weights) -> Weights:
    require(weights, tokens=(TOKENS, BOARD), facts=(BOARD, len(POSITION)), board=(BOARD, BOARD))
    require(weights, context=(WIDE + NARROW, BOARD), wide=(WIDE, len(MOVE)), narrow=(NARROW, WIDE), out=(3, NARROW))
    require(weights, origin=(PIECE_SQUARES, WIDE), target=(PIECE_SQUARES, WIDE), key=(PIECE_SQUARES, NARROW))
    return weights


def judge(weights: Weights, moves: Candidates, pace: float) -> Singles:
    """A row of `WIDTH` for each position. It starts with a third of the played move's log-probability at each level."""
    offsets, firsts, count = moves.offsets, moves.offsets[:-1], len(moves.traits)
    board = linear(weights, "facts", facts_of(moves, pace))
    _add_tokens(board, moves.tokens, weights["tokens.weight"])
    board += relu(linear(weights, "board", board))
    context = linear(weights, "context", board)
    wide = moves.traits.astype(np.float32) @ (weights["wide.weight"] / MOVE_SIZES).T
    _add_squares(wide, context, offsets, moves.squares, weights["origin.weight"], weights["target.weight"])
    narrow = product(weights, "narrow", wide)
    _add_keys(narrow, weights["narrow.bias"], context, offsets, moves.squares, weights["key.weight"])

    log_chance = _POWERS.T @ product(weights, "out", narrow).T
    log_chance.clip(-40, 40, out=log_chance)
    log_chance -= np.log(np.add.reduceat(np.exp(log_chance), firsts, axis=1)).repeat(offsets[1:] - firsts, axis=1)
    chance = np.exp(log_chance)
    terms, ordinary = np.empty((len(LEVELS) + 1, count), np.float32), np.zeros((len(firsts), count), np.float32)
    compared = np.empty((len(_EXPECTED_COLUMNS), count), np.float32)
    _weigh(chance, log_chance, offsets, moves.traits, terms, ordinary, compared)
    sums, found = np.add.reduceat(terms, firsts, axis=1), np.empty((len(firsts), WIDTH), np.float32)
    _sum_up(chance, log_chance, offsets, moves.played, sums, ordinary @ compared.T, found)
    found[:, -NARROW:] = np.tanh((narrow.take(moves.played, axis=0) - ordinary @ narrow) / 4) * 2
    return found


@compiled
def _add_tokens(board: Singles, tokens: Indices, table: Singles) -> None:
    total = np.empty(BOARD, np.float32)
    for i in range(len(board)):
        for k in range(BOARD):
            total[k] = 0
        for token in tokens[i]:
            for k in range(BOARD):
                total[k] += table[token, k]
        for k in range(BOARD):
            board[i, k] = max(total[k] + board[i, k], ZERO)


@compiled
def _add_squares(
    wide: Singles, context: Singles, offsets: Indices, squares: Indices, origins: Singles, targets: Singles
) -> None:
    for i in range(len(context)):
        for j in range(offsets[i], offsets[i + 1]):
            origin, target = squares[j, 0], squares[j, 1]
            for k in range(WIDE):
                wide[j, k] = max(wide[j, k] + context[i, k] + origins[origin, k] + targets[target, k], ZERO)


@compiled
def _add_keys(
    narrow: Singles, bias: Singles, context: Singles, offsets: Indices, squares: Indices, keys: Singles
) -> None:
    for i in range(len(context)):
        for j in range(offsets[i], offsets[i + 1]):
            target = squares[j, 1]
            for k in range(narrow.shape[1]):
                narrow[j, k] = max(narrow[j, k] + bias[k] + context[i, WIDE + k] * keys[target, k], ZERO)


@compiled
def _weigh(
    chance: Singles,
    log_chance: Singles,
    offsets: Indices,
    traits: NDArray[np.int8],
    terms: Singles,
    ordinary: Singles,
    compared: Singles,
) -> None:
    """Fills the last three, each with a column for each move.

    They are its terms in each level's entropy and in the divergence of the outer levels, the chance that an ordinary
    player chooses it, and the traits that the played move is compared by.
    """
    for level in range(len(LEVELS)):
        for j in range(len(traits)):
            terms[level, j] = chance[level, j] * log_chance[level, j]
    for j in range(len(traits)):
        terms[-1, j] = (chance[-1, j] - chance[0, j]) * (log_chance[-1, j] - log_chance[0, j])
    for k in range(len(_EXPECTED_COLUMNS)):
        for j in range(len(traits)):
            compared[k, j] = traits[j, _EXPECTED_COLUMNS[k]]
    for i in range(len(ordinary)):
        for j in range(offsets[i], offsets[i + 1]):
            ordinary[i, j] = (chance[1, j] + chance[2, j]) * np.float32(0.5)


@compiled
def _sum_up(
    chance: Singles,
    log_chance: Singles,
    offsets: Indices,
    played: Indices,
    sums: Singles,
    expected: Singles,
    found: Singles,
) -> None:
    levels, two, three = len(LEVELS), np.float32(2), np.float32(3)
    for i in range(len(found)):
        before = ZERO
        for level in range(levels):
            liking = max(log_chance[level, played[i]], np.float32(-14))
            found[i, level] = liking / three
            if level:
                found[i, levels + level - 1] = min(max(liking - before, -two), two) * three
            found[i, 2 * levels + level - 1], before = -sums[level, i] / two, liking
        weakest = strongest = ZERO
        for j in range(offsets[i], offsets[i + 1]):
            weakest, strongest = max(weakest, chance[0, j]), max(strongest, chance[-1, j])
        found[i, _SCALARS - 3] = np.sqrt(abs(sums[-1, i]))
        found[i, _SCALARS - 2], found[i, _SCALARS - 1] = weakest, strongest
        for k in range(len(_EXPECTED_COLUMNS)):
            found[i, _SCALARS + k] = expected[i, k] / MOVE_SIZES[_EXPECTED_COLUMNS[k]]
