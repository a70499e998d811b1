"""Adjusts other engine versions and depths to the one that the models were fitted with."""

from typing import Any, NamedTuple

import numpy as np

from elometer.engine.losses import STEADY_DEPTH, default_depth, version_of
from elometer.notes import Note
from elometer.strength import fitted

Correction = tuple[float, float]  # added to a method's expected value: a constant, and so much for each level


class Factors(NamedTuple):
    """Turn an engine's scores and losses into the reference's."""

    score: float = 1.0
    loss: float = 1.0


class EngineAdjustment(NamedTuple):
    depth: int
    factors: Factors
    correction: Correction
    warnings: tuple[Note, ...]  # if there is one, the adjustment is a guess


def adjustment(engine: str, method: str, depth: int | None) -> EngineAdjustment:
    """Without a depth, the engine's default one.

    The reference version was measured at many depths, and the others at their default one. Deeper than that,
    they are taken to change as the reference does beyond its noisy depths.
    """
    table = fitted.table("engines")
    versions: dict[float, Any] = {float(version): entry for version, entry in table["versions"].items()}
    depths = sorted(map(int, table["depths"]))
    version, warnings = version_of(engine), []
    wanted = max(versions) if version is None else version
    nearest = min(versions, key=lambda known: (int(known) != int(wanted), abs(known - wanted)))
    is_reference = nearest == table["reference"]
    depth = depth or default_depth(engine)
    if version is None or int(version) != int(nearest):
        warnings.append(Note("strength.unknown-engine", engine=engine, oldest=min(versions), newest=max(versions)))
    elif not (depths[0] <= depth <= depths[-1] if is_reference else depth == default_depth(engine)):
        warnings.append(Note("strength.unknown-depth", engine=engine, depth=depth))

    def at(depth: int, key: str) -> Any:
        return np.array([np.interp(depth, depths, [table["depths"][str(d)][key][i] for d in depths]) for i in (0, 1)])

    factors, correction = at(depth, "factors"), at(depth, method)
    if not is_reference:
        entry, deep = versions[nearest], max(depth, STEADY_DEPTH)
        factors = entry["factors"] * at(deep, "factors") / at(STEADY_DEPTH, "factors")
        correction = entry[method] + at(deep, method) - at(STEADY_DEPTH, method)
    return EngineAdjustment(depth, Factors(*factors.tolist()), tuple(correction.tolist()), tuple(warnings))
