"""Writing to the terminal. Text from a file is never read as markup or as a control code."""

import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from elometer.io.terminal import safe, write_utf8
from elometer.views.json_text import to_json

if TYPE_CHECKING:
    from rich.console import Console

    from elometer.games.model import Skipped

MOST_LISTED = 5


def print_json(content: object) -> None:
    write_utf8(to_json(content) + "\n")


def console() -> "Console":
    from rich.console import Console

    class Plain(Console):
        def on_broken_pipe(self) -> None:
            raise BrokenPipeError

    return Plain(markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else 110)


def say(text: str = "", style: str | None = None, indent: int = 0) -> None:
    """A paragraph, wrapped to the terminal."""
    import textwrap

    screen = console()
    width, margin = min(screen.width, 100), " " * indent
    lines = textwrap.fill(safe(text), width, initial_indent=margin, subsequent_indent=margin, break_on_hyphens=False)
    screen.print(lines, style=style, soft_wrap=True)


def heading(text: str) -> None:
    say()
    say(text, "bold")


def notes(texts: Sequence[str]) -> None:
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
        console().print(line(cells[0]), style="dim", soft_wrap=True)
    for row in cells[1:]:
        print(line(row))


def list_skipped(skipped: Sequence["Skipped"], most: int | None = MOST_LISTED) -> None:
    if not skipped:
        return
    reasons = Counter(entry.reason for entry in skipped)
    say()
    say(f"Skipped: {', '.join(f'{count:,} {reason}' for reason, count in reasons.most_common())}", "bold")
    shown = sorted(skipped, key=lambda entry: reasons[entry.reason])[:most] if most else skipped  # the rare first
    for entry in shown:
        print(f"  {safe(entry.message)}")
    if len(shown) < len(skipped):
        print(f"  and {len(skipped) - len(shown):,} more; --json lists them all")


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[int, int], None] | None]:
    """On standard error, and only if a person is watching it."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = (title, BarColumn(), MofNCompleteColumn(), TimeRemainingColumn(compact=True), "left")
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(title, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
