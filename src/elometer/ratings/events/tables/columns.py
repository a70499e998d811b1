"""Finds what the headings leave open: the roles that only the cells show, and which rows are players."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from elometer.errors import InputError
from elometer.io.headings import canonical
from elometer.io.sheets import Sheet
from elometer.io.splitting import Row
from elometer.notes import Note, Warn
from elometer.ratings.events import dates, facts
from elometer.ratings.events.model import Entrant, check_players
from elometer.ratings.norms import federations

_PLACES = ("number", "rank")
_SUMS = frozenset({"total", "sum", "average"})
_NAME = re.compile(r"[^\W\d]\D{3,}$")
_WITH_RATING = re.compile(r"(.*\S) ?\((\d{3,4}(?:P\d+)?|[Uu]nr\w*\.?)\)")
_US_CHESS = re.compile(r"(?i)uscf|us.?chess")
_PROVISIONAL = re.compile(r"\d{3,4} ?\(?P\d")
_RATING_BELOW = re.compile(r"(?:\b[A-Z]{1,2}: *|/ *|^)((?:\d{3,4}|[Uu]nr[a-z.]*)(?: ?P\d+)? *->.*)")


def with_roles(sheet: Sheet, national: bool) -> Sheet:
    """`national` prefers a national rating to FIDE's. A column without a known heading gets the role that it shows."""
    sheet = _with_ratings_apart(_with_whole_names(sheet))
    roles = list(sheet.roles)
    if "rating" in roles and any(_SHOWN["rating"](h.lower(), _filled(sheet, i)) for i, h in enumerate(sheet.headings)):
        roles[roles.index("rating")] = "national_rating" * ("national_rating" not in roles)  # beside a column `FIDE`
    for side in ("white.", "black.") if "white.name" in roles else ("",):
        free = [i for i, role in enumerate(roles) if not role and _is_of(side, i, roles)]
        for role, fits in _SHOWN.items():
            found = (i for i in free if not roles[i] and fits(sheet.headings[i].lower(), _filled(sheet, i)))
            if side + role not in roles and (index := next(found, None)) is not None:
                roles[index] = side + role
        wanted, other = side + "rating", side + "national_rating"
        if other in roles and (national or wanted not in roles or not _filled(sheet, roles.index(wanted))):
            roles = [{wanted: "", other: wanted}.get(role, role) for role in roles]
        roles = ["" if role == other else role for role in roles]
    return replace(sheet, roles=roles)


def national_source(sheet: Sheet) -> tuple[str | None, bool]:
    """The heading of the ratings, if they are not FIDE's; and whether they are US Chess's.

    Under a plain heading, US Chess's show by a provisional `1437P4` or by a column of its ids.
    """
    for index in (index for index, role in enumerate(sheet.roles) if role.endswith("rating")):
        heading = sheet.headings[index]
        is_plain = not re.search("(?i)fide|rtg.?i|elo|int|^[if]", heading) and "national" not in canonical(heading)
        hints = [*filter(_US_CHESS.search, sheet.headings), *filter(_PROVISIONAL.match, sheet.column(index))]
        us_chess = bool(_US_CHESS.search(heading) or (is_plain and hints))
        if us_chess or "national" in canonical(heading):
            return heading, us_chess
    return None, False


def _with_whole_names(sheet: Sheet) -> Sheet:
    """Joins a column of surnames and one of first names. Beside a full name they are not needed."""
    roles = ["name" if role == "surname" and "name" not in sheet.roles else role for role in sheet.roles]
    if "name" in roles and "first_name" in roles and not {"name", "surname"} <= set(sheet.roles):
        last, first = roles.index("name"), roles.index("first_name")
        rows = [(place, [*c[:last], f"{c[last]}, {c[first]}".strip(", "), *c[last + 1 :]]) for place, c in sheet.cells]
        return replace(sheet, roles=roles, cells=rows)
    return replace(sheet, roles=["" if role in ("surname", "first_name") else role for role in roles])


def _with_ratings_apart(sheet: Sheet) -> Sheet:
    """`Ann Lee (2210)`, in a table without a column of ratings."""
    for index, role in enumerate(sheet.roles):
        side = role.removesuffix("name")
        if side in ("", "white.", "black.") and role and side + "rating" not in sheet.roles:
            found = [_WITH_RATING.fullmatch(cell[:200]) for cell in sheet.column(index)]
            if 2 * sum(map(bool, found)) > len(found):
                rows = [
                    (place, [*row[:index], match[1], *row[index + 1 :], match[2]] if match else [*row, ""])
                    for (place, row), match in zip(sheet.cells, found, strict=True)
                ]
                sheet = Sheet([*sheet.headings, "Rating"], [*sheet.roles, side + "rating"], rows, sheet.above)
    return sheet


def _is_of(side: str, index: int, roles: list[str]) -> bool:
    """A side's facts stand nearer to its name than to the other's, and a title just before it."""
    if not side:
        return True
    distance = {
        name: abs(roles.index(name + "name") - index - 1) for name in ("white.", "black.") if name + "name" in roles
    }
    return side == min(distance, key=distance.__getitem__)


def _filled(sheet: Sheet, index: int) -> list[str]:
    return [cell for cell in sheet.column(index) if not facts.is_blank(cell) and cell != "0"]


def _mostly(cells: list[str], test: Callable[[str], object]) -> bool:
    return bool(cells) and 2 * sum(bool(test(cell)) for cell in cells) >= len(cells)


_SHOWN: dict[str, Callable[[str, list[str]], bool]] = {
    "title": lambda heading, cells: (
        len(heading) < 3
        and _mostly(cells, lambda cell: len(cell) < 5)
        and any(len(cell) > 1 and facts.title(cell) in facts.TITLES for cell in cells)
    ),
    "federation": lambda heading, cells: heading in ("", "fide") and _mostly(cells, federations.code_of),
    "name": lambda _, cells: _mostly(cells, _NAME.match) and 2 * len(set(cells)) > len(cells),
    "fide_id": lambda heading, cells: heading == "fide" and _mostly(cells, re.compile(r"\d{6,}").fullmatch),
    "rating": lambda heading, cells: heading == "fide" and _mostly(cells, re.compile(r"\d{4}").fullmatch),
    "national_rating": lambda heading, cells: heading == "uscf" and _mostly(cells, re.compile(r"\d{3,4}\b|\d+P").match),
}


def players_only(sheet: Sheet, warn: Warn) -> Sheet:
    """Without remarks and sums. A line that holds `1500->1520` under a name gives that player's rating."""
    rows: list[Row] = []
    below: dict[int, str] = {}
    name = sheet.roles.index("name") if "name" in sheet.roles else None
    for (place, cells), (_, row) in zip(sheet.cells, sheet.rows, strict=True):
        if rows and name is not None and (rating := _RATING_BELOW.search(cells[name][:100])):
            below.setdefault(len(rows) - 1, rating[1])
        elif _is_remark(cells, row):
            warn(Note("events.remark-line", place=place))
        else:
            rows.append((place, cells))
    if below and "rating" not in sheet.roles:
        rows = [(place, [*cells, below.get(index, "")]) for index, (place, cells) in enumerate(rows)]
        return replace(sheet, headings=[*sheet.headings, "USCF rating"], roles=[*sheet.roles, "rating"], cells=rows)
    return replace(sheet, cells=rows)


def _is_remark(cells: list[str], row: dict[str, str]) -> bool:
    """Running text may be cut into cells too, but has words where a player has figures."""
    figures = [row[role] for role in (*_PLACES, "rating", "stated_points") if not facts.is_blank(row.get(role, ""))]
    is_text = bool(figures) and all(re.search(r"[^\W\d]{2}", cell) and not facts.is_unrated(cell) for cell in figures)
    is_sum = not _SUMS.isdisjoint(cell.lower().rstrip(":") for cell in cells)
    is_spare = row.get("name") == "" and not any(c.strip("0xX*-") for role, c in row.items() if role not in _PLACES)
    return sum(map(bool, cells)) < 2 or is_spare or is_text or is_sum


def entrants_in(sheet: Sheet) -> Iterator[Entrant]:
    """Numbered by their place in the table."""
    births = dates.birth_dates([row.get("birth_year", "") for _, row in sheet.rows])
    for position, ((place, row), born) in enumerate(zip(sheet.rows, births, strict=True), 1):
        check_players(position, place)
        entrant = Entrant(position, row.get("name") or f"No. {row.get('number') or position}", place)
        title, _, name = entrant.name.partition(" ")
        if "title" not in row and name and title in facts.TITLES:
            entrant.title, entrant.name = title, name
        facts.fill(entrant, {**row, "birth_year": born}, place)
        yield entrant


def numberings(sheet: Sheet) -> list[list[int] | InputError]:
    """What opponents may go by: a column of numbers, or the place in the table. A faulty `number` gives its error."""
    found: list[list[int] | InputError] = []
    name = sheet.roles.index("name") if "name" in sheet.roles else 0
    named = [sheet.roles.index(role) for role in _PLACES if role in sheet.roles]
    for index in [*named, *(i for i in range(name) if not sheet.roles[i])][:4]:
        try:
            numbers = _numbers(sheet, index)
            found += [numbers] * (numbers not in found)
        except InputError as error:
            found += [error] * (sheet.roles[index] == "number")
    places = list(range(1, len(sheet.cells) + 1))
    return [*found, *[places] * (places not in found)]


def _numbers(sheet: Sheet, index: int) -> list[int]:
    names: dict[int, str] = {}
    for (place, cells), (_, row) in zip(sheet.cells, sheet.rows, strict=True):
        number = facts.read(facts.whole, cells[index], place, "number")
        if number in names:
            raise InputError(Note("events.number-taken", place=place, number=number, name=names[number]))
        names[number] = row.get("name") or f"No. {number}"
    return list(names)
