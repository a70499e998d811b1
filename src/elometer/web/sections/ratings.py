"""Ratings and norms. Each calculator posts its form to its own address, and gets the answer as HTML."""

from fastapi import APIRouter, Request, Response

from elometer.options import request as options
from elometer.ratings.events.norm_checks import NormTableRequest, norm_table
from elometer.ratings.norms import requirements
from elometer.views import rating_notes
from elometer.views.pages import event_pages
from elometer.web import api, rows
from elometer.web.fields import FormWording
from elometer.web.operations import OPERATIONS, SHEETS
from elometer.web.reading import handle
from elometer.web.rendering import page, templates
from elometer.web.uploads import Uploads

router = APIRouter()

_ROWS = {"/calc": rows.games, "/norm": rows.rounds, "/match": rows.boards}
templates.globals.update(
    norm_rules=requirements,
    norm_table=lambda rounds, date: norm_table(NormTableRequest(rounds=rounds, date=date)),
    event_pages=event_pages,
    rating_notes=rating_notes,
)


def _add(path: str) -> None:
    """The form is under pages/, and the answer under the same name in answers/."""
    (kind, answer), template = OPERATIONS[path], f"{path[1:].replace('/', '_')}.html"

    @router.get(path)
    def form() -> Response:
        return page(f"pages/{template}", kind, path=path)

    @router.post(path)
    async def posted(request: Request, sheet: str = "") -> Response:
        def reply(asked: options.Request, _: Uploads) -> Response:
            if f"{path}/{sheet}" in SHEETS:
                return api.sheet_reply(f"{path}/{sheet}", answer(asked))
            return page(f"answers/{template}", kind, asked=asked, found=answer(asked))

        return await handle(request, kind, reply, FormWording(kind), _ROWS.get(path))


for _path in OPERATIONS.keys() - {"/norm/table"}:
    _add(_path)
