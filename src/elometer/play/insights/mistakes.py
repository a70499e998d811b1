"""What to go back to: the costliest moves, and the losses to weaker opponents."""

from collections.abc import Sequence

from elometer.play.insights.judged_games import JudgedGame
from elometer.play.insights.results import Mistake
from elometer.play.review.explaining import ReviewedMove

MOST_UPSETS, UPSET_LEAD = 8, 50
# A mistake counts for less if the game was won all the same, or if there was no time to think.
_LESS, _SCRAMBLE_SECONDS = 0.6, 15


def costliest(games: Sequence[JudgedGame], wanted: int) -> tuple[Mistake, ...]:
    """Spread over the games, where there are enough."""
    errors = [sorted((m for m in game.review or () if m.label), key=lambda move: -move.cost) for game in games]
    each = -(-2 * wanted // max(1, sum(map(bool, errors))))
    pairs = [(game, move) for game, moves in zip(games, errors, strict=True) for move in moves[:each]]
    return tuple(_mistake(*pair) for pair in sorted(pairs, key=lambda pair: _rank(*pair))[:wanted])


def _rank(judged: JudgedGame, move: ReviewedMove) -> tuple[float, int, int]:
    left = judged.game.clocks[move.ply - 1] if judged.game.clocks else None
    excuses = (judged.score == 1) + (left is not None and left < _SCRAMBLE_SECONDS)
    return -move.cost * _LESS**excuses, -judged.number, move.ply


def _mistake(judged: JudgedGame, move: ReviewedMove) -> Mistake:
    game = judged.game
    return Mistake(
        game=judged.number,
        fen=game.board(move.ply - 1).fen(),
        played=move.played_san,
        best=move.best_san,
        seconds_left=game.clocks[move.ply - 1] if game.clocks else None,
        **{name: getattr(move, name) for name in ("ply", "move_number", "label", "before", "after", "cost", "text")},
    )


def upsets(games: Sequence[JudgedGame]) -> tuple[int, ...]:
    """The widest gaps first, and one game for each opponent."""
    lost = [judged for judged in games if judged.score == 0 and (judged.lead or 0) >= UPSET_LEAD]
    worst: dict[object, int] = {}
    for judged in sorted(lost, key=lambda judged: -(judged.lead or 0)):
        worst.setdefault(judged.opponent or judged.number, judged.number)
    return tuple(worst.values())[:MOST_UPSETS]
