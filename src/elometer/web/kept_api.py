"""The part of the JSON API that reaches what is kept. Like the rest, it is a promise."""

import datetime

from fastapi import APIRouter, Request, Response

from elometer.kept import backup, history, removal, subjects
from elometer.kept.subjects import Subject
from elometer.notes import Note
from elometer.options import request as options
from elometer.options.request import REQUIRED, File, Switch, Text, option
from elometer.play.practice.judging import engine_look
from elometer.views import practice as views
from elometer.web.api import FAILURES, PREFIX, post
from elometer.web.replies import file_reply, json_reply
from elometer.web.uploads import Uploads

router = APIRouter(prefix=PREFIX, responses=FAILURES)


class TryRequest(options.Request):
    """Judges a move, and keeps the try if the position was due. Needs the token."""

    move: Text = option("Move", "As Nf3 or g1f3. Without one, the answer is given and the try counts as wrong.")
    hinted: Switch = option("Hinted", "The piece to move was shown.", False)


class ImportRequest(options.Request):
    """Adds the players of an export to those kept. Needs the token."""

    file: File = option("File", "As the export gave it.", REQUIRED)


def _now() -> datetime.datetime:
    return datetime.datetime.now().astimezone()


@router.get("/players")
def players() -> Response:
    """Those who are kept. Needs the token."""
    shown = ("id", "name", "names", "accounts")
    return json_reply({"players": [{name: getattr(one, name) for name in shown} for one in subjects.listed("player")]})


@router.delete("/players/{player}")
def remove_player(request: Request, player: str) -> Response:
    """Removes a player with all their data. Needs the token."""
    return remove_subject(request, subjects.find(player, "player"))


def remove_subject(request: Request, subject: Subject) -> Response:
    warnings: list[Note] = []
    request.app.state.jobs.close(subject.id)
    removal.remove(subject, warnings.append)
    return json_reply({"warnings": warnings})


@router.get("/practice")
def practice(player: str | None = None, cause: str | None = None, more: bool = False) -> Response:
    """What is `due`, for every player or for one `player` and `cause`. `more` adds new positions. Needs the token."""
    chosen = [subjects.find(player, "player")] if player else subjects.listed("player")
    return json_reply(views.due([(one, history.practice_of(one)) for one in chosen], _now(), cause, more))


def _try(request: Request, asked: TryRequest, _: Uploads) -> Response:
    player, look = subjects.find(request.path_params["player"], "player"), engine_look(request.app.state.jobs.engine)
    made = history.attempt(player, request.path_params["id"], asked.move, asked.hinted, look, _now())
    return json_reply(views.attempt(made, asked.move is None))


@router.get("/export", response_class=Response)
def export(player: str | None = None) -> Response:
    """Every player and the club, or one `player`, with games and practice, as a file. Needs the token."""
    only = subjects.find(player, "player").id if player else None
    return file_reply(backup.export_players(only), f"elometer-players-{_now():%Y-%m-%d}.json")


def _import(_: Request, asked: ImportRequest, _uploads: Uploads) -> Response:
    return json_reply(backup.import_players(asked.file.name, asked.file.path.read_bytes()))


post(router, "/practice/{player}/{id}", TryRequest, _try)
post(router, "/import", ImportRequest, _import)
