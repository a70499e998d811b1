"""Reads games and opponents as they are typed: `1800:1`, `1900:dx3`, `2476x9`."""

import re
from collections.abc import Iterable
from fractions import Fraction

from elometer.errors import UsageError
from elometer.notes import Note
from elometer.options import values
from elometer.options.values import Number, number
from elometer.ratings import limits
from elometer.ratings.rounding import HALF
from elometer.ratings.systems.changes import Result
from elometer.ratings.systems.dispatch import EventResults

_WORDS: dict[str, Number] = {"w": 1, "win": 1, "d": HALF, "draw": HALF, "=": HALF, "l": 0, "loss": 0}
# No rating has one digit, so 1,650 is 1650, also in a list. After `:` or `x`, a digit may be a result or a count.
_THOUSANDS = re.compile(
    r"(?:(?<![\w.,:×*/-])|(?<=\d{3},))([1-9])[,. '’\xa0\u202f](?=\d{3}(?!\d))|(?<=[x×*])([1-9]|10)[,.'’](?=000(?!\d))"
)
_TIMES = r"(?:[x×*](\d{1,12}|\d[,.'’]\d{3}))?"
GAME = re.compile(rf"([^:/]+)(?:/([^:]+))?:([^x×*]+){_TIMES}", re.IGNORECASE)
_OPPONENT = re.compile(rf"([^x×*]+){_TIMES}", re.IGNORECASE)


def rating(text: str) -> Number:
    value = values.large_number(text, dots=text.strip()[1:2] == ".")
    if value is None:
        raise UsageError(Note("ratings.no-rating", text=text[:30]))
    limits.rating(value)
    return value


def game_score(text: str) -> Fraction:
    value = _WORDS.get(text.strip().lower(), number(text))
    if value not in (0, HALF, 1):
        raise UsageError(Note("ratings.no-result", text=text[:30]))
    return Fraction(value or 0)


def typed_games(words: Iterable[str]) -> list[EventResults]:
    """Games, of which `@`, `@RATING` or `@RATING,DATE` starts a new event."""
    events: list[EventResults] = []
    results: list[Result] = []
    listed, start, total = None, None, 0
    for word in (*_ungrouped(words).split(), "@"):
        if word.startswith("@"):
            events += [EventResults(results, listed, start)] * bool(results)
            text, _, date = word[1:].partition(",")
            listed = limits.whole_rating(rating(text)) if text else None
            results, start = [], values.day(date) if date else None
        elif (match := GAME.fullmatch(word.rstrip(",;"))) and (deviation := number(match[2] or "0")) is not None:
            values.within(deviation, 0, 500, kind="ratings.deviation-range")
            total += (times := repeats(match[4], total))
            results += [Result(rating(match[1]), game_score(match[3]), float(deviation) if match[2] else None)] * times
        else:
            raise UsageError(Note("ratings.no-game", text=word[:40]))
    return events


def opponents(words: Iterable[str]) -> list[Number]:
    found: list[Number] = []
    for word in re.sub(r";|,(?=\d{3}|\s|$)", " ", _ungrouped(words)).split():
        match = _OPPONENT.fullmatch(word)
        if match is None:
            raise UsageError(Note("ratings.no-opponent", text=word[:40]))
        found += [rating(match[1])] * repeats(match[2], len(found))
    return found


def _ungrouped(words: Iterable[str]) -> str:
    return _THOUSANDS.sub(r"\1\2", " ".join(words))


def split(words: Iterable[str]) -> list[str]:
    return " ".join(words).split()


def repeats(text: str | None, so_far: int) -> int:
    times = values.whole(text or 1)
    values.within(times, 1, limits.MOST_GAMES, kind="ratings.repeats-range")
    limits.games(so_far + times, limits.MOST_GAMES)
    return times
