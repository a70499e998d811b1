"""The job behind `elometer doctor`."""

import platform
from dataclasses import dataclass

from elometer import __version__
from elometer.engine.discovery import find_engine, how_to_install
from elometer.engine.losses import DEFAULT_DEPTH
from elometer.engine.uci import Engine
from elometer.errors import ElometerError
from elometer.notes import Note
from elometer.parallel.executor import cores
from elometer.play.judge import Judge
from elometer.play.requests import EngineRequest
from elometer.strength import fitted
from elometer.strength.acpl import Curve
from elometer.strength.calibration import Calibration
from elometer.upkeep.storage import stored


@dataclass(frozen=True)
class Check:
    name: str
    ok: bool
    found: str
    advice: str | None = None


def check_up(request: EngineRequest) -> list[Check]:
    system = Note(
        "upkeep.system", version=__version__, python=platform.python_version(), system=platform.system(), cores=cores()
    )
    return [Check("elometer", True, system), _fitted_data(), _store(), _engine(request.engine)]


def _fitted_data() -> Check:
    try:
        Curve.shipped()
        for method in ("best", "instant"):
            Calibration.shipped(method)
        for name in ("policy", "networks"):
            fitted.weights(name)
    except ElometerError as error:
        return Check("model", False, error.note, Note("upkeep.reinstall", variable=fitted.VARIABLE))
    return Check("model", True, Note("upkeep.model", format=fitted.FORMAT, path=fitted.path_of("")))


def _store() -> Check:
    found = stored()
    return Check("store", not found.warnings, found.path, next(iter(found.warnings), None))


def _engine(given: str | None) -> Check:
    try:
        found = find_engine(given)
        if found is None:
            return Check("engine", False, Note("upkeep.no-engine"), how_to_install())
        with Engine(found.path) as engine:
            engine.new_game(chess960=False)
            engine.search("startpos", DEFAULT_DEPTH, only="a2a3")
        remarks: list[Note] = []
        Judge.with_engine("best", engine.name, None, remarks.append)
    except ElometerError as error:
        return Check("engine", False, error.note, how_to_install())
    return Check(
        "engine",
        True,
        Note("upkeep.engine", name=engine.name, path=found.path, origin=found.origin),
        next(iter(remarks), None),
    )
