"""The entry point, and the one place that turns failures into messages and exit codes."""

import contextlib
import io
import os
import signal
import sys
from argparse import Namespace
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from elometer.cli import output
from elometer.cli.arguments import build_parser
from elometer.errors import ElometerError, UsageError
from elometer.io import terminal


def main(argv: Sequence[str] | None = None) -> int:
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:  # closed by the caller
            setattr(sys, name, open(os.devnull, "w"))  # noqa: SIM115 - it serves to the end
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    with contextlib.suppress(ValueError):  # only the main thread may listen
        signal.signal(signal.SIGTERM, _terminate)
    words, status = list(sys.argv[1:] if argv is None else argv), 0
    try:
        try:
            args = _parse(words)
            status = import_module(f"elometer.cli.{args.command}").run(args) or 0
        except ElometerError as error:
            status = 2 if isinstance(error, UsageError) else 1
            terminal.tell(str(error))
            if "--json" in words:
                output.print_json({"error": str(error)})
        finally:
            sys.stdout.flush()
    except KeyboardInterrupt:
        terminal.tell("interrupted")
        return 130
    except MemoryError:
        terminal.tell("there is not enough memory for this input")
        return 1
    except OSError as error:
        if not isinstance(error, BrokenPipeError):
            status = 1
            terminal.tell(f"{error.filename or 'output'}: {error.strerror or error}")
        terminal.give_up(sys.stdout)
    return status


def _parse(words: list[str]) -> Namespace:
    """argparse quotes the words that it refuses, and those may be file names from a wildcard."""
    complaint = io.StringIO()
    try:
        with contextlib.redirect_stderr(complaint):
            return build_parser().parse_args(words)
    finally:
        terminal.write_aside(complaint.getvalue())


def _terminate(number: int, _frame: object) -> NoReturn:
    """Unwind, so that engines and temporary files are cleared away."""
    raise SystemExit(128 + number)
