"""Says what a file without games seems to be."""

import re

from elometer.io.decoding import unicode_form
from elometer.notes import Note

_MAGIC = (
    (b"\x89PNG", "png"),
    (b"\xff\xd8\xff", "jpeg"),
    (b"GIF8", "gif"),
    (b"%PDF", "pdf"),
    (b"{\\rtf", "rtf"),
    (b"\xd0\xcf\x11\xe0", "office"),
    (b"PK\x03\x04", "zip"),
    (b"Rar!", "rar"),
    (b"7z\xbc\xaf", "7z"),
    (b"SQLite format", "sqlite"),
    (b"\x7fELF", "program"),
)
_TEXTS = (
    (r"(?i)<(!doctype html|html|head|body)\b", "html"),
    (r"\A\s*<\?xml", "xml"),
    (r'\A\s*(\[\s*)?\{\s*"', "json"),
    (r"(?m)^(012 |001 +\d+ )", "trf"),
    (r"\A\s*([1-8pnbrqkPNBRQK]+/){7}", "fen"),
    (r"\A\s*https?://\S+\s*\Z", "link"),
    (r"\A([^\n,;\t]*[,;\t]){2,}[^\n]*\n([^\n,;\t]*[,;\t]){2,}", "csv"),
)


def foreign_format(head: bytes) -> str | None:
    """The short name of a binary format that is not worth searching for games."""
    return next((name for magic, name in _MAGIC if head.startswith(magic)), None)


def describe(head: bytes) -> Note:
    """What a file is that starts with these bytes and holds no game."""
    text = head[:4096].decode(unicode_form(head), "replace").lstrip("\ufeff")
    if not text.strip():
        return Note("io.empty")
    of_text = "binary" if "\0" in text else next((name for pattern, name in _TEXTS if re.search(pattern, text)), "text")
    return Note(f"io.seems-{foreign_format(head) or of_text}", start=text.strip().splitlines()[0][:40])
