"""The files in a zip archive. It is read from the front, so one whose end is missing gives what it has."""

from collections.abc import Iterator
from contextlib import suppress
from io import BufferedReader
from typing import TypeVar

from elometer.io import limits
from elometer.io.packing import DamagedError, ExpansionLimit, Intact, TooLargeError, as_file, unpack
from elometer.notes import Note

STARTS = (b"PK\x03\x04", b"PK\x05\x06")
_STEP = 4096  # bytes; `ExpansionLimit` goes by how far the file has been read

Item = TypeVar("Item")


def members(file: BufferedReader) -> Iterator[tuple[str, Iterator[bytes]]]:
    """Each name with its chunks, which are good until the next is taken. Both may raise `DamagedError`."""
    from stream_unzip import stream_unzip

    file.seek(0)
    expansion = ExpansionLimit(file.tell)
    for number, (name, _, chunks) in enumerate(_explained(stream_unzip(iter(lambda: file.read(_STEP), b"")))):
        if number == limits.MEMBERS:
            raise TooLargeError(Note("io.too-many-members", limit=limits.MEMBERS))
        member = Intact(_explained(chunks))
        yield _name(name), expansion.watch(_unpacked(member))
        if member.damage and member.damage.note.kind == "io.zip-cut":
            return
        for _ in expansion.watch(_explained(chunks)):  # the next file begins where this one ends
            pass


def _name(raw: bytes) -> str:
    with suppress(UnicodeDecodeError):
        return raw.decode()
    return raw.decode("cp437")


def _unpacked(member: Intact) -> Iterator[bytes]:
    yield from unpack(as_file(member))
    if member.damage:
        raise member.damage


def _explained(items: Iterator[Item]) -> Iterator[Item]:
    """The library's errors have no text."""
    import stream_unzip

    kinds = {
        stream_unzip.TruncatedDataError: "io.zip-cut",
        stream_unzip.PasswordError: "io.zip-locked",
        stream_unzip.NotStreamUnzippable: "io.zip-without-sizes",
        stream_unzip.UnsupportedFeatureError: "io.zip-method",
    }
    try:
        for item in items:  # noqa: UP028 - `yield from` would close a member that is only partly read
            yield item
    except Exception as error:  # its decoders raise errors of their own
        kind = next((kinds[cause] for cause in kinds if isinstance(error, cause)), "io.zip-damaged")
        raise DamagedError(Note(kind)) from None
