"""The job behind `elometer tournament` and `elometer norm FILE`."""

import datetime
import os
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Any

from elometer.errors import InputError
from elometer.games.model import Skipped
from elometer.games.pgn.tokens import TAG_LINE
from elometer.games.reader import Log
from elometer.io import diagnosis
from elometer.io.decoding import decode_lines
from elometer.io.sheets import Sheet, read_sheet
from elometer.io.sources import DamagedError, Source, open_sources, streams
from elometer.options.values import Number
from elometer.play.options import Path, Paths, listed
from elometer.players.roster import Roster, key_of
from elometer.ratings import limits
from elometer.ratings.blame import blame, rules_from, wrong
from elometer.ratings.events import attempts, from_csv, players_file, trf
from elometer.ratings.events.from_pgn import read_pgn_event
from elometer.ratings.events.model import MOST_ROUNDS, Event, check_pairings
from elometer.ratings.events.standings import Standing, standings
from elometer.ratings.norms import checking, federations

MOST_TABLE_LINES = 50_000
Lines = list[tuple[int, str]]
_NORM_FIELDS = (
    *("title", "status", "reasons", "held", "games", "score"),
    *("average_opponent", "performance", "needs", "notes"),
)


@dataclass(frozen=True)
class Tournament:
    name: str
    system: str
    date: datetime.date
    format: str
    rounds: int
    players: tuple[Standing, ...]
    skipped: tuple[Skipped, ...]
    warnings: tuple[str, ...]


def summary(event: Tournament) -> dict[str, Any]:
    """The event without each norm's sheet of rounds and tests."""
    players = [
        {**vars(player), "norms": [{name: getattr(norm, name) for name in _NORM_FIELDS} for norm in player.norms]}
        for player in event.players
    ]
    return {**vars(event), "players": players}


def load_event(paths: Paths, log: Log, players: Path | None = None, event: str | None = None) -> Event:
    """TRF, CSV or PGN, told apart by their contents."""
    with blame("players"):
        facts = None if players is None else _players_sheet(players)
    aliases = players_file.aliases_in(facts) if facts else {}
    with open_sources(listed(paths)) as sources:
        name, lines = table_lines(sources[0])
        sheet = None
        if len(sources) > 1 and (trf.is_trf(lines) or read_sheet(name, lines, from_csv.is_event_header)):
            raise InputError(f"{name} is a whole event; only PGN may come in several files")
        if trf.is_trf(lines):
            found = trf.read_trf(name, lines)
        elif sheet := read_sheet(name, lines, from_csv.is_event_header):
            found = from_csv.read_csv_event(name, sheet, aliases, log.warnings.append)
        elif lines and read_sheet(name, lines, lambda columns: len(columns - {""}) > 1):
            raise InputError(
                f"{name}: the table needs the columns name, rating, r1, r2, ..., or white, black and result"
            )
        else:
            found = read_pgn_event(sources, event, aliases, log)
    if found.results_known:
        log.warnings += check_pairings(found)
    found.settle_titles()
    for file, table in ((name, sheet), (players, facts)):
        if table and table.unused:
            log.warnings.append(f"{file}: these columns are not used: {', '.join(table.unused)}")
    if facts:
        with blame("players"):
            players_file.apply(facts, found, log.warnings.append)
    return found


def table_lines(source: Source) -> tuple[str, Lines]:
    """No lines for PGN, which is streamed instead, or for a file that is no text."""
    try:
        for name, chunks in streams(source):
            head = next(chunks, b"")
            lines = decode_lines(chain([head], chunks))
            first = [] if diagnosis.foreign_format(head) else list(islice(lines, 50))
            if not first or any(TAG_LINE.match(line) for _, line in first):
                return name, []
            first += islice(lines, MOST_TABLE_LINES)
            if next(lines, None):
                raise InputError(f"{name}: more than {MOST_TABLE_LINES:,} lines is too long for a table of one event")
            return name, first
    except DamagedError as error:
        raise InputError(f"{source.name}: {error}") from None
    return source.name, []


def _players_sheet(path: Path) -> Sheet:
    with open_sources([path]) as sources:
        sheet = read_sheet(*table_lines(sources[0]), players_file.is_players_header)
    if sheet is None:
        raise InputError(
            f"{os.fspath(path)}: no header with name or fide_id and a fact; --write-players makes a template"
        )
    return sheet


def field_ratings(path: Path, without: str | None) -> tuple[list[Number], int]:
    """The ratings in a list of entrants or in an event, and how many entrants have none."""
    with open_sources([path]) as sources:
        name, lines = table_lines(sources[0])
    sheet = None if trf.is_trf(lines) else read_sheet(name, lines, lambda columns: "rating" in columns)
    words = [word for _, line in lines for word in line.replace(",", " ").replace(";", " ").split()]
    if sheet is None and words and all(word.isdecimal() for word in words):
        sheet = Sheet(("rating",), tuple((name, {"rating": word}) for word in words))
    entrants = list(load_event(path, Log()).entrants.values()) if sheet is None else from_csv.entrants_in(sheet.rows)
    if without:
        with blame("player"):
            keys = Roster.of([entrant.name] for entrant in entrants).find(without)
        entrants = [entrant for entrant in entrants if key_of(entrant.name) not in keys]
    ratings: list[Number] = [entrant.rating for entrant in entrants if entrant.rating]
    if not ratings:
        raise InputError(f"{os.fspath(path)}: no player has a rating")
    return ratings, len(entrants) - len(ratings)


def check_event_flags(format: str | None, exemption: str | None) -> None:
    limits.one_of("format", format, attempts.FORMATS)
    limits.one_of("exemption", exemption, attempts.EXEMPTIONS)


def tournament(
    paths: Paths,
    *,
    k: Number | None = None,
    date: datetime.date | None = None,
    players: Path | None = None,
    event: str | None = None,
    rounds: int | None = None,
    format: str | None = None,
    host: str | None = None,
    exemption: str | None = None,
    speed: str | None = None,
    system: str = "fide",
    bonus: float | None = None,
) -> Tournament:
    """Every player of an event in TRF, CSV or PGN. The arguments are the flags of `elometer tournament`."""
    limits.one_of("system", system, ("fide", "uscf"))
    check_event_flags(format, exemption)
    if system == "uscf" and k is not None:
        raise wrong("k", "US Chess works out each K itself; leave --k out")
    rules, log = rules_from({"system": system, "k": k, "speed": speed, "bonus": bonus}), Log()
    found = load_event(paths, log, players, event)
    if rounds is not None:
        with blame("rounds"):
            limits.within("the number of rounds", rounds, max(1, found.rounds_seen), MOST_ROUNDS)
    with blame("host"):
        log.warnings += federations.doubts(host, {entrant.federation for entrant in found.entrants.values()})
    found = replace(
        found,
        total_rounds=rounds or found.total_rounds,
        host=host.upper() if host else found.host,
        speed=speed or found.speed,
    )
    rules = replace(rules, date=date or found.start or rules.date, speed=found.speed)
    if not (date or found.start):
        log.warnings.append("the file gives no clear date, so today's rules are used; give --date for others")
    if not found.total_rounds and found.rounds_seen < 9 and system == "fide" and attempts.format_of(found) == "swiss":
        log.warnings.append(
            f"the event is taken to have ended after {found.rounds_seen} rounds; if it goes on, give --rounds"
        )
    if not any(entrant.rating for entrant in found.entrants.values()):
        log.warnings.append("no player has a rating; a players' file (--players) can give them")
    format = format or attempts.format_of(found)
    tries = attempts.attempts(found, rules.date, format, exemption) if system == "fide" else ()
    table = standings(found, rules, {number: checking.check_all(attempt) for number, attempt in tries})
    total = max(found.total_rounds or 0, found.rounds_seen)
    title = os.path.basename(found.name) if os.path.isfile(found.name) else found.name
    return Tournament(title, system, rules.date, format, total, table, log.in_order(), tuple(log.warnings))
