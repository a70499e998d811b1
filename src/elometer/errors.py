"""The failures that a user can mend. Anything else is a bug, and keeps its traceback."""

import sys

from elometer.notes import Note

INSTALL_CLUSTER = f"{sys.executable} -m pip install 'elometer[cluster]'"  # this Python's pip knows where elometer is


class ElometerError(Exception):
    """A failure whose message is ready to show."""

    def __init__(self, note: Note) -> None:
        super().__init__(note)
        self.note = note


class InputError(ElometerError):
    """The input gives no answer."""


class UsageError(ElometerError):
    """The call itself is wrong."""


class EngineError(ElometerError):
    """No engine was found, or it does not work."""
