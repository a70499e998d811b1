"""The entry point, and the one place that turns failures into messages and exit codes."""

import contextlib
import io
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

import click

from elometer import __version__
from elometer.cli.calls import print_json
from elometer.errors import ElometerError, UsageError
from elometer.io import terminal
from elometer.notes import Note

# Each is the function of its name in the module of its name, which is imported only when it is called.
COMMANDS = {
    "estimate": "Estimate a rating from games.",
    "insights": "Find what to work on.",
    "review": "Explain a game, move by move.",
    "report": "Write a page to read, print and share.",
    "analyze": "Show what each move lost.",
    "games": "Show what is read from PGN files.",
    "fetch": "Download a player's games from Lichess or Chess.com.",
    "convert": "Translate a rating to other scales.",
    "calc": "What games do to a rating.",
    "performance": "What a score against some opponents is worth.",
    "norm": "The table of title norms, or whether a player has one.",
    "tournament": "A crosstable with everybody's change, performance and norms.",
    "rank": "One rating list for a club, from its results and its moves.",
    "match": "A team match, board by board.",
    "plan": "What an event, a goal or a choice of opponents may bring.",
    "serve": "Start the web app, and open it in the browser.",
    "cache": "Show how much is stored, or clear it.",
    "doctor": "Check the set-up, and say how to mend it.",
}


class _Commands(click.Group):
    def get_command(self, _: click.Context, name: str) -> click.Command | None:
        if name not in COMMANDS:
            return None
        found: click.Command = getattr(import_module(f"elometer.cli.commands.{name}"), name)
        found.help = COMMANDS[name]
        return found

    def format_commands(self, _: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))


@click.group(cls=_Commands, epilog="Start with: elometer estimate games.pgn")
@click.version_option(__version__, message="elometer %(version)s")
def program() -> None:
    """How strong do you play? A chess rating from your own games."""


def main(argv: Sequence[str] | None = None) -> int:
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:  # closed by the caller
            setattr(sys, name, open(os.devnull, "w"))  # noqa: SIM115 - it serves to the end
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    with contextlib.suppress(ValueError):  # only the main thread may listen
        signal.signal(signal.SIGTERM, _terminate)
        if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) is signal.SIG_DFL:  # not under nohup
            signal.signal(signal.SIGHUP, lambda *_: signal.raise_signal(signal.SIGTERM))  # which a server listens for
    words, status = list(sys.argv[1:] if argv is None else argv), 0
    try:
        try:
            status = _run(words)
        except ElometerError as error:
            status = 2 if isinstance(error, UsageError) else 1
            terminal.tell(str(error))
            if "--json" in words:
                print_json({"error": str(error)})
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


def _run(words: list[str]) -> int:
    """Not by Click's `main`, which would expand wildcards, and answer interrupts and broken pipes in its own way."""
    try:
        with program.make_context(
            "elometer", words[:], help_option_names=["-h", "--help"], max_content_width=100
        ) as call:
            return int(program.invoke(call) or 0)
    except click.exceptions.Exit as done:
        return done.exit_code
    except click.exceptions.NoArgsIsHelpError as error:
        terminal.write_aside(f"{error.format_message()}\n")
        return 2
    except click.UsageError as error:
        name = error.ctx.command_path if error.ctx else "elometer"
        raise UsageError(Note("cli.usage", cause=error.format_message(), command=name)) from None


def _terminate(number: int, _frame: object) -> NoReturn:
    """Unwind, so that engines and temporary files are cleared away."""
    raise SystemExit(128 + number)
