"""Cuts the lines of a table into cells, at a separator or by fixed columns."""

import csv
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import pairwise

from elometer.errors import InputError
from elometer.io.headings import canonical
from elometer.notes import Note

Lines = Sequence[tuple[int, str]]
Row = tuple[str, list[str]]  # with its file and line

SEPARATORS, FIXED = ",;\t|", " "
_WORD = re.compile(r"[^\s|]+")
_SCIENTIFIC = re.compile(r"-?[0-9][.,]?([0-9]{0,20})[Ee]([-+][0-9]{2})")
_KEPT_COMMA = "\0"  # decoded text has no zeros


def headings_in(line: str, mark: str) -> list[str]:
    if mark == FIXED:
        return [line[start:end] for start, end in _spans(line)]
    return [_tidy(cell) for cell in next(csv.reader([line[:20_000]], delimiter=mark, skipinitialspace=True), [])]


def rows_under(file: str, header: str, lines: Lines, mark: str) -> list[Row]:
    """Each row has a cell for every heading."""
    if mark == FIXED:
        spans = _spans(header)
        return [(f"{file}:{number}", _by_position(line, spans)) for number, line in lines]
    headings, rows = headings_in(header, mark), list(_separated(file, lines, mark))
    width, headed = len(headings), max((at for at, heading in enumerate(headings, 1) if heading), default=0)
    if mark == "," and any(len(cells) > width or any(cells[headed:]) for _, cells in rows):  # `Lee, Ann`, not quoted
        if ", " not in header:
            kept = [(number, re.sub(r"(?<=[^\s\d,\"]),(?= +[^\W\d])", _KEPT_COMMA, line)) for number, line in lines]
            rows = list(_separated(file, kept, mark))
        rows = [(place, _with_whole_name(cells, headings)) for place, cells in rows]
    for place, cells in rows:
        if any(cells[width:]) and any(cells[1:width]):
            raise InputError(Note("io.extra-cells", place=place, mark=mark))
    return [(place, (cells + [""] * width)[:width]) for place, cells in rows]


def _with_whole_name(cells: list[str], headings: list[str]) -> list[str]:
    """Where a row is a cell too long, and has a word between the name and its rating."""
    roles = list(map(canonical, headings)) if len(cells) == len(headings) + 1 else []
    for at in (at for at, pair in enumerate(pairwise(roles)) if pair == ("name", "rating")):
        if cells[at + 1][:1].isalpha() and re.match(r"\d{3}|$", cells[at + 2]):
            return [*cells[:at], f"{cells[at]}, {cells[at + 1]}", *cells[at + 2 :]]
    return cells


def _separated(file: str, lines: Lines, mark: str) -> Iterator[Row]:
    reader = csv.reader((line + "\n" for _, line in lines), delimiter=mark, skipinitialspace=True)
    read = 0
    try:
        for cells in reader:
            place, spanned, read = f"{file}:{lines[read][0]}", reader.line_num - read, reader.line_num
            if spanned > 5:
                raise InputError(Note("io.open-quote", place=place))
            yield place, [_tidy(cell.replace(_KEPT_COMMA, ",")) for cell in cells]
    except csv.Error as error:
        raise InputError(Note("io.in-line", place=f"{file}:{lines[read][0]}", cause=str(error))) from None


def written_out(cell: str) -> str:
    """`2.5E+00` as `2.5`. One such as `2.21E+03` stays, as it may have lost digits."""
    if (match := _SCIENTIFIC.fullmatch(cell)) and len(match[1]) >= int(match[2]):
        return f"{Decimal(cell.replace(',', '.')).normalize():f}"
    return cell


def _tidy(cell: str) -> str:
    """Without what keeps a spreadsheet from reading it as a formula."""
    cell = written_out(" ".join(cell.split()))
    if wrapped := re.fullmatch(r'="(.*)"', cell):
        return wrapped[1]
    return cell[1:] if cell.startswith("'") and not cell[1:2].isalpha() else cell


def _spans(header: str) -> list[tuple[int, int]]:
    """Where each heading stands. Two words are one heading if they mean something together, as `Rd 1` does."""
    spans: list[tuple[int, int]] = []
    for word in _WORD.finditer(header[:20_000]):
        follows = spans and re.fullmatch(r"\D ", header[spans[-1][1] - 1 : word.start()])
        if follows and canonical(header[spans[-1][0] : word.end()]):
            spans[-1] = spans[-1][0], word.end()
        else:
            spans.append(word.span())
    return spans


def _by_position(line: str, spans: list[tuple[int, int]]) -> list[str]:
    """A word belongs to the heading above it; else to the text that it continues; else to the nearest heading."""
    cells: list[list[str]] = [[] for _ in spans]
    column, last = 0, -2
    for word in _WORD.finditer(line):
        start, end = word.span()
        at = bisect_right(spans, (start, start))
        near = range(max(at - 1, 0), min(at + 1, len(spans)))
        overlaps = {i: min(end, spans[i][1]) - max(start, spans[i][0]) for i in near}
        continues = start == last + 1 and not cells[column][-1].rstrip(".").isdecimal()
        if max(overlaps.values()) > 0 or not continues:
            column = max(overlaps, key=lambda i: (overlaps[i], i))
        cells[column].append(word[0])
        last = end
    return [" ".join(words) for words in cells]
