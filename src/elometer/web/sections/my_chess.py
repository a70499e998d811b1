"""My chess: a kept player's page, and the ways in which games reach it."""

from functools import partial

from fastapi import APIRouter, Request, Response
from starlette.exceptions import HTTPException

from elometer.kept import answers, subjects
from elometer.notes import Note
from elometer.web import player_intake, player_job
from elometer.web.player_intake import PlayerRequest
from elometer.web.rendering import page, program, why_no_engine
from elometer.web.replies import file_reply
from elometer.web.sections.work import jobs_of, start, take_in

router = APIRouter()


def player_page(request: Request, template: str, key: str | None, part: str, **values: object) -> Response:
    """About this player, or the one who was opened last, with that `part` of what is known of them so far."""
    players, engine = subjects.listed("player"), jobs_of(request).engine
    player = subjects.find(key, "player") if key else next(iter(players), None)
    if player:
        subjects.mark_opened(player)
    answer = answers.get(player, part, program(engine)) if player else None
    by_name = sorted(players, key=lambda one: (one.name.casefold(), one.id))
    known = {"player": player, "players": by_name, "answer": answer, "no_engine": why_no_engine(engine)}
    return page(f"sections/{template}", PlayerRequest, **known, **values)


def front_page(request: Request) -> Response:
    return player_page(request, "player.html", None, "page") if subjects.listed("player") else new_player(request)


@router.get("/players/new")
def new_player(request: Request) -> Response:
    no_engine, is_first = why_no_engine(jobs_of(request).engine), not subjects.listed("player")
    return page("sections/welcome.html", PlayerRequest, no_engine=no_engine, is_first=is_first)


@router.post("/players")
async def add_player(request: Request) -> Response:
    return await take_in(request, PlayerRequest, partial(player_intake.take_games, None))


@router.get("/players/{key}")
def one_player(request: Request, key: str) -> Response:
    return player_page(request, "player.html", key, "page")


@router.post("/players/{key}/work")
def work(request: Request, key: str) -> Response:
    player = subjects.find(key, "player")
    return start(request, PlayerRequest, partial(player_job.work_on, player), player)


@router.post("/players/{key}/games")
async def add_games(request: Request, key: str) -> Response:
    return await take_in(request, PlayerRequest, partial(player_intake.take_games, key))


@router.post("/players/{key}/fetch")
def fetch_new(request: Request, key: str) -> Response:
    player = subjects.find(key, "player")
    return start(request, PlayerRequest, partial(player_intake.fetch_new, player), player, "fetch")


@router.get("/players/{key}/report.html")
def report(request: Request, key: str) -> Response:
    answer = answers.get(subjects.find(key, "player"), "report", program(jobs_of(request).engine))
    if answer is None or not answer.current:
        raise HTTPException(409, Note("web.no-report"))
    return file_reply(answer.text.encode(), "elometer-report.html")
