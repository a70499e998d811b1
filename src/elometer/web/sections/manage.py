"""The page that lists all that is kept, and removes any of it."""

from fastapi import APIRouter, Request, Response
from starlette.exceptions import HTTPException

from elometer.kept import subjects
from elometer.notes import Note
from elometer.web.kept_api import remove_subject
from elometer.web.player_intake import PlayerRequest
from elometer.web.rendering import page
from elometer.web.replies import json_reply

router = APIRouter()


@router.get("/kept")
def everything() -> Response:
    players, others = subjects.listed("player"), subjects.listed("club") + subjects.listed("review")
    return page("sections/manage.html", PlayerRequest, players=players, others=others)


@router.delete("/kept/{key}")
def remove(request: Request, key: str, file: str | None = None) -> Response:
    """The subject, or one of its files."""
    subject = subjects.find(key, "player", "club", "review")
    if file is None:
        return remove_subject(request, subject)
    if not subject.files[1:]:
        raise HTTPException(409, Note("web.last-file"))
    subjects.keep(subject, without=[file])
    return json_reply({"warnings": []})
