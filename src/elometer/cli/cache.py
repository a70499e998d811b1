"""`elometer cache`."""

from argparse import Namespace

from elometer.cli import output
from elometer.io import terminal
from elometer.notes import plural
from elometer.upkeep import storage


def run(args: Namespace) -> None:
    freed = storage.clear(args.clear, args.clear_games)
    found = storage.stored()
    terminal.warn(found.warnings)
    if args.json:
        output.print_json({**vars(found), "freed_bytes": freed})
    elif args.clear or args.clear_games:
        output.say(f"Removed {_size(freed)}.")
    else:
        sides = "unreadable" if found.searches is None else plural(found.searches, "searched side")
        rows = [
            ("Stored analysis", _size(found.bytes), sides, found.path),
            ("Fetched games", _size(found.games_bytes), "", found.games_path),
        ]
        output.table(("", ">", "", ""), rows)


def _size(count: int) -> str:
    return f"{count / 1e6:,.1f} MB" if count >= 1e6 else f"{-(-count // 1000)} kB"
