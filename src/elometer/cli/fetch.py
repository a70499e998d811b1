"""`elometer fetch`."""

import dataclasses
import datetime
import os
import shutil
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from elometer.cli import output
from elometer.errors import InputError, UsageError
from elometer.files import whole_file
from elometer.jobs.fetching import Fetched, Progress, fetch, usual_file
from elometer.sites.accounts import Account, parse_account
from elometer.words import plural


def run(args: Namespace) -> None:
    accounts = list(dict.fromkeys(map(_account, args.accounts)))
    _check_output(args.output, args.json)
    warnings: list[str] = []

    def warn(message: str) -> None:
        warnings.append(message)
        output.warn([message])

    with download_counter() as progress:
        fetched = fetch(accounts, warn, progress, args.max, _day(args.since))
    files = [args.output or usual_file(account) for account in accounts]
    for file in dict.fromkeys(files):
        _join([got.file for got, target in zip(fetched, files, strict=True) if target == file], file)
    fetched = [dataclasses.replace(got, file=file) for got, file in zip(fetched, files, strict=True)]
    if args.json:
        output.print_json({"accounts": fetched, "warnings": warnings})
    elif args.output != "-":
        _show(fetched)


@contextmanager
def download_counter() -> Iterator[Progress | None]:
    """On standard error, from the first call on, and only if a person is watching it."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console

    status = Console(stderr=True).status("")

    def show(games: int) -> None:
        status.update(f"Downloading: {plural(games, 'game')}")
        status.start()

    try:
        yield show
    finally:
        status.stop()


def _account(text: str) -> Account:
    if account := parse_account(text):
        return account
    raise UsageError(f"{text!r} is not an account; write lichess:NAME or chesscom:NAME")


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


def _join(parts: list[str], file: str) -> None:
    with nullcontext(sys.stdout.buffer) if file == "-" else whole_file(file) as target:
        for part in parts:
            with open(part, "rb") as source:
                shutil.copyfileobj(source, target)


def _show(fetched: list[Fetched]) -> None:
    for got in fetched:
        state = "" if got.complete else " Some may be missing."
        output.say(f"{got.account}: {plural(got.games, 'game')}, {got.new:,} newly downloaded.{state}", "bold")
        print(f"  Written to {output.safe(got.file)}")
