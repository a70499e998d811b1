"""`elometer cache`."""

from argparse import Namespace

from elometer.cli import output
from elometer.jobs import storage
from elometer.words import plural


def run(args: Namespace) -> None:
    freed = storage.clear() if args.clear else 0
    found = storage.stored()
    output.warn(found.warnings)
    if args.json:
        output.print_json({**vars(found), "freed_bytes": freed})
    elif args.clear:
        output.say(f"Removed {_size(freed)} of stored analysis.")
    else:
        sides = "unreadable" if found.searches is None else plural(found.searches, "searched side")
        output.table(("", ""), [("Stored analysis", f"{_size(found.bytes)}, {sides}"), ("File", found.path)])


def _size(count: int) -> str:
    return f"{count / 1e6:,.1f} MB" if count >= 1e6 else f"{count / 1e3:.0f} kB"
