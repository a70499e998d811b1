"""The kinds of field in a request. A value may come as JSON's own type, or as text typed for the command line."""

import datetime
import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic_core import PydanticCustomError, core_schema
from starlette.datastructures import UploadFile

from elometer.errors import ElometerError, UsageError
from elometer.notes import Note
from elometer.options.values import Number, number
from elometer.ratings import limits as rating_limits
from elometer.ratings import shorthand
from elometer.ratings.calculator import team_match
from elometer.sites.accounts import Account, parse_account
from elometer.web import limits
from elometer.web.uploads import Uploads

_FILE = {
    "type": "object",
    "properties": {"name": {"type": "string"}, "text": {"type": "string"}},
    "required": ["name", "text"],
}


@dataclass(frozen=True, eq=False)
class Read:
    """Tells pydantic to read a field with one of our own readers, and what its JSON schema is."""

    read: Callable[[Any, Uploads], object]
    schema: dict[str, object]

    def __get_pydantic_core_schema__(self, *_: object) -> core_schema.CoreSchema:
        def validate(value: object, info: core_schema.ValidationInfo[Any]) -> object:
            try:
                return self.read(value, info.context)
            except ElometerError as error:
                raise PydanticCustomError("elometer", "{message}", {"message": str(error)}) from None

        return core_schema.with_info_plain_validator_function(validate)

    def __get_pydantic_json_schema__(self, *_: object) -> dict[str, object]:
        return dict(self.schema)


def text(value: object, most: int = limits.WORD) -> str:
    if not isinstance(value, str | int | float):
        raise UsageError("this takes one number or one piece of text")
    if len(str(value)) > most:
        raise UsageError(f"this may be {most:,} characters long, not {len(str(value)):,}")
    return str(value).strip().encode(errors="replace").decode()


def whole(word: str) -> int:
    value = number(word)
    if not isinstance(value, int):
        raise UsageError(f"this must be a whole number, not {word[:30]!r}")
    return value


def as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]


def one(read: Callable[[str], object], kind: str, **schema: object) -> Read:
    return Read(lambda value, _: read(text(value)), {"type": kind, **schema})


def one_of(choices: Sequence[str]) -> Read:
    def read(word: str) -> str:
        word = {choice.lower(): choice for choice in choices}.get(word.lower(), word)
        rating_limits.one_of("choice", word, choices)
        return word

    return one(read, "string", enum=list(choices))


def _items(value: object, split: Callable[[str], list[str]], most: int = limits.WORD) -> list[str]:
    """From a list, or from one text that holds them all."""
    joined = text("\n".join(text(item, limits.TEXT) for item in as_list(value)), limits.TEXT)
    return [text(item, most) for item in split(joined) if item.strip()]


def _few(items: list[Any]) -> list[Any]:
    if len(items) > limits.SECTIONS:
        raise UsageError(f"at most {limits.SECTIONS} can be compared at once, not {len(items):,}")
    return items


def _sections(value: object, _: Uploads) -> list[str]:
    """In one text, three or more lines of a bare number are a pasted column, and so one field."""
    lines = _items(value, str.splitlines, limits.TEXT)
    column = [line for line in lines if number(line) is not None]
    if isinstance(value, str) and len(column) >= 3:
        lines = [" ".join(column), *(line for line in lines if number(line) is None)]
    return _few(lines)


def _boards(value: object, _: Uploads) -> list[team_match.Board]:
    """The page's rows are boards already, since a name there may hold any character."""
    if all(isinstance(item, team_match.Board) for item in as_list(value)):
        return as_list(value)
    return list(map(team_match.read_board, _items(value, str.splitlines)))


def _file(value: object, uploads: Uploads) -> str:
    match value:
        case UploadFile():
            return uploads.keep(value.filename or "", value.file)
        case {"name": str(name), "text": str(content)}:
            return uploads.keep(name, io.BytesIO(content.encode(errors="replace")))
    raise UsageError('send the file itself, in a multipart form or as {"name": ..., "text": ...}; a path is not read')


def _account(word: str) -> Account:
    if (account := parse_account(word)) is None:
        raise UsageError(Note("sites.no-account", text=word))
    return account


def count(word: str) -> int:
    rating_limits.within("the number of games", whole(word), 1, rating_limits.MOST_GAMES)
    return whole(word)


def _list_of(kind: str) -> dict[str, object]:
    return {"type": "array", "items": {"type": kind}}


Text = Annotated[str | None, one(str, "string")]
Capitals = Annotated[str | None, one(str.upper, "string")]
Rating = Annotated[Number | None, one(shorthand.rating, "number")]
Amount = Annotated[Number | None, one(lambda word: shorthand.amount(word, "this"), "number")]
Decimal = Annotated[float | None, one(lambda word: float(shorthand.amount(word, "this")), "number")]
Whole = Annotated[int | None, one(whole, "integer")]
Count = Annotated[int, one(count, "integer")]
OnSite = Annotated[Account | None, one(_account, "string")]
Day = Annotated[datetime.date | None, one(shorthand.day, "string", format="date")]
Words = Annotated[Sequence[str], Read(lambda value, _: _items(value, str.split, limits.TEXT), _list_of("string"))]
Sections = Annotated[Sequence[str], Read(_sections, _list_of("string"))]
Forms = Annotated[
    Sequence[int],
    Read(
        lambda value, _: _few([*map(whole, _items(value, lambda s: s.replace(",", " ").split()))]), _list_of("integer")
    ),
]
Boards = Annotated[Sequence[team_match.Board], Read(_boards, _list_of("string"))]
File = Annotated[str | None, Read(_file, _FILE)]
Files = Annotated[
    Sequence[str],
    Read(lambda value, uploads: [_file(own, uploads) for own in as_list(value)], {"type": "array", "items": _FILE}),
]
