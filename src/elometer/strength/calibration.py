"""What the learned model's outputs mean, as measured on players whom it was not fitted on."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from elometer.ratings.scales import Scale
from elometer.strength import fitted, levels
from elometer.strength.evidence import CHANNELS, Evidence, Verdict
from elometer.strength.levels import Floats
from elometer.strength.posterior import Reading, breadth, many_share

KNOTS = np.array([-3.0, -1.5, 0.0, 1.5, 3.0])
STYLE_LEVELS = (-1.0, 2.0)
MACHINE_ERRORS = 2.8  # standard deviations above strong players
STRONG_LEVEL = 0.5  # games that read lower are odd for other reasons


@dataclass(frozen=True)
class Response:
    """The mean output of endless games at each level: a line for each pool, and a bend that all share."""

    bend: list[float]  # at `KNOTS`
    pools: dict[str, list[float]]  # offset and slope

    def at(self, level: Any, pool: Scale) -> Any:
        offset, slope = self.pools[pool]
        return offset + slope * level + np.interp(level, KNOTS, self.bend)


class Mix(NamedTuple):
    lead: float  # how much of the player's lead over the opponent is added, to cancel the opponent's pull
    engine: float  # how much more the engine's part counts when there are many games


class Machine(NamedTuple):
    """A score of how much games look like an engine's, and how it is spread among strong players."""

    weights: list[float]
    mean: float
    move_variance: float
    style: float

    def is_like(self, marks: Sequence[Sequence[float]], moves: Sequence[int]) -> bool:
        total = math.fsum(
            n * w * mark
            for own, n in zip(marks, moves, strict=True)
            for w, mark in zip(self.weights, own, strict=False)
        )
        limit = MACHINE_ERRORS * math.sqrt(self.style**2 + self.move_variance / sum(moves))
        return total / sum(moves) - self.mean > limit


@dataclass(frozen=True, eq=False)
class Calibration:
    responses: dict[str, Response]  # by channel
    noise: float  # a game's variance, times its precision
    many_noise: float  # the same for the channel `many`
    style: dict[str, list[float]]  # by family of pools, at `STYLE_LEVELS`
    spread_games: float  # the fitted variance counts for this many games against the player's own spread
    mix: Mix
    phases: dict[str, dict[str, float]]  # see `explanations`
    habits: dict[str, dict[str, Any]]
    machine: Machine | None = None

    @classmethod
    def shipped(cls, method: str) -> "Calibration":
        table = fitted.table(method)
        responses = {name: Response(**table["responses"][name]) for name in CHANNELS}
        return cls(
            **{
                **table,
                "responses": responses,
                "mix": Mix(*table["mix"]),
                "machine": table.get("machine") and Machine(*table["machine"]),
            }
        )

    def is_machine_like(self, games: Sequence[Evidence]) -> bool:
        verdicts = [game.verdict for game in games]
        if self.machine is None or not reads_strong(verdicts) or not all(own.marks for own in verdicts):
            return False
        return self.machine.is_like([own.marks for own in verdicts], [own.moves[0] for own in verdicts])

    def expected(self, level: Any, pool: Scale, games: int) -> Any:
        share = many_share(games)
        return (1 - share) * self.responses["whole"].at(level, pool) + share * self.responses["many"].at(level, pool)

    def reading(self, games: Sequence[Evidence]) -> Reading:
        """For games of one pool. Their likelihoods are multiplied, so each weighs as its precision."""
        pool, count = games[0].pool, len(games)
        mean, precision, scatter = pooled(games)
        noise = self.noise + many_share(count) * (self.many_noise - self.noise)
        noise = (self.spread_games * noise + scatter) / (self.spread_games + count - 1)
        style = float(np.interp(mean, STYLE_LEVELS, self.style[pool.family]))
        return Reading(pool, mean, _Expected(self, pool, count), noise / precision, style, breadth(count))


@dataclass(frozen=True)
class _Expected:
    """A `Reading`'s curve, which is the same for all who have as many games in a pool."""

    calibration: Calibration
    pool: Scale
    games: int

    def __call__(self, ratings: Floats) -> Floats:
        return np.asarray(self.calibration.expected(levels.level_in(self.pool, ratings), self.pool, self.games))


def reads_strong(verdicts: Sequence[Verdict]) -> bool:
    return math.fsum(verdict.levels[0] for verdict in verdicts) >= STRONG_LEVEL * len(verdicts)


def pooled(games: Sequence[Evidence]) -> tuple[float, float, float]:
    """The weighted mean of the games' levels, their total precision, and their weighted squares about the mean."""
    share = many_share(len(games))
    outputs = [(game.verdict.levels, game.verdict.precisions[0]) for game in games]
    pairs = [((1 - share) * own[0] + share * own[-1], weight) for own, weight in outputs]
    precision = math.fsum(weight for _, weight in pairs)
    mean = math.fsum(level * weight for level, weight in pairs) / precision
    return mean, precision, math.fsum(weight * (level - mean) ** 2 for level, weight in pairs)
