"""Whatever has files kept for it: a player, the club, or games that were given for review."""

import itertools
import json
import secrets
import sqlite3
import tempfile
import threading
import time
import zlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, TypeVar

from elometer.io.sources import Source
from elometer.kept.database import GoneError, transaction
from elometer.notes import Note
from elometer.options.request import Day, Request, option
from elometer.play.requests import StrengthRequest
from elometer.players.roster import Player, Roster, as_one

Asked = TypeVar("Asked", bound=Request)
Kind = Literal["player", "club", "review"]
REVIEWS_KEPT = 20
CHANGING = threading.Lock()  # held from reading a subject to keeping it, so that no change undoes another
PASTED = "pasted text"  # the name under which a page sends it


class Options(StrengthRequest):
    """Those that can be kept: `scale`, `played_in`, and a club's own."""

    change_since: Day = option("Change since")


@dataclass(frozen=True)
class KeptFile:
    """One that was fetched has its `account`, of whose games it holds the `most` recent."""

    name: str
    account: str | None = None
    most: int | None = None


@dataclass(frozen=True)
class Subject:
    """`names` are a player's in the games, and `plan` has the causes in their plan.

    `options` are those of the operation that answers for it. `revision` counts the changes of files and options.
    """

    kind: Kind
    name: str
    names: tuple[str, ...] = ()
    options: Mapping[str, str] = field(default_factory=dict)
    id: str = field(default_factory=lambda: secrets.token_hex(5))
    plan: tuple[str, ...] = ()
    revision: int = 0
    files: tuple[KeptFile, ...] = ()

    @property
    def accounts(self) -> list[str]:
        return [file.account for file in self.files if file.account]

    def request(self, kind: type[Asked], **more: object) -> Asked:
        """With those of its options that such a request has."""
        return kind(**{name: value for name, value in self.options.items() if name in kind.OPTIONS}, **more)

    def among(self, roster: Roster) -> Player | None:
        """Under whichever of their names these games have."""
        found = list(filter(None, map(roster.get, self.names)))
        return as_one(found) if found else None


NEW_CLUB = Subject("club", "The club", id="club")


def pasted_name(taken: Collection[str]) -> str:
    """Pasted text is never a correction, so each gets a number of its own."""
    return next(name for number in itertools.count(1) if (name := f"{PASTED} {number}") not in taken)


def listed(kind: Kind) -> list[Subject]:
    """The one that was opened last comes first."""
    with transaction() as db:
        return read_subjects(db, "kind", kind)


def find(key: str, *kinds: Kind) -> Subject:
    with transaction() as db:
        found = read_subjects(db, "id", key)
    if not found or found[0].kind not in kinds:
        raise GoneError(Note("kept.gone"))
    return found[0]


def read_subjects(db: sqlite3.Connection, column: Literal["id", "kind"], value: str) -> list[Subject]:
    columns, found = "kind, name, names, options, id, plan, revision", []
    for row in db.execute(f"SELECT {columns} FROM subjects WHERE {column} = ? ORDER BY opened DESC", [value]):
        kind, name, names, options, key, plan, revision = row
        files = db.execute("SELECT name, account, most FROM files WHERE subject = ? ORDER BY rowid", [key])
        held = tuple(json.loads(plan)), revision, tuple(KeptFile(*file) for file in files)
        found.append(Subject(kind, name, tuple(json.loads(names)), json.loads(options), key, *held))
    return found


def mark_opened(subject: Subject) -> None:
    with transaction() as db:
        db.execute("UPDATE subjects SET opened = ? WHERE id = ?", (time.time(), subject.id))


def keep(subject: Subject, files: Mapping[KeptFile, Source] | None = None, without: Collection[str] = ()) -> None:
    """Its names and options as they are now, and these files, each in place of any of its name.

    If that changes nothing, its answers stay current.
    """
    packed = {file: zlib.compress(source.path.read_bytes(), 3) for file, source in (files or {}).items()}
    with transaction() as db:
        before, held = read_subjects(db, "id", subject.id), packed_files(db, subject)
        if subject.revision and not before:
            raise GoneError(Note("kept.gone"))
        new = {file: own for file, own in packed.items() if file not in subject.files or held.get(file.name) != own}
        if new or without or before != [subject]:
            write_subject(db, subject, new)
        db.executemany("DELETE FROM files WHERE subject = ? AND name = ?", [(subject.id, name) for name in without])
        old = "SELECT id FROM subjects WHERE kind = 'review' ORDER BY opened DESC LIMIT -1 OFFSET ?"
        db.execute(f"DELETE FROM subjects WHERE id IN ({old})", [REVIEWS_KEPT])


def write_subject(db: sqlite3.Connection, subject: Subject, packed: Mapping[KeptFile, bytes]) -> None:
    texts = map(json.dumps, (subject.names, subject.options, subject.plan))
    db.execute(
        "INSERT INTO subjects VALUES (?, ?, ?, ?, ?, ?, 1, ?) ON CONFLICT DO UPDATE"
        " SET name = excluded.name, names = excluded.names, options = excluded.options, revision = revision + 1",
        (subject.id, subject.kind, subject.name, *texts, time.time()),
    )
    rows = [(subject.id, file.name, file.account, file.most, content) for file, content in packed.items()]
    db.executemany("REPLACE INTO files VALUES (?, ?, ?, ?, ?)", rows)


def packed_files(db: sqlite3.Connection, subject: Subject) -> dict[str, bytes]:
    return dict(db.execute("SELECT name, content FROM files WHERE subject = ? ORDER BY rowid", [subject.id]))


@contextmanager
def open_files(subject: Subject) -> Iterator[Sequence[Source]]:
    """Copies in a private folder, which last as long as the block."""
    with transaction() as db:
        packed = packed_files(db, subject)
    with tempfile.TemporaryDirectory(prefix="elometer-") as folder:
        sources = [Source(name, Path(folder, str(number))) for number, name in enumerate(packed)]
        for source in sources:
            try:
                source.path.write_bytes(zlib.decompress(packed[source.name]))
            except (OSError, zlib.error) as error:
                raise GoneError(Note("kept.unreadable", file=source.name, cause=error)) from None
        yield sources
