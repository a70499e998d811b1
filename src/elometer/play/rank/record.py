"""A club's record, in one form whatever the files were."""

import datetime
from dataclasses import dataclass, field
from typing import NamedTuple

from elometer.games.model import Side, Skipped
from elometer.notes import Note
from elometer.scales.scale import Scale


class Mention(NamedTuple):
    """What a file says of a player. `namesake` counts those of the same name above them in a crosstable."""

    name: str | None
    rating: int | None = None
    fide_id: str | None = None
    birth_year: int | None = None
    games_played: int | None = None
    namesake: int = 0


@dataclass(slots=True)
class Result:
    """`score` is that of the first of the two, who had White if it `has_colours`.

    `near` stands in for a missing `date`: the event's first day, or the date in the file's name. `scale` is that of
    the ratings, where the place of play is known. A score that `is_share` of a total was not the game's own.
    One that `is_row` of a pairing list may have nothing to place it by.
    """

    file: str
    index: int
    line: int
    event: str
    round: int | None
    date: datetime.date | None
    near: datetime.date | None
    mentions: tuple[Mention, Mention]
    score: float | None
    scale: Scale | None
    has_colours: bool = True
    is_share: bool = False
    is_row: bool = False
    sides: tuple[Side, Side] | None = None
    players: tuple[int, int] = (-1, -1)

    @property
    def day(self) -> datetime.date | None:
        return self.date or self.near

    def skip(self, reason: str, cause: Note) -> Skipped:
        return Skipped.at(self.file, self.index, self.line, reason, cause)


class Listed(NamedTuple):
    """A player apart from any game: a row of a players' file, or somebody with a bye."""

    mention: Mention
    place: str
    day: datetime.date | None = None
    scale: Scale | None = None
    uncertainty: int | None = None
    same_as: str | None = None


@dataclass
class Record:
    results: list[Result] = field(default_factory=list)
    present: list[Listed] = field(default_factory=list)  # named by an event, perhaps without a game
    listed: list[Listed] = field(default_factory=list)  # the rows of players' files
