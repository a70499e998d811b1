"""Holds an event against itself: the two sides of each game, and the points against the stated totals."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import product

from elometer.notes import Note
from elometer.ratings.events.byes import worth
from elometer.ratings.events.model import Entrant, Event
from elometer.ratings.rounding import HALF, WIN_DRAW_LOSS

_SCORINGS = ((1, HALF), (3, 1), (2, 1))  # for a win and a draw


def disagreements(event: Event) -> Iterator[Note]:
    """Where the two lines of a game cannot both be right."""
    for entrant in event.entrants.values():
        for number, pairing in entrant.rounds.items():
            if pairing.opponent is None:
                continue
            other = event.entrants.get(pairing.opponent)
            if other is None or other is entrant:
                kind = "events.meets-self" if other else "events.opponent-not-listed"
                yield Note(kind, place=entrant.place, round=number, opponent=pairing.opponent)
                continue
            reply = other.rounds.get(number)
            if reply is None or reply.opponent != entrant.number:
                yield _about(event, entrant, number)("events.pairings-differ")
            elif pairing.score + reply.score > 1 or (pairing.kind == "played") != (reply.kind == "played"):
                yield _about(event, entrant, number)("events.results-differ")


def short_games(event: Event) -> Iterator[Note]:
    """Games that share out less than a point, as an arbiter may rule and as a slip may have it."""
    for entrant in event.entrants.values():
        for number, pairing in entrant.rounds.items():
            other = event.entrants.get(pairing.opponent or -1)
            reply = other.rounds.get(number) if other and entrant.number < other.number else None
            if reply and pairing.kind == "played" and pairing.score + reply.score < 1:
                yield _about(event, entrant, number)("events.under-one-point")


def cell_of(event: Event, entrant: Entrant, number: int) -> Note:
    if event.rounds_known:
        return Note("events.round", round=number)
    return Note("events.column", column=entrant.rounds[number].opponent)


def _about(event: Event, entrant: Entrant, number: int) -> partial[Note]:
    other, cell = event.entrants[entrant.rounds[number].opponent or 0], cell_of(event, entrant, number)
    return partial(Note, place=entrant.place, cell=cell, name=entrant.name, opponent=other.name, other_file=other.place)


def wrong_totals(event: Event) -> list[Note]:
    """Under the scoring that fits most of them: 1-½-0, 3-1-0 or 2-1-0."""
    stated = [entrant for entrant in event.entrants.values() if entrant.stated_points is not None]
    misfits = ([e for e in stated if e.stated_points != _total(e, *scoring)] for scoring in _SCORINGS)
    return [
        Note("events.points-differ", place=e.place, name=e.name, points=e.points, stated=e.stated_points)
        for e in min(misfits, key=len)
    ]


def _total(entrant: Entrant, win: int, draw: Fraction | int) -> Fraction | int:
    if win == 1:
        return entrant.points
    return sum(win if pairing.score == 1 else draw for pairing in entrant.rounds.values() if pairing.score)


def fit_byes(entrant: Entrant, groups: Sequence[Sequence[int]]) -> None:
    """Gives byes whose points are not written those that the total needs. Each group of rounds has one value."""
    if entrant.stated_points is None or not 0 < len(groups) <= 3:
        return
    usual = [entrant.rounds[group[0]].score for group in groups]
    short = entrant.stated_points - entrant.points
    for values in product(*(dict.fromkeys((score, *map(Fraction, WIN_DRAW_LOSS))) for score in usual)):
        if short == sum(len(group) * (new - old) for group, new, old in zip(groups, values, usual, strict=True)):
            for group, new, old in zip(groups, values, usual, strict=True):
                entrant.rounds.update({n: worth(entrant.rounds[n], new) for n in group if new != old})
            return
