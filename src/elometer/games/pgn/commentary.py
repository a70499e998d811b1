"""A game's comments, glyphs and variations, which the ordinary reader passes over."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import chess
import chess.pgn

from elometer.games.model import Game
from elometer.games.pgn import notation, tokens
from elometer.games.pgn.grammar import Parser, RawGame

_GLYPHS = {"!": 1, "?": 2, "!!": 3, "??": 4, "!?": 5, "?!": 6, "□": 7, "=": 10, "∞": 13, "+-": 18, "-+": 19}
_GLYPHS |= {"+=": 14, "+/=": 14, "⩲": 14, "=+": 15, "=/+": 15, "⩱": 15, "+/-": 16, "±": 16, "-/+": 17, "∓": 17}
_GLYPH = re.compile(r"\$\d{1,3}(?!\d)|" + "|".join(map(re.escape, sorted(_GLYPHS, key=len, reverse=True))))
_LAYOUT = re.compile(r"<.+>|[-+#.,:…*_>`$}\]]*")
_MOVES = ("move", "castling", "null")


class Token(NamedTuple):
    """`kind` is a group of `tokens.TOKEN`, and `gap` the space before `text`."""

    kind: str
    text: str
    gap: str = " "


@dataclass(slots=True)
class CommentedGame(RawGame):
    """`asides` has all that is not the main line, by the number of plies before it."""

    asides: dict[int, list[Token]] = field(default_factory=dict)


def split_commented(lines: Iterable[tuple[int, str]]) -> Iterator[RawGame]:
    """The games of `split_games`, each as a `CommentedGame`."""
    return _Parser(iter(lines)).games()


class _Parser(Parser):
    _new_game = CommentedGame

    def __init__(self, lines: Iterator[tuple[int, str]]) -> None:
        super().__init__(lines)
        self._next_token = self._next_token_kept

    def _read_regular(self, number: int, line: str) -> bool:
        return False

    def _next_token_kept(self, line: str, position: int) -> re.Match[str] | None:
        if token := tokens.TOKEN.match(line, position):
            kind = token.lastgroup or ""
            if kind == "rest":
                self._keep(Token("comment", token[kind][1:].strip()))
            elif kind in ("open", "mark") or (self._variations and kind not in ("comment", "brace", "bracket")):
                self._keep(Token(kind, token[kind], "" if 0 < position == token.start(kind) else " "))
            elif kind == "result" and (comment := tokens.COMMENT_AFTER.match(line, token.end())):
                self._keep(Token("comment", comment[1].strip()))
        return token

    def _comment(self, game: RawGame, number: int, text: str) -> None:
        self._keep(Token("comment", text.strip()))
        super()._comment(game, number, text)

    def _keep(self, token: Token) -> None:
        assert isinstance(self._game, CommentedGame)
        if token.text:
            self._game.asides.setdefault(len(self._game.moves), []).append(token)


def game_tree(game: Game, written: CommentedGame | None) -> chess.pgn.Game:
    """The main line with all that was written beside it. What is no legal variation becomes a comment."""
    written = written or CommentedGame(game.line)
    board, tree = game.board(), chess.pgn.Game()
    language = notation.language_of(board, written.moves[: len(game.moves)])
    tree.setup(board)
    tree.headers["Result"] = game.result
    node: chess.pgn.GameNode = tree
    _attach(node, board, deque(written.asides.get(0, ())), language)
    for ply, uci in enumerate(game.moves, 1):
        node = node.add_variation(board.push_uci(uci))
        _attach(node, board, deque(written.asides.get(ply, ())), language)
    return tree


def _attach(node: chess.pgn.GameNode, board: chess.Board, rest: deque[Token], language: str) -> None:
    """Put what follows a main-line move into the tree. `board` is the position after it, and stays so."""
    outer: list[tuple[chess.pgn.GameNode, chess.Board]] = []
    while rest:
        kind = rest[0].kind
        if kind == "comment":
            node.comments.append(rest.popleft().text)
        elif kind == "mark":
            _mark(node, rest.popleft().text)
        elif kind == "close":
            rest.popleft()
            node, board = outer.pop()
        else:
            parent, position, lead = node, board, []
            if opens := kind == "open":
                lead.append(rest.popleft())
                position = board.copy(stack=1)
                if node.parent:
                    parent = node.parent
                    position.pop()
            while rest and rest[0].kind in ("number", "comment", "mark"):
                lead.append(rest.popleft())
            is_move = node.parent and rest and rest[0].kind in _MOVES
            if (move := notation.move_in(position, rest[0].text, language) if is_move else None) is None:
                rest.extendleft(reversed(lead))
                node.comments.append(_as_text(rest, whole=opens))
                continue
            rest.popleft()
            if opens:
                outer.append((node, board))
            remarks = [token.text for token in lead if token.kind in ("comment", "mark")]
            node, board = parent.add_variation(move, starting_comment=remarks), position
            board.push(move)


def _mark(node: chess.pgn.GameNode, text: str) -> None:
    node.nags.update(_GLYPHS.get(glyph) or int(glyph[1:]) for glyph in _GLYPH.findall(text))
    if not _LAYOUT.fullmatch(unknown := _GLYPH.sub("", text)):
        node.comments.append(unknown)


def _as_text(rest: deque[Token], whole: bool) -> str:
    """Take the rest of the present variation, or the `whole` one that opens here."""
    taken: list[Token] = []
    depth = 0 if whole else 1
    while rest:
        depth += {"open": 1, "close": -1}.get(rest[0].kind, 0)
        if depth or whole:
            taken.append(rest.popleft())
        if not depth:
            break
    return "".join(token.gap + token.text for token in taken).strip()
