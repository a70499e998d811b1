"""Tables as people save them: any separator or fixed columns, a title above the header, headings in their own words."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, zip_longest

from elometer.errors import InputError
from elometer.io import limits
from elometer.io.decoding import OVERLONG, OVERLONG_CAUSE
from elometer.io.headings import canonical, meaning, roles_of
from elometer.io.splitting import FIXED, SEPARATORS, Lines, Row, headings_in, rows_under
from elometer.notes import Note

_HEADER_WITHIN = 50  # lines
_RULE = re.compile(r"(?=.*[-=_─]{3})[-=_─+|:\s]+")
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")


@dataclass(frozen=True)
class Sheet:
    """Each column has its heading as written, and a role, which is empty if the heading means nothing here."""

    headings: Sequence[str]
    roles: Sequence[str]
    cells: Sequence[Row]
    above: Sequence[str] = ()  # the lines before the header

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(filter(None, self.roles))

    @cached_property
    def rows(self) -> list[tuple[str, dict[str, str]]]:
        """The cells by role, with their file and line."""
        return [(at, {role: c for role, c in zip(self.roles, cells, strict=True) if role}) for at, cells in self.cells]

    @property
    def unused(self) -> tuple[str, ...]:
        return tuple(heading for heading, role in zip(self.headings, self.roles, strict=True) if heading and not role)

    def column(self, index: int) -> list[str]:
        return [cells[index] for _, cells in self.cells]


def read_sheet(file: str, lines: Lines, is_header: Callable[[set[str]], bool]) -> Sheet | None:
    """None if no early line is a header of the kind wanted."""
    lines = [(number, line) for number, line in lines if line.strip() and not _RULE.fullmatch(line)]
    for at, (number, line) in enumerate(lines[:_HEADER_WITHIN]):
        mark = _separator(line)
        headings = headings_in(line, mark)
        joined = _with_round_numbers(headings, headings_in(lines[at + 1][1], mark)) if lines[at + 1 : at + 2] else None
        if not is_header(set(roles_of(joined or headings))):
            continue
        if overlong := next((number for number, line in lines[at:] if line == OVERLONG), None):
            raise InputError(Note("io.in-line", place=f"{file}:{overlong}", cause=OVERLONG_CAUSE))
        if len(headings) * (len(lines) - at) > limits.CELLS:
            raise InputError(Note("io.too-many-cells", file=file, limit=limits.CELLS))
        start = at + 1 + bool(joined)
        repeats = [[cell.casefold() for cell in headings_in(line, mark)] for _, line in lines[at:start]]  # on each page
        rows = rows_under(file, line, lines[start:], mark)
        rows = [row for row in rows if any(row[1]) and [cell.casefold() for cell in row[1]] not in repeats]
        headings = joined or headings
        return Sheet(headings, _one_of_each(f"{file}:{number}", headings, rows), rows, [line for _, line in lines[:at]])
    return None


def _separator(line: str) -> str:
    """The one that brings out most headings. Blanks do only where they set known headings well apart."""
    known = {mark: sum(map(bool, roles_of(headings_in(line, mark)))) for mark in (*SEPARATORS, FIXED)}
    mark = max(SEPARATORS, key=known.__getitem__)
    is_fixed = known[mark] < 2 <= known[FIXED] and 2 * known[FIXED] >= len(headings_in(line, FIXED))
    return FIXED if is_fixed and "  " in line.strip() else mark


def _with_round_numbers(upper: list[str], lower: list[str]) -> list[str] | None:
    """A header of two lines, of which the second numbers the rounds."""
    pairs = list(zip_longest(upper, lower[: len(upper)], fillvalue=""))
    numbers = [below if canonical(above.rstrip("sn")) == "round" or not above else "" for above, below in pairs]
    if ("1", "2") not in pairwise(numbers) or "name" not in roles_of(upper) or "name" in roles_of(lower):
        return None
    return [number or above for (above, _), number in zip(pairs, numbers, strict=True)]


def _one_of_each(place: str, headings: list[str], rows: list[Row]) -> list[str]:
    """Of several columns for one role, the filled one with the plainest heading. Bare numbers may well repeat."""
    roles, rivals = roles_of(headings), dict[str, list[int]]()
    for index, role in enumerate(roles):
        if role and not headings[index].strip(".").isdecimal():
            rivals.setdefault(role, []).append(index)
    for indices in (indices for indices in rivals.values() if len(indices) > 1):
        cells = {i: [row[i].strip("0-") and row[i] for _, row in rows] for i in indices}
        order = {i: (not any(cells[i]), meaning(headings[i][:100])[1]) for i in indices}
        best, *others = sorted(indices, key=order.__getitem__)
        for other in others:
            if order[other] == order[best] and cells[other] != cells[best]:
                raise InputError(
                    Note("io.same-columns", place=place, headings=[repr(headings[i]) for i in (best, other)])
                )
            roles[other] = ""
    return roles


class _Blank(int):
    """As a number it gets no quotation marks, which would make its column one of text for some readers."""

    def __str__(self) -> str:
        return ""


def _written(cell: object) -> object:
    return _Blank() if cell is None else f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def write_sheet(rows: Iterable[Iterable[object]]) -> bytes:
    """Text that a spreadsheet would run as a formula gets an apostrophe; the byte order mark is for Excel."""
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_written, row) for row in rows)
    return text.getvalue().encode("utf-8-sig", "replace")
