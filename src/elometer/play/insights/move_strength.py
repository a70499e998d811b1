"""The strength of the moves in some of a player's games, set against their estimate from all."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from elometer.play.insights.results import Cell, Span
from elometer.strength import explanations
from elometer.strength.estimator import Figures
from elometer.strength.evidence import CHANNELS, JudgedSide
from elometer.strength.explanations import Gap
from elometer.strength.methods import Method
from elometer.strength.results import Estimate

# How far one kind of a player's games is thought to differ from the rest before any is seen, in levels: a judgement.
_USUAL_DIFFERENCE = 0.35
# The standard deviation of a phase's gap in crowds of training players, who can share no weakness.
_PHASE_BIAS = 0.08


class MoveStrength:
    """`sides` are those of the games in the estimate, by their numbers. With none, every answer is empty."""

    def __init__(
        self, estimate: Estimate, sides: Mapping[int, JudgedSide], method: Method | None, figures: Figures | None = None
    ) -> None:
        self.estimate, self._rows = estimate, {}
        if not sides or method is None or method.calibration is None:
            return
        self._rows = {number: row for row, number in enumerate(sides)}
        self._dates = [side.date for side in sides.values()]
        self._figures = figures or Figures(sides.values(), method, estimate.scale)
        self._trajectory, self._calibration = self._figures.trajectory, method.calibration
        games, then = [side.evidence for side in sides.values()], self._trajectory.levels_of(sides.values())
        self._misses, self._weights = explanations.residuals(games, then, method.calibration)
        setting = method.calibration.settings[self._trajectory.main.games[0].setting]
        self._noise = setting.noise[self._trajectory.home.family][0]
        self._everything = self._level(list(self._rows.values()))

    def strength(self, numbers: Iterable[int]) -> Span | None:
        """The player's strength when these games were played, and as much of their own difference as would last."""
        if not (rows := self._rows_of(numbers)):
            return None
        gap = self._level(rows)
        variance = max(0.0, gap.variance - self._everything.variance)
        lasting = _USUAL_DIFFERENCE**2 / (_USUAL_DIFFERENCE**2 + variance)
        then = self._trajectory.then(self._dates[row] for row in rows)
        above = lasting * (gap.size - self._everything.size)
        return Span(*self._figures.bounds(then, above, math.sqrt(lasting * variance)))

    def as_period(self, cell: Cell) -> Cell:
        """A cell that is a stretch of time has the strength of that time, as the estimate's periods do."""
        if not (rows := self._rows_of(cell.numbers)):
            return cell
        then = self._trajectory.then(self._dates[row] for row in rows)
        return replace(cell, strength=Span(*self._figures.bounds(then)))

    def change(self, before: Iterable[int], after: Iterable[int]) -> Span | None:
        """In points. The player's style is the same in both, so this is surer than either strength."""
        first, second = ([self._dates[row] for row in self._rows_of(numbers)] for numbers in (before, after))
        found = self._figures.change(first, second) if first and second else None
        return found and Span(*found)

    def phase(self, name: str) -> tuple[float, list[int]]:
        """How many standard errors a phase of the estimate reads above the whole, and its games, weakest first."""
        column = CHANNELS.index(name)
        gap = explanations.phase_gap(self._misses, self._weights, column, self._calibration.phases[name]["noise"])
        drags = (self._misses[:, column] - self._misses[:, 0]) * self._weights[:, column]
        errors = Gap(gap.size, gap.variance + _PHASE_BIAS**2).errors
        return errors, [number for drag, number in sorted(zip(drags, self._rows, strict=True)) if drag < 0]

    def _rows_of(self, numbers: Iterable[int]) -> list[int]:
        return [self._rows[number] for number in numbers if number in self._rows]

    def _level(self, rows: list[int]) -> Gap:
        weights = self._weights[rows, 0]
        return Gap(float(np.average(self._misses[rows, 0], weights=weights)), self._noise / float(weights.sum()))
