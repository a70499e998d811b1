"""The failures that a user can mend. Anything else is a bug, and keeps its traceback."""


class ElometerError(Exception):
    """A failure whose message is ready to show."""


class InputError(ElometerError):
    """The input gives no answer."""


class UsageError(ElometerError):
    """The call itself is wrong."""


class EngineError(ElometerError):
    """No engine was found, or it does not work."""
