"""What the learned model's outputs mean, as measured on players whom it was not fitted on."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from operator import mul
from typing import Any, NamedTuple

import numpy as np

from elometer.scales.scale import Scale
from elometer.strength import fitted, levels
from elometer.strength.evidence import CHANNELS, Evidence, ModelOutput
from elometer.strength.levels import Floats
from elometer.strength.posterior import PoolEvidence, many_share

KNOTS = np.arange(-3.0, 3.5)
STYLE_LEVELS = (-1.5, 0.0, 2.0)
_USUAL_PRECISION, _LEAST_USUAL_MOVES = 2.0, 28
MACHINE_ERRORS = 2.8  # standard deviations above strong players
STRONG_LEVEL = 0.5  # games that read lower are odd for other reasons


@dataclass(frozen=True)
class Response:
    """The mean output of endless games at each level: for each pool, a line and a bend."""

    bends: dict[str, list[float]]  # at `KNOTS`
    pools: dict[str, list[float]]  # offset and slope

    def at(self, level: Any, pool: Scale) -> Any:
        offset, slope = self.pools[pool]
        return offset + slope * level + np.interp(level, KNOTS, self.bends[pool])


class Speed(NamedTuple):
    """How slow the play of each pool looks to the model, which tells the pools of untimed games apart."""

    pools: dict[str, float]
    slope: float  # more for each level that the games read
    style: float
    noise: float

    def log_odds(self, games: Sequence[Evidence], level: float, pool: Scale) -> float:
        miss = math.fsum(game.output.pace for game in games) / len(games) - self.pools[pool] - self.slope * level
        return -(miss**2) / (self.style**2 + self.noise / len(games)) / 2


class Setting(NamedTuple):
    """The calibration for one of `SETTINGS`."""

    responses: dict[str, Response]  # by channel
    noise: dict[str, list[float]]  # by family: a game's variance times its precision, alone and among many
    style: dict[str, list[float]]  # by family, at `STYLE_LEVELS`, for usual games


class Machine(NamedTuple):
    """A score of how much games look like an engine's, and how it is spread among strong players."""

    weights: list[float]
    mean: float
    move_variance: float
    style: float

    def is_like(self, marks: Floats, moves: Sequence[int]) -> bool:
        """`marks` has a row for each game."""
        total = math.fsum(map(mul, (marks @ self.weights).tolist(), moves))
        limit = MACHINE_ERRORS * math.sqrt(self.style**2 + self.move_variance / sum(moves))
        return total / sum(moves) - self.mean > limit


@dataclass(frozen=True, eq=False)
class Calibration:
    settings: dict[str, Setting]
    speed: Speed
    thinness: list[float]  # games that say less say more of style: by these powers of what `thin` gives
    spread_games: float  # the fitted variance counts for this many games against the player's own spread
    phases: dict[str, dict[str, Any]]  # see `explanations`
    habits: dict[str, dict[str, Any]]
    machine: Machine | None = None

    @classmethod
    def shipped(cls, method: str) -> "Calibration":
        table = fitted.table(method)
        settings = {
            name: Setting(**{**entry, "responses": {c: Response(**entry["responses"][c]) for c in CHANNELS}})
            for name, entry in table["settings"].items()
        }
        machine = table["machine"] and Machine(**table["machine"])
        return cls(**{**table, "settings": settings, "speed": Speed(**table["speed"]), "machine": machine})

    def is_machine_like(self, games: Sequence[Evidence]) -> bool:
        outputs = [game.output for game in games]
        if self.machine is None or not reads_strong(outputs) or not all(output.marks for output in outputs):
            return False
        return self.machine.is_like(*marks_of(outputs))

    def pool_evidence(self, games: Sequence[Evidence], pool: Scale) -> PoolEvidence:
        """For games of one setting. Their likelihoods are multiplied, so each weighs as its precision."""
        name, count, share = games[0].setting, len(games), many_share(len(games))
        setting = self.settings[name]
        each, weights = values(games)
        mean = math.fsum(map(mul, each, weights)) / (precision := math.fsum(weights))
        scatter = math.fsum([weight * (level - mean) ** 2 for level, weight in zip(each, weights, strict=True)])
        alone, among_many = setting.noise[pool.family]
        noise = (self.spread_games * (alone + share * (among_many - alone)) + scatter) / (self.spread_games + count - 1)
        style, moves = _style_at(mean, setting.style[pool.family]), sum([game.output.moves[0] for game in games])
        style *= math.prod(map(math.pow, thin(count, precision, moves), self.thinness))
        log_odds = self.speed.log_odds(games, mean, pool) if name == "untimed" else 0.0
        return PoolEvidence(pool, mean, _curve(self, name, pool, share), noise / precision, style, count, log_odds)


def _style_at(level: float, styles: list[float]) -> float:
    """As `np.interp`, which is slow for one number."""
    line = int(level > STYLE_LEVELS[1])
    share = (level - STYLE_LEVELS[line]) / (STYLE_LEVELS[line + 1] - STYLE_LEVELS[line])
    return styles[line] + min(max(share, 0.0), 1.0) * (styles[line + 1] - styles[line])


@lru_cache(1024)
def _curve(calibration: Calibration, setting: str, pool: Scale, share: float) -> Callable[[Floats], Floats]:
    """One for all who have as many games in a pool."""
    responses = calibration.settings[setting].responses
    return lambda ratings: np.asarray(expected(responses, levels.level_in(pool, ratings), pool, share))


def expected(responses: dict[str, Response], level: Any, pool: Scale, share: Any) -> Any:
    return (1 - share) * responses["whole"].at(level, pool) + share * responses["many"].at(level, pool)


def thin(games: Any, precision: Any, moves: Any) -> tuple[Any, Any]:
    """How many times less precise the games are than usual, and how many times shorter if they are cut."""
    shortness = _LEAST_USUAL_MOVES * games / moves
    return _USUAL_PRECISION * games / precision, shortness ** ((games > 1) & (shortness > 1))


def reads_strong(outputs: Sequence[ModelOutput]) -> bool:
    return math.fsum(output.levels[0] for output in outputs) >= STRONG_LEVEL * len(outputs)


def marks_of(outputs: Sequence[ModelOutput]) -> tuple[Floats, list[int]]:
    """Each game's marks of an engine, and its moves."""
    marks = np.frombuffer(b"".join([output.marks for output in outputs]), np.float16).astype(np.float64)
    return marks.reshape(len(outputs), -1), [output.moves[0] for output in outputs]


def values(games: Sequence[Evidence]) -> tuple[list[float], list[float]]:
    """Each game's level as one of so many, and its precision."""
    share, outputs = many_share(len(games)), [game.output for game in games]
    blended = [(1 - share) * output.levels[0] + share * output.levels[-1] for output in outputs]
    return blended, [output.precisions[0] for output in outputs]
