"""Turns paths, folders and standard input into named byte streams, unpacked."""

import errno
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import IO

from elometer.errors import InputError
from elometer.io import archives
from elometer.io.packing import DamagedError as DamagedError
from elometer.io.packing import ExpansionLimit, unpack

STDIN, _STDIN_DESCRIPTOR = "-", 0
PACKED = (".gz", ".bz2", ".xz", ".zst")


@dataclass(frozen=True)
class Source:
    """A file that can be read more than once, under the name that the user knows it by."""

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
            with path.open("wb") as copy:
                shutil.copyfileobj(stream, copy)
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
                    raise InputError("a file name is empty")
                elif matches := _expand(name):
                    sources += matches
                else:
                    with path.open("rb") as stream:
                        sources.append(Source(name, path) if path.is_file() else spool(name, stream))
            except OSError as error:
                cause = "no such file or folder" if error.errno == errno.ENOENT else error.strerror
                if name.startswith(("lichess:", "chesscom:")):
                    cause = f"this command reads files only; `elometer fetch {name} -o games.pgn` makes one"
                raise InputError(f"{name}: {cause}") from None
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
    """The files of a folder or a pattern, and none for any other name."""
    path = Path(name)
    return _folder(path) if path.is_dir() else [] if path.exists() else _wildcard(name)


def _wildcard(pattern: str) -> list[Source]:
    """Windows shells hand `*.pgn` over as it was typed."""
    import glob

    return [Source(name, Path(name)) for name in sorted(glob.glob(pattern)) if os.path.isfile(name)]


def _folder(folder: Path) -> list[Source]:
    files = [path for path in sorted(folder.rglob("*")) if path.is_file()]
    visible = [path for path in files if not _hidden(path.relative_to(folder).parts)]
    found = [path for path in visible if _named_pgn(path.name) or path.suffix.lower() in (".zip", *PACKED)]
    found = found or [path for path in visible if path.suffix.lower() == ".txt"]
    if not found:
        raise InputError(f"{folder}: the folder holds no PGN file")
    return [Source(str(path), path) for path in found]


def _hidden(parts: Sequence[str]) -> bool:
    return any(part.startswith(".") or part == "__MACOSX" for part in parts)


def _named_pgn(name: str) -> bool:
    return name.lower().endswith(tuple(".pgn" + ending for ending in ("", ".txt", *PACKED)))


def streams(source: Source) -> Iterator[tuple[str, Iterator[bytes]]]:
    """Each file in the source (an archive has several) as a name and chunks, which may raise `DamagedError`."""
    try:
        with source.path.open("rb") as file:
            expansion = ExpansionLimit(file.tell)
            if file.peek(4).startswith(archives.STARTS):
                for name, chunks in _members(archives.Archive(file)):
                    yield f"{source.name}/{name}", expansion.watch(chunks)
            else:
                yield source.name, expansion.watch(unpack(file))
    except DamagedError as error:
        yield source.name, _refuse(error)
    except OSError as error:
        yield source.name, _refuse(DamagedError(error.strerror or str(error)))


def _members(archive: archives.Archive) -> Iterator[tuple[str, Iterator[bytes]]]:
    members = [member for member in archive.members if not _hidden(PurePosixPath(member.filename).parts)]
    if any(member.filename in ("[Content_Types].xml", "mimetype") for member in members):
        raise DamagedError("it seems to be an office document; save it as plain text")
    if not members:
        raise DamagedError("the archive is empty" if archive.is_whole else archives.CUT_SHORT)
    members = [member for member in members if _named_pgn(member.filename)] or members
    for member in members:
        cut = () if archive.is_whole or member is not members[-1] else _refuse(DamagedError(archives.CUT_SHORT))
        yield member.filename, chain(archive.chunks(member), cut)


def _refuse(error: DamagedError) -> Iterator[bytes]:
    yield from ()
    raise error
