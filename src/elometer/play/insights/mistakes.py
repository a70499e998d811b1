"""What to go back to: the costliest moves, and the losses to weaker opponents."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import chess

from elometer.engine import accuracy
from elometer.engine.losses import MoveLoss
from elometer.play.insights.results import Mistake
from elometer.play.insights.side_analysis import analysis_of
from elometer.play.insights.judged_games import JudgedGame

MOST_UPSETS, UPSET_LEAD = 8, 50
_SPARE = 2  # suspects for each mistake wanted, since a deeper search clears some
# A mistake counts for less if the game was won all the same, or if there was no time to think.
_LESS, _SCRAMBLE_SECONDS = 0.6, 15


def suspects(games: Sequence[JudgedGame], wanted: int) -> list[tuple[JudgedGame, int]]:
    """The games and plies that a quick search thinks worst, spread over the games where there are enough."""
    each = -(-_SPARE * wanted // len(games))
    found = []
    for own in games:
        marked = [move for move in own.review.moves if accuracy.label(move)] if own.review else []
        found += [(own, move) for move in sorted(marked, key=lambda move: -accuracy.cost(move))[:each]]
    found.sort(key=lambda pair: _rank(*pair))
    return [(own, move.ply) for own, move in found[: _SPARE * wanted]]


def with_checked(own: JudgedGame, checked: Sequence[MoveLoss]) -> JudgedGame:
    """The game with these deep searches in place of the quick ones."""
    if own.review is None or not checked:
        return own
    deep = {move.ply: move for move in checked}
    moves = [replace(deep.get(move.ply, move), excluded=move.excluded) for move in own.review.moves]
    return replace(own, review=analysis_of(moves, own.course))


def costliest(
    games: Sequence[JudgedGame], checked: Mapping[int, Sequence[MoveLoss]], wanted: int
) -> tuple[Mistake, ...]:
    pairs = [(games[number - 1], move) for number, moves in checked.items() for move in moves]
    return tuple(filter(None, (_mistake(*pair) for pair in sorted(pairs, key=lambda pair: _rank(*pair)))))[:wanted]


def _rank(own: JudgedGame, move: MoveLoss) -> tuple[float, int, int]:
    left = own.game.clocks[move.ply - 1] if own.game.clocks else None
    excuses = (own.score == 1) + (left is not None and left < _SCRAMBLE_SECONDS)
    return -accuracy.cost(move) * _LESS**excuses, -own.number, move.ply


def _mistake(own: JudgedGame, move: MoveLoss) -> Mistake | None:
    label, scores, game = accuracy.label(move), accuracy.scores(move), own.game
    if label is None or scores is None or move.best is None:
        return None
    board = game.board()
    for earlier in game.moves[: move.ply - 1]:
        board.push(chess.Move.from_uci(earlier))
    return Mistake(
        game=own.number,
        ply=move.ply,
        fen=board.fen(),
        move_number=f"{board.fullmove_number}{'.' if board.turn else '...'}",
        played=own.course.san[move.ply - 1],
        best=board.san(chess.Move.from_uci(move.best)),
        label=label,
        before=scores[0],
        after=scores[1],
        cost=round(accuracy.cost(move), 1),
        seconds_left=game.clocks[move.ply - 1] if game.clocks else None,
    )


def upsets(games: Sequence[JudgedGame]) -> tuple[int, ...]:
    """The widest gaps first, and one game for each opponent."""
    lost = [own for own in games if own.score == 0 and (own.lead or 0) >= UPSET_LEAD]
    worst: dict[object, int] = {}
    for own in sorted(lost, key=lambda own: -(own.lead or 0)):
        worst.setdefault(own.opponent or own.number, own.number)
    return tuple(worst.values())[:MOST_UPSETS]
