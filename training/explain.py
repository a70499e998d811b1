"""Fits the explanations, and keeps those that agree between the odd and the even games of held-out players."""

from dataclasses import replace
from typing import Any

import numpy as np

from elometer.scales.scale import POOLS
from elometer.strength import explanations
from elometer.strength.calibration import Calibration
from elometer.strength.evidence import PHASES, Evidence
from elometer.strength.explanations import Gap
from elometer.strength.model.tallies import HABITS
from training.coverage import bags_among
from training.dataset import FAMILIES, Dataset
from training.store import Array

LEAST_PLAYERS = 30
LEAST_ERRORS = 3.0  # the halves' correlation must be this many standard errors above zero
LEAST_RELIABILITY = 0.25  # and, over twenty games, this share of what is seen must be the player's and not chance
LEAST_LINK = 0.05  # a habit's correlation with strength, over single games
HALVES = (slice(0, None, 2), slice(1, None, 2))


def fit(data: Dataset, evidence: dict[int, Evidence], calibration: Calibration) -> tuple[Calibration, dict[str, Any]]:
    """The calibration with its phases and habits, and the outcome of every check."""
    bags = bags_among(data, evidence, least=10)
    residuals = [
        explanations.residuals([evidence[row] for row in bag], [data.level[bag].mean()] * len(bag), calibration)
        for bag in bags
    ]
    checks, phases, habits = {}, {}, {}
    for column, name in enumerate(PHASES, 1):
        check = checks[name] = _check(
            [[explanations.phase_gap(m[h], w[h], column) for h in HALVES] for m, w in residuals]
        )
        if check["kept"]:
            sizes = np.array([explanations.phase_gap(m, w, column).size for m, w in residuals])
            family = np.eye(len(FAMILIES))[data.family[[bag[0] for bag in bags]]]
            means = dict(zip(FAMILIES, (sizes @ family / (family.sum(axis=0) + 10)).tolist(), strict=True))
            phases[name] = {"variance": check["variance"], "noise": check["noise"], "usual": means}

    rows = np.array(sorted(evidence))
    terms = explanations.habit_terms(data.level[rows], data.pace[rows], data.pool[rows].tolist())
    tallies = explanations.habit_counts([evidence[row] for row in rows])
    places = [np.searchsorted(rows, bag) for bag in bags]
    for column, (name, (label, unit)) in enumerate(HABITS.items()):
        times, chances = tallies[:, column].T
        if np.count_nonzero(chances) < 10 * LEAST_PLAYERS:
            continue
        coefficients = _logistic(terms, times, chances, data.account_weight[rows])
        usual = explanations.usual_rates(terms, coefficients)
        gaps = [[explanations.habit_gap(times[p[h]], chances[p[h]], usual[p[h]]) for h in HALVES] for p in places]
        check = checks[name] = {
            **_check(gaps),
            "link": _link(data, rows[chances > 0], times[chances > 0] / chances[chances > 0]),
        }
        check["kept"] &= abs(check["link"]) >= LEAST_LINK
        if check["kept"]:
            fitted = {
                "coefficients": coefficients.tolist(),
                "variance": check["variance"],
                "dispersion": check["noise"],
            }
            habits[name] = {"column": column, "label": label, "unit": unit, "link": check["link"], **fitted}
    return replace(calibration, phases=phases, habits=habits), checks


def _check(halves: list[list[Gap]]) -> dict[str, Any]:
    """What the halves share is the player's own; what they differ by is noise."""
    pairs = np.array([(a.size, b.size, a.variance + b.variance) for a, b in halves]).reshape(-1, 3)
    first, second, variances = pairs[np.isfinite(pairs[:, 2])].T
    if len(first) < LEAST_PLAYERS:
        return {"players": len(first), "kept": False}
    weight = 1 / (variances + np.median(variances))
    covariance = np.cov(first, second, aweights=weight)
    correlation = float(covariance[0, 1] / np.sqrt(covariance[0, 0] * covariance[1, 1]))
    reliability = 2 * correlation / (1 + correlation)  # Spearman and Brown: both halves together
    return {
        "players": len(first),
        "correlation": correlation,
        "variance": float(covariance[0, 1]),
        "noise": float(np.mean((first - second) ** 2 / variances)),
        "kept": bool(correlation * np.sqrt(len(first)) >= LEAST_ERRORS and reliability >= LEAST_RELIABILITY),
    }


def _logistic(terms: Array, times: Array, chances: Array, weight: Array) -> Array:
    """Newton's method, with the pools' constants held near one another."""
    pools = len(POOLS)
    restraint = np.eye(terms.shape[1]) * 0.01
    restraint[:pools, :pools] += 20 * (np.eye(pools) - 1 / pools)
    coefficients = np.zeros(terms.shape[1])
    for _ in range(20):
        rate = explanations.usual_rates(terms, coefficients)
        curvature = terms.T * (weight * chances * rate * (1 - rate)) @ terms + restraint
        coefficients += np.linalg.solve(
            curvature, terms.T @ (weight * (times - chances * rate)) - restraint @ coefficients
        )
    return coefficients


def _link(data: Dataset, rows: Array, rates: Array) -> float:
    """The correlation of a rate with the level, within pools."""
    pools = np.eye(len(POOLS))[data.pool[rows]]
    both = np.column_stack([rates, data.level[rows]])
    return float(np.corrcoef((both - pools @ np.linalg.lstsq(pools, both)[0]).T)[0, 1])
