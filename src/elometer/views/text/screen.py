"""Paragraphs and tables on standard output. Text from a file is never read as markup or as a control code."""

import os
import shutil
import sys
import textwrap
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from heapq import nsmallest
from typing import TYPE_CHECKING, Any

from click import secho

from elometer.io.terminal import safe

if TYPE_CHECKING:
    from elometer.games.model import Skipped

MOST_LISTED, WIDTH = 5, 100


def _print(text: str, style: str | None) -> None:
    looks: dict[str, Any] = (
        {style: True} if style in ("bold", "dim") else {"fg": None if os.getenv("NO_COLOR") else style}
    )
    secho(text, file=sys.stdout, **looks)


def say(text: str = "", style: str | None = None, indent: int = 0) -> None:
    """A paragraph, wrapped to the terminal. `style` is bold, dim or a colour."""
    width, margin = min(shutil.get_terminal_size().columns, WIDTH) if sys.stdout.isatty() else WIDTH, " " * indent
    _print(
        textwrap.fill(safe(text), width, initial_indent=margin, subsequent_indent=margin, break_on_hyphens=False), style
    )


def has_blocks() -> bool:
    """Whether lines and dots can be drawn."""
    return "utf" in sys.stdout.encoding.lower()


def heading(text: str) -> None:
    say()
    say(text, "bold")


def footnotes(texts: Sequence[str]) -> None:
    if texts:
        say()
    for text in texts:
        say(text, "dim")


def table(headings: Sequence[str], rows: Iterable[Sequence[object]], indent: int = 0) -> None:
    """A heading that starts with `>` has its column set to the right. Cells are never cut."""
    from rich.cells import cell_len

    cells = [[heading.lstrip(">") for heading in headings]]
    cells += [["" if value is None else safe(str(value)) for value in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]

    def line(row: Sequence[str]) -> str:
        padded = []
        for heading, width, cell in zip(headings, widths, row, strict=True):
            space = " " * (width - cell_len(cell))
            padded.append(space + cell if heading.startswith(">") else cell + space)
        return (" " * indent + "  ".join(padded)).rstrip()

    if any(cells[0]):
        _print(line(cells[0]), "dim")
    for row in cells[1:]:
        print(line(row))


def list_skipped(skipped: Collection["Skipped"], most: int | None = MOST_LISTED) -> None:
    if not skipped:
        return
    reasons = Counter(entry.reason for entry in skipped)
    say()
    say(f"Skipped: {', '.join(f'{count:,} {reason}' for reason, count in reasons.most_common())}", "bold")
    shown = nsmallest(most, skipped, lambda entry: reasons[entry.reason]) if most else skipped  # the rare first
    for entry in shown:
        print(f"  {safe(entry.message)}")
    if len(shown) < len(skipped):
        print(f"  and {len(skipped) - len(shown):,} more; --json lists them all")
