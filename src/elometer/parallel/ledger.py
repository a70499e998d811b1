"""The files of a large run, from which it goes on after it was killed."""

import os
import pickle
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar, cast

from elometer.errors import InputError
from elometer.io.files import home, make_private, whole_file
from elometer.notes import Note, Warn

SECONDS = 5.0  # between two commits, which is the work that a run can lose
KEPT_DAYS = 30  # for a run that is never taken up again
_STATE = "state"
Result = TypeVar("Result")


class Ledger:
    """Files that only grow, and a `state` that says what they hold. Opening it undoes all since the last commit."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._committed, self._changed = folder, time.monotonic(), set[str]()
        self.sizes: dict[str, int] = {}
        self.state: dict[str, Any] = {}
        self.is_over = False
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            sizes, state = pickle.loads((folder / _STATE).read_bytes())
            if all((folder / name).stat().st_size >= size for name, size in sizes.items()):
                self.sizes, self.state = sizes, state
        for path in folder.iterdir():
            if path.name in self.sizes:
                os.truncate(path, self.sizes[path.name])
            elif path.name != _STATE or not self.state:
                shutil.rmtree(path) if path.is_dir() else path.unlink()

    def append(self, name: str, content: bytes) -> None:
        with self._writing(), (self.folder / name).open("ab") as file:
            file.write(content)
        self.sizes[name] = self.sizes.get(name, 0) + len(content)
        self._changed.add(name)

    def adopt(self, name: str) -> None:
        """A file that something else wrote into the folder."""
        self.sizes[name] = (self.folder / name).stat().st_size
        self._changed.add(name)

    def records(self, name: str) -> Iterator[Any]:
        """The pickles that were appended."""
        if size := self.sizes.get(name):
            with (self.folder / name).open("rb") as file:
                while file.tell() < size:
                    yield pickle.load(file)

    def once(self, step: str, work: Callable[[], Result], *finished: str) -> Result:
        """What the work gave, now or before the run was stopped."""
        if step not in self.state:
            self.state[step] = work()
            self.commit(*finished)
        return cast(Result, self.state[step])

    def commit_in_time(self) -> None:
        if time.monotonic() - self._committed >= SECONDS:
            self.commit()

    def commit(self, *finished: str) -> None:
        """The `finished` files are no longer needed."""
        self.sizes = {name: size for name, size in self.sizes.items() if name not in finished}
        with self._writing():
            for name in self._changed & set(self.sizes):
                with (self.folder / name).open("ab") as file:
                    os.fsync(file.fileno())
            with whole_file(self.folder / _STATE) as stream:
                pickle.dump((self.sizes, self.state), stream)
        for name in finished:
            (self.folder / name).unlink(missing_ok=True)
        self._committed, self._changed = time.monotonic(), set()

    @contextmanager
    def deciding(self) -> Iterator[None]:
        """An error in here is the run's answer, so there is nothing to go on with."""
        try:
            yield
        except InputError:
            self.is_over = True
            raise

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(Note("parallel.no-room", path=self.folder, cause=error.strerror)) from None


def runs_folder() -> Path:
    return home() / "runs"


@contextmanager
def open_ledger(name: str | None, warn: Warn) -> Iterator[Ledger]:
    """One with a name outlives a run that does not reach its end. Any other is temporary."""
    with ExitStack() as stack:
        folder = None
        try:
            if name and stack.enter_context(_claim(name)):
                clear_runs(older_than=time.time() - KEPT_DAYS * 86400)
                (folder := runs_folder() / name).mkdir(exist_ok=True)
                ledger = Ledger(folder)
        except OSError as error:
            warn(Note("parallel.not-resumable", path=runs_folder(), cause=error.strerror))
            folder = None
        if folder is None:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="elometer-")))
            ledger = Ledger(folder)
        try:
            yield ledger
            ledger.is_over = True
        finally:
            if ledger.is_over:
                shutil.rmtree(folder)


def clear_runs(older_than: float | None = None) -> None:
    """Those that are not running."""
    for folder in kept_runs():
        with suppress(FileNotFoundError), _claim(folder.name) as is_free:
            if is_free and (older_than is None or folder.stat().st_mtime < older_than):
                shutil.rmtree(folder)


def kept_runs() -> list[Path]:
    """By their names, as the home may hold more than ours."""
    return [folder for folder in runs_folder().glob("[0-9a-f]" * 32) if folder.is_dir()]


@contextmanager
def _claim(name: str) -> Iterator[bool]:
    """Whether no other run has it."""
    from filelock import FileLock, Timeout

    make_private(runs_folder())
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(runs_folder() / f"{name}.lock", timeout=0))
        except Timeout:
            yield False
            return
        try:
            yield True
        finally:
            if not (runs_folder() / name).exists():
                with suppress(OSError):
                    (runs_folder() / f"{name}.lock").unlink()
