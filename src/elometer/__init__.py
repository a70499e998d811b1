"""How strong do you play? A chess rating from your own games, with an honest range.

The names in `__all__` are the public API (docs/python.md). Everything in the submodules may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from elometer.errors import ElometerError, EngineError, InputError, UsageError
    from elometer.games.model import Game, Skipped
    from elometer.games.reader import Log
    from elometer.games.reading import read_games
    from elometer.play.analysis import Analysis, analyze
    from elometer.play.estimate.estimation import Estimates, estimate
    from elometer.ratings.events.tournaments import Tournament, tournament
    from elometer.ratings.shorthand import calc
    from elometer.ratings.systems.changes import Change
    from elometer.ratings.systems.performances import Performance, performance
    from elometer.scales.conversion import Conversion, convert
    from elometer.scales.scale import Scale
    from elometer.strength.results import Estimate

__version__ = "0.1.0"
__all__ = [
    "Analysis",
    "Change",
    "Conversion",
    "ElometerError",
    "EngineError",
    "Estimate",
    "Estimates",
    "Game",
    "InputError",
    "Log",
    "Performance",
    "Scale",
    "Skipped",
    "Tournament",
    "UsageError",
    "analyze",
    "calc",
    "convert",
    "estimate",
    "performance",
    "read_games",
    "tournament",
]

# Lightest first: a name is looked for in each in turn, so that no command pays for another's imports.
_HOMES = (
    "errors",
    "scales.conversion",
    "ratings.systems.performances",
    "ratings.shorthand",
    "games.model",
    "games.reading",
    "ratings.events.tournaments",
    "play.analysis",
    "play.estimate.estimation",
)


def __getattr__(name: str) -> Any:
    if name in __all__:
        for home in _HOMES:
            if (found := getattr(import_module(f"elometer.{home}"), name, None)) is not None:
                return found
    raise AttributeError(f"module 'elometer' has no attribute {name!r}")
