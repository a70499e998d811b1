"""An estimate as rows: one for the player, and one for each of their games."""

from functools import partial
from typing import Any, NamedTuple

from elometer.scales.scale import Scale
from elometer.strength.results import Estimate
from elometer.views.tables.layout import Layout, Row, day, real, small, text, whole


class Detail(NamedTuple):
    """A game, a period or the like, and whose it is."""

    player: Any
    of: Any


def _rating_on(scale: str, player: Estimate) -> int | None:
    return player.rating if scale == player.scale else player.equivalents.get(scale)


PLAYERS = Layout(
    text("name", "method", "scale"),
    small("rating", "low", "high"),
    text("confidence"),
    whole("games", "moves"),
    real("acpl"),
    text("note"),
    small(**{scale.value: partial(_rating_on, scale.value) for scale in Scale}),
    text("site"),
)
WHOSE = text(player="player.name", site="player.site")
PER_GAME = Layout(
    WHOSE,
    text("of.file"),
    whole("of.index"),
    text("of.colour"),
    day("of.date"),
    text("of.pool", "player.method", "player.scale"),
    small("of.rating"),
    whole("of.moves"),
    real("of.acpl"),
)


def row_of(player: Estimate) -> Row:
    return PLAYERS.row(player)


def game_rows(player: Estimate) -> list[Row]:
    return [PER_GAME.row(Detail(player, game)) for game in player.per_game]
