"""The lines of a file that may be a table, or else PGN."""

from itertools import chain, islice

from elometer.errors import InputError
from elometer.games import formats
from elometer.games.pgn.tokens import TAG_LINE
from elometer.io import diagnosis, workbooks
from elometer.io.decoding import decode_lines
from elometer.io.sources import DamagedError, Source, streams
from elometer.notes import Note

MOST_TABLE_LINES = 50_000
Table = tuple[str, list[tuple[int, str]]]  # a name, and numbered lines


def tables_in(source: Source, most: int = MOST_TABLE_LINES) -> list[Table]:
    """A workbook's sheets, or the texts of an archive or a file. PGN and JSON are streamed, and have no lines."""
    if not workbooks.is_workbook(source):
        return _texts(source, most)
    sheets = list(workbooks.sheets_of(source))
    if not sheets:
        raise InputError(Note("tournament.damaged", file=source.name, cause=Note("io.empty")))
    if any(len(lines) > most for _, lines in sheets):
        raise InputError(Note("tournament.too-long", file=source.name, most=most))
    return [(f"{source.name}[{name}]" if len(sheets) > 1 else source.name, lines) for name, lines in sheets]


def table_lines(source: Source) -> Table:
    return tables_in(source)[0]


def _texts(source: Source, most: int) -> list[Table]:
    found = []
    try:
        for name, chunks in streams(source):
            head = next(chunks, b"")
            lines = decode_lines(chain([head], chunks))
            first = [] if diagnosis.foreign_format(head) or formats.is_json(head) else list(islice(lines, 50))
            if not first or any(TAG_LINE.match(line) for _, line in first):
                return [(name, [])]
            first += islice(lines, most)
            if next(lines, None):
                raise InputError(Note("tournament.too-long", file=name, most=most))
            found.append((name, first))
    except DamagedError as error:
        raise InputError(Note("tournament.damaged", file=source.name, cause=error.args[0])) from None
    return found or [(source.name, [])]
