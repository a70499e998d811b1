"""Signs of life for a job that may download games before it works on them."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from elometer.io.terminal import safe
from elometer.notes import plural
from elometer.sites.fetching import NEWS


@contextmanager
def watching(title: str) -> Iterator[dict[str, Any]]:
    """A job's `progress` and `downloading`: a line on standard error, and only if a person is watching that."""
    if not sys.stderr.isatty():
        yield {}
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

    columns = (TextColumn("{task.description}", markup=False), BarColumn(), TimeRemainingColumn(compact=True))
    bar, received = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False), None
    task = bar.add_task(title, total=None)

    def progress(done: int, total: int) -> None:
        if done:
            bar.update(task, description=f"{title}: {done:,} of {total:,}", completed=done, total=total)
        else:  # the total is still growing
            bar.update(task, description=f"Reading: {total:,}")

    def downloading(games: int) -> None:
        nonlocal received
        if games != received:  # or else the reason for a wait stays
            received = games
            bar.update(task, description=f"Downloading: {plural(games, 'game')}")

    class Reasons(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            bar.update(task, description=safe(record.getMessage()))

    NEWS.setLevel(logging.INFO)
    NEWS.addHandler(reasons := Reasons())
    try:
        with bar:
            yield {"progress": progress, "downloading": downloading}
    finally:
        NEWS.removeHandler(reasons)
