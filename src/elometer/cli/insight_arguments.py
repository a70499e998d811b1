"""The flags of `insights` and `report`."""

import argparse
from collections.abc import Callable

from elometer.cli.rating_arguments import DAY, Command, add_force_flag
from elometer.scales.scale import parse_pool

FILES = "PGN, plain or compressed; a folder; or - for standard input"
FILES_OR_ACCOUNTS = f"{FILES}; or an account, lichess:NAME or chesscom:NAME"
DEPTH = "search depth; by default 6, and 7 with Stockfish 15.1"


def add_game_filters(parser: argparse.ArgumentParser) -> argparse._ArgumentGroup:
    only = parser.add_argument_group("which games")
    only.add_argument("--since", type=DAY, metavar="YYYY-MM-DD")
    only.add_argument("--until", type=DAY, metavar="YYYY-MM-DD")
    only.add_argument("--pool", type=parse_pool, metavar="SCALE", help="only the games of this pool")
    only.add_argument(
        "--played-in", type=parse_pool, metavar="SCALE", help="their pool, where the tags do not say or are wrong"
    )
    return only


def add_insight_commands(command: Command, add_search_flags: Callable[[argparse.ArgumentParser, str], None]) -> None:
    insights = command("insights", "find what to work on")
    insights.add_argument("files", nargs="*", metavar="FILE", help=FILES_OR_ACCOUNTS)
    insights.add_argument("--all", action="store_true", help="show every row of every breakdown")
    insights.add_argument("--csv", metavar="OUT", help="write the breakdowns, or the table of pupils; - to print")
    coach = insights.add_argument_group("for a coach")
    coach.add_argument("--pupils", metavar="LIST", help="a name on each line, or a table: name, same_as, date")
    coach.add_argument("--reports", metavar="FOLDER", help="write a report for each pupil")

    report = command("report", "write a page to read, print and share")
    report.add_argument("files", nargs="+", metavar="FILE", help=FILES_OR_ACCOUNTS)
    report.add_argument("-o", "--output", required=True, metavar="OUT.html")

    for parser in (insights, report):
        parser.add_argument(
            "--player", action="append", metavar="NAME", help="whose games; repeat it for one player's other names"
        )
        parser.add_argument("--prepare", action="store_true", help="advise the player's opponent instead")
        parser.add_argument("--split", type=DAY, metavar="YYYY-MM-DD", help="compare games before and from this day")
        parser.add_argument("--retry", metavar="OUT.pgn", help="write the costliest mistakes as positions to retry")
        add_force_flag(parser)
        parser.add_argument("--mistakes", type=int, default=12, metavar="N", help="how many to find (default: 12)")
        parser.add_argument("--method", choices=("best", "instant"), default="best", help="instant: no engine")
        parser.add_argument("--scale", metavar="SCALE", help="give strengths on this scale")
        add_search_flags(parser, DEPTH)
        only = add_game_filters(parser)
        only.add_argument("--colour", "--color", type=str.lower, choices=("white", "black"))
        only.add_argument("--time-control", metavar="TEXT", help="such as 5+3, blitz or lichess-rapid")
        only.add_argument("--opening", metavar="TEXT", help="part of its name, its first moves, or an ECO code")
