"""Dates whose order, or century, only the other dates of the file can tell."""

import datetime
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress

from elometer.games import tags

_NUMBERS = re.compile(r"\s*(\d{1,4}) ?([/.-]) ?(\d\d?) ?[/.-] ?(\d{1,4})\s*")
_ORDERS = ("%y %m %d", "%d %m %y", "%m %d %y")


def full_year(year: int) -> int:
    """The latest with these two digits that is not in the future."""
    now = datetime.date.today().year
    return now - (now - year) % 100


def birth_dates(texts: Sequence[str], year_first: bool | None = None) -> list[str]:
    """With the year in full for each date like `77/01/13`, if one of them, or `year_first`, shows where it stands."""
    short = {
        text: match
        for text in texts
        if (match := _NUMBERS.fullmatch(text)) and len(match[1]) < 3 and len(match[4]) < 3 and text.strip("0/.- ")
    }
    ends = {end for match in short.values() for end in (1, 4) if not 0 < int(match[end]) <= 31 and int(match[end])}
    if not ends and year_first:
        ends = {4 if any(match[2] == "." for match in short.values()) else 1}
    if len(ends) != 1:
        return list(texts)
    return [str(full_year(int(short[text][min(ends)]))) if text in short else text for text in texts]


def first_day(start: str, end: str, rounds: Sequence[str]) -> datetime.date | None:
    """Read in the order that makes the event shortest. The dates of the rounds should have the year first."""
    start = re.split(r"(?<=\d\d) (?:[-–]|to|bis) (?=\d+[/.-])", start[:100])[0]
    if plain := tags.date({"date": start}):
        return plain
    if not (written := _NUMBERS.fullmatch(start)):
        return first_day(rounds[0], end, rounds) if rounds and _NUMBERS.fullmatch(rounds[0]) else None
    spans: dict[datetime.date, int] = {}
    for order in _ORDERS:
        if day := _read(start, order):
            for round_order in (order, _ORDERS[0]):
                last = _read(end, order) or tags.date({"date": end}) or (None if _NUMBERS.fullmatch(end) else day)
                days = [found or datetime.date.max for found in (last, *(_read(text, round_order) for text in rounds))]
                spans[day] = min(spans.get(day, 10**7), max(abs(other - day).days for other in days))
    best = [day for day, span in spans.items() if span == min(spans.values())]
    if len(best) > 1:
        best = [day for day in best if day <= datetime.date.today()]
    usual = _read(start, _ORDERS[1]) if written[2] == "." else _read(start, _ORDERS[0]) if rounds else None
    return best[0] if len(best) == 1 else usual if usual in best else None


def days_in(column: Iterable[str]) -> dict[str, datetime.date]:
    """The days of a column's cells, all read in the one order that suits most of them and keeps them closest."""
    texts = {text: re.sub(r"[T ]\d\d?:\d\d.*", "", text[:60]) for text in set(column)}
    readings = [{text: day for text, bare in texts.items() if (day := _read(bare, order))} for order in _ORDERS]

    def fit(days: dict[str, datetime.date]) -> tuple[int, int]:
        return len(days), (min(days.values()) - max(days.values())).days if days else 0

    best = [days for days in readings if fit(days) == max(map(fit, readings))]
    if readings[1] in best and all("." in text for text in readings[1]):
        best = [readings[1]]
    plain = {text: day for text in texts if (day := tags.date({"date": text}) or _from_serial(text))}
    return best[0] | plain if all(days == best[0] for days in best) else plain


def _from_serial(text: str) -> datetime.date | None:
    """A spreadsheet's count of days, from a cell that has lost its format."""
    match = re.fullmatch(r"([2-5][0-9]{4})(?:[.,][0-9]+)?", text)
    return datetime.date(1899, 12, 30) + datetime.timedelta(int(match[1])) if match else None


def _read(text: str, order: str) -> datetime.date | None:
    if match := _NUMBERS.fullmatch(text):
        for form in (order, order.replace("y", "Y")):
            with suppress(ValueError):
                return datetime.datetime.strptime(f"{match[1]} {match[3]} {match[4]}", form).date()
    return None
