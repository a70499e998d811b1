"""Where the program keeps things, and writing files whole or not at all."""

import glob
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from elometer.errors import InputError
from elometer.notes import Note

HOME_VARIABLE = "ELOMETER_HOME"


def home() -> Path:
    """The folder for all that the program stores. It may not exist yet."""
    if given := os.environ.get(HOME_VARIABLE):
        return Path(os.path.expanduser(given))
    import platformdirs

    return platformdirs.user_data_path("elometer", appauthor=False)


def make_private(entry: Path, is_folder: bool = True) -> None:
    """Makes an entry of the home folder if it is missing, and its owner's alone, whatever mode it came with.

    A home folder that exists keeps its mode, as it may hold more than ours. SQLite gives a journal its file's mode.
    """
    entry.parent.mkdir(0o700, parents=True, exist_ok=True)
    if is_folder:
        entry.mkdir(0o700, exist_ok=True)
    elif not entry.exists():  # closing the file would drop SQLite's locks on it in this process
        entry.touch(0o600)
    if (mode := entry.stat().st_mode) & 0o077:
        with suppress(PermissionError):  # it is another user's, or the disk has no modes
            entry.chmod(mode & 0o700)


@contextmanager
def whole_file(path: str | os.PathLike[str]) -> Iterator[IO[bytes]]:
    """A stream whose contents take the place of `path` only if the block ends without an error.

    This asks nothing about what it replaces. For a name that a user gave, see `outputs`.
    """
    target = Path(path)
    special = target.exists() and not target.is_file()  # a device or a pipe must not be replaced
    target = target if special else target.resolve()
    draft = target if special else target.with_name(_draft_name(target.name[:50], os.urandom(4).hex()))
    try:
        with draft.open("wb") as stream:
            if not special:
                with suppress(OSError):  # a disk without locks, on which no draft is cleared either
                    _lock(stream)
            if target.is_file():
                _inherit(draft, target.stat())
            yield stream
            if not special:  # or a power cut could leave the new name on an empty file
                stream.flush()
                os.fsync(stream.fileno())
        if not special:
            draft.replace(target)
    except OSError as error:
        raise InputError(Note("io.unwritable", file=os.fspath(path), cause=error.strerror)) from None
    finally:
        if not special and draft.exists():
            draft.unlink()


def clear_drafts(path: str) -> None:
    """Those of this file that killed runs left behind. A living run has its own locked."""
    target = Path(os.path.realpath(path))
    for draft in target.parent.glob(_draft_name(glob.escape(target.name[:50]), "[0-9a-f]" * 8)):
        with suppress(OSError):
            with draft.open("r+b") as stream:
                _lock(stream)
            draft.unlink()


def _draft_name(name: str, mark: str) -> str:
    return f".{name}.{mark}.part"


def _lock(stream: IO[bytes]) -> None:
    if sys.platform != "win32":  # which removes no open file anyway
        import fcntl

        fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)


def _inherit(draft: Path, old: os.stat_result) -> None:
    if hasattr(os, "chown"):
        with suppress(OSError):  # the group may not be ours to give
            os.chown(draft, old.st_uid if os.geteuid() == 0 else -1, old.st_gid)
    if draft.stat().st_mode != old.st_mode:  # a disk without modes may refuse the call
        draft.chmod(stat.S_IMODE(old.st_mode))
