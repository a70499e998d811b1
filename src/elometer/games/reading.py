"""The games of files, for Python and for `elometer games`."""

import warnings
from collections.abc import Iterator

from elometer.games.model import Game
from elometer.games.reader import Log, read
from elometer.io.sources import open_sources
from elometer.play.options import Paths, listed


def read_games(paths: Paths, log: Log | None = None) -> Iterator[Game]:
    """Stream the legal games of files, folders or `-`.

    What is left out or mended goes into `log`; without one, it is raised as a `UserWarning` at the end.
    """
    kept = log or Log()
    with open_sources(listed(paths)) as sources:
        yield from read(sources, kept)
    if log is None:
        for message in (*(skipped.message for skipped in kept.skipped), *kept.warnings):
            warnings.warn(message, stacklevel=2)
