"""`elometer performance`."""

from argparse import Namespace

from elometer.cli import output
from elometer.ratings.calculator.calculation import PERFORMANCE_USES, worth
from elometer.ratings.systems.performances import Performance
from elometer.views.formats import figure, points, signed


def run(args: Namespace) -> None:
    answer = worth(vars(args))
    if args.json:
        output.print_json(answer.summary())
        return
    found, change = answer.performance, answer.change
    output.say(f"{points(found.score)} from {found.games} against an average of {found.average_opponent}", "bold")
    show_figures(found)
    if change:
        output.heading(f"Rating {figure(change.rating)} -> {change.new_rating} ({signed(change.change, 2)})")
        output.say(f"Expected score {figure(change.expected)}, K {figure(change.k)}, by {change.system}", indent=2)
    if found.norm_levels:
        output.heading(f"Enough for these norms, by the numbers: {', '.join(found.norm_levels)}")
        output.say("The opponents' titles and federations count too: `elometer norm` checks them.", indent=2)
    output.notes(answer.notes)


def show_figures(found: Performance) -> None:
    rows = [(name, figure(getattr(found, name), 0) or "none", use) for name, use in PERFORMANCE_USES.items()]
    output.table(("", ">", ""), rows, indent=2)
