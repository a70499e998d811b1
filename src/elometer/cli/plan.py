"""`elometer plan`."""

import os
import re
from argparse import Namespace
from dataclasses import replace

from elometer.cli import output
from elometer.errors import UsageError
from elometer.files import write_whole
from elometer.ratings import fide, norm_rules, planning, shorthand
from elometer.ratings.planning import EventPlan, Field
from elometer.ratings.rounding import Number
from elometer.ratings.systems import Rules
from elometer.report import charts
from elometer.report.formats import chance, figure, points, signed

Answer = dict[str, object]


def run(args: Namespace) -> None:
    rules = Rules.from_flags(vars(args))
    if args.system is None:
        rules = replace(rules, system="fide" if args.rating >= fide.floor_on(rules.date) else "elo")
    k, remarks = rules.k_for(args.rating)
    level, notes = planning.level_of(args.rating), list(remarks)
    answer = {"event": _event, "goal": _goal, "opponents": _opponents}[args.question](args, replace(rules, k=k), notes)
    notes.append(
        f"By a rule of thumb, {figure(args.rating)} is {level.name}: roughly {level.share:.0%} of players are."
    )
    if args.json:
        output.print_json(
            {"system": rules.system, "rating": args.rating, "k": k, "level": level, **answer, "notes": notes}
        )
    else:
        output.notes(notes)


def _field(text: str, args: Namespace, notes: list[str]) -> Field:
    name, _, source = ("", "", text) if os.path.exists(text) else text.rpartition("=")
    is_file = os.path.exists(source) or not re.fullmatch(r"[\d\s,;.x×*]+", source, re.IGNORECASE)
    if is_file:
        from elometer.jobs.tournaments import field_ratings

        ratings, unrated = field_ratings(source, args.player)
        notes += [f"{source}: {unrated} players have no rating, and are left out."] * bool(unrated)
        notes += [f"If you are listed in {source}, give --player, or you count as your own opponent."] * (
            not args.player
        )
    else:
        ratings = shorthand.opponents([source])
    is_short_list = 1 < len(ratings) <= norm_rules.TABLE_ROUNDS[1]
    rounds = args.rounds if args.rounds is not None else len(ratings) if is_short_list else norm_rules.LEAST_GAMES
    return Field(
        name or (os.path.basename(source) if is_file else f"{rounds} x {norm_rules.average(ratings)}"), ratings, rounds
    )


def _event(args: Namespace, rules: Rules, notes: list[str]) -> Answer:
    if not args.field:
        raise UsageError("give --field: an average such as 1900, a list such as 1850,1920,2010, or a file of entrants")
    fields = [_field(text, args, notes) for text in args.field]
    plans = [
        planning.plan_event(args.rating, field, rules, args.target, args.form or planning.FORMS) for field in fields
    ]
    notes.append("Form is how far above your rating you really play. Ratings are held fixed through the event.")
    if any(plan.method == "simulated" for plan in plans):
        notes.append("A field larger than the rounds is played as a Swiss, in a seeded simulation.")
    if args.chart:
        write_whole(
            args.chart, charts.plans_in_svg(plans, float(args.rating)), [text.rpartition("=")[2] for text in args.field]
        )
    if not args.json:
        _show_events(plans, args.rating, args.target)
    return {"target": args.target, "events": plans}


def _show_events(plans: list[EventPlan], rating: Number, target: Number | None) -> None:
    for plan in plans:
        top = "in" if plan.top_30_percent else "outside"
        place = f"; you are number {plan.rank} of {plan.players}, {top} the top 30%" if plan.rank else ""
        output.say(f"{plan.name}: {plan.rounds} rounds, field average {plan.average}{place}", "bold")
    pairs = [(plan, outlook) for plan in plans for outlook in plan.outlooks]
    titles = [title for title in norm_rules.TITLES if any(o.norm_chances.get(title, 0) >= 0.005 for _, o in pairs)]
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
        ("Field", ">Form", ">Score", ">70%", ">Rating", ">70%", reach, *(f">{title}" for title in titles), "| is now"),
        rows,
    )
    if titles:
        output.say(
            "A title's column is the chance of its norm's performance; the opponents' titles must fit too.", "dim"
        )


def _goal(args: Namespace, rules: Rules, notes: list[str]) -> Answer:
    target, k = args.target or args.rating + 100, rules.k_for(args.rating)[0]
    if target <= args.rating:
        raise UsageError(f"the target {figure(target)} is not above the rating {figure(args.rating)}")
    rate = shorthand.amount(args.score_rate.rstrip("%"), "the score rate")
    rate = rate / 100 if args.score_rate.endswith("%") or rate > 1 else rate
    steps = planning.goal_steps(args.rating, target, args.opponent, k)
    gains = dict.fromkeys((100, target - args.rating))
    paces = [planning.pace(args.rating, gain, rate, args.games_a_month, args.opponent, k) for gain in gains]
    notes.append("By Elo's curve with a fixed K, the rating moving after each game and the points spread evenly.")
    notes.append("A score rate above your expected one lasts only while you are underrated or improving.")
    if not args.json:
        against = "equal opponents" if args.opponent is None else f"an average of {figure(args.opponent)}"
        output.say(f"From {figure(args.rating)} to {figure(target)} against {against}, with K {figure(k)}", "bold")
        rows = [
            (s.games, points(s.score) or "out of reach", s.score and chance(float(s.score) / s.games)) for s in steps
        ]
        output.table((">Games", ">Score needed", ">"), rows, indent=2)
        output.heading(f"Scoring {float(rate):.0%}, at {figure(args.games_a_month)} games a month")
        for pace in paces:
            time = f"{pace.games} games, {pace.months} months" if pace.games else "never: the rating settles below that"
            output.say(f"+{figure(pace.points)} points: {time}", indent=2)
    return {"target": target, "opponent": args.opponent, "steps": steps, "score_rate": rate, "paces": paces}


def _opponents(args: Namespace, rules: Rules, notes: list[str]) -> Answer:
    if args.form and len(args.form) > 1:
        raise UsageError("give one --form here")
    form = args.form[0] if args.form else 0
    stakes, record = planning.stakes(args.rating, form, rules), []
    findings = ["A correctly rated player expects to gain nothing from anybody: what differs is the risk."]
    if form:
        findings.append(
            f"The edge from form comes only from being {abs(form)} points {'under' if form > 0 else 'over'}rated."
        )
    if any(stake.edge_from_cap for stake in stakes):
        findings.append("FIDE counts wide gaps as 400. That cap pays the higher player, and costs the lower.")
    if args.games:
        from elometer.jobs.history import read_career

        career = read_career(args.games, args.player, args.pool)
        record = planning.own_record([(game.rating or args.rating, game.result) for game in career.games])
        notes += [
            *career.notes,
            *(f"Counted apart: {count} {reason}." for reason, count in career.apart.items() if count),
        ]
        findings += [
            f"In your own record, opponents {band.band} stand out: {band.surplus:+.2f} points a game."
            for band in record
            if band.clear
        ] or ["Your own record shows no edge against any band beyond what chance explains."]
    if not args.json:
        output.say(f"One game at {figure(args.rating)}, with K {figure(rules.k)}", "bold")
        rows = [
            (
                figure(s.opponent),
                *map(signed, (s.win, s.draw, s.loss)),
                *(signed(v, 2) for v in (s.expected_change, s.edge_from_form, s.edge_from_cap)),
                f"{s.risk:.1f}",
            )
            for s in stakes
        ]
        output.table(
            (">Opponent", ">Win", ">Draw", ">Loss", ">Expected", ">From form", ">From cap", ">Risk"), rows, indent=2
        )
        if record:
            output.heading("Your own record, in points a game above expectation")
            bands = [(band.band, band.games, signed(band.surplus, 2), f"{band.error:.2f}") for band in record]
            output.table(("Opponents", ">Games", ">Surplus", ">Standard error"), bands, indent=2)
        output.say()
        for finding in findings:
            output.say(finding)
    return {"form": form, "opponents": stakes, "record": record, "findings": findings}
