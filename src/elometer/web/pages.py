"""The pages. Each posts its form to its own address, and gets the answer as HTML; these routes may change."""

from typing import Any

from fastapi import APIRouter, Request, Response

from elometer import __version__
from elometer.engine.pool import required_engine
from elometer.errors import EngineError
from elometer.notes import plural
from elometer.options import request as options
from elometer.ratings.events.norm_checks import NormTableRequest, norm_table
from elometer.ratings.norms import requirements
from elometer.scales.scale import Scale
from elometer.views import rating_notes
from elometer.views.json_text import to_json
from elometer.views.pages import event_pages
from elometer.views.pages.rendering import environment
from elometer.web import api, limits, rows
from elometer.web.fields import FormWording, schema
from elometer.web.operations import OPERATIONS, SHEETS
from elometer.web.reading import handle
from elometer.web.replies import text_reply
from elometer.web.runs import JobRequest
from elometer.web.uploads import Uploads

router = APIRouter(include_in_schema=False)

_ROWS = {"/calc": rows.games, "/norm": rows.rounds, "/match": rows.boards}
_templates = environment("elometer.web")
_templates.filters.update(plural=plural, to_json=to_json)
_templates.globals.update(
    zip=zip,
    version=__version__,
    limits=limits,
    api=api.PREFIX,
    choice_names={
        **rating_notes.SYSTEM_NAMES,
        **{scale.value: scale.label for scale in Scale},
        "m": "man",
        "w": "woman",
    },
    norm_rules=requirements,
    norm_table=lambda rounds, date: norm_table(NormTableRequest(rounds=rounds, date=date)),
    event_pages=event_pages,
    rating_notes=rating_notes,
)


def _render(template: str, kind: type[options.Request], **values: Any) -> Response:
    page = _templates.get_template(template).render(values, fields=schema(kind)["properties"], say=FormWording(kind))
    return text_reply(page, "text/html")


def _add(path: str) -> None:
    """The form is under pages/, and the answer under the same name in answers/."""
    (kind, answer), template = OPERATIONS[path], f"{path[1:].replace('/', '_')}.html"

    @router.get(path)
    def form() -> Response:
        return _render(f"pages/{template}", kind, path=path)

    @router.post(path)
    async def posted(request: Request, sheet: str = "") -> Response:
        def reply(asked: options.Request, _: Uploads) -> Response:
            if f"{path}/{sheet}" in SHEETS:
                return api.sheet_reply(f"{path}/{sheet}", answer(asked))
            return _render(f"answers/{template}", kind, asked=asked, found=answer(asked))

        return await handle(request, kind, reply, FormWording(kind), _ROWS.get(path))


for _path in OPERATIONS.keys() - {"/norm/table"}:
    _add(_path)


@router.get("/")
def main_page(request: Request) -> Response:
    try:
        required_engine(request.app.state.jobs.engine)
        no_engine = None
    except EngineError as error:
        no_engine = error.note
    return _render("pages/estimate.html", JobRequest, path="/", no_engine=no_engine)


@router.get("/jobs/{key}")
def job_so_far(request: Request, key: str) -> Response:
    job = api.job_of(request, key)
    return _render("answers/estimate.html", JobRequest, status=job.status, found=job.estimates, report=job.report)


@router.get("/api")
def api_page(request: Request) -> Response:
    return _render(
        "pages/api.html", JobRequest, path="/api", routes=request.app.openapi()["paths"], base=request.base_url
    )
