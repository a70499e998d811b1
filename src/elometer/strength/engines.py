"""Puts other engine versions and depths on the footing of the one that the models were fitted with."""

import re
from dataclasses import dataclass

import numpy as np

from elometer.strength import fitted

Correction = tuple[float, float]  # added to a method's expected value: a constant, and so much for each level


@dataclass(frozen=True)
class Footing:
    cp_factor: float  # turns this engine's centipawns into the reference's
    corrections: dict[str, Correction]  # by method
    warnings: tuple[str, ...] = ()


def version_of(engine: str) -> float | None:
    """15.1 for `Stockfish 15.1`; None for development builds and for other engines."""
    match = re.match(r"Stockfish(?:\.js)? (\d\d(?:\.\d)?)\b", engine)
    return float(match[1]) if match else None


def footing(engine: str, depth: int) -> Footing:
    table = fitted.table("engines")
    versions = {float(version): entry for version, entry in table["versions"].items()}
    depths = sorted(map(int, table["depths"]))
    version, warnings = version_of(engine), []
    if version is not None and min(versions) <= version < int(max(versions)) + 1:
        entry = versions[min(versions, key=lambda known: (int(known) != int(version), abs(known - version)))]
    else:
        entry = versions[max(versions) if engine.startswith("Stockfish") and not (version or 99) < 15 else table["reference"]]
        known = f"Stockfish {min(versions):g} to {max(versions):g}"
        warnings.append(f"the engine {engine!r} is not one that the estimate was calibrated for ({known}); it may be off")
    if not depths[0] <= depth <= depths[-1]:
        warnings.append(f"depth {depth} is outside the calibrated {depths[0]} to {depths[-1]}; the estimate may be off")

    def correction(method: str) -> Correction:
        by_depth = np.array([table["depths"][str(known)][method] for known in depths])
        shift, slope = (entry[method][i] + float(np.interp(depth, depths, by_depth[:, i])) for i in range(2))
        return shift, slope

    corrections = {method: correction(method) for method in entry if method != "cp_factor"}
    return Footing(entry["cp_factor"], corrections, tuple(warnings))
