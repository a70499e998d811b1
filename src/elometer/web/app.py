"""Puts the app together."""

import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from elometer import __version__
from elometer.web import api, pages
from elometer.web.guards import Guards
from elometer.web.replies import refusal
from elometer.web.runs import Jobs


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
        exception_handlers={HTTPException: _refuse, ClientDisconnect: _let_go},
    )
    app.include_router(api.router)
    app.include_router(pages.router)
    app.mount("/static", StaticFiles(packages=[("elometer.web", "static")]))
    app.mount("/shared", StaticFiles(packages=[("elometer.views.pages", "static")]))
    app.add_middleware(Guards)
    with (
        tempfile.TemporaryDirectory(prefix="elometer-", ignore_cleanup_errors=True) as folder,
        closing(Jobs(engine)) as jobs,
    ):
        app.state.folder, app.state.jobs = Path(folder), jobs
        yield app


async def _refuse(_: Request, error: HTTPException) -> Response:
    return refusal(error.status_code, error.detail, error.headers)


async def _let_go(*_: object) -> Response:
    return refusal(400, "the upload broke off")
