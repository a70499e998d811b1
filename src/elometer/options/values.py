"""Reads an option's value, which may be typed text or Python's own type already."""

import datetime
import numbers
import os
import re
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any

from elometer.errors import UsageError
from elometer.notes import Note

Number = int | float | Fraction
_NUMBER = re.compile(r"([-+−]?)(\d{0,12})(?:[.,](\d{0,12})|(\s?½|(?:(?<!\d)|\s)1/2))?", re.ASCII)
_GROUPED = re.compile(r"[-+−]?[1-9]\d{0,2}([,. '’\xa0\u202f])\d{3}(?:\1\d{3})*(?!\1)(?:[.,]\d+|\s?½)?", re.ASCII)


def number(text: str) -> Number | None:
    """`6`, `6.5`, `6,5`, `6½`, `6 1/2` or `½`, exactly; None for anything else."""
    match = _NUMBER.fullmatch(text.strip())
    if match is None or not any(match.groups()[1:]):
        return None
    value = Fraction(f"{match[2] or 0}.{match[3] or 0}") + Fraction(bool(match[4]), 2)
    value = -value if match[1] in ("-", "−") else value
    return int(value) if value.denominator == 1 else value


def large_number(text: str, dots: bool = True) -> Number | None:
    """A `number` that may have its thousands set off: `1,000`, `1 000`, `1'000`, and with `dots` also `1.000`."""
    match = _GROUPED.fullmatch(text.strip())
    return number(text.replace(match[1], "") if match and (dots or match[1] != "." or "," in text) else text)


def amount(given: Any) -> Number:
    value: Any = given if isinstance(given, numbers.Real) else large_number(str(given), dots=False)
    if value is None:
        raise UsageError(Note("options.no-number", text=str(given)[:30]))
    return value  # type: ignore[no-any-return]


def whole(given: Any) -> int:
    value: Any = given if isinstance(given, numbers.Real) else large_number(str(given))
    if value is None or value % 1:
        raise UsageError(Note("options.no-whole-number", text=str(given)[:30]))
    return int(value)


def day(given: Any) -> datetime.date:
    try:
        return datetime.date.fromisoformat(re.sub("[./]", "-", str(given).strip()))
    except ValueError:
        raise UsageError(Note("options.no-date", text=str(given)[:30])) from None


def yes_or_no(given: Any) -> bool:
    return choice(("true", "yes", "on", "1", "false", "no", "off", "0"), given) in ("true", "yes", "on", "1")


def choice(choices: Sequence[str], given: Any, field: str | None = None) -> str:
    """In any letter case."""
    for known in choices:
        if known.lower() == str(given).strip().lower():
            return known
    raise UsageError(Note("options.no-choice", field, text=str(given)[:30], choices=choices))


def listed(given: Any) -> tuple[Any, ...]:
    """One item stands for a list of it."""
    return tuple(given) if isinstance(given, Iterable) and not isinstance(given, str | os.PathLike) else (given,)


def within(value: Number, low: float, high: float, field: str | None = None, kind: str = "options.range") -> None:
    """`kind` has the sentence, for a value that is no option of its own."""
    if not low <= value <= high:
        raise UsageError(Note(kind, field, value=float(value), low=low, high=high))
