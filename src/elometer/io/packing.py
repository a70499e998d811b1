"""Unpacks a stream in small chunks, and stops one that swells beyond any real file."""

import bz2
import gzip
import lzma
import zlib
from collections.abc import Callable, Iterable, Iterator
from io import BufferedReader, RawIOBase
from typing import Any

from elometer.errors import ElometerError
from elometer.io import limits
from elometer.notes import Note

CHUNK = 1 << 16
_OPENERS: dict[bytes, Callable[..., Any]] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}
_ZSTD_STEP = 512  # which unpacks to 16 MB at most
_HEAD_START = 1_000_000  # bytes that are passed on at once, however tightly they are packed


class DamagedError(ElometerError):
    """A stream broke off. What it gave until then is good."""

    reason = "damaged-file"


class TooLargeError(DamagedError):
    """A stream was broken off at a limit."""

    reason = "too-large"


class Intact:
    """The chunks before any damage, which is kept in `damage`. `head` is the first of them."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks, self.head = chunks, b""
        self.damage: DamagedError | None = None

    def __iter__(self) -> Iterator[bytes]:
        try:
            for chunk in self._chunks:
                self.head = self.head or chunk
                yield chunk
        except DamagedError as error:
            self.damage = error


class _ChunkFile(RawIOBase):
    def __init__(self, chunks: Iterable[bytes]) -> None:
        self._chunks, self._left = filter(None, chunks), bytearray()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while len(self._left) < len(buffer) and (chunk := next(self._chunks, None)):
            self._left += chunk
        size = min(len(buffer), len(self._left))
        buffer[:size], self._left[:size] = self._left[:size], b""
        return size


def as_file(chunks: Iterable[bytes]) -> BufferedReader:
    return BufferedReader(_ChunkFile(chunks))


def unpack(file: BufferedReader, step: int = CHUNK) -> Iterator[bytes]:
    """The packing is told by the first bytes, since downloads are often misnamed."""
    try:
        magic = file.peek(6)
        if magic.startswith(b"\x28\xb5\x2f\xfd") or magic[1:4] == b"\x2a\x4d\x18":
            yield from _zstd(file.read)
        else:
            unpacked = next((opener(file) for start, opener in _OPENERS.items() if magic.startswith(start)), file)
            yield from iter(lambda: unpacked.read1(step), b"")
    except EOFError:
        raise DamagedError(Note("io.cut")) from None
    except MemoryError:
        raise TooLargeError(Note("io.no-memory")) from None
    except (OSError, zlib.error, lzma.LZMAError) as error:
        raise DamagedError(Note("io.damaged", cause=str(error))) from None


def _zstd(read: Callable[[int], bytes]) -> Iterator[bytes]:
    """Frame by frame, because the library's stream reader takes a cut frame for the end of the file."""
    import zstandard

    decompressor = zstandard.ZstdDecompressor(max_window_size=1 << 31)
    frame = decompressor.decompressobj()
    try:
        while data := read(_ZSTD_STEP):
            while data:
                if frame.eof:
                    frame = decompressor.decompressobj()
                text = frame.decompress(data)
                yield from (text[at : at + CHUNK] for at in range(0, len(text), CHUNK))
                data = frame.unused_data if frame.eof else b""
    except zstandard.ZstdError as error:
        raise DamagedError(Note("io.damaged", cause=str(error))) from None
    if not frame.eof:
        raise EOFError


class ExpansionLimit:
    """Compares all that comes out of one file with how far the file has been read."""

    def __init__(self, position: Callable[[], int]) -> None:
        self._position = position
        self._passed = self._overpacked = 0

    def watch(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        """What is packed too tightly is held back until it proves short, so that a refusal waits for no parsing."""
        held: list[bytes] = []
        size = 0
        try:
            for chunk in chunks:
                held.append(chunk)
                size += len(chunk)
                if self._passed + size <= _HEAD_START + limits.EXPANSION * self._position():
                    yield from held
                    held, size, self._passed = [], 0, self._passed + size
                    continue
                self._overpacked += len(chunk)
                if self._overpacked > limits.OVERPACKED:
                    held.clear()
                    raise TooLargeError(Note("io.swells", megabytes=limits.OVERPACKED // 10**6, times=limits.EXPANSION))
        except DamagedError:
            yield from held
            raise
        yield from held
