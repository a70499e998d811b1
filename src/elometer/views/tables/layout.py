"""A table's columns: the name and type of each, and where its value is found in the item that makes a row."""

from collections.abc import Callable, Iterable
from functools import partial
from operator import attrgetter
from typing import Any, Literal, NamedTuple

Kind = Literal["string", "int32", "int64", "float64", "bool", "date32"]  # as Arrow calls them
Row = tuple[Any, ...]
Getter = str | Callable[[Any], Any]  # a path of attributes, such as `game.date`, or a function of the item


def _text(value: Any) -> str:
    """Plain text, also of a note, a scale or some words. A file's name may hold bytes that are no characters."""
    text = " ".join(value) if type(value) is tuple else str(value)
    return text if text.isascii() else text.encode(errors="replace").decode()


def _real(value: Any) -> float:
    return value if type(value) is int else float(value)  # CSV shows a whole number without a point


_PLAIN: dict[Kind, Callable[[Any], Any]] = {
    "string": _text,
    "int32": round,
    "int64": round,
    "float64": _real,
    "bool": bool,
    "date32": lambda day: day,
}


class Column(NamedTuple):
    name: str
    kind: Kind
    get: Callable[[Any], Any]


def _columns(kind: Kind, *paths: str, **named: Getter) -> list[Column]:
    """A path that is given no name has that of its last part."""
    getters = {path.rpartition(".")[2]: path for path in paths} | named
    return [Column(name, kind, attrgetter(get) if isinstance(get, str) else get) for name, get in getters.items()]


text, whole, small = partial(_columns, "string"), partial(_columns, "int64"), partial(_columns, "int32")
real, flag, day = partial(_columns, "float64"), partial(_columns, "bool"), partial(_columns, "date32")


def under(path: str, *groups: Iterable[Column]) -> list[Column]:
    """The columns of a part of the item. They are empty where it is None."""
    part = attrgetter(path)

    def get(column: Column, item: Any) -> Any:
        return None if (found := part(item)) is None else column.get(found)

    return [column._replace(get=partial(get, column)) for group in groups for column in group]


class Layout:
    """A cell is None, or has the plain Python type of its column."""

    def __init__(self, *groups: Iterable[Column]) -> None:
        columns = [column for group in groups for column in group]
        self.kinds = {column.name: column.kind for column in columns}
        assert len(self.kinds) == len(columns), "a column's name is taken"
        self._cells = [(column.get, _PLAIN[column.kind]) for column in columns]

    def row(self, item: Any) -> Row:
        return tuple([None if (value := get(item)) is None else plain(value) for get, plain in self._cells])
