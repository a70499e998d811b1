"""The records that an estimate is handed back in. Every `low` to `high` is a 90% interval."""

import datetime
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from elometer.ratings.conversion import Conversion
from elometer.ratings.scales import Scale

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
    """The games of one pool: what they say alone, on that pool's scale, and their share of the evidence."""

    scale: Scale
    games: int
    rating: int
    low: int
    high: int
    share: float


@dataclass(frozen=True)
class Estimate:
    """How strong one player plays. With nothing to judge, `rating` is None and `note` says why."""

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
    note: str | None = None
    equivalents: Mapping[str, int] = field(default_factory=dict)
    conversions: tuple[Conversion, ...] = ()
    parts: tuple[Part, ...] = ()
    per_game: tuple[GameEstimate, ...] = ()
