"""Sets up a method with the engine that it needs, and turns one side of a game into evidence."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from elometer.engine.discovery import find_engine, how_to_install
from elometer.engine.losses import KIND, OPENING_MOVES, MoveLoss, analyse_side
from elometer.errors import EngineError
from elometer.games.model import Side
from elometer.parallel.executor import Workers
from elometer.play.options import required_engine
from elometer.strength import engines, fitted
from elometer.strength.acpl import Curve
from elometer.strength.calibration import Calibration
from elometer.strength.evidence import NO_OUTPUT, Evidence, ModelOutput, gather
from elometer.strength.methods import Method, acpl_method, learned_method

if TYPE_CHECKING:
    from elometer.strength.model.inference import Model


@dataclass(frozen=True)
class Recipe:
    """All that another process needs in order to judge as this one does. Without an engine there is no depth."""

    name: str
    engine: str | None = None
    depth: int | None = None
    factors: engines.Factors = field(default_factory=engines.Factors)
    correction: engines.Correction = (0.0, 0.0)
    known_engine: bool = True

    @classmethod
    def choose(
        cls, method: str, depth: int | None, missing: str | None, start: Callable[[], str], warn: Callable[[str], None]
    ) -> "Recipe":
        """`missing` says why there is no engine, if there is none; `start` gives the engine's name."""
        if method == "best" and missing:
            warn(f"{missing}, so the instant method is used, which is a little less accurate. {how_to_install()}")
            method = "instant"
        if method == "instant":
            return cls(method)
        adjustment = engines.adjustment(engine := start(), method, depth)
        for warning in adjustment.warnings:
            warn(warning)
        return cls(method, engine, adjustment.depth, adjustment.factors, adjustment.correction, not adjustment.warnings)

    def method(self) -> Method:
        return _method(self.name, self.correction, self.known_engine, fitted.path_of(""))

    def depth_for(self, side: Side) -> int | None:
        """None for a side that needs no search."""
        return self.depth if _has_play(side) else None

    def evidence(self, side: Side, losses: Sequence[MoveLoss] | None) -> Evidence:
        return self.evidence_of_each([side], [losses])[0]

    def evidence_of_each(self, sides: Sequence[Side], losses: Sequence[Sequence[MoveLoss] | None]) -> list[Evidence]:
        verdicts: dict[int, ModelOutput] = {}
        if read := [place for place, side in enumerate(sides) if self.name != "acpl" and _has_play(side)]:
            chosen = [sides[place] for place in read], [losses[place] for place in read]
            found = _reader(fitted.path_of("")).read_each(*chosen, self.factors)
            verdicts = dict(zip(read, found, strict=True))
        return [gather(side, losses[place], verdicts.get(place, NO_OUTPUT)) for place, side in enumerate(sides)]


class Judge:
    """A recipe with this machine's engines. `engine` and `depth` are None when no engine runs."""

    def __init__(
        self, method: str, depth: int | None, engine: str | None, workers: Workers, warn: Callable[[str], None]
    ) -> None:
        missing = _missing_engine() if method == "best" and engine is None else None
        self.recipe = Recipe.choose(method, depth, missing, lambda: workers.use_engine(required_engine(engine)), warn)
        self.method, self.engine, self.depth = self.recipe.method(), self.recipe.engine, self.recipe.depth
        self._workers = workers

    def __call__(self, side: Side) -> Evidence:
        losses = None
        if depth := self.recipe.depth_for(side):
            losses = self._workers.search(KIND, side, depth, lambda engine: analyse_side(engine, side, depth))
        return self.recipe.evidence(side, losses)


def _has_play(side: Side) -> bool:
    plies = side.plies
    return bool(plies) and side.move_number(plies[-1]) > OPENING_MOVES


@lru_cache(8)
def _method(name: str, correction: engines.Correction, known_engine: bool, _folder: Path) -> Method:
    if name == "acpl":
        return acpl_method(Curve.shipped(), correction, known_engine)
    return learned_method(name, Calibration.shipped(name), correction, known_engine)


@lru_cache(4)
def _reader(_folder: Path) -> "Model":
    from elometer.strength.model.inference import Model

    return Model.shipped()


def _missing_engine() -> str | None:
    try:
        return None if find_engine() else "Stockfish was not found"
    except EngineError as error:
        return str(error)
