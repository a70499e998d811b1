"""Replays ordinary English moves from the usual start in compiled code. All else is left to python-chess."""

import re
from collections.abc import Sequence
from functools import lru_cache

import chess
import numpy as np
from numpy.typing import NDArray

from elometer.board import bitboards as bb
from elometer.board.bitboards import KING, PAWN, Board
from elometer.board.move_codes import UCI_OF
from elometer.native.functions import compiled, subroutine

_SAN = re.compile(r"(?:([NBRQK])([a-h])?([1-8])?x?|([a-h])x)?([a-h][1-8])(?:=([NBRQ]))?")
_PIECES = "PNBRQK"
_ANY = 8  # in place of a file or rank that the move does not name
_CASTLES = 6  # in place of a piece
_FILES = bb.table([*chess.BB_FILES, chess.BB_ALL])
_RANKS = np.stack([bb.table([*ranks, chess.BB_ALL]) for ranks in (chess.BB_RANKS, chess.BB_RANKS[::-1])])
_START = bb.table([0xFFFF, 0xFFFF << 48, *(getattr(chess.Board(), f"{name}s") for name in chess.PIECE_NAMES[1:])])


def replay(written: Sequence[str]) -> list[str] | None:
    """The moves in UCI, or None unless each is plainly written and fits exactly one legal move."""
    codes = np.fromiter(map(_code, written), np.int64, len(written))
    return list(map(UCI_OF.__getitem__, codes.tolist())) if _play(codes) else None


@lru_cache(1 << 14)
def _code(san: str) -> int:
    """From the lowest bits up: the target, the promotion as in a move's code, the piece, its file and its rank."""
    if san in ("O-O", "O-O-O"):
        return (chess.G1 if san == "O-O" else chess.C1) | _CASTLES << 12
    match = _SAN.fullmatch(san)
    if match is None:
        return -1
    piece, file, rank, pawn_file, target, promotion = match.groups()
    file = file or pawn_file
    return (
        chess.parse_square(target)
        | (_PIECES.index(promotion) + 1 if promotion else 0) << 8
        | _PIECES.index(piece or "P") << 12
        | (chess.FILE_NAMES.index(file) if file else _ANY) << 16
        | (int(rank) - 1 if rank else _ANY) << 20
    )


@subroutine
def _origins(board: Board, code: int, black: int, target: int, castling: int, en_passant: int) -> int:
    """The men that fit a written move, if checks are ignored."""
    us, them, mover = board[0], board[1], 0
    promotion, piece, file, rank = code >> 8 & 15, code >> 12 & 15, code >> 16 & 15, code >> 20
    if piece == _CASTLES:
        return 1 << 4 if bb.castling_targets(board, castling) >> target & 1 and not bb.checkers(board, mover) else 0
    if us >> target & 1 or (promotion != 0) != (piece == PAWN and target >= 56) or (piece == PAWN and target < 16):
        return 0
    men = us & board[2 + piece] & _FILES[file] & _RANKS[black, rank]
    if piece != PAWN:
        return men & bb.attacks(piece, mover, target, us | them)
    if file != _ANY:
        return men & bb.PAWN_TAKES[1, target] if (them | en_passant) >> target & 1 else 0
    behind = 1 << (target - 8)
    return 0 if them >> target & 1 else men & (behind >> 8 if target >> 3 == 3 and not (us | them) & behind else behind)


@compiled
def _play(codes: NDArray[np.int64]) -> bool:
    """Turn written moves into the codes of `move_codes`, in place."""
    board = (_START[0], _START[1], _START[2], _START[3], _START[4], _START[5], _START[6], _START[7])
    castling, en_passant = board[5], 0
    for ply in range(len(codes)):
        code, black = codes[ply], ply & 1
        if code < 0:
            return False
        target = code & 63 if code >> 12 == _CASTLES else code & 63 ^ 56 * black
        men = _origins(board, code, black, target, castling, en_passant)
        fits, move, after = 0, 0, board
        while men:
            tried = bb.lowest(men) | target << 6 | (code >> 8 & 15) << 12
            men = bb.without_lowest(men)
            reached = bb.make(board, tried)
            if not bb.checkers(reached, 0):
                fits, move, after = fits + 1, tried, reached
        if fits != 1:
            return False
        origin = move & 63
        castling = bb.flip(castling & ~(1 << origin | 1 << target | (0xFF if board[2 + KING] >> origin & 1 else 0)))
        en_passant = bb.flip(1 << (origin + 8)) if board[2 + PAWN] >> origin & 1 and target - origin == 16 else 0
        codes[ply], board = move ^ (56 | 56 << 6) * black, bb.turned(after)
    return True
