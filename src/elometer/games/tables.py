"""The lines of a file that may be a table, or else PGN."""

from itertools import chain, islice

from elometer.errors import InputError
from elometer.games.pgn.tokens import TAG_LINE
from elometer.io import diagnosis
from elometer.io.decoding import decode_lines
from elometer.io.sources import DamagedError, Source, streams
from elometer.notes import Note

MOST_TABLE_LINES = 50_000


def table_lines(source: Source) -> tuple[str, list[tuple[int, str]]]:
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
                raise InputError(Note("tournament.too-long", file=name, most=MOST_TABLE_LINES))
            return name, first
    except DamagedError as error:
        raise InputError(Note("tournament.damaged", file=source.name, cause=error.args[0])) from None
    return source.name, []
