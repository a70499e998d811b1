"""Reads a club's files, of any kinds, into its record."""

import datetime
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

from elometer.errors import InputError, UsageError
from elometer.games import rows, tags
from elometer.games.chronology import round_of
from elometer.games.model import Game, Skipped
from elometer.games.outcomes import event_of, is_forfeit, score_of
from elometer.games.pgn import notation
from elometer.games.reader import MANY_GAMES, Log, scan
from elometer.games.tables import Table, tables_in
from elometer.games.validation import validate
from elometer.io.sheets import Sheet
from elometer.io.sources import Source
from elometer.io.workbooks import is_workbook
from elometer.notes import Note
from elometer.play.rank.folders import date_finder
from elometer.play.rank.record import Listed, Mention, Record, Result
from elometer.play.rank.request import RankRequest
from elometer.players import filters
from elometer.players.request import Filters, pools_in
from elometer.players.roster import key_of
from elometer.ratings.events import byes, dates, facts, loading, players_file, trf
from elometer.ratings.events.game_list import is_player
from elometer.ratings.events.model import Entrant, Event
from elometer.ratings.events.tables import columns
from elometer.ratings.events.tables.pairing_list import listed_games
from elometer.scales.scale import RATINGS, Scale, parse_pool, parse_scale

MOST_LINES = 400_000  # of a table
_PROVISIONAL_GAMES = 5  # behind a tag with a question mark: a judgement


def read_record(sources: Sequence[Source], request: RankRequest, log: Log) -> Record:
    reader = _Reader(request, log, sources)
    for source in sources:
        tables = tables_in(source, MOST_LINES)
        if is_workbook(source):
            for table in tables:
                if not reader.table(table, in_workbook=True):
                    log.skipped.append(
                        Skipped(table[0], 0, 1, "no-games", Note("tournament.no-columns", file=table[0]))
                    )
        elif not any([reader.table(table) for table in tables]):  # noqa: C419 - each is read
            reader.games(source)
    if left_out := reader.left_out:
        if not reader.record.results:
            raise InputError(filters.none_left(reader.only, left_out))
        log.warnings.append(Note("players.filtered", filters=reader.only.in_force(), games=left_out.total()))
    if request.players is not None:
        reader.players(*loading.players_sheet(request.players, reader.national))
    return reader.record


def _mention(entrant: Entrant, namesake: int = 0) -> Mention:
    return Mention(entrant.name, entrant.rating, entrant.fide_id, entrant.birth_year, entrant.games_played, namesake)


def _as_ended(game: Game, with_moves: bool) -> Game:
    """A mate or a stalemate needs no result written beside it."""
    outcome = game.board(len(game.moves)).outcome()
    return replace(game, result=outcome.result() if outcome else game.result, moves=game.moves if with_moves else ())


def _line(place: str) -> int:
    return int(line) if (line := place.rpartition(":")[2]).isdecimal() else 1


class _Reader:
    def __init__(self, request: RankRequest, log: Log, sources: Sequence[Source]) -> None:
        self._date_in = date_finder(source.name for source in sources)
        self.record, self.national = Record(), request.played_in is Scale.USCF
        self._request, self._log, self._warn = request, log, log.warnings.append
        self._pool, self._mentions = parse_pool(request.played_in), dict[object, Mention]()
        self.only, self.left_out = Filters(pool=request.pool, no_bots=request.no_bots), Counter[object]()

    def table(self, table: Table, in_workbook: bool = False) -> bool:
        """False if it is none of ours, and so perhaps games."""
        file, lines = table
        if trf.is_trf(lines):
            self._event(file, loading.checked_trf(file, lines, self._warn))
            return True
        found = loading.sheets_in([table], *loading.EVENT_HEADERS, players_file.is_players_header)
        if not found or (rows.is_header((sheet := found[0][1]).headings) and not in_workbook):
            return False
        if not sheet.rows:  # next week's, perhaps
            self._log.skipped.append(Skipped(file, 0, 1, "no-games", Note("events.no-rows", file=file)))
            return True
        if loading.PAIRING_LIST.issubset(sheet.roles):
            self._pairing_list(file, columns.with_roles(sheet, self.national))
            return True
        try:
            self._event(file, loading.from_table(file, sheet, {}, self.national, self._warn))
        except InputError as error:
            if error.note.kind not in ("tournament.no-columns", "events.totals-do-not-fit"):
                raise
            self._warn(Note("rank.players-only", file=file))
            self.players(file, loading.as_players(sheet, self.national))
        return True

    def _scale(self, us_chess: bool) -> Scale:
        return self._request.played_in or (Scale.USCF if us_chess else Scale.FIDE)

    def _is_other_pool(self, file: str) -> bool:
        """A table is of play over the board, unless the call says otherwise. It does not tell the speed."""
        pool = self._pool or Scale.FIDE
        if is_other := bool(self.only.pool) and pool not in pools_in(self.only.pool):
            self._log.skipped.append(Skipped(file, 0, 1, "other-pool", Note("rank.other-pool", file=file, pool=pool)))
        return is_other

    def _event(self, file: str, event: Event) -> None:
        if self._is_other_pool(file):
            return
        byes.remove_dummies(event)
        near, scale, seen, mentions = (
            event.start or self._date_in(file),
            self._scale(event.us_chess),
            Counter[str](),
            {},
        )
        for number, entrant in sorted(event.entrants.items()):
            mentions[number] = _mention(entrant, seen[key := key_of(entrant.name)])
            seen[key] += 1
            self.record.present.append(Listed(mentions[number], entrant.place, near, scale))
        games = (
            (e, n, p) for e in event.entrants.values() for n, p in e.rounds.items() if (p.opponent or 0) > e.number
        )
        for index, (entrant, number, pairing) in enumerate(games, 1):
            other, score = event.entrants[pairing.opponent or 0], float(pairing.score)
            if not event.results_known:  # the ratings depend on the totals alone, however they are shared out
                cycles = sum(p.opponent == other.number for p in entrant.rounds.values())
                score = 0.5 + float((entrant.stated_points or 0) - (other.stated_points or 0)) / len(mentions) / cycles
            pair = mentions[entrant.number], mentions[other.number]
            result = Result(
                *(file, index, _line(entrant.place), "", number if event.rounds_known else None, None, near),
                *((pair[::-1], 1 - score) if pairing.colour == "b" else (pair, score)),
                scale,
                has_colours=pairing.colour is not None,
                is_share=not event.results_known,
            )
            self._add(result, pairing.kind)

    def _pairing_list(self, file: str, sheet: Sheet) -> None:
        if self._is_other_pool(file):
            return
        scale = self._scale(columns.national_source(sheet)[1])
        for index, game in enumerate(listed_games(file, sheet, self._warn), 1):
            first, *others = (self._in_cells(side, game.place) for side in game.sides)
            (kind, score), near = game.results[0], self._date_in(file)
            if others:
                where = file, index, _line(game.place), game.event, game.round, game.date, near
                points = None if kind == "pending" else float(score)
                self._add(Result(*where, (first, others[0]), points, scale, is_row=True), kind)
            else:
                self.record.present.append(Listed(first, game.place, game.date or near, scale))

    def _in_cells(self, cells: Any, place: str) -> Mention:
        if (key := tuple(cells.items())) not in self._mentions:
            facts.fill(entrant := Entrant(0, cells["name"], place), cells, place)
            self._mentions[key] = _mention(entrant)
        return self._mentions[key]

    def games(self, source: Source) -> None:
        """A result stands even where its moves cannot be read."""
        replay, skipped = self._request.method != "results", len(self._log.skipped)
        try:
            for file, index, raw in scan([source], self._unread):
                is_open = not (tags.result(raw.tags.get("result")) or tags.result(raw.result))
                if (has_moves := (replay or is_open) and len(raw.moves) > 1) and source.size > MANY_GAMES:
                    notation.expect_many_games()
                game = validate(raw, file, index, self._warn, has_moves)
                if isinstance(game, Skipped) and game.reason != "variant":
                    self._warn(Note("rank.result-alone", cause=game.message))
                    game = validate(raw, file, index, self._warn, False)
                if isinstance(game, Skipped):
                    self._log.skipped.append(game)
                else:
                    self._game((_as_ended(game, replay) if is_open else game).played_in(self._pool))
        except InputError:
            if len(self._log.skipped) == skipped:  # or else the file is listed there, and the others go on
                raise

    def _unread(self, entry: Skipped) -> None:
        """What is no game may have been meant as a table of results."""
        if getattr(entry.message.values.get("cause"), "kind", None) in ("io.seems-csv", "io.seems-text"):
            entry = replace(entry, message=Note("rank.no-columns", file=entry.file))
        self._log.skipped.append(entry)

    def _game(self, game: Game) -> None:
        if not filters.allow(self.only, game, True):
            self.left_out[filters.asked_about(self.only, game)] += 1
            return
        mentions = (
            self._in_tags(game, "white", game.white, game.white_elo),
            self._in_tags(game, "black", game.black, game.black_elo),
        )
        score, scale = score_of(game, True), self._request.played_in or (None if game.venue == "unknown" else game.pool)
        near = None if game.date else tags.date({"date": game.tags.get("eventdate", "")}) or self._date_in(game.file)
        where = game.file, game.index, game.line, event_of(game), round_of(game.tags), game.date, near
        result = Result(*where, mentions, None if score is None else float(score), scale)
        result.sides = (game.side(True), game.side(False)) if game.moves else None
        if not (game.white or game.black):
            self._log.skipped.append(game.skip("unnamed", Note("rank.unnamed")))
        elif any(name and not _is_player(name) for name in (game.white, game.black)) and not game.moves:
            self._add(result, "bye")
        else:
            self._add(
                result, "forfeit" if is_forfeit(game) else "pending" if score is None and not game.moves else "played"
            )

    @staticmethod
    def _in_tags(game: Game, colour: str, name: str | None, rating: int | None) -> Mention:
        fide_id = game.tags.get(f"{colour}fideid", "").strip().lstrip("0")
        games = _PROVISIONAL_GAMES if rating and game.tags.get(f"{colour}elo", "").endswith("?") else None
        rating = rating if rating and RATINGS[0] <= rating <= RATINGS[1] else None
        return Mention(name, rating, fide_id if fide_id.isdecimal() else None, None, games)

    def _add(self, result: Result, kind: str) -> None:
        if kind in ("played", "unrated", "no-federation"):
            self.record.results.append(result)
            return
        self._log.skipped.append(result.skip(*_UNPLAYED.get(kind, ("forfeit", Note("rank.forfeit")))))
        named = (mention for mention in result.mentions if mention.name and _is_player(mention.name))
        self.record.present += [Listed(m, f"{result.file}:{result.line}", result.day, result.scale) for m in named]

    def players(self, file: str, sheet: Sheet) -> None:
        us_chess = columns.national_source(sheet)[1]
        read_day = partial(_day, dates.days_in(row.get("date", "") for _, row in sheet.rows))
        for (place, row), entrant in zip(sheet.rows, columns.entrants_in(sheet), strict=True):
            if not (row.get("name") or entrant.fide_id):
                continue
            cells = {role: cell for role, cell in row.items() if not facts.is_blank(cell)}
            day, scale, uncertainty = (
                facts.read(read, cells[role], place, role) if role in cells else None
                for role, read in (("date", read_day), ("scale", _named_scale), ("uncertainty", facts.whole))
            )
            mention = _mention(replace(entrant, name=entrant.name if row.get("name") else ""))
            scale = scale or (Scale.USCF if us_chess else None)
            self.record.listed.append(Listed(mention, place, day, scale, uncertainty, cells.get("same_as")))  # type: ignore[arg-type]


_UNPLAYED = {"bye": ("bye", Note("rank.bye")), "pending": ("no-result", Note("rank.no-result"))}
_is_player = lru_cache(1 << 16)(is_player)


def _day(days: dict[str, datetime.date], text: str) -> datetime.date:
    if day := days.get(text):
        return day
    raise InputError(Note("rank.no-date", text=text[:30]))


def _named_scale(text: str) -> Scale:
    try:
        return parse_scale(text)
    except UsageError as error:
        raise InputError(error.note) from None
