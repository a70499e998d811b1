"""The failures that a user can mend. Anything else is a bug, and keeps its traceback."""

import sys
from importlib.machinery import PathFinder

from elometer.notes import Note

# Into this very Python, which has no pip if uv made it. An index does not know elometer, so its extras are no use.
_PYTHON = f'"{sys.executable}"' if " " in sys.executable else sys.executable
INSTALL = f"{_PYTHON} -m pip install" if PathFinder.find_spec("pip") else f"uv pip install --python {_PYTHON}"
INSTALL_CLUSTER = f"{INSTALL} dask distributed pyarrow"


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
