"""A group's rating list, as it is handed to the views."""

import datetime
import math
from dataclasses import dataclass, field

from elometer.games.model import Skipped
from elometer.notes import Note
from elometer.ratings.systems.odds import chances
from elometer.scales.scale import Scale

BLUR = math.pi / 8 * (math.log(10) / 400) ** 2  # how a gap's variance flattens the curve of expected scores


@dataclass(frozen=True)
class PathPoint:
    start: datetime.date | None = field(metadata={"json": ["from"]})
    end: datetime.date | None = field(metadata={"json": ["to"]})
    games: int
    rating: int
    low: int
    high: int


@dataclass(frozen=True)
class RatingChange:
    points: int
    low: int
    high: int

    @property
    def is_clear(self) -> bool:
        return self.low > 0 or self.high < 0


@dataclass(frozen=True)
class Strength:
    """In points of Elo's curve. `within` is its deviation among those of the `group`, and `across` among all."""

    points: float
    within: float
    across: float
    group: int


@dataclass(frozen=True)
class RankedPlayer:
    """`games` and `score` leave out byes and forfeits. A rating under its scale's floor is `unofficial`."""

    rank: int
    name: str
    scale: Scale
    rating: int
    low: int
    high: int
    unofficial: bool
    games: int
    score: float
    games_with_moves: int
    known_rating: int | None
    birth_year: int | None
    group: int
    change: RatingChange | None
    path: tuple[PathPoint, ...]
    strength: Strength = field(metadata={"json": []})
    spellings: tuple[str, ...] = field(default=(), metadata={"json": []})  # of the name, in the files


@dataclass(frozen=True)
class Odds:
    white: str
    black: str
    white_wins: float
    draw: float
    black_wins: float


@dataclass(frozen=True)
class Ranking:
    """The players, strongest first, as of `date`. `notes` belong under the list, and `warnings` are for its maker."""

    players: tuple[RankedPlayer, ...]
    scale: Scale
    relative: bool
    method: str
    games: int
    date: datetime.date | None
    change_since: datetime.date | None
    odds: Odds | None
    likely_pairs: tuple[tuple[str, str], ...]
    notes: tuple[Note, ...]
    skipped: tuple[Skipped, ...]
    warnings: tuple[Note, ...]
    white_edge: float = field(metadata={"json": []})


def odds_of(white: RankedPlayer, black: RankedPlayer, edge: float) -> Odds:
    """Nearer to even than the ratings alone would say, as those are uncertain."""
    a, b = white.strength, black.strength
    variance = a.within**2 + b.within**2 if a.group == b.group else a.across**2 + b.across**2
    half, level = (a.points - b.points + edge) / math.sqrt(1 + BLUR * variance) / 2, (a.points + b.points) / 2
    loss, draw, win = (round(chance, 4) for chance in chances(level + half, level - half, "elo"))
    return Odds(white.name, black.name, win, draw, loss)
