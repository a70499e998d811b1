"""The job behind `elometer cache`."""

import glob
from collections.abc import Iterable
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from elometer.engine import store
from elometer.engine.packages import unpacked_engine
from elometer.errors import InputError
from elometer.io.files import home
from elometer.notes import Note
from elometer.parallel import ledger
from elometer.sites.accounts import SITES
from elometer.sites.fetching import games_folder


@dataclass(frozen=True)
class Stored:
    """`searches` counts sides of games, once for each engine and depth, and is None if the store cannot be read.

    An engine that was unpacked here is shown, but never cleared: nothing would bring it back unasked.
    """

    path: str
    bytes: int
    searches: int | None
    games_path: str
    games_bytes: int
    engine_path: str
    engine_bytes: int
    runs_path: str
    runs_bytes: int
    warnings: tuple[Note, ...]


def stored() -> Stored:
    warnings: list[Note] = []
    searches: int | None = 0
    if store.parts() or home().is_file():
        with closing(store.Store(warnings.append)) as opened:
            searches = opened.count()
    games, engine = (str(games_folder()), _size(_fetched())), (str(unpacked_engine()), _size([unpacked_engine()]))
    runs = str(ledger.runs_folder()), _runs_size()
    return Stored(str(store.location()), _size(store.parts()), searches, *games, *engine, *runs, tuple(warnings))


def clear(analysis: bool, games: bool) -> int:
    """Remove what is asked for, in whatever state it is, and return the bytes freed."""
    files = [*(store.parts() if analysis else ()), *(_fetched() if games else ())]
    freed = _size(files)
    for file in files:
        try:
            file.unlink(missing_ok=True)
        except OSError as error:
            raise InputError(Note("upkeep.not-removed", file=file, cause=error.strerror)) from None
    if analysis:
        freed += _runs_size()
        ledger.clear_runs()
        freed -= _runs_size()
    return freed


def _runs_size() -> int:
    return _size(file for folder in ledger.kept_runs() for file in folder.rglob("*"))


def _fetched() -> list[Path]:
    """By their names, as the home may be a folder with games of the user's own. A site's lock and pause stay."""
    folder = games_folder()
    stores = [file for site in SITES for file in folder.glob(f"{site}-*.sqlite")]
    copies = [file for site in SITES for file in folder.glob(f"pgn/{site}-*.*.pgn")]
    return [*copies, *(file for kept in stores for file in folder.glob(f"{glob.escape(kept.stem)}.*"))]


def _size(files: Iterable[Path]) -> int:
    size = 0
    for file in files:
        with suppress(OSError):  # another run may just have ended
            size += file.stat().st_size
    return size
