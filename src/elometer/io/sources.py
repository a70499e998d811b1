"""Turns paths, folders and standard input into named byte streams, unpacked."""

import glob
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from io import BufferedReader
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO

from elometer.errors import InputError
from elometer.io import archives, limits
from elometer.io.packing import DamagedError as DamagedError
from elometer.io.packing import ExpansionLimit, TooLargeError, unpack
from elometer.notes import Note

STDIN, _STDIN_DESCRIPTOR = "-", 0
PACKED = (".gz", ".bz2", ".xz", ".zst")


@dataclass(frozen=True)
class Source:
    """A file that can be read more than once, under the name that the user knows it by. No message shows `path`."""

    name: str
    path: Path

    @property
    def size(self) -> int:
        """In bytes as stored, and 0 if the file is gone."""
        try:
            return self.path.stat().st_size
        except OSError:
            return 0


@contextmanager
def open_sources(paths: Sequence[str | os.PathLike[str] | Source]) -> Iterator[list[Source]]:
    """Expand folders, and copy pipes to a temporary folder that lasts as long as the block."""
    with ExitStack() as stack:

        def spool(name: str, stream: IO[bytes]) -> Source:
            path = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="elometer-"))) / "input"
            try:
                with path.open("wb") as copy:
                    shutil.copyfileobj(stream, copy)
            except OSError as error:
                raise InputError(
                    Note("io.no-copy", file=name, path=tempfile.gettempdir(), cause=error.strerror)
                ) from None
            return Source(name, path)

        sources: list[Source] = []
        for given in paths:
            if isinstance(given, Source):
                sources.append(given)
                continue
            path = Path(name := os.fspath(given))
            try:
                if name == STDIN:
                    sources.append(spool(name, sys.stdin.buffer))
                elif not name:
                    raise InputError(Note("io.empty-name"))
                elif matches := _expand(name):
                    sources += matches
                else:
                    with path.open("rb") as stream:
                        sources.append(Source(name, path) if path.is_file() else spool(name, stream))
            except OSError as error:
                if name.startswith(("lichess:", "chesscom:")):
                    raise InputError(Note("io.files-only", account=name)) from None
                kind = "io.no-file" if isinstance(error, FileNotFoundError) else "io.in-file"
                raise InputError(Note(kind, file=name, cause=error.strerror)) from None
        yield sources


def is_among(file: str, paths: Sequence[str]) -> bool:
    """Whether `open_sources` would read this file, under any name or link."""
    if not os.path.isfile(file):
        return False
    wanted, read = os.stat(file), list[Path | int]()
    for name in paths:
        with suppress(InputError, OSError):  # reading will say what is wrong
            read += [_STDIN_DESCRIPTOR] if name == STDIN else [source.path for source in _expand(name)] or [Path(name)]
    for source in read:
        with suppress(OSError):
            if os.path.samestat(wanted, os.stat(source)):
                return True
    return False


def _expand(name: str) -> list[Source]:
    """The files of a folder, or of a pattern, which Windows shells hand over as typed. None for any other name."""
    if os.path.isdir(name):
        return _folder(Path(name))
    matches = [] if os.path.exists(name) else sorted(glob.glob(name))
    return [Source(match, Path(match)) for match in matches if os.path.isfile(match)]


def files_in(folder: str | os.PathLike[str]) -> list[Path]:
    """At any depth and by name, without the hidden ones."""
    files = [path for path in sorted(Path(folder).rglob("*")) if path.is_file()]
    return [path for path in files if not _hidden(path.relative_to(folder).parts)]


def _folder(folder: Path) -> list[Source]:
    visible = files_in(folder)
    found = [path for path in visible if _named_pgn(path.name) or path.suffix.lower() in (".ndjson", ".zip", *PACKED)]
    for endings in ((".json", ".jsonl", ".txt"), (".csv", ".tsv")):
        found = found or [path for path in visible if path.suffix.lower() in endings]
    if not found:
        raise InputError(Note("io.no-pgn-in-folder", path=str(folder)))
    return [Source(str(path), path) for path in found]


def _hidden(parts: Sequence[str]) -> bool:
    return any(part.startswith(".") or part == "__MACOSX" for part in parts)


def _named_pgn(name: str) -> bool:
    return name.lower().endswith(tuple(".pgn" + ending for ending in ("", ".txt", *PACKED)))


def streams(source: Source) -> archives.Streams:
    """Each file in the source (an archive has several) as a name and chunks, which may raise `DamagedError`."""
    try:
        with source.path.open("rb") as file:
            if file.peek(4).startswith(archives.STARTS):
                yield from ((f"{source.name}/{name}", chunks) for name, chunks in _members(file))
            else:
                yield source.name, ExpansionLimit(file.tell).watch(unpack(file))
    except DamagedError as error:
        yield source.name, _refuse(error)
    except OSError as error:
        yield source.name, _refuse(DamagedError(Note("io.unreadable", cause=error.strerror)))


def _members(file: BufferedReader) -> archives.Streams:
    """The PGN files of a zip, or all its files if it has none."""
    names: list[str] = []
    with suppress(DamagedError):  # it is met again below
        names.extend(name for name, _ in islice(archives.members(file), limits.MEMBERS + 1))
    if len(names) > limits.MEMBERS:
        raise TooLargeError(archives.TOO_MANY)
    visible = {name for name in names if not name.endswith("/") and not _hidden(PurePosixPath(name).parts)}
    if visible & {"[Content_Types].xml", "mimetype"}:
        raise DamagedError(Note("io.seems-office"))
    wanted = set(filter(_named_pgn, visible)) or visible
    yield from (member for member in archives.members(file) if member[0] in wanted)
    if not wanted:
        raise DamagedError(Note("io.empty-archive"))


def _refuse(error: DamagedError) -> Iterator[bytes]:
    yield from ()
    raise error
