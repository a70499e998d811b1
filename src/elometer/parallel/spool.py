"""Holds the judged sides until all are in, and hands them back player by player."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import groupby
from operator import itemgetter

from elometer.errors import InputError
from elometer.notes import Note

MEMORY_KILOBYTES = 16_000  # beyond this, SQLite moves to a temporary file that no crash can leave behind


@contextmanager
def by_player(records: Iterable[tuple[int, bytes]]) -> Iterator[Iterator[tuple[int, list[bytes]]]]:
    """Players in the order of their numbers, and each one's records in the order in which they came."""
    try:
        with closing(sqlite3.connect("")) as db:
            db.execute(f"PRAGMA cache_size = -{MEMORY_KILOBYTES}")
            db.execute("PRAGMA journal_mode = OFF")
            db.execute("CREATE TABLE records (player INTEGER, packed BLOB)")
            db.executemany("INSERT INTO records VALUES (?, ?)", records)
            rows = db.execute("SELECT player, packed FROM records ORDER BY player, rowid")
            yield ((player, [packed for _, packed in group]) for player, group in groupby(rows, itemgetter(0)))
    except sqlite3.OperationalError as error:
        raise InputError(Note("parallel.spool-full", cause=str(error))) from None
