"""An event as every reader hands it on."""

import datetime
import re
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import NamedTuple

from elometer.errors import InputError
from elometer.notes import Note
from elometer.ratings.norms.conditions import Kind

MOST_ROUNDS = 200
MOST_PLAYERS = 10_000


class Stage(NamedTuple):
    """Games that are rated together, at one rating for each player: an event, or a month of a long one."""

    event: str = ""
    start: datetime.date | None = None
    end: datetime.date | None = None


@dataclass(frozen=True)
class Pairing:
    """One round of one player. `opponent` is a starting number."""

    kind: Kind
    score: Fraction = Fraction()
    opponent: int | None = None
    colour: str | None = None
    stage: Stage = field(default_factory=Stage)


@dataclass
class Entrant:
    """None is a fact that the file lacks, or the rating of an unrated player. `place` is where the file names them."""

    number: int
    name: str
    place: str
    rating: int | None = None
    title: str | None = None
    federation: str | None = None
    sex: str | None = None
    birth_year: int | None = None
    fide_id: str | None = None
    k: Fraction | None = None
    peak: int | None = None
    games_played: int | None = None
    floor: int | None = None
    stated_points: Fraction | None = None
    rounds: dict[int, Pairing] = field(default_factory=dict)
    other_ratings: dict[Stage, int | None] = field(default_factory=dict)  # where it is not the first, `rating`

    def rating_in(self, stage: Stage) -> int | None:
        return self.other_ratings.get(stage, self.rating)

    @property
    def points(self) -> Fraction:
        return sum((pairing.score for pairing in self.rounds.values()), Fraction())


@dataclass
class Event:
    """`results_known` is false for a round-robin of which only the totals are given.

    `rounds_known` is false for that and for a grid, whose games are put into rounds only to be counted.
    """

    name: str
    entrants: dict[int, Entrant]
    start: datetime.date | None = None
    total_rounds: int | None = None
    host: str | None = None
    speed: str | None = None
    results_known: bool = True
    rounds_known: bool = True
    national_ratings: bool = False  # in the place of FIDE's, which alone count for a norm
    us_chess: bool = False  # those are US Chess's
    stated_format: str | None = None  # `swiss` or `round-robin`
    sixty_moves: int | None = None  # seconds for each player
    may_be_longer: bool = False  # than `total_rounds`, which only the byes entered ahead show
    parts: list["Event"] = field(default_factory=list)  # of a file of several events, each with its own rounds

    def apart(self) -> list["Event"]:
        """Each event of the file, with all that is known of its players by now."""

        def entrants(part: Event) -> dict[int, Entrant]:
            return {n: replace(self.entrants[n], rounds=entrant.rounds) for n, entrant in part.entrants.items()}

        return [replace(part, entrants=entrants(part), host=self.host, speed=self.speed) for part in self.parts] or [
            self
        ]

    def settle_titles(self) -> None:
        """Where a file gives any title, a blank is no title; where it gives none, they are all unknown."""
        if any(entrant.title for entrant in self.entrants.values()):
            for entrant in self.entrants.values():
                entrant.title = entrant.title or ""

    def leave_open_rounds_to_come(self) -> None:
        """A round after the last pairing is still to be played, even if somebody has a bye entered for it."""
        entered = [(n, p) for entrant in self.entrants.values() for n, p in entrant.rounds.items()]
        paired = max((n for n, pairing in entered if pairing.opponent), default=0)
        if not self.total_rounds and self.rounds_seen > paired:
            self.total_rounds, self.may_be_longer = self.rounds_seen, True
        last = max((n for n, pairing in entered if pairing.score and n <= (self.total_rounds or 0)), default=0)
        for entrant in self.entrants.values():
            rounds = {n: entrant.rounds.get(n, Pairing("bye")) for n in range(1, max(paired, last) + 1)}
            entrant.rounds = {n: p if n <= paired or p.score else Pairing("pending") for n, p in rounds.items()}

    @property
    def rounds_seen(self) -> int:
        return max((number for entrant in self.entrants.values() for number in entrant.rounds), default=0)


def format_in(text: str) -> str | None:
    """From an event's description of itself. PGN's `EventType` has `tourn` for an all-play-all."""
    if re.search(r"(?i)robin|berger|all.play.all|rundenturnier|^tourn\b", text):
        return "round-robin"
    return "swiss" if re.search("(?i)swiss|dutch|schweizer|suisse|suizo", text) else None


def check_rounds(rounds: int, place: str) -> None:
    if rounds > MOST_ROUNDS:
        raise InputError(Note("events.too-many-rounds", place=place, most=MOST_ROUNDS))


def check_players(players: int, place: str) -> None:
    if players > MOST_PLAYERS:
        raise InputError(Note("events.too-many-players", place=place, most=MOST_PLAYERS))


def enter(entrants: dict[int, Entrant], entrant: Entrant) -> None:
    check_players(len(entrants) + 1, entrant.place)
    if taken := entrants.get(entrant.number):
        raise InputError(Note("events.number-taken", place=entrant.place, number=entrant.number, name=taken.name))
    entrants[entrant.number] = entrant
