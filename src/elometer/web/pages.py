"""The pages. Each posts its form to its own address, and gets the answer as HTML; these routes may change."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from fastapi import APIRouter, Request, Response

from elometer import __version__
from elometer.errors import EngineError
from elometer.notes import plural
from elometer.engine.pool import required_engine
from elometer.ratings.calculator import calculation
from elometer.ratings.events import norm_checks
from elometer.ratings.norms import requirements
from elometer.scales.scale import Scale
from elometer.views import rating_notes
from elometer.views.json_text import to_json
from elometer.views.pages import event_pages
from elometer.views.pages.rendering import environment
from elometer.web import api, limits, questions, rows
from elometer.web.reading import Faults, Values, handle
from elometer.web.replies import text_reply
from elometer.web.uploads import Uploads

router = APIRouter(include_in_schema=False)

_FLAG = re.compile(r"(?<![\w-])--([a-z][a-z-]*)(?: NAME\b)?")
_TOURNAMENT_COMMAND = re.compile(r"`elometer tournament[^`]*`|--write-players")

_templates = environment("elometer.web")
_templates.filters.update(plural=plural, to_json=to_json)
_templates.globals.update(
    zip=zip,
    version=__version__,
    limits=limits,
    api=api.PREFIX,
    system_names=calculation.SYSTEM_NAMES,
    choice_names={
        **calculation.SYSTEM_NAMES,
        **{scale.value: scale.label for scale in Scale},
        "m": "man",
        "w": "woman",
    },
    performance_uses=calculation.PERFORMANCE_USES,
    norm_rules=requirements,
    norm_table=norm_checks.norm_table,
    event_pages=event_pages,
    rating_notes=rating_notes,
)


@dataclass(frozen=True)
class _Page:
    """`template` holds the form, and the file of that name under answers/ the answer."""

    path: str
    template: str
    question: type[questions.Question]
    prepare: Callable[[Values], Faults] | None = None


_PAGES = (
    _Page("/calc", "calc.html", questions.Calc, rows.games),
    _Page("/performance", "performance.html", questions.Performance),
    _Page("/norm", "norm.html", questions.Norm, rows.rounds),
    _Page("/plan/event", "plan_event.html", questions.PlanEvent),
    _Page("/plan/goal", "plan_goal.html", questions.PlanGoal),
    _Page("/plan/opponents", "plan_opponents.html", questions.PlanOpponents),
    _Page("/match", "match.html", questions.Match, rows.boards),
    _Page("/tournament", "tournament.html", questions.Tournament),
)


def _for_the_form(kind: type[questions.Fields], message: str) -> str:
    """With the form's labels in place of the command line's flags."""

    def label(flag: re.Match[str]) -> str:
        field = kind.model_fields.get(flag[1].replace("-", "_"))
        return f"“{field.title}”" if field else flag[0]

    return _FLAG.sub(label, _TOURNAMENT_COMMAND.sub("the Tournament page", message))


_templates.filters["for_the_form"] = partial(_for_the_form, questions.Games)


@cache
def _fields(kind: type[questions.Fields]) -> object:
    return kind.model_json_schema()["properties"]


def _render(template: str, kind: type[questions.Fields], hide: Callable[[str], str] = str, **values: Any) -> Response:
    page = _templates.get_template(template).render(values, fields=_fields(kind), reword=partial(_for_the_form, kind))
    return text_reply(hide(page), "text/html")


def _add(page: _Page) -> None:
    @router.get(page.path)
    def form() -> Response:
        return _render(f"pages/{page.template}", page.question, path=page.path)

    @router.post(page.path)
    async def answer(request: Request, sheet: str = "") -> Response:
        def reply(asked: questions.Question, uploads: Uploads) -> Response:
            if f"{page.path}/{sheet}" in api.SHEETS:
                return api.sheet_reply(f"{page.path}/{sheet}", asked.answer(), uploads)
            return _render(f"answers/{page.template}", page.question, uploads.hide, asked=asked, found=asked.answer())

        return await handle(request, page.question, reply, page.prepare, partial(_for_the_form, page.question))


for _page in _PAGES:
    _add(_page)


@router.get("/")
def main_page(request: Request) -> Response:
    try:
        required_engine(request.app.state.jobs.engine)
        no_engine = None
    except EngineError as error:
        no_engine = str(error)
    return _render("pages/estimate.html", questions.Games, path="/", no_engine=no_engine)


@router.get("/jobs/{key}")
def job_so_far(request: Request, key: str) -> Response:
    job = api.job_of(request, key)
    known = {"status": job.status, "found": job.estimates, "report": job.report}
    return _render("answers/estimate.html", questions.Games, job.hide, **known)


@router.get("/api")
def api_page(request: Request) -> Response:
    paths = request.app.openapi()["paths"]
    return _render("pages/api.html", questions.Fields, path="/api", routes=paths, base=request.base_url)
