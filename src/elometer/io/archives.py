"""The files in a zip archive, also in one whose end, and so its index, is missing."""

import os
from collections.abc import Iterator
from io import BufferedReader
from typing import TypeVar, cast
from zipfile import ZIP_BZIP2, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from elometer.io import limits
from elometer.io.packing import DamagedError, ExpansionLimit, Intact, TooLargeError, as_file, unpack
from elometer.notes import Note

STARTS = (b"PK\x03\x04", b"PK\x05\x06")
TOO_MANY = Note("io.too-many-members", limit=limits.MEMBERS)
_STEP = 4096  # bytes; zipfile puts no bound on what one read of an LZMA member unpacks to
_BROKEN = (BadZipFile, NotImplementedError, OSError, ValueError, OverflowError)

Item = TypeVar("Item")
Streams = Iterator[tuple[str, Iterator[bytes]]]


def members(file: BufferedReader) -> Streams:
    """Each name with its chunks, which are good until the next is taken. Both may raise `DamagedError`."""
    expansion = ExpansionLimit(file.tell)
    file.seek(max(0, file.seek(0, os.SEEK_END) - 200 * limits.MEMBERS))
    if file.read().count(b"PK\x01\x02") > limits.MEMBERS:  # before zipfile builds a record for each
        raise TooLargeError(TOO_MANY)
    try:
        index = ZipFile(file)
    except _BROKEN:
        return _up_to_cut(file, expansion)
    return ((member.filename, expansion.watch(_listed(index, member))) for member in index.infolist())


def _listed(index: ZipFile, member: ZipInfo) -> Iterator[bytes]:
    if member.flag_bits & 1:
        raise DamagedError(Note("io.zip-locked"))
    if member.compress_type == ZIP_BZIP2:  # taken as stored, since `unpack` can bound it and zipfile cannot
        member.compress_type, member.file_size = ZIP_STORED, member.compress_size
        del member.CRC
    try:
        with index.open(member) as file:
            yield from unpack(cast(BufferedReader, file), _STEP)
    except _BROKEN as error:
        raise DamagedError(Note("io.zip-member", cause=str(error))) from None


def _up_to_cut(file: BufferedReader, expansion: ExpansionLimit) -> Streams:
    from stream_unzip import stream_unzip

    file.seek(0)
    for name, _, chunks in _until_damage(stream_unzip(iter(lambda: file.read(_STEP), b""))):
        member = Intact(_until_damage(chunks))
        yield name.decode(errors="replace"), expansion.watch(_unpacked(member))
        if member.damage:
            return
        for _ in expansion.watch(_until_damage(chunks)):  # the next file begins where this one ends
            pass
    raise DamagedError(Note("io.zip-cut"))


def _unpacked(member: Intact) -> Iterator[bytes]:
    yield from unpack(as_file(member))
    if member.damage:
        raise member.damage


def _until_damage(items: Iterator[Item]) -> Iterator[Item]:
    try:
        for item in items:  # noqa: UP028 - `yield from` would close a member that is only partly read
            yield item
    except Exception:  # each of the library's decoders has its errors, and none has a text
        raise DamagedError(Note("io.zip-cut")) from None
