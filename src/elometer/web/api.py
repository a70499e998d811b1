"""The JSON API. Its routes and fields are a promise: add to them, but rename and drop nothing."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

from fastapi import APIRouter, HTTPException, Request, Response

from elometer.notes import Wording
from elometer.options import request as options
from elometer.play.rank.request import RankRequest
from elometer.web.fields import FormWording, schema
from elometer.web.operations import OPERATIONS, SHEETS, ClubRequest
from elometer.web.reading import handle
from elometer.web.replies import file_reply, json_reply, text_reply
from elometer.web.report_job import JobRequest, Report, ReportJob
from elometer.web.uploads import Uploads

PREFIX = "/api/v1"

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
FAILURES: dict[int | str, dict[str, Any]] = {"4XX": _FAILURE}
router = APIRouter(prefix=PREFIX, responses=FAILURES)


def sheet_reply(path: str, found: object) -> Response:
    return file_reply(SHEETS[path][1](found), path.rpartition("/")[2])


def post(
    router: APIRouter,
    path: str,
    kind: type[options.Request],
    reply: Callable[[Request, Any, Uploads], Response],
    **described: Any,
) -> None:
    """The body is read by `handle`, which takes JSON and forms alike, so FastAPI is only told its shape."""
    wording = FormWording(kind) if kind is JobRequest else Wording()  # as its job words its own messages

    async def route(request: Request) -> Response:
        return await handle(request, kind, partial(reply, request), wording)

    body = {media: {"schema": schema(kind)} for media in ("application/json", "multipart/form-data")}
    in_path = [
        {"name": name, "in": "path", "required": True, "schema": {"type": "string"}}
        for name in re.findall(r"{(\w+)}", path)
    ]
    router.add_api_route(
        path,
        route,
        methods=["POST"],
        name=path[1:],
        openapi_extra={"requestBody": {"content": body}, "parameters": in_path},
        **{"description": kind.__doc__, **described},
    )


def _answer(path: str, _: Request, asked: options.Request, _uploads: Uploads) -> Response:
    if path in SHEETS:
        return sheet_reply(path, OPERATIONS[path.rpartition("/")[0]].answer(asked))
    return json_reply(OPERATIONS[path].answer(asked))


def _rank(request: Request, asked: ClubRequest, _: Uploads) -> Response:
    from elometer.play.rank.ranking import rank

    return json_reply(rank(asked.as_a(RankRequest, engine=request.app.state.jobs.engine)))


def _start(request: Request, asked: JobRequest, uploads: Uploads) -> Response:
    jobs = request.app.state.jobs
    status = jobs.start(partial(ReportJob, jobs, asked, uploads)).status
    return json_reply(status, 202, {"Location": f"{PREFIX}/jobs/{status.id}"})


def _job_of(request: Request, key: str) -> ReportJob:
    job: ReportJob = request.app.state.jobs.find(key, ReportJob)
    return job


def _report_of(job: ReportJob) -> Report:
    if job.report is None or job.status.state != "done":
        raise HTTPException(409, f"the job has no report: its state is {job.status.state}")
    return job.report


def _job_route(method: str, path: str, **described: Any) -> Callable[[Callable[..., Response]], object]:
    return router.api_route(f"/jobs/{{id}}{path}", methods=[method], **described)


post(router, "/rank", ClubRequest, _rank)
post(router, "/jobs", JobRequest, _start, status_code=202)


@_job_route("GET", "")
def status(request: Request, id: str) -> Response:
    """The job's `state`, `stage` and progress. `method` names the estimate that is ready."""
    return json_reply(_job_of(request, id).status)


@_job_route("POST", "/cancel")
def cancel(request: Request, id: str) -> Response:
    """Stops the job and its engines. An estimate that is ready stays."""
    job = _job_of(request, id)
    job.cancel()
    return json_reply(job.status)


@_job_route("GET", "/estimate")
def estimate(request: Request, id: str) -> Response:
    """The best estimate so far, as `elometer estimate --json`."""
    job = _job_of(request, id)
    if job.estimates is None:
        raise HTTPException(409, f"the job has no estimate: its state is {job.status.state}")
    return json_reply(job.estimates)


@_job_route("GET", "/insights")
def insights(request: Request, id: str) -> Response:
    """As `elometer insights --json`, once the job is done."""
    return text_reply(_report_of(_job_of(request, id)).insights, "application/json")


@_job_route("GET", "/report.html", response_class=Response)
def report(request: Request, id: str) -> Response:
    """The page that `elometer report` writes, once the job is done."""
    return file_reply(_report_of(_job_of(request, id)).page, "report.html", download=False)


for _path, (_kind, _) in OPERATIONS.items():
    post(router, _path, _kind, partial(_answer, _path))
    for _sheet in (sheet for sheet in SHEETS if sheet.rpartition("/")[0] == _path):
        post(router, _sheet, _kind, partial(_answer, _sheet), description=SHEETS[_sheet][0], response_class=Response)
