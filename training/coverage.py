"""Tries a method on held-out players who are weighed to resemble those that one meets."""

from collections.abc import Container, Iterator, Mapping

import numpy as np
from scipy.ndimage import gaussian_filter1d

from elometer.scales.scale import POOLS
from elometer.strength.evidence import Evidence
from elometer.strength.methods import Method
from elometer.strength.posterior import believe, grid, log_prior
from training.dataset import BAND, FAMILIES, FAMILY_OF_POOL, MISMATCH, Dataset, counts
from training.store import Array

MOST_SINGLES = 8000


def as_prior(rating: Array, pool: Array, weight: Array, share: float = 0.0) -> Array:
    """The weights, changed so that each family's ratings are spread as its prior is, where there are any."""
    weight = weight.astype(float)
    for family in np.unique(FAMILY_OF_POOL[pool]):
        members = FAMILY_OF_POOL[pool] == family
        scale, band = POOLS[pool[members][0]], (rating[members] // BAND).astype(int)
        density = gaussian_filter1d(np.bincount(band, weight[members]), 1.0)
        prior = np.exp(np.interp(rating[members], grid(scale), log_prior(scale, share)))
        weight[members] *= prior / (density[band] + 0.03 * density.max())
    return weight


def bags_among(data: Dataset, known: Container[int], least: int = 5) -> list[list[int]]:
    return [kept for bag in data.bags if len(kept := [row for row in bag.tolist() if row in known]) >= least]


def trials(data: Dataset, evidence: Mapping[int, Evidence]) -> Iterator[tuple[str, str, list[list[int]], Array]]:
    """A family, a kind of trial, its groups of rows and their weights."""
    rows, bags = np.random.default_rng(0).permutation(sorted(evidence)), bags_among(data, evidence)
    for number, family in enumerate(FAMILIES):
        members = rows[data.family[rows] == number]
        members = members[
            np.argsort(np.random.default_rng(0).exponential(size=len(members)) * counts(data.player[members]))
        ]
        apart = members[np.abs(data.rating[members] - data.opponent[members]) >= MISMATCH]
        kinds: dict[str, list[list[int]]] = {
            "one": members[: min(MOST_SINGLES, len(members) // 2), None].tolist(),
            "unequal": apart[: min(MOST_SINGLES, len(apart) // 2), None].tolist() * (family == "lichess"),
            "many": [
                bag for bag in bags if data.family[bag[0]] == number and len(bag) >= (7 if family == "fide" else 14)
            ],
        }
        for kind, groups in kinds.items():
            if groups:
                first, rating = (
                    [group[0] for group in groups],
                    np.array([data.rating[group].mean() for group in groups]),
                )
                weight = 1 / counts(data.player[first])
                if kind != "unequal":
                    weight = as_prior(rating, data.pool[first], weight, float(kind == "many"))
                yield family, kind, groups, weight / weight.sum()


def accuracy(data: Dataset, evidence: Mapping[int, Evidence], method: Method) -> dict[str, dict[str, float]]:
    """To compare settings by."""
    results = {}
    for family, kind, groups, weight in trials(data, evidence):
        truth = np.array([data.rating[group].mean() for group in groups])
        beliefs = [
            believe(method.pool_evidence([evidence[row] for row in group], POOLS[data.pool[group[0]]]))
            for group in groups
        ]
        rating, low, high = np.array(beliefs).T
        results[f"{family}, {kind}"] = {
            "players": len(groups),
            "error": weight @ np.abs(rating - truth),
            "mean guess": weight @ np.abs(weight @ truth - truth),
            "bias": weight @ (rating - truth),
            "coverage": weight @ ((low <= truth) & (truth <= high)),
            "width": weight @ (high - low),
        }
    return results
