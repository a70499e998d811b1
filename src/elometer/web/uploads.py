"""Keeps a request's files in a temporary folder. Only the user's own names for them are ever shown."""

import copy
import re
import shutil
import tempfile
from pathlib import Path, PurePosixPath
from typing import IO

from elometer.errors import InputError
from elometer.io.sources import Source
from elometer.io.terminal import CONTROL
from elometer.notes import Note
from elometer.web import limits


class Uploads:
    """The folder is made with the first file, and lasts until `close`. `fields` has the field of each name."""

    def __init__(self, root: Path) -> None:
        self.fields: dict[str, str] = {}
        self._root = root
        self._folder: Path | None = None

    def keep(self, field: str, given: str, content: IO[bytes]) -> Source:
        if len(self.fields) >= limits.FILES:
            raise InputError(Note("web.too-many-files", field, most=limits.FILES))
        last = CONTROL.sub("_", re.split(r"[/\\]", given)[-1]).encode(errors="replace").decode()[-limits.WORD :]
        plain = PurePosixPath(last if last.strip(". ") else "upload")
        name, number = plain.name, 1
        while name in self.fields:
            number += 1
            name = f"{plain.stem} ({number}){plain.suffix}"
        self.fields[name] = field
        try:
            self._folder = self._folder or Path(tempfile.mkdtemp(dir=self._root))
            with (path := self._folder / str(len(self.fields))).open("xb") as file:
                shutil.copyfileobj(content, file)
        except OSError as error:
            raise InputError(Note("web.not-kept", field, file=name, cause=error.strerror)) from None
        return Source(name, path)

    def hand_over(self) -> "Uploads":
        """For work that outlasts the request, and must close them itself."""
        heir, self._folder = copy.copy(self), None
        return heir

    def close(self) -> None:
        if self._folder:
            shutil.rmtree(self._folder, ignore_errors=True)
