"""Insights, with their tables. A `game` in any of them is a `number` in that of the games."""

from typing import ClassVar

from elometer.play.insights import results
from elometer.views.tables.games import PLACE, pool_of
from elometer.views.tables.insight_sheets import BREAKDOWNS, cells_of, spans
from elometer.views.tables.layout import Layout, day, flag, real, small, text, under, whole
from elometer.views.tables.player_table import PER_GAME, PLAYERS, Detail
from elometer.views.tables.table import Part, Tabular

_GAMES = Layout(
    whole("number"),
    under("game", PLACE, day("date"), text(pool=pool_of)),
    text("colour", "opponent"),
    real("score"),
    small("rating", "opponent_rating"),
    real("change", accuracy=lambda game: game.accuracy and round(game.accuracy, 1)),
    text("time_control", "decided_in", opening="opening.family", line="opening.line"),
    flag(
        "time_trouble", "on_time", "board.tactical", "board.imbalanced", reviewed=lambda game: game.review is not None
    ),
    text("link"),
)
_PLAN = Layout(
    text("cause", "title"),
    real("cost", "usual"),
    flag("more_than_usual"),
    whole("times"),
    text("trend", "text", "train"),
)
_FINDINGS = Layout(text("topic", "title", "evidence", "train"), real("chance"), whole(games=lambda one: len(one.games)))
_MISTAKES = Layout(
    whole("game", "ply"),
    text("played", "best", "label"),
    real("cost"),
    whole(before_cp="before.cp", after_cp="after.cp", before_mate="before.mate", after_mate="after.mate"),
    real("seconds_left"),
    text("text", "fen"),
)
_REPERTOIRE = Layout(text("colour", "name"), whole("games", "of"), spans("score"), text("moves"))
_HISTORY = Layout(whole("game"), day("date"), small("rating", "performance"))


class Insights(Tabular, results.Insights):
    """What one player should work on."""

    _PARTS: ClassVar = {
        "games": Part(_GAMES, lambda found: found.games),
        "estimate": Part(PLAYERS, lambda found: [found.estimate]),
        "per_game": Part(PER_GAME, lambda found: (Detail(found.estimate, one) for one in found.estimate.per_game)),
        "plan": Part(_PLAN, lambda found: found.plan.items),
        "other_causes": Part(_PLAN, lambda found: found.plan.other_causes),
        "findings": Part(_FINDINGS, lambda found: found.findings),
        "breakdowns": Part(BREAKDOWNS, cells_of),
        "mistakes": Part(_MISTAKES, lambda found: found.mistakes),
        "repertoire": Part(_REPERTOIRE, lambda found: found.repertoire),
        "history": Part(_HISTORY, lambda found: found.rating_path.points),
    }
    _SHOWN = ("estimate", "plan", "findings")

    def _said(self) -> list[str]:
        """These say why a table is missing, too."""
        return [*filter(None, (self.plan.note, self.findings_note)), *super()._said()]
