"""What the board alone tells about a game: its phases, and its kind of position. Both sides count alike."""

from collections.abc import Iterator
from dataclasses import dataclass

import chess

from elometer.games.model import Game

PHASES = ("opening", "middlegame", "endgame")
OPENING_PLIES = 20
_VALUES = {chess.PAWN: 1, chess.KNIGHT: 3, chess.BISHOP: 3, chess.ROOK: 5, chess.QUEEN: 9}
# A game has its kind from these plies, while material is about even: later ones tell only who resigns late.
_FIGHT, _LEAST_FIGHT = range(10, 60), 10
_TACTICAL_SHARE = 0.24  # about the median of online games
_IMBALANCED_PLIES, _EVEN_PAWNS = 8, 2


@dataclass(frozen=True, slots=True)
class BoardFacts:
    """`middlegame` and `endgame` are the plies played when they begin, and None if they never do.

    A game that is over too soon is of no kind. `material` is White's lead in pawns, at the start and after each ply.
    `positions` has a number for each of the first positions, which is the same however they were reached.
    """

    san: tuple[str, ...]
    middlegame: int | None
    endgame: int | None
    tactical: bool | None
    imbalanced: bool | None
    material: tuple[int, ...]
    positions: tuple[int, ...] = ()
    set_up: bool = False

    def phase_at(self, ply: int) -> str:
        """Of the position after so many plies."""
        if self.endgame is not None and ply >= self.endgame:
            return "endgame"
        return "middlegame" if self.middlegame is not None and ply >= self.middlegame else "opening"


def board_facts_of(game: Game) -> BoardFacts:
    board = game.board()
    middlegame = 0 if _is_middlegame(board) else None
    endgame = 0 if _pieces(board) <= 6 else None
    lead, differ = _material(board)
    san, sharp, uneven, material = [], [], 0, [lead]
    positions = [] if game.fen else [_position(board)]
    for ply, move in enumerate(map(chess.Move.from_uci, game.moves), 1):
        taken = chess.BB_SQUARES[move.to_square] if board.is_capture(move) else 0
        san.append(board.san_and_push(move))
        if ply <= OPENING_PLIES and positions:
            positions.append(_position(board))
        if middlegame is None and _is_middlegame(board):
            middlegame = ply
        if taken or move.promotion:
            lead, differ = _material(board)
            endgame = ply if endgame is None and _pieces(board) <= 6 else endgame
        material.append(lead)
        if ply in _FIGHT and abs(lead) <= _EVEN_PAWNS:
            sharp.append(_is_tactical(board, taken))
        if uneven < _IMBALANCED_PLIES:
            uneven = uneven + 1 if differ and abs(lead) <= _EVEN_PAWNS else 0
    kinds = (sum(sharp) >= _TACTICAL_SHARE * len(sharp), uneven == _IMBALANCED_PLIES)
    tactical, imbalanced = kinds if len(sharp) >= _LEAST_FIGHT else (None, None)
    middlegame = None if middlegame == endgame else middlegame
    return BoardFacts(
        tuple(san), middlegame, endgame, tactical, imbalanced, tuple(material), tuple(positions), bool(game.fen)
    )


def _position(board: chess.Board) -> int:
    men = board.pawns, board.knights, board.bishops, board.rooks, board.queens, board.kings, board.occupied_co[True]
    halves = (half for mask in (*men, board.castling_rights) for half in divmod(mask, 1 << 32))  # Python wraps at 2**61
    return hash((*halves, board.turn, board.has_legal_en_passant()))


def _pieces(board: chess.Board) -> int:
    return (board.occupied & ~board.pawns & ~board.kings).bit_count()


def _blocks() -> Iterator[tuple[int, dict[tuple[int, int], int]]]:
    """Lichess's table of how mixed a block of four squares is, by its white and black men and its rank."""
    for y in range(1, 8):
        scores = {(1, 0): 9 - y, (0, 1): 1 + y, (1, 1): 5 + abs(4 - y), (1, 2): 11 - y, (1, 3): 12 - y}
        scores |= {(2, 1): 3 + y, (3, 1): 4 + y, (2, 2): 7, (2, 0): y * (y > 2), (0, 2): (8 - y) * (y < 6)}
        for men in (3, 4):
            scores |= {(men, 0): (2 + y) * (y > 1), (0, men): (10 - y) * (y < 7)}
        yield from ((0x0303 << (8 * (y - 1) + x), scores) for x in range(7))


_BLOCKS = tuple(_blocks())


def _is_middlegame(board: chess.Board) -> bool:
    white, black = board.occupied_co[chess.WHITE], board.occupied_co[chess.BLACK]
    if _pieces(board) <= 10 or min((white & chess.BB_RANK_1).bit_count(), (black & chess.BB_RANK_8).bit_count()) < 4:
        return True
    return sum(scores.get(((white & at).bit_count(), (black & at).bit_count()), 0) for at, scores in _BLOCKS) > 150


def _is_tactical(board: chess.Board, taken: int) -> bool:
    """A check, or a piece that is attacked by a lesser man or has no guard. One that has just captured is a trade."""
    if board.is_check():
        return True
    for square in chess.scan_forward(board.occupied & ~board.pawns & ~board.kings & ~taken):
        at = chess.BB_SQUARES[square]
        colour = bool(board.occupied_co[chess.WHITE] & at)
        if attackers := board.attackers_mask(not colour, square):
            minors = board.knights | board.bishops
            lesser = board.pawns | (0 if minors & at else minors) | (board.rooks if board.queens & at else 0)
            if attackers & lesser or not board.attackers_mask(colour, square):
                return True
    return False


def _material(board: chess.Board) -> tuple[int, bool]:
    """White's lead in pawns, and whether the sides have different pieces, such as a bishop for a knight."""
    lead = {
        kind: board.pieces_mask(kind, chess.WHITE).bit_count() - board.pieces_mask(kind, chess.BLACK).bit_count()
        for kind in _VALUES
    }
    differ = any(count for kind, count in lead.items() if kind != chess.PAWN)
    return sum(_VALUES[kind] * count for kind, count in lead.items()), differ
