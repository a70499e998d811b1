"""The one SQLite file of all that is kept. It is its owner's alone, and a fault never replaces it."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from elometer.errors import InputError
from elometer.io.files import home, make_private
from elometer.notes import Note

FORMAT = 1
APPLICATION = int.from_bytes(b"ELOK")
TIMEOUT = 30.0  # seconds to wait for another write
_OWNED = "subject TEXT NOT NULL REFERENCES subjects ON DELETE CASCADE"
_SCHEMA = (
    "CREATE TABLE subjects (id TEXT PRIMARY KEY, kind TEXT NOT NULL, name TEXT NOT NULL, names TEXT NOT NULL,"
    " options TEXT NOT NULL, plan TEXT NOT NULL, revision INTEGER NOT NULL, opened REAL NOT NULL)",
    f"CREATE TABLE files ({_OWNED}, name TEXT NOT NULL, account TEXT, most INTEGER, content BLOB NOT NULL,"
    " PRIMARY KEY (subject, name))",
    f"CREATE TABLE answers ({_OWNED}, name TEXT NOT NULL, program TEXT NOT NULL, revision INTEGER NOT NULL,"
    " final INTEGER NOT NULL, content BLOB NOT NULL, PRIMARY KEY (subject, name))",
    f"CREATE TABLE puzzles ({_OWNED}, id TEXT NOT NULL, game TEXT NOT NULL, record TEXT NOT NULL,"
    " PRIMARY KEY (subject, id))",
    "CREATE TABLE tries (subject TEXT NOT NULL, puzzle TEXT NOT NULL, time TEXT NOT NULL, outcome TEXT NOT NULL,"
    " move TEXT, PRIMARY KEY (subject, puzzle, time), FOREIGN KEY (subject, puzzle) REFERENCES puzzles"
    " ON DELETE CASCADE)",
    f"PRAGMA application_id = {APPLICATION}",
    f"PRAGMA user_version = {FORMAT}",
)


class GoneError(InputError):
    """What was asked for is not kept, or no longer."""


def location() -> Path:
    return home() / "kept" / "players.sqlite3"


@contextmanager
def transaction() -> Iterator[sqlite3.Connection]:
    """All that the block writes is on the disk when it ends, or none of it is. What it deletes is overwritten."""
    path = location()
    try:
        make_private(path.parent)
        make_private(path, is_folder=False)
        with closing(sqlite3.connect(path, timeout=TIMEOUT, isolation_level=None)) as db:
            for setting in ("foreign_keys = ON", "secure_delete = ON", "synchronous = EXTRA"):
                db.execute(f"PRAGMA {setting}")
            db.execute("BEGIN IMMEDIATE")
            _check_format(db, path)
            yield db
            db.execute("COMMIT")
    except (OSError, sqlite3.Error) as error:
        raise InputError(Note("kept.unusable", path=str(path), cause=getattr(error, "strerror", error))) from None


def _check_format(db: sqlite3.Connection, path: Path) -> None:
    facts = "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
    application, version, tables = db.execute(facts).fetchone()
    if not (application or version or tables):
        for statement in _SCHEMA:
            db.execute(statement)
    elif application != APPLICATION:
        raise InputError(Note("kept.foreign", path=str(path)))
    elif version != FORMAT:
        raise InputError(Note("kept.newer", path=str(path), version=version, known=FORMAT))
