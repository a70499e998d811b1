"""What the program has to say, as data: warnings, remarks, and the causes of errors and of skipped games.

The code makes a `Note` of a kind and its values. The sentences stand in the JSON files here, where the kind
`games.duplicate` is the entry `duplicate` of `games.json`. A view fills them in with its own `Wording`.

| in a sentence | becomes |
| `{name}`, `{name!r}`, `{count:,}` | the value, as in `str.format`; a note is worded in turn, and None is nothing |
| `{count:#game}` | `1 game`, `2 games` |
| `{names:|; }` | the items, with what follows the bar between them |
| `{file}`, `{place}`, `{path}`, `{other_file}` | a path, as the view shows those |
| `{--played-in}`, `{--player NAME}`, `{field}` | an option, or the note's own, as the view names it |
| `{elometer tournament}` | a command, likewise |
"""

import json
import os
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import cache, partial
from string import Formatter
from typing import Any, Self

_PATHS = ("file", "place", "path", "other_file")


class Note(str):
    """`field` is the option that it concerns. As a string it has the command line's wording, which JSON has too."""

    __slots__ = ("field", "kind", "values")
    kind: str
    field: str | None
    values: Mapping[str, Any]

    def __new__(cls, kind: str, /, field: str | None = None, **values: Any) -> Self:
        note = super().__new__(cls, _PLAIN.fill(kind, field, values))
        note.kind, note.field, note.values = kind, field, values
        return note

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(Note, self.kind, self.field, **self.values), ()

    def about(self, field: str) -> "Note":
        return Note(self.kind, field, **self.values)


Warn = Callable[[Note], None]


class Wording(Formatter):
    """The command line's. Another view overrides how options, commands and paths are named."""

    def __call__(self, text: str) -> str:
        return self.fill(text.kind, text.field, text.values) if isinstance(text, Note) else text

    def option(self, name: str, argument: str) -> str:
        return f"--{name.replace('_', '-')} {argument}".strip()

    def command(self, line: str) -> str:
        return f"`{line}`"

    def path(self, path: str) -> str:
        return path

    def fill(self, kind: str, field: str | None, values: Mapping[str, Any]) -> str:
        topic, _, name = kind.partition(".")
        return self.vformat(sentences(topic)[name], (), {**values, "field": field})

    def get_value(self, key: Any, _: Sequence[Any], values: Mapping[str, Any]) -> Any:
        if key.startswith("--"):
            name, *argument = key[2:].replace("-", "_").split()
            return self.option(name, " ".join(argument))
        if key.startswith("elometer "):
            return self.command(key)
        if key == "field":
            return self.option(values[key], "") if values[key] else "this"
        return self.path(os.fspath(values[key])) if key in _PATHS else values[key]

    def format_field(self, value: Any, spec: str) -> str:
        if spec.startswith("#"):
            return plural(value, spec[1:])
        if spec.startswith("|"):
            return spec[1:].join(self.format_field(item, "") for item in value)
        return "" if value is None else format(float(value) if type(value) is Fraction else self(value), spec)


_PLAIN = Wording()


@cache
def sentences(topic: str) -> dict[str, str]:
    with open(os.path.join(os.path.dirname(__file__), f"{topic}.json"), "rb") as file:
        return dict(json.load(file))


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
