"""How a page starts a job and follows it."""

from collections.abc import Callable
from functools import partial

from fastapi import APIRouter, Request, Response

from elometer.kept.subjects import Subject
from elometer.options import request as options
from elometer.web.fields import FormWording
from elometer.web.jobs import Ending, Jobs, PageJob
from elometer.web.reading import Asked, handle
from elometer.web.replies import json_reply
from elometer.web.uploads import Uploads

router = APIRouter()


def jobs_of(request: Request) -> Jobs:
    jobs: Jobs = request.app.state.jobs
    return jobs


def start(
    request: Request,
    kind: type[options.Request],
    work: Callable[[PageJob], Ending | None],
    subject: Subject,
    what: str = "",
) -> Response:
    """`kind` lends its words to the messages."""
    job = PageJob(jobs_of(request), work, FormWording(kind), (subject.id, subject.revision, what))
    return json_reply(jobs_of(request).start_for_page(job).status, 202)


async def take_in(request: Request, kind: type[Asked], work: Callable[[Asked, PageJob], Ending | None]) -> Response:
    """Starts a job from a form."""

    def reply(asked: Asked, uploads: Uploads) -> Response:
        blamed = "account" if getattr(asked, "account", None) else "files"
        job = PageJob(jobs_of(request), partial(work, asked), FormWording(kind), None, uploads.hand_over(), blamed)
        return json_reply(jobs_of(request).start_for_page(job).status, 202)

    return await handle(request, kind, reply, FormWording(kind))


@router.get("/work/{key}")
def so_far(request: Request, key: str, seen: int = 0, part: str = "") -> Response:
    """With that `part` of the page, if it is newer than the one that was `seen`."""
    job = jobs_of(request).find(key, PageJob)
    status, shown = job.status, job.shown
    html = job.parts.get(part, "") if shown > seen else None
    return json_reply({**vars(status), "shown": shown, "html": html, "address": job.address, "news": job.news})


@router.post("/work/{key}/cancel")
def cancel(request: Request, key: str) -> Response:
    jobs_of(request).find(key, PageJob).cancel()
    return json_reply({})
