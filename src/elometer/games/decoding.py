"""Turns bytes into lines of text, whatever the encoding and the line ends."""

import codecs
import html
import re
from collections.abc import Iterable, Iterator
from itertools import chain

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
    number = 0
    for raws in _split(_narrow(iter(chunks))):
        block = b"\n".join(raws)
        if not in_html and block.isascii() and not any(sign in block for sign in b"<&\0\x1a"):
            yield from enumerate(block.decode("ascii").split("\n"), number + 1)
            number += len(raws)
            continue
        for raw in raws:
            number, line = number + 1, _decode(raw)
            if not in_html and ("<" in line or "&" in line):
                in_html = _HTML_SIGN.search(line) is not None
            if in_html:
                for part in _HTML_BREAK.split(line):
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


def _split(chunks: Iterable[bytes]) -> Iterator[list[bytes]]:
    pending: list[bytes] = []
    after_cr = False
    for chunk in filter(None, chunks):
        lines = chunk[after_cr and chunk.startswith(b"\n") :].splitlines()
        after_cr = chunk.endswith(b"\r")
        rest = None if chunk.endswith((b"\n", b"\r")) else lines.pop()
        if lines:
            lines[0] = b"".join([*pending, lines[0]])
            pending.clear()
            yield lines
        if rest is not None:
            pending.append(rest)
    if pending:
        yield [b"".join(pending)]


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
