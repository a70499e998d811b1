"""An event as every reader hands it on."""

import datetime
from dataclasses import dataclass, field
from fractions import Fraction

from elometer.errors import InputError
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
    is_round_robin: bool = False  # by the file's own word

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
        raise InputError(f"{place}: more than {MOST_ROUNDS} rounds; is this one event? `elometer calc` rates a history")


def check_players(players: int, place: str) -> None:
    if players > MOST_PLAYERS:
        raise InputError(f"{place}: more than {MOST_PLAYERS:,} players, which is the limit; is this one event?")


def enter(entrants: dict[int, Entrant], entrant: Entrant) -> None:
    check_players(len(entrants) + 1, entrant.place)
    if entrant.number in entrants:
        raise InputError(f"{entrant.place}: the number {entrant.number} is taken by {entrants[entrant.number].name}")
    entrants[entrant.number] = entrant


def check_pairings(event: Event) -> list[str]:
    """Both players' lines must tell the same story. Returns warnings for what is odd but possible."""
    warnings = []
    for entrant in event.entrants.values():
        for number, pairing in entrant.rounds.items():
            if pairing.opponent is None:
                continue
            where = f"{entrant.place}: round {number}"
            other = event.entrants.get(pairing.opponent)
            if other is None or other is entrant:
                raise InputError(
                    f"{where}: the opponent {pairing.opponent} is {'the same player' if other else 'not in the list'}"
                )
            reply = other.rounds.get(number)
            if reply is None or reply.opponent != entrant.number:
                raise InputError(
                    f"{where}: {entrant.name} meets {other.name}, whose line ({other.place}) says otherwise"
                )
            total = pairing.score + reply.score
            if total > 1 or (pairing.kind == "played") != (reply.kind == "played"):
                raise InputError(f"{where}: the result does not fit that of {other.name} ({other.place})")
            if total < 1 and pairing.kind == "played" and entrant.number < other.number:
                warnings.append(f"{where}: {entrant.name} and {other.name} share less than one point")
        if entrant.stated_points not in (None, entrant.points):
            stated = float(entrant.stated_points or 0)
            warnings.append(
                f"{entrant.place}: the results add up to {float(entrant.points):g}, not the {stated:g} stated"
            )
    return warnings
