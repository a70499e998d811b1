"""`elometer norm`."""

import os
from argparse import Namespace

from elometer.cli import output
from elometer.errors import UsageError
from elometer.io import terminal
from elometer.io.outputs import STDOUT, Outputs
from elometer.ratings.events.norm_checks import NormTable, check_event, check_typed, norm_table
from elometer.ratings.norms import requirements
from elometer.ratings.norms.checking import Norm
from elometer.ratings.norms.conditions import Person
from elometer.views.formats import points
from elometer.views.pages.event_pages import NOT_CHECKED, norm_sheet_html
from elometer.views.rating_notes import norm_table_notes


def run(args: Namespace) -> None:
    if not args.inputs:
        _show_table(norm_table(args.rounds, args.date), args)
        return
    page = Outputs([*args.inputs, args.players], args.force, args.json).optional(args.html, "a norm sheet")
    typed = all(
        (":" in word or word.lower() == "bye") and "\\" not in word and not os.path.exists(word) for word in args.inputs
    )
    found = check_typed(args.inputs, vars(args)) if typed else check_event(args.inputs, vars(args), terminal.warn)
    terminal.warn(found.warnings)
    if page:
        page.write(norm_sheet_html(found.event, found.date, found.player, found.sheets))
    if args.html == STDOUT:
        return
    if args.json:
        output.print_json(found.summary())
        return
    output.say(f"{found.player.name}: {found.event}, under the rules of {found.date}", "bold")
    for norm in found.to_earn:
        _show_norm(norm, in_full=norm is found.sheets[0])
    output.notes([NOT_CHECKED])


def _show_norm(norm: Norm, in_full: bool) -> None:
    figures = f", average {norm.average_opponent}, performance {norm.performance}" if norm.performance else ""
    output.heading(f"{norm.title} norm: {norm.status} ({points(norm.score)} from {norm.games}{figures})")
    if in_full:
        rows = [
            (
                line.round,
                who.name,
                who.title,
                who.federation,
                who.rating,
                line.counted_rating,
                points(line.score),
                line.remark,
            )
            for line in norm.lines
            for who in [line.opponent or Person("")]
        ]
        output.table(
            (">Round", "Opponent", "Title", "Fed.", ">Rating", ">Counts as", ">Score", "Remark"), rows, indent=2
        )
        output.say()
    shown = norm.tests if in_full and norm.status != "possible" else ()
    for test in shown:
        output.say(f"{'pass' if test.passed else 'open' if test.passed is None else 'FAIL'}  {test.text}", indent=2)
    for reason in (reason for reason in norm.reasons if all(reason != test.text for test in shown)):
        output.say(reason, indent=2)
    if norm.needs:
        ways = [
            (f"{points(need.score)} from the next {need.games}", f"{need.average} or more", need.dropped or None)
            for need in norm.needs
        ]
        output.table(
            (">Still needed", "Against an average of", ">Wins dropped" * any(way[2] for way in ways)), ways, indent=2
        )
    elif norm.status == "possible":
        output.say("It depends on which opponents come, and on which games can then be dropped.", indent=2)
    if norm.counts_as:
        output.say(f"It counts as {norm.counts_as} games towards the title.", indent=2)
    for note in norm.notes:
        output.say(note, "dim", indent=2)


def _show_table(found: NormTable, args: Namespace) -> None:
    if args.html or args.player:
        raise UsageError("give the event's file, or its games, to check a norm")
    if args.json:
        output.print_json(found)
        return
    titles = [title for title in requirements.TITLES if args.title in (None, title)]
    output.say(f"Least average of opponents for a norm in {found.games} games, under the rules of {found.date}", "bold")
    cells = ((points(row.score), f"{row.percent}%", *(row.least_average[t] for t in titles)) for row in found.table)
    output.table((">Score", ">", *(f">{title}" for title in titles)), cells, indent=2)
    output.notes(norm_table_notes(found))
