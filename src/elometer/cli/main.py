"""The entry point, and the one place that turns failures into messages and exit codes."""

import contextlib
import io
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from elometer.cli import output
from elometer.cli.arguments import build_parser
from elometer.errors import ElometerError, UsageError


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    words = list(sys.argv[1:] if argv is None else argv)
    with contextlib.suppress(ValueError):  # only the main thread may listen
        signal.signal(signal.SIGTERM, _terminate)
    try:
        args = build_parser().parse_args(words)
        status: int = import_module(f"elometer.cli.{args.command}").run(args) or 0
        sys.stdout.flush()
    except ElometerError as error:
        output.tell(str(error))
        if "--json" in words:
            output.print_json({"error": str(error)})
        return 2 if isinstance(error, UsageError) else 1
    except KeyboardInterrupt:
        output.tell("interrupted")
        return 130
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python tries the flush again as it ends
        if isinstance(error, BrokenPipeError):
            return 0
        output.tell(f"{error.filename or 'output'}: {error.strerror}")
        return 1
    return status


def _terminate(number: int, _frame: object) -> NoReturn:
    """Unwind, so that engines and temporary files are cleared away."""
    raise SystemExit(128 + number)
