"""Reads a coach's list of pupils: a name on each line, or a table with the columns name, same_as and date."""

import datetime
import re
from collections.abc import Callable
from dataclasses import dataclass

from elometer.errors import InputError
from elometer.games import tags
from elometer.io.sheets import read_sheet
from elometer.io.sources import open_sources
from elometer.play.options import Path
from elometer.players.roster import key_of
from elometer.ratings.events.tournaments import table_lines


@dataclass(frozen=True)
class Pupil:
    """Each of the `names` is one in the games, or an account. `split` is the day for their before-and-after."""

    names: tuple[str, ...]
    split: datetime.date | None = None


def read_pupils(path: Path, warn: Callable[[str], None]) -> list[Pupil]:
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
            warn(f"{file}: these columns are not used: {', '.join(unused)}")
    if not rows:
        raise InputError(f"{file}: no pupil is listed; write a name on each line")
    pupils: dict[str, Pupil] = {}
    for place, row in rows:
        if not row["name"]:
            raise InputError(f"{place}: the name is empty")
        if key_of(row["name"]) in pupils:
            raise InputError(f"{place}: {row['name']} is listed twice; give a pupil's other names under same_as")
        split = tags.date({"date": row.get("date", "")})
        if row.get("date") and split is None:
            raise InputError(f"{place}: {row['date'][:30]!r} is not a clear date; write YYYY-MM-DD")
        others = filter(None, (name.strip() for name in re.split("[;|]", row.get("same_as", ""))))
        pupils[key_of(row["name"])] = Pupil((row["name"], *others), split)
    return list(pupils.values())
