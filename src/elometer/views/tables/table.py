"""A table in a notebook and as a data frame, and what gives a result its tables."""

import html
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any, ClassVar

from elometer.errors import UsageError
from elometer.io.terminal import safe
from elometer.notes import Note, plural
from elometer.views.tables.layout import Kind, Layout, Row, text, whole

SHOWN_ROWS, SHOWN_CHARACTERS, SHOWN_NOTES = 20, 200, 5
_PANDAS: dict[Kind, str] = {
    "string": "string",
    "int32": "Int32",
    "int64": "Int64",
    "float64": "float64",
    "bool": "boolean",
    "date32": "datetime64[s]",
}
_POLARS: dict[Kind, str] = {
    "string": "String",
    "int32": "Int32",
    "int64": "Int64",
    "float64": "Float64",
    "bool": "Boolean",
    "date32": "Date",
}
SKIPPED = Layout(text("file"), whole("index", "line"), text("reason", "message"))


class Table:
    """Rows of plain values. Iterating gives each as a dictionary."""

    def __init__(self, name: str, layout: Layout, rows: Callable[[], Iterable[Row]]) -> None:
        self.name, self._layout, self._rows = name, layout, rows

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(self._layout.kinds)

    def rows(self) -> Iterator[Row]:
        return iter(self._rows())

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return (dict(zip(self._layout.kinds, row, strict=True)) for row in self.rows())

    def to_pandas(self) -> Any:
        """A `pandas.DataFrame`. Whole numbers, truth values and text are of the types that can be missing."""
        import pandas

        return pandas.DataFrame(
            {name: pandas.Series(cells, dtype=_PANDAS[kind]) for name, kind, cells in self._by_column()}
        )

    def to_polars(self) -> Any:
        """A `polars.DataFrame`."""
        import polars

        return polars.DataFrame(
            [polars.Series(name, cells, getattr(polars, _POLARS[kind])) for name, kind, cells in self._by_column()]
        )

    def _by_column(self) -> Iterator[tuple[str, Kind, list[Any]]]:
        rows = list(self.rows())
        return ((name, kind, [row[at] for row in rows]) for at, (name, kind) in enumerate(self._layout.kinds.items()))

    def _head(self) -> tuple[str, list[list[str]]]:
        """A caption, and the first rows as text. The rest are never made."""
        rows = [list(map(_shown, row)) for row in islice(self.rows(), SHOWN_ROWS + 1)]
        size = f"the first {SHOWN_ROWS} rows" if rows[SHOWN_ROWS:] else plural(len(rows), "row")
        return f"{self.name}: {size}", rows[:SHOWN_ROWS]

    def _repr_html_(self) -> str:
        caption, rows = self._head()
        sides = ["left" if kind == "string" else "right" for kind in self._layout.kinds.values()]

        def line(tag: str, cells: Iterable[str]) -> str:
            pairs = zip(sides, cells, strict=True)
            return f"<tr>{''.join(_cell(tag, side, cell) for side, cell in pairs)}</tr>"

        head, body = line("th", self.columns), "".join(line("td", row) for row in rows)
        title = f'<caption style="caption-side:top;text-align:left">{html.escape(caption)}</caption>'
        return _box(f"<table>{title}<thead>{head}</thead><tbody>{body}</tbody></table>")

    def __repr__(self) -> str:
        caption, rows = self._head()
        lines = [self.columns, *([_cut(cell, 30) for cell in row] for row in rows)]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        return "\n".join([caption, *("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)])


@dataclass(frozen=True)
class Part:
    """One of a result's tables. `items` takes the result."""

    layout: Layout
    items: Callable[[Any], Iterable[Any]]


class Tabular:
    """A result with tables, of which the first is the main one."""

    _PARTS: ClassVar[Mapping[str, Part]]
    _SHOWN: ClassVar[tuple[str, ...]] = ()  # in a notebook, above the main one

    @property
    def tables(self) -> tuple[str, ...]:
        """The names that `table`, `to_pandas` and `to_polars` take."""
        return (*self._PARTS, "skipped")

    def table(self, name: str | None = None) -> Table:
        name = self.tables[0] if name is None else name
        if name not in self.tables:
            raise UsageError(Note("given.no-table", name=name, names=self.tables))
        part = self._PARTS.get(name) or Part(SKIPPED, lambda result: result.skipped)
        return Table(name, part.layout, lambda: map(part.layout.row, part.items(self)))

    def to_pandas(self, table: str | None = None) -> Any:
        """The main table, or another of `tables`, as a `pandas.DataFrame`."""
        return self.table(table).to_pandas()

    def to_polars(self, table: str | None = None) -> Any:
        """The main table, or another of `tables`, as a `polars.DataFrame`."""
        return self.table(table).to_polars()

    def _shown(self) -> list[Table]:
        return [*(table for table in map(self.table, self._SHOWN) if any(table.rows())), self.table()]

    def _said(self) -> list[str]:
        return [*getattr(self, "warnings", ()), *getattr(self, "notes", ())]

    def _remarks(self) -> list[str]:
        said = self._said()
        lines = [_shown(note, 1000) for note in said[:SHOWN_NOTES]]
        if more := len(said[SHOWN_NOTES:]):
            lines.append(f"And {more:,} more, in .warnings or .notes.")
        if skipped := len(getattr(self, "skipped", ())):
            lines.append(f"Skipped: {skipped:,}.")
        return [*lines, f"Tables, for .table(), .to_pandas() and .to_polars(): {', '.join(self.tables)}."]

    def _repr_html_(self) -> str:
        tables = "".join(table._repr_html_() for table in self._shown())
        return tables + _box(f"<p>{'<br>'.join(map(html.escape, self._remarks()))}</p>")

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        """IPython keeps this beside the HTML, and would otherwise keep the whole record's `repr`."""
        printer.text("\n".join([*map(repr, self._shown()), *self._remarks()]))


def _shown(value: Any, most: int = SHOWN_CHARACTERS) -> str:
    return "" if value is None else f"{round(value, 3):.10g}" if type(value) is float else _cut(safe(str(value)), most)


def _cut(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def _cell(tag: str, side: str, text: str) -> str:
    width = "min-width:24em" if len(text) > 40 else "white-space:nowrap"
    return f'<{tag} style="text-align:{side};{width}">{html.escape(text)}</{tag}>'


def _box(content: str) -> str:
    """The classes keep a notebook from reading `$` in a name as the start of a formula."""
    return f'<div class="tex2jax_ignore mathjax_ignore" style="overflow-x:auto">{content}</div>'
