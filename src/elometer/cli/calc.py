"""`elometer calc`."""

import os
import sys
from argparse import Namespace
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from elometer.cli import output
from elometer.cli.performance import show_figures
from elometer.errors import UsageError
from elometer.files import write_whole
from elometer.ratings import elo, performances, shorthand, systems
from elometer.ratings.changes import Change
from elometer.ratings.rounding import Number
from elometer.report import charts
from elometer.report.formats import figure, points, signed

if TYPE_CHECKING:
    from elometer.jobs.history import Career

MOST_TYPED_ROWS = 30
_NAMES = {
    "elo": "Elo",
    "fide": "FIDE",
    "uscf": "US Chess",
    "glicko": "Glicko",
    "glicko2": "Glicko-2",
    "lichess": "Lichess",
}


def run(args: Namespace) -> None:
    word = (args.rating or "unrated").lower()
    rating: Number | None = None if word == "unrated" else elo.STARTING_GUESSES.get(word) or shorthand.rating(word)
    if word in elo.STARTING_GUESSES and args.games_played is None:
        args.games_played = 0
    rules, career = systems.Rules.from_flags(vars(args)), None
    if args.player or any(name == "-" or os.path.exists(name) or ".pgn" in name.lower() for name in args.games):
        from elometer.jobs import history

        career = history.read_career(args.games, args.player, args.pool)
        change = history.rate_career(career, rating, rules, dated_rules=args.date is None)
        results = [game.result for game in career.games]
    else:
        spells = shorthand.spells(args.games)
        if args.rating is None and rules.system != "elo":
            raise UsageError("give --rating, or --rating unrated for a first rating")
        change, results = systems.rate(rating, spells, rules), [result for spell in spells for result in spell.results]
    counted = change.games or results
    performance = performances.performance([r.opponent for r in counted], sum(r.score for r in counted), rules.date)
    path = [float(change.rating or 0), *(float(step.rating) for step in change.games)]
    if args.chart:
        if not change.games:
            raise UsageError("there is no path to draw: no game changed a rating")
        who = f"{career.player}: " if career else ""
        title = f"{who}{figure(change.rating)} to {change.new_rating} ({_NAMES[change.system]})"
        write_whole(args.chart, charts.path_in_svg(path, title), args.games)

    if args.json:
        output.print_json(_fields(change, performance, career))
        return
    _show_games(change, career)
    if change.games:
        output.say()
        print(*charts.path_in_text(path, blocks="utf" in sys.stdout.encoding.lower()), "", sep="\n")
    _show_totals(change, performance, career)
    if args.all_performances:
        output.heading("Performance")
        show_figures(performance)
    output.notes(change.notes)


def _fields(change: Change, performance: performances.Performance, career: "Career | None") -> dict[str, Any]:
    figures = {name: getattr(performance, name) for name in ("fide", "logistic", "linear", "exact")}
    found = {**vars(change), "volatility": change.volatility, "performance": performance.fide, "performances": figures}
    found["average_opponent"] = performance.average_opponent
    if career is None:
        return found
    games = [{**asdict(step), **game.facts} for step, game in career.beside(change)]
    return {
        **found,
        "games": games,
        "player": career.player,
        "pool": career.pool,
        "apart": career.apart,
        "skipped": career.skipped,
    }


def _show_games(change: Change, career: "Career | None") -> None:
    headings = (">Game", ">Opponent", ">Score", ">Expected", ">Change", ">Rating")
    rows: list[tuple[object, ...]] = [
        (
            n,
            figure(s.opponent),
            points(s.score),
            f"{float(s.expected):.{2 if change.system == 'fide' else 3}f}",
            signed(s.change),
            f"{float(s.rating):.1f}",
        )
        for n, s in enumerate(change.games, 1)
    ]
    if career and rows:
        games = [game for _, game in career.beside(change)]
        output.table(
            (*headings, "Date", "Against"),
            ((*row, g.date, g.opponent_name) for row, g in zip(rows, games, strict=True)),
        )
    elif len(rows) > MOST_TYPED_ROWS:
        output.table(headings, [*rows[:10], ("...", *[""] * 5), *rows[-5:]])
    elif rows:
        output.table(headings, rows)


def _show_totals(change: Change, performance: performances.Performance, career: "Career | None") -> None:
    who = f"{career.player}, {career.pool}: " if career else ""
    if change.rating is None:
        output.say(f"{who}First FIDE rating: {change.new_rating if change.published else 'none yet'}", "bold")
    else:
        movement = f"{figure(change.rating)} -> {change.new_rating} ({signed(change.change, 2)})"
        output.say(f"{who}{_NAMES[change.system]} rating {movement}", "bold")
    facts = {
        "Score": f"{points(performance.score)} from {performance.games}",
        "Expected": figure(change.expected, 3),
        "K": figure(change.k),
        "Performance": f"{performance.fide} by FIDE's table, against an average of {performance.average_opponent}",
        "Deviation": figure(change.deviation),
        "Sigma": figure(change.sigma, 6),
        "Volatility": career and change.games and f"{figure(change.volatility, 1)} (standard deviation of the changes)",
        "Counted apart": career and ", ".join(f"{count} {reason}" for reason, count in career.apart.items() if count),
    }
    output.table(("", ""), [(name, value) for name, value in facts.items() if value], indent=2)
