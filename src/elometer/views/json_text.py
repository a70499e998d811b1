"""Records as JSON."""

import dataclasses
import datetime
import json
from fractions import Fraction
from functools import cache
from typing import Any

from elometer.io.terminal import CONTROL


def to_json(content: object) -> str:
    text = _encode(content)
    if text.isascii() and "\x7f" not in text:  # JSON itself escapes the other controls of ASCII
        return text
    return CONTROL.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def _plain(value: Any) -> object:
    if isinstance(value, datetime.date):
        return value.isoformat()
    if type(value) is Fraction:
        return int(value) if value.denominator == 1 else float(value)
    if hasattr(value, "summary"):  # a record whose JSON is not just its fields
        return value.summary()
    return {key: getattr(value, name) for key, name in _keys(value.__class__)}


@cache
def _keys(record: Any) -> tuple[tuple[str, str], ...]:
    """Each key with its field. A field may name its keys, since `from` cannot be an attribute."""
    fields = dataclasses.fields(record)
    return tuple((key, field.name) for field in fields for key in field.metadata.get("json", [field.name]))


_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False, allow_nan=False, default=_plain).encode
