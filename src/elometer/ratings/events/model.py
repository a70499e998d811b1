"""An event as every reader hands it on."""

import datetime
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial

from elometer.errors import InputError
from elometer.notes import Note
from elometer.ratings.norms.conditions import Kind

MOST_ROUNDS = 200
MOST_PLAYERS = 10_000


@dataclass(frozen=True)
class Pairing:
    """One round of one player. `opponent` is a starting number."""

    kind: Kind
    score: Fraction = Fraction()
    opponent: int | None = None
    colour: str | None = None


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

    @property
    def points(self) -> Fraction:
        return sum((pairing.score for pairing in self.rounds.values()), Fraction())


@dataclass
class Event:
    """`results_known` is false for a round-robin of which only the totals are given."""

    name: str
    entrants: dict[int, Entrant]
    start: datetime.date | None = None
    total_rounds: int | None = None
    host: str | None = None
    speed: str | None = None
    results_known: bool = True
    is_round_robin: bool = False  # as the file states

    def settle_titles(self) -> None:
        """Where a file gives any title, a blank is no title; where it gives none, they are all unknown."""
        if any(entrant.title for entrant in self.entrants.values()):
            for entrant in self.entrants.values():
                entrant.title = entrant.title or ""

    @property
    def rounds_seen(self) -> int:
        return max((number for entrant in self.entrants.values() for number in entrant.rounds), default=0)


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


def check_pairings(event: Event) -> list[Note]:
    """Both players' lines must agree. Returns warnings for what is odd but possible."""
    warnings = []
    for entrant in event.entrants.values():
        for number, pairing in entrant.rounds.items():
            if pairing.opponent is None:
                continue
            other = event.entrants.get(pairing.opponent)
            if other is None or other is entrant:
                kind = "events.meets-self" if other else "events.opponent-not-listed"
                raise InputError(Note(kind, place=entrant.place, round=number, opponent=pairing.opponent))
            note = partial(Note, place=entrant.place, round=number, name=entrant.name, opponent=other.name)
            reply = other.rounds.get(number)
            if reply is None or reply.opponent != entrant.number:
                raise InputError(note("events.pairings-differ", other_file=other.place))
            total = pairing.score + reply.score
            if total > 1 or (pairing.kind == "played") != (reply.kind == "played"):
                raise InputError(note("events.results-differ", other_file=other.place))
            if total < 1 and pairing.kind == "played" and entrant.number < other.number:
                warnings.append(note("events.under-one-point"))
        if (stated := entrant.stated_points) not in (None, entrant.points):
            warnings.append(Note("events.points-differ", place=entrant.place, points=entrant.points, stated=stated))
    return warnings
