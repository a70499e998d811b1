"""How strong do you play? A chess rating from your own games, with an honest range.

The names in `__all__` are the public API (docs/python.md). Everything in the submodules may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from elometer.api import (
        analyze,
        calc,
        convert,
        estimate,
        insights,
        performance,
        rank,
        read_games,
        review,
        tournament,
    )
    from elometer.errors import ElometerError, EngineError, InputError, UsageError
    from elometer.games.model import Game, Skipped, TimeControl
    from elometer.games.reader import Log
    from elometer.play.rank.results import RankedPlayer
    from elometer.play.review.explaining import ReviewedMove
    from elometer.play.review.reviewing import ReviewedGame
    from elometer.ratings.systems.performances import Performance
    from elometer.scales.conversion import Conversion
    from elometer.scales.scale import Scale
    from elometer.strength.results import Estimate
    from elometer.views.tables.changes import Change
    from elometer.views.tables.estimates import Estimates
    from elometer.views.tables.games import Games
    from elometer.views.tables.insights import Insights
    from elometer.views.tables.moves import Analysis, Review
    from elometer.views.tables.rankings import Ranking
    from elometer.views.tables.table import Table
    from elometer.views.tables.tournaments import Tournament

__version__ = "0.1.0"
__all__ = [
    "Analysis", "Change", "Conversion", "ElometerError", "EngineError", "Estimate", "Estimates", "Game", "Games",
    "InputError", "Insights", "Log", "Performance", "RankedPlayer", "Ranking", "Review", "ReviewedGame", "ReviewedMove",
    "Scale", "Skipped", "Table", "TimeControl", "Tournament", "UsageError",
    "analyze", "calc", "convert", "estimate", "insights", "performance", "rank", "read_games", "review", "tournament",
]  # fmt: skip

# Each module is imported when one of its names is asked for, so that no caller pays for another's imports.
_HOMES = {
    "errors": ("ElometerError", "EngineError", "InputError", "UsageError"),
    "games.model": ("Game", "Skipped", "TimeControl"),
    "games.reader": ("Log",),
    "play.rank.results": ("RankedPlayer",),
    "play.review.explaining": ("ReviewedMove",),
    "play.review.reviewing": ("ReviewedGame",),
    "ratings.systems.performances": ("Performance",),
    "scales.conversion": ("Conversion",),
    "scales.scale": ("Scale",),
    "strength.results": ("Estimate",),
    "views.tables.changes": ("Change",),
    "views.tables.estimates": ("Estimates",),
    "views.tables.games": ("Games",),
    "views.tables.insights": ("Insights",),
    "views.tables.moves": ("Analysis", "Review"),
    "views.tables.rankings": ("Ranking",),
    "views.tables.table": ("Table",),
    "views.tables.tournaments": ("Tournament",),
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'elometer' has no attribute {name!r}")
    home = next((home for home, names in _HOMES.items() if name in names), "api")
    return getattr(import_module(f"elometer.{home}"), name)


def __dir__() -> list[str]:
    """For a notebook's completion."""
    return [*__all__, "__version__"]
