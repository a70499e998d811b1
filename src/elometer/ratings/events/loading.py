"""Files to an event, or to a list of entrants. TRF, CSV and PGN are told apart by their contents."""

from collections.abc import Sequence
from typing import Any

from elometer.errors import InputError
from elometer.games.reader import Log
from elometer.games.tables import table_lines
from elometer.io.sheets import Sheet, read_sheet
from elometer.io.sources import open_sources
from elometer.notes import Note
from elometer.options.values import Number
from elometer.players.roster import find_name, key_of
from elometer.ratings.events import from_csv, players_file, trf
from elometer.ratings.events.from_pgn import read_pgn_event
from elometer.ratings.events.model import Event, check_pairings


def load_event(paths: Sequence[Any], log: Log, players: Any = None, event: str | None = None) -> Event:
    facts_file, facts = ("", None) if players is None else _players_sheet(players)
    aliases = players_file.aliases_in(facts) if facts else {}
    with open_sources(paths) as sources:
        name, lines = table_lines(sources[0])
        sheet = None
        if len(sources) > 1 and (trf.is_trf(lines) or read_sheet(name, lines, from_csv.is_event_header)):
            raise InputError(Note("tournament.whole-event", file=name))
        if trf.is_trf(lines):
            found = trf.read_trf(name, lines)
        elif sheet := read_sheet(name, lines, from_csv.is_event_header):
            found = from_csv.read_csv_event(name, sheet, aliases, log.warnings.append)
        elif lines and read_sheet(name, lines, lambda columns: len(columns - {""}) > 1):
            raise InputError(Note("tournament.no-columns", file=name))
        else:
            found = read_pgn_event(sources, event, aliases, log)
    if found.results_known:
        log.warnings += check_pairings(found)
    found.settle_titles()
    for file, table in ((name, sheet), (facts_file, facts)):
        if table and table.unused:
            log.warnings.append(Note("tournament.unused-columns", file=file, columns=table.unused))
    if facts:
        players_file.apply(facts, found, log.warnings.append)
    return found


def _players_sheet(path: Any) -> tuple[str, Sheet]:
    with open_sources([path]) as sources:
        name, lines = table_lines(sources[0])
    if (sheet := read_sheet(name, lines, players_file.is_players_header)) is None:
        raise InputError(Note("tournament.no-players-header", "players", file=name))
    return name, sheet


def field_ratings(path: Any, without: str | None) -> tuple[str, list[Number], int]:
    """The name of a list of entrants or of an event's file, the ratings in it, and how many entrants have none."""
    with open_sources([path]) as sources:
        name, lines = table_lines(sources[0])
        sheet = None if trf.is_trf(lines) else read_sheet(name, lines, lambda columns: "rating" in columns)
        words = [word for _, line in lines for word in line.replace(",", " ").replace(";", " ").split()]
        if sheet is None and words and all(word.isdecimal() for word in words):
            sheet = Sheet(("rating",), tuple((name, {"rating": word}) for word in words))
        entrants = from_csv.entrants_in(sheet.rows) if sheet else list(load_event(sources, Log()).entrants.values())
    if without:
        key = find_name((entrant.name for entrant in entrants), without)
        entrants = [entrant for entrant in entrants if key_of(entrant.name) != key]
    ratings: list[Number] = [entrant.rating for entrant in entrants if entrant.rating]
    if not ratings:
        raise InputError(Note("tournament.no-entrant-rated", file=name))
    return name, ratings, len(entrants) - len(ratings)
