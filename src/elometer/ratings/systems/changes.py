"""What every rating system takes, and what it gives."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, NamedTuple

from elometer.notes import Note
from elometer.options.values import Number


class Result(NamedTuple):
    """One game, from the player's side. Only Glicko reads the opponent's `deviation`, only Lichess the colour,
    and only US Chess `who` the opponent is.
    """

    opponent: Number
    score: Fraction
    deviation: float | None = None
    white: bool | None = None
    who: object = None


@dataclass(frozen=True, slots=True)
class Step:
    """One game's part in a change. `rating` is the running total after it."""

    opponent: Number
    score: Number
    expected: Number
    change: Number
    rating: Number


@dataclass(frozen=True)
class Change:
    """`change` is not rounded, and `new_rating` is rounded as the system rounds it.

    For a first rating, `rating`, `expected` and `change` are None. `published` is false below the system's floor.
    """

    system: str
    rating: Number | None
    k: Number | None
    score: Number
    expected: Number | None
    change: Number | None
    new_rating: int | None
    games: tuple[Step, ...]
    notes: tuple[Note, ...] = ()
    published: bool = True
    deviation: float | None = None  # Glicko's, after the games
    sigma: float | None = None  # Glicko-2's volatility, after the games

    @property
    def volatility(self) -> float | None:
        """The standard deviation of the games' changes."""
        from statistics import pstdev

        return pstdev(float(step.change) for step in self.games) if self.games else None


def joined(periods: Sequence[Change]) -> Change:
    """Several periods as one, which ends as the last does."""
    totals: dict[str, Any] = {
        name: sum(getattr(period, name) or 0 for period in periods) for name in ("score", "expected", "change")
    }
    steps, notes = (step for p in periods for step in p.games), (note for p in periods for note in p.notes)
    return replace(periods[-1], rating=periods[0].rating, **totals, games=tuple(steps), notes=tuple(notes))


def running(start: Number, games: Sequence[tuple[Result, Number, Number]]) -> tuple[Step, ...]:
    """Steps from each game's result, expected score and change."""
    steps = []
    for result, expected, change in games:
        start += change
        steps.append(Step(result.opponent, result.score, expected, change, start))
    return tuple(steps)
