"""What the API and the pages answer at once: for each address, the request and the function that takes it."""

from collections.abc import Callable
from typing import Any, NamedTuple

from elometer.options.request import Request
from elometer.options.values import within
from elometer.play.rank.request import RankRequest
from elometer.play.requests import SearchRequest
from elometer.ratings.calculator.calculation import CalcRequest, calculate
from elometer.ratings.calculator.match_request import MatchRequest, rate_match
from elometer.ratings.calculator.total_score import PerformanceRequest, rate_total
from elometer.ratings.events.norm_checks import NormRequest, NormTableRequest, check_norms, norm_table
from elometer.ratings.events.tournaments import TournamentRequest, rate_event
from elometer.ratings.plans.questions import plan_events, plan_goal, plan_opponents
from elometer.ratings.plans.requests import EventPlanRequest, GoalPlanRequest, OpponentsPlanRequest
from elometer.views.pages import event_pages
from elometer.web import limits


class Operation(NamedTuple):
    request: type[Request]
    answer: Callable[[Any], Any]


class _FewSections(EventPlanRequest):
    __doc__ = EventPlanRequest.__doc__

    def check(self) -> None:
        super().check()
        for name in ("field", "files", "form"):
            within(len(getattr(self, name)), 0, limits.SECTIONS, name, "web.sections")


class ClubRequest(RankRequest):
    """Rates a group who play each other, as `elometer rank`."""


# How the engine runs is for whoever started the server to say.
ClubRequest.OPTIONS = {name: own for name, own in RankRequest.OPTIONS.items() if name not in SearchRequest.OPTIONS}

OPERATIONS = {
    "/calc": Operation(CalcRequest, calculate),
    "/performance": Operation(PerformanceRequest, rate_total),
    "/norm": Operation(NormRequest, check_norms),
    "/norm/table": Operation(NormTableRequest, norm_table),
    "/plan/event": Operation(_FewSections, plan_events),
    "/plan/goal": Operation(GoalPlanRequest, plan_goal),
    "/plan/opponents": Operation(OpponentsPlanRequest, plan_opponents),
    "/match": Operation(MatchRequest, rate_match),
    "/tournament": Operation(TournamentRequest, rate_event),
}
# The same answers as files, each with its description.
SHEETS: dict[str, tuple[str, Callable[[Any], bytes]]] = {
    "/norm/sheet.html": ("The norm's sheet, to print and sign.", event_pages.norm_sheet_html),
    "/tournament/crosstable.html": ("The crosstable, to print.", event_pages.crosstable_html),
    "/tournament/crosstable.csv": ("The crosstable, for a spreadsheet.", event_pages.crosstable_csv),
    "/tournament/players.csv": ("A players' file to fill in and send back as `players`.", event_pages.players_csv),
}
