"""Everybody's change, performance and norms in an event."""

import datetime
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any

from elometer.errors import UsageError
from elometer.games.model import Skipped
from elometer.games.reader import Log
from elometer.notes import Note
from elometer.options.request import REQUIRED, File, Files, Reader, Text, Whole, list_of, one_of, option
from elometer.options.values import choice, within
from elometer.ratings.events import attempts, tie_breaks
from elometer.ratings.events.loading import load_event
from elometer.ratings.events.model import MOST_ROUNDS
from elometer.ratings.events.standings import Standing, standings
from elometer.ratings.events.tables.readings import grid_of
from elometer.ratings.norms import federations
from elometer.ratings.requests import Dated, WithBonus, WithK
from elometer.ratings.systems import fide

Federation = Annotated[str | None, Reader(lambda given: federations.spelt(str(given)), "FED")]
_NORM_FIELDS = (
    *("title", "status", "reasons", "held", "games", "score"),
    *("average_opponent", "performance", "needs", "notes", "event"),
)


def _tie_breaks(given: tuple[Any, ...]) -> Sequence[str]:
    words = " ".join(map(str, given)).replace(",", " ").replace("-", "_").split()
    return list(dict.fromkeys(choice(tie_breaks.SWISS, word, "tie_breaks") for word in words))


class EventRequest(Dated):
    files: Files = option("Event", "TRF, PGN, or a table: CSV, text or a workbook.", ())
    players: File = option(
        "Players' file", "A table of facts that the games lack: K, birth year, sex, federation, title."
    )
    rounds: Whole = option("Rounds", "In the whole event, if it is still going on.")
    event: Text = option(
        "Event's name", "A part of it, if the PGN or workbook holds several. Otherwise, a norm sheet's heading."
    )
    format: Annotated[str | None, one_of(*attempts.FORMATS)] = option("Format", "Otherwise from the games.")
    host: Federation = option("Host", "The registering federation.")
    exemption: Annotated[str | None, one_of(*attempts.EXEMPTIONS)] = option(
        "Exemption", "From the federation tests; otherwise that of a large Swiss."
    )


class TournamentRequest(EventRequest, WithBonus, WithK):
    """Everybody's change, performance and norms, as `elometer tournament`."""

    files: Files = option("Event", "TRF, PGN, or a table: CSV, text or a workbook.", REQUIRED)
    system: Annotated[str | None, one_of("fide", "uscf")] = option(
        "System", "Otherwise FIDE's, or US Chess's for a table of its ratings."
    )
    speed: Annotated[str | None, one_of(*fide.SPEEDS)] = option("Speed", "Otherwise from the time control.")
    tie_breaks: Annotated[Sequence[str], list_of(_tie_breaks, "NAME,...")] = option(
        "Tie-breaks", f"The event's own order, from: {', '.join(tie_breaks.SWISS)}.", ()
    )

    def check(self) -> None:
        super().check()
        if self.system == "uscf" and self.k is not None:
            raise UsageError(Note("tournament.uscf-k", "k"))


@dataclass(frozen=True)
class Tournament:
    name: str
    system: str
    date: datetime.date
    format: str
    rounds: int
    players: tuple[Standing, ...]
    skipped: tuple[Skipped, ...]
    warnings: tuple[Note, ...]
    tie_breaks: tuple[str, ...]
    grid: dict[int, dict[int, str]]  # for an all-play-all without rounds: results by player's and opponent's number

    def summary(self) -> dict[str, Any]:
        """Without each norm's sheet of rounds and tests."""
        players = [
            {**vars(player), "norms": [{name: getattr(norm, name) for name in _NORM_FIELDS} for norm in player.norms]}
            for player in self.players
        ]
        return {**vars(self), "players": players}


def rate_event(request: TournamentRequest) -> Tournament:
    log = Log()
    event = load_event(request.files, log, request.players, request.event, request.speed, request.system == "uscf")
    asks_fide = any((request.k, request.speed, request.host, request.exemption))  # only FIDE's rules have these
    system = request.system or ("uscf" if event.us_chess and not asks_fide else "fide")
    rules, is_fide, dated_rules = request.rules(system=system), system == "fide", request.date is None
    if is_fide and event.us_chess:
        log.warnings.append(Note("tournament.us-chess-ratings"))
    for part in (event.parts or [event]) if request.rounds is not None else ():
        within(request.rounds or 0, max(1, part.rounds_seen), MOST_ROUNDS, "rounds")
        part.total_rounds, part.may_be_longer = request.rounds, False
    log.warnings += federations.warnings_about(request.host, "host")
    if is_fide:
        log.warnings += federations.doubts(entrant.federation for entrant in event.entrants.values())
    event = replace(
        event,
        host=federations.code_of(request.host or "") or event.host,
        speed=request.speed or event.speed,
        sixty_moves=event.sixty_moves if request.speed in (None, event.speed) else None,
    )
    rules = replace(rules, date=request.date or event.start or rules.date, speed=event.speed)
    if not (request.date or event.start):
        log.warnings.append(Note("tournament.no-date"))
    if (
        not (event.total_rounds or request.rounds)
        and event.rounds_seen < 9
        and is_fide
        and attempts.format_of(event) == "swiss"
    ):
        log.warnings.append(Note("tournament.taken-as-ended", rounds=event.rounds_seen))
    if not any(entrant.rating for entrant in event.entrants.values()):
        log.warnings.append(Note("tournament.no-ratings"))
    format = request.format or attempts.format_of(event)
    norms = attempts.norms_in(event, rules.date, dated_rules, request.format, request.exemption) if is_fide else {}
    breaks = tie_breaks.order_for(event, format, request.tie_breaks)
    table = standings(event, rules, norms, format, breaks, dated_rules)
    total = max(event.total_rounds or 0, event.rounds_seen)
    title = os.path.basename(event.name) if os.path.isfile(event.name) else event.name
    return Tournament(
        title,
        system,
        rules.date,
        format,
        total,
        table,
        log.in_order(),
        tuple(log.warnings),
        breaks,
        grid_of(event),
    )
