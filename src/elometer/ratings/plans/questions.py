"""The jobs behind `elometer plan`. `flags` holds that command's flags by name."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from elometer.options.values import Number
from elometer.ratings import limits, shorthand
from elometer.ratings.blame import blame, rules_from, wrong
from elometer.ratings.norms import requirements
from elometer.ratings.plans import planning
from elometer.ratings.systems import fide
from elometer.ratings.systems.dispatch import Rules


@dataclass(frozen=True)
class Section:
    """A field to play in. `source` is ratings as typed, unless it `is_file`."""

    name: str
    source: str
    is_file: bool = False


@dataclass(frozen=True)
class Plan:
    system: str
    rating: Number
    k: Number
    level: planning.Level


@dataclass(frozen=True)
class EventsPlan(Plan):
    target: Number | None
    events: list[planning.EventPlan]
    notes: list[str]

    def likely_norms(self) -> list[str]:
        """The titles whose chance is worth showing."""
        chances = [outlook.norm_chances for plan in self.events for outlook in plan.outlooks]
        return [title for title in requirements.TITLES if any(own.get(title, 0) >= 0.005 for own in chances)]


@dataclass(frozen=True)
class GoalPlan(Plan):
    target: Number
    opponent: Number | None
    steps: list[planning.GoalStep]
    score_rate: Number
    paces: list[planning.Pace]
    notes: list[str]


@dataclass(frozen=True)
class OpponentsPlan(Plan):
    form: int
    opponents: list[planning.Stake]
    record: list[planning.Record]
    findings: list[str]
    notes: list[str]


def plan_events(sections: Sequence[Section], flags: Mapping[str, Any]) -> EventsPlan:
    head, rules, notes = _start(flags)
    if not sections:
        raise wrong(
            "field", "give --field: an average such as 1900, a list such as 1850,1920,2010, or a file of entrants"
        )
    fields = [_field(section, flags, notes) for section in sections]
    with blame("rounds"):
        limits.within("the number of rounds", fields[0].rounds, 1, planning.MOST_ROUNDS)
    forms = _forms(flags) or planning.FORMS
    with blame("rating"):
        plans = [planning.plan_event(head.rating, field, rules, flags["target"], forms) for field in fields]
    notes.append("Form is how far above your rating you really play. Ratings are held fixed through the event.")
    if any(plan.method == "simulated" for plan in plans):
        notes.append("A field larger than the rounds is played as a Swiss, in a seeded simulation.")
    return EventsPlan(**vars(head), target=flags["target"], events=plans, notes=_closed(notes, head))


def plan_goal(flags: Mapping[str, Any]) -> GoalPlan:
    head, _, notes = _start(flags)
    rating, opponent, written = head.rating, flags["opponent"], flags["score_rate"]
    target = flags["target"] or rating + 100
    if target <= rating:
        raise wrong("target", f"the target {_figure(target)} is not above the rating {_figure(rating)}")
    with blame("score_rate"):
        rate = shorthand.amount(written.rstrip("%"), "the score rate")
    rate = rate / 100 if written.endswith("%") or rate > 1 else rate
    steps = planning.goal_steps(rating, target, opponent, head.k)
    with blame("games_a_month" if 0 <= rate <= 1 else "score_rate"):
        gains = dict.fromkeys((100, target - rating))
        paces = [planning.pace(rating, gain, rate, flags["games_a_month"], opponent, head.k) for gain in gains]
    notes.append("By Elo's curve with a fixed K, the rating moving after each game and the points spread evenly.")
    notes.append("A score rate above your expected one lasts only while you are underrated or improving.")
    found = {"target": target, "opponent": opponent, "steps": steps, "score_rate": rate, "paces": paces}
    return GoalPlan(**vars(head), **found, notes=_closed(notes, head))


def plan_opponents(files: Sequence[str], flags: Mapping[str, Any]) -> OpponentsPlan:
    """`files` are the player's own games, if any."""
    head, rules, notes = _start(flags)
    if len(flags["form"] or ()) > 1:
        raise wrong("form", "give one --form here")
    form, *_ = _forms(flags) or [0]
    with blame("rating"):
        stakes, record = planning.stakes(head.rating, form, rules), []
    findings = ["A correctly rated player expects to gain nothing from anybody: what differs is the risk."]
    if form:
        findings.append(
            f"The edge from form comes only from being {abs(form)} points {'under' if form > 0 else 'over'}rated."
        )
    if any(stake.edge_from_cap for stake in stakes):
        findings.append("FIDE counts wide gaps as 400. That cap pays the higher player, and costs the lower.")
    if files:
        from elometer.ratings.calculator.rated_games import read_career

        with blame("files"):
            career = read_career(files, flags["player"], flags["pool"])
        record = planning.own_record([(game.rating or head.rating, game.result) for game in career.games])
        notes += [
            *career.notes,
            *(f"Counted apart: {count} {reason}." for reason, count in career.apart.items() if count),
        ]
        findings += [
            f"In your own record, opponents {band.band} stand out: {band.surplus:+.2f} points a game."
            for band in record
            if band.clear
        ] or ["Your own record shows no edge against any band beyond what chance explains."]
    return OpponentsPlan(
        **vars(head), form=form, opponents=stakes, record=record, findings=findings, notes=_closed(notes, head)
    )


def _start(flags: Mapping[str, Any]) -> tuple[Plan, Rules, list[str]]:
    """What every answer begins with, the rules with K settled, and the notes so far."""
    rules, rating = rules_from(flags), flags["rating"]
    if flags["system"] is None:
        rules = replace(rules, system="fide" if rating >= fide.floor_on(rules.date) else "elo")
    k, remarks = rules.k_for(rating)
    return Plan(rules.system, rating, k, planning.level_of(rating)), replace(rules, k=k), list(remarks)


def _closed(notes: list[str], head: Plan) -> list[str]:
    level = f"{head.level.name.removesuffix(' level')} level, like roughly {head.level.share:.0%} of players"
    return [*notes, f"By a rule of thumb, {_figure(head.rating)} is at {level}."]


def _figure(rating: Number) -> str:
    return f"{round(float(rating), 2):g}"


def _forms(flags: Mapping[str, Any]) -> list[int]:
    with blame("form"):
        for form in flags["form"] or ():
            limits.within("form", form, -1000, 1000)
    return list(flags["form"] or ())


def _field(section: Section, flags: Mapping[str, Any], notes: list[str]) -> planning.Field:
    source, player, rounds = section.source, flags["player"], flags["rounds"]
    if section.is_file:
        from elometer.ratings.events.tournaments import field_ratings

        with blame("files"):
            ratings, unrated = field_ratings(source, player)
        notes += [f"{source}: {unrated} players have no rating, and are left out."] * bool(unrated)
        notes += [f"If you are listed in {source}, give --player, or you count as your own opponent."] * (not player)
    else:
        with blame("field"):
            ratings = shorthand.opponents([source])
        if not ratings:
            raise wrong("field", f"the field {section.name or source!r} holds no rating")
    if rounds is None:
        rounds = len(ratings) if 1 < len(ratings) <= requirements.TABLE_ROUNDS[1] else requirements.LEAST_GAMES
    name = os.path.basename(source) if section.is_file else f"{rounds} x {requirements.average(ratings)}"
    return planning.Field(section.name or name, ratings, rounds)
