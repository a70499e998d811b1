"""Replays a side's game into the positions that the player faced."""

import chess
import numpy as np
from numpy.typing import NDArray

from elometer.board.bitboards import PAWN, VALUE, Board, flip, make, piece_on, table, turned, write
from elometer.board.compiling import compiled, inlined
from elometer.board.move_codes import CODE_OF
from elometer.games.model import Side

MOST_MOVES = 70  # later moves say little, and cost as much as any

# A position is a row: the eight sets of a `Board`, then these. Moves and squares are as the mover sees them.
CASTLING, EN_PASSANT, PLAYED, LAST, OWN_LAST, LAST_TOOK, OWN_LAST_TOOK, NUMBER = range(8, 16)
WIDTH = 16
_MIRROR = 56 | 56 << 6

Positions = NDArray[np.int64]


def start_of(board: chess.Board) -> Positions:
    """A starting position: its sets as White sees them, whether Black moves, and the move number."""
    men = (board.occupied_co[chess.WHITE], board.occupied_co[chess.BLACK])
    pieces = (board.pawns, board.knights, board.bishops, board.rooks, board.queens, board.kings)
    en_passant = 0 if board.ep_square is None else 1 << board.ep_square
    return table((*men, *pieces, board.castling_rights, en_passant, not board.turn, min(board.fullmove_number, 999)))


STANDARD_START = start_of(chess.Board())


def positions_of(side: Side) -> Positions:
    start = STANDARD_START if side.fen is None else start_of(chess.Board(side.fen, chess960=side.chess960))
    moves = side.moves[: 2 * MOST_MOVES]
    return replay(start, np.fromiter(map(CODE_OF.__getitem__, moves), np.uint16, len(moves)), side.plies.start)


@inlined
def board_in(row: Positions) -> Board:
    return row[0], row[1], row[2], row[3], row[4], row[5], row[6], row[7]


@compiled
def replay(start: Positions, moves: NDArray[np.uint16], first: int) -> Positions:
    """The position before every second move, from `moves[first]` on."""
    out = np.empty((min(MOST_MOVES, (len(moves) - first + 1) // 2), WIDTH), np.int64)
    board, castling, en_passant, black = board_in(start), start[8], start[9], start[10]
    if black:
        board, castling, en_passant = turned(board), flip(castling), flip(en_passant)
    last = own_last = last_took = own_last_took = 0
    for ply in range(min(len(moves), first + 2 * len(out))):
        move = np.int64(moves[ply]) ^ (_MIRROR if (ply + black) & 1 else 0)
        origin, target = move & 63, move >> 6 & 63
        if ply & 1 == first:
            number = start[11] + (ply + black) // 2
            write(out[ply // 2], (*board, castling, en_passant, move, last, own_last, last_took, own_last_took, number))
        castling = flip(castling & ~((1 << origin) | (1 << target) | (0xFF if board[7] >> origin & 1 else 0)))
        en_passant = flip(1 << (origin + 8)) if piece_on(board, origin) == PAWN and target - origin == 16 else 0
        own_last, last = last ^ _MIRROR if last else 0, move ^ _MIRROR
        own_last_took, last_took = last_took, VALUE[piece_on(board, target)] if board[1] >> target & 1 else 0
        board = turned(make(board, move))
    return out
