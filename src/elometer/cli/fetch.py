"""`elometer fetch`."""

import dataclasses
import datetime
import logging
import os
import re
import shutil
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from elometer.cli import output
from elometer.errors import InputError, UsageError
from elometer.files import whole_file
from elometer.games.sources import PACKED
from elometer.jobs.fetching import NEWS, Fetched, Progress, fetch, usual_file
from elometer.sites.accounts import HOW_TO_WRITE, Account, parse_account
from elometer.words import plural

_PLAYER = re.compile(rb'\[(White|Black) "(.*)"\]')


def run(args: Namespace) -> int:
    accounts = list(dict.fromkeys(map(_account, args.accounts)))
    _check_output(args.output, args.json)
    if args.output not in (None, "-") and not args.force and _holds_other_games(args.output, accounts):
        raise UsageError(
            f"{args.output} is not an earlier download of these games; choose another name, or give --force"
        )
    warnings: list[str] = []

    def warn(message: str) -> None:
        warnings.append(message)
        output.warn([message])

    found: dict[Account, Fetched] = {}
    failures: dict[Account, str] = {}
    with download_counter() as progress:
        for account in accounts:
            try:
                [found[account]] = fetch([account], warn, progress, args.max, _day(args.since))
            except InputError as error:
                failures[account] = str(error)
    if not found:
        raise InputError("; ".join(dict.fromkeys(failures.values())))
    files = {account: args.output or usual_file(account) for account in found}
    for file in dict.fromkeys(files.values()):
        _join([got.file for account, got in found.items() if files[account] == file], file)
    fetched = [dataclasses.replace(got, file=files[account]) for account, got in found.items()]
    if args.json:
        failed = [{"account": str(account), "error": error} for account, error in failures.items()]
        output.print_json({"accounts": fetched, "failures": failed, "warnings": warnings})
    elif args.output != "-":
        _show(fetched)
    for message in failures.values():
        output.tell(message)
    return 1 if failures else 0


@contextmanager
def download_counter() -> Iterator[Progress | None]:
    """On standard error, and only if a person is watching it. The reason for a wait stays until more games come."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.text import Text

    status, count = Console(stderr=True).status(""), None

    def show(games: int) -> None:
        nonlocal count
        if games != count:
            count = games
            status.update(f"Downloading: {plural(games, 'game')}")
            status.start()

    class Reasons(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            status.update(Text(output.safe(record.getMessage())))

    NEWS.setLevel(logging.INFO)
    NEWS.addHandler(reasons := Reasons())
    try:
        yield show
    finally:
        NEWS.removeHandler(reasons)
        status.stop()


def _account(text: str) -> Account:
    if account := parse_account(text):
        return account
    raise UsageError(f"{text!r} is not an account; {HOW_TO_WRITE}")


def _day(text: str | None) -> datetime.date | None:
    try:
        return None if text is None else datetime.date.fromisoformat(text)
    except ValueError:
        raise UsageError(f"--since: {text!r} is not a date; write it as YYYY-MM-DD") from None


def _check_output(path: str | None, as_json: bool) -> None:
    """Before a download that may take long."""
    if path == "-" and as_json:
        raise UsageError("-o - and --json both want standard output; give -o a file")
    if path is not None and (not path or os.path.isdir(path)):
        raise UsageError(f"-o needs the name of a file, not {path!r}")
    if path and not os.path.isdir(os.path.dirname(path) or "."):
        raise InputError(f"{path}: cannot be written: its folder does not exist")
    if path and path.lower().endswith((*PACKED, ".zip", ".7z")):
        raise UsageError(f"{path}: the games are written as plain PGN, not packed; end the name in .pgn")


def _holds_other_games(path: str, accounts: list[Account]) -> bool:
    """Whether a file has anything in it but games that one of the accounts played."""
    if not os.path.isfile(path) or not os.path.getsize(path):
        return False
    with open(path, "rb") as file:
        players = [match[2].lower() for match in map(_PLAYER.match, file) if match]
    names = {account.name.encode() for account in accounts}
    return not players or any(names.isdisjoint(players[at : at + 2]) for at in range(0, len(players), 2))


def _join(parts: list[str], file: str) -> None:
    if file == "-" and sys.stdout.isatty():
        for part in parts:
            output.write_utf8(Path(part).read_text("utf-8"))
        return
    with nullcontext(sys.stdout.buffer) if file == "-" else whole_file(file) as target:
        for part in parts:
            with open(part, "rb") as source:
                shutil.copyfileobj(source, target)


def _show(fetched: list[Fetched]) -> None:
    for got in fetched:
        state = "" if got.complete else " Some may be missing."
        output.say(f"{got.account}: {plural(got.games, 'game')}, {got.new:,} newly downloaded.{state}", "bold")
        print(f"  Written to {output.safe(got.file)}")
