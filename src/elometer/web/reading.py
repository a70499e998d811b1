"""Reads an HTTP request's body, JSON or a form, into an operation's request, and answers off the event loop."""

import io
import json
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any, TypeVar

from fastapi import Request, Response
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException

from elometer.errors import ElometerError, UsageError
from elometer.io.sources import Source
from elometer.kept.database import GoneError
from elometer.notes import Note, Wording
from elometer.options import request as options
from elometer.ratings.calculator.team_match import Board
from elometer.web import limits
from elometer.web.replies import failure, json_reply
from elometer.web.uploads import Uploads

Asked = TypeVar("Asked", bound=options.Request)
Values = dict[str, Any]
Prepare = Callable[[Values], list[Note]]
_MOST_FORM_FIELDS = 5000  # the cells of the largest match, and to spare
_TYPED_LISTS = ("games", "opponents", "field")  # whose one line may hold all the items
_MAIN_FIELDS = ("files", *_TYPED_LISTS, "boards", "account")


async def handle(
    request: Request,
    kind: type[Asked],
    reply: Callable[[Asked, Uploads], Response],
    wording: Wording,
    prepare: Prepare | None = None,
) -> Response:
    """`prepare` may rewrite the values first, and returns what is wrong with those that it cannot read."""
    uploads = Uploads(request.app.state.folder)

    def work(values: Values) -> Response:
        try:
            return reply(_build(kind, values, uploads, prepare(values) if prepare else []), uploads)
        except GoneError:
            raise
        except ElometerError as error:
            file = str(error.note.values.get("file") or error.note.values.get("place") or "")
            fields = [field for name, field in uploads.fields.items() if file.startswith(name)]
            return json_reply(
                failure(error.note, wording, next(iter(fields or filter(values.get, _MAIN_FIELDS)), None)), 422
            )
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
            yield {name: sent[0] if len(sent) == 1 else sent for name, sent in lists.items()}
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


def _build(kind: type[Asked], values: Values, uploads: Uploads, faults: list[Note]) -> Asked:
    given = {}
    for name, value in values.items():
        if value in (None, []) or (isinstance(value, str) and not value.strip()):
            continue
        try:
            if name not in kind.OPTIONS:
                raise UsageError(Note("web.no-such-field", name=name[: limits.WORD]))
            given[name] = _field(name, value, kind.OPTIONS[name].reader, uploads)
        except UsageError as error:
            faults.append(error.note.about(name))
    if faults:
        named = {fault.field for fault in faults}
        raise options.refusal([*faults, *(fault for fault in kind.read(given)[1] if fault.field not in named)])
    return kind(**given)


def _field(name: str, value: Any, reader: options.Reader, uploads: Uploads) -> object:
    """As the command line would have it: text, and files. The page's rows are boards already."""
    if options.FILE in (reader.schema, reader.schema.get("items")):
        is_one = reader.schema == options.FILE
        return _file(name, value, uploads) if is_one else [_file(name, item, uploads) for item in as_list(value)]
    if reader.schema["type"] != "array":
        return text(value)
    items = [item if isinstance(item, Board) else text(item, limits.TEXT) for item in as_list(value)]
    joined = text("\n".join(item for item in items if isinstance(item, str)), limits.TEXT)
    if name not in _TYPED_LISTS:
        text(max(joined.splitlines(), key=len, default=""))
    return list(filter(None, items))


def _file(field: str, value: object, uploads: Uploads) -> Source:
    match value:
        case UploadFile():
            return uploads.keep(field, value.filename or "", value.file)
        case {"name": str(name), "text": str(content)}:
            return uploads.keep(field, name, io.BytesIO(content.encode(errors="replace")))
    raise UsageError(Note("web.no-file"))


def text(value: object, most: int = limits.WORD) -> str:
    if not isinstance(value, str | int | float):
        raise UsageError(Note("web.not-one"))
    if len(str(value)) > most:
        raise UsageError(Note("web.too-long", most=most, length=len(str(value))))
    return str(value).strip().encode(errors="replace").decode()


def as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]
