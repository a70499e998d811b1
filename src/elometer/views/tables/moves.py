"""An analysis and a review, with a row for each move."""

from collections.abc import Iterator
from typing import Any, ClassVar, NamedTuple

from elometer.games.model import Game
from elometer.play import analysis
from elometer.play.review import reviewing
from elometer.play.review.board_facts import BoardFacts
from elometer.views.tables.games import PLACE, colour_of
from elometer.views.tables.layout import Layout, day, flag, real, text, under, whole
from elometer.views.tables.table import Part, Tabular


class Played(NamedTuple):
    """A move of either kind. Only a review has the `board`, and turning points."""

    game: Game
    move: Any
    board: BoardFacts | None = None
    turning_point: bool = False

    @property
    def white(self) -> bool:
        return self.move.ply - 1 in self.game.side(True).plies

    @property
    def clock(self) -> float | None:
        return self.game.clocks[self.move.ply - 1] if self.game.clocks else None


class ReviewedSide(NamedTuple):
    reviewed: reviewing.ReviewedGame
    colour: str


def _count(label: str) -> Any:
    return lambda side: side.reviewed.counts(side.colour)[label]


_WHOSE_MOVE = [
    *under("game", PLACE),
    *whole("move.ply"),
    *text(
        colour=lambda one: colour_of(one.white),
        player=lambda one: one.game.white if one.white else one.game.black,
    ),
]
ANALYSED_MOVES = Layout(
    _WHOSE_MOVE,
    text("move.played", "move.best"),
    whole("move.best_cp", "move.played_cp", "move.best_mate", "move.played_mate", "move.loss", "move.counted"),
    text("move.excluded"),
    real("clock"),
)
REVIEWED_MOVES = Layout(
    _WHOSE_MOVE,
    whole(move_number=lambda one: int(one.move.move_number.rstrip("."))),
    text("move.played_san", "move.best_san", "move.label"),
    real("move.cost"),
    whole(
        before_cp="move.before.cp",
        after_cp="move.after.cp",
        before_mate="move.before.mate",
        after_mate="move.after.mate",
    ),
    text("move.allows", "move.misses", "move.text", phase=lambda one: one.board.phase_at(one.move.ply - 1)),
    flag("turning_point"),
    real("clock"),
    text("move.played", "move.best", "move.line", "move.best_line"),
)
_SIDES = Layout(
    under("reviewed.game", PLACE),
    text("colour", player=lambda side: getattr(side.reviewed.game, side.colour)),
    day("reviewed.game.date"),
    text("reviewed.game.result", opening=lambda side: (side.reviewed.opening or {}).get("name")),
    real(accuracy=lambda side: side.reviewed.accuracy[side.colour]),
    whole(inaccuracies=_count("inaccuracy"), mistakes=_count("mistake"), blunders=_count("blunder")),
)


def analysed_moves(game: analysis.AnalysedGame) -> Iterator[Played]:
    return (Played(game.game, move) for move in game.moves)


def reviewed_moves(game: reviewing.ReviewedGame) -> Iterator[Played]:
    turns = {move.ply for move in game.turning_points}
    return (Played(game.game, move, game.board, move.ply in turns) for move in game.moves)


class Analysis(Tabular, analysis.Analysis):
    """What each move lost."""

    _PARTS: ClassVar = {
        "moves": Part(ANALYSED_MOVES, lambda found: (one for game in found.games for one in analysed_moves(game))),
    }


class Review(Tabular, reviewing.Review):
    """Games, explained move by move."""

    _PARTS: ClassVar = {
        "moves": Part(REVIEWED_MOVES, lambda found: (one for game in found.games for one in reviewed_moves(game))),
        "sides": Part(_SIDES, lambda found: (ReviewedSide(g, colour) for g in found.games for colour in g.accuracy)),
    }
    _SHOWN = ("sides",)
