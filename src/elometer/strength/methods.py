"""The ways of reading a rating from games, behind one interface."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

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
    uncorrected: Callable[[Sequence[Evidence], Scale], PoolEvidence]
    values: Callable[[Sequence[Evidence]], tuple[list[float], list[float]]]  # each one's part in that, and its weight
    correction: Correction = (0.0, 0.0)
    known_engine: bool = True  # false where the correction is a guess
    calibration: Calibration | None = None  # only the learned methods can explain themselves

    def pool_evidence(self, games: Sequence[Evidence], pool: Scale) -> PoolEvidence:
        """What games with the same choice of pools say, as one of those."""
        pooled = self.uncorrected(games, pool)
        if not any(self.correction):
            return pooled
        return pooled._replace(expected=_corrected(pooled.expected, pool, *self.correction))


@lru_cache(1024)
def _corrected(
    curve: Callable[[Floats], Floats], pool: Scale, shift: float, slope: float
) -> Callable[[Floats], Floats]:
    return lambda ratings: curve(ratings) + shift + slope * levels.level_in(pool, ratings)


def acpl_method(curve: Curve, correction: Correction = (0.0, 0.0), known_engine: bool = True) -> Method:
    return Method("acpl", lambda game: game.counted, curve.pool_evidence, acpl.values, correction, known_engine)


def learned_method(
    name: str, fit: Calibration, correction: Correction = (0.0, 0.0), known_engine: bool = True
) -> Method:
    return Method(
        name, lambda game: game.output.moves[0], fit.pool_evidence, calibration.values, correction, known_engine, fit
    )
