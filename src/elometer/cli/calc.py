"""`elometer calc`."""

import os
import sys
from argparse import Namespace
from typing import TYPE_CHECKING

from elometer.cli import output
from elometer.cli.performance import show_figures
from elometer.errors import UsageError
from elometer.ratings.calculator.calculation import SYSTEM_NAMES, calculate
from elometer.ratings.systems import performances
from elometer.ratings.systems.changes import Change
from elometer.views import charts
from elometer.views.formats import figure, points, signed

if TYPE_CHECKING:
    from elometer.ratings.calculator.rated_games import RatedGames

MOST_TYPED_ROWS = 30


def run(args: Namespace) -> None:
    chart = None
    if args.chart is not None:
        from elometer.io.outputs import Outputs

        chart = Outputs(args.games, args.force, args.json).claim(args.chart, "a chart of a rating")
    are_files = args.player or any(name == "-" or os.path.exists(name) or ".pgn" in name.lower() for name in args.games)
    found = calculate(vars(args), files=args.games) if are_files else calculate(vars(args), typed=args.games)
    change, performance, career, path = found.change, found.performance, found.career, found.path
    if chart:
        if not change.games:
            raise UsageError("there is no path to draw: no game changed a rating")
        who = f"{career.player}: " if career else ""
        title = f"{who}{figure(change.rating)} to {change.new_rating} ({SYSTEM_NAMES[change.system]})"
        chart.write(charts.path_in_svg(path, title))
        if args.chart == "-":
            return

    if args.json:
        output.print_json(found.summary())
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


def _show_games(change: Change, career: "RatedGames | None") -> None:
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


def _show_totals(change: Change, performance: performances.Performance, career: "RatedGames | None") -> None:
    who = f"{career.player}, {career.pool}: " if career else ""
    if change.rating is None:
        output.say(f"{who}First FIDE rating: {change.new_rating if change.published else 'none yet'}", "bold")
    else:
        movement = f"{figure(change.rating)} -> {change.new_rating} ({signed(change.change, 2)})"
        output.say(f"{who}{SYSTEM_NAMES[change.system]} rating {movement}", "bold")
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
