"""Reads the values of tags, in the spellings that files really have."""

import datetime
import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache

from elometer.games.pgn.tokens import RESULT

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_FORFEITS = {"+/-": "1-0", "+-": "1-0", "+--": "1-0", "+:-": "1-0", "-/+": "0-1", "-+": "0-1", "--+": "0-1"}
_RESULT_WORDS = {**_FORFEITS, "-:+": "0-1", "=": "1/2-1/2", "=-=": "1/2-1/2", "draw": "1/2-1/2", "remis": "1/2-1/2"}
_STANDARD = frozenset({"", "standard", "chess", "normal", "classical", "standardchess", "fromposition", "setup"})
_UNRATED_EVENT = re.compile("casual|unrated", re.I)
_COMPUTER_EVENT = re.compile(r"(play )?(vs\.?|versus) (the )?(coach|computer|bots?)\b|computer opp", re.I)
_COMPUTER_LINK = re.compile(r"chess\.com/(analysis/)?game/(coach|computer|bot)/")
_CHESS960 = re.compile("(chess)?960|fischerandom|(fischerrandom|freestyle)(chess)?|frc|wildfr")


def name(value: str | None) -> str | None:
    return unicodedata.normalize("NFC", value) if value and value.strip("? ") else None


@lru_cache(4096)
def rating(value: str | None) -> int | None:
    text = re.sub(r"^([1-3])[,.'\s](?=\d{3}(?!\d))", r"\1", unicodedata.normalize("NFKC", value or ""))
    match = re.fullmatch(r"\(?(\d{1,4})(?:[.,]0+)?\)?\s*(?:\?|\*|[pP]\d*)?", text, re.ASCII)
    return int(match[1]) or None if match else None


@lru_cache(64)
def result(value: str | None) -> str | None:
    """`1-0`, `0-1` or `1/2-1/2`; None when the text gives no finished result."""
    text = (value or "").strip().lower()
    match = re.match(RESULT, re.sub(r"(?<=\d)f+", "", text))
    if match is None:
        return _RESULT_WORDS.get(text)
    return {"10": "1-0", "01": "0-1"}.get(re.sub(r"\.0|\D", "", match[0]), "1/2-1/2")


def date(tags: Mapping[str, str]) -> datetime.date | None:
    """From `Date`, or from `UTCDate` when `Date` says nothing."""
    stated = tags.get("date", "")
    return _date(stated if any(map(str.isdecimal, stated)) else tags.get("utcdate", ""))


@lru_cache(1 << 14)
def _date(text: str) -> datetime.date | None:
    text = re.sub(r"[T ]\d\d?:\d\d.*", "", text[:60])
    numbers = re.findall(r"[0-9]+", text)
    years = [number for number in numbers if len(number) == 4]
    named = [i for i, month in enumerate(_MONTHS, 1) if month in text.lower()]
    if re.fullmatch(r"[0-9]{8}", text):
        year, month, day = int(text[:4]), int(text[4:6]), int(text[6:])
    elif len(named) == 1 and len(years) == 1 and len(numbers) == 2:
        year, month, day = int(years[0]), named[0], int(numbers[numbers[0] == years[0]])
    elif len(numbers) != 3 or len(years) != 1:
        return None
    elif numbers[0] == years[0]:
        year, month, day = map(int, numbers)
    else:
        first, second, year = map(int, numbers)
        if first != second and max(first, second) <= 12:
            return None  # day and month could be either way round
        month, day = sorted((first, second))
    try:
        return datetime.date(year, month, day) if year >= 1000 else None
    except (ValueError, OverflowError):
        return None


def rules(tags: Mapping[str, str]) -> str:
    """`standard`, `chess960`, or the name of another variant as written."""
    return _rules(tags.get("variant", ""))


@lru_cache(64)
def _rules(stated: str) -> str:
    key = re.sub(r"[\W_]", "", stated.lower())
    return "standard" if key in _STANDARD else "chess960" if _CHESS960.fullmatch(key) else stated


def is_against_site(tags: Mapping[str, str]) -> bool:
    """Whether one side is Chess.com's coach or computer."""
    return bool(_COMPUTER_EVENT.match(tags.get("event", "")) or _COMPUTER_LINK.search(tags.get("link", "")))


def is_casual(tags: Mapping[str, str]) -> bool:
    """Also a game against Chess.com's coach or computer."""
    by_name = _UNRATED_EVENT.match(tags.get("event", "")) or is_against_site(tags)
    return bool(by_name) or tags.get("rated", "").lower() in ("false", "no", "0")
