"""Turns bytes into lines of text, whatever the encoding and the line ends."""

import codecs
import html
import json
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from io import BufferedReader, TextIOWrapper
from itertools import pairwise

from elometer.io import limits
from elometer.io.packing import CHUNK, as_file
from elometer.notes import Note

# Stands for what was dropped from a line that is too long. No real line is the same, as zeros are taken out.
OVERLONG = "\0"
OVERLONG_CAUSE = Note("io.overlong", limit=limits.LINE)

# Only words without a Latin letter tell the alphabet. Given a whole game, the library misreads `Määttä` and `Ігор`.
_OTHER_WORD = re.compile(rb"(?<![A-Za-z\xc0-\xff])[\xc0-\xff]{3,}(?![A-Za-z\xc0-\xff])")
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
_BOUNDARY = re.compile(r'\[Event ?"|<br|(1-0|0-1|1/2|\*)(?=\s{0,20}+(?:\[[A-Za-z]{1,20}+ ?"|1\. ?[a-hN]))')
_BOUNDARY_WIDTH = 50
_HTML_TAG = re.compile(r"<[/!]?[A-Za-z][^<>]*>")


def decode_lines(chunks: Iterable[bytes], lines_before: int = 0) -> Iterator[tuple[int, str]]:
    """Numbered lines without their ends. Each is decoded alone, as joined files may differ in encoding."""
    in_html = False
    for first, block in _blocks(TextIOWrapper(as_file(_without_wide(as_file(chunks))), "latin-1"), lines_before + 1):
        if block is None:
            yield first, OVERLONG
        elif not in_html and block.isascii() and not any(sign in block for sign in "<&\0\x1a"):
            yield from enumerate(block.split("\n"), first)
        else:
            for number, line in enumerate(map(_decode, block.split("\n")), first):
                in_html = in_html or (("<" in line or "&" in line) and _HTML_SIGN.search(line) is not None)
                if in_html:
                    for part in _HTML_BREAK.split(_HTML_NO_LETTER.sub("&amp;#", line)):
                        yield number, html.unescape(_HTML_TAG.sub("", _HTML_CELLS.sub(" ", part)))
                else:
                    yield number, line


def count_lines(text: bytes) -> int:
    """Their ends, as `decode_lines` counts them."""
    return text.count(b"\n") + (text.count(b"\r") - text.count(b"\r\n") if b"\r" in text else 0)


def may_be_html(text: bytes) -> bool:
    """From such a line on, `decode_lines` reads the rest of a file differently."""
    for sign in (b"<", b"&"):
        end = 0
        while (at := text.find(sign, end)) >= 0:
            end = text.find(b"\n", at) + 1 or len(text)
            lines = text[text.rfind(b"\n", 0, at) + 1 : end].splitlines()
            if any(_HTML_SIGN.search(_decode(line.decode("latin-1"))) for line in lines):
                return True
    return False


def unicode_form(head: bytes) -> str:
    """UTF-8, 16 or 32, by the byte order mark or the zeros of the first letter. Zeros before any letter are damage."""
    return "utf-8" if head.startswith(bytes(4)) else json.detect_encoding(head)


def _without_wide(file: BufferedReader) -> Iterator[bytes]:
    """UTF-16 and UTF-32 become UTF-8, up to where a file in another encoding was appended."""
    encoding, chunks = unicode_form(file.peek()), iter(lambda: file.read(CHUNK), b"")
    if not encoding.startswith("utf-8"):
        decoder = codecs.getincrementaldecoder(encoding)("replace")
        for chunk in chunks:
            joined = _NARROW_TAG.search(chunk)
            yield decoder.decode(chunk[: joined.start() if joined else None]).encode()
            if joined:
                yield chunk[joined.start() :]
                break
    yield from chunks


def _blocks(text: TextIOWrapper, number: int) -> Iterator[tuple[int, str | None]]:
    """Runs of lines, a character for each byte, with the number of the first. None is the dropped part of a line."""
    while block := text.read(CHUNK):
        lines, has_lines, last = block.rpartition("\n")
        last += text.readline(limits.LINE + 1 - len(last))
        if has_lines:
            yield number, lines
            number += lines.count("\n") + 1
        if len(line := last.removesuffix("\n")) > limits.LINE:
            yield from ((number, piece) for piece in _divide(last, text))
        elif last:
            yield number, line
        number += 1


def _divide(rest: str, text: TextIOWrapper) -> Iterator[str | None]:
    """A line that is past the limit, and starts with `rest`, game by game. It is never held whole."""
    dropping, is_whole = False, False
    while not is_whole:
        more = text.readline(limits.LINE)
        rest, is_whole = rest + more.removesuffix("\n"), not more or more.endswith("\n")
        cuts = [0, *(found.end() if found[1] else found.start() for found in _BOUNDARY.finditer(rest, 1))]
        is_overlong = len(rest) - cuts[-1] > limits.LINE + _BOUNDARY_WIDTH
        for start, end in list(pairwise([*cuts, len(rest)] if is_whole or is_overlong else cuts))[dropping:]:
            yield rest[start : min(end, start + limits.LINE)]
            if end - start > limits.LINE:
                yield None
        dropping = is_overlong or (dropping and len(cuts) == 1)
        rest = rest[-_BOUNDARY_WIDTH if is_overlong else cuts[-1] :]


def _decode(line: str) -> str:
    if line.isascii() and "\0" not in line and "\x1a" not in line:
        return line
    raw = line.encode("latin-1").removeprefix(codecs.BOM_UTF16_LE).removeprefix(codecs.BOM_UTF16_BE)  # from a shell
    try:
        line = raw.decode()
    except UnicodeDecodeError:
        raw = raw.removeprefix(codecs.BOM_UTF8)
        line = raw.decode(_code_page(b" ".join(_OTHER_WORD.findall(raw))[:60]), "replace")
    return _INVISIBLE.sub("", line)


@lru_cache(4096)
def _code_page(words: bytes) -> str:
    from charset_normalizer import from_bytes

    best = from_bytes(words, cp_isolation=["cp1252", "cp1251"]).best()
    return best.encoding if words and best else "cp1252"
