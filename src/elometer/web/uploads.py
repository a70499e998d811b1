"""Keeps a request's files under the user's own names, and keeps the folder's name out of what is said of them."""

import copy
import os
import re
import shutil
import tempfile
from pathlib import Path
from typing import IO

from markupsafe import escape

from elometer.errors import InputError
from elometer.io.terminal import CONTROL
from elometer.views.json_text import to_json
from elometer.web import limits

_NOT_ON_WINDOWS = re.compile(r'[<>:"|?*]|[. ]$|^(?=(con|prn|aux|nul|com\d|lpt\d)\b)', re.IGNORECASE)


class Uploads:
    """The folder is made with the first file, and lasts until `close`."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._folder: Path | None = None
        self._count = 0

    def keep(self, name: str, content: IO[bytes]) -> str:
        """The path of a copy."""
        self._count += 1
        if self._count > limits.FILES:
            raise InputError(f"at most {limits.FILES} files can be sent at once; put them in a zip archive")
        name = _plain(name)
        try:
            self._folder = self._folder or Path(tempfile.mkdtemp(dir=self._root))
            path, number = self._folder / name, 1
            while path.exists():
                number += 1
                path = path.with_name(f"{Path(name).stem} ({number}){Path(name).suffix}")
            with path.open("xb") as file:
                shutil.copyfileobj(content, file)
        except OSError as error:
            raise InputError(f"{name}: cannot be put in the temporary folder: {error.strerror}") from None
        return str(path)

    def hide(self, text: str) -> str:
        """Plain text, JSON or HTML without the folder's name."""
        if self._folder:
            prefix = f"{self._folder}{os.sep}"
            for written in (prefix, to_json(prefix)[1:-1], str(escape(prefix))):
                text = text.replace(written, "")
        return text

    def hand_over(self) -> "Uploads":
        """For work that outlasts the request, and must close them itself."""
        heir, self._folder = copy.copy(self), None
        return heir

    def close(self) -> None:
        if self._folder:
            shutil.rmtree(self._folder, ignore_errors=True)


def _plain(name: str) -> str:
    """The last part of the name, as far as a file can bear it."""
    name = CONTROL.sub("_", re.split(r"[/\\]", name)[-1])
    name = name.encode(errors="replace")[-limits.WORD :].decode(errors="ignore")
    if os.name == "nt":
        name = _NOT_ON_WINDOWS.sub("_", name)
    return name if name.strip(". ") else "upload"
