"""Which of a folder's files are a club's record, and what their names say."""

import datetime
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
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
_DATE = re.compile(r"(?<!\d)(?:(?:19|20)\d\d([-._ ]?)\d\d\1\d\d|\d\d?[-._]\d\d?[-._](?:19|20)\d\d)(?!\d)")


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


@lru_cache(1024)
def date_in(file: str) -> datetime.date | None:
    """In the name of the sheet or file, or else of the nearest folder."""
    texts = [match[0] for match in _DATE.finditer(file)]
    return next((day for text in reversed(texts) if (day := days_in([text]).get(text))), None)
