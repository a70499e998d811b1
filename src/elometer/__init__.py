"""How strong do you play? A chess rating from your own games, with an honest range.

The names in `__all__` are the public API (docs/python.md). Everything in the submodules may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from elometer.api import analyze, calc, convert, estimate, performance, read_games, tournament
    from elometer.errors import ElometerError, EngineError, InputError, UsageError
    from elometer.games.model import Game, Skipped
    from elometer.games.reader import Log
    from elometer.play.analysis import Analysis
    from elometer.play.estimate.estimation import Estimates
    from elometer.ratings.events.tournaments import Tournament
    from elometer.ratings.systems.changes import Change
    from elometer.ratings.systems.performances import Performance
    from elometer.scales.conversion import Conversion
    from elometer.scales.scale import Scale
    from elometer.strength.results import Estimate

__version__ = "0.1.0"
__all__ = [
    "Analysis", "Change", "Conversion", "ElometerError", "EngineError", "Estimate", "Estimates", "Game", "InputError",
    "Log", "Performance", "Scale", "Skipped", "Tournament", "UsageError",
    "analyze", "calc", "convert", "estimate", "performance", "read_games", "tournament",
]  # fmt: skip

# Lightest first: a name is looked for in each in turn, so that no caller pays for another's imports.
_HOMES = (
    *("api", "errors", "scales.conversion", "ratings.systems.performances", "games.model", "games.reader"),
    *("ratings.events.tournaments", "play.analysis", "play.estimate.estimation"),
)


def __getattr__(name: str) -> Any:
    if name in __all__:
        for home in _HOMES:
            if (found := getattr(import_module(f"elometer.{home}"), name, None)) is not None:
                return found
    raise AttributeError(f"module 'elometer' has no attribute {name!r}")
