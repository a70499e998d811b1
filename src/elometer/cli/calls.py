"""A call is an operation's request with the command line's own options. Click's flags are made from its fields."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, TypeVar

import click

from elometer.errors import UsageError
from elometer.io import terminal
from elometer.notes import Note
from elometer.options.request import REQUIRED, Option, Reader, Request, Switch, option
from elometer.views.json_text import to_json

if TYPE_CHECKING:
    from elometer.io.outputs import Outputs

Out = Annotated[str | None, Reader(str, "OUT")]
FILES = "A FILE is PGN, plain or compressed; a folder; or - for standard input."
FILES_OR_ACCOUNTS = f"{FILES} An account, lichess:NAME or chesscom:NAME, can stand for one."


class Call(Request):
    """`WORDS` names the option that the bare words go to, and how the usage line writes them."""

    WORDS: ClassVar[tuple[str, str] | None] = None
    WITHOUT_FLAG: ClassVar[tuple[str, ...]] = ()
    json: Switch = option("JSON", "Print one JSON object.", False)

    @classmethod
    def arrange(cls, given: dict[str, Any]) -> None:
        """Moves what was typed to the options where it belongs, as when a word turns out to name a file."""

    def answer(self, found: Any, show: Callable[[Any], object]) -> None:
        print_json(found) if self.json else show(found)


class Writing(Call):
    force: Switch = option("Force", "Let an output replace any file that is neither input nor read-only.", False)

    def outputs(self, *inputs: str | None) -> "Outputs":
        from elometer.io.outputs import Outputs

        return Outputs(inputs, self.force, self.json)


Kind = TypeVar("Kind", bound=Call)


def command(kind: type[Kind], epilog: str | None = None) -> Callable[[Callable[[Kind], int | None]], click.Command]:
    name, metavar = kind.WORDS or (None, "")
    flags = {key: declared for key, declared in kind.OPTIONS.items() if key not in (name, *kind.WITHOUT_FLAG)}
    params: list[click.Parameter] = [_flag(key, declared) for key, declared in flags.items()]
    if name:
        many = -1 if metavar.rstrip("]").endswith("...") else 1
        params.append(click.Argument([name], nargs=many, required=not metavar.startswith("["), metavar=metavar))

    def make(run: Callable[[Kind], int | None]) -> click.Command:
        def callback(**given: Any) -> int | None:
            for key in flags:
                given[key] = _value(key, flags[key], given[key])
            kind.arrange(given)
            return run(kind(**given))

        words = epilog or (kind.OPTIONS[name].help if name else None)
        return click.Command(run.__name__, callback=callback, params=params, help=run.__doc__, epilog=words)

    return make


def _flag(name: str, declared: Option) -> click.Option:
    """The request reads the value, so Click hands it on as text."""
    spellings, help = (
        [*(declared.flags or [f"--{name.replace('_', '-')}"]), name],
        declared.help or f"{declared.title}.",
    )
    schema, default = declared.reader.schema, declared.default
    if schema["type"] == "boolean":
        return click.Option(spellings, is_flag=True, help=help)
    if "enum" in schema and "|" not in declared.reader.metavar:
        help += f" One of {', '.join(schema['enum'])}."
    help += "  [required]" if default is REQUIRED else f"  [default: {default}]" if default else ""
    return click.Option(spellings, multiple=schema["type"] == "array", metavar=declared.reader.metavar, help=help)


def _value(name: str, declared: Option, given: Any) -> Any:
    """A switch turns its default round. In `--csv --json`, the second word is not the name of a file."""
    if isinstance(given, bool):
        return given != declared.default
    for word in given if isinstance(given, Iterable) and not isinstance(given, str) else [given or ""]:
        if word.startswith("--"):
            raise UsageError(Note("cli.no-value", name, text=word))
    return given


def print_json(content: object) -> None:
    terminal.write_utf8(to_json(content) + "\n")
