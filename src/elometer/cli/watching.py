"""Signs of life for a job that may download games before it works on them."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial
from typing import Any

from elometer.cli import output
from elometer.cli.fetch import download_counter

Display = Callable[[], AbstractContextManager[Any]]


@contextmanager
def watching(title: str) -> Iterator[dict[str, Any]]:
    """A job's `progress` and `downloading` arguments. The terminal shows whichever was called last."""
    bar = partial(output.progress_bar, title)
    with ExitStack() as stack:
        shown: Display = bar
        update = stack.enter_context(bar())

        def show(display: Display, *counts: int) -> None:
            nonlocal shown, update
            if display is not shown:
                stack.close()
                shown, update = display, stack.enter_context(display())
            if update:
                update(*counts)

        yield {"progress": partial(show, bar), "downloading": partial(show, download_counter)} if update else {}
