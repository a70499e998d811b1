"""Records as JSON."""

import dataclasses
import datetime
import json
import re
from fractions import Fraction
from typing import Any

# What a terminal would obey, or what would turn the text around it.
CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def to_json(content: object) -> str:
    text = json.dumps(content, ensure_ascii=False, default=_plain, allow_nan=False)
    return CONTROL.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def _plain(value: Any) -> object:
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, Fraction):
        return int(value) if value.denominator == 1 else float(value)
    return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
