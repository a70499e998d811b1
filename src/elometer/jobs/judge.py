"""Sets up a method with the engine that it needs, and turns one side of a game into evidence."""

from collections.abc import Callable

from elometer.engine.discovery import find_engine, how_to_install
from elometer.engine.losses import OPENING_MOVES, analyse_side
from elometer.errors import EngineError
from elometer.games.model import Side
from elometer.jobs.options import required_engine
from elometer.jobs.workers import Workers
from elometer.strength import engines
from elometer.strength.acpl import Curve
from elometer.strength.calibration import Calibration
from elometer.strength.evidence import Evidence, gather
from elometer.strength.methods import acpl_method, learned_method


class Judge:
    """`engine` and `depth` are None when no engine runs."""

    def __init__(
        self, method: str, depth: int | None, engine: str | None, workers: Workers, warn: Callable[[str], None]
    ) -> None:
        if method == "best" and engine is None and (missing := _missing_engine()):
            warn(f"{missing}, so the instant method is used, which is a little less accurate. {how_to_install()}")
            method = "instant"
        self._workers, self._factors, correction = workers, engines.Factors(), (0.0, 0.0)
        self.engine = None if method == "instant" else workers.use_engine(required_engine(engine))
        self.depth: int | None = None
        if self.engine is not None:
            footing = engines.footing(self.engine, method, depth)
            self.depth, self._factors, correction = footing.depth, footing.factors, footing.correction
            for warning in footing.warnings:
                warn(warning)

        if method == "acpl":
            self._reader, self.method = None, acpl_method(Curve.shipped(), correction)
        else:
            from elometer.strength.learned.reader import Reader  # brings Numba

            self._reader = Reader.shipped(method)
            self.method = learned_method(method, Calibration.shipped(method), correction)

    def __call__(self, side: Side) -> Evidence:
        depth = self.depth
        if not side.plies or side.move_number(side.plies[-1]) <= OPENING_MOVES:
            return gather(side, None)
        losses = None
        if depth:
            losses = self._workers.search("losses", side, depth, lambda engine: analyse_side(engine, side, depth))
        if self._reader is None:
            return gather(side, losses)
        return gather(side, losses, self._reader.read(side, losses, self._factors))


def _missing_engine() -> str | None:
    try:
        return None if find_engine() else "Stockfish was not found"
    except EngineError as error:
        return str(error)
