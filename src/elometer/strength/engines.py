"""Puts other engine versions and depths on the footing of the one that the models were fitted with."""

import re
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from elometer.strength import fitted

Correction = tuple[float, float]  # added to a method's expected value: a constant, and so much for each level


class Factors(NamedTuple):
    """Turn an engine's scores and losses into the reference's."""

    score: float = 1.0
    loss: float = 1.0


@dataclass(frozen=True)
class Footing:
    factors: Factors
    corrections: dict[str, Correction]  # by method
    warnings: tuple[str, ...]


def version_of(engine: str) -> float | None:
    """15.1 for `Stockfish 15.1`; None for development builds and for other engines."""
    match = re.match(r"Stockfish(?:\.js)? (\d\d?(?:\.\d)?)\b", engine)
    return float(match[1]) if match else None


def footing(engine: str, depth: int) -> Footing:
    """Versions were measured at the default depth and depths with the reference version; the two are added."""
    table = fitted.table("engines")
    versions: dict[float, Any] = {float(version): entry for version, entry in table["versions"].items()}
    depths = sorted(map(int, table["depths"]))
    version, warnings = version_of(engine), []
    if version is None or int(version) not in map(int, versions):
        known = f"Stockfish {min(versions):g} to {max(versions):g}"
        warnings.append(f"unknown engine {engine!r}: the estimate is calibrated for {known}, and may be off")
    if not depths[0] <= depth <= depths[-1]:
        warnings.append(f"the estimate is calibrated for depths {depths[0]} to {depths[-1]}, and may be off at {depth}")
    wanted = max(versions) if version is None else version
    entry = versions[min(versions, key=lambda known: (int(known) != int(wanted), abs(known - wanted)))]

    def at_depth(key: str) -> Any:
        return np.array([np.interp(depth, depths, [table["depths"][str(d)][key][i] for d in depths]) for i in (0, 1)])

    corrections = {method: tuple((at_depth(method) + entry[method]).tolist()) for method in ("acpl", "best")}
    return Footing(Factors(*(at_depth("factors") * entry["factors"]).tolist()), corrections, tuple(warnings))
