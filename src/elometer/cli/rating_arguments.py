"""The flags of the commands that do rating arithmetic."""

import argparse
from collections.abc import Callable
from typing import Any

Command = Callable[..., argparse.ArgumentParser]


def _reads(name: str, *extra: str) -> Callable[[str], Any]:
    """One of the shorthand's readers, as a type for argparse."""

    def read(text: str) -> Any:
        from elometer.ratings import shorthand

        return getattr(shorthand, name)(text, *extra)

    return read


_RATING, DAY = _reads("rating"), _reads("day")


def add_force_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--force", action="store_true", help="let an output replace any file that is neither input nor read-only"
    )


def _add_rules(parser: argparse.ArgumentParser, systems: str, default: str) -> None:
    parser.add_argument("--system", default=default, choices=systems.split(), help=f"default: {default}")
    parser.add_argument("--k", type=_reads("amount", "K"), metavar="K", help="the K factor (default: chosen and shown)")
    parser.add_argument("--date", type=DAY, metavar="YYYY-MM-DD", help="the event's first day, which chooses the rules")


def _add_history(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--games-played", type=int, metavar="N", help="rated games before these")
    parser.add_argument("--birth-year", type=int, metavar="YEAR")
    parser.add_argument("--peak", type=int, metavar="R", help="the highest rating ever published")


def _add_event(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--players", metavar="CSV", help="facts that the games lack: K, birth year, sex, federation, title"
    )
    parser.add_argument("--rounds", type=int, metavar="N", help="rounds in the whole event, if it is still going on")
    parser.add_argument("--event", metavar="TEXT", help="which of a PGN's events; the heading of typed games")
    parser.add_argument("--format", help="swiss, round-robin, double-round-robin, team-championship or world-cup")
    parser.add_argument("--host", metavar="FED", help="the registering federation")
    parser.add_argument(
        "--exemption", help="from the federation tests: national, zonal or none (default: a large Swiss's)"
    )
    parser.add_argument("--html", metavar="OUT", help="write a page to print")
    add_force_flag(parser)


def add_rating_commands(command: Command) -> None:
    _add_calc(command("calc", "what games do to a rating"))

    performance = command("performance", "what a score against some opponents is worth")
    performance.add_argument("opponents", nargs="+", metavar="OPPONENT", help="a rating; 2476x9 repeats it")
    performance.add_argument("--score", type=_reads("amount", "the score"), required=True, metavar="S")
    performance.add_argument("--games", type=int, metavar="N", help="the number of games, if one average is given")
    performance.add_argument("--rating", type=_RATING, metavar="R", help="your own, to see the change as well")
    _add_rules(performance, "fide elo", "fide")
    _add_history(performance)

    norm = command("norm", "the table of title norms, or whether a player has one")
    norm.add_argument("inputs", nargs="*", metavar="FILE|GAME", help="an event, or games such as 2450/GM/GER:1")
    norm.add_argument("--player", metavar="NAME")
    norm.add_argument(
        "--title", type=str.upper, choices=("GM", "IM", "WGM", "WIM"), help="default: each one still to earn"
    )
    norm.add_argument("--federation", type=str.upper, metavar="FED", help="your own, with typed games")
    norm.add_argument("--sex", choices=("m", "w"), help="your own, with typed games")
    norm.add_argument("--date", type=DAY, metavar="YYYY-MM-DD", help="the event's first day, which chooses the rules")
    _add_event(norm)

    tournament = command("tournament", "a crosstable with everybody's change, performance and norms")
    tournament.add_argument("files", nargs="+", metavar="FILE", help="TRF, CSV or PGN")
    _add_rules(tournament, "fide uscf", "fide")
    _add_event(tournament)
    tournament.add_argument("--speed", choices=("standard", "rapid", "blitz"), help="default: from the time control")
    tournament.add_argument("--bonus", type=float, metavar="B", help="US Chess's bonus threshold (default: the date's)")
    tournament.add_argument("--csv", metavar="OUT", help="write the table for a spreadsheet")
    tournament.add_argument("--write-players", metavar="OUT", help="write a players' file to fill in")

    match = command("match", "a team match, board by board")
    match.add_argument(
        "boards", nargs="+", metavar="BOARD", help="HOME-AWAY:RESULT, as in 2100-2050:1 or Ann=2100/40+1900-2050"
    )
    _add_rules(match, "elo fide", "elo")

    _add_plan(command("plan", "what an event, a goal or a choice of opponents is likely to bring"))


def _add_calc(calc: argparse.ArgumentParser) -> None:
    calc.add_argument(
        "games", nargs="+", metavar="GAME|FILE", help="OPPONENT:RESULT, as in 1800:1 1900:0.5x3; or PGN files"
    )
    calc.add_argument("--rating", metavar="R", help="a number, or: unrated, beginner, intermediate, advanced")
    _add_rules(calc, "elo fide uscf glicko glicko2 lichess", "elo")
    _add_history(calc)
    calc.add_argument("--speed", help="fide: standard, rapid or blitz; lichess: bullet, blitz, rapid or classical")
    calc.add_argument("--all-performances", action="store_true", help="show all four performance figures")
    calc.add_argument("--chart", metavar="OUT.svg", help="write the rating's path as a picture")
    add_force_flag(calc)
    files = calc.add_argument_group("with PGN files")
    files.add_argument("--player", metavar="NAME", help="whose games (default: worked out from the file)")
    files.add_argument("--pool", help="which pool's games, such as lichess-blitz (default: the largest)")
    uscf = calc.add_argument_group("US Chess")
    uscf.add_argument("--floor", type=int, metavar="R", help="a floor from a title or a prize")
    uscf.add_argument("--record", choices=("won", "lost"), help="if every earlier game was won, or lost")
    uscf.add_argument("--bonus", type=float, metavar="B", help="the bonus threshold (default: the date's)")
    uscf.add_argument("--dual", action="store_true", help="the event is dual-rated")
    uscf.add_argument("--match", action="store_true", help="a match between two players")
    glicko = calc.add_argument_group("Glicko (an opponent's deviation is written 1400/30:1)")
    glicko.add_argument("--rd", type=float, help="your rating deviation")
    glicko.add_argument("--sigma", type=float, help="your volatility (default: 0.06)")
    glicko.add_argument("--tau", type=float, help="the system constant (default: 0.5)")
    glicko.add_argument("--idle-days", type=float, metavar="N", help="lichess: days since your last game")
    glicko.add_argument("--colour", "--color", choices=("white", "black"), help="lichess: your colour")


def _add_plan(plan: argparse.ArgumentParser) -> None:
    plan.add_argument("question", choices=("event", "goal", "opponents"))
    plan.add_argument("--rating", type=_RATING, required=True, metavar="R")
    plan.add_argument("--target", type=_RATING, metavar="R", help="a rating to reach (goal's default: 100 more)")
    plan.add_argument(
        "--form",
        type=int,
        action="append",
        metavar="N",
        help="points above your rating that you really play; repeatable",
    )
    _add_rules(plan, "fide elo", "fide, or elo for a rating below FIDE's floor")
    plan.set_defaults(system=None)
    _add_history(plan)
    add_force_flag(plan)
    event = plan.add_argument_group("event")
    event.add_argument(
        "--field",
        action="append",
        metavar="[NAME=]FIELD",
        help="an average, a list or a file; repeat to compare sections",
    )
    event.add_argument("--rounds", type=int, metavar="N", help="default: the length of a short list, or else 9")
    event.add_argument("--chart", metavar="OUT.svg")
    goal = plan.add_argument_group("goal")
    goal.add_argument("--opponent", type=_RATING, metavar="R", help="their average (default: always your own rating)")
    goal.add_argument("--score-rate", metavar="P", default="55%", help="such as 60%% or 0.6 (default: 55%%)")
    goal.add_argument(
        "--games-a-month", type=_reads("amount", "games a month"), default=10, metavar="N", help="default: 10"
    )
    own = plan.add_argument_group("opponents")
    own.add_argument("--games", nargs="+", metavar="FILE", help="your own games, to look for an edge in your record")
    own.add_argument("--player", metavar="NAME", help="your name in --games, or in a field's file")
    own.add_argument("--pool", help="which pool's games (default: the largest)")
