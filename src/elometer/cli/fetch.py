"""`elometer fetch`."""

import dataclasses
import datetime
import logging
import os
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from elometer.cli import output
from elometer.errors import InputError, UsageError
from elometer.io import terminal
from elometer.io.outputs import STDOUT, Output, Outputs, make_folder
from elometer.io.sources import PACKED
from elometer.notes import Note, plural
from elometer.sites.accounts import Account, parse_account
from elometer.sites.fetching import NEWS, Fetched, Progress, fetch, games_folder, usual_file


def run(args: Namespace) -> int:
    accounts = list(dict.fromkeys(map(_account, args.accounts)))
    since = _day(args.since)
    targets = _claim(args, accounts, since)
    warnings: list[str] = []

    def warn(message: str) -> None:
        warnings.append(message)
        terminal.warn([message])

    found: dict[Account, Fetched] = {}
    failures: dict[Account, str] = {}
    with download_counter() as progress:
        for account in accounts:
            try:
                [found[account]] = fetch([account], warn, progress, args.max, since)
            except InputError as error:
                failures[account] = str(error)
    if not found:
        raise InputError("; ".join(dict.fromkeys(failures.values())))
    for target, own in targets.items():
        parts = [Path(found[account].file) for account in own if account in found]
        missing = [str(account) for account in own if account not in found or not found[account].complete]
        if parts and missing and not args.force and _would_lose_games(target, parts):
            cause = f"it holds games that would be lost, as the download of {', '.join(missing)} failed"
            raise InputError("; ".join([f"{target.name} is left as it is: {cause}", *failures.values()]))
        if parts:
            target.write(part.read_bytes() for part in parts)
    files = {account: target.name for target, own in targets.items() for account in own}
    fetched = [dataclasses.replace(got, file=files[account]) for account, got in found.items()]
    if args.json:
        failed = [{"account": str(account), "error": error} for account, error in failures.items()]
        output.print_json({"accounts": fetched, "failures": failed, "warnings": warnings})
    elif args.output != STDOUT:
        _show(fetched)
    for message in failures.values():
        terminal.tell(message)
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
            status.update(Text(terminal.safe(record.getMessage())))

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
    raise UsageError(Note("sites.no-account", text=text))


def _day(text: str | None) -> datetime.date | None:
    try:
        return None if text is None else datetime.date.fromisoformat(text)
    except ValueError:
        raise UsageError(f"--since: {text!r} is not a date; write it as YYYY-MM-DD") from None


def _claim(args: Namespace, accounts: list[Account], since: datetime.date | None) -> dict[Output, list[Account]]:
    """Each output, with the accounts whose games go there."""
    if args.output is None:
        make_folder(games_folder())
        files = {usual_file(account): [account] for account in accounts}
    elif args.output.lower().endswith((*PACKED, ".zip", ".7z")):
        raise UsageError(f"{args.output}: the games are written as plain PGN, not packed; end the name in .pgn")
    else:
        files = {args.output: accounts}
    outputs = Outputs((), args.force, args.json)
    selection = f" --max {args.max}" * (args.max is not None) + f" --since {since}" * (since is not None)
    return {
        outputs.claim(name, f"the games of `fetch {' '.join(sorted(map(str, own)))}{selection}`"): own
        for name, own in files.items()
    }


def _would_lose_games(target: Output, parts: list[Path]) -> bool:
    """A game is always written the same way, so one that is missing leaves a line without its match."""
    if target.name == STDOUT or not os.path.isfile(target.name):
        return False
    lines = {line for part in parts for line in part.read_bytes().splitlines()}
    return not lines.issuperset(Path(target.name).read_bytes().splitlines())


def _show(fetched: list[Fetched]) -> None:
    for got in fetched:
        state = "" if got.complete else " Some may be missing."
        output.say(f"{got.account}: {plural(got.games, 'game')}, {got.new:,} newly downloaded.{state}", "bold")
        print(f"  Written to {terminal.safe(got.file)}")
