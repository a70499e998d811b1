"""Sorts a list of games into its events, and each event into the stages that are rated together."""

import datetime
from collections.abc import Collection, Hashable, Iterable, Sequence
from itertools import accumulate
from statistics import median_low
from typing import NamedTuple

from elometer.ratings.events.model import Stage
from elometer.ratings.systems.fide import LONG_EVENT


class Slot(NamedTuple):
    """A game's place in the file."""

    event: str
    round: int | None
    date: datetime.date | None
    players: Collection[Hashable]


def events_in(slots: Sequence[Slot]) -> list[list[int]]:
    """The games of each event, by their index, the earliest event first.

    Several names are one event if they share players who never have two games in a round, as when each round or
    team match has a name of its own.
    """
    named: dict[str, list[int]] = {}
    for index, slot in enumerate(slots):
        named.setdefault(slot.event.casefold(), []).append(index)
    events = []
    for names in _linked({name: {p for i in games for p in slots[i].players} for name, games in named.items()}):
        games = sorted(index for name in names for index in named[name])
        rounds = [(slots[i].round or slots[i].date, player) for i in games for player in slots[i].players]
        is_one = len(set(rounds)) == len(rounds) and (
            all(slots[i].round for i in games) or all(_is_one_round(slots, named[name]) for name in names)
        )
        events += [games] if is_one else [named[name] for name in names]
    if _is_one_round(slots, range(len(slots))):  # in which each board or match may have its own name
        events = [list(range(len(slots)))]
    return sorted(events, key=lambda games: (min(slots[i].date or datetime.date.max for i in games), games[0]))


def _is_one_round(slots: Sequence[Slot], games: Sequence[int]) -> bool:
    players = [player for index in games for player in slots[index].players]
    return len(set(players)) == len(players)


def _linked(players: dict[str, set[Hashable]]) -> Iterable[list[str]]:
    """The names, in groups that share players."""
    names_of: dict[Hashable, list[str]] = {}
    for name, present in players.items():
        for player in present:
            names_of.setdefault(player, []).append(name)
    left = dict(players)
    while left:
        group = [next(iter(left))]
        waiting = list(left.pop(group[0]))
        while waiting:
            for name in names_of.pop(waiting.pop(), ()):
                if name in left:
                    group.append(name)
                    waiting += left.pop(name)
        yield group


def first_day(dates: Sequence[datetime.date | None], rounds: int) -> datetime.date | None:
    """A broadcast's first pairings are often dated when they were entered, well before the event."""
    if not (days := sorted(filter(None, dates))):
        return None
    middle = median_low(days)
    reach = max(rounds, (days[-1] - middle).days * 1.5, len(set(days)))
    return next(day for day in days if (middle - day).days <= reach)


def stages(name: str, dates: Sequence[datetime.date | None], start: datetime.date | None) -> list[Stage]:
    """That of each game. In a long event, a game without a date goes with the one before it."""
    end = max(filter(None, dates), default=None)
    if not (start and end) or end - start <= LONG_EVENT:
        return [Stage(name, start, end)] * len(dates)
    days = list(accumulate(dates, lambda before, day: day or before, initial=start))[1:]
    months: dict[datetime.date, Stage] = {}
    for day in sorted(days):
        months[day.replace(day=1)] = months.get(day.replace(day=1), Stage(name, day))._replace(end=day)
    return [months[day.replace(day=1)] for day in days]
