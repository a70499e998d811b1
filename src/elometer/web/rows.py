"""Turns the rows of a page's table into the games or boards of a question. A cell's fault is named `column.ROW`."""

import re
from collections.abc import Callable, Iterator
from itertools import zip_longest
from typing import TypeVar

from elometer.errors import ElometerError, UsageError
from elometer.ratings import limits, shorthand
from elometer.ratings.team_match import Board, Member
from elometer.web.fields import as_list, count, text
from elometer.web.reading import Faults, Values

Value = TypeVar("Value")
Instead = TypeVar("Instead")


class _Row:
    def __init__(self, number: int, cells: dict[str, object], faults: Faults) -> None:
        self._number, self._cells, self._faults = number, cells, faults

    def has(self, *columns: str) -> bool:
        return any(str(self._cells[column]).strip() for column in columns)

    def read(self, column: str, read: Callable[[str], Value], instead: Instead, needed: bool = True) -> Value | Instead:
        """`instead` stands for a cell that is blank or wrong."""
        try:
            if word := text(self._cells[column]):
                return read(word)
            if needed:
                raise UsageError("this cannot be left empty")
        except ElometerError as error:
            self._faults[f"{column}.{self._number}"] = str(error)
        return instead


def _rows(values: Values, faults: Faults, *columns: str) -> Iterator[_Row]:
    lists = [as_list(values.pop(column, [])) for column in columns]
    for number, cells in enumerate(zip_longest(*lists, fillvalue="")):
        yield _Row(number, dict(zip(columns, cells, strict=True)), faults)


def games(values: Values) -> Faults:
    faults: Faults = {}
    words = []
    for row in (row for row in _rows(values, faults, "opponent", "result", "count") if row.has("opponent", "count")):
        opponent, score = row.read("opponent", shorthand.rating, 0), row.read("result", shorthand.game_score, 0)
        words.append(f"{float(opponent):f}:{float(score)}x{row.read('count', count, 1, needed=False)}")
    values.setdefault("games", words)
    return faults


def _opponent(word: str) -> int:
    return 0 if word.lower() in ("0", "unrated") else limits.whole_rating(shorthand.rating(word))


def _federation(word: str) -> str:
    if not re.fullmatch("[A-Za-z]{3}", word):
        raise UsageError(f"a federation is three letters, such as GER, not {word[:20]!r}")
    return word


def rounds(values: Values) -> Faults:
    faults: Faults = {}
    words = []
    for row in _rows(values, faults, "opponent", "opponent_title", "opponent_federation", "result"):
        if row.has("opponent", "opponent_title", "opponent_federation", "result"):
            result = row.read("result", str, "0")
            if result.startswith("bye"):
                words.append(result)
                continue
            title = row.read("opponent_title", str, "-", needed=False)
            federation = row.read("opponent_federation", _federation, "-", needed=False)
            words.append(f"{row.read('opponent', _opponent, 0)}/{title}/{federation}:{result}")
    values.setdefault("games", words)
    return faults


def boards(values: Values) -> Faults:
    faults: Faults = {}
    found = []
    columns = ("home_name", "home", "result", "away_name", "away")
    for row in (row for row in _rows(values, faults, *columns) if row.has(*columns)):
        home, away = (
            Member(row.read(side, shorthand.rating, 0), name=row.read(f"{side}_name", str, "", needed=False) or None)
            for side in ("home", "away")
        )
        found.append(Board((home,), (away,), row.read("result", shorthand.game_score, None, needed=False)))
    values.setdefault("boards", found)
    return faults
