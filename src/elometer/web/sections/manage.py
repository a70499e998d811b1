"""The page that lists all that is kept, removes any of it, and sets its options."""

from dataclasses import replace
from typing import Literal

from fastapi import APIRouter, Request, Response

from elometer.kept import removal, subjects
from elometer.kept.subjects import Options
from elometer.web.fields import FormWording
from elometer.web.kept_api import remove_subject
from elometer.web.reading import handle
from elometer.web.rendering import page
from elometer.web.replies import json_reply
from elometer.web.uploads import Uploads

router = APIRouter()


@router.get("/kept")
def everything() -> Response:
    players, others = subjects.listed("player"), subjects.listed("club") + subjects.listed("review")
    return page("sections/manage.html", Options, players=players, others=others)


@router.delete("/kept/{key}")
def remove(request: Request, key: str, file: str | None = None) -> Response:
    """The subject, or one of its files."""
    if file is None:
        return remove_subject(request, subjects.find(key, "player", "club", "review"))
    with subjects.CHANGING:
        removal.remove_file(subjects.find(key, "player", "club"), file)
    return json_reply({"warnings": []})


@router.post("/kept/{key}/options/{name}")
async def set_option(request: Request, key: str, name: Literal["scale", "played_in", "change_since"]) -> Response:
    def reply(asked: Options, _: Uploads) -> Response:
        with subjects.CHANGING:
            subject = subjects.find(key, "player", "club")
            given = {field: str(own) for field, own in {**subject.options, name: getattr(asked, name)}.items() if own}
            subjects.keep(replace(subject, options=given))
        return json_reply(given)

    return await handle(request, Options, reply, FormWording(Options))
