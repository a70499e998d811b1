"""Estimates, with their tables."""

from typing import ClassVar

from elometer.play.estimate import estimation
from elometer.views.tables.layout import Layout, day, flag, real, small, text, whole
from elometer.views.tables.player_table import PER_GAME, PLAYERS, WHOSE, Detail
from elometer.views.tables.table import Part, Tabular

_RANGE = small("of.rating", "of.low", "of.high")
_PERIODS = Layout(WHOSE, day("of.start", "of.end"), whole("of.games"), text("player.scale"), _RANGE)
_PARTS = Layout(WHOSE, text("of.scale"), whole("of.games"), _RANGE, real("of.share"), flag("of.known"))
_PHASES = Layout(WHOSE, text("of.phase", "player.scale"), _RANGE, whole("of.moves"), text("of.stands_out"))
_HABITS = Layout(WHOSE, text("of.habit", "of.label", "of.unit"), real("of.rate", "of.typical"), text("of.like"))


def _details(field: str, layout: Layout) -> Part:
    return Part(layout, lambda found: (Detail(p, one) for p in found.players for one in getattr(p, field)))


class Estimates(Tabular, estimation.Estimates):
    __doc__ = estimation.Estimates.__doc__
    _PARTS: ClassVar = {
        "players": Part(PLAYERS, lambda found: found.players),
        "per_game": _details("per_game", PER_GAME),
        "periods": _details("periods", _PERIODS),
        "parts": _details("parts", _PARTS),
        "phases": _details("phases", _PHASES),
        "habits": _details("habits", _HABITS),
    }
