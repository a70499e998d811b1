"""What a norm takes, and whether typed games or an event hold one. `flags` are those of `elometer norm`."""

import datetime
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from elometer.errors import InputError, UsageError
from elometer.notes import Note
from elometer.options import values
from elometer.players.roster import Roster, key_of
from elometer.ratings.events.attempts import EXEMPTIONS, FORMATS, national_exemption
from elometer.ratings.events.tournaments import Tournament, tournament
from elometer.ratings.norms import checking, federations, requirements
from elometer.ratings.norms.checking import Norm
from elometer.ratings.norms.conditions import Attempt, Mix, Person
from elometer.ratings.norms.typed import norm_rounds
from elometer.ratings.systems import fide_tables

MOST_TYPED_ROUNDS = 40


@dataclass(frozen=True)
class TableRow:
    score: Fraction
    percent: int
    dp: int
    least_average: dict[str, int | None]


@dataclass(frozen=True)
class NormTable:
    """What a norm takes in so many games."""

    games: int
    date: datetime.date
    standards: tuple[requirements.Standard, ...]
    mix: Mix
    table: list[TableRow]  # from a full score down to 35%


@dataclass(frozen=True)
class NormCheck:
    """One player's norms. `source` is None for typed games, and otherwise holds the `warnings`."""

    event: str
    date: datetime.date
    player: Person
    norms: tuple[Norm, ...]
    source: Tournament | None
    warnings: tuple[Note, ...] = ()

    @property
    def to_earn(self) -> list[Norm]:
        return [norm for norm in self.norms if not norm.held] or [self.norms[0]]

    @property
    def sheets(self) -> list[Norm]:
        """Each norm achieved, or else the nearest."""
        nearest = min(self.to_earn, key=lambda norm: (norm.status == "missed", sum(not t.passed for t in norm.tests)))
        return [norm for norm in self.to_earn if norm.status == "achieved"] or [nearest]

    def summary(self) -> dict[str, Any]:
        found = {"event": self.event, "date": self.date, "player": self.player, "norms": self.norms}
        if self.source:
            return {**found, "skipped": self.source.skipped, "warnings": self.source.warnings}
        return {**found, "warnings": self.warnings}


def norm_table(games: int | None, date: datetime.date | None) -> NormTable:
    games, day = requirements.LEAST_GAMES if games is None else games, date or datetime.date.today()
    values.within(games, *requirements.TABLE_ROUNDS, "rounds", "ratings.rounds-range")
    standards, rows = requirements.standards(day), []
    for halves in range(2 * games, math.ceil(2 * games * requirements.LEAST_SHARE) - 1, -1):
        score = Fraction(halves, 2)
        percent = fide_tables.percentage(score, games)
        least = {standard.title: standard.least_average(score, games) for standard in standards}
        rows.append(TableRow(score, percent, fide_tables.difference(percent), least))
    return NormTable(games, day, standards, Mix.of(games), rows)


def check_typed(games: Sequence[str], flags: Mapping[str, Any]) -> NormCheck:
    rounds = norm_rounds(games)
    total = max(requirements.LEAST_GAMES, len(rounds)) if flags["rounds"] is None else flags["rounds"]
    field = None if flags["rounds"] is None else "rounds"
    values.within(total, len(rounds), MOST_TYPED_ROUNDS, field, "ratings.rounds-range")
    format = values.choice(FORMATS, flags["format"] or "swiss", "format")
    exemption = flags["exemption"] and values.choice(EXEMPTIONS, flags["exemption"], "exemption")
    player = Person(flags["player"] or "You", None, "", flags["federation"], flags["sex"])
    if flags["players"]:
        raise UsageError(Note("norms.players-need-file", "players"))
    met = {game.opponent.federation for game in rounds if game.opponent}
    warnings = [note for name in ("federation", "host") for note in federations.check(flags[name], met, name)]
    national = national_exemption(flags["federation"], flags["host"] and flags["host"].upper())
    exempt = {"national": national, "zonal": True, "none": False}.get(exemption)
    day = flags["date"] or datetime.date.today()
    found = checking.check_all(Attempt(player, rounds, total, day, format, exempt))
    wanted = _wanted(found, flags["title"], player)
    return NormCheck(flags["event"] or "Games as typed", day, player, wanted, None, tuple(dict.fromkeys(warnings)))


def check_event(files: Sequence[str], flags: Mapping[str, Any], warn: Callable[[list[Note]], None]) -> NormCheck:
    """`warn` hears of the file's faults first, as they may explain why a player is not found."""
    if flags["player"] is None:
        raise UsageError(Note("norms.player-needed", "player"))
    if flags["federation"] or flags["sex"]:
        raise UsageError(Note("norms.facts-in-players-file", "players"))
    names = ("date", "players", "event", "rounds", "format", "host", "exemption")
    table = tournament(files, **{name: flags[name] for name in names})
    warn([*table.warnings, *(s.message for s in table.skipped if s.reason != "other-event")])
    keys = Roster.of([row.name] for row in table.players).find(flags["player"])
    row, *namesakes = (row for row in table.players if key_of(row.name) in keys)
    if namesakes:
        raise InputError(Note("norms.namesakes", "player", name=row.name))
    player = Person(row.name, row.rating, row.title, row.federation)
    return NormCheck(table.name, table.date, player, _wanted(row.norms, flags["title"], player), table)


def _wanted(found: Sequence[Norm], title: str | None, player: Person) -> tuple[Norm, ...]:
    wanted = tuple(norm for norm in found if title in (None, norm.title))
    if not wanted:
        raise UsageError(Note("norms.womens-title", "title", title=title, name=player.name))
    return wanted
