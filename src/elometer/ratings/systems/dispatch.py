"""One door to every rating system: checks the input, fills in what was not given, and says what it assumed."""

import datetime
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

from elometer.errors import UsageError
from elometer.options.values import Number
from elometer.ratings import limits
from elometer.ratings.systems import elo, fide, glicko, uscf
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
        limits.one_of("system", self.system, SYSTEMS)
        limits.one_of("speed", self.speed, SPEEDS.get(self.system, [self.speed or ""]))
        limits.one_of("record", self.record, ("won", "lost"))
        limits.one_of("colour", self.colour, ("white", "black"))
        limits.k_factor(self.k)
        for name, bounds in {**_RANGES, "birth_year": (self.date.year - 120, self.date.year)}.items():
            if (value := getattr(self, name)) is not None:
                limits.within(name.replace("_", " "), value, *bounds)

    @classmethod
    def from_flags(cls, flags: Mapping[str, Any]) -> "Rules":
        """Takes those of the flags that are rules and were given."""
        return cls(**{own.name: flags[own.name] for own in fields(cls) if flags.get(own.name) is not None})

    def k_for(self, rating: Number) -> tuple[Number, tuple[str, ...]]:
        """K under Elo or FIDE, with a note if it was chosen here."""
        if self.k is not None:
            return self.k, ()
        if self.system == "fide":
            k, why = fide.choose_k(int(rating), self.date, self.games_played, self.peak, self.birth_year)
            return k, (f"K is {k} for {why}. Give --k, or --games-played, --birth-year and --peak, if that is not so.",)
        k, why = elo.choose_k(rating, self.games_played)
        return k, (f"K is {k} for {why}, and does not follow the rating as it moves. Give --k for another.",)


@dataclass(frozen=True)
class EventResults:
    """The games of one event, with its own rating and first day where they differ from the period's."""

    results: Sequence[Result]
    rating: int | None = None
    start: datetime.date | None = None


def rate(rating: Number | None, spells: Sequence[EventResults], rules: Rules) -> Change:
    """The change from these games. A rating of None is an unrated player's."""
    results = [result for spell in spells for result in spell.results]
    limits.within("the number of games", len(results), 1, limits.MOST_GAMES_IN_ALL)
    if len(spells) > 1 and rules.system != "fide":
        raise UsageError("only --system fide adds up several events in a period")
    check = limits.whole_rating if rules.system == "fide" else limits.rating
    for value in {rating, *(spell.rating for spell in spells), *(result.opponent for result in results)}:
        if value is not None:
            check(value)

    if rules.system == "fide":
        found = _fide(rating, spells, rules)
    elif rules.system == "uscf":
        found = _uscf(rating, results, rules)
    elif rules.system != "elo":
        found = _glicko(rating, results, rules)
    elif rating is None:
        guesses = ", ".join(f"{name} ({value})" for name, value in elo.STARTING_GUESSES.items())
        raise UsageError(f"give --rating. If you have none, start from a guess by writing one of: {guesses}")
    else:
        k, notes = rules.k_for(rating)
        is_new = rules.k is None and rules.games_played is not None and rules.games_played < elo.NEW_PLAYER_GAMES
        new_games = elo.NEW_PLAYER_GAMES - (rules.games_played or 0) if is_new else None
        found = replace(elo.play(rating, results, k, new_games), notes=notes)
    given = (name for name, value in vars(rules).items() if value is not None and value is not False)
    unread = [f"--{name.replace('_', '-')}" for name in given if name not in {"system", "date", *_READS[rules.system]}]
    return _noting(found, *[f"This system has no use for {', '.join(unread)}."] * bool(unread))


def _noting(change: Change, *notes: str) -> Change:
    return replace(change, notes=(*change.notes, *notes))


def _fide(rating: Number | None, spells: Sequence[EventResults], rules: Rules) -> Change:
    if rating is None:
        return fide.first_rating([spell.results for spell in spells], rules.date)
    k, notes = rules.k_for(rating)
    events = [
        fide.RatedEvent(spell.start or rules.date, spell.rating or int(rating), spell.results) for spell in spells
    ]
    return _noting(fide.period(int(rating), events, k, rules.speed or "standard"), *notes)


def _uscf(rating: Number | None, results: Sequence[Result], rules: Rules) -> Change:
    notes = ["US Chess rates an event in two passes, so one player's figure is often a few points off."]
    known = None if rating is None else float(rating)
    member = uscf.member(known, rules.date, rules.games_played, rules.peak, rules.floor, rules.birth_year)
    if rating is None:
        notes.append(f"An unrated player starts from {member.rating}: 50 times the age, at most {uscf.UNRATED_START}.")
    threshold = uscf.bonus_threshold(rules.date) if rules.bonus is None else rules.bonus
    found = uscf.rate(replace(member, record=rules.record), results, threshold, rules.dual, rules.match)
    if any("bonus of" in note for note in found.notes):
        notes.append("The bonus assumes that no opponent was met more than twice.")
        notes += ["That B is still 10 after 2025 is unconfirmed."] * (rules.bonus is None and rules.date.year > 2025)
    return _noting(found, *notes)


def _glicko(rating: Number | None, results: Sequence[Result], rules: Rules) -> Change:
    on_lichess, notes = rules.system == "lichess", []
    deviation = rules.rd or (glicko.USUAL_DEVIATION if rating else 500 if on_lichess else 350)
    state = glicko.State(float(rating or 1500), deviation, rules.sigma or (0.09 if on_lichess and not rating else 0.06))
    if rules.rd is None:
        notes.append(f"Your deviation is taken to be {deviation:g}; give it with --rd.")
    if any(result.deviation is None for result in results):
        notes.append(f"Opponents' deviations are taken to be {glicko.USUAL_DEVIATION:g}; give them as 1500/80:1.")
    if not on_lichess:
        return _noting(glicko.period(state, results, (rules.tau or 0.5) if rules.system == "glicko2" else None), *notes)
    if rules.colour:
        results = [replace(result, white=rules.colour == "white") for result in results]
    if rules.speed in ("bullet", "classical"):
        notes.append("Gains at this speed are multiplied by 1.015; Lichess's current figure is unconfirmed.")
    return _noting(glicko.lichess(state, results, rules.speed, rules.idle_days or 0), *notes)
