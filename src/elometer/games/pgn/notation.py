"""Replays written moves on python-chess's board, in whichever language names the pieces."""

import re
from collections.abc import Sequence
from contextlib import suppress

import chess

from elometer.errors import ElometerError
from elometer.notes import Note

# King, queen, rook, bishop, knight.
_LANGUAGES = (
    "KQRBN",  # English
    "KDTLS",  # German and Scandinavian
    "RDTFC",  # French
    "RDTAC",  # Spanish and Italian
    "RDTBC",  # Portuguese
    "KDTLP",  # Dutch
    "KHWGS",  # Polish
    "KDVSJ",  # Czech and Slovak
    "KVBFH",  # Hungarian
    "RDTNC",  # Romanian
    "KDTLR",  # Finnish
    "ŞVKFA",  # Turkish
    "♔ФЛСК",  # Russian; the king's two letters are replaced first
    "KQRBNP",  # English with a letter for the pawn, which is dropped
)
_ENGLISH = _LANGUAGES[0]
_SYMBOLS = str.maketrans("♔♕♖♗♘♚♛♜♝♞×X:‐‑‒–—−", "KQRBNKQRBNxxx------", " ♙♟()/\ufe0e\ufe0f")
_CASTLING = re.compile(r"[O0oО](-?[O0oО]){1,2}")
_PIECE_LETTER = re.compile(r"^[A-ZŞФЛСК](?=[a-hx1-8:×-])|(?<=[18=/(])[A-ZФЛСК]")
_NULL_MOVES = ("--", "Z0", "0000", "@@@@")
# Loading the compiled replay costs about as much as python-chess spends on so many games.
_games_before_compiling = 60


class MoveError(ElometerError):
    """A main-line move cannot be played. `played` holds the moves before it, and `board` the position."""

    def __init__(self, reason: str, cause: Note, played: list[str], board: chess.Board) -> None:
        super().__init__(cause)
        self.reason, self.played, self.board = reason, played, board


def expect_many_games() -> None:
    """Load the compiled replay as soon as a large file proves to hold more than a few."""
    global _games_before_compiling
    _games_before_compiling = min(_games_before_compiling, 20)


def replay(start: chess.Board | None, written: Sequence[str]) -> list[str]:
    """The moves in UCI, from the usual start if none is given. The piece letters may suggest another language."""
    global _games_before_compiling
    _games_before_compiling -= 1
    if start is None and _games_before_compiling < 0:
        from elometer.games.pgn import compiled_replay

        if (moves := compiled_replay.replay(written)) is not None:
            return moves
    start = start or chess.Board()
    try:
        return _replay(start.copy(), written, _ENGLISH)
    except MoveError as error:
        failure = error
    letters = {letter for move in written if move not in _NULL_MOVES for letter in _PIECE_LETTER.findall(move)}
    if letters == {"R"} or not letters <= set(_ENGLISH):  # R alone may be a French or Spanish king
        for language in _LANGUAGES[1:]:
            try:
                return _replay(start.copy(), written, language)
            except MoveError as error:
                if len(error.played) > len(failure.played):
                    failure = error
    raise failure


def language_of(start: chess.Board, written: Sequence[str]) -> str:
    """The piece letters in which `replay` read these moves."""
    for language in _LANGUAGES:
        with suppress(MoveError):
            _replay(start.copy(), written, language)
            return language
    return _ENGLISH


def move_in(board: chess.Board, text: str, language: str) -> chess.Move | None:
    """One move of a variation, which may be a null move. None if it cannot be played."""
    if text in _NULL_MOVES:
        return None if board.is_check() else chess.Move.null()
    try:
        return chess.Move.from_uci(_replay(board.copy(stack=False), [text], language)[0])
    except MoveError:
        return None


def could_be_cut(board: chess.Board, text: str) -> bool:
    """Whether the text may be the beginning of a move or of a result."""
    if not re.search(r"[a-h][1-8]", text):
        return text not in _NULL_MOVES
    spellings = (write(move) for move in board.legal_moves for write in (board.san, board.lan, board.uci))
    return text[-1] not in "12345678" or any(s.startswith(text) and s.rstrip("+#") != text for s in spellings)


def _replay(board: chess.Board, written: Sequence[str], language: str) -> list[str]:
    letters = None if language == _ENGLISH else str.maketrans(language[:5], _ENGLISH, language[5:])
    played: list[str] = []
    for text in written:
        if text in _NULL_MOVES:
            raise MoveError("null-move", Note("games.null-move", move=_numbered(board, text)), played, board)
        san = text if letters is None else text.replace("Кр", "♔").translate(letters)
        try:
            move = _parse(board, san)
        except chess.AmbiguousMoveError:
            raise MoveError("ambiguous-move", _ambiguous(board, text, _tidy(san)), played, board) from None
        except ValueError:
            raise MoveError("illegal-move", _illegal(board, text, _tidy(san)), played, board) from None
        played.append(board.uci(move))
        board.push(move)
    return played


def _parse(board: chess.Board, san: str) -> chess.Move:
    try:
        return board.parse_san(san)
    except chess.AmbiguousMoveError:
        raise
    except ValueError:
        tidied = _tidy(san)
        return board.parse_san("B" + tidied[1:] if re.fullmatch(r"bx?[a-h][1-8]", san) else tidied)


def _tidy(san: str) -> str:
    san = san.translate(_SYMBOLS)
    if _CASTLING.fullmatch(san):
        return "O-O" if len(san.replace("-", "")) == 2 else "O-O-O"
    return san[0].upper() + san[1:] if san.startswith(tuple("nrqk")) else san


def _numbered(board: chess.Board, text: str) -> str:
    return f"{board.fullmove_number}{'.' if board.turn else '...'}{text[:20]}"


def _candidates(board: chess.Board, match: re.Match[str]) -> list[chess.Move]:
    """The moves that fit the text if checks are ignored."""
    letter, file, rank, target, _ = match.groups()
    piece = chess.PIECE_SYMBOLS.index((letter or "P").lower())
    file = file or ("" if letter else target[0])
    return [
        move
        for move in board.generate_pseudo_legal_moves(to_mask=chess.BB_SQUARES[chess.parse_square(target)])
        if board.piece_type_at(move.from_square) == piece
        and chess.square_name(move.from_square).startswith(file)
        and chess.square_name(move.from_square).endswith(rank or "")
    ]


def _ambiguous(board: chess.Board, text: str, san: str) -> Note:
    match = chess.SAN_REGEX.match(san)
    options = sorted(board.san(move) for move in _candidates(board, match) if board.is_legal(move)) if match else []
    return Note("games.ambiguous" if options else "games.ambiguous-unknown", move=_numbered(board, text), moves=options)


def _illegal(board: chess.Board, text: str, san: str) -> Note:
    match, move = chess.SAN_REGEX.match(san), _numbered(board, text)
    if board.is_checkmate() or board.is_stalemate():
        return Note("games.illegal-after-end", move=move)
    if san.startswith("O-O"):
        return Note("games.illegal-castling", move=move)
    if match is None:
        return Note("games.unreadable-move", move=move)
    if not (candidates := _candidates(board, match)):
        piece = chess.piece_name(chess.PIECE_SYMBOLS.index((match[1] or "P").lower()))
        return Note("games.illegal-square", move=move, side=chess.COLOR_NAMES[board.turn], piece=piece, square=match[4])
    return Note("games.illegal-promotion" if any(map(board.is_legal, candidates)) else "games.illegal-check", move=move)
