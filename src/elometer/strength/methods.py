"""The ways of reading a rating from games, behind one interface."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from elometer.scales.scale import Scale
from elometer.strength import acpl, calibration, levels
from elometer.strength.acpl import Curve
from elometer.strength.calibration import Calibration
from elometer.strength.engines import Correction
from elometer.strength.evidence import Evidence
from elometer.strength.levels import Floats
from elometer.strength.posterior import PoolEvidence


@dataclass(frozen=True)
class Method:
    name: str
    moves: Callable[[Evidence], int]  # how many of a side's moves it judges; none means that the game says nothing
    read: Callable[[Sequence[Evidence], Scale], PoolEvidence]  # games with the same choice of pools, as one of those
    values: Callable[[Sequence[Evidence]], tuple[list[float], list[float]]]  # each one's part in that, and its weight
    correction: Correction = (0.0, 0.0)
    known_engine: bool = True  # false where the correction is a guess
    calibration: Calibration | None = None  # only the learned methods can explain themselves

    def reading(self, games: Sequence[Evidence], pool: Scale) -> PoolEvidence:
        reading = self.read(games, pool)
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


def acpl_method(curve: Curve, correction: Correction = (0.0, 0.0), known_engine: bool = True) -> Method:
    return Method("acpl", lambda game: game.counted, curve.reading, acpl.values, correction, known_engine)


def learned_method(
    name: str, fit: Calibration, correction: Correction = (0.0, 0.0), known_engine: bool = True
) -> Method:
    return Method(
        name, lambda game: game.verdict.moves[0], fit.reading, calibration.values, correction, known_engine, fit
    )
