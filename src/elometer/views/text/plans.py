"""The three kinds of plan."""

from elometer.notes import plural
from elometer.options.values import Number
from elometer.ratings.plans.questions import EventsPlan, GoalPlan, OpponentsPlan
from elometer.views import charts
from elometer.views.formats import chance, figure, points, signed
from elometer.views.rating_notes import months
from elometer.views.text.screen import footnotes, heading, say, table


def show_events(found: EventsPlan) -> None:
    plans, rating, target, titles = found.events, found.rating, found.target, found.likely_norms()
    for plan in plans:
        top = "in" if plan.top_30_percent else "outside"
        place = f"; you are number {plan.rank} of {plan.players}, {top} the top 30%" if plan.rank else ""
        say(f"{plan.name}: {plan.rounds} rounds, field average {plan.average}{place}", "bold")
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
    say()
    headings = ("Field", ">Form", ">Score", ">70%", ">Rating", ">70%", reach, *(f">{title}" for title in titles))
    table((*headings, "Range (| is today's rating)"), rows)
    if titles:
        say("A title's column is the chance of its norm's performance; the opponents' titles must fit too.", "dim")
    footnotes(found.notes)


def show_goal(found: GoalPlan, games_a_month: Number) -> None:
    against = "equal opponents" if found.opponent is None else f"an average of {figure(found.opponent)}"
    way = f"From {figure(found.rating)} to {figure(found.target)}"
    say(f"{way} against {against}, starting with K {figure(found.k)}", "bold")
    rows = [
        (s.games, points(s.score) or "out of reach", s.score and chance(float(s.score) / s.games)) for s in found.steps
    ]
    table((">Games", ">Score needed", ">"), rows, indent=2)
    heading(f"Scoring {float(found.score_rate):.0%}, at {figure(games_a_month)} games a month")
    for pace in found.paces:
        time = "never: the rating settles below that"
        if pace.games:
            time = f"{plural(pace.games, 'game')}, {months(pace.months or 0)}"
        say(f"+{figure(pace.points)} points: {time}", indent=2)
    footnotes(found.notes)


def show_opponents(found: OpponentsPlan) -> None:
    say(f"One game at {figure(found.rating)}, with K {figure(found.k)}", "bold")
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
    table(headings, rows, indent=2)
    if found.record:
        heading("Your own record, in points a game above expectation")
        bands = [(band.band, band.games, signed(band.surplus, 2), f"{band.error:.2f}") for band in found.record]
        table(("Opponents", ">Games", ">Surplus", ">Standard error"), bands, indent=2)
    say()
    for finding in found.findings:
        say(finding)
    footnotes(found.notes)
