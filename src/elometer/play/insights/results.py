"""The records that insights are handed back in. Every `low` to `high` is a 90% interval.

Games are referred to by their numbers, which count `Insights.games` from 1.
"""

import datetime
from dataclasses import dataclass
from typing import Literal

from elometer.engine.accuracy import Label, Score
from elometer.games.model import Skipped
from elometer.play.insights.judged_games import JudgedGame
from elometer.players.request import Filters
from elometer.scales.scale import Scale
from elometer.strength.results import Estimate

RecentForm = Literal["plateau", "progress", "kind-pairings", "ahead-of-rating", "slump", "unknown"]


@dataclass(frozen=True, slots=True)
class Span:
    value: float
    low: float
    high: float


@dataclass(frozen=True, slots=True)
class Rate:
    count: int
    of: int
    share: Span | None


@dataclass(frozen=True)
class Cell:
    """Some games. `score` and `expected` are shares; the latter and the performance count the `rated` games only."""

    name: str
    games: int
    wins: int
    draws: int
    losses: int
    rated: int
    score: Span | None
    expected: float | None
    performance: Span | None
    versus_rating: Span | None
    strength: Span | None
    accuracy: Span | None
    numbers: tuple[int, ...]


@dataclass(frozen=True)
class Favourite:
    """One of the player's commonest openings, in `games` `of` those with that colour, and its usual moves."""

    colour: str
    name: str
    games: int
    of: int
    score: Span | None
    moves: str


@dataclass(frozen=True)
class Finding:
    """`chance` bounds how often luck would give so strong a sign in any of the things looked at."""

    topic: str
    title: str
    evidence: str
    train: str
    exploit: str
    chance: float
    games: tuple[int, ...]


@dataclass(frozen=True)
class Example:
    """The move at `ply`, or with `at_end` the last position, which that move reached."""

    game: int
    ply: int
    text: str
    at_end: bool


@dataclass(frozen=True)
class PlanItem:
    """`cost` and `usual` are game points for each 100 games. `trend` is `better`, `worse` or `unclear`."""

    cause: str
    title: str
    cost: float
    usual: float | None
    more_than_usual: bool
    times: int
    trend: str
    text: str
    train: str
    exploit: str
    examples: tuple[Example, ...]


@dataclass(frozen=True)
class TrainingPlan:
    """`games` is how many it rests on."""

    items: tuple[PlanItem, ...]
    other_causes: tuple[PlanItem, ...]
    done_well: tuple[str, ...]
    games: int
    note: str


@dataclass(frozen=True, slots=True)
class Branch:
    """`to` is a place in the tree's list of positions."""

    move: str
    games: int
    to: int


@dataclass(frozen=True, slots=True)
class OpeningPosition:
    """`line` is the usual way to it. `evaluation` is the player's mean where these games leave the tree."""

    line: str
    ply: int
    games: int
    score: Span | None
    expected: float | None
    evaluation: int | None
    next: tuple[Branch, ...]
    numbers: tuple[int, ...]


@dataclass(frozen=True)
class OpeningError:
    """The last move of `line`, which the player has made in all these `games`; `game` and `ply` show it."""

    colour: str
    line: str
    played: str
    best: str
    label: Label | None
    cost: float
    text: str
    game: int
    ply: int
    games: tuple[int, ...]


@dataclass(frozen=True)
class Skills:
    """The labels count the player's moves in the `reviewed` games, and what needs an engine is empty without one."""

    converted: Rate
    saved: Rate
    time_trouble: Rate
    score_in_time_trouble: Span | None
    lost_on_time: Rate
    won_on_time: Rate
    reviewed: int
    moves: int
    labels: dict[str, int]


@dataclass(frozen=True, slots=True)
class Point:
    """The rating after a game, and the performance over the last games up to it."""

    game: int
    date: datetime.date | None
    rating: int
    performance: int | None


@dataclass(frozen=True)
class RatingPath:
    """Of the account and pool with most rated games. The changes are `assumed` where the games do not give them."""

    pool: str | None
    account: str | None
    points: tuple[Point, ...]
    volatility: float | None
    assumed: bool
    verdict: RecentForm
    headline: str
    evidence: str


@dataclass(frozen=True)
class Mistake:
    """An error in a reviewed game. The scores are the player's, and `cost` is in win percent."""

    game: int
    ply: int
    fen: str
    move_number: str
    played: str
    best: str
    label: Label | None
    before: Score
    after: Score
    cost: float
    seconds_left: float | None
    text: str | None


@dataclass(frozen=True)
class BeforeAndAfter:
    """The changes are in points, from the pool's games before `date` to those from it on."""

    date: datetime.date
    pool: str
    before: Cell
    after: Cell
    performance_change: Span | None
    strength_change: Span | None


@dataclass(frozen=True)
class SecondOpinion:
    """What centipawn loss alone says of all the games. `curve` and `anchors` are ratings with their ACPL."""

    scale: Scale
    acpl: float
    rating: Span
    curve: tuple[tuple[int, float], ...]
    anchors: tuple[tuple[int, float], ...]


@dataclass(frozen=True)
class Insights:
    player: str
    names: tuple[str, ...]
    filters: Filters
    filtered_out: int
    estimate: Estimate
    second_opinion: SecondOpinion | None
    plan: TrainingPlan
    openings: dict[str, tuple[OpeningPosition, ...]]
    opening_errors: tuple[OpeningError, ...]
    overall: Cell
    findings: tuple[Finding, ...]
    looked_at: int
    findings_note: str
    breakdowns: dict[str, tuple[Cell, ...]]
    repertoire: tuple[Favourite, ...]
    skills: Skills
    rating_path: RatingPath
    before_and_after: BeforeAndAfter | None
    mistakes: tuple[Mistake, ...]
    upsets: tuple[int, ...]
    games: tuple[JudgedGame, ...]
    engine: str | None
    depths: dict[str, int]
    notes: tuple[str, ...]
    skipped: tuple[Skipped, ...]
    warnings: tuple[str, ...]
