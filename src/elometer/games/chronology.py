"""Puts one player's games in order of time."""

import datetime
import re
from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

from elometer.games.model import Venue

Item = TypeVar("Item")
PlayedAt = tuple[datetime.date, int, str]


def round_of(tags: Mapping[str, str]) -> int | None:
    number = re.match(r"[0-9]{1,3}(?![0-9])", tags.get("round", ""))
    return int(number[0]) or None if number else None


def played_at(date: datetime.date | None, venue: Venue, tags: Mapping[str, str]) -> PlayedAt | None:
    """The day, the round of a game over the board, and the time of day."""
    time = tags.get("utctime") or tags.get("endtime") or tags.get("time", "")
    return (date, round_of(tags) or 0 if venue == "board" else 0, time.zfill(8)) if date else None


def in_order(games: Sequence[Item], when: Callable[[Item], PlayedAt | None]) -> list[Item]:
    """Ties go by the file, which is read backwards if it runs backwards. An undated game keeps its place."""
    pairs = [(when(game), game) for game in games]
    days = [at[0] for at, _ in pairs if at]
    pairs = pairs[::-1] if days and days[0] > days[-1] else pairs
    ordered = iter(sorted(((at, game) for at, game in pairs if at), key=lambda pair: pair[0]))
    return [next(ordered)[1] if at else game for at, game in pairs]
