"""CSV as people save it: any separator, a title above the header, headings in their own words."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from elometer.errors import InputError
from elometer.io.decoding import OVERLONG, OVERLONG_CAUSE
from elometer.notes import Note

_HEADINGS = {
    "number": "no nr num number sno snr startno startingnumber startrank pair # stno",
    "rank": "rank rk pl place pos position",
    "name": "name player playername fullname nombre nom spieler",
    "rating": "rating rtg elo fiderating rtgi fideelo elofide ratingfide pre prerating rat",
    "title": "title tit titel fidetitle",
    "federation": "federation fed country nation land",
    "sex": "sex gender",
    "birth_year": "birthyear born birth yob birthdate birthday dateofbirth dob yearofbirth byear jahrgang",
    "fide_id": "fideid fideno fidenumber idfide",
    "k": "k kfactor kfaktor",
    "peak": "peak peakrating highest",
    "games_played": "gamesplayed pregames ratedgames earliergames",
    "floor": "floor",
    "stated_points": "points pts score total pkt punkte",
    "same_as": "sameas",
    "round": "round rd rnd runde",
    "result": "result res ergebnis",
    "date": "date",
}
_CANONICAL = {word: name for name, words in _HEADINGS.items() for word in words.split()}
_ROUND = re.compile(r"(?:r|rd|rnd|round|runde)(\d{1,3})|(\d{1,3})(?:rd|round|runde)?")
_HEADER_WITHIN = 30  # lines
MOST_CELLS = 2_000_000
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")


@dataclass(frozen=True)
class Sheet:
    """Rows by canonical heading: a round's column is `#1`, and a side's fact `white.rating`."""

    columns: tuple[str, ...]
    rows: tuple[tuple[str, dict[str, str]], ...]  # each with its file and line
    unused: tuple[str, ...] = ()  # the headings that mean nothing here


def canonical(heading: str) -> str:
    word = re.sub(r"[^\w#]|_", "", re.sub(r"\([^()]*\)", "", heading.lower()))
    if match := _ROUND.fullmatch(word):
        return f"#{int(match[1] or match[2])}"
    if side := re.fullmatch(r"(white|black)(.*)|(.*)(white|black)", word):
        fact = _CANONICAL.get(side[2] or side[3] or "name")
        return f"{side[1] or side[4]}.{fact}" if fact else ""
    return _CANONICAL.get(word, "")


def _headings(cells: Sequence[str]) -> list[str]:
    """In a pairing list, a fact that stands twice is first White's and then Black's."""
    names = list(map(canonical, cells))
    if "white.name" in names:
        for name in [name for name in dict.fromkeys(names) if name and names.count(name) == 2 and "." not in name]:
            for colour in ("white", "black"):
                names[names.index(name)] = f"{colour}.{name}"
    return names


def read_sheet(file: str, lines: Sequence[tuple[int, str]], is_header: Callable[[set[str]], bool]) -> Sheet | None:
    """None if no early line, with any separator, is a header of the kind wanted."""
    for at, (number, line) in enumerate(lines[:_HEADER_WITHIN]):
        splits = {
            mark: next(csv.reader([line[:20_000]], delimiter=mark, skipinitialspace=True), []) for mark in ",;\t|"
        }
        mark = max(splits, key=lambda mark: sum(bool(canonical(cell)) for cell in splits[mark]))
        columns = _headings(splits[mark])
        if is_header(set(columns)):
            if overlong := next((number for number, line in lines[at:] if line == OVERLONG), None):
                raise InputError(Note("io.in-line", place=f"{file}:{overlong}", cause=OVERLONG_CAUSE))
            if len(columns) * (len(lines) - at) > MOST_CELLS:
                raise InputError(Note("io.too-many-cells", file=file, limit=MOST_CELLS))
            if twice := next((name for name in columns if name and columns.count(name) > 1), None):
                same = [repr(cell) for cell, name in zip(splits[mark], columns, strict=True) if name == twice]
                raise InputError(Note("io.same-columns", place=f"{file}:{number}", headings=same))
            unused = tuple(cell for cell, name in zip(splits[mark], columns, strict=True) if cell.strip() and not name)
            return Sheet(tuple(filter(None, columns)), tuple(_rows(file, lines[at + 1 :], mark, columns)), unused)
    return None


def _rows(
    file: str, lines: Sequence[tuple[int, str]], mark: str, columns: list[str]
) -> Iterable[tuple[str, dict[str, str]]]:
    reader = csv.reader((line + "\n" for _, line in lines), delimiter=mark, skipinitialspace=True)
    read = 0
    try:
        for raw in reader:
            place, spanned, read = f"{file}:{lines[read][0]}", reader.line_num - read, reader.line_num
            cells = [_unguarded(" ".join(cell.split())) for cell in raw]
            if spanned > 5:
                raise InputError(Note("io.open-quote", place=place))
            if any(cells[len(columns) :]):
                raise InputError(Note("io.extra-cells", place=place, mark=mark))
            if any(cells) and _headings(cells[: len(columns)]) != columns:  # a header may be repeated on each page
                yield place, {name: cell for name, cell in zip_longest(columns, cells, fillvalue="") if name}
    except csv.Error as error:
        raise InputError(Note("io.in-line", place=f"{file}:{lines[read][0]}", cause=str(error))) from None


def _unguarded(cell: str) -> str:
    if wrapped := re.fullmatch(r'="(.*)"', cell):
        return wrapped[1]
    return cell[1:] if cell.startswith("'") and not cell[1:2].isalpha() else cell


def write_sheet(rows: Iterable[Iterable[object]]) -> bytes:
    """Text that a spreadsheet would run as a formula gets an apostrophe; the byte order mark is for Excel."""
    text = io.StringIO()
    guarded = (["'" + cell if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row] for row in rows)
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(guarded)
    return text.getvalue().encode("utf-8-sig", "replace")
