"""Compiled chess, for replaying games and for the model's inputs, where python-chess is a hundred times too slow.

A board is a tuple of signed 64-bit sets (mover's men, other men, pawns, knights, bishops, rooks, queens, kings),
turned so that the mover plays up the board.
"""

from collections.abc import Callable, Iterable
from typing import Any, cast

import chess
import numba
import numpy as np
from numba.extending import intrinsic
from numpy.typing import NDArray

from elometer.board.compiling import compiled, inlined

Board = tuple[int, int, int, int, int, int, int, int]
PAWN, KNIGHT, BISHOP, ROOK, QUEEN, KING = range(6)
NONE = 6


def _instruction(emit: Callable[[Any, Any, Any], Any]) -> Callable[[int], int]:
    def typed(_context: Any, _value: Any) -> Any:
        def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            return emit(builder, arguments[0], context.get_constant(numba.boolean, False))

        return numba.int64(numba.int64), generate

    return cast(Callable[[int], int], intrinsic(typed))


count = _instruction(lambda builder, value, _: builder.ctpop(value))
lowest = _instruction(lambda builder, value, no: builder.cttz(value, no))
# Numba lets the compiler assume that signed arithmetic never overflows, so a set's is done here or unsigned.
without_lowest = _instruction(lambda builder, value, _: builder.and_(value, builder.sub(value, value.type(1))))
flip = _instruction(lambda builder, value, _: builder.bswap(value))


def _write(_context: Any, row: Any, values: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        data = context.make_array(row)(context, builder, arguments[0]).data
        for place, kind in enumerate(values):
            value = context.cast(builder, builder.extract_value(arguments[1], place), kind, row.dtype)
            builder.store(value, builder.gep(data, [context.get_constant(numba.int64, place)]))
        return context.get_dummy_value()

    return (numba.none(row, values), generate) if row.layout == "C" else None


# `row[: len(values)] = values`, for which Numba would jump through a table once for each value.
write = cast(Callable[[NDArray[Any], tuple[Any, ...]], None], intrinsic(_write))


def table(sets: Iterable[int]) -> NDArray[np.int64]:
    return np.array(list(sets), np.uint64).view(np.int64)


def _ray(square: int, files: int, ranks: int) -> int:
    steps = ((square % 8 + files * n, square // 8 + ranks * n) for n in range(1, 8))
    return sum(1 << (8 * rank + file) for file, rank in steps if 0 <= file < 8 and 0 <= rank < 8)


_DIRECTIONS = ((0, 1), (1, 0), (0, -1), (-1, 0), (1, 1), (-1, 1), (-1, -1), (1, -1))
RAYS = np.stack([table(_ray(square, *step) for square in range(64)) for step in _DIRECTIONS])
_LINES = RAYS[[0, 1, 4, 5]] | RAYS[[2, 3, 6, 7]]
_GATHER = np.uint64(chess.BB_FILE_B)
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
SPAN = np.array(
    [(pawn, KNIGHT_STEPS, _DIAGONAL, _STRAIGHT, _DIAGONAL | _STRAIGHT, KING_STEPS, 0 * pawn) for pawn in PAWN_TAKES]
)
FILES = table(chess.BB_FILES)
VALUE = np.array([1, 3, 3, 5, 9, 40, 0])


@inlined
def _across(square: int, occupied: int, direction: int) -> int:
    """Along a line with one square on each file. The product gathers its men into one rank, which is looked up."""
    line = _LINES[direction, square & 63]
    return _ALONG_RANK[square & 7, np.uint64(occupied & line) * _GATHER >> np.uint64(58)] & line


@inlined
def straight(square: int, occupied: int) -> int:
    """Along the file, a subtraction borrows as far as the first man: once up the board, and once on it turned over."""
    file, man = _LINES[0, square & 63], 1 << (square & 63)
    men = occupied & file
    up, down = np.uint64(men) - np.uint64(man), np.uint64(flip(men)) - np.uint64(flip(man))
    return (np.int64(up) ^ flip(np.int64(down))) & file | _across(square, occupied, np.int64(1))


@inlined
def diagonal(square: int, occupied: int) -> int:
    return _across(square, occupied, np.int64(2)) | _across(square, occupied, np.int64(3))


@inlined
def attacks(piece: int, side: int, square: int, occupied: int) -> int:
    square &= 63
    return SPAN[side, piece, square] & (straight(square, occupied) | diagonal(square, occupied) | KNIGHT_STEPS[square])


@inlined
def piece_on(board: Board, square: int) -> int:
    """Bit by bit, as a branch here could not be predicted."""
    us, them, _, knights, bishops, rooks, queens, kings = board
    empty = ~(us | them)
    ones, twos, fours = knights | rooks | kings, bishops | rooks | empty, queens | kings | empty
    return (ones >> square & 1) | (twos >> square & 1) << 1 | (fours >> square & 1) << 2


@inlined
def attackers(board: Board, square: int, occupied: int) -> int:
    """The men of both sides, among `occupied`, that attack the square."""
    us, them, pawns, knights, bishops, rooks, queens, kings = board
    square &= 63
    found = pawns & ((PAWN_TAKES[1, square] & us) | (PAWN_TAKES[0, square] & them))
    found |= (KNIGHT_STEPS[square] & knights) | (KING_STEPS[square] & kings)
    found |= straight(square, occupied) & (rooks | queens)
    return (found | (diagonal(square, occupied) & (bishops | queens))) & occupied


@inlined
def checkers(board: Board, side: int) -> int:
    """The men that check this side's king; side 0 is the mover."""
    men, others = (board[1], board[0]) if side else (board[0], board[1])
    return attackers(board, lowest(board[7] & men), men | others) & others


@inlined
def exchange(board: Board, square: int, side: int) -> int:
    """The pawns that a side wins by starting to capture on a square, each side being free to stop."""
    us, them, pawns, knights, bishops, rooks, queens, _ = board
    occupied, victim = us | them, VALUE[piece_on(board, square)]
    balance, least, most, starts = 0, 0, 99, True
    turn = them if side else us
    while least < most:
        men = attackers(board, square, occupied) & turn
        if starts:
            least = max(least, balance)
            if not men or balance + victim <= least:
                return min(least, most)
            balance += victim
        else:
            most = min(most, balance)
            if not men or balance - victim >= most:
                return max(least, most)
            balance -= victim
        taker = men
        for kind in (queens, rooks, bishops, knights, pawns):
            taker = men & kind | taker & -np.int64(men & kind == 0)  # the cheapest, found without a branch
        taker = lowest(taker)
        occupied ^= 1 << taker
        victim, turn, starts = VALUE[piece_on(board, taker)], turn ^ (us | them), not starts
    return most if starts else least


@inlined
def castles(board: Board, move: int) -> bool:
    origin, target = move & 63, move >> 6 & 63
    return bool(board[7] >> origin & 1 and (board[0] >> target & 1 or abs(target - origin) == 2))


@inlined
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


@inlined
def turned(b: Board) -> Board:
    return flip(b[1]), flip(b[0]), flip(b[2]), flip(b[3]), flip(b[4]), flip(b[5]), flip(b[6]), flip(b[7])


@inlined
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
    us, them, _, _, bishops, rooks, queens, kings = board
    occupied, mover, found, king = us | them, np.int64(0), 0, lowest(kings & us)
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
