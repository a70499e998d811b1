"""Which of a folder's files are a club's record, and what their names say."""

import datetime
import os
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import PurePath
from typing import Any

from elometer.errors import InputError
from elometer.io.sources import PACKED, Source, files_in
from elometer.notes import Note
from elometer.ratings.events import players_file
from elometer.ratings.events.dates import days_in

_OWN_LIST = re.compile((r"\W*" + r"\W+".join(players_file.RATING_LIST)).encode())
_ENDINGS = (
    ".pgn",
    ".trf",
    ".trfx",
    ".txt",
    ".csv",
    ".tsv",
    ".xlsx",
    ".xlsm",
    ".xls",
    ".ods",
    ".json",
    ".jsonl",
    ".ndjson",
)
_DATE = re.compile(
    r"(?<!\d)(?:{year}(?:{_}\d\d{_}|\d\d)\d\d|{day}[-._]{day}[-._]{year}|{day}{th}{_}?{month}{_}?{year}"
    r"|{month}{_}?{day}{th},?{_}{year})(?!\d)".format(
        _="[-._ ]",
        year=r"(?:19|20)\d\d",
        day=r"\d\d?",
        th="(?:st|nd|rd|th)?",
        month="(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}",
    ),
    re.IGNORECASE,
)


def club_files(paths: Sequence[Any]) -> list[Any]:
    """With each folder's games and tables in its place. A list of ours that was saved there is no evidence."""
    found = []
    for path in paths:
        if isinstance(path, Source) or not os.path.isdir(path):
            found.append(path)
        elif files := [str(file) for file in files_in(path) if _is_of_record(file)]:
            found += files
        else:
            raise InputError(Note("rank.empty-folder", path=path))
    return found


def _is_of_record(file: PurePath) -> bool:
    if file.name.startswith("~$") or file.suffix.lower() not in (*_ENDINGS, ".zip", *PACKED):  # Office's lock
        return False
    with suppress(OSError), open(file, "rb") as stream:
        return not _OWN_LIST.match(stream.read(100))
    return True


def date_finder(files: Iterable[str]) -> Callable[[str], datetime.date | None]:
    """For the date in the name of a sheet or file, or else of the nearest folder.

    The names of these `files` are read in one order, so that 17-02-2026 shows what 03-02-2026 is.
    """
    together = days_in(text for file in files for text in _DATE.findall(file))

    @cache
    def date_in(file: str) -> datetime.date | None:
        days = (together.get(text) or days_in([text]).get(text) for text in reversed(_DATE.findall(file)))
        return next(filter(None, days), None)

    return date_in
