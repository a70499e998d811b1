"""The ways of reading a rating from games, behind one interface."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from elometer.ratings.scales import POOLS, Scale
from elometer.strength import levels
from elometer.strength.acpl import Curve
from elometer.strength.calibration import Calibration
from elometer.strength.engines import Correction
from elometer.strength.evidence import Evidence
from elometer.strength.levels import Floats
from elometer.strength.posterior import Reading


@dataclass(frozen=True)
class Method:
    name: str
    moves: Callable[[Evidence], int]  # how many of a side's moves it judges; none means that the game says nothing
    read: Callable[[Sequence[Evidence]], Reading]  # the games of one pool
    correction: Correction = (0.0, 0.0)
    calibration: Calibration | None = None  # only the learned methods can explain themselves

    def readings(self, games: Sequence[Evidence]) -> list[Reading]:
        """One for each pool that the games come from."""
        by_pool: dict[Scale, list[Evidence]] = {}
        for game in games:
            by_pool.setdefault(game.pool, []).append(game)
        return [self._corrected(self.read(by_pool[pool])) for pool in POOLS if pool in by_pool]

    def _corrected(self, reading: Reading) -> Reading:
        if not any(self.correction):
            return reading
        return reading._replace(expected=_Corrected(reading.expected, reading.pool, *self.correction))


@dataclass(frozen=True)
class _Corrected:
    expected: Callable[[Floats], Floats]
    pool: Scale
    shift: float
    slope: float

    def __call__(self, ratings: Floats) -> Floats:
        return self.expected(ratings) + self.shift + self.slope * levels.level_in(self.pool, ratings)


def acpl_method(curve: Curve, correction: Correction = (0.0, 0.0)) -> Method:
    return Method("acpl", lambda game: game.counted, curve.reading, correction)


def learned_method(name: str, calibration: Calibration, correction: Correction = (0.0, 0.0)) -> Method:
    return Method(name, lambda game: game.verdict.moves[0], calibration.reading, correction, calibration)
