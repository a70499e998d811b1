"""The answers to the three kinds of plan."""

import math
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from elometer.errors import InputError, UsageError
from elometer.notes import Note
from elometer.options.values import Number
from elometer.ratings import shorthand
from elometer.ratings.norms import requirements
from elometer.ratings.plans import goals, planning
from elometer.ratings.plans.requests import (
    EventPlanRequest,
    GoalPlanRequest,
    OpponentsPlanRequest,
    PlanRequest,
    Section,
)
from elometer.ratings.systems import fide
from elometer.ratings.systems.dispatch import Rules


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
    notes: list[Note]

    def likely_norms(self) -> list[str]:
        """The titles whose chance is worth showing."""
        chances = [outlook.norm_chances for plan in self.events for outlook in plan.outlooks]
        return [title for title in requirements.TITLES if any(each.get(title, 0) >= 0.005 for each in chances)]


@dataclass(frozen=True)
class GoalPlan(Plan):
    target: Number
    opponent: Number | None
    steps: list[goals.GoalStep]
    score_rate: Number
    paces: list[goals.Pace]
    notes: list[Note]


@dataclass(frozen=True)
class OpponentsPlan(Plan):
    form: int
    opponents: list[planning.Stake]
    record: list[planning.Record]
    findings: list[Note]
    notes: list[Note]


def plan_events(request: EventPlanRequest) -> EventsPlan:
    head, rules, notes = _start(request)
    sections = [*request.field, *(Section("", file=file) for file in request.files)]
    fields, forms = _fields(sections, request, notes), request.form or planning.FORMS
    plans = [planning.plan_event(head.rating, field, rules, request.target, forms) for field in fields]
    notes.append(Note("plans.form"))
    if any(plan.method == "simulated" for plan in plans):
        notes.append(Note("plans.simulated"))
    return EventsPlan(**vars(head), target=request.target, events=plans, notes=[*notes, _level(head)])


def plan_goal(request: GoalPlanRequest) -> GoalPlan:
    head, rules, notes = _start(request)
    rating, opponent, rate = head.rating, request.opponent, request.score_rate
    target = request.target or rating + 100
    climb = goals.Climb(rating, opponent, request.games_a_month, replace(rules, k=request.k))
    steps, paces = climb.steps(target), [climb.pace(gain, rate) for gain in dict.fromkeys((100, target - rating))]
    if (cut := climb.cut(head.k)) != head.k:
        notes.append(Note("ratings.k-cut", games=math.ceil(request.games_a_month), k=head.k, cut=cut))
    notes += [Note("plans.fixed-k" if request.k else "plans.moving-k"), Note("plans.rate-lasts"), _level(head)]
    return GoalPlan(
        **vars(head), target=target, opponent=opponent, steps=steps, score_rate=rate, paces=paces, notes=notes
    )


def plan_opponents(request: OpponentsPlanRequest) -> OpponentsPlan:
    head, rules, notes = _start(request)
    form, *_ = request.form or [0]
    stakes, record, findings = planning.stakes(head.rating, form, rules), [], [Note("plans.no-free-points")]
    if form:
        findings.append(Note("plans.underrated" if form > 0 else "plans.overrated", points=abs(form)))
    if any(stake.edge_from_cap for stake in stakes):
        findings.append(Note("plans.cap"))
    if request.files:
        from elometer.ratings.calculator.rated_games import read_rated_games, result_of

        rated = read_rated_games(request)
        record = planning.record_by_band([(game.rating or head.rating, result_of(game)) for game in rated.games])
        notes += [*rated.warnings, *rated.notes]
        notes += [Note("plans.apart", count=count, reason=reason) for reason, count in rated.apart.items() if count]
        edges = [Note("plans.edge", band=band.band, surplus=band.surplus) for band in record if band.clear]
        findings += edges or [Note("plans.no-edge")]
    notes.append(_level(head))
    return OpponentsPlan(**vars(head), form=form, opponents=stakes, record=record, findings=findings, notes=notes)


def _start(request: PlanRequest) -> tuple[Plan, Rules, list[Note]]:
    """What every answer begins with, the rules with K settled, and the notes so far."""
    rules, rating = request.rules(), request.rating
    if request.system is None:
        rules = replace(rules, system="fide" if rating >= fide.floor_on(rules.date) else "elo")
    k, remarks = rules.k_for(rating)
    return Plan(rules.system, rating, k, planning.level_of(rating, rules.system)), replace(rules, k=k), list(remarks)


def _level(head: Plan) -> Note:
    return Note("plans.level", rating=head.rating, level=head.level.name.removesuffix(" level"), share=head.level.share)


def _fields(sections: Sequence[Section], request: EventPlanRequest, notes: list[Note]) -> list[planning.Field]:
    """All over the same rounds, so that they can be compared: those asked for, or else of the shortest list."""
    entered = _entered(sections, request.player)
    read = [_entrants(section, request, section in entered, notes) for section in sections]
    short = [len(ratings) for _, ratings in read if 1 < len(ratings) <= requirements.TABLE_ROUNDS[1]]
    rounds, fields = request.rounds or min(short, default=requirements.LEAST_GAMES), list[planning.Field]()
    for number, (section, (name, ratings)) in enumerate(zip(sections, read, strict=True), 1):
        if section.file is None and len(ratings) > rounds and len(set(ratings)) > 1 and request.rating in ratings:
            ratings.remove(request.rating)  # a list of entrants, not of opponents
            notes.append(Note("plans.own-entry", name=name or f"field {number}", rating=request.rating))
        name = name or f"{rounds} x {requirements.average(ratings)}"
        is_taken = any(field.name == name for field in fields)
        fields.append(planning.Field(f"{name} ({number})" if is_taken else name, ratings, rounds))
    return fields


def _entered(sections: Sequence[Section], player: str | None) -> list[Section]:
    """The files that list the player, who need not be in each. If none does, all, so that this is said."""
    files, found = [section for section in sections if section.file is not None], []
    for section in files if player and files[1:] else ():
        from elometer.ratings.events.loading import field_ratings

        with suppress(InputError):
            field_ratings(section.file, player)
            found.append(section)
    return found or files


def _entrants(
    section: Section, request: EventPlanRequest, is_entered: bool, notes: list[Note]
) -> tuple[str, list[Number]]:
    if section.file is None:
        if not (ratings := shorthand.opponents([section.ratings])):
            raise UsageError(Note("plans.empty-field", "field", name=section.name or section.ratings))
        return section.name, ratings
    from elometer.ratings.events.loading import field_ratings

    file, ratings, unrated = field_ratings(section.file, request.player if is_entered else None)
    name = section.name or os.path.basename(file)
    notes += [Note("plans.unrated", file=file, players=unrated)] * bool(unrated)
    if not request.player and request.rating in ratings and len(ratings) > 1:
        ratings.remove(request.rating)
        notes.append(Note("plans.own-entry", name=name, rating=request.rating))
    elif not request.player:
        notes.append(Note("plans.own-opponent", file=file, rating=request.rating))
    return name, ratings
