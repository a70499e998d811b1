import os
import re
from typing import Any

import click

from elometer.cli.calls import Call, Out, Writing, command
from elometer.options.request import option
from elometer.ratings.plans.questions import plan_events, plan_goal, plan_opponents
from elometer.ratings.plans.requests import EventPlanRequest, GoalPlanRequest, OpponentsPlanRequest, Section
from elometer.views import charts
from elometer.views.text.plans import show_events, show_goal, show_opponents


class EventCall(Writing, EventPlanRequest):
    WITHOUT_FLAG = ("files",)
    chart: Out = option("Chart", "Write the ranges as a picture in SVG.")

    @classmethod
    def arrange(cls, given: dict[str, Any]) -> None:
        given["field"] = list(map(_section, given["field"]))


def _section(text: str) -> Section | str:
    name, _, source = ("", "", text) if os.path.exists(text) else text.rpartition("=")
    is_typed = re.fullmatch(r"[\d\s,;.x×*]*", re.split("[:\n]", source)[-1], re.IGNORECASE)
    return text if is_typed and not os.path.exists(source) else Section(name, file=source)


@command(EventCall, "A FIELD may also be a file of entrants. Repeat --field to compare sections.")
def event(call: EventCall) -> None:
    """The likely score and rating from an event."""
    chart = call.outputs(*(section.file for section in call.field)).optional(call.chart, "a chart of a plan")
    found = plan_events(call)
    if chart:
        chart.write(charts.plans_in_svg(found.events, float(call.rating)))
    if call.chart != "-":
        call.answer(found, show_events)


class GoalCall(Call, GoalPlanRequest):
    pass


@command(GoalCall)
def goal(call: GoalCall) -> None:
    """The score and the time that a target rating takes."""
    call.answer(plan_goal(call), lambda found: show_goal(found, call.games_a_month))


class OpponentsCall(Call, OpponentsPlanRequest):
    WORDS = ("more", "[FILE...]")

    @classmethod
    def arrange(cls, given: dict[str, Any]) -> None:
        given["files"] += given.pop("more")  # as the shell makes of `--games *.pgn`


@command(OpponentsCall, "Any FILE is read with those of --games.")
def opponents(call: OpponentsCall) -> None:
    """Gain and risk by the opponent's rating."""
    call.answer(plan_opponents(call), show_opponents)


plan = click.Group("plan", [event, goal, opponents])
