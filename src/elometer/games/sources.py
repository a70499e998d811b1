"""Turns paths, folders and standard input into named byte streams, unpacked."""

import bz2
import errno
import gzip
import lzma
import os
import shutil
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO

from elometer.errors import InputError

STDIN = "-"
CHUNK = 1 << 16
_PACKED = (".gz", ".bz2", ".xz", ".zst")


class DamagedError(Exception):
    """A stream broke off. What it gave until then is good."""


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
def open_sources(paths: Sequence[str | os.PathLike[str]]) -> Iterator[list[Source]]:
    """Expand folders, and copy pipes to a temporary folder that lasts as long as the block."""
    with ExitStack() as stack:

        def spool(name: str, stream: IO[bytes]) -> Source:
            path = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="elometer-"))) / "input"
            with path.open("wb") as copy:
                shutil.copyfileobj(stream, copy)
            return Source(name, path)

        sources: list[Source] = []
        for name in (os.fspath(given) for given in paths):
            path = Path(name)
            try:
                if name == STDIN:
                    sources.append(spool(name, sys.stdin.buffer))
                elif not name:
                    raise InputError("a file name is empty")
                elif path.is_dir():
                    sources += _folder(path)
                elif not path.exists() and (matches := _wildcard(name)):
                    sources += matches
                else:
                    with path.open("rb") as stream:
                        sources.append(Source(name, path) if path.is_file() else spool(name, stream))
            except OSError as error:
                cause = "no such file or folder" if error.errno == errno.ENOENT else error.strerror
                raise InputError(f"{name}: {cause}") from None
        yield sources


def _wildcard(pattern: str) -> list[Source]:
    """Windows shells hand `*.pgn` over as it was typed."""
    import glob

    return [Source(name, Path(name)) for name in sorted(glob.glob(pattern)) if os.path.isfile(name)]


def _folder(folder: Path) -> list[Source]:
    files = [path for path in sorted(folder.rglob("*")) if path.is_file()]
    visible = [path for path in files if not _hidden(path.relative_to(folder).parts)]
    found = [path for path in visible if _named_pgn(path.name) or path.suffix.lower() in (".zip", *_PACKED)]
    found = found or [path for path in visible if path.suffix.lower() == ".txt"]
    if not found:
        raise InputError(f"{folder}: the folder holds no PGN file")
    return [Source(str(path), path) for path in found]


def _hidden(parts: Sequence[str]) -> bool:
    return any(part.startswith(".") or part == "__MACOSX" for part in parts)


def _named_pgn(name: str) -> bool:
    return name.lower().endswith(tuple(".pgn" + ending for ending in ("", ".txt", *_PACKED)))


def streams(source: Source) -> Iterator[tuple[str, Iterator[bytes]]]:
    """Each file in the source (an archive has several) as a name and chunks, which may raise `DamagedError`."""
    try:
        with source.path.open("rb") as file:
            if file.read(4) not in (b"PK\x03\x04", b"PK\x05\x06"):
                yield source.name, _unpack(file)
                return
            with zipfile.ZipFile(file) as archive:
                members = [m for m in archive.infolist() if not m.is_dir()]
                members = [m for m in members if not _hidden(PurePosixPath(m.filename).parts)]
                if any(m.filename in ("[Content_Types].xml", "mimetype") for m in members):
                    yield source.name, _refuse("it seems to be an office document; save it as plain text")
                    return
                if not members:
                    yield source.name, _refuse("the archive is empty")
                for member in [m for m in members if _named_pgn(m.filename)] or members:
                    yield f"{source.name}/{member.filename}", _member(archive, member)
    except (zipfile.BadZipFile, NotImplementedError, UnicodeDecodeError):
        yield source.name, _refuse("the zip archive is damaged or incomplete")
    except OSError as error:
        yield source.name, _refuse(error.strerror or str(error))


def _refuse(cause: str) -> Iterator[bytes]:
    yield from ()
    raise DamagedError(cause)


def _member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Iterator[bytes]:
    if member.flag_bits & 1:
        raise DamagedError("it is locked with a password")
    try:
        with archive.open(member) as file:
            yield from _unpack(file)
    except (zipfile.BadZipFile, NotImplementedError, OSError, UnicodeDecodeError) as error:
        raise DamagedError(f"it cannot be unpacked ({error})") from None


def _unpack(file: IO[bytes]) -> Iterator[bytes]:
    """The packing is told by the first bytes, since downloads are often misnamed."""
    try:
        file.seek(0)
        magic = file.read(6)
        file.seek(0)
        if magic.startswith(b"\x28\xb5\x2f\xfd") or magic[1:4] == b"\x2a\x4d\x18":
            yield from _zstd(file)
            return
        read = file.read
        if magic.startswith(b"\x1f\x8b"):
            read = gzip.GzipFile(fileobj=file).read1
        elif magic.startswith(b"BZh"):
            read = bz2.BZ2File(file).read1
        elif magic.startswith(b"\xfd7zXZ"):
            read = lzma.LZMAFile(file).read1  # noqa: SIM115 - the caller closes `file`
        while chunk := read(CHUNK):
            yield chunk
    except EOFError:
        raise DamagedError("the compressed file is cut short") from None
    except (OSError, zlib.error, lzma.LZMAError) as error:
        raise DamagedError(f"the file is damaged ({error})") from None


def _zstd(file: IO[bytes]) -> Iterator[bytes]:
    """Frame by frame, because the library's stream reader takes a cut frame for the end of the file."""
    import zstandard

    decompressor = zstandard.ZstdDecompressor(max_window_size=1 << 31)
    frame = decompressor.decompressobj()
    try:
        while data := file.read(CHUNK // 8):
            while data:
                if frame.eof:
                    frame = decompressor.decompressobj()
                if chunk := frame.decompress(data):
                    yield chunk
                data = frame.unused_data if frame.eof else b""
    except zstandard.ZstdError as error:
        raise DamagedError(f"the file is damaged ({error})") from None
    if not frame.eof:
        raise EOFError
