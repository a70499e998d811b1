"""Rates games under any system: checks the input, fills in what was not given, and says what it assumed."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import NamedTuple

from elometer.errors import UsageError
from elometer.notes import Note
from elometer.options import values
from elometer.options.values import Number
from elometer.ratings import limits
from elometer.ratings.systems import elo, fide
from elometer.ratings.systems.changes import Change, Result
from elometer.scales.scale import RATINGS

SYSTEMS = ("elo", "fide", "uscf", "glicko", "glicko2", "lichess")
# The settings that each system reads, beside the date.
_READS = {
    "elo": {"k", "games_played"},
    "fide": {"k", "games_played", "peak", "birth_year", "speed"},
    "uscf": {"games_played", "peak", "birth_year", "floor", "record", "bonus", "dual", "match"},
    "glicko": {"rd"},
    "glicko2": {"rd", "sigma", "tau"},
    "lichess": {"rd", "sigma", "speed", "idle_days", "colour"},
}
SPEEDS = {"fide": fide.SPEEDS, "lichess": ("bullet", "blitz", "rapid", "classical")}
_RANGES = {
    "games_played": (0, 10**6),
    "peak": RATINGS,
    "floor": RATINGS,
    "bonus": (0, 100),
    "rd": (1, 500),
    "sigma": (0.001, 1),
    "tau": (0.01, 5),
    "idle_days": (0, 36500),
}


@dataclass(frozen=True)
class Rules:
    """A rating system and the facts that it needs. Each is the flag of the same name in `elometer calc`."""

    system: str = "elo"
    date: datetime.date = field(default_factory=datetime.date.today)
    k: Number | None = None
    games_played: int | None = None
    peak: int | None = None
    birth_year: int | None = None
    speed: str | None = None
    floor: int | None = None
    record: str | None = None
    bonus: float | None = None
    dual: bool = False
    match: bool = False
    rd: float | None = None
    sigma: float | None = None
    tau: float | None = None
    idle_days: float | None = None
    colour: str | None = None

    def __post_init__(self) -> None:
        self._choose("system", SYSTEMS)
        self._choose("speed", SPEEDS.get(self.system))
        self._choose("record", ("won", "lost"))
        self._choose("colour", ("white", "black"))
        limits.k_factor(self.k)
        for name, (low, high) in {**_RANGES, "birth_year": (self.date.year - 120, self.date.year)}.items():
            if (value := getattr(self, name)) is not None:
                values.within(value, low, high, name)

    def _choose(self, name: str, choices: Sequence[str] | None) -> None:
        if choices and (given := getattr(self, name)) is not None:
            vars(self)[name] = values.choice(choices, given, name)

    def k_for(self, rating: Number) -> tuple[Number, tuple[Note, ...]]:
        """K under Elo or FIDE, with notes if it was chosen here."""
        if self.k is not None:
            return self.k, ()
        if self.system == "fide":
            return fide.choose_k(int(rating), self.date, self.games_played, self.peak, self.birth_year)
        k, reason = elo.choose_k(rating, self.games_played)
        return k, (Note("ratings.elo-k", "k", k=k, reason=reason),)


class EventResults(NamedTuple):
    """The games of one event, with the player's rating and the first day where they differ from the period's."""

    results: Sequence[Result]
    rating: int | None = None
    start: datetime.date | None = None


def rate(rating: Number | None, events: Sequence[EventResults], rules: Rules) -> Change:
    """The change from these games. Under Glicko each event is a period, and under FIDE all are one.

    A rating of None is an unrated player's.
    """
    results = [result for event in events for result in event.results]
    limits.games(len(results))
    if len(events) > 1 and rules.system == "uscf":
        raise UsageError(Note("ratings.several-events"))
    check = limits.whole_rating if rules.system == "fide" else limits.rating
    if rating is not None:
        check(rating, "rating")
    for value in {*(event.rating for event in events), *(result.opponent for result in results)}:
        if value is not None:
            check(value)

    if rules.system == "fide":
        found = _fide(rating, events, rules)
    elif rules.system == "uscf":
        found = _uscf(rating, results, rules)
    elif rules.system != "elo":
        found = _glicko(rating, events, rules)
    elif rating is None:
        guesses = [Note("ratings.guess", name=name, rating=value) for name, value in elo.STARTING_GUESSES.items()]
        raise UsageError(Note("ratings.rating-needed", "rating", guesses=guesses))
    else:
        found = replace(elo.play(rating, results, rules.k, rules.games_played), notes=rules.k_for(rating)[1])
    given = (name for name, value in vars(rules).items() if value is not None and value is not False)
    unread = [Note("ratings.option", name) for name in given if name not in {"system", "date", *_READS[rules.system]}]
    return _noting(found, Note("ratings.unused", options=unread)) if unread else found


def _noting(change: Change, *notes: Note) -> Change:
    return replace(change, notes=(*change.notes, *notes))


def _fide(rating: Number | None, events: Sequence[EventResults], rules: Rules) -> Change:
    if rating is None:
        return fide.first_rating([event.results for event in events], rules.date)
    k, notes = rules.k_for(rating)
    rated = [fide.RatedEvent(start or rules.date, listed or int(rating), results) for results, listed, start in events]
    return _noting(fide.period(int(rating), rated, k, rules.speed or "standard"), *notes)


def _uscf(rating: Number | None, results: Sequence[Result], rules: Rules) -> Change:
    from elometer.ratings.systems import uscf

    notes = [Note("ratings.uscf-one-pass")]
    known = None if rating is None else float(rating)
    member = uscf.member(known, rules.date, rules.games_played, rules.peak, rules.floor, rules.birth_year)
    if rating is None:
        notes.append(Note("ratings.uscf-unrated", rating=member.rating, most=uscf.UNRATED_START))
    threshold = uscf.bonus_threshold(rules.date) if rules.bonus is None else rules.bonus
    found = uscf.rate(replace(member, record=rules.record), results, threshold, rules.dual, rules.match)
    if any(note.kind == "ratings.uscf-bonus" for note in found.notes):
        notes += [Note("ratings.uscf-bonus-repeats")] * any(result.who is None for result in results)
        notes += [Note("ratings.uscf-threshold-unconfirmed")] * (rules.bonus is None and rules.date.year > 2025)
    if rules.bonus is None and rules.date < uscf.FIRST_KNOWN_BONUS and (found.change or 0) > 0:
        notes.append(Note("ratings.uscf-early-threshold-unconfirmed"))
    return _noting(found, *notes)


def _glicko(rating: Number | None, events: Sequence[EventResults], rules: Rules) -> Change:
    from elometer.ratings.systems import glicko

    on_lichess, notes = rules.system == "lichess", []
    deviation = rules.rd or (glicko.USUAL_DEVIATION if rating else 500 if on_lichess else 350)
    state = glicko.State(float(rating or 1500), deviation, rules.sigma or (0.09 if on_lichess and not rating else 0.06))
    if rules.rd is None:
        notes.append(Note("ratings.deviation-assumed", "rd", deviation=deviation))
    if any(result.deviation is None for event in events for result in event.results):
        notes.append(Note("ratings.deviations-assumed", deviation=glicko.USUAL_DEVIATION))
    gaps = [max(0, (b.start - a.start).days) if a.start and b.start else 0 for a, b in pairwise(events)]
    idle = [(rules.idle_days or 0) * on_lichess, *gaps]
    history: list[glicko.Period] = [(days, event.results) for days, event in zip(idle, events, strict=True)]
    if not on_lichess:
        return _noting(
            glicko.periods(state, history, (rules.tau or 0.5) if rules.system == "glicko2" else None), *notes
        )
    if rules.colour:
        history = [(days, [r._replace(white=rules.colour == "white") for r in results]) for days, results in history]
    if rules.speed in ("bullet", "classical"):
        notes.append(Note("ratings.lichess-gain-unconfirmed"))
    return _noting(glicko.lichess(state, history, rules.speed), *notes)
