"""Standard output and standard error. Text from a file is never passed on as a control code."""

import os
import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from typing import TextIO

# What a terminal would obey, or what would turn the text around it.
CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_CONTROL_IN_LINES = re.compile(rf"{CONTROL.pattern}(?<![\n\t])(?<!\r(?=\n))")


def safe(text: str) -> str:
    return CONTROL.sub("\ufffd", text)


def give_up(stream: TextIO) -> None:
    """Send a dead stream to nowhere, or Python tries to flush it again as it ends, and complains."""
    try:
        stream.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def write_aside(text: str) -> None:
    """To standard error. The answer is still given if nobody listens there."""
    with suppress(OSError):
        sys.stderr.write(_CONTROL_IN_LINES.sub("\ufffd", text))
    give_up(sys.stderr)


def tell(message: str) -> None:
    write_aside(f"elometer: {safe(message)}\n")


def warn(messages: Iterable[str]) -> None:
    for message in messages:
        tell(f"warning: {message}")


def write_utf8(text: str) -> None:
    """Whatever the terminal's own encoding is. Of the control characters, only line ends and tabs get through."""
    sys.stdout.flush()
    sys.stdout.buffer.write(_CONTROL_IN_LINES.sub("\ufffd", text).encode(errors="backslashreplace"))
