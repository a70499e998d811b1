"""How strong do you play? A chess rating from your own games, with an honest range.

The names in `__all__` are the public API (docs/python.md). Everything in the submodules may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from elometer.errors import ElometerError, EngineError, InputError, UsageError
    from elometer.games.model import Game, Skipped
    from elometer.games.reader import Log
    from elometer.jobs.analysis import Analysis, analyze
    from elometer.jobs.estimation import Estimates, estimate
    from elometer.jobs.reading import read_games
    from elometer.jobs.tournaments import Tournament, tournament
    from elometer.ratings.changes import Change
    from elometer.ratings.conversion import Conversion, convert
    from elometer.ratings.performances import Performance, performance
    from elometer.ratings.scales import Scale
    from elometer.ratings.shorthand import calc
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
    "ratings.conversion",
    "ratings.performances",
    "ratings.shorthand",
    "games.model",
    "jobs.reading",
    "jobs.tournaments",
    "jobs.analysis",
    "jobs.estimation",
)


def __getattr__(name: str) -> Any:
    if name in __all__:
        for home in _HOMES:
            if (found := getattr(import_module(f"elometer.{home}"), name, None)) is not None:
                return found
    raise AttributeError(f"module 'elometer' has no attribute {name!r}")
