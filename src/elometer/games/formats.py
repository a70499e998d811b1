"""Tells JSON and tables from PGN by their beginning, and streams the games of each through the one grammar."""

import csv
import json
import re
from collections.abc import Callable, Iterable, Iterator
from io import TextIOWrapper
from itertools import chain, islice
from typing import Any

from elometer.games import rows, site_records
from elometer.games.pgn.grammar import RawGame
from elometer.games.site_records import NoGameError
from elometer.io import diagnosis, limits
from elometer.io.decoding import OVERLONG, OVERLONG_CAUSE, decode_lines, unicode_form
from elometer.io.packing import as_file
from elometer.notes import Note

Split = Callable[[Iterator[tuple[int, str]]], Iterator[RawGame]]
Records = Iterator[tuple[int, dict[str, Any] | NoGameError]]  # each with its line

_HEAD = 20_000  # bytes
_HEADER_WITHIN = 30  # lines
_PGN_TAG = re.compile(r'^\[\w+ "[^"]', re.MULTILINE)  # JSON and CSV escape the quotation mark
_JSON = re.compile(r'(?:(?:```|//|#).*\s*+)*+[\s\[]*+\{\s*+"[^"]*+"\s*+:')
_LIST_OF_GAMES = re.compile(r'\{[^{}\[]{0,1000}?"games"\s*+:\s*+\[')
_NEXT_RECORD = re.compile(r'\n[ \t]*+(?=\{)|\},\s*+(?=\{\s*+"(?:url|id)")')
_DECODER = json.JSONDecoder(strict=False)


def raw_games(chunks: Iterable[bytes], split: Split) -> Iterator[RawGame]:
    file = as_file(chunks)
    head = file.read(_HEAD)
    if diagnosis.foreign_format(head):
        return
    whole = chain([head], iter(file.read1, b""))
    if is_json(head):
        records = _json_records(TextIOWrapper(as_file(whole), unicode_form(head), "replace"))
    elif not _PGN_TAG.search(_text(head)) and (header := table_header(decode_lines([head]))):
        records = _table_records(decode_lines(whole), *header)
    else:
        yield from split(decode_lines(whole))
        return
    for line, record in records:
        try:
            yield from _games_in(record, line, split)
        except NoGameError as error:
            yield RawGame(line, refusal=(line, Note("games.left-out", cause=error.note)), refused_as=error.reason)


def is_tagged_pgn(head: bytes) -> bool:
    """Whether `raw_games` would hand the lines of a file that starts so straight to the grammar, as single bytes."""
    is_narrow = unicode_form(head).startswith("utf-8")
    return is_narrow and not diagnosis.foreign_format(head[:_HEAD]) and bool(_PGN_TAG.search(_text(head)))


def is_json(head: bytes) -> bool:
    return not _PGN_TAG.search(text := _text(head)) and bool(_JSON.match(text))


def _text(head: bytes) -> str:
    return head[:_HEAD].decode(unicode_form(head), "replace").lstrip("\ufeff")


def _games_in(record: dict[str, Any] | NoGameError, line: int, split: Split) -> list[RawGame]:
    if isinstance(record, NoGameError):
        raise record
    site = site_records.site_of(record)
    text = site_records.to_pgn(site, record)[0] if site else rows.to_pgn(record)
    text = text.encode(errors="replace").decode()  # JSON can hold half a character
    if not (games := list(split((line, part) for part in text.splitlines()))):
        raise NoGameError(Note("games.no-moves"))
    for game in games:
        game.at_end_of_file = False
    return games


def _json_records(file: TextIOWrapper) -> Records:
    """Objects one after another, in a list, or under `games`. One that is broken does not cost the next."""
    text, at, line, has_more = "", 0, 1, True
    while True:
        if has_more and len(text) - at < limits.RECORD:
            more = file.read(2 * limits.RECORD)
            text, at, has_more = text[at:] + more, 0, bool(more)
        if at == len(text):
            return
        if text[at] != "{":
            end = start if (start := text.find("{", at)) >= 0 else len(text)
        elif opening := _LIST_OF_GAMES.match(text, at):
            end = opening.end()
        else:
            record, end = _json_record(text, at)
            yield line, record
        line, at = line + text.count("\n", at, end), end


def _json_record(text: str, at: int) -> tuple[dict[str, Any] | NoGameError, int]:
    """With the place to go on from. The decoder sees little at first, as its errors count all the lines before."""
    for size in (limits.RECORD >> 8, limits.RECORD >> 4, limits.RECORD):
        try:
            record, length = _DECODER.raw_decode(text[at : at + size])
        except json.JSONDecodeError as error:
            if error.pos < size - 100 and not error.msg.startswith("Unterminated"):
                break
        except (ValueError, RecursionError):
            break
        else:
            return record, at + length
    following = _NEXT_RECORD.search(text, at)
    return NoGameError(Note("games.bad-json", limit=limits.RECORD)), following.end() if following else len(text)


def table_header(lines: Iterator[tuple[int, str]]) -> tuple[int, str, list[str]] | None:
    """The line, the separator and the headings, if an early line heads a table of games."""
    for number, line in islice(lines, _HEADER_WITHIN):
        for mark in ",;\t|":
            if rows.is_header(headings := next(csv.reader([line], delimiter=mark, skipinitialspace=True), [])):
                return number, mark, headings
    return None


def _table_records(lines: Iterator[tuple[int, str]], header_line: int, mark: str, headings: list[str]) -> Records:
    taken: list[int] = []  # the lines of the present row

    def texts() -> Iterator[str]:
        for number, line in lines:
            if number > header_line:
                taken.append(number)
                yield line + "\n"

    reader = csv.reader(texts(), delimiter=mark, skipinitialspace=True)
    while True:
        taken.clear()
        try:
            if (cells := next(reader, None)) is None:
                return
        except csv.Error:
            yield taken[0], NoGameError(Note("games.long-cell", limit=csv.field_size_limit()), "too-large")
            continue
        if any(OVERLONG in cell for cell in cells):
            yield taken[0], NoGameError(OVERLONG_CAUSE, "too-large")
        elif any(map(str.strip, cells[len(headings) :])):
            yield taken[0], NoGameError(Note("games.extra-cells", mark=mark))
        elif any(map(str.strip, cells)) and cells != headings:
            yield taken[0], dict(zip(headings, cells, strict=False))
