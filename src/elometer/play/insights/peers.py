"""What each cause costs players of the same strength and speed. `training/peers.py` fits it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from elometer.play.insights.causes import has_clocks
from elometer.play.insights.judged_games import JudgedGame
from elometer.strength import fitted, levels

LEVELS, PACES, MOST_GAMES = (-2.2, 1.5), (-2.3, 2.4), 300  # as far as the sample reaches


class Usual(NamedTuple):
    """`cost` is for all the games together, with a relative `error`. Its variance is `size` times as large."""

    cost: float
    size: float
    error: float


def table_of(judged: JudgedGame) -> str:
    """A cause takes another's losses where the engine or the clocks are lacking, so each case has its table."""
    return ("board" if judged.review is None else "engine") + "-and-clocks" * has_clocks(judged)


def terms(level: float, judged: JudgedGame, games: int) -> list[float]:
    """The last is for repeated errors alone, which take some number of `games` to be seen."""
    level = min(max(level, LEVELS[0]), LEVELS[1])
    pace = min(max(levels.pace(judged.game.timing, judged.game.pool), PACES[0]), PACES[1])
    return [1.0, level, level**2 / 2, pace, math.log(min(games, MOST_GAMES) / 100)]


def usual(games: Sequence[JudgedGame], level: float, history: int) -> dict[str, Usual]:
    tables, found = fitted.table("peers"), dict[str, Usual]()
    for judged in games:
        values = terms(level, judged, history)
        for cause, fit in tables[table_of(judged)].items():
            cost = math.exp(np.dot(fit["weights"], values)) + (found[cause].cost if cause in found else 0)
            found[cause] = Usual(cost, fit["size"], fit["error"])
    return found
