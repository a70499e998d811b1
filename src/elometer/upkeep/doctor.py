"""The job behind `elometer doctor`."""

import platform
from dataclasses import dataclass

from elometer import __version__
from elometer.engine.discovery import find_engine, how_to_install
from elometer.engine.losses import DEFAULT_DEPTH
from elometer.engine.uci import Engine
from elometer.errors import ElometerError
from elometer.parallel.executor import cores
from elometer.strength import engines, fitted
from elometer.strength.acpl import Curve
from elometer.strength.calibration import Calibration
from elometer.upkeep.storage import stored


@dataclass(frozen=True)
class Check:
    name: str
    ok: bool
    found: str
    advice: str | None = None


def check_up(engine: str | None) -> list[Check]:
    system = f"{__version__} on Python {platform.python_version()}, {platform.system()}, {cores()} cores"
    return [Check("elometer", True, system), _fitted_data(), _store(), _engine(engine)]


def _fitted_data() -> Check:
    try:
        Curve.shipped()
        for method in ("best", "instant"):
            Calibration.shipped(method)
        for name in ("policy", "networks"):
            fitted.weights(name)
    except ElometerError as error:
        return Check("model", False, str(error), f"Install elometer again, or unset {fitted.VARIABLE}.")
    return Check("model", True, f"format {fitted.FORMAT}, in {fitted.path_of('')}")


def _store() -> Check:
    found = stored()
    return Check("store", not found.warnings, found.path, " ".join(found.warnings) or None)


def _engine(given: str | None) -> Check:
    try:
        found = find_engine(given)
        if found is None:
            return Check("engine", False, "Stockfish is not on PATH or in the usual places", how_to_install())
        with Engine(found.path) as engine:
            engine.new_game(chess960=False)
            engine.search("startpos", DEFAULT_DEPTH, only="a2a3")
        remarks = " ".join(engines.adjustment(engine.name, "best", None).warnings)
    except ElometerError as error:
        return Check("engine", False, str(error), how_to_install())
    return Check("engine", True, f"{engine.name} at {found.path} (from {found.origin})", remarks or None)
