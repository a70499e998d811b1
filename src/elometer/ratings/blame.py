"""Says which argument an error is about, so that a form can show it beside the right field."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from elometer.errors import ElometerError, UsageError
from elometer.ratings.systems.dispatch import Rules


@contextmanager
def blame(argument: str) -> Iterator[None]:
    """An error in the block is about this argument, unless an inner block has named another."""
    try:
        yield
    except ElometerError as error:
        vars(error).setdefault("argument", argument)
        raise


def blamed(error: ElometerError) -> str | None:
    return vars(error).get("argument")


def wrong(argument: str, message: str) -> UsageError:
    error = UsageError(message)
    vars(error)["argument"] = argument
    return error


def rules_from(flags: Mapping[str, Any]) -> Rules:
    """`Rules.from_flags`, whose error is about the first flag that is enough to cause it."""
    try:
        return Rules.from_flags(flags)
    except UsageError as error:
        setting = {}
        for name in ("system", "date", *flags):
            setting[name] = flags.get(name)
            with blame(name):
                try:
                    Rules.from_flags(setting)
                except UsageError as own:
                    if own.args == error.args:
                        raise error from None
                    del setting[name]
        raise
