"""What a norm takes, and whether one player has it, from typed games or from an event."""

import datetime
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Annotated, Any

from elometer.errors import InputError, UsageError
from elometer.notes import Note, Warn
from elometer.options.request import WHOLE, Text, list_of, one_of, option
from elometer.options.values import within
from elometer.players.roster import find_name, key_of
from elometer.ratings.events.attempts import national_exemption
from elometer.ratings.events.tournaments import EventRequest, Federation, Tournament, TournamentRequest, rate_event
from elometer.ratings.norms import checking, federations, requirements
from elometer.ratings.norms.checking import Norm
from elometer.ratings.norms.conditions import Attempt, Mix, Person, Round
from elometer.ratings.norms.typed import norm_rounds
from elometer.ratings.requests import Dated
from elometer.ratings.systems import fide_tables

MOST_TYPED_ROUNDS = 40


class NormTableRequest(Dated):
    """The least average of opponents for each score and title, as `elometer norm` without games."""

    rounds: Annotated[int, WHOLE] = option("Rounds", None, requirements.LEAST_GAMES, requirements.TABLE_ROUNDS)


class NormRequest(EventRequest):
    """Whether a player has a norm, as `elometer norm`. Give `games`, or `files` and `player`."""

    games: Annotated[Sequence[Round], list_of(norm_rounds, "GAME")] = option(
        "Games",
        "As in 2450/GM/GER:1 Ann=2300/ENG:d bye. A rating of 0 is unrated; + and - are forfeits; ? is to come.",
        (),
    )
    player: Text = option("Player")
    title: Annotated[str | None, one_of(*requirements.TITLES)] = option("Title sought", "Otherwise each still to earn.")
    federation: Federation = option("Your federation", "Yours, with typed games.")
    sex: Annotated[str | None, one_of("m", "w")] = option("Sex", "Yours, with typed games.")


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
    table: list[TableRow]


@dataclass(frozen=True)
class NormCheck:
    """One player's norms. `source` is None for typed games, and has its own `warnings` otherwise."""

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
        nearest = min(self.to_earn, key=lambda norm: (norm.status == "missed", norm.distance[1]))
        return [norm for norm in self.to_earn if norm.status == "achieved"] or [nearest]

    def summary(self) -> dict[str, Any]:
        found = {"event": self.event, "date": self.date, "player": self.player, "norms": self.norms}
        if self.source:
            return {**found, "skipped": self.source.skipped, "warnings": self.source.warnings}
        return {**found, "warnings": self.warnings}


def norm_table(request: NormTableRequest) -> NormTable:
    games, day = request.rounds, request.rules().date
    standards, rows = requirements.standards(day), []
    for halves in range(2 * games, math.ceil(2 * games * requirements.LEAST_SHARE) - 1, -1):
        percent = fide_tables.percentage(score := Fraction(halves, 2), games)
        least = {standard.title: standard.least_average(score, games) for standard in standards}
        rows.append(TableRow(score, percent, fide_tables.difference(percent), least))
    return NormTable(games, day, standards, Mix.of(games), rows)


def check_norms(request: NormRequest, warn: Warn = lambda _: None) -> NormCheck:
    """`warn` hears of a file's faults first, as they may explain why a player is not found."""
    if bool(request.games) == bool(request.files):
        raise UsageError(Note("tournament.games-and-event" if request.games else "tournament.no-games", "games"))
    return _check_typed(request) if request.games else _check_event(request, warn)


def _check_typed(request: NormRequest) -> NormCheck:
    rounds, day = tuple(request.games), request.rules().date
    within(len(rounds), 1, MOST_TYPED_ROUNDS, "games", "tournament.typed-rounds")
    total = max(requirements.LEAST_GAMES, len(rounds)) if request.rounds is None else request.rounds
    within(total, len(rounds), MOST_TYPED_ROUNDS, "rounds")
    if request.players:
        raise UsageError(Note("tournament.players-with-typed", "players"))
    player = Person(request.player or "You", None, "", federations.code_of(request.federation or ""), request.sex)
    warnings = [n for name in ("federation", "host") for n in federations.warnings_about(getattr(request, name), name)]
    warnings += federations.doubts(game.opponent.federation for game in rounds if game.opponent)
    rounds = tuple(map(_as_counted, rounds))
    national = national_exemption(player.federation, federations.code_of(request.host or ""))
    exempt = {"national": national, "zonal": True, "none": False}.get(request.exemption or "")
    found = checking.check_all(Attempt(player, rounds, total, day, request.format or "swiss", exempt))
    wanted = _wanted(found, request.title, player)
    return NormCheck(request.event or "Games as typed", day, player, wanted, None, tuple(dict.fromkeys(warnings)))


def _as_counted(game: Round) -> Round:
    if not game.opponent:
        return game
    code = federations.code_of(game.opponent.federation or "")
    kind = "no-federation" if code == federations.NONE and game.kind == "played" else game.kind
    return replace(game, kind=kind, opponent=replace(game.opponent, federation=code))


def _check_event(request: NormRequest, warn: Warn) -> NormCheck:
    if request.player is None:
        raise UsageError(Note("tournament.say-whose", "player"))
    if request.federation or request.sex:
        raise UsageError(Note("tournament.facts-with-file", "players"))
    table = rate_event(request.as_a(TournamentRequest, system="fide"))
    for note in (*table.warnings, *(entry.message for entry in table.skipped if entry.reason != "other-event")):
        warn(note)
    key = find_name((standing.name for standing in table.players), request.player)
    found, *namesakes = (standing for standing in table.players if key_of(standing.name) == key)
    if namesakes:
        raise InputError(Note("tournament.namesakes", "player", name=found.name))
    player = Person(found.name, found.rating, found.title, found.federation)
    heading = table.name if (request.event or "").casefold() in table.name.casefold() else request.event
    return NormCheck(heading or "", table.date, player, _wanted(found.norms, request.title, player), table)


def _wanted(found: Sequence[Norm], title: str | None, player: Person) -> tuple[Norm, ...]:
    wanted = tuple(norm for norm in found if title in (None, norm.title))
    if not wanted:
        raise UsageError(Note("tournament.title-for-women", "title", title=title, name=player.name))
    return wanted
