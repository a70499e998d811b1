"""Turns the rows of a page's table into the games or boards of a request. A cell's fault is named `column.ROW`."""

from collections.abc import Callable, Iterator
from itertools import zip_longest
from typing import TypeVar

from elometer.errors import ElometerError, UsageError
from elometer.notes import Note
from elometer.options.values import amount, whole
from elometer.ratings import limits, shorthand
from elometer.ratings.calculator.team_match import Board, Member, read_rating, read_result
from elometer.ratings.norms import federations, requirements
from elometer.web.reading import Values, as_list, text

Value = TypeVar("Value")
Instead = TypeVar("Instead")


class _Row:
    def __init__(self, number: int, cells: dict[str, object], faults: list[Note]) -> None:
        self._number, self._cells, self._faults = number, cells, faults

    def has(self, *columns: str) -> bool:
        return any(str(self._cells[column]).strip() for column in columns)

    def read(self, column: str, read: Callable[[str], Value], instead: Instead, needed: bool = True) -> Value | Instead:
        """`instead` stands for a cell that is blank or wrong."""
        try:
            if word := text(self._cells[column]):
                return read(word)
            if needed:
                raise UsageError(Note("web.empty"))
        except ElometerError as error:
            self._faults.append(Note("web.cell", f"{column}.{self._number}", cause=error.note))
        return instead


def _rows(values: Values, faults: list[Note], *columns: str) -> Iterator[_Row]:
    lists = [as_list(values.pop(column, [])) for column in columns]
    for number, cells in enumerate(zip_longest(*lists, fillvalue="")):
        yield _Row(number, dict(zip(columns, cells, strict=True)), faults)


def _with_deviation(word: str) -> str:
    rating, slash, deviation = word.partition("/")
    after = f"/{float(amount(deviation)):f}" if slash else ""
    return f"{float(shorthand.rating(rating)):f}{after}"


def _count(word: str) -> int:
    limits.games(whole(word), limits.MOST_GAMES)
    return whole(word)


def games(values: Values) -> list[Note]:
    faults: list[Note] = []
    words = []
    for row in (row for row in _rows(values, faults, "opponent", "result", "count") if row.has("opponent", "count")):
        opponent, score = row.read("opponent", _with_deviation, "1500"), row.read("result", shorthand.game_score, 0)
        words.append(f"{opponent}:{float(score)}x{row.read('count', _count, 1, needed=False)}")
    values.setdefault("games", words)
    return faults


def _opponent(word: str) -> int:
    return 0 if word.lower() in ("0", "unrated") else limits.whole_rating(shorthand.rating(word))


def _name(word: str) -> str:
    if not word[0].isalpha() or len(word) > 100 or {":", "="} & set(word):
        raise UsageError(Note("norms.no-name", text=word[:40]))
    return f"{word}="


def rounds(values: Values) -> list[Note]:
    """Each row is a round. Only those after the last result may lack one, and only the last of all may be blank."""
    faults: list[Note] = []
    words = []
    columns = ("opponent_name", "opponent", "opponent_title", "opponent_federation", "result")
    rows = list(_rows(values, faults, *columns))
    filled = max((number + 1 for number, row in enumerate(rows) if row.has(*columns)), default=0)
    played = max((number + 1 for number, row in enumerate(rows) if row.has("result")), default=0)
    for number, row in enumerate(rows[:filled]):
        if not row.has(*columns):
            faults.append(Note("web.gap", f"opponent.{number}"))
            continue
        result = row.read("result", str, "?", needed=number < played)
        if result.startswith("bye"):
            words.append(result)
            continue
        title = row.read("opponent_title", str, "-", needed=False)
        federation = row.read("opponent_federation", federations.read, "-", needed=False)
        rating = row.read("opponent", _opponent, 0, needed=result not in ("+", "-"))
        name = row.read("opponent_name", _name, "", needed=False)
        words.append(f"{name}{rating}/{title}/{federation}:{result}")
    values.setdefault("games", words)
    if words and not str(values.get("rounds", "")).strip():
        values["rounds"] = max(requirements.LEAST_GAMES, len(rows))
    return faults


def boards(values: Values) -> list[Note]:
    faults: list[Note] = []
    found = []
    columns = ("home_name", "home", "result", "away_name", "away")
    for row in (row for row in _rows(values, faults, *columns) if row.has(*columns)):
        home, away = (
            Member(row.read(side, read_rating, None), name=row.read(f"{side}_name", str, "", needed=False) or None)
            for side in ("home", "away")
        )
        score, forfeit = row.read("result", read_result, (None, False), needed=False)
        found.append(Board((home,), (away,), score, forfeit))
    values.setdefault("boards", found)
    return faults
