"""A change of rating, with a row for each game."""

from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from elometer.notes import Note
from elometer.ratings.systems import changes
from elometer.views.tables.layout import Layout, day, real, text, under, whole
from elometer.views.tables.table import Part, Tabular

if TYPE_CHECKING:
    from elometer.games.model import Skipped
    from elometer.players.player_games import PlayerGame
    from elometer.ratings.calculator.calculation import Calculation


class _Game(NamedTuple):
    step: changes.Step
    played: "PlayerGame | None"


_GAMES = Layout(
    real("step.opponent", "step.score", "step.expected", "step.change", "step.rating"),
    under("played", text("game.file"), whole("game.index"), day("game.date"), text("colour", opponent_name="opponent")),
)


@dataclass(frozen=True, repr=False)
class Change(Tabular, changes.Change):
    """What games do to a rating. The fields from `player` on are empty for typed games; `played` runs with `games`."""

    player: str | None = None
    pool: str | None = None
    played: "tuple[PlayerGame, ...]" = ()
    skipped: "tuple[Skipped, ...]" = ()
    warnings: tuple[Note, ...] = ()

    _PARTS: ClassVar = {
        "games": Part(_GAMES, lambda found: map(_Game._make, zip_longest(found.games, found.played))),
        "total": Part(
            Layout(text("system"), real("rating", "k", "score", "expected", "change"), whole("new_rating")),
            lambda found: [found],
        ),
    }
    _SHOWN = ("total",)

    @classmethod
    def of(cls, found: "Calculation") -> "Change":
        change, rated = cls(**vars(found.change)), found.rated
        if rated is None:
            return change
        played = tuple(game for _, game in rated.beside(found.change))
        whose = replace(change, player=rated.player, pool=rated.pool, played=played)
        return replace(whose, skipped=rated.skipped, warnings=tuple(rated.warnings))
