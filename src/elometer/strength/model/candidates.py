"""Describes each position, and every legal move in it, as small whole numbers."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from elometer.board import bitboards as bb
from elometer.board.bitboards import KING_STEPS, RAYS, VALUE, Board, count, lowest, without_lowest
from elometer.native.functions import aligned, compiled, subroutine, traced
from elometer.native.lanes import Lanes, Memory
from elometer.strength.model import positions as at
from elometer.strength.model import traits as rows
from elometer.strength.model.layers import Indices
from elometer.strength.model.traits import AT_ONCE, MOVE, MOVE_WIDTH, POSITION_WIDTH, survey_boards, write_traits

_CHECK, _MATE, _EXCHANGE, _THREAT = (MOVE[name] for name in ("check", "mate", "exchange", "threat"))
_NET, _SHORTFALL = MOVE["net"], MOVE["shortfall"]

# A position is also a bag of tokens: each man on its square, and the last move of each side.
TOKENS = 12 * 64 + 2 * 6 * 64 + 64 + 1
BAG = 35
PIECE_SQUARES = 6 * 64
MOST_LEGAL = 256
_HEADING = (RAYS[:, :, None] >> np.arange(64) & 1).argmax(axis=0).astype(np.uint8)  # the ray from a square to another


class Candidates(NamedTuple):
    """The moves of position i are rows `offsets[i]` to `offsets[i + 1]`, and `played[i]` is the one chosen."""

    tokens: NDArray[np.int64]  # padded with the last token
    position: NDArray[np.int8]
    offsets: NDArray[np.int64]
    played: NDArray[np.int64]
    squares: NDArray[np.int16]  # the piece with its origin, and the piece with its target
    traits: NDArray[np.int8]


class _Room(NamedTuple):
    """What is worked out for one position. Those after the survey have an entry for each move or each square."""

    survey: Indices
    moves: Indices
    replies: Indices
    gains: Indices  # of an exchange there
    lifted: Indices  # the same, once the man whose moves are being described has left his square
    shadows: Indices  # the squares behind it, as a bishop, rook or queen sees it


def describe(positions: at.Positions) -> Candidates:
    size, most = len(positions), len(positions) * MOST_LEGAL + AT_ONCE
    found = Candidates(
        *(np.full((size, BAG), TOKENS - 1), np.empty((size, POSITION_WIDTH), np.int8)),
        *(np.zeros(size + 1, np.int64), np.empty(size, np.int64)),
        *(np.empty((most, 2), np.int16), np.empty((most, MOVE_WIDTH), np.int8)),
    )
    survey = aligned((rows.SURVEY_ROWS, MOST_LEGAL + 2 * AT_ONCE), np.int64, 0)
    _describe(np.ascontiguousarray(positions), found, _Room(survey, *np.zeros((5, MOST_LEGAL + 2 * AT_ONCE), np.int64)))
    return found._replace(squares=found.squares[: found.offsets[-1]], traits=found.traits[: found.offsets[-1]])


@subroutine
def _shadows(board: Board, out: NDArray[np.int64]) -> None:
    for square in range(64):
        out[square] = 0
    men = board[4] | board[5] | board[6]
    while men:
        origin = lowest(men)
        men = without_lowest(men)
        seen = bb.attacks(bb.piece_on(board, origin), 0, origin, board[0] | board[1])
        while seen:
            square = lowest(seen)
            seen = without_lowest(seen)
            out[square] |= RAYS[_HEADING[origin, square], square]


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


@subroutine
def _exchanges(board: Board, choices: int, winning: int, room: _Room, found: Candidates, first: int) -> int:
    """Writes each move's squares, and its traits of material. Returns the best `net`.

    An exchange is worked out again only where the move may have changed who takes part in it, and only once
    for all the moves of a man where it matters only that he has left.
    """
    survey, _, replies, gains, lifted, shadows = room
    us, them, best_net, lifted_from, known = board[0], board[1], -99, -1, 0
    for j in range(choices):
        after, move = _board_at(survey, j), survey[rows.PLAYED, j]
        origin, target, promotion = move & 63, move >> 6 & 63, move >> 12
        piece, here = bb.piece_on(board, origin), 1 << target
        victim = bb.NONE if after[1] == them else bb.piece_on(board, lowest(them ^ after[1]))
        moved = promotion - 1 if promotion else piece
        by_leaving = shadows[origin] | bb.SPAN[0, piece, origin]
        by_arriving = here | shadows[target] | bb.SPAN[0, moved, target] | bb.SPAN[1, victim, target]
        by_arriving |= shadows[origin] * (shadows[origin] >> target & 1)
        if ((us | them) ^ (after[0] | after[1])) | here != 1 << origin | here:  # castling, or en passant
            by_arriving = -1
        known, lifted_from = known * (origin == lifted_from), origin
        risk = left = threat = threatened = 0
        contested = survey[rows.CONTESTED, j] & (by_leaving | by_arriving | winning)
        afresh = by_arriving | by_leaving & ~known
        while contested:
            square = lowest(contested)
            contested = without_lowest(contested)
            is_ours = after[0] >> square & 1
            if afresh >> square & 1:
                won = bb.exchange(after, square, is_ours)
                lifted[square + 64 * (by_arriving >> square & 1)] = won
                known |= 1 << square & ~by_arriving
            else:
                won = lifted[square] if by_leaving >> square & 1 else gains[square]
            risk = max(risk, won * is_ours * (square == target))
            left = max(left, won * is_ours * (square != target))
            threat = max(threat, won * (1 - is_ours))
            threatened |= (int(won > 0) & ~is_ours) << square
        row, gain = first + j, VALUE[victim] + VALUE[moved] - VALUE[piece]
        mate = found.traits[row, _CHECK] != 0 and _is_mate(after, move, replies)
        net = 12 if mate else gain - max(risk, left)
        best_net, was_hanging = max(best_net, net), gains[origin] * (winning >> origin & 1)
        threats = (threat, threatened & ~(winning & them) != 0, count(threatened))
        bb.write(found.traits, row, _EXCHANGE, (gain - risk, gain < risk, gain > risk, was_hanging, left, left > 0))
        bb.write(found.traits, row, _THREAT, threats)
        found.traits[row, _MATE], found.traits[row, _NET] = mate, net
        bb.write(found.squares, row, 0, (piece * 64 + origin, piece * 64 + target))
    return best_net


@compiled
def _describe(positions: at.Positions, found: Candidates, room: _Room) -> None:
    survey, moves, replies, gains, _, shadows = room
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

        hanging, winning, contested = 0, 0, survey[rows.CONTESTED, choices]
        while contested:
            square = lowest(contested)
            contested = without_lowest(contested)
            gains[square] = bb.exchange(board, square, us >> square & 1)
            winning |= int(gains[square] > 0) << square
            hanging = max(hanging, gains[square] * (us >> square & 1))
        king, last = lowest(kings & us), row[at.LAST] >> 6 & 63
        last_man = 1 << last & them if row[at.LAST] else 0
        last_reach = bb.attacks(bb.piece_on(board, last), 1, last, us | them) if last_man else 0
        known = (king, lowest(kings & them), last, last_man, last_reach, own_last, winning & us)
        write_traits(survey, choices, known, found.traits, first)
        _shadows(board, shadows)
        best_net, can_mate = _exchanges(board, choices, winning, room, found, first), 0
        for j in range(first, first + choices):
            shortfall, can_mate = best_net - found.traits[j, _NET], can_mate | found.traits[j, _MATE]
            bb.write(found.traits, j, _SHORTFALL, (min(12, shortfall), shortfall == 0))

        _tokens(board, row[at.LAST], own_last, found.tokens, i)
        minors = knights | bishops
        own = (count(us & pawns), count(us & minors), count(us & rooks), count(us & queens))
        their = (count(them & pawns), count(them & minors), count(them & rooks), count(them & queens))
        balance = own[0] - their[0] + 3 * (own[1] - their[1]) + 5 * (own[2] - their[2]) + 9 * (own[3] - their[3])
        # fmt: off
        facts = (
            max(-15, min(15, balance)), survey[rows.THEIRS, choices] >> king & 1, min(choices, 99), hanging, best_net,
            row[at.LAST_TOOK], row[at.OWN_LAST_TOOK], count(row[at.CASTLING] & 0xFF), count(us & minors & 0xFF),
            count(KING_STEPS[king] & us & pawns), survey[rows.WEAK, choices], survey[rows.LOOSE, choices],
            survey[rows.DANGER, choices], survey[rows.PRESSURE, choices], min(survey[rows.MOBILITY, choices], 99),
            can_mate, min(row[at.NUMBER], 90), _allows_mate(_board_at(survey, choice), moves, replies),
        )
        # fmt: on
        bb.write(found.position, i, 0, own + their + facts)
