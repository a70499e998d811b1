"""Weighted least squares on a sparse system, and the variances of its solution."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg, splu

from elometer.play.rank.facts import Places
from elometer.strength.levels import Floats

Matrix = Any  # a sparse array

MOST_EXACT = 1500  # unknowns of one group; the variances of a larger one come from samples
SAMPLES = 64


class Term(NamedTuple):
    """Each row says that `slopes @ step` is its `miss`, give or take its `deviation`.

    A term that `is_path` ties one player's unknowns together tightly, which the solver must be told.
    """

    slopes: Matrix
    miss: Floats
    deviation: Floats | float
    is_path: bool = False


class System:
    def __init__(self, terms: Sequence[Term]) -> None:
        rows = [sparse.diags_array(np.ones(len(term.miss)) / term.deviation) @ term.slopes for term in terms]
        self._rows = sparse.vstack(rows, "csr")
        self._misses = np.concatenate([term.miss / term.deviation for term in terms])
        self.diagonal: Floats = self._rows.power(2).sum(axis=0)
        self._unit = self.diagonal**-0.5  # of each unknown, so that one tolerance suits all
        scaled = self._rows @ (units := sparse.diags_array(self._unit))
        paths = sparse.vstack([some for some, term in zip(rows, terms, strict=True) if term.is_path]) @ units
        near, columns = paths.T @ paths + sparse.diags_array(1 - paths.power(2).sum(axis=0)), scaled.T.tocsr()
        self._whole = LinearOperator(near.shape, lambda step: columns @ (scaled @ step), dtype=float)
        self._near = LinearOperator(near.shape, splu(near.tocsc(), "NATURAL", 0, 1, 1).solve, dtype=float)

    def step(self) -> Floats:
        return self._solve(self._rows.T @ self._misses, 1e-3)

    def _solve(self, target: Floats, tolerance: float) -> Floats:
        return np.asarray(cg(self._whole, target * self._unit, rtol=tolerance, M=self._near)[0] * self._unit)

    def variances(self, groups: Places, mean: Floats, pairs: Places) -> tuple[Floats, Floats, Floats]:
        """Of each unknown; of its distance from its group's `mean`; and of the difference within each of `pairs`.

        No row joins two `groups`. The part that a group shares is exact, however large the group.
        """
        with_mean = self._solve(mean, 1e-8)
        of_mean = np.sqrt(np.bincount(groups, with_mean * mean))[groups]
        shared, is_large = with_mean / of_mean, np.bincount(groups) > MOST_EXACT
        rest, apart = np.zeros(len(groups)), np.zeros(len(pairs))
        if is_large.any():
            rest, apart = self._sampled(groups, mean / of_mean, shared, pairs)
        order, pair_order = np.argsort(groups, kind="stable"), np.argsort(groups[pairs[:, 0]], kind="stable")
        columns, ends = self._rows.tocsc()[:, order].T, np.append(0, np.bincount(groups).cumsum())
        pair_ends = np.searchsorted(groups[pairs[pair_order, 0]], np.arange(len(ends)))
        small = columns[np.flatnonzero(~is_large[groups[order]])]
        whole, start = small @ small.T, 0
        for group in np.flatnonzero(~is_large):
            members, chosen = order[ends[group] : ends[group + 1]], pair_order[pair_ends[group] : pair_ends[group + 1]]
            span, start = slice(start, start + len(members)), start + len(members)
            covariance = np.linalg.inv(whole[span, span].toarray()) - np.outer(shared[members], shared[members])
            a, b = np.searchsorted(members, pairs[chosen]).T
            rest[members], apart[chosen] = (
                covariance.diagonal(),
                covariance[a, a] + covariance[b, b] - 2 * covariance[a, b],
            )
        rest, apart = rest.clip(0), apart.clip(0) + np.diff(shared[pairs])[:, 0] ** 2
        return rest + shared**2, rest + (shared - of_mean) ** 2, apart

    def _sampled(self, groups: Places, mean: Floats, shared: Floats, pairs: Places) -> tuple[Floats, Floats]:
        """With each group's mean held still. Only what an unknown takes from its neighbours is left to chance."""
        dice, rest, apart = np.random.default_rng(0), np.zeros(len(groups)), np.zeros(len(pairs))
        for _ in range(SAMPLES):
            push = self._rows.T @ dice.choice((-1.0, 1.0), len(self._misses))
            push -= mean * np.bincount(groups, shared * push)[groups]
            draw = self._solve(push, 0.02)
            draw -= shared * np.bincount(groups, mean * draw)[groups]
            rest += (draw - push / self.diagonal) ** 2 / SAMPLES
            apart += np.diff(draw[pairs])[:, 0] ** 2 / SAMPLES
        return rest + 1 / self.diagonal + (shared - mean / self.diagonal) ** 2 - shared**2, apart


def picks(places: Places, size: int, by: Floats | float = 1.0) -> Matrix:
    """A row for each of the places, which takes that unknown `by` so many times."""
    return sparse.csr_array((np.ones(len(places)) * by, places, np.arange(len(places) + 1)), (len(places), size))
