"""A caller's open file, as a source that can be read more than once."""

import os
from contextlib import suppress
from io import BufferedReader
from pathlib import Path
from typing import IO, Any

from elometer.errors import InputError, UsageError
from elometer.io.packing import CHUNK
from elometer.io.sources import Source
from elometer.notes import Note


def name_of(file: object) -> str | None:
    name = getattr(file, "name", None)
    return os.fsdecode(name) if name and isinstance(name, str | bytes | os.PathLike) else None


def source_of(file: IO[Any], name: str, spare: Path) -> Source:
    """From where the file stands to its end, where it is left, still open. A copy goes to `spare`."""
    if getattr(file, "closed", False):
        raise UsageError(Note("given.closed", file=name))
    if _is_whole_on_disk(file, name):
        file.seek(0, os.SEEK_END)
        return Source(name, Path(name).absolute())
    try:
        with spare.open("wb") as copy:
            while chunk := _read(file, name):
                copy.write(chunk)
            is_empty = not copy.tell()
    except OSError as error:
        raise InputError(Note("given.no-copy", file=name, cause=error.strerror)) from None
    with suppress(AttributeError, OSError):  # a pipe cannot tell
        if is_empty and file.tell():
            raise UsageError(Note("given.at-end", file=name))
    return Source(name, spare)


def _is_whole_on_disk(file: object, name: str) -> bool:
    """Then its path serves, and a month of games is not copied. A file that unpacks has the same name and number."""
    with suppress(OSError, ValueError):
        if type(file) is BufferedReader and os.path.isfile(name) and not file.tell():
            return os.path.samestat(os.fstat(file.fileno()), os.stat(name))
    return False


def _read(file: IO[Any], name: str) -> bytes:
    try:
        chunk = file.read(CHUNK)
    except UnicodeDecodeError as error:
        raise InputError(Note("given.not-text", file=name, encoding=error.encoding)) from None
    except Exception as error:  # each library that unpacks or downloads has its own
        raise InputError(Note("given.unreadable", file=name, cause=f"{type(error).__name__}: {error}")) from error
    if not isinstance(chunk, str):
        return bytes(chunk)
    try:
        return chunk.encode(errors="surrogateescape")  # which gives back the bytes that the caller could not decode
    except UnicodeEncodeError:
        return chunk.encode(errors="replace")
