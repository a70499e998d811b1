"""Puts the app together."""

import secrets
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

from fastapi import APIRouter, Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from elometer import __version__
from elometer.errors import ElometerError
from elometer.kept.database import GoneError
from elometer.notes import Note
from elometer.web import api, kept_api
from elometer.web.access import has_token, require_token
from elometer.web.guards import Guards
from elometer.web.jobs import Jobs
from elometer.web.rendering import page
from elometer.web.replies import json_reply, refusal
from elometer.web.report_job import JobRequest
from elometer.web.sections import club, manage, my_chess, practice, ratings, review, work

LOCKED = [section.router for section in (my_chess, review, practice, club, manage, work)]
_doors = APIRouter()


@contextmanager
def open_app(engine: str | None = None) -> Iterator[FastAPI]:
    """Leaving the block ends the app's jobs and their engines, and removes every upload."""
    app = FastAPI(
        title="elometer",
        version=__version__,
        summary="Each answer is what the command of that name prints with --json.",
        openapi_url=f"{api.PREFIX}/openapi.json",
        docs_url=None,  # FastAPI's own viewers load from the internet
        redoc_url=None,
        exception_handlers={
            HTTPException: _refuse,
            ElometerError: _fail,
            RequestValidationError: _misread,
            ClientDisconnect: _let_go,
        },
    )
    locked = [Depends(require_token)]
    app.include_router(api.router)
    app.include_router(kept_api.router, dependencies=locked)
    for router in (_doors, ratings.router):
        app.include_router(router, include_in_schema=False)
    for router in LOCKED:
        app.include_router(router, dependencies=locked, include_in_schema=False)
    app.mount("/static", StaticFiles(packages=[("elometer.web", "static")]))
    app.mount("/shared", StaticFiles(packages=[("elometer.views.pages", "static")]))
    app.add_middleware(Guards)
    with (
        tempfile.TemporaryDirectory(prefix="elometer-", ignore_cleanup_errors=True) as folder,
        closing(Jobs(engine)) as jobs,
    ):
        app.state.folder, app.state.jobs, app.state.token = Path(folder), jobs, secrets.token_hex(24)
        yield app


@_doors.get("/")
def front_page(request: Request) -> Response:
    return my_chess.front_page(request) if has_token(request) else _message(request, 200, Note("web.no-token"))


@_doors.get("/api")
def api_page(request: Request) -> Response:
    routes = request.app.openapi()["paths"]
    return page("pages/api.html", JobRequest, api=api.PREFIX, routes=routes, base=request.base_url)


def _message(request: Request, status: int, text: str, headers: Mapping[str, str] | None = None) -> Response:
    """A page for a browser that came for one."""
    path = request.url.path
    if path == "/" or ("text/html" in request.headers.get("accept", "") and not path.startswith(api.PREFIX)):
        return page("sections/message.html", JobRequest, status, text=text, is_locked=not has_token(request))
    return refusal(status, text, headers)


async def _refuse(request: Request, error: HTTPException) -> Response:
    return _message(request, error.status_code, error.detail, error.headers)


async def _fail(request: Request, error: ElometerError) -> Response:
    return _message(request, 404 if isinstance(error, GoneError) else 409, error.note)


async def _misread(_: Request, error: RequestValidationError) -> Response:
    fields = {str(fault["loc"][-1]): fault["msg"] for fault in error.errors()}
    return json_reply({"error": "; ".join(map(": ".join, fields.items())), "fields": fields}, 422)


async def _let_go(*_: object) -> Response:
    return refusal(400, "the upload broke off")
