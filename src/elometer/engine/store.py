"""Finished searches, kept in SQLite. Whatever goes wrong here costs a warning and some time, never the answer."""

import hashlib
import json
import os
import sqlite3
import threading
import time
import zlib
from collections.abc import Iterable, Sequence
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

from elometer.engine.identity import Identity
from elometer.engine.losses import METHOD_VERSION, MoveLoss
from elometer.errors import ElometerError
from elometer.games.model import Side
from elometer.io.files import home, make_private
from elometer.notes import Note, Warn

FORMAT = 1
APPLICATION = int.from_bytes(b"ELOM")
TIMEOUT = 10.0  # seconds to wait for another run's write
CHECKED_WHOLE = 50_000_000  # bytes; in a larger store, damage is found where it is met
_SCHEMA = (
    "CREATE TABLE searches (game BLOB, white INTEGER, engine TEXT, depth INTEGER, kind TEXT, method INTEGER,"
    " moves BLOB NOT NULL, PRIMARY KEY (game, white, engine, depth, kind, method))",
    "CREATE TABLE engines (build TEXT PRIMARY KEY, name TEXT NOT NULL, networks TEXT NOT NULL)",
    f"PRAGMA application_id = {APPLICATION}",
    f"PRAGMA user_version = {FORMAT}",
)
_fields = attrgetter("ply", "played", "best", "best_cp", "played_cp", "loss", "excluded", "best_mate", "played_mate")
_lines = attrgetter("depth", "line", "best_line")
_FAULTS = {
    sqlite3.SQLITE_CORRUPT: "engine.store-damaged",
    sqlite3.SQLITE_NOTADB: "engine.store-damaged",
    sqlite3.SQLITE_FULL: "engine.disk-full",
    sqlite3.SQLITE_IOERR: "engine.disk-failing",
    sqlite3.SQLITE_READONLY: "engine.store-read-only",
    sqlite3.SQLITE_BUSY: "engine.store-locked",
}


class Key(NamedTuple):
    game: bytes
    white: bool
    engine: str
    depth: int
    kind: str
    method: int

    @classmethod
    def of(cls, kind: str, side: Side, depth: int, engine: str) -> "Key":
        """Names and clocks are no part of it: the engine sees neither."""
        return cls(_digest(side), side.white, engine, depth, kind, METHOD_VERSION)


def _digest(side: Side) -> bytes:
    game = f"{side.fen or ''}/{side.chess960:d}/{' '.join(side.moves)}"
    return hashlib.blake2b(game.encode(), digest_size=16).digest()


class _UnusableError(ElometerError):
    """The file is not one that we may write to."""


def location() -> Path:
    return home() / "analysis.sqlite3"


def parts() -> list[Path]:
    """The store and the files that SQLite keeps beside it, as far as they exist."""
    paths = (Path(f"{location()}{ending}") for ending in ("-wal", "-shm", "-journal", ""))
    return [path for path in paths if os.path.isfile(path)]


class Store:
    """Safe for threads, and for other runs on the same file. After its first fault it warns, and writes no more."""

    def __init__(self, warn: Warn) -> None:
        self._path, self._warn = location().absolute(), warn
        self._lock = threading.Lock()
        self._db: sqlite3.Connection | None = None
        self._writing = True
        try:
            self._open()
        except (OSError, sqlite3.Error, _UnusableError) as error:
            self.close()
            self._fault(error)

    def close(self) -> None:
        with self._lock:
            if self._db is not None:
                self._db.close()
            self._db = None

    def get(self, key: Key) -> list[MoveLoss] | None:
        place = "game = ? AND white = ? AND engine = ? AND depth = ? AND kind = ? AND method = ?"
        if row := self._run(f"SELECT moves FROM searches WHERE {place}", key):
            try:
                return [MoveLoss(*move) for move in json.loads(zlib.decompress(row[0]))]  # zlib holds a checksum
            except (zlib.error, ValueError, TypeError):
                with self._lock:
                    self._fault(_UnusableError(Note("engine.store-damaged")))
        return None

    def put(self, key: Key, moves: Sequence[MoveLoss]) -> None:
        """Each call is a transaction, so a killed run loses only the sides that it was searching."""
        rows = [_fields(move) + (_lines(move) if move.depth else ()) for move in moves]
        packed = zlib.compress(json.dumps(rows, separators=(",", ":")).encode())
        self._run("INSERT OR IGNORE INTO searches VALUES (?, ?, ?, ?, ?, ?, ?)", (*key, packed), writes=True)

    def forget(self, sides: Iterable[Side]) -> None:
        """Every search of these sides' games."""
        self._run("PRAGMA secure_delete = ON", ())
        for side in sides:
            self._run("DELETE FROM searches WHERE game = ?", (_digest(side),), writes=True)

    def engine(self, build: str) -> Identity | None:
        """How this program once greeted us. Starting it to ask again costs as much as searching several games."""
        row = self._run("SELECT name, networks FROM engines WHERE build = ?", (build,))
        return Identity(*row) if row else None

    def put_engine(self, build: str, identity: Identity) -> None:
        self._run("INSERT OR IGNORE INTO engines VALUES (?, ?, ?)", (build, *identity), writes=True)

    def count(self) -> int | None:
        row = self._run("SELECT count(*) FROM searches", ())
        return row[0] if row else None

    def _run(self, statement: str, values: Sequence[object], writes: bool = False) -> Any:
        with self._lock:
            if self._db is not None and (self._writing or not writes):
                try:
                    return next(iter(self._db.execute(statement, values).fetchall()), None)
                except sqlite3.Error as error:
                    self._fault(error)
                    if _code(error) == sqlite3.SQLITE_BUSY and not writes:  # or each side would wait as long again
                        self._db.close()
                        self._db = None
        return None

    def _open(self) -> None:
        path = self._path
        if path.parent.is_file():
            raise _UnusableError(Note("engine.home-is-file", path=str(path.parent)))
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        exists = path.exists()
        read_only = not _is_writable(path.parent) or (exists and not _is_writable(path))
        if read_only and not exists:
            raise _UnusableError(Note("io.folder-read-only"))
        if not read_only:
            make_private(path, is_folder=False)
        # Without a log beside it nobody is writing, and `immutable` keeps SQLite from making one.
        how = "mode=rwc" if not read_only else "mode=ro" if Path(f"{path}-wal").exists() else "immutable=1"
        self._db = db = sqlite3.connect(
            f"{path.as_uri()}?{how}", timeout=TIMEOUT, isolation_level=None, check_same_thread=False, uri=True
        )
        is_new = _is_new(db)
        if path.stat().st_size < CHECKED_WHOLE and db.execute("PRAGMA quick_check(1)").fetchall() != [("ok",)]:
            raise _UnusableError(Note("engine.store-damaged"))
        if read_only:
            self._fault(_UnusableError(Note("engine.store-read-only")))
            return
        _start_log(db)
        if is_new:
            db.execute("BEGIN IMMEDIATE")
            for statement in _SCHEMA if _is_new(db) else ():  # another run may have been quicker
                db.execute(statement)
            db.execute("COMMIT")

    def _fault(self, error: Exception) -> None:
        if self._writing:
            self._writing = False
            kind = _FAULTS.get(_code(error))
            cause = Note(kind) if kind else getattr(error, "note", None) or getattr(error, "strerror", None)
            self._warn(Note("engine.not-stored", path=str(self._path), cause=cause or str(error)))


def _is_writable(path: Path) -> bool:
    """The mode is asked too, as the superuser may write to anything."""
    return os.access(path, os.W_OK) and bool(path.stat().st_mode & 0o222)


def _is_new(db: sqlite3.Connection) -> bool:
    """Raises for a file that is neither empty nor a store of this format."""
    facts = "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
    ((application, version, tables),) = db.execute(facts).fetchall()
    if not (application or version or tables):
        return True
    if version > FORMAT:
        raise _UnusableError(Note("engine.store-newer", version=version, known=FORMAT))
    if (application, version) != (APPLICATION, FORMAT):
        raise _UnusableError(Note("engine.store-foreign"))
    return False


def _start_log(db: sqlite3.Connection) -> None:
    """With a write-ahead log, runs do not block each other and a commit need not wait for the disk."""
    deadline = time.monotonic() + TIMEOUT
    while True:
        try:
            db.execute("PRAGMA journal_mode = WAL").fetchall()
            break
        except sqlite3.OperationalError as error:  # SQLite does not wait for this lock by itself
            if _code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)
    db.execute("PRAGMA synchronous = NORMAL")


def _code(error: Exception) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
