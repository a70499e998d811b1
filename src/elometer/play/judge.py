"""A method with the engine that it needs, which turns sides and their searches into evidence."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from elometer.engine.discovery import how_to_install
from elometer.engine.losses import OPENING_MOVES
from elometer.games.model import Side
from elometer.notes import Note, Warn
from elometer.play.pipeline import Moves, Pipeline, Task
from elometer.scales.scale import Scale
from elometer.strength import engines, fitted
from elometer.strength.acpl import Curve
from elometer.strength.calibration import Calibration
from elometer.strength.evidence import NO_OUTPUT, Evidence, ModelOutput, gather
from elometer.strength.methods import Method, acpl_method, learned_method

if TYPE_CHECKING:
    from elometer.strength.model.inference import Model


@dataclass(frozen=True)
class Judge:
    """All that another process needs in order to judge as this one does. Without an engine there is no depth."""

    name: str
    engine: str | None = None
    depth: int | None = None
    factors: engines.Factors = field(default_factory=engines.Factors)
    correction: engines.Correction = (0.0, 0.0)
    known_engine: bool = True

    @classmethod
    def choose(cls, method: str, pipeline: Pipeline) -> "Judge":
        """`best` gives way to `instant` where there is no engine, unless one was asked for by name."""
        if method == "best" and pipeline.request.engine is None and (missing := pipeline.engines.missing()):
            pipeline.warn(Note("play.instant-instead", cause=missing, advice=how_to_install()))
            method = "instant"
        if method == "instant":
            return cls(method)
        return cls.with_engine(method, pipeline.start_engine(), pipeline.request.depth, pipeline.warn)

    @classmethod
    def with_engine(cls, method: str, engine: str, depth: int | None, warn: Warn) -> "Judge":
        fit = engines.adjustment(engine, method, depth)
        for warning in fit.warnings:
            warn(warning)
        return cls(method, engine, fit.depth, fit.factors, fit.correction, not fit.warnings)

    @property
    def method(self) -> Method:
        return _method(self.name, self.correction, self.known_engine, fitted.path_of(""))

    def task(self, side: Side) -> Task:
        return Task(side, self.depth if _has_play(side) else None)

    def evidence(self, sides: Sequence[Side], moves: Sequence[Moves]) -> list[Evidence]:
        outputs: dict[int, ModelOutput] = {}
        if played := [at for at, side in enumerate(sides) if self.name != "acpl" and _has_play(side)]:
            given = [sides[at] for at in played], [moves[at] for at in played]
            outputs.update(zip(played, _model(fitted.path_of("")).read_each(*given, self.factors), strict=True))
        return [gather(side, moves[at], outputs.get(at, NO_OUTPUT)) for at, side in enumerate(sides)]


def warm_up(method: str = "instant") -> None:
    """Load the model and its compiled code, if the method uses them."""
    moves = ("e2e4", "e7e5", "g1f3", "b8c6", "f1b5", "a7a6", "b5a4", "g8f6", "e1g1")
    Judge(method).evidence([Side(True, moves, None, None, Scale.FIDE)], [None])


def _has_play(side: Side) -> bool:
    plies = side.plies
    return bool(plies) and side.move_number(plies[-1]) > OPENING_MOVES


@lru_cache(8)
def _method(name: str, correction: engines.Correction, known_engine: bool, _folder: Path) -> Method:
    if name == "acpl":
        return acpl_method(Curve.shipped(), correction, known_engine)
    return learned_method(name, Calibration.shipped(name), correction, known_engine)


@lru_cache(4)
def _model(_folder: Path) -> "Model":
    from elometer.strength.model.inference import Model

    return Model.shipped()
