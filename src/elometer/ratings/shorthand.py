"""Reads games and opponents as they are typed: `1800:1`, `1900:dx3`, `2476x9`."""

import datetime
import re
from collections.abc import Iterable
from fractions import Fraction
from typing import Any

from elometer.errors import UsageError
from elometer.options.values import Number, number
from elometer.ratings import limits
from elometer.ratings.norms import federations
from elometer.ratings.norms.conditions import Kind, Person, Round
from elometer.ratings.norms.requirements import TITLE_HOLDERS
from elometer.ratings.rounding import HALF
from elometer.ratings.systems.changes import Change, Result
from elometer.ratings.systems.dispatch import EventResults, Rules, rate

_WORDS: dict[str, Number] = {"w": 1, "win": 1, "d": HALF, "draw": HALF, "=": HALF, "l": 0, "loss": 0}
_TITLES = (*TITLE_HOLDERS, "CM", "WCM", "NM")
_UNPLAYED: dict[str, tuple[Kind, Fraction]] = {
    "+": ("forfeit-win", Fraction(1)),
    "-": ("forfeit-loss", Fraction(0)),
    "?": ("pending", Fraction(0)),
}
_THOUSANDS = re.compile(r"(?<![\w.,×*])(\d)[,.](?=\d{3}(?!\d))")  # no rating has one digit, so 1,650 is 1650
_TIMES = r"(?:[x×*](\d{1,12}))?"
_GAME = re.compile(rf"([^:/]+)(?:/([^:]+))?:([^x×*]+){_TIMES}", re.IGNORECASE)
_OPPONENT = re.compile(rf"([^x×*]+){_TIMES}", re.IGNORECASE)


def amount(text: str, name: str) -> Number:
    value = number(text)
    if value is None:
        raise UsageError(f"{name} must be a number, not {text[:30]!r}")
    return value


def rating(text: str) -> Number:
    value = amount(_THOUSANDS.sub(r"\1", text), "a rating")
    limits.rating(value)
    return value


def game_score(text: str) -> Fraction:
    value = _WORDS.get(text.strip().lower(), number(text))
    if value not in (0, HALF, 1):
        raise UsageError(f"a result is 1, 0.5 or 0 (or w, d, l), not {text[:30]!r}")
    return Fraction(value or 0)


def day(text: str) -> datetime.date:
    try:
        return datetime.date.fromisoformat(text)
    except ValueError:
        raise UsageError(f"a date is written YYYY-MM-DD, which {text[:30]!r} is not, or no such day exists") from None


def spells(words: Iterable[str]) -> list[EventResults]:
    """Games, of which `@`, `@RATING` or `@RATING,DATE` starts a new event."""
    found: list[EventResults] = []
    results: list[Result] = []
    own, start, total = None, None, 0
    for word in (*_split(words), "@"):
        if word.startswith("@"):
            found += [EventResults(results, own, start)] * bool(results)
            text, _, date = word[1:].partition(",")
            results, own, start = [], limits.whole_rating(rating(text)) if text else None, day(date) if date else None
        elif match := _GAME.fullmatch(word.rstrip(",;")):
            deviation = None if match[2] is None else float(amount(match[2], "a deviation"))
            limits.within("a deviation", deviation or 0, 0, 500)
            total += (times := _times(match[4], total))
            results += [Result(rating(match[1]), game_score(match[3]), deviation)] * times
        else:
            raise UsageError(f"{word[:40]!r} is not a game; write OPPONENT:RESULT, such as 1800:1 or 1900:0.5x3")
    return found


def calc(rating: Number | None, games: str | Iterable[str], **rules: Any) -> Change:
    """The change from games written as for `elometer calc`, whose flags are the keywords. None is unrated.

    >>> calc(1600, "1800:1", k=20).new_rating
    1615
    """
    return rate(rating, spells([games] if isinstance(games, str) else games), Rules(**rules))


def opponents(words: Iterable[str]) -> list[Number]:
    found: list[Number] = []
    for word in _split(re.sub(r"[,;](?=\d{3}|\s|$)", " ", _THOUSANDS.sub(r"\1", word)) for word in words):
        match = _OPPONENT.fullmatch(word)
        if match is None:
            raise UsageError(f"{word[:40]!r} is not an opponent; write a rating, such as 2476 or 2476x9")
        found += [rating(match[1])] * _times(match[2], len(found))
    return found


def norm_rounds(words: Iterable[str]) -> tuple[Round, ...]:
    """`RATING[/TITLE][/FEDERATION]:RESULT`, `bye` or `bye:0.5`. A rating of 0 is unrated.

    The result `+` or `-` is a forfeit, and `?` a game that is still to be played.
    """
    rounds: list[Round] = []
    for word in _split(words):
        match = _GAME.fullmatch("bye:1" if word.lower() == "bye" else word)
        if match is None:
            raise UsageError(
                f"{word[:40]!r} is not a game; write RATING/TITLE/FEDERATION:RESULT, such as 2450/GM/GER:1"
            )
        labels = (match[2] or "").upper().split("/")
        title = next((label for label in labels if label in _TITLES), "" if match[2] else None)
        federation = next((federations.read(label) for label in labels if label not in (*_TITLES, "", "-")), None)
        kind, score = _UNPLAYED.get(match[3]) or ("played", game_score(match[3]))
        for _ in range(_times(match[4], len(rounds))):
            number = len(rounds) + 1
            if match[1].lower() == "bye":
                rounds.append(Round(number, "pairing-bye" if score == 1 else "bye", score))
            else:
                strength = None if match[1] == "0" else limits.whole_rating(rating(match[1]))
                rounds.append(Round(number, kind, score, Person(f"Opponent {number}", strength, title, federation)))
    return tuple(rounds)


def _split(words: Iterable[str]) -> list[str]:
    return " ".join(words).split()


def _times(text: str | None, so_far: int) -> int:
    times = int(text or 1)
    limits.within("the N of xN", times, 1, limits.MOST_GAMES)
    limits.within("the number of games", so_far + times, 1, limits.MOST_GAMES)
    return times
