"""Unpacks a stream in small chunks, and stops one that swells beyond any real file."""

import bz2
import gzip
import lzma
import zlib
from collections.abc import Callable, Iterator
from io import BufferedReader
from typing import IO, cast
from zipfile import ZipExtFile

from elometer.io import limits

CHUNK = 1 << 16
_ZSTD_STEP = 512  # which unpacks to 16 MB at most
_HEAD_START = 1_000_000  # bytes that are passed on at once, however tightly they are packed


class DamagedError(Exception):
    """A stream broke off. What it gave until then is good."""

    reason = "damaged-file"


class TooLargeError(DamagedError):
    """A stream was broken off at a limit."""

    reason = "too-large"


def unpack(file: BufferedReader | ZipExtFile, step: int = CHUNK) -> Iterator[bytes]:
    """The packing is told by the first bytes, since downloads are often misnamed."""
    try:
        magic = file.peek(6)
        if magic.startswith(b"\x28\xb5\x2f\xfd") or magic[1:4] == b"\x2a\x4d\x18":
            yield from _zstd(file.read)
            return
        read: Callable[[int], bytes] = file.read1
        if magic.startswith(b"\x1f\x8b"):
            read = gzip.GzipFile(fileobj=file, mode="rb").read1
        elif magic.startswith(b"BZh"):
            read = bz2.BZ2File(file).read1
        elif magic.startswith(b"\xfd7zXZ"):
            read = lzma.LZMAFile(cast(IO[bytes], file)).read1  # noqa: SIM115 - the caller closes `file`
        while chunk := read(step):
            yield chunk
    except EOFError:
        raise DamagedError("the compressed file is cut short") from None
    except MemoryError:
        raise TooLargeError("unpacking it takes more memory than there is") from None
    except (OSError, zlib.error, lzma.LZMAError) as error:
        raise DamagedError(f"the file is damaged ({error})") from None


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
        raise DamagedError(f"the file is damaged ({error})") from None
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
                    raise TooLargeError(
                        f"more than {limits.OVERPACKED // 10**6} MB of it unpack to over {limits.EXPANSION} times "
                        "their size, which is the limit; if it is genuine, unpack it first"
                    )
        except DamagedError:
            yield from held
            raise
        yield from held
