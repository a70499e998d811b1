"""`elometer performance`."""

from argparse import Namespace

from elometer.cli import output
from elometer.errors import UsageError
from elometer.ratings import limits, shorthand
from elometer.ratings.performances import Performance, change_from_total, performance
from elometer.ratings.systems import Rules
from elometer.report.formats import figure, points, signed

_USES = {
    "fide": "FIDE's table: the official figure, for norms and tie-breaks",
    "logistic": "the average plus 400 log10(p/(1-p)): Elo's curve, good when opponents are alike",
    "linear": "the average plus 800 (p - 1/2): the rule of 400, for mental arithmetic",
    "exact": "the rating expected to make this very score: fairest when opponents differ widely",
}


def run(args: Namespace) -> None:
    opponents, rules = shorthand.opponents(args.opponents), Rules.from_flags(vars(args))
    if args.games is not None:
        limits.within("the number of games", args.games, 1, limits.MOST_GAMES)
        if len(opponents) not in (1, args.games):
            raise UsageError(f"--games is {args.games}, but {len(opponents)} opponents are listed")
        opponents *= args.games // len(opponents)
    found = performance(opponents, args.score, rules.date)
    change = None if args.rating is None else change_from_total(args.rating, opponents, args.score, rules)
    notes = (*found.notes, *(change.notes if change else ()))
    if args.json:
        names = ("system", "rating", "k", "expected", "change", "new_rating") if change else ()
        output.print_json({**vars(found), **{name: getattr(change, name) for name in names}, "notes": notes})
        return
    output.say(f"{points(found.score)} from {found.games} against an average of {found.average_opponent}", "bold")
    show_figures(found)
    if change:
        output.heading(f"Rating {figure(change.rating)} -> {change.new_rating} ({signed(change.change, 2)})")
        output.say(f"Expected score {figure(change.expected)}, K {figure(change.k)}, by {change.system}", indent=2)
    if found.norm_levels:
        output.heading(f"Enough for these norms, by the numbers: {', '.join(found.norm_levels)}")
        output.say("The opponents' titles and federations count too: `elometer norm` checks them.", indent=2)
    output.notes(notes)


def show_figures(found: Performance) -> None:
    rows = [(name, figure(getattr(found, name), 0) or "none", use) for name, use in _USES.items()]
    output.table(("", ">", ""), rows, indent=2)
