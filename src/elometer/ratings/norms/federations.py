"""Federations' codes. A wrong one turns compatriots into foreigners, and so can make a norm or break it."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path

from elometer.errors import UsageError
from elometer.notes import Note

NONE = "NON"  # FIDE's code for a player without a federation


@cache
def _codes() -> dict[str, str]:
    """Each line of the list has a code, and then its names and other codes."""
    lines = Path(__file__).with_name("federations.txt").read_text(encoding="utf-8").splitlines()
    return {_key(name): line[:3] for line in lines for name in (line[:3], *line[4:].split(";"))}


def _key(text: str) -> str:
    words = re.findall("[a-z0-9]+", unicodedata.normalize("NFKD", text.casefold()).encode("ascii", "ignore").decode())
    return "".join("saint" if word == "st" else word for word in words if word not in ("and", "the"))


@lru_cache(1024)
def code_of(text: str) -> str | None:
    """FIDE's code for a code or a country's name. None if it is neither."""
    return text.upper() if text.upper() in _codes().values() else _codes().get(_key(text[:60]) or "?")


def spelt(text: str) -> str:
    return code_of(text) or text.upper()


def read(text: str, field: str | None = None) -> str:
    if not re.fullmatch("[A-Z]{3}", code := spelt(text)):
        raise UsageError(Note("norms.no-federation", field, text=text[:20]))
    return code


def warnings_about(code: str | None, field: str) -> list[Note]:
    """Warnings about the code in an option."""
    return [note.about(field) for note in doubts([code and read(code, field)])]


def doubts(codes: Iterable[str | None]) -> list[Note]:
    return [Note("norms.unknown-federation", code=code) for code in dict.fromkeys(codes) if code and not code_of(code)]
