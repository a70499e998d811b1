"""Reads a coach's list of pupils: a name on each line, or a table with the columns name, same_as and date."""

import datetime
import re
from dataclasses import dataclass

from elometer.errors import InputError
from elometer.games import tags
from elometer.games.tables import table_lines
from elometer.io.sheets import read_sheet
from elometer.io.sources import open_sources
from elometer.notes import Note, Warn
from elometer.players.roster import key_of


@dataclass(frozen=True)
class Pupil:
    """Each of the `names` is one in the games, or an account. `split` is the day for their before-and-after."""

    names: tuple[str, ...]
    split: datetime.date | None = None


def read_pupils(path: str, warn: Warn) -> list[Pupil]:
    with open_sources([path]) as sources:
        file, lines = table_lines(sources[0])
    lines = [(number, line) for number, line in lines if line.strip()]
    sheet = read_sheet(file, lines, lambda columns: "name" in columns and len(columns) > 1)
    if sheet is None:
        sheet = read_sheet(file, lines[:1], lambda columns: columns == {"name"})
        listed = lines[1:] if sheet else lines
        rows = [(f"{file}:{number}", {"name": line.strip().strip('"')}) for number, line in listed]
    else:
        rows = list(sheet.rows)
        if unused := [*sheet.unused, *sorted(set(sheet.columns) - {"name", "same_as", "date"})]:
            warn(Note("tournament.unused-columns", file=file, columns=unused))
    if not rows:
        raise InputError(Note("players.no-pupil", file=file))
    pupils: dict[str, Pupil] = {}
    for place, row in rows:
        if not row["name"]:
            raise InputError(Note("players.pupil-unnamed", place=place))
        if key_of(row["name"]) in pupils:
            raise InputError(Note("players.pupil-twice", place=place, name=row["name"]))
        split = tags.date({"date": row.get("date", "")})
        if row.get("date") and split is None:
            raise InputError(Note("players.pupil-date", place=place, text=row["date"][:30]))
        others = filter(None, (name.strip() for name in re.split("[;|]", row.get("same_as", ""))))
        pupils[key_of(row["name"])] = Pupil((row["name"], *others), split)
    return list(pupils.values())
