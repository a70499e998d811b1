"""Turns bytes into lines of text, whatever the encoding and the line ends."""

import codecs
import html
import re
from collections.abc import Iterable, Iterator
from itertools import chain

from elometer.io import limits

# Stands for what was dropped from a line that is too long. No real line is the same, as zeros are taken out.
OVERLONG = "\0"
OVERLONG_CAUSE = f"the line is longer than {limits.LINE:,} bytes, which is the limit"

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_WINDOWS_1252 = {byte: bytes([byte]).decode("cp1252", "ignore") or "\ufffd" for byte in range(0x80, 0xA0)}
_CYRILLIC_WORD = re.compile(rb"(?<![A-Za-z])[\xc0-\xff]{4}")  # no western word starts with four accents
_INVISIBLE = re.compile("[\ufeff\u200b\u2060\xad\0\x1a]")
_HTML_SIGN = re.compile(
    r"^\s*<(?:!doctype|html|head|body|meta|div|pre|p|code|textarea|span)\b|<br ?/?>\s*$|\]<br"
    r"|^\s*\[\w+ &(?:quot|#34|#x22);|&nbsp;",
    re.IGNORECASE,
)
_HTML_BREAK = re.compile(r"<(?:br|/?p|/?div|/?pre|/?li|/?tr|/?h\d)\b[^<>]*>", re.IGNORECASE)
_HTML_CELLS = re.compile(r"</(?:td|th|span|a|move)>\s*<(?:td|th|span|a|move)\b[^<>]*>", re.IGNORECASE)
_NARROW_TAG = re.compile(rb'(?:\xef\xbb\xbf)?\[[A-Za-z]{3,20} "')
_HTML_NO_LETTER = re.compile(r"&#(?=[0-9]{20})")  # too long a number for `unescape`
# A long line is divided before a game's first tag or a line break in HTML, or after a result that a game follows.
_BOUNDARY = re.compile(rb'\[Event ?"|<br|(1-0|0-1|1/2|\*)(?=\s{0,20}+(?:\[[A-Za-z]{1,20}+ ?"|1\. ?[a-hN]))')
_BOUNDARY_WIDTH = 50
_HTML_TAG = re.compile(r"<[/!]?[A-Za-z][^<>]*>")


def wide_encoding(head: bytes) -> str | None:
    """The UTF-16 or UTF-32 form of a file that starts with these bytes, with or without a byte order mark."""
    for mark, encoding in _MARKS:
        if head.startswith(mark):
            return encoding
    even, odd = head[0:400:2], head[1:400:2]
    for zeros, letters, encoding in ((odd, even, "utf-16-le"), (even, odd, "utf-16-be")):
        if zeros.count(0) > 0.7 * len(zeros) and not letters.count(0):
            return encoding
    return None


def decode_lines(chunks: Iterable[bytes]) -> Iterator[tuple[int, str]]:
    """Numbered lines without their ends. Each is decoded alone, as joined files may differ in encoding."""
    in_html = False
    for first, raws in _split(_narrow(iter(chunks))):
        if raws is None:
            yield first, OVERLONG
            continue
        block = b"\n".join(raws)
        if not in_html and block.isascii() and not any(sign in block for sign in b"<&\0\x1a"):
            yield from enumerate(block.decode("ascii").split("\n"), first)
            continue
        for number, line in enumerate(map(_decode, raws), first):
            if not in_html and ("<" in line or "&" in line):
                in_html = _HTML_SIGN.search(line) is not None
            if in_html:
                for part in _HTML_BREAK.split(_HTML_NO_LETTER.sub("&amp;#", line)):
                    yield number, html.unescape(_HTML_TAG.sub("", _HTML_CELLS.sub(" ", part)))
            else:
                yield number, line


def _narrow(chunks: Iterator[bytes]) -> Iterator[bytes]:
    head = b""
    while len(head) < 4 and (chunk := next(chunks, None)) is not None:
        head += chunk
    encoding = wide_encoding(head)
    chunks = chain([head], chunks)
    if encoding is not None:
        decoder = codecs.getincrementaldecoder(encoding)("replace")
        for chunk in chunks:
            joined = _NARROW_TAG.search(chunk)  # a narrow file was appended
            yield decoder.decode(chunk[: joined.start() if joined else None]).encode()
            if joined:
                yield chunk[joined.start() :]
                break
    yield from chunks


def _split(chunks: Iterable[bytes]) -> Iterator[tuple[int, list[bytes] | None]]:
    """Runs of lines, each with the number of its first. None is the dropped part of a line."""
    number, open_line, after_cr = 1, _OpenLine(), False
    for whole in chunks:
        for at in range(0, len(whole), limits.LINE):
            chunk = whole[at : at + limits.LINE]
            lines = chunk[after_cr and chunk.startswith(b"\n") :].splitlines()
            after_cr = chunk.endswith(b"\r")
            rest = b"" if chunk.endswith((b"\n", b"\r")) else lines.pop()
            if lines:
                yield from ((number, piece) for piece in open_line.add(lines[0], is_last=True))
                if len(lines) > 1:
                    yield number + 1, lines[1:]
                number, open_line = number + len(lines), _OpenLine()
            yield from ((number, piece) for piece in open_line.add(rest, is_last=False))
    if open_line.text:
        yield from ((number, piece) for piece in open_line.add(b"", is_last=True))


class _OpenLine:
    """A line whose end has not come yet. Past the limit it is passed on game by game, and never held whole."""

    def __init__(self) -> None:
        self.text = bytearray()
        self._is_long = self._dropping = False
        self._searched = 1  # a piece is never empty

    def add(self, more: bytes, is_last: bool) -> Iterator[list[bytes] | None]:
        self.text += more
        self._is_long |= len(self.text) > limits.LINE
        if self._is_long:
            while found := _BOUNDARY.search(self.text, self._searched):
                yield from self._take(found.end() if found[1] else found.start())
                self._dropping = False
            self._searched = max(1, len(self.text) - _BOUNDARY_WIDTH)
            if self._searched - 1 > limits.LINE:
                yield from self._take(self._searched - 1)
                self._dropping = True
        if is_last:
            yield from self._take(len(self.text))

    def _take(self, length: int) -> Iterator[list[bytes] | None]:
        if not self._dropping:
            yield [bytes(self.text[: min(length, limits.LINE)])]
            if length > limits.LINE:
                yield None
        del self.text[:length]
        self._searched = 1


def _decode(raw: bytes) -> str:
    if raw.isascii() and b"\0" not in raw and b"\x1a" not in raw:
        return raw.decode("ascii")
    raw = raw.removeprefix(codecs.BOM_UTF16_LE).removeprefix(codecs.BOM_UTF16_BE)  # UTF-16 appended by a shell
    try:
        line = raw.decode()
    except UnicodeDecodeError:
        raw = raw.removeprefix(codecs.BOM_UTF8)
        line = raw.decode("cp1251", "replace") if _CYRILLIC_WORD.search(raw) else raw.decode("latin-1")
        line = line.translate(_WINDOWS_1252)
    return _INVISIBLE.sub("", line)
