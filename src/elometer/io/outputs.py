"""The one way for a command to write a file: claim it before the work, and write it afterwards.

A receipt in the home folder says which kind of output wrote a file, and what. Without one, the file is the user's.
"""

import hashlib
import json
import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from elometer.errors import InputError, UsageError
from elometer.io import terminal
from elometer.io.files import clear_drafts, home, make_private, whole_file
from elometer.io.sources import is_among
from elometer.notes import Note

STDOUT = "-"
RECEIPT_FORMAT = 1


@dataclass(frozen=True)
class Output:
    """`kind` names what is written, in words that follow "holds". Only an output of the same kind renews a file."""

    name: str
    kind: str
    force: bool

    def write(self, parts: bytes | Iterable[bytes]) -> None:
        """Text in UTF-8, to the file or to standard output."""
        parts = [parts] if isinstance(parts, bytes) else parts
        if self.name == STDOUT:
            for part in parts:
                terminal.write_utf8(part.decode("utf-8-sig"))
        else:
            with self.open() as file:
                file.writelines(parts)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The file appears when the block ends well, and not otherwise."""
        clear_drafts(self.name)
        with whole_file(self.name) as file:
            yield file
            self.check()  # again, as the user may have saved a file there during the work
            file.flush()
            digest = _digest(file.name) if os.path.isfile(file.name) else None  # a device or a pipe has none
        if digest:
            self._keep_receipt(digest)

    def check(self) -> None:
        """Raise unless the name is free, or its file may be replaced."""
        if not os.path.isfile(self.name):
            return
        if not (os.stat(self.name).st_mode & stat.S_IWUSR and os.access(self.name, os.W_OK)):
            raise UsageError(Note("io.read-only", file=self.name))
        if not self.force and (cause := self._why_kept()):
            raise UsageError(Note("io.kept", file=self.name, cause=cause))

    def _why_kept(self) -> Note | None:
        try:
            receipt = json.loads(self._receipt().read_bytes())
        except (OSError, ValueError):
            receipt = None
        match receipt:
            case {"format": version, "kind": kind, "sha256": digest} if version == RECEIPT_FORMAT:
                if digest != _digest(self.name):
                    return Note("io.kept-changed")
                return None if kind == self.kind else Note("io.kept-other-kind", held=kind, wanted=self.kind)
        return None if _is_copy_of_store(self.name) else Note("io.kept-unknown")

    def _receipt(self) -> Path:
        return home() / "outputs" / f"{hashlib.sha256(os.fsencode(_place(self.name))).hexdigest()}.json"

    def _keep_receipt(self, digest: str) -> None:
        try:
            make_folder(self._receipt().parent, in_home=True)
            with whole_file(self._receipt()) as file:
                file.write(json.dumps({"format": RECEIPT_FORMAT, "kind": self.kind, "sha256": digest}).encode())
        except InputError as error:
            terminal.warn([Note("io.no-receipt", cause=error.note, file=self.name)])


class Outputs:
    """The outputs of one call, which reads `inputs`. With `as_json`, standard output is taken."""

    def __init__(self, inputs: Iterable[str | None], force: bool, as_json: bool) -> None:
        self._inputs, self._force, self._as_json = list(filter(None, inputs)), force, as_json
        self._taken: set[str] = set()

    def claim(self, name: str, kind: str) -> Output:
        """Raise now whatever would stop this output later."""
        place = name if name == STDOUT else _place(name)
        if name == STDOUT and (self._as_json or place in self._taken):
            raise UsageError(Note("io.stdout-has-json" if self._as_json else "io.stdout-taken"))
        if place in self._taken:
            raise UsageError(Note("io.named-twice", file=name))
        self._taken.add(place)
        claimed = Output(name, kind, self._force)
        if name != STDOUT:
            _check_place(name)
            if is_among(name, self._inputs):
                raise UsageError(Note("io.among-input", file=name))
            claimed.check()
        return claimed

    def optional(self, name: str | None, kind: str) -> Output | None:
        """`claim`, for a flag that may be absent."""
        return None if name is None else self.claim(name, kind)


def make_folder(folder: Path, in_home: bool = False) -> None:
    try:
        make_private(folder) if in_home else folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(Note("io.folder-not-made", path=str(folder), cause=error.strerror)) from None


def _place(name: str) -> str:
    return os.path.normcase(os.path.realpath(name))


def _is_copy_of_store(name: str) -> bool:
    """The first release kept no receipts, and wrote an account's games beside their store at every fetch."""
    path = Path(os.path.realpath(name))
    is_beside_stores = _place(str(path.parent)) == _place(str(home() / "games"))
    return is_beside_stores and path.suffix == ".pgn" and path.with_suffix(".sqlite").is_file()


def _check_place(name: str) -> None:
    if os.path.isdir(name) or not os.path.basename(name):
        raise UsageError(Note("io.no-file-name", path=name))
    try:
        if not stat.S_ISREG(os.stat(name).st_mode):
            return
    except FileNotFoundError:
        pass
    except OSError as error:
        raise InputError(Note("io.unwritable", file=name, cause=error.strerror)) from None
    folder = os.path.dirname(_place(name))
    if not os.access(folder, os.W_OK):
        cause = Note("io.folder-read-only" if os.path.isdir(folder) else "io.no-folder")
        raise InputError(Note("io.unwritable", file=name, cause=cause))


def _digest(path: str) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
