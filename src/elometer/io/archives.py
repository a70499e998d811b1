"""The files in a zip archive, also in one whose end, and so its index, is missing."""

import mmap
import os
import struct
import zipfile
from collections.abc import Callable, Iterator
from io import BufferedReader
from itertools import islice
from typing import cast
from zipfile import ZipExtFile, ZipInfo

from elometer.io import limits
from elometer.io.packing import DamagedError, TooLargeError, unpack

_MEMBER, _INDEX_ENTRY, _END = b"PK\x03\x04", b"PK\x01\x02", b"PK\x05\x06"
STARTS = (_MEMBER, _END)
_HEADER = struct.Struct("<6xHH8xI4xHH")  # flags, method, packed size, and the lengths of the name and of the extras
_LOCKED, _SIZE_FOLLOWS, _UTF8 = 0x1, 0x8, 0x800
_STEP = 4096  # the library puts no bound on what one read of an LZMA member unpacks to
_BROKEN = (zipfile.BadZipFile, NotImplementedError, OSError, ValueError, OverflowError)
CUT_SHORT = "the zip archive is cut short, or its index is damaged"


class Archive:
    """Without an index, `is_whole` is false and the members are found by their own headers."""

    def __init__(self, file: BufferedReader) -> None:
        self._file = file
        self._open: Callable[[ZipInfo], object]
        file.seek(max(0, file.seek(0, os.SEEK_END) - 200 * limits.MEMBERS))
        _check_count(file.read().count(_INDEX_ENTRY))  # before the library builds a record for each
        try:
            index = zipfile.ZipFile(file)
            self.is_whole, self._open, found = True, index.open, index.infolist()
        except _BROKEN:
            self.is_whole, self._open = False, self._open_unlisted
            found = list(islice(_unlisted(file), limits.MEMBERS + 1))
        _check_count(len(found))
        self.members = [member for member in found if not member.filename.endswith("/")]

    def chunks(self, member: ZipInfo) -> Iterator[bytes]:
        if member.flag_bits & _LOCKED:
            raise DamagedError("it is locked with a password")
        if member.compress_type == zipfile.ZIP_BZIP2:  # taken as stored, since `unpack` can bound it and zipfile cannot
            member.compress_type, member.file_size = zipfile.ZIP_STORED, member.compress_size
            del member.CRC
        try:
            with cast(ZipExtFile, self._open(member)) as file:
                yield from unpack(file, _STEP)
        except _BROKEN as error:
            raise DamagedError(f"it cannot be unpacked ({error})") from None

    def _open_unlisted(self, member: ZipInfo) -> ZipExtFile:
        self._file.seek(member.header_offset)
        return ZipExtFile(self._file, "r", member)


def _check_count(members: int) -> None:
    if members > limits.MEMBERS:
        raise TooLargeError(f"the archive holds more than {limits.MEMBERS:,} files, which is the limit")


def _unlisted(file: BufferedReader) -> Iterator[ZipInfo]:
    """Each member with the offset of its data. One that does not state its size runs to the next header."""
    with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        at = 0
        while 0 <= at <= len(data) - _HEADER.size:
            flags, method, size, name_length, extras = _HEADER.unpack_from(data, at)
            name = data[at + _HEADER.size : at + _HEADER.size + name_length]
            start = min(len(data), at + _HEADER.size + name_length + extras)
            stated = not flags & _SIZE_FOLLOWS and size != 0xFFFFFFFF
            at = data.find(_MEMBER, min(len(data), start + size * stated))
            member = ZipInfo(name.decode("utf-8" if flags & _UTF8 else "cp437", "replace"))
            member.flag_bits, member.compress_type, member.header_offset = flags, method, start
            member.compress_size = min(len(data) - start, size if stated else (at if at >= 0 else len(data)) - start)
            member.file_size, member.CRC = 1 << 62, cast(int, None)  # neither is known
            yield member
