"""`elometer plan`."""

import os
import re
from argparse import Namespace

from elometer.cli import output
from elometer.io.outputs import STDOUT, Outputs
from elometer.notes import plural
from elometer.options.values import Number
from elometer.ratings.plans.questions import (
    EventsPlan,
    GoalPlan,
    OpponentsPlan,
    Section,
    plan_events,
    plan_goal,
    plan_opponents,
)
from elometer.views import charts
from elometer.views.formats import chance, figure, points, signed
from elometer.views.rating_notes import months


def run(args: Namespace) -> None:
    found: EventsPlan | GoalPlan | OpponentsPlan
    if args.question == "event":
        sections = list(map(_section, args.field or ()))
        inputs = [section.source for section in sections if section.is_file]
        chart = Outputs(inputs, args.force, args.json).optional(args.chart, "a chart of a plan")
        found = plan_events(sections, vars(args))
        if chart:
            chart.write(charts.plans_in_svg(found.events, float(args.rating)))
        if args.chart == STDOUT:
            return
    else:
        found = plan_goal(vars(args)) if args.question == "goal" else plan_opponents(args.games or (), vars(args))
    if args.json:
        output.print_json(found)
        return
    if isinstance(found, EventsPlan):
        _show_events(found)
    elif isinstance(found, GoalPlan):
        _show_goal(found, args.games_a_month)
    else:
        _show_opponents(found)
    output.notes(found.notes)


def _section(text: str) -> Section:
    name, _, source = ("", "", text) if os.path.exists(text) else text.rpartition("=")
    is_file = os.path.exists(source) or not re.fullmatch(r"[\d\s,;.x×*]+", source, re.IGNORECASE)
    return Section(name, source, is_file)


def _show_events(found: EventsPlan) -> None:
    plans, rating, target, titles = found.events, found.rating, found.target, found.likely_norms()
    for plan in plans:
        top = "in" if plan.top_30_percent else "outside"
        place = f"; you are number {plan.rank} of {plan.players}, {top} the top 30%" if plan.rank else ""
        output.say(f"{plan.name}: {plan.rounds} rounds, field average {plan.average}{place}", "bold")
    pairs = [(plan, outlook) for plan in plans for outlook in plan.outlooks]
    bars = charts.ranges_in_text(
        [(float(o.rating.low), float(o.rating.likely), float(o.rating.high)) for _, o in pairs], float(rating)
    )
    rows = [
        (
            *(plan.name, f"{o.form:+}", points(o.score.likely), f"{points(o.score.low)}-{points(o.score.high)}"),
            *(o.rating.likely, f"{o.rating.low}-{o.rating.high}", chance(o.target_chance)),
            *(chance(o.norm_chances.get(title)) for title in titles),
            bar,
        )
        for (plan, o), bar in zip(pairs, bars, strict=True)
    ]
    reach = "" if target is None else f">Reach {figure(target)}"
    output.say()
    output.table(
        (
            "Field",
            ">Form",
            ">Score",
            ">70%",
            ">Rating",
            ">70%",
            reach,
            *(f">{title}" for title in titles),
            "Range (| is today's rating)",
        ),
        rows,
    )
    if titles:
        output.say(
            "A title's column is the chance of its norm's performance; the opponents' titles must fit too.", "dim"
        )


def _show_goal(found: GoalPlan, games_a_month: Number) -> None:
    against = "equal opponents" if found.opponent is None else f"an average of {figure(found.opponent)}"
    way = f"From {figure(found.rating)} to {figure(found.target)}"
    output.say(f"{way} against {against}, with K {figure(found.k)}", "bold")
    rows = [
        (s.games, points(s.score) or "out of reach", s.score and chance(float(s.score) / s.games)) for s in found.steps
    ]
    output.table((">Games", ">Score needed", ">"), rows, indent=2)
    output.heading(f"Scoring {float(found.score_rate):.0%}, at {figure(games_a_month)} games a month")
    for pace in found.paces:
        time = "never: the rating settles below that"
        if pace.games:
            time = f"{plural(pace.games, 'game')}, {months(pace.months or 0)}"
        output.say(f"+{figure(pace.points)} points: {time}", indent=2)


def _show_opponents(found: OpponentsPlan) -> None:
    output.say(f"One game at {figure(found.rating)}, with K {figure(found.k)}", "bold")
    rows = [
        (
            figure(s.opponent),
            *map(signed, (s.win, s.draw, s.loss)),
            *(signed(v, 2) for v in (s.expected_change, s.edge_from_form, s.edge_from_cap)),
            f"{s.risk:.1f}",
        )
        for s in found.opponents
    ]
    headings = (">Opponent", ">Win", ">Draw", ">Loss", ">Expected", ">From form", ">From cap", ">Risk")
    output.table(headings, rows, indent=2)
    if found.record:
        output.heading("Your own record, in points a game above expectation")
        bands = [(band.band, band.games, signed(band.surplus, 2), f"{band.error:.2f}") for band in found.record]
        output.table(("Opponents", ">Games", ">Surplus", ">Standard error"), bands, indent=2)
    output.say()
    for finding in found.findings:
        output.say(finding)
