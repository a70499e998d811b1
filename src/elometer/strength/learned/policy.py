"""Sets the move played against the other legal moves, as players of different levels would choose them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from elometer.games.bitboards import compiled
from elometer.strength.learned.candidates import (
    MOVE,
    MOVE_SIZES,
    PIECE_SQUARES,
    POSITION,
    POSITION_SIZES,
    TOKENS,
    Candidates,
)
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
from elometer.strength.levels import Floats

Indices = NDArray[np.int64]

LEVELS = np.array([-2.2, -0.8, 0.6, 2.2], np.float32)
_POWERS = np.stack([np.ones_like(LEVELS), LEVELS / 2, LEVELS**2 / 8])
# What an ordinary player would have done here, for the network to compare the move with.
_EXPECTED = ("exchange", "loses_exchange", "wins_exchange", "leaves_hanging", "check", "new_threat", "shortfall")
_EXPECTED_COLUMNS = np.array([MOVE[name] for name in (*_EXPECTED, "keeps_most", "recaptures", "attacked")])
BOARD, WIDE, NARROW = 128, 64, 32
_LEVELS = len(LEVELS)
_SCALARS = 3 * _LEVELS + 2
WIDTH = _SCALARS + len(_EXPECTED_COLUMNS) + NARROW


def facts_of(moves: Candidates, pace: float | Singles) -> Singles:
    facts = moves.position / POSITION_SIZES
    facts[:, POSITION["allows_mate"]] = pace / 2  # that fact would give the played move away, so the pace has its place
    return np.asarray(facts, np.float32)


class Policy(NamedTuple):
    """The weights, laid out to be run."""

    tokens: Singles
    facts: Singles
    board: Singles
    context: Singles
    origins: Singles
    targets: Singles
    wide: Singles
    keys: Singles
    narrow: Singles
    logits: Singles  # at each of `LEVELS`

    @classmethod
    def of(cls, weights: Weights) -> "Policy":
        require(weights, tokens=(TOKENS, BOARD), facts=(BOARD, len(POSITION)), board=(BOARD, BOARD))
        require(weights, context=(WIDE + NARROW, BOARD), wide=(WIDE, len(MOVE)), narrow=(NARROW, WIDE), out=(3, NARROW))
        require(weights, origin=(PIECE_SQUARES, WIDE), target=(PIECE_SQUARES, WIDE), key=(PIECE_SQUARES, NARROW))
        tokens, origins, targets, keys = (
            aligned(weights[f"{name}.weight"]) for name in ("tokens", "origin", "target", "key")
        )
        facts, board, context, narrow = (named(weights, name) for name in ("facts", "board", "context", "narrow"))
        wide = layer(weights["wide.weight"] / MOVE_SIZES)
        logits = layer((_POWERS[:, :, None] * weights["out.weight"][:, None]).sum(axis=0))
        return cls(tokens, facts, board, context, origins, targets, wide, keys, narrow, logits)


def judge(policy: Policy, moves: Candidates, pace: float) -> Singles:
    """A row of `WIDTH` for each position. It starts with a third of the played move's log-probability at each level."""
    size, count = len(moves.played), len(moves.traits)
    facts, context = facts_of(moves, pace), np.zeros((size, WIDE + NARROW), np.float32)
    _see_boards(moves.tokens, facts, context, *policy[:4])
    narrow, logits = np.empty((count, NARROW), np.float32), np.empty((count, len(LEVELS)), np.float32)
    _see_moves(context, moves.offsets, moves.squares, moves.traits, narrow, logits, *policy[4:])
    found, unusual = np.zeros((size, WIDTH), np.float32), np.zeros((size, NARROW), np.float32)
    odds, scratch = np.exp(logits), np.empty((2, _LEVELS))
    _compare(moves.offsets, moves.played, moves.traits, narrow, logits, odds, scratch, found, unusual)
    found[:, -NARROW:] = np.tanh(unusual) * 2
    return found


@compiled
def _see_boards(
    tokens: Indices,
    facts: Singles,
    context: Singles,
    table: Singles,
    of_facts: Singles,
    of_board: Singles,
    of_context: Singles,
) -> None:
    board, deeper = zeros(len(tokens), table.shape[1]), zeros(len(tokens), table.shape[1])
    for i in range(len(tokens)):
        for token in tokens[i]:
            for k in range(BOARD):
                board[i, k] += table[token, k]
    dense(facts, of_facts, board, RELU)
    dense(board, of_board, deeper, RELU)
    for i in range(len(tokens)):
        for k in range(BOARD):
            board[i, k] += deeper[i, k]
    dense(board, of_context, context, LINEAR)


@compiled
def _see_moves(
    context: Singles, offsets: Indices, squares: Indices, traits: NDArray[np.int8], narrow: Singles, logits: Singles,
    origins: Singles, targets: Singles, of_traits: Singles, keys: Singles, of_wide: Singles, of_narrow: Singles,
) -> None:  # fmt: skip
    """Fills `narrow` and `logits`, a position at a time, so that the work stays in the nearest cache."""
    most = 0
    for i in range(len(context)):
        most = max(most, offsets[i + 1] - offsets[i])
    inputs, wide = zeros(most, traits.shape[1]), zeros(most, of_traits.shape[1])
    outputs = zeros(most, of_narrow.shape[1])
    for i in range(len(context)):
        first, count = offsets[i], offsets[i + 1] - offsets[i]
        own = narrow[first : first + count]
        for j in range(count):
            origin, target = squares[first + j, 0], squares[first + j, 1]
            for k in range(traits.shape[1]):
                inputs[j, k] = traits[first + j, k]
            for k in range(wide.shape[1]):
                wide[j, k] = context[i, k] + origins[origin, k] + targets[target, k]
            for k in range(own.shape[1]):
                own[j, k] = context[i, WIDE + k] * keys[target, k]
        dense(inputs[:count], of_traits, wide, RELU)
        dense(wide[:count], of_wide, own, RELU)
        dense(own, of_narrow, outputs, np.float32(-40))
        for j in range(count):
            for level in range(_LEVELS):
                logits[first + j, level], outputs[j, level] = min(outputs[j, level], np.float32(40)), 0


@compiled
def _compare(
    offsets: Indices,
    played: Indices,
    traits: NDArray[np.int8],
    narrow: Singles,
    logits: Singles,
    odds: Singles,
    scratch: Floats,
    found: Singles,
    unusual: Singles,
) -> None:
    """Fills `found`, but for its last part, and `unusual`: how the move differs from an ordinary player's.

    A row of `found` has the move's log-probability at each level, the steps between those, each level's entropy,
    how far apart the outer levels choose, the chance of each one's favourite, and an ordinary player's traits.
    """
    scale, shift, top = scratch[0], scratch[1], _LEVELS - 1
    for i in range(len(found)):
        moves, before = range(offsets[i], offsets[i + 1]), 0.0
        for level in range(_LEVELS):
            total = weighted = most = 0.0
            for j in moves:
                own = np.float64(odds[j, level])
                total, weighted, most = total + own, weighted + own * logits[j, level], max(most, own)
            scale[level], shift[level] = 1 / total, np.log(total)
            liking = max(logits[played[i], level] - shift[level], -14.0)
            found[i, level] = liking / 3
            if level:
                found[i, top + level] = min(max(liking - before, -2.0), 2.0) * 3
            found[i, _LEVELS + top + level], before = (shift[level] - weighted / total) / 2, liking
            if level == 0 or level == top:
                found[i, _SCALARS - (1 if level else 2)] = most / total
        telling = 0.0
        for j in moves:
            gained = odds[j, top] * scale[top] - odds[j, 0] * scale[0]
            telling += gained * ((logits[j, top] - shift[top]) - (logits[j, 0] - shift[0]))
            ordinary = np.float32((odds[j, 1] * scale[1] + odds[j, 2] * scale[2]) / 2)
            for k in range(len(_EXPECTED_COLUMNS)):
                found[i, _SCALARS + k] += ordinary * np.float32(traits[j, _EXPECTED_COLUMNS[k]])
            for k in range(unusual.shape[1]):
                unusual[i, k] += ordinary * narrow[j, k]
        found[i, _SCALARS - 3] = np.sqrt(abs(telling))
        for k in range(len(_EXPECTED_COLUMNS)):
            found[i, _SCALARS + k] /= MOVE_SIZES[_EXPECTED_COLUMNS[k]]
        for k in range(NARROW):
            unusual[i, k] = (narrow[played[i], k] - unusual[i, k]) / 4
