"""A rating change and a performance."""

from typing import TYPE_CHECKING

from elometer.ratings.calculator.calculation import Calculation
from elometer.ratings.systems.performances import Performance
from elometer.views import charts
from elometer.views.formats import figure, points, signed
from elometer.views.rating_notes import PERFORMANCE_USES, SYSTEM_NAMES
from elometer.views.text.screen import footnotes, has_blocks, heading, say, table

if TYPE_CHECKING:
    from elometer.ratings.calculator.total_score import TotalScore

MOST_TYPED_ROWS = 30


def show_calculation(found: Calculation, all_performances: bool) -> None:
    if found.change.games:
        _show_games(found)
        print("", *charts.path_in_text(found.path, has_blocks()), "", sep="\n")
    _show_totals(found)
    if all_performances:
        heading("Performance")
        _show_figures(found.performance)
    footnotes(found.change.notes)


def _show_games(found: Calculation) -> None:
    change, digits = found.change, 2 if found.change.system == "fide" else 3
    headings = (">Game", ">Opponent", ">Score", ">Expected", ">Change", ">Rating")
    rows: list[tuple[object, ...]] = [
        (
            n,
            figure(s.opponent),
            points(s.score),
            f"{float(s.expected):.{digits}f}",
            signed(s.change),
            f"{float(s.rating):.1f}",
        )
        for n, s in enumerate(change.games, 1)
    ]
    if found.rated:
        pairs = zip(rows, found.rated.beside(change), strict=True)
        table((*headings, "Date", "Against"), ((*row, one.game.date, one.opponent) for row, (_, one) in pairs))
    else:
        table(headings, [*rows[:10], ("...", *[""] * 5), *rows[-5:]] if len(rows) > MOST_TYPED_ROWS else rows)


def _show_totals(found: Calculation) -> None:
    change, performance, rated = found.change, found.performance, found.rated
    who = f"{rated.player}, {rated.pool}: " if rated else ""
    if change.rating is None:
        say(f"{who}First FIDE rating: {change.new_rating if change.published else 'none yet'}", "bold")
    else:
        movement = f"{figure(change.rating)} -> {change.new_rating} ({signed(change.change, 2)})"
        say(f"{who}{SYSTEM_NAMES[change.system]} rating {movement}", "bold")
    facts = {
        "Score": f"{points(performance.score)} from {performance.games}",
        "Expected": figure(change.expected, 3),
        "K": figure(change.k),
        "Performance": f"{performance.fide} by FIDE's table, against an average of {performance.average_opponent}",
        "Deviation": figure(change.deviation),
        "Sigma": figure(change.sigma, 6),
        "Volatility": rated and change.games and f"{figure(change.volatility, 1)} (standard deviation of the changes)",
        "Counted apart": rated and ", ".join(f"{count} {reason}" for reason, count in rated.apart.items() if count),
    }
    table(("", ""), [(name, value) for name, value in facts.items() if value], indent=2)


def show_total_score(answer: "TotalScore") -> None:
    found, change = answer.performance, answer.change
    say(f"{points(found.score)} from {found.games} against an average of {found.average_opponent}", "bold")
    _show_figures(found)
    if change:
        heading(f"Rating {figure(change.rating)} -> {change.new_rating} ({signed(change.change, 2)})")
        say(f"Expected score {figure(change.expected)}, K {figure(change.k)}, by {change.system}", indent=2)
    if found.norm_levels:
        heading(f"Enough for these norms, by the numbers: {', '.join(found.norm_levels)}")
        say("The opponents' titles and federations count too: `elometer norm` checks them.", indent=2)
    footnotes(answer.notes)


def _show_figures(found: Performance) -> None:
    rows = [(name, figure(getattr(found, name), 0) or "none", use) for name, use in PERFORMANCE_USES.items()]
    table(("", ">", ""), rows, indent=2)
