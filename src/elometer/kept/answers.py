"""The latest pages about a subject, so that they are there at once. They can be made again."""

import zlib
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from elometer.kept.database import transaction
from elometer.kept.subjects import Subject


class Answer(NamedTuple):
    """It is `current` if nothing has changed since, and `final` if no better one was on its way."""

    text: str
    current: bool
    final: bool


def put(subject: Subject, pages: Mapping[str, str], program: str, final: bool) -> None:
    """Nothing is kept of work that a change, or the subject's removal, has overtaken."""
    rows = [
        (name, program, final, zlib.compress(text.encode(errors="replace"), 3), subject.id, subject.revision)
        for name, text in pages.items()
    ]
    with transaction() as db:
        db.executemany(
            "REPLACE INTO answers SELECT id, ?, ?, revision, ?, ? FROM subjects WHERE id = ? AND revision = ?", rows
        )


def get(subject: Subject, name: str, program: str) -> Answer | None:
    """None unless the same `program` made it."""
    query = "SELECT content, revision, final FROM answers WHERE subject = ? AND name = ? AND program = ?"
    with transaction() as db:
        rows = db.execute(query, (subject.id, name, program)).fetchall()
    for content, revision, final in rows:
        with suppress(zlib.error):
            return Answer(zlib.decompress(content).decode(), revision == subject.revision, bool(final))
    return None
