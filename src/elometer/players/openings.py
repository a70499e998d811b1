"""Names openings: from the tags if they say, and else from the moves, by the Open Chess Naming catalogue."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

import chess

from elometer.games.model import Game

BOOK_PLIES = 16
_MAIN_LINE_SHARE, _MAIN_LINE_PLIES, _LONGEST_LINE = 0.6, 12, 40


class Opening(NamedTuple):
    family: str
    line: str | None = None  # a variation's whole name


def opening_of(game: Game) -> Opening:
    if game.fen:
        return Opening("Chess960" if game.chess960 else "Set-up position")
    family, *more = (part.strip() for part in re.split("[:,]", game.tags.get("opening", "")[:200]))
    if not family.strip("?- "):
        return _from_moves(game.moves[:BOOK_PLIES])
    family = _families().get(folded(family), family)
    variation = more[0] if more else game.tags.get("variation", "")[:100].strip("? ")
    return Opening(family, f"{family}: {variation}" if variation else None)


def known_plies(game: Game) -> int:
    """After how many plies the game was last in a position that the catalogue names."""
    board, known = chess.Board(), 0
    for ply, move in enumerate(game.moves[:_LONGEST_LINE] if game.fen is None else (), 1):
        board.push(chess.Move.from_uci(move))
        known = ply if _catalogue().by_fen_key(board.epd()) else known
    return known


def folded(name: str) -> str:
    """Without the accents, punctuation and spellings in which sources differ."""
    letters = unicodedata.normalize("NFKD", name.casefold().replace("defense", "defence"))
    return "".join(filter(str.isalnum, letters))


def main_line(games: Sequence[Sequence[str]]) -> str:
    """The moves that most of these games begin with, numbered."""
    line: list[str] = []
    following = list(games)
    for ply in range(_MAIN_LINE_PLIES):
        counts = Counter(moves[ply] for moves in following if len(moves) > ply).most_common(1)
        if not counts or counts[0][1] < _MAIN_LINE_SHARE * len(games):
            break
        line.append(counts[0][0] if ply % 2 else f"{ply // 2 + 1}.{counts[0][0]}")
        following = [moves for moves in following if len(moves) > ply and moves[ply] == counts[0][0]]
    return " ".join(line)


@cache
def _catalogue() -> Any:
    from ocn import Catalog

    return Catalog.load()


@cache
def _families() -> dict[str, str]:
    return {folded(row.canonical_name): row.canonical_name for row in _catalogue() if row.depth == 1}


def _usual(moves: Sequence[str]) -> int:
    return {"e2e4": 3, "d2d4": 2, "c2c4": 1, "g1f3": 1}.get(moves[0], 0)


@lru_cache(1 << 14)
def _from_moves(moves: tuple[str, ...]) -> Opening:
    """The last position with a name decides, so that a transposition is known.

    A game can pass into a more usual first move's opening, but not back: the catalogue reaches some main lines of
    1.e4 from odd first moves, and under their names.
    """
    board, catalogue = chess.Board(), _catalogue()
    for move in moves:
        board.push(chess.Move.from_uci(move))
    while board.move_stack:
        rows = [row for row in catalogue.by_fen_key(board.epd()) if _usual(row.moves_uci) >= _usual(moves)]
        if rows:
            slug = max(rows, key=lambda row: (_usual(row.moves_uci), not row.transposes_to, row.depth)).ocn1
            return Opening(*[row.canonical_name for row in (*catalogue.parents(slug), catalogue.by_slug(slug))][1:3])
        board.pop()
    return Opening("Unnamed opening")
