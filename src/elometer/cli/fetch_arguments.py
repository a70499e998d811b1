"""The flags of `elometer fetch`."""

import argparse
from collections.abc import Callable

from elometer.cli.rating_arguments import add_force_flag


def add_fetch_command(command: Callable[[str, str], argparse.ArgumentParser]) -> None:
    fetch = command("fetch", "download a player's games from Lichess or Chess.com")
    fetch.add_argument("accounts", nargs="+", metavar="ACCOUNT", help="lichess:NAME, chesscom:NAME or a profile's URL")
    fetch.add_argument("-o", "--output", metavar="FILE", help="write the games as PGN here; - to print")
    add_force_flag(fetch)
    fetch.add_argument("--max", type=int, metavar="N", help="only each account's N most recent games (default: all)")
    fetch.add_argument("--since", metavar="YYYY-MM-DD", help="only games from this day on")
    fetch.epilog = (
        "Games are stored, so a second call downloads only what is new. Set ELOMETER_CONTACT to your e-mail address "
        "or Chess.com name, which Chess.com asks for. A token in ELOMETER_LICHESS_TOKEN makes Lichess faster."
    )
