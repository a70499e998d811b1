"""Files to an event, or to a list of entrants. TRF, tables and PGN are told apart by their contents."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import compress
from typing import Any

from elometer.errors import InputError
from elometer.games.formats import table_header
from elometer.games.reader import Log
from elometer.games.tables import Table, tables_in
from elometer.io.sheets import Sheet, read_sheet
from elometer.io.sources import Source, open_sources
from elometer.io.workbooks import is_workbook
from elometer.notes import Note, Warn
from elometer.options.values import Number
from elometer.players.roster import find_name, key_of
from elometer.ratings.events import byes, consistency, players_file, trf
from elometer.ratings.events.from_pgn import read_pgn_event
from elometer.ratings.events.model import Event
from elometer.ratings.events.tables import columns
from elometer.ratings.events.tables.crosstable import read_crosstable
from elometer.ratings.events.tables.pairing_list import read_pairing_list

IsHeader = Callable[[set[str]], bool]

_RATINGS = frozenset({"rating", "national_rating"})
_PLAYERS = frozenset({"name", "surname", *_RATINGS})
PAIRING_LIST = frozenset({"white.name", "black.name", "result"})
# What the header of an event may be, the surest first. A grid may be headed by nothing but the players' names.
EVENT_HEADERS: Sequence[IsHeader] = (
    lambda roles: roles >= PAIRING_LIST or ("#1" in roles and bool(_PLAYERS & roles)),
    lambda roles: "stated_points" in roles and bool(_PLAYERS & roles),
    lambda roles: bool(_PLAYERS & roles) and len(roles) > 1,
)


def load_event(
    paths: Sequence[Any],
    log: Log,
    players: Any = None,
    event: str | None = None,
    speed: str | None = None,
    national: bool = False,
) -> Event:
    """`event` and `speed` choose a part of the file. `national` prefers a table's national ratings to FIDE's."""
    if players is None and paths[1:]:
        paths, players = _without_players_file(paths)
    facts_file, facts = ("", None) if players is None else players_sheet(players, national)
    aliases, warn = players_file.aliases_in(facts) if facts else {}, log.warnings.append
    with open_sources(paths) as sources:
        tables = _chosen(tables_in(sources[0]), event)
        name, lines = tables[0]
        sheets = [] if trf.is_trf(lines) else sheets_in(tables, *EVENT_HEADERS)
        if len(sources) > 1 and (trf.is_trf(lines) or sheets):
            raise InputError(Note("tournament.whole-event", file=name))
        if trf.is_trf(lines):
            found = checked_trf(name, lines, warn)
        elif sheets:
            if others := [other for other, _ in sheets[1:]]:
                warn(Note("tournament.other-sheets", "event", file=sheets[0][0], others=others))
            found = from_table(*sheets[0], aliases, national, warn)
        elif is_workbook(sources[0]) or (sheets_in(tables, _is_any_header) and not table_header(iter(lines))):
            raise InputError(Note("tournament.no-columns", file=name))
        else:
            found = read_pgn_event(sources, event, speed, aliases, log)
    byes.remove_dummies(found)
    found.settle_titles()
    if facts:
        _name_unused(facts_file, facts, warn)
        players_file.apply(facts, found, warn)
    return found


def checked_trf(file: str, lines: list[tuple[int, str]], warn: Warn) -> Event:
    event = trf.read_trf(file, lines)
    if fault := next(consistency.disagreements(event), None):
        raise InputError(fault)
    for note in (*consistency.short_games(event), *consistency.wrong_totals(event)):
        warn(note)
    return event


def _is_any_header(roles: set[str]) -> bool:
    return len(roles - {""}) > 1


def _without_players_file(paths: Sequence[Any]) -> tuple[Sequence[Any], Any]:
    """Among an event's files, the one table of players that has no games. A pipe cannot be read twice."""

    def is_players_file(path: Any) -> bool:
        if not (isinstance(path, Source) or os.path.isfile(path)):
            return False
        with open_sources([path]) as sources:
            tables = tables_in(sources[0])
        is_event = trf.is_trf(tables[0][1]) or sheets_in(tables, *EVENT_HEADERS[:2])
        return not is_event and bool(sheets_in(tables, players_file.is_players_header))

    found = list(filter(is_players_file, paths))
    if found[1:]:
        raise InputError(Note("tournament.several-players-files", files=[getattr(p, "name", p) for p in found]))
    return [path for path in paths if path not in found], next(iter(found), None)


def _chosen(tables: list[Table], event: str | None) -> list[Table]:
    if not event or len(tables) == 1:
        return tables
    if named := [table for table in tables if event.casefold() in table[0].rpartition("[")[2].casefold()]:
        return named
    raise InputError(Note("tournament.no-such-sheet", "event", event=event, sheets=[name for name, _ in tables]))


def sheets_in(tables: Sequence[Table], *headers: IsHeader) -> list[tuple[str, Sheet]]:
    """The tables that have the first of these headers that any has."""
    for is_header in headers:
        if found := [(name, sheet) for name, lines in tables if (sheet := read_sheet(name, lines, is_header))]:
            return found
    return []


def from_table(file: str, sheet: Sheet, aliases: Mapping[str, str], national: bool, warn: Warn) -> Event:
    sheet = columns.with_roles(sheet, national)
    if PAIRING_LIST.issubset(sheet.roles):
        event = read_pairing_list(file, sheet, aliases, warn)
    else:
        event, sheet = read_crosstable(file, sheet, warn)
    _name_unused(file, sheet, warn)
    column, event.us_chess = columns.national_source(sheet)
    event.national_ratings = bool(column)
    if column and not (national or event.us_chess):
        warn(Note("tournament.national-ratings", file=file, column=column))
    return event


def _name_unused(file: str, sheet: Sheet, warn: Warn) -> None:
    if sheet.unused and tuple(sheet.headings[: len(players_file.RATING_LIST)]) != players_file.RATING_LIST:
        warn(Note("tournament.unused-columns", file=file, columns=sheet.unused))


def players_sheet(path: Any, national: bool) -> tuple[str, Sheet]:
    with open_sources([path]) as sources:
        tables = tables_in(sources[0])
    if not (sheets := sheets_in(tables, players_file.is_players_header)):
        raise InputError(Note("tournament.no-players-header", "players", file=tables[0][0]))
    name, sheet = min(sheets, key=lambda found: "#1" in found[1].roles)  # rather a list than a crosstable
    return name, as_players(sheet, national)


def as_players(sheet: Sheet, national: bool) -> Sheet:
    roles = ["" if role == "national_rating" and not national else role for role in sheet.roles]
    return columns.with_roles(replace(sheet, roles=roles), national)


def field_ratings(path: Any, without: str | None) -> tuple[str, list[Number], int]:
    """The name of a list of entrants or of an event's file, the ratings in it, and how many entrants have none."""
    with open_sources([path]) as sources:
        tables = tables_in(sources[0])
        name, lines = tables[0]
        sheets = [] if trf.is_trf(lines) else sheets_in(tables, lambda roles: bool(_RATINGS & roles), EVENT_HEADERS[-1])
        words = [word for _, line in lines for word in line.replace(",", " ").replace(";", " ").split()]
        if sheets and not PAIRING_LIST.issubset(sheets[0][1].roles):
            name, sheet = sheets[0][0], columns.with_roles(sheets[0][1], national=False)
            if "#1" in sheet.roles:
                sheet = columns.players_only(sheet, lambda _: None)
            listed = [bool(row.get("name") or row.get("rating")) for _, row in sheet.rows]
            entrants = list(compress(columns.entrants_in(sheet), listed))
        elif words and all(word.isdecimal() for word in words):
            entrants = list(columns.entrants_in(Sheet([""], ["rating"], [(name, [word]) for word in words])))
        else:
            entrants = list(load_event(sources, Log()).entrants.values())
    if without:
        key = find_name((entrant.name for entrant in entrants), without)
        entrants = [entrant for entrant in entrants if key_of(entrant.name) != key]
    ratings: list[Number] = [entrant.rating for entrant in entrants if entrant.rating]
    if not ratings:
        raise InputError(Note("tournament.no-entrant-rated", file=name))
    return name, ratings, len(entrants) - len(ratings)
