"""A request is a frozen dataclass that reads and checks its values as it is made, whoever makes it.

A field's type names its `Reader`, and `option` gives its title and help. Flags, forms and the API's description
are made from those.
"""

import dataclasses
import datetime
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Annotated, Any, ClassVar, NamedTuple, TypeVar, dataclass_transform

from elometer.errors import UsageError
from elometer.notes import Note
from elometer.options import values

Part = TypeVar("Part", bound="Request")
REQUIRED: Any = ...
FILE = {
    "type": "object",
    "properties": {"name": {"type": "string"}, "text": {"type": "string"}},
    "required": ["name", "text"],
}


class Reader(NamedTuple):
    """`schema` is JSON's, and `metavar` stands for the value in a command's help."""

    read: Callable[[Any], Any]
    metavar: str
    schema: Mapping[str, Any] = {"type": "string"}


class Option(NamedTuple):
    """`flags` are its spellings on the command line, where they do not follow from its name."""

    title: str
    help: str | None
    default: Any
    within: tuple[float, float] | None
    flags: Sequence[str]
    reader: Reader = Reader(str, "TEXT")

    def read(self, given: Any) -> Any:
        value: Any = self.default if given is None or given is self.default else self.reader.read(given)
        if self.default is REQUIRED and value in (REQUIRED, ()):
            raise UsageError(Note("options.missing"))
        if self.within and value is not None:
            for item in values.listed(value):
                values.within(item, *self.within)
        return value


def option(
    title: str,
    help: str | None = None,
    default: object = None,
    within: tuple[float, float] | None = None,
    flags: Sequence[str] = (),
) -> Any:
    return dataclasses.field(default=default, metadata={"option": Option(title, help, default, within, flags)})


@dataclass_transform(kw_only_default=True, frozen_default=True)
class Request:
    """None stands for an option that was not given."""

    OPTIONS: ClassVar[dict[str, Option]]

    def __init_subclass__(cls: Any) -> None:
        fields: Any = dataclasses.fields(dataclasses.dataclass(frozen=True, kw_only=True, repr=False, eq=False)(cls))
        cls.OPTIONS = {f.name: f.metadata["option"]._replace(reader=f.type.__metadata__[0]) for f in fields}

    def __post_init__(self) -> None:
        found, faults = self.read(vars(self))
        if faults:
            raise refusal(faults)
        vars(self).update(found)
        self.check()

    @classmethod
    def read(cls, given: Mapping[str, Any]) -> tuple[dict[str, Any], list[Note]]:
        """Each option's value, and what is wrong with those that have none."""
        found, faults = {}, []
        for name, declared in cls.OPTIONS.items():
            try:
                found[name] = declared.read(given.get(name))
            except UsageError as error:
                faults.append(error.note.about(name))
        return found, faults

    def check(self) -> None:
        """Refuses options that do not go together."""

    def as_a(self, kind: type[Part], **more: Any) -> Part:
        """A request of another kind, with the options that the two share."""
        return kind(**{name: value for name, value in vars(self).items() if name in kind.OPTIONS} | more)


def refusal(faults: Sequence[Note]) -> UsageError:
    return UsageError(faults[0] if len(faults) == 1 else Note("options.several", faults=faults))


def one_of(*choices: str) -> Reader:
    return Reader(partial(values.choice, choices), "|".join(choices), {"type": "string", "enum": list(choices)})


def list_of(
    read: Callable[[tuple[Any, ...]], Iterable[object]], metavar: str, items: Mapping[str, Any] | None = None
) -> Reader:
    schema = {"type": "array", "items": items or {"type": "string"}}
    return Reader(lambda given: tuple(read(values.listed(given))), metavar, schema)


Text = Annotated[str | None, Reader(str, "TEXT")]
Switch = Annotated[bool, Reader(values.yes_or_no, "", {"type": "boolean"})]
WHOLE = Reader(values.whole, "N", {"type": "integer"})
Whole = Annotated[int | None, WHOLE]
AMOUNT = Reader(values.amount, "N", {"type": "number"})
Amount = Annotated[values.Number | None, AMOUNT]
Decimal = Annotated[float | None, AMOUNT._replace(read=lambda given: float(values.amount(given)))]
Day = Annotated[datetime.date | None, Reader(values.day, "YYYY-MM-DD", {"type": "string", "format": "date"})]
Names = Annotated[Sequence[str], list_of(partial(map, str), "NAME")]
File = Annotated[Any, Reader(lambda given: given, "FILE", FILE)]
Files = Annotated[Sequence[Any], list_of(tuple, "FILE", FILE)]
