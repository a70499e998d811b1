"""The records that an estimate is handed back in. Every `low` to `high` is a 90% interval."""

import datetime
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from elometer.notes import Note
from elometer.scales.conversion import Conversion
from elometer.scales.scale import Scale

Confidence = Literal["low", "medium", "high"]


@dataclass(frozen=True, slots=True)
class GameEstimate:
    """What one game would say if it were the only one, on the estimate's scale."""

    file: str
    index: int
    colour: Literal["white", "black"]
    date: datetime.date | None
    pool: Scale
    rating: int
    acpl: float | None
    moves: int


@dataclass(frozen=True)
class Part:
    """The games of one pool: what they say alone at their end, on that pool's scale, and their share in the rating."""

    scale: Scale
    games: int
    rating: int
    low: int
    high: int
    share: float
    equivalent: int  # on the estimate's scale
    known: bool  # or else the games may as well be from another pool


@dataclass(frozen=True)
class Phase:
    """`stands_out` is `stronger` or `weaker` where both halves of the games set the phase apart from the rest."""

    phase: str
    rating: int
    low: int
    high: int
    moves: int
    stands_out: str | None


@dataclass(frozen=True)
class Period:
    """The mean strength over some games, or for the last period the strength at its end. Undated games are in that."""

    start: datetime.date | None = field(metadata={"json": ("from", "start")})
    end: datetime.date | None = field(metadata={"json": ("to", "end")})
    games: int
    rating: int
    low: int
    high: int


@dataclass(frozen=True)
class Trend:
    """`direction` is `rising`, `falling` or `unclear`, and `change` the points from the first period to now."""

    direction: str
    change: int
    low: int
    high: int
    periods: tuple[Period, ...]


@dataclass(frozen=True)
class Habit:
    """The player's `rate` and the `typical` one at their strength; the gap is `like` stronger or weaker players."""

    habit: str
    label: str
    unit: str
    rate: float
    typical: float
    like: str

    def in_words(self) -> Note:
        kind = "strength.rare-habit" if min(self.rate, self.typical) < 0.1 else "strength.habit"
        return Note(kind, label=self.label, unit=self.unit, rate=self.rate, typical=self.typical, like=self.like)


@dataclass(frozen=True)
class Estimate:
    """How strong one player plays at their latest games. With nothing to judge, `note` says why `rating` is None."""

    name: str
    method: str
    scale: Scale
    rating: int | None = None
    low: int | None = None
    high: int | None = None
    confidence: Confidence = "low"
    games: int = 0
    moves: int = 0
    acpl: float | None = None
    note: Note | None = None
    equivalents: Mapping[str, int] = field(default_factory=dict)
    conversions: tuple[Conversion, ...] = ()
    parts: tuple[Part, ...] = ()
    phases: tuple[Phase, ...] = ()
    trend: Trend | None = None
    habits: tuple[Habit, ...] = ()
    per_game: tuple[GameEstimate, ...] = ()
    periods: tuple[Period, ...] = ()
    site: str | None = None  # only where the other site has a player of the same name

    @property
    def at_floor(self) -> bool:
        """The play may be weaker than the scale can say."""
        return self.rating is not None and self.rating <= self.scale.floor
