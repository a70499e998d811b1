"""The strength of the moves in some of a player's games, set against their estimate from all."""

import math
from collections.abc import Iterable, Mapping

import numpy as np

from elometer.insights.results import Span
from elometer.ratings import conversion
from elometer.ratings.conversion import Z90
from elometer.strength import explanations, levels
from elometer.strength.calibration import Calibration
from elometer.strength.estimator import on_scale
from elometer.strength.evidence import CHANNELS, Evidence
from elometer.strength.explanations import NO_GAP, Gap
from elometer.strength.results import Estimate

# How far one kind of a player's games is thought to differ from the rest before any is seen, in levels: a judgement.
_USUAL_DIFFERENCE = 0.35
# The standard deviation of a phase's gap in crowds of training players, who can share no weakness.
_PHASE_BIAS = 0.08


class Gauge:
    """`evidence` is that of the games in the estimate, by their numbers. With none, every answer is empty."""

    def __init__(self, estimate: Estimate, evidence: Mapping[int, Evidence], calibration: Calibration | None) -> None:
        self.estimate, self._rows = estimate, {}
        if estimate.rating is None or calibration is None:
            return
        rating, scale, home = estimate.rating, estimate.scale, estimate.parts[0].scale
        own = {part.scale: conversion.translate(rating, scale, part.scale) for part in estimate.parts}
        at = {pool: float(levels.level_in(pool, value)) for pool, value in own.items()}
        self._rows = {number: row for row, number in enumerate(evidence)}
        self._calibration = calibration
        self._misses, self._weights = explanations.residuals(list(evidence.values()), at, calibration)
        half = levels.unit(home) / 2
        low, high = (conversion.translate(own[home] + step, home, scale) for step in (-half, half))
        self._points_a_level = high - low
        self._everything = self._level(self._rows)

    def strength(self, numbers: Iterable[int]) -> Span | None:
        """Few games are drawn towards the estimate. The range holds the estimate's own."""
        gap, whole = self._level(numbers), self.estimate
        if gap is NO_GAP or whole.rating is None or whole.low is None or whole.high is None:
            return None
        variance = max(0.0, gap.variance - self._everything.variance)
        lasting = _USUAL_DIFFERENCE**2 / (_USUAL_DIFFERENCE**2 + variance)
        middle = whole.rating + lasting * (gap.size - self._everything.size) * self._points_a_level
        doubt = Z90 * math.sqrt(lasting * variance) * self._points_a_level
        low, high = (math.hypot(end - whole.rating, doubt) for end in (whole.low, whole.high))
        return Span(*(on_scale(value, whole.scale, whole.scale) for value in (middle, middle - low, middle + high)))

    def change(self, before: Iterable[int], after: Iterable[int]) -> Span | None:
        """In points. The player's style is the same in both, so this is surer than either strength."""
        first, second = self._level(before), self._level(after)
        if NO_GAP in (first, second):
            return None
        size, doubt = second.size - first.size, Z90 * math.sqrt(first.variance + second.variance)
        return Span(*(round((size + step) * self._points_a_level / 10) * 10 for step in (0, -doubt, doubt)))

    def phase(self, name: str) -> tuple[float, list[int]]:
        """How many standard errors a phase of the estimate reads above the whole, and its games, weakest first."""
        column = CHANNELS.index(name)
        gap = explanations.phase_gap(self._misses, self._weights, column, self._calibration.phases[name]["noise"])
        drags = (self._misses[:, column] - self._misses[:, 0]) * self._weights[:, column]
        errors = Gap(gap.size, gap.variance + _PHASE_BIAS**2).errors
        return errors, [number for drag, number in sorted(zip(drags, self._rows, strict=True)) if drag < 0]

    def _level(self, numbers: Iterable[int]) -> Gap:
        rows = [self._rows[number] for number in numbers if number in self._rows]
        if not rows:
            return NO_GAP
        weights = self._weights[rows, 0]
        size = float(np.average(self._misses[rows, 0], weights=weights))
        return Gap(size, self._calibration.noise / float(weights.sum()))
