import os
from dataclasses import replace
from pathlib import Path

from elometer.cli.calls import Out, Writing, command, print_json
from elometer.cli.progress import watching
from elometer.errors import InputError, UsageError
from elometer.io import terminal
from elometer.io.outputs import STDOUT, Output, make_folder
from elometer.io.sources import PACKED
from elometer.notes import Note, plural
from elometer.options.request import option
from elometer.sites.accounts import Account
from elometer.sites.fetching import FetchRequest, fetch_each, games_folder, usual_file
from elometer.views.text.screen import say

_EPILOG = (
    "An ACCOUNT is lichess:NAME, chesscom:NAME or a profile's address. Games are stored, so a second call downloads "
    "only what is new. Set ELOMETER_CONTACT to your e-mail address or Chess.com name, which Chess.com asks for. A "
    "token in ELOMETER_LICHESS_TOKEN makes Lichess faster."
)


class FetchCall(Writing, FetchRequest):
    WORDS = ("accounts", "ACCOUNT...")
    output: Out = option("File", "Write the games as PGN here; - to print.", flags=["-o", "--output"])


@command(FetchCall, _EPILOG)
def fetch(call: FetchCall) -> int:
    targets, warnings = _claim(call), list[Note]()

    def warn(note: Note) -> None:
        warnings.append(note)
        terminal.warn([note])

    with watching("Downloading") as signs:
        found, failures = fetch_each(call, warn, signs.get("downloading"))
    for target, accounts in targets.items():
        parts = [Path(found[account].file) for account in accounts if account in found]
        missing = [account for account in accounts if account not in found or not found[account].complete]
        if parts and missing and not call.force and _would_lose_games(target, parts):
            kept = Note("cli.would-lose-games", file=target.name, accounts=missing)
            raise InputError(Note("fetch.all", causes=[kept, *failures.values()]))
        if parts:
            target.write(part.read_bytes() for part in parts)
    files = {account: target.name for target, accounts in targets.items() for account in accounts}
    fetched = [replace(got, file=files[account]) for account, got in found.items()]
    if call.json:
        failed = [{"account": str(account), "error": error} for account, error in failures.items()]
        print_json({"accounts": fetched, "failures": failed, "warnings": warnings})
    for got in () if call.json or call.output == STDOUT else fetched:
        state = "" if got.complete else " Some may be missing."
        say(f"{got.account}: {plural(got.games, 'game')}, {got.new:,} newly downloaded.{state}", "bold")
        print(f"  Written to {terminal.safe(got.file)}")
    for note in failures.values():
        terminal.tell(note)
    return 1 if failures else 0


def _claim(call: FetchCall) -> dict[Output, list[Account]]:
    """Each output, with the accounts whose games go there."""
    if call.output is None:
        make_folder(games_folder(), in_home=True)
        files = {usual_file(account): [account] for account in call.accounts}
    elif call.output.lower().endswith((*PACKED, ".zip", ".7z")):
        raise UsageError(Note("cli.not-packed", file=call.output))
    else:
        files = {call.output: list(call.accounts)}
    outputs, selection = (
        call.outputs(),
        f" --max {call.max}" * bool(call.max) + f" --since {call.since}" * bool(call.since),
    )
    return {
        outputs.claim(name, f"the games of `fetch {' '.join(sorted(map(str, accounts)))}{selection}`"): accounts
        for name, accounts in files.items()
    }


def _would_lose_games(target: Output, parts: list[Path]) -> bool:
    """A game is always written the same way, so one that is missing leaves a line without its match."""
    if target.name == STDOUT or not os.path.isfile(target.name):
        return False
    lines = {line for part in parts for line in part.read_bytes().splitlines()}
    return not lines.issuperset(Path(target.name).read_bytes().splitlines())
