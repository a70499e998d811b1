"""The jobs behind `elometer norm`. `flags` holds that command's flags by name."""

import datetime
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from elometer.errors import InputError
from elometer.players.roster import Roster, key_of
from elometer.ratings import limits, shorthand
from elometer.ratings.blame import blame, wrong
from elometer.ratings.events.attempts import national_exemption
from elometer.ratings.events.tournaments import Tournament, check_event_flags, tournament
from elometer.ratings.norms import checking, federations, requirements
from elometer.ratings.norms.checking import Norm
from elometer.ratings.norms.conditions import Attempt, Person

MOST_TYPED_ROUNDS = 40


@dataclass(frozen=True)
class NormTable:
    """What a norm takes in so many games."""

    games: int
    date: datetime.date
    standards: tuple[requirements.Standard, ...]
    mix: requirements.Mix
    table: list[requirements.TableRow]


@dataclass(frozen=True)
class NormCheck:
    """One player's norms. `source` is None for typed games, and has its own `warnings` otherwise."""

    event: str
    date: datetime.date
    player: Person
    norms: tuple[Norm, ...]
    source: Tournament | None
    warnings: tuple[str, ...] = ()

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
    with blame("rounds"):
        limits.within("the number of rounds", games, *requirements.TABLE_ROUNDS)
    return NormTable(
        games, day, requirements.standards(day), requirements.Mix.of(games), requirements.table(games, day)
    )


def check_typed(games: Sequence[str], flags: Mapping[str, Any]) -> NormCheck:
    with blame("games"):
        rounds = shorthand.norm_rounds(games)
    total = max(requirements.LEAST_GAMES, len(rounds)) if flags["rounds"] is None else flags["rounds"]
    with blame("games" if flags["rounds"] is None else "rounds"):
        limits.within("the number of rounds", total, len(rounds), MOST_TYPED_ROUNDS)
    check_event_flags(flags["format"], flags["exemption"])
    player = Person(flags["player"] or "You", None, "", flags["federation"], flags["sex"])
    if flags["players"]:
        raise wrong("players", "--players goes with a file; typed games carry their own facts, as in 2450/GM/GER:1")
    met, warnings = {game.opponent.federation for game in rounds if game.opponent}, []
    for name in ("federation", "host"):
        with blame(name):
            warnings += federations.doubts(flags[name], met)
    national = national_exemption(flags["federation"], flags["host"] and flags["host"].upper())
    exempt = {"national": national, "zonal": True, "none": False}.get(flags["exemption"])
    day = flags["date"] or datetime.date.today()
    found = checking.check_all(Attempt(player, rounds, total, day, flags["format"] or "swiss", exempt))
    wanted = _wanted(found, flags["title"], player)
    return NormCheck(flags["event"] or "Games as typed", day, player, wanted, None, tuple(dict.fromkeys(warnings)))


def check_event(files: Sequence[str], flags: Mapping[str, Any], warn: Callable[[list[str]], None]) -> NormCheck:
    """`warn` hears of the file's faults first, as they may explain why a player is not found."""
    if flags["player"] is None:
        raise wrong("player", "say whose norm with --player NAME; `elometer tournament` checks everybody's")
    if flags["federation"] or flags["sex"]:
        raise wrong("players", "with a file, give the federation and the sex in a players' file (--players)")
    names = ("date", "players", "event", "rounds", "format", "host", "exemption")
    table = tournament(files, **{name: flags[name] for name in names})
    warn([*table.warnings, *(s.message for s in table.skipped if s.reason != "other-event")])
    with blame("player"):
        keys = Roster.of([own.name] for own in table.players).find(flags["player"])
        own, *namesakes = (own for own in table.players if key_of(own.name) in keys)
        if namesakes:
            raise InputError(
                f"several players are called {own.name}; `elometer tournament --json` has each one's norms"
            )
    player = Person(own.name, own.rating, own.title, own.federation)
    return NormCheck(table.name, table.date, player, _wanted(own.norms, flags["title"], player), table)


def _wanted(found: Sequence[Norm], title: str | None, player: Person) -> tuple[Norm, ...]:
    wanted = tuple(norm for norm in found if title in (None, norm.title))
    if not wanted:
        raise wrong("title", f"{title} is a title for women, and {player.name} is listed as a man")
    return wanted
