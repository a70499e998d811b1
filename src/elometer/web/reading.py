"""Reads a request's body, JSON or a form, into a question, and has it answered off the event loop."""

import json
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any, TypeVar

from fastapi import Request, Response
from pydantic import ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException

from elometer.errors import ElometerError
from elometer.views.json_text import to_json
from elometer.web import limits
from elometer.web.questions import Fields
from elometer.web.replies import FieldsError, failure, text_reply
from elometer.web.uploads import Uploads

Asked = TypeVar("Asked", bound=Fields)
Values = dict[str, Any]
Faults = dict[str, str]  # a message for each field that is wrong
_MESSAGES = {"missing": "this cannot be left empty", "extra_forbidden": "there is no such field"}
_MOST_FORM_FIELDS = 5000  # the cells of the largest match, and to spare


async def handle(
    request: Request,
    kind: type[Asked],
    reply: Callable[[Asked, Uploads], Response],
    prepare: Callable[[Values], Faults] | None = None,
    reword: Callable[[str], str] = str,
) -> Response:
    """`prepare` may rewrite the values first, and returns a message for each that it cannot read."""
    uploads = Uploads(request.app.state.folder)

    def work(values: Values) -> Response:
        try:
            return reply(_validate(kind, values, uploads, prepare(values) if prepare else {}), uploads)
        except ElometerError as error:
            said = uploads.hide(to_json(failure(error, kind.usual_field)))
            return text_reply(reword(said), "application/json", 422)
        finally:
            uploads.close()

    async with _values(request) as values:
        return await run_in_threadpool(work, values)


@asynccontextmanager
async def _values(request: Request) -> AsyncIterator[Values]:
    kind = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if kind in ("multipart/form-data", "application/x-www-form-urlencoded"):
        most = limits.REQUEST_MB * 1_000_000
        async with request.form(max_files=_MOST_FORM_FIELDS, max_fields=_MOST_FORM_FIELDS, max_part_size=most) as form:
            lists: dict[str, list[Any]] = {}
            for name, value in form.multi_items():
                if not isinstance(value, UploadFile) or value.filename or value.size:  # else no file was chosen
                    lists.setdefault(name, []).append(value)
            yield {name: own[0] if len(own) == 1 else own for name, own in lists.items()}
        return
    body = await request.body()
    if body and kind != "application/json":
        raise HTTPException(415, "send application/json or multipart/form-data")
    try:
        values = json.loads(body or "{}")
    except (ValueError, RecursionError) as error:
        raise HTTPException(400, f"the body is not JSON: {error}") from None
    if not isinstance(values, dict):
        raise HTTPException(400, "the body must be one JSON object")
    yield values


def _validate(kind: type[Asked], values: Values, uploads: Uploads, faults: Faults) -> Asked:
    given = {
        name: v for name, v in values.items() if v not in (None, []) and not (isinstance(v, str) and not v.strip())
    }
    try:
        asked = kind.model_validate(given, context=uploads)
    except ValidationError as error:
        found = {".".join(map(str, e["loc"])): _MESSAGES.get(e["type"], e["msg"]) for e in error.errors()}
        raise FieldsError({**found, **faults}) from None
    if faults:
        raise FieldsError(faults)
    return asked
