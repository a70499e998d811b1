"""The sheets of an Excel or OpenDocument workbook, as lines of tab-separated text."""

import csv
import io
from collections.abc import Iterable, Iterator
from zipfile import BadZipFile, ZipFile

from elometer.errors import InputError
from elometer.io import diagnosis, limits
from elometer.io.sources import Source
from elometer.notes import Note

_PARTS = frozenset({"xl/workbook.xml", "xl/workbook.bin", "content.xml"})


def is_workbook(source: Source) -> bool:
    try:
        with source.path.open("rb") as file:
            if (form := diagnosis.foreign_format(file.read(8))) != "zip":
                return form == "office"
            members = ZipFile(file).infolist()
    except (OSError, BadZipFile, ValueError, NotImplementedError):  # the reader of text says what is wrong
        return False
    found = any(member.filename in _PARTS for member in members)
    if found and sum(member.file_size for member in members) > limits.WORKBOOK:
        raise InputError(Note("io.large-workbook", file=source.name, megabytes=limits.WORKBOOK // 10**6))
    return found


def sheets_of(source: Source) -> Iterator[tuple[str, list[tuple[int, str]]]]:
    """Each visible sheet's name, and its rows by number. A formula gives the value that was saved with it."""
    from python_calamine import CalamineError, SheetVisibleEnum, load_workbook

    cells = 0
    try:
        with source.path.open("rb") as file, load_workbook(file) as book:
            for name in (about.name for about in book.sheets_metadata if about.visible == SheetVisibleEnum.Visible):
                sheet = book.get_sheet_by_name(name)
                if (cells := cells + sheet.height * sheet.width) > limits.CELLS:
                    raise InputError(Note("io.too-many-cells", file=source.name, limit=limits.CELLS))
                if sheet.start:
                    yield name, list(enumerate(map(_line, sheet.to_python()), sheet.start[0] + 1))
    except CalamineError as error:
        raise InputError(Note("io.no-workbook", file=source.name, cause=str(error))) from None


def _line(row: Iterable[object]) -> str:
    text = io.StringIO()
    cells = (f"{cell:.15g}" if isinstance(cell, float) else " ".join(str(cell).split()) for cell in row)
    csv.writer(text, delimiter="\t", lineterminator="").writerow(cells)
    return text.getvalue()
