"""Compiled chess, for replaying games and for the model's inputs, where python-chess is a hundred times too slow.

A board is a tuple of signed 64-bit sets (mover's men, other men, pawns, knights, bishops, rooks, queens, kings),
turned so that the mover plays up the board.
"""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar, cast

import chess
import numba
import numpy as np
from numba.extending import intrinsic
from numpy.typing import NDArray

Board = tuple[int, int, int, int, int, int, int, int]
Function = TypeVar("Function", bound=Callable[..., Any])
PAWN, KNIGHT, BISHOP, ROOK, QUEEN, KING = range(6)
NONE = 6


def compiled(function: Function) -> Function:
    """Compiled on first use, and kept on disk where there is a place for it."""
    try:
        return cast(Function, numba.njit(nogil=True, cache=True, error_model="numpy")(function))
    except RuntimeError:
        return cast(Function, numba.njit(nogil=True, error_model="numpy")(function))


def _instruction(emit: Callable[[Any, Any, Any], Any]) -> Callable[[int], int]:
    def typed(_context: Any, _value: Any) -> Any:
        def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            return emit(builder, arguments[0], context.get_constant(numba.boolean, False))

        return numba.int64(numba.int64), generate

    return cast(Callable[[int], int], intrinsic(typed))


count = _instruction(lambda builder, value, _: builder.ctpop(value))
lowest = _instruction(lambda builder, value, no: builder.cttz(value, no))
_zeros_above = _instruction(lambda builder, value, no: builder.ctlz(value, no))
flip = _instruction(lambda builder, value, _: builder.bswap(value))


def table(sets: Iterable[int]) -> NDArray[np.int64]:
    return np.array(list(sets), np.uint64).view(np.int64)


def _ray(square: int, files: int, ranks: int) -> int:
    steps = ((square % 8 + files * n, square // 8 + ranks * n) for n in range(1, 8))
    return sum(1 << (8 * rank + file) for file, rank in steps if 0 <= file < 8 and 0 <= rank < 8)


_DIRECTIONS = ((0, 1), (1, 0), (0, -1), (-1, 0), (1, 1), (-1, 1), (-1, -1), (1, -1))
RAYS = np.stack([table(_ray(square, *step) for square in range(64)) for step in _DIRECTIONS])
KNIGHT_STEPS = table(chess.BB_KNIGHT_ATTACKS)
KING_STEPS = table(chess.BB_KING_ATTACKS)
PAWN_TAKES = np.stack([table(chess.BB_PAWN_ATTACKS[colour]) for colour in (chess.WHITE, chess.BLACK)])
FILES = table(chess.BB_FILES)
VALUE = np.array([1, 3, 3, 5, 9, 40, 0])


@compiled
def _slide(square: int, occupied: int, first: int) -> int:
    """Along four rays from `first` on, of which two run up the board and two down."""
    reach = 0
    for direction in range(first, first + 2):
        up, down = RAYS[direction, square], RAYS[direction + 2, square]
        reach |= up ^ RAYS[direction, lowest((up & occupied) | (1 << 63))]
        reach |= down ^ RAYS[direction + 2, 63 - _zeros_above((down & occupied) | 1)]
    return reach


@compiled
def attacks(piece: int, side: int, square: int, occupied: int) -> int:
    if piece == PAWN:
        return PAWN_TAKES[side, square]
    if piece == KNIGHT:
        return KNIGHT_STEPS[square]
    if piece == KING:
        return KING_STEPS[square]
    straight = 0 if piece == BISHOP else _slide(square, occupied, np.int64(0))
    return straight if piece == ROOK else straight | _slide(square, occupied, np.int64(4))


@compiled
def piece_on(board: Board, square: int) -> int:
    for piece in range(6):
        if board[2 + piece] >> square & 1:
            return piece
    return NONE


@compiled
def attackers(board: Board, square: int, occupied: int) -> int:
    """The men of both sides, among `occupied`, that attack the square."""
    us, them, pawns, knights, bishops, rooks, queens, kings = board
    found = pawns & ((PAWN_TAKES[1, square] & us) | (PAWN_TAKES[0, square] & them))
    found |= (KNIGHT_STEPS[square] & knights) | (KING_STEPS[square] & kings)
    found |= _slide(square, occupied, np.int64(0)) & (rooks | queens)
    return (found | (_slide(square, occupied, np.int64(4)) & (bishops | queens))) & occupied


@compiled
def checkers(board: Board, side: int) -> int:
    """The men that check this side's king; side 0 is the mover."""
    return attackers(board, lowest(board[7] & board[side]), board[0] | board[1]) & board[1 - side]


@compiled
def exchange(board: Board, square: int, side: int) -> int:
    """The pawns that a side wins by starting to capture on a square, each side being free to stop."""
    occupied, victim = board[0] | board[1], VALUE[piece_on(board, square)]
    balance, least, most, turn = 0, 0, 99, side
    while least < most:
        men = attackers(board, square, occupied) & board[turn]
        if turn == side:
            least = max(least, balance)
            if not men or balance + victim <= least:
                return min(least, most)
            balance += victim
        else:
            most = min(most, balance)
            if not men or balance - victim >= most:
                return max(least, most)
            balance -= victim
        piece = 0
        while not men & board[2 + piece]:
            piece += 1
        occupied ^= 1 << lowest(men & board[2 + piece])
        victim, turn = VALUE[piece], 1 - turn
    return least if turn != side else most


@compiled
def castles(board: Board, move: int) -> bool:
    origin, target = move & 63, move >> 6 & 63
    return bool(board[7] >> origin & 1 and (board[0] >> target & 1 or abs(target - origin) == 2))


@compiled
def make(board: Board, move: int) -> Board:
    """The board after a move, not yet turned. Castling is the king's two steps, or king takes own rook."""
    origin, target, promotion = move & 63, move >> 6 & 63, move >> 12
    piece = piece_on(board, origin)
    gone, placed, rook = (1 << origin) | (1 << target), 1 << target, 0
    if castles(board, move):
        short = target > origin
        if not board[0] >> target & 1:
            gone |= 1 << (7 if short else 0)
        placed, rook = 1 << (6 if short else 2), 1 << (5 if short else 3)
    elif piece == PAWN and (target - origin) & 7 and not board[1] >> target & 1:
        gone |= 1 << (target - 8)
    if promotion:
        piece = promotion - 1
    return (
        board[0] & ~gone | placed | rook,
        board[1] & ~gone,
        board[2] & ~gone | (placed if piece == PAWN else 0),
        board[3] & ~gone | (placed if piece == KNIGHT else 0),
        board[4] & ~gone | (placed if piece == BISHOP else 0),
        board[5] & ~gone | (placed if piece == ROOK else 0) | rook,
        board[6] & ~gone | (placed if piece == QUEEN else 0),
        board[7] & ~gone | (placed if piece == KING else 0),
    )


@compiled
def turned(b: Board) -> Board:
    return flip(b[1]), flip(b[0]), flip(b[2]), flip(b[3]), flip(b[4]), flip(b[5]), flip(b[6]), flip(b[7])


@compiled
def castling_targets(board: Board, castling: int) -> int:
    """Where a king on e1 may castle to, unless he is in check here or there."""
    them, occupied, targets = board[1], board[0] | board[1], 0
    if castling & 0x80 and not occupied & 0x60 and not attackers(board, np.int64(5), occupied) & them:
        targets |= 0x40
    if castling & 0x01 and not occupied & 0x0E and not attackers(board, np.int64(3), occupied) & them:
        targets |= 0x04
    return targets


@compiled
def legal_moves(board: Board, castling: int, en_passant: int, out: NDArray[np.int64]) -> int:
    """Fill `out`, and return the count. Castling is the standard kind, and promotion to a queen or knight."""
    us, them = board[0], board[1]
    occupied, mover, found = us | them, np.int64(0), 0
    in_check = checkers(board, mover) != 0
    exposed = attacks(np.int64(QUEEN), mover, lowest(board[7] & us), occupied) | board[7]
    men = us
    while men:
        origin = lowest(men)
        men &= men - 1
        piece = piece_on(board, origin)
        targets = attacks(piece, mover, origin, occupied) & ~us
        if piece == PAWN:
            step = 1 << (origin + 8) & ~occupied
            targets = targets & (them | en_passant) | step | (step << 8 & ~occupied if origin < 16 else 0)
        elif piece == KING and origin == 4 and not in_check:
            targets |= castling_targets(board, castling)
        while targets:
            target = lowest(targets)
            targets &= targets - 1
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
