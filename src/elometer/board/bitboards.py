"""Compiled chess, for replaying games and for the model's inputs, where python-chess is a hundred times too slow.

A board is a tuple of signed 64-bit sets (mover's men, other men, pawns, knights, bishops, rooks, queens, kings),
turned so that the mover plays up the board.
"""

from collections.abc import Iterable

import chess
import numpy as np
from numpy.typing import NDArray

from elometer.native.functions import subroutine, traced
from elometer.native.lanes import TRUTH, WHOLE, Lanes, Memory, choose, look_up

Board = tuple[int, int, int, int, int, int, int, int]
Sets = tuple[Lanes, Lanes, Lanes, Lanes, Lanes, Lanes, Lanes, Lanes]  # a board, as a traced function sees it
PAWN, KNIGHT, BISHOP, ROOK, QUEEN, KING = range(6)
NONE = 6


@traced
def count(men: Lanes) -> Lanes:
    return men.instruction("ctpop")


@traced
def lowest(men: Lanes) -> Lanes:
    return men.instruction("cttz", men.constant(0, TRUTH))


@traced
def without_lowest(men: Lanes) -> Lanes:
    """Numba lets the compiler assume that signed arithmetic never overflows, so a set's is traced or unsigned."""
    return men & (men - 1)


@traced
def flip(men: Lanes) -> Lanes:
    return men.instruction("bswap")


@traced
def write(rows: Memory, row: Lanes, first: Lanes, values: tuple[Lanes, ...]) -> None:
    """Into a row, from its column `first` on. Numba would jump through a table once for each value."""
    for place, value in enumerate(values):
        rows.store((row, first + place), value.to(rows.kind))


def table(sets: Iterable[int]) -> NDArray[np.int64]:
    return np.array(list(sets), np.uint64).view(np.int64)


def _line(square: int, files: int, ranks: int) -> int:
    """Both ways from the square, without it."""
    steps = ((square % 8 + files * n, square // 8 + ranks * n) for n in range(-7, 8) if n)
    return sum(1 << (8 * rank + file) for file, rank in steps if 0 <= file < 8 and 0 <= rank < 8)


_DIRECTIONS = ((0, 1), (1, 0), (1, 1), (-1, 1))
_LINES = np.stack([table(_line(square, *step) for square in range(64)) for step in _DIRECTIONS])
# From each file, with each set of men on the six inner ones, the files reached; on every rank alike.
_ALONG_RANK = np.stack(
    [
        table(chess.BB_RANK_ATTACKS[file][men << 1 & chess.BB_RANK_MASKS[file]] * chess.BB_FILE_A for men in range(64))
        for file in range(8)
    ]
)
KNIGHT_STEPS = table(chess.BB_KNIGHT_ATTACKS)
KING_STEPS = table(chess.BB_KING_ATTACKS)
PAWN_TAKES = np.stack([table(chess.BB_PAWN_ATTACKS[colour]) for colour in (chess.WHITE, chess.BLACK)])
_STRAIGHT, _DIAGONAL = _LINES[0] | _LINES[1], _LINES[2] | _LINES[3]
# By side, piece (or `NONE`) and square: what is attacked on an empty board.
_SPAN = np.array(
    [(pawn, KNIGHT_STEPS, _DIAGONAL, _STRAIGHT, _DIAGONAL | _STRAIGHT, KING_STEPS, 0 * pawn) for pawn in PAWN_TAKES]
)
VALUE = np.array([1, 3, 3, 5, 9, 40, 0])


def _across(square: Lanes, occupied: Lanes, direction: int) -> Lanes:
    """Along a line with one square on each file. The product gathers its men into one rank, which is looked up."""
    line = look_up(_LINES, direction, square)
    return look_up(_ALONG_RANK, square & 7, (occupied & line) * chess.BB_FILE_B >> 58) & line


@traced
def straight(square: Lanes, occupied: Lanes) -> Lanes:
    """Along the file, a subtraction borrows as far as the first man: once up the board, and once on it turned over."""
    file, man = look_up(_LINES, 0, square & 63), 1 << (square & 63)
    men = occupied & file
    return ((men - man) ^ flip(flip(men) - flip(man))) & file | _across(square & 63, occupied, 1)


@traced
def diagonal(square: Lanes, occupied: Lanes) -> Lanes:
    return _across(square & 63, occupied, 2) | _across(square & 63, occupied, 3)


@traced
def attacks(piece: Lanes, side: Lanes, square: Lanes, occupied: Lanes) -> Lanes:
    reached = straight(square, occupied) | diagonal(square, occupied) | look_up(KNIGHT_STEPS, square & 63)
    return look_up(_SPAN, side, piece, square & 63) & reached


@traced
def piece_on(board: Sets, square: Lanes) -> Lanes:
    us, them, _, knights, bishops, rooks, queens, kings = board
    empty = ~(us | them)
    ones, twos, fours = knights | rooks | kings, bishops | rooks | empty, queens | kings | empty
    return (ones >> square & 1) | (twos >> square & 1) << 1 | (fours >> square & 1) << 2


@traced
def attackers(board: Sets, square: Lanes, occupied: Lanes) -> Lanes:
    """The men of both sides, among `occupied`, that attack the square."""
    us, them, pawns, knights, bishops, rooks, queens, kings = board
    square &= 63
    found = pawns & (look_up(PAWN_TAKES, 1, square) & us | look_up(PAWN_TAKES, 0, square) & them)
    found |= look_up(KNIGHT_STEPS, square) & knights | look_up(KING_STEPS, square) & kings
    found |= straight(square, occupied) & (rooks | queens)
    return (found | diagonal(square, occupied) & (bishops | queens)) & occupied


@traced
def checkers(board: Sets, side: Lanes) -> Lanes:
    """The men that check this side's king; side 0 is the mover."""
    men = choose(side == 0, board[0], board[1])
    return attackers(board, lowest(board[7] & men), board[0] | board[1]) & ~men


def castles(board: Sets, move: Lanes) -> Lanes:
    """The king takes two steps, or his own rook."""
    man, here = 1 << (move & 63), 1 << (move >> 6 & 63)
    return (man & board[7] != 0) & ((here & board[0] != 0) | (man >> 2 == here) | (man << 2 == here))


@traced
def make(board: Sets, move: Lanes) -> Sets:
    """The board after a move, not yet turned."""
    us, them, *pieces = board
    origin, target, promotion = move & 63, move >> 6 & 63, move >> 12
    man, here, is_castling, is_short = 1 << origin, 1 << target, castles(board, move), target > origin
    in_passing = (man & pieces[PAWN] != 0) & ((target - origin) & 7 != 0) & (here & them == 0)
    corner = choose(is_castling & (here & us == 0), choose(is_short, chess.BB_H1, chess.BB_A1), 0)
    kept = ~(man | here | corner | choose(in_passing, here >> 8, 0))
    placed = choose(is_castling, choose(is_short, chess.BB_G1, chess.BB_C1), here)
    rook = choose(is_castling, choose(is_short, chess.BB_F1, chess.BB_D1), 0)
    arrives = [(promotion == piece + 1) | (promotion == 0) & (men & man != 0) for piece, men in enumerate(pieces)]
    after = [men & kept | choose(has_moved, placed, 0) for men, has_moved in zip(pieces, arrives, strict=True)]
    return (us & kept | placed | rook, them & kept, *after[:ROOK], after[ROOK] | rook, *after[QUEEN:])


@traced
def turned(board: Sets) -> Sets:
    return tuple(map(flip, (board[1], board[0], *board[2:])))


@traced
def board_in(rows: Memory, row: Lanes) -> Sets:
    return tuple(rows.load((row, column)) for column in range(8))


@traced
def castling_targets(board: Sets, castling: Lanes) -> Lanes:
    """Where a king on e1 may castle to, unless he is in check here or there."""
    them, occupied = board[1], board[0] | board[1]

    def if_free(rook: int, between: int, passed: int, target: int) -> Lanes:
        obstacles = occupied & between | attackers(board, castling.constant(passed, WHOLE), occupied) & them
        return choose((castling & rook != 0) & (obstacles == 0), target, 0)

    return if_free(chess.BB_H1, 0x60, chess.F1, chess.BB_G1) | if_free(chess.BB_A1, 0x0E, chess.D1, chess.BB_C1)


@subroutine
def legal_moves(board: Board, castling: int, en_passant: int, out: NDArray[np.int64]) -> int:
    """Fill `out`, and return the count. Castling is the standard kind, and promotion to a queen or knight."""
    us, them, _, _, bishops, rooks, queens, kings = board
    occupied, mover, found, king = us | them, 0, 0, lowest(kings & us)
    in_check = checkers(board, mover)
    # Only a move that might leave the king attacked is tried out.
    ranks, diagonals, exposed, answers = straight(king, occupied), diagonal(king, occupied), kings, -1
    if straight(king, occupied & ~(ranks & us)) & them & (rooks | queens):
        exposed |= ranks
    if diagonal(king, occupied & ~(diagonals & us)) & them & (bishops | queens):
        exposed |= diagonals
    if in_check:
        answers = in_check | en_passant | ranks & straight(lowest(in_check), occupied)
        answers |= diagonals & diagonal(lowest(in_check), occupied)
    men = us
    while men:
        origin = lowest(men)
        men = without_lowest(men)
        piece = piece_on(board, origin)
        targets = attacks(piece, mover, origin, occupied) & ~us
        if piece == PAWN:
            step = 1 << (origin + 8) & ~occupied
            targets = targets & (them | en_passant) | step | (step << 8 & ~occupied if origin < 16 else 0)
        elif piece == KING and origin == 4 and not in_check:
            targets |= castling_targets(board, castling)
        if piece != KING:
            targets &= answers
        while targets:
            target = lowest(targets)
            targets = without_lowest(targets)
            move = origin | target << 6
            if (in_check or exposed >> origin & 1 or en_passant) and checkers(make(board, move), mover):
                continue
            if piece == PAWN and target >= 56:
                out[found] = move | (KNIGHT + 1) << 12
                found += 1
                move |= (QUEEN + 1) << 12
            out[found] = move
            found += 1
    return found
