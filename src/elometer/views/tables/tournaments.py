"""An event, with its tables."""

from typing import ClassVar, NamedTuple

from elometer.ratings.events import tournaments
from elometer.ratings.events.standings import Standing
from elometer.ratings.norms.checking import Norm
from elometer.views.tables.layout import Layout, flag, real, small, text, whole
from elometer.views.tables.table import Part, Tabular

_PLAYERS = Layout(
    whole("rank", "number"),
    text("name", "title", "federation", "fide_id"),
    small("rating"),
    real("score"),
    whole("games"),
    real("played_score"),
    whole("rated_games"),
    small("average_opponent", "performance"),
    real("expected", "k"),
    flag("k_guessed"),
    real("change"),
    small("new_rating"),
    whole("direct_encounter"),
    real("buchholz_cut1", "buchholz", "sonneborn_berger"),
    whole("wins"),
    small("apro", "aro_cut1"),
    text(rounds=lambda player: tuple(cell or "?" for cell in player.rounds)),
)


class _PlayerNorm(NamedTuple):
    player: Standing
    norm: Norm


_NORMS = Layout(
    whole("player.number"),
    text("player.name", "norm.title", "norm.status"),
    flag("norm.held"),
    whole("norm.games"),
    real("norm.score"),
    small("norm.average_opponent", "norm.performance"),
    text("norm.event", reasons=lambda one: "; ".join(one.norm.reasons)),
)


class Tournament(Tabular, tournaments.Tournament):
    """Everybody's change, performance and norms in an event."""

    _PARTS: ClassVar = {
        "players": Part(_PLAYERS, lambda found: found.players),
        "norms": Part(_NORMS, lambda found: (_PlayerNorm(p, norm) for p in found.players for norm in p.norms)),
    }
