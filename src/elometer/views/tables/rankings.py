"""A rating list, with its tables."""

from typing import ClassVar

from elometer.play.rank import results
from elometer.views.tables.layout import Layout, day, flag, real, small, text, under, whole
from elometer.views.tables.player_table import Detail
from elometer.views.tables.table import Part, Tabular

_PLAYERS = Layout(
    whole("rank"),
    text("name", "scale"),
    small("rating", "low", "high"),
    flag("unofficial"),
    whole("games"),
    real("score"),
    whole("games_with_moves"),
    small("known_rating"),
    whole("birth_year", "group"),
    under("change", small(change="points", change_low="low", change_high="high")),
)
_PATHS = Layout(
    text(player="player.name"),
    day("of.start", "of.end"),
    whole("of.games"),
    text("player.scale"),
    small("of.rating", "of.low", "of.high"),
)


class Ranking(Tabular, results.Ranking):
    __doc__ = results.Ranking.__doc__
    _PARTS: ClassVar = {
        "players": Part(_PLAYERS, lambda found: found.players),
        "paths": Part(_PATHS, lambda found: (Detail(p, point) for p in found.players for point in p.path)),
    }
