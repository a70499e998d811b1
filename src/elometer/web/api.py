"""The JSON API. Its routes and fields are a promise: add to them, but rename and drop nothing."""

from collections.abc import Callable
from typing import Any

from fastapi import APIRouter, HTTPException, Request, Response

from elometer.ratings.blame import wrong
from elometer.views.json_text import to_json
from elometer.views.pages import event_pages
from elometer.web import questions
from elometer.web.reading import handle
from elometer.web.replies import file_reply, json_reply, text_reply
from elometer.web.runs import Job, Report
from elometer.web.uploads import Uploads

PREFIX = "/api/v1"
router = APIRouter(prefix=PREFIX)

QUESTIONS: dict[str, type[questions.Question]] = {
    "/calc": questions.Calc,
    "/performance": questions.Performance,
    "/norm": questions.Norm,
    "/norm/table": questions.NormTable,
    "/plan/event": questions.PlanEvent,
    "/plan/goal": questions.PlanGoal,
    "/plan/opponents": questions.PlanOpponents,
    "/match": questions.Match,
    "/tournament": questions.Tournament,
}
# The same questions, answered with a file.
SHEETS: dict[str, tuple[str, Callable[[Any], bytes]]] = {
    "/norm/sheet.html": (
        "The norm's sheet, to print and sign.",
        lambda found: event_pages.norm_sheet_html(found.event, found.date, found.player, found.sheets),
    ),
    "/tournament/crosstable.html": ("The crosstable, to print.", event_pages.crosstable_html),
    "/tournament/crosstable.csv": ("The crosstable, for a spreadsheet.", event_pages.crosstable_csv),
    "/tournament/players.csv": ("A players' file to fill in and send back as `players`.", event_pages.players_csv),
}
_FAILURE = {
    "description": "A message, and the same for each field that is to blame.",
    "content": {
        "application/json": {
            "schema": {
                "type": "object",
                "properties": {
                    "error": {"type": "string"},
                    "fields": {"type": "object", "additionalProperties": {"type": "string"}},
                },
            }
        }
    },
}


def sheet_reply(path: str, found: object, uploads: Uploads) -> Response:
    return file_reply(uploads.hide(SHEETS[path][1](found).decode()).encode(), path.rpartition("/")[2])


def _post(
    path: str, kind: type[questions.Fields], reply: Callable[[Request, Any, Uploads], Response], **described: Any
) -> None:
    """The body is read by `handle`, which takes JSON and forms alike, so FastAPI is only told its shape."""

    async def route(request: Request) -> Response:
        return await handle(request, kind, lambda asked, uploads: reply(request, asked, uploads))

    schema = {"schema": kind.model_json_schema()}
    router.add_api_route(
        path,
        route,
        methods=["POST"],
        name=path[1:],
        responses={"4XX": _FAILURE},
        openapi_extra={"requestBody": {"content": {"application/json": schema, "multipart/form-data": schema}}},
        **{"description": kind.__doc__, **described},
    )


def _answer(_: Request, asked: questions.Question, uploads: Uploads) -> Response:
    return text_reply(uploads.hide(to_json(asked.summary())), "application/json")


def _sheet(request: Request, asked: questions.Question, uploads: Uploads) -> Response:
    return sheet_reply(request.scope["path"].removeprefix(PREFIX), asked.answer(), uploads)


def _start(request: Request, asked: questions.Games, uploads: Uploads) -> Response:
    if bool(asked.files) == bool(asked.account):
        raise wrong("files", "give games or an account" + ", not both" * bool(asked.files))
    status = request.app.state.jobs.start(asked, uploads).status
    return json_reply(status, 202, {"Location": f"{PREFIX}/jobs/{status.id}"})


def job_of(request: Request, key: str) -> Job:
    job: Job = request.app.state.jobs.find(key)
    return job


def _report_of(job: Job) -> Report:
    if job.report is None or job.status.state != "done":
        raise HTTPException(409, f"the job has no report: its state is {job.status.state}")
    return job.report


def _job_route(method: str, path: str, **described: Any) -> Callable[[Callable[..., Response]], object]:
    return router.api_route(f"/jobs/{{id}}{path}", methods=[method], responses={"4XX": _FAILURE}, **described)


_post("/jobs", questions.Games, _start, status_code=202)


@_job_route("GET", "")
def status(request: Request, id: str) -> Response:
    """The job's `state`, `stage` and progress. `method` names the estimate that is ready."""
    return json_reply(job_of(request, id).status)


@_job_route("POST", "/cancel")
def cancel(request: Request, id: str) -> Response:
    """Stops the job and its engines. An estimate that is ready stays."""
    job = job_of(request, id)
    job.cancel()
    return json_reply(job.status)


@_job_route("GET", "/estimate")
def estimate(request: Request, id: str) -> Response:
    """The best estimate so far, as `elometer estimate --json`."""
    job = job_of(request, id)
    if job.estimates is None:
        raise HTTPException(409, f"the job has no estimate: its state is {job.status.state}")
    return text_reply(job.hide(to_json(job.estimates)), "application/json")


@_job_route("GET", "/insights")
def insights(request: Request, id: str) -> Response:
    """As `elometer insights --json`, once the job is done."""
    return text_reply(_report_of(job_of(request, id)).insights, "application/json")


@_job_route("GET", "/report.html", response_class=Response)
def report(request: Request, id: str) -> Response:
    """The page that `elometer report` writes, once the job is done."""
    return file_reply(_report_of(job_of(request, id)).page, "report.html", download=False)


for _path, _kind in QUESTIONS.items():
    _post(_path, _kind, _answer)
    for _sheet_path in (own for own in SHEETS if own.rpartition("/")[0] == _path):
        _post(_sheet_path, _kind, _sheet, description=SHEETS[_sheet_path][0], response_class=Response)
