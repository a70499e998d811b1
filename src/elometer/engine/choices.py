"""The best few moves of a position, and whether one move is about as good as another."""

from dataclasses import replace
from functools import partial

import chess

from elometer.engine.accuracy import Score, win_percent
from elometer.engine.losses import MoveLoss, capped, loss_of
from elometer.engine.searches import SearchKind
from elometer.engine.uci import Engine, Search
from elometer.games.model import Side

CHOICE_DEPTH = 12
MOST_GOOD = 3
SHORT_MATE = 3
# In win percent: what an inaccuracy gives up, and a mistake.
_AS_GOOD, _CLEARLY_WORSE = 5, 10
_LINE_PLIES = 9


def mates_soon(score: Score) -> bool:
    return 0 < (score.mate or 0) <= SHORT_MATE


def about_as_good(best: Score, other: Score) -> bool:
    """Where there is a short mate, only a mate is."""
    return (other.mate or 0) > 0 if mates_soon(best) else _gap(best, other) < _AS_GOOD


def clearly_worse(best: Score, other: Score) -> bool:
    return not about_as_good(best, other) and (mates_soon(best) or _gap(best, other) >= _CLEARLY_WORSE)


def _gap(best: Score, other: Score) -> float:
    return win_percent(best.cp) - win_percent(other.cp)


def score_of(search: Search) -> Score:
    return Score(capped(search), search.mate)


def top_moves(ply: int) -> SearchKind:
    """Of the position before this ply: each good move as one that was `played`, and then the best of the rest."""
    return SearchKind(f"choices-{ply}", partial(_top_moves, ply))


def _top_moves(ply: int, engine: Engine, side: Side, depth: int) -> list[MoveLoss]:
    """The engine is given the position alone, as the solver is."""
    board = chess.Board(side.fen or chess.STARTING_FEN, chess960=side.chess960)
    for move in side.moves[: ply - 1]:
        board.push_uci(move)
    left, found = [move.uci() for move in board.legal_moves], list[Search]()
    engine.new_game(side.chess960)
    while left and len(found) <= MOST_GOOD and (not found or about_as_good(score_of(found[0]), score_of(found[-1]))):
        found.append(engine.search(f"fen {board.fen()}", depth, only=" ".join(left)))
        left.remove(found[-1].move)
    return [
        replace(loss_of(ply - 1, found[0], one), depth=depth, line=" ".join(one.line[:_LINE_PLIES])) for one in found
    ]
