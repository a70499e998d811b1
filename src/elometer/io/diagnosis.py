"""Says what a file without games seems to be."""

import re

from elometer.io.decoding import wide_encoding

_MAGIC = (
    (b"\x89PNG", "a PNG picture (PGN is a text format)"),
    (b"\xff\xd8\xff", "a JPEG picture"),
    (b"GIF8", "a GIF picture"),
    (b"%PDF", "a PDF document"),
    (b"{\\rtf", "a rich-text document; save it as plain text"),
    (b"\xd0\xcf\x11\xe0", "an office document; save it as plain text"),
    (b"PK\x03\x04", "an archive inside an archive; unpack it first"),
    (b"Rar!", "a RAR archive; unpack it first"),
    (b"7z\xbc\xaf", "a 7-Zip archive; unpack it first"),
    (b"SQLite format", "an SQLite database"),
    (b"\x7fELF", "a program"),
)
_TEXTS = (
    (r"(?i)<(!doctype html|html|head|body)\b", "a web page, perhaps an error page saved in place of the download"),
    (r"\A\s*<\?xml", "an XML document"),
    (r'\A\s*(\[\s*)?\{\s*"', "JSON; export the games as PGN instead"),
    (r"(?m)^(012 |001 +\d+ )", "a tournament report (TRF), which has no moves"),
    (r"\A\s*([1-8pnbrqkPNBRQK]+/){7}", "a position (FEN), not a game"),
    (r"\A\s*https?://\S+\s*\Z", "a link; download the games as PGN and give that file"),
    (r"\A([^\n,;\t]*[,;\t]){2,}[^\n]*\n([^\n,;\t]*[,;\t]){2,}", "a table (CSV)"),
)


def foreign_format(head: bytes) -> str | None:
    """The name of a binary format that is not worth searching for games."""
    return next((name for magic, name in _MAGIC if head.startswith(magic)), None)


def describe(head: bytes) -> str:
    """A phrase for a file that starts with these bytes and holds no game."""
    text = head[:4096].decode(wide_encoding(head) or "utf-8", "replace").lstrip("\ufeff")
    if not text.strip():
        return "it is empty"
    kind = foreign_format(head)
    if kind is None and "\0" in text:
        kind = "binary data, such as a ChessBase or Scid database; export the games as PGN"
    if kind is None:
        kind = next((name for pattern, name in _TEXTS if re.search(pattern, text)), None)
    first_line = text.strip().splitlines()[0][:40]
    return f"it seems to be {kind or f'ordinary text, starting {first_line!r}'}"
