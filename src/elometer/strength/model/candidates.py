"""Describes each position, and every legal move in it, as small whole numbers."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from elometer.board import bitboards as bb
from elometer.board.bitboards import KING_STEPS, Board, count, lowest, without_lowest
from elometer.native.functions import aligned, compiled, subroutine, traced
from elometer.native.lanes import Lanes, Memory
from elometer.strength.model import positions as at
from elometer.strength.model import traits as rows
from elometer.strength.model.layers import Indices
from elometer.strength.model.traits import (
    AT_ONCE,
    MOVE,
    MOVE_WIDTH,
    POSITION_WIDTH,
    most_won,
    survey_boards,
    write_traits,
)

_CHECK, _MATE, _NET, _SHORTFALL = (MOVE[name] for name in ("check", "mate", "net", "shortfall"))

# A position is also a bag of tokens: each man on its square, and the last move of each side.
TOKENS = 12 * 64 + 2 * 6 * 64 + 64 + 1
BAG = 35
PIECE_SQUARES = 6 * 64
MOST_LEGAL = 256


class Candidates(NamedTuple):
    """The moves of position i are rows `offsets[i]` to `offsets[i + 1]`, and `played[i]` is the one chosen."""

    tokens: NDArray[np.int64]  # padded with the last token
    position: NDArray[np.int8]
    offsets: NDArray[np.int64]
    played: NDArray[np.int64]
    squares: NDArray[np.int16]  # the piece with its origin, and the piece with its target
    traits: NDArray[np.int8]


def describe(positions: at.Positions) -> Candidates:
    size, most = len(positions), len(positions) * MOST_LEGAL + AT_ONCE
    found = Candidates(
        *(np.full((size, BAG), TOKENS - 1), np.empty((size, POSITION_WIDTH), np.int8)),
        *(np.zeros(size + 1, np.int64), np.empty(size, np.int64)),
        *(np.empty((most, 2), np.int16), np.empty((most, MOVE_WIDTH), np.int8)),
    )
    survey = aligned((rows.SURVEY_ROWS, MOST_LEGAL + 2 * AT_ONCE), np.int64, 0)
    _describe(np.ascontiguousarray(positions), found, survey, *np.zeros((2, survey.shape[1]), np.int64))
    return found._replace(squares=found.squares[: found.offsets[-1]], traits=found.traits[: found.offsets[-1]])


@subroutine
def _is_mate(after: Board, move: int, scratch: NDArray[np.int64]) -> bool:
    """For a move that gives check."""
    king = after[7] & after[1]
    steps, others = KING_STEPS[lowest(king)] & ~after[1], (after[0] | after[1]) ^ king
    while steps:
        if not bb.attackers(after, lowest(steps), others) & after[0]:
            return False
        steps = without_lowest(steps)
    origin, target = move & 63, move >> 6 & 63
    en_passant = bb.flip(1 << (origin + 8)) if after[2] >> target & 1 and target - origin == 16 else 0
    return bb.legal_moves(bb.turned(after), 0, en_passant, scratch) == 0


@subroutine
def _allows_mate(after: Board, replies: NDArray[np.int64], scratch: NDArray[np.int64]) -> bool:
    board = bb.turned(after)
    king, occupied = lowest(board[7] & board[1]), board[0] | board[1]
    lines = bb.straight(king, occupied) | bb.diagonal(king, occupied)
    for i in range(bb.legal_moves(board, 0, 0, replies)):
        if not (lines >> (replies[i] & 63) | (lines | bb.KNIGHT_STEPS[king]) >> (replies[i] >> 6 & 63)) & 1:
            continue
        end = bb.make(board, replies[i])
        if bb.checkers(end, 1) and _is_mate(end, replies[i], scratch):
            return True
    return False


@subroutine
def _tokens(board: Board, last: int, own_last: int, out: Indices, i: int) -> None:
    men = board[0] | board[1]
    for place in range(min(32, count(men))):
        square = lowest(men)
        men = without_lowest(men)
        out[i, place] = (bb.piece_on(board, square) + 6 * (board[1] >> square & 1)) * 64 + square
    for place in range(2):
        move = own_last if place else last
        piece = bb.piece_on(board, move >> 6 & 63)
        if move and piece != bb.NONE:
            out[i, 32 + place] = (12 + 6 * place + piece) * 64 + (move >> 6 & 63)
    if last:
        out[i, 34] = 24 * 64 + (last & 63)


@traced
def _board_at(survey: Memory, column: Lanes) -> bb.Sets:
    return tuple(survey.load((row, column)) for row in range(8))


@compiled
def _describe(positions: at.Positions, found: Candidates, survey: Indices, moves: Indices, replies: Indices) -> None:
    for i in range(len(positions)):
        row, first = positions[i], found.offsets[i]
        board, played, own_last = bb.board_in(positions, i), row[at.PLAYED], row[at.OWN_LAST]
        us, them, pawns, knights, bishops, rooks, queens, kings = board
        choices, choice = bb.legal_moves(board, row[at.CASTLING], row[at.EN_PASSANT], moves), 0
        while choice < choices and moves[choice] != played:
            choice += 1
        moves[choice] = played  # new only for Chess960's castling and the rarer promotions
        choices = max(choices, choice + 1)
        found.played[i], found.offsets[i + 1] = first + choice, first + choices
        survey_boards(survey, board, moves, choices)

        king, last = lowest(kings & us), row[at.LAST] >> 6 & 63
        last_man = 1 << last & them if row[at.LAST] else 0
        last_reach = bb.attacks(bb.piece_on(board, last), 1, last, us | them) if last_man else 0
        known = (king, lowest(kings & them), last, last_man, last_reach, own_last)
        write_traits(survey, choices, known, found.traits, first)
        best_net, can_mate = -99, False
        for j in range(choices):
            piece = bb.piece_on(board, moves[j] & 63) * 64
            bb.write(found.squares, first + j, 0, (piece + (moves[j] & 63), piece + (moves[j] >> 6 & 63)))
            if found.traits[first + j, _CHECK] and _is_mate(_board_at(survey, j), moves[j], replies):
                found.traits[first + j, _MATE], found.traits[first + j, _NET], can_mate = 1, 12, True
            best_net = max(best_net, found.traits[first + j, _NET])
        for j in range(first, first + choices):
            shortfall = best_net - found.traits[j, _NET]
            bb.write(found.traits, j, _SHORTFALL, (min(12, shortfall), shortfall == 0))

        _tokens(board, row[at.LAST], own_last, found.tokens, i)
        minors = knights | bishops
        own = (count(us & pawns), count(us & minors), count(us & rooks), count(us & queens))
        their = (count(them & pawns), count(them & minors), count(them & rooks), count(them & queens))
        balance = own[0] - their[0] + 3 * (own[1] - their[1]) + 5 * (own[2] - their[2]) + 9 * (own[3] - their[3])
        # fmt: off
        facts = (
            max(-15, min(15, balance)), survey[rows.THEIRS, choices] >> king & 1, min(choices, 99),
            most_won(survey, choices, us), best_net,
            row[at.LAST_TOOK], row[at.OWN_LAST_TOOK], count(row[at.CASTLING] & 0xFF), count(us & minors & 0xFF),
            count(KING_STEPS[king] & us & pawns), survey[rows.WEAK, choices], survey[rows.LOOSE, choices],
            survey[rows.DANGER, choices], survey[rows.PRESSURE, choices], min(survey[rows.MOBILITY, choices], 99),
            can_mate, min(row[at.NUMBER], 90), _allows_mate(_board_at(survey, choice), moves, replies),
        )
        # fmt: on
        bb.write(found.position, i, 0, own + their + facts)
