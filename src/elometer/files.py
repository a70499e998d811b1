"""Writes files whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from elometer.errors import InputError


@contextmanager
def whole_file(path: str | os.PathLike[str]) -> Iterator[IO[bytes]]:
    """A stream whose contents take the place of `path` only if the block ends without an error."""
    target = Path(path)
    special = target.exists() and not target.is_file()  # a device or a pipe must not be replaced
    target = target if special else target.resolve()
    draft = target if special else target.with_name(f".{target.name}.{os.getpid()}.part")
    try:
        with draft.open("wb") as stream:
            yield stream
        if not special:
            draft.replace(target)
    except OSError as error:
        raise InputError(f"{os.fspath(path)}: cannot be written: {error.strerror}") from None
    finally:
        if not special and draft.exists():
            draft.unlink()
