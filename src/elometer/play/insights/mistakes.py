"""What to go back to: the costliest moves, and the losses to weaker opponents."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import chess

from elometer.engine import accuracy
from elometer.engine.losses import MoveLoss
from elometer.play.insights.judged_games import JudgedGame
from elometer.play.insights.results import Mistake
from elometer.play.review.side_analysis import analysis_of

MOST_UPSETS, UPSET_LEAD = 8, 50
_SPARE = 2  # suspects for each mistake wanted, since a deeper search clears some
# A mistake counts for less if the game was won all the same, or if there was no time to think.
_LESS, _SCRAMBLE_SECONDS = 0.6, 15


def suspects(games: Sequence[JudgedGame], wanted: int) -> list[tuple[JudgedGame, int]]:
    """The games and plies that a quick search thinks worst, spread over the games where there are enough."""
    each = -(-_SPARE * wanted // len(games))
    found = []
    for judged in games:
        marked = [move for move in judged.analysis.moves if accuracy.label(move)] if judged.analysis else []
        found += [(judged, move) for move in sorted(marked, key=lambda move: -accuracy.cost(move))[:each]]
    found.sort(key=lambda pair: _rank(*pair))
    return [(judged, move.ply) for judged, move in found[: _SPARE * wanted]]


def with_checked(judged: JudgedGame, checked: Sequence[MoveLoss]) -> JudgedGame:
    """The game with these deep searches in place of the quick ones."""
    if judged.analysis is None or not checked:
        return judged
    deep = {move.ply: move for move in checked}
    moves = [replace(deep.get(move.ply, move), excluded=move.excluded) for move in judged.analysis.moves]
    return replace(judged, analysis=analysis_of(moves, judged.board))


def costliest(
    games: Sequence[JudgedGame], checked: Mapping[int, Sequence[MoveLoss]], wanted: int
) -> tuple[Mistake, ...]:
    pairs = [(games[number - 1], move) for number, moves in checked.items() for move in moves]
    return tuple(filter(None, (_mistake(*pair) for pair in sorted(pairs, key=lambda pair: _rank(*pair)))))[:wanted]


def _rank(judged: JudgedGame, move: MoveLoss) -> tuple[float, int, int]:
    left = judged.game.clocks[move.ply - 1] if judged.game.clocks else None
    excuses = (judged.score == 1) + (left is not None and left < _SCRAMBLE_SECONDS)
    return -accuracy.cost(move) * _LESS**excuses, -judged.number, move.ply


def _mistake(judged: JudgedGame, move: MoveLoss) -> Mistake | None:
    label, scores, game = accuracy.label(move), accuracy.scores(move), judged.game
    if label is None or scores is None or move.best is None:
        return None
    board = game.board()
    for earlier in game.moves[: move.ply - 1]:
        board.push(chess.Move.from_uci(earlier))
    return Mistake(
        game=judged.number,
        ply=move.ply,
        fen=board.fen(),
        move_number=f"{board.fullmove_number}{'.' if board.turn else '...'}",
        played=judged.board.san[move.ply - 1],
        best=board.san(chess.Move.from_uci(move.best)),
        label=label,
        before=scores[0],
        after=scores[1],
        cost=round(accuracy.cost(move), 1),
        seconds_left=game.clocks[move.ply - 1] if game.clocks else None,
    )


def upsets(games: Sequence[JudgedGame]) -> tuple[int, ...]:
    """The widest gaps first, and one game for each opponent."""
    lost = [judged for judged in games if judged.score == 0 and (judged.lead or 0) >= UPSET_LEAD]
    worst: dict[object, int] = {}
    for judged in sorted(lost, key=lambda judged: -(judged.lead or 0)):
        worst.setdefault(judged.opponent or judged.number, judged.number)
    return tuple(worst.values())[:MOST_UPSETS]
