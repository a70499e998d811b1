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


def tables_in(source: Source) -> list[Table]:
    """The sheets of a workbook, or else the one text. It has no lines if it is PGN or JSON, which are streamed."""
    if not workbooks.is_workbook(source):
        return [_text(source)]
    sheets = list(workbooks.sheets_of(source))
    if not sheets:
        raise InputError(Note("tournament.damaged", file=source.name, cause=Note("io.empty")))
    if any(len(lines) > MOST_TABLE_LINES for _, lines in sheets):
        raise InputError(Note("tournament.too-long", file=source.name, most=MOST_TABLE_LINES))
    return [(f"{source.name}[{name}]" if len(sheets) > 1 else source.name, lines) for name, lines in sheets]


def table_lines(source: Source) -> Table:
    return tables_in(source)[0]


def _text(source: Source) -> Table:
    try:
        for name, chunks in streams(source):
            head = next(chunks, b"")
            lines = decode_lines(chain([head], chunks))
            first = [] if diagnosis.foreign_format(head) or formats.is_json(head) else list(islice(lines, 50))
            if not first or any(TAG_LINE.match(line) for _, line in first):
                return name, []
            first += islice(lines, MOST_TABLE_LINES)
            if next(lines, None):
                raise InputError(Note("tournament.too-long", file=name, most=MOST_TABLE_LINES))
            return name, first
    except DamagedError as error:
        raise InputError(Note("tournament.damaged", file=source.name, cause=error.args[0])) from None
    return source.name, []
