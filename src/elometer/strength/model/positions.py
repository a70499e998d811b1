"""Replays a side's game into the positions that the player faced."""

from collections.abc import Sequence
from itertools import chain

import chess
import numpy as np
from numpy.typing import NDArray

from elometer.board.bitboards import PAWN, VALUE, board_in, flip, make, piece_on, table, turned, write
from elometer.board.move_codes import CODE_OF
from elometer.games.model import Side
from elometer.native.functions import compiled
from elometer.strength.model.layers import Indices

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


def positions_of(sides: Sequence[Side]) -> tuple[Positions, Indices]:
    """Those of all the sides, end to end, and where each side's start."""
    boards = [STANDARD_START if s.fen is None else start_of(chess.Board(s.fen, chess960=s.chess960)) for s in sides]
    moves = [side.moves[: 2 * MOST_MOVES] for side in sides]
    codes = np.fromiter(map(CODE_OF.__getitem__, chain.from_iterable(moves)), np.uint16)
    return replay(np.array(boards), codes, starts_of(list(map(len, moves))), np.array([s.plies.start for s in sides]))


def starts_of(lengths: Sequence[int] | Indices) -> Indices:
    return np.concatenate([[0], lengths]).cumsum(dtype=np.int64)


def replay(boards: Positions, moves: NDArray[np.uint16], games: Indices, firsts: Indices) -> tuple[Positions, Indices]:
    """For each game, whose moves start at its place in `games`: the position before every second one from its first."""
    starts = starts_of(np.minimum(MOST_MOVES, (np.diff(games) - firsts + 1) // 2))
    out = np.empty((starts[-1], WIDTH), np.int64)
    _replay(boards, moves, games, firsts, starts, out)
    return out, starts


@compiled
def _replay(
    boards: Positions, moves: NDArray[np.uint16], games: Indices, firsts: Indices, starts: Indices, out: Positions
) -> None:
    for game in range(len(boards)):
        board, first = board_in(boards, game), firsts[game]
        castling, en_passant, black, number = boards[game, 8], boards[game, 9], boards[game, 10], boards[game, 11]
        if black:
            board, castling, en_passant = turned(board), flip(castling), flip(en_passant)
        last = own_last = last_took = own_last_took = 0
        for ply in range(first + 2 * (starts[game + 1] - starts[game]) - 1):
            move = moves[games[game] + ply] ^ (_MIRROR if (ply + black) & 1 else 0)
            origin, target = move & 63, move >> 6 & 63
            if ply & 1 == first:
                past = (move, last, own_last, last_took, own_last_took, number + (ply + black) // 2)
                write(out, starts[game] + ply // 2, 0, (*board, castling, en_passant, *past))
            castling = flip(castling & ~((1 << origin) | (1 << target) | (0xFF if board[7] >> origin & 1 else 0)))
            en_passant = flip(1 << (origin + 8)) if board[2 + PAWN] >> origin & 1 and target - origin == 16 else 0
            own_last, last = last ^ _MIRROR if last else 0, move ^ _MIRROR
            own_last_took, last_took = last_took, VALUE[piece_on(board, target)] if board[1] >> target & 1 else 0
            board = turned(make(board, move))
