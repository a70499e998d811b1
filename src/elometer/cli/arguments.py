"""Every command's flags. Each command is run by the module of its name."""

import argparse
from typing import Any

from elometer import __version__
from elometer.cli.fetch_arguments import add_fetch_command
from elometer.cli.insight_arguments import DEPTH, FILES, FILES_OR_ACCOUNTS, add_game_filters, add_insight_commands
from elometer.cli.rating_arguments import add_force_flag, add_rating_commands
from elometer.cli.serve_arguments import add_serve_flags
from elometer.scales.scale import Scale


class _Command(argparse.ArgumentParser):
    """Lets flags stand between files or games, which a subcommand's parser otherwise refuses."""

    _mixing = False

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        if self._mixing:
            return super().parse_known_args(args, namespace)
        self._mixing = True
        try:
            return self.parse_known_intermixed_args(args, namespace)
        finally:
            self._mixing = False


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="elometer",
        description="How strong do you play? A chess rating from your own games.",
        epilog="Start with: elometer estimate games.pgn",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"elometer {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND", parser_class=_Command)

    def command(name: str, summary: str, files: str | None = None) -> argparse.ArgumentParser:
        sub = commands.add_parser(
            name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.", allow_abbrev=False
        )
        if files:
            sub.add_argument("files", nargs="+", metavar="FILE", help=files)
        sub.add_argument("--json", action="store_true", help="print one JSON object")
        return sub

    estimate = command("estimate", "estimate a rating from games", FILES_OR_ACCOUNTS)
    whose = estimate.add_mutually_exclusive_group()
    whose.add_argument(
        "--player",
        action="append",
        default=[],
        metavar="NAME",
        help="whose games (default: worked out from the file); repeat it for one player's other names",
    )
    whose.add_argument("--all-players", action="store_true", help="rate every named player")
    estimate.add_argument("--min-games", type=int, default=1, metavar="N", help="only players with N games or more")
    estimate.add_argument(
        "--method",
        choices=("best", "acpl", "instant"),
        default="best",
        help="best: the most accurate (default); acpl: the centipawn-loss curve alone; instant: no engine",
    )
    estimate.add_argument("--scale", metavar="SCALE", help=f"answer on this scale: {', '.join(Scale)}")
    _add_search_flags(estimate, DEPTH)
    add_game_filters(estimate)
    estimate.add_argument("--scheduler", metavar="ADDRESS", help="run on the Dask cluster of this scheduler")
    estimate.add_argument("-o", "--output", metavar="OUT", help="write a row for each player to OUT.csv or OUT.parquet")
    add_force_flag(estimate)

    analyze = command("analyze", "show what each move lost", FILES_OR_ACCOUNTS)
    analyze.add_argument("--player", metavar="NAME", help="only this player's moves (default: both sides)")
    analyze.add_argument("--pgn", metavar="OUT", help="write the games with evaluations and better moves; - to print")
    add_force_flag(analyze)
    _add_search_flags(analyze, f"{DEPTH}; 12 with --pgn")

    command("games", "show what is read from PGN files", FILES)

    convert = command("convert", "translate a rating to other scales")
    convert.add_argument("rating", type=float, metavar="RATING")
    convert.add_argument("--from", dest="source", required=True, metavar="SCALE", help=f"its scale: {', '.join(Scale)}")
    convert.add_argument("--to", dest="target", metavar="SCALE", help="the scale wanted (default: all)")

    add_insight_commands(command, _add_search_flags)
    add_fetch_command(command)
    add_rating_commands(command)
    cache = command("cache", "show how much is stored, or clear it")
    cache.add_argument("--clear", action="store_true", help="remove the stored analysis; fetched games are kept")
    cache.add_argument("--clear-games", action="store_true", help="remove the games fetched from the sites")
    _add_engine_flag(add_serve_flags(command("serve", "start the web app, and open it in the browser")))
    _add_engine_flag(command("doctor", "check the set-up, and say how to mend it"))
    return parser


def _add_search_flags(parser: argparse.ArgumentParser, depth_help: str) -> None:
    parser.add_argument("--depth", type=int, metavar="N", help=depth_help)
    parser.add_argument("--jobs", type=int, metavar="N", help="engines or processes at once (default: one a core)")
    parser.add_argument("--no-cache", action="store_true", help="neither read nor write stored analysis")
    _add_engine_flag(parser)


def _add_engine_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--engine", metavar="PATH", help="the UCI engine (default: ELOMETER_ENGINE, then Stockfish)")
