"""One account's games as the site sent them, and how far the download has come, in one SQLite file."""

import json
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from elometer.errors import InputError
from elometer.games.site_records import Record as Record
from elometer.games.site_records import is_aborted
from elometer.io.files import make_private
from elometer.notes import Note

FORMAT = 2
_SCHEMA = f"""
BEGIN;
CREATE TABLE games (id TEXT PRIMARY KEY, time INTEGER NOT NULL, record BLOB NOT NULL);
CREATE INDEX by_time ON games (time, id);
CREATE TABLE state (record BLOB NOT NULL);
PRAGMA user_version = {FORMAT};
COMMIT;
"""

Row = tuple[str, int, Record]  # a game's id, time and record
END_OF_TIME = 1 << 47  # in the year 6429


@dataclass(frozen=True)
class Wanted:
    """The `most` recent games from `since` on. Here and in the store, a time is in Unix milliseconds."""

    most: int | None = None
    since: int = 0


class Store:
    """Games and `state` change in one transaction, so that the state never claims a game that is missing."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        row = database.execute("SELECT record FROM state").fetchone()
        self.state: Record = _unpack(row[0]) if row else {}
        self.added = 0

    def save(self, games: Iterable[Row] = ()) -> None:
        """Write the state, and each game that is not there yet."""
        with self._database as database:
            games = list(games)
            # A game that was stored under its address may come again with an id.
            renamed = ((key, record["url"], time) for key, time, record in games if record.get("uuid") == key)
            database.executemany("UPDATE OR REPLACE games SET id = ? WHERE id = ? AND time = ?", renamed)
            rows = ((key, time, _pack(record)) for key, time, record in games)
            added = database.executemany("INSERT OR IGNORE INTO games VALUES (?, ?, ?)", rows).rowcount
            database.execute("REPLACE INTO state (rowid, record) VALUES (1, ?)", (_pack(self.state),))
        self.added += added

    def count(self, first: int = 0, last: int = END_OF_TIME) -> int:
        query = "SELECT count(*) FROM games WHERE time BETWEEN ? AND ?"
        return int(self._database.execute(query, (first, last)).fetchone()[0])

    def games(self, wanted: Wanted) -> Iterator[tuple[str, Record]]:
        """Each game's id and record, oldest first."""
        recent = "SELECT id FROM games WHERE time >= ? ORDER BY time DESC, id DESC LIMIT ?"
        query = f"SELECT id, record FROM games WHERE id IN ({recent}) ORDER BY time, id"
        for key, record in self._database.execute(query, (wanted.since, min(wanted.most or -1, END_OF_TIME))):
            yield key, _unpack(record)


def game_id(address: str, record: Record) -> str:
    """Chess.com's `uuid`, where there is one. The site has changed the addresses of its games."""
    uuid = record.get("uuid")
    return uuid if isinstance(uuid, str) and uuid and uuid.isascii() else address


def _upgrade(database: sqlite3.Connection) -> None:
    """Format 1 knew Chess.com's games by their addresses, kept aborted games, and took some faults for closures."""
    with database:
        database.execute("BEGIN")
        store = Store(database)
        months = store.state.get("months", {})
        has_lost = sum(month.get("games", 0) for month in months.values()) > store.count()  # two had one address
        for month in [month for month, known in months.items() if has_lost or known.get("gone")]:
            del months[month]
        store.state.pop("gone", None)
        stored = ((key, _unpack(packed)) for key, packed in database.execute("SELECT id, record FROM games"))
        for old, new in [(key, None if is_aborted(record) else game_id(key, record)) for key, record in stored]:
            if new is None:
                database.execute("DELETE FROM games WHERE id = ?", (old,))
            elif new != old:
                database.execute("UPDATE OR REPLACE games SET id = ? WHERE id = ?", (new, old))
        database.execute(f"PRAGMA user_version = {FORMAT}")
        store.save()


def _pack(record: Record) -> bytes:
    """Compressed, which also gives it a checksum."""
    return zlib.compress(json.dumps(record, separators=(",", ":")).encode())


def _unpack(packed: bytes) -> Record:
    try:
        return dict(json.loads(zlib.decompress(packed)))
    except (zlib.error, TypeError, ValueError):
        raise sqlite3.DatabaseError(Note("sites.store-bad-record")) from None


@contextmanager
def open_store(path: Path) -> Iterator[Store]:
    """For the holder of the `site_lock`. A file that is damaged, or of a newer format, is left as it is."""
    empty = False
    try:
        with closing(sqlite3.connect(path)) as database:
            version = database.execute("PRAGMA user_version").fetchone()[0]
            if version > FORMAT:
                raise InputError(Note("sites.store-newer", path=str(path), version=version))
            if version < 1 and database.execute("SELECT 1 FROM sqlite_master").fetchone():
                raise sqlite3.DatabaseError(Note("sites.store-foreign"))
            if version < 1:
                database.executescript(_SCHEMA)
            elif version < FORMAT:
                _upgrade(database)
            store = Store(database)
            try:
                yield store
            finally:
                empty = version < 1 and not database.total_changes
    except sqlite3.DatabaseError as error:
        if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_READONLY")):
            raise InputError(Note("io.unwritable", file=str(path), cause=str(error))) from None
        raise InputError(Note("sites.store-unusable", path=str(path), cause=error.args[0])) from None
    finally:
        if empty:  # a mistyped name leaves nothing behind
            path.unlink()


@contextmanager
def site_lock(path: Path, waiting: Callable[[], object]) -> Iterator[None]:
    """Keeps other threads and processes out, by a lock that dies with its holder. `waiting` may raise to give up."""
    from filelock import FileLock

    try:
        make_private(path.parent)
        with FileLock(path).acquire(poll_interval=0.25, cancel_check=lambda: bool(waiting())):
            yield
    except OSError as error:
        raise InputError(Note("sites.cannot-store", path=error.filename or str(path), cause=error.strerror)) from None
