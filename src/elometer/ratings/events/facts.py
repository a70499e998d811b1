"""Reads the facts about a player, however a file spells them."""

import re
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import TypeVar

from elometer.errors import InputError
from elometer.notes import Note
from elometer.options.values import number
from elometer.ratings import limits
from elometer.ratings.events import dates
from elometer.ratings.events.model import Entrant
from elometer.ratings.norms import federations
from elometer.ratings.norms.requirements import TITLE_HOLDERS
from elometer.ratings.rounding import exact
from elometer.scales.scale import RATINGS

Fact = TypeVar("Fact")
_BLANK = frozenset({"", "-", "--", "–", "?", "n/a", "na", "none", "null", "nan", "unknown", "#n/a"})
_OLD_TITLES = {"g": "GM", "m": "IM", "i": "I", "f": "FM", "c": "CM"}
_ROMANCE_TITLES = {"MI": "IM", "MF": "FM", "MC": "CM", "GMF": "WGM", "MIF": "WIM", "MFF": "WFM", "MCF": "WCM"}
TITLES = (*TITLE_HOLDERS, "CM", "WCM")
_SEXES = {
    **dict.fromkeys(("m", "male", "man", "h"), "m"),
    **dict.fromkeys(("w", "f", "female", "woman"), "w"),
    **dict.fromkeys(("u", "x", "d", "n", "o", "0", "other"), None),
}
_PROVISIONAL = re.compile(r"(?<=\d) ?(?:\(?[pP/]|\() ?(\d{1,2})\)?$")


def title(text: str) -> str:
    """Old files write `g`, `m`, `f` and `c`, with `w` before or `f` after for women. `MF` in capitals is FM."""
    if romance := _ROMANCE_TITLES.get(text):
        return romance
    code = text.lower().replace(".", "")
    if old := re.fullmatch(r"w([gmfc])|([gmfc])f", code):
        return "W" + _OLD_TITLES[old[1] or old[2]]
    return _OLD_TITLES.get(code) or _ROMANCE_TITLES.get(code.upper(), code.upper())


def is_unrated(text: str) -> bool:
    return text.lower().rstrip(".") in ("unrated", "unrat", "unr", "ur", "nr", "nc", "new")


def _before_event(rating: str) -> str:
    return re.split("->|→|=>", rating)[0].strip()


def rating(text: str) -> int | None:
    """Spreadsheets add separators: `2,400`, `2 400`, `2400.00`. Of `1500->1520` it is the first."""
    if is_unrated(text := _PROVISIONAL.sub("", _before_event(text))):
        return None
    match = re.fullmatch(r"(\d)?[.,\s'’]?(\d{3})(?:[.,]0+)?(?:\?|\*|\s?[pP]\d*|\s?[FNE])?|0+(?:[.,]0+)?", text)
    value = int((match[1] or "") + (match[2] or "0")) if match else -1
    if value and not RATINGS[0] <= value <= RATINGS[1]:
        raise InputError(Note("events.no-rating", text=text[:30]))
    return value or None


def whole(text: str) -> int:
    if match := re.fullmatch(r"#?(\d{1,9})(?:[.,]0*)?", re.sub(r"(?<=\d)[,\s'](?=\d{3}\b)", "", text)):
        return int(match[1])
    raise InputError(Note("events.no-whole-number", text=text[:30]))


def points(text: str) -> Fraction:
    """Also as `2.5/3`, out of so many games."""
    value = number(text) or number(re.sub(r" ?/ ?\d+$", "", text))
    if value is None or value < 0:
        raise InputError(Note("events.no-points", text=text[:30]))
    return exact(value)


def _k(text: str) -> Fraction | None:
    value = number(text)
    if value is None or not 0 <= value <= limits.MOST_K:
        raise InputError(Note("events.no-k", text=text[:30]))
    return exact(value) or None  # lists print 0 for the unrated


def _sex(text: str) -> str | None:
    if text.lower() not in _SEXES:
        raise InputError(Note("events.no-sex", text=text[:30]))
    return _SEXES[text.lower()]


def _birth_year(text: str) -> int | None:
    if year := re.search(r"\b(?:18|19|20)\d\d\b", re.sub(r"^(\d)[.,\s](\d{3})$", r"\1\2", text)):
        return int(year[0])
    if re.fullmatch(r"(19|20)\d\d[01]\d[0-3]\d", text):
        return int(text[:4])
    if (short := re.fullmatch(r"(?:\d\d?\W?[^\W\d]{3,}\W{0,2})?(\d\d)[ /]*", text)) and text != "00":  # 13-Jan-77
        return dates.full_year(int(short[1]))
    if re.search("[1-9]", text):
        raise InputError(Note("events.no-year", text=text[:30]))
    return None


def fide_id(text: str) -> str | None:
    digits = re.sub(r"[.,]0{1,2}$|[\s,.']", "", text).lstrip("0")
    return digits if digits.isdecimal() else None  # programs write 0 or -1 for none


READERS: dict[str, Callable[[str], object]] = {
    "rating": rating,
    "title": title,
    "federation": federations.spelt,
    "sex": _sex,
    "birth_year": _birth_year,
    "fide_id": fide_id,
    "k": _k,
    "peak": rating,
    "games_played": whole,
    "floor": rating,
    "stated_points": points,
}


def is_blank(text: str) -> bool:
    return text.strip().lower() in _BLANK


def read(reader: Callable[[str], Fact], text: str, place: str, column: str) -> Fact:
    """Its error names the cell."""
    try:
        if re.fullmatch(r"\d[.,]?\d*[Ee]\+?\d+", text.strip()):
            raise InputError(Note("events.lost-digits", text=text[:30]))
        return reader(text.strip())
    except InputError as error:
        raise InputError(Note("events.in-cell", place=place, column=column, cause=error.note)) from None


def fill(entrant: Entrant, cells: Mapping[str, str], place: str) -> None:
    """Set the facts that the cells give. A blank cell changes nothing, but `-` or `none` clears a title."""
    for name, text in cells.items():
        if name in READERS and not is_blank(text):
            setattr(entrant, name, read(READERS[name], text, place, name.replace("_", " ")))
        elif name == "title" and text.strip().lower() in ("-", "none"):
            entrant.title = ""
    if entrant.sex == "m" and cells.get("title", "").strip().lower() == "mf":
        entrant.title = "FM"
    if (earlier := _PROVISIONAL.search(_before_event(cells.get("rating", "")))) and not cells.get("games_played"):
        entrant.games_played = int(earlier[1])
