"""Club: the rating list of the kept files, and the way from it to each player's own page."""

import json
from collections import Counter
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Literal

from fastapi import APIRouter, Request, Response
from starlette.exceptions import HTTPException

from elometer.errors import InputError
from elometer.games.reader import Log
from elometer.io.sources import Source
from elometer.kept import answers, subjects
from elometer.kept.database import GoneError
from elometer.kept.subjects import KeptFile, Subject
from elometer.notes import Note
from elometer.play.rank.request import RankRequest
from elometer.players.collection import open_collection
from elometer.players.request import GamesRequest
from elometer.players.roster import key_of
from elometer.views.json_text import to_json
from elometer.web.intake import named_for_keeping
from elometer.web.jobs import Ending, PageJob
from elometer.web.operations import ClubRequest
from elometer.web.player_intake import PlayerRequest, take_games
from elometer.web.rendering import fragment, page, program, why_no_engine
from elometer.web.replies import file_reply
from elometer.web.sections.work import jobs_of, start, take_in

if TYPE_CHECKING:
    from elometer.play.rank.results import Ranking

router = APIRouter()


def _club() -> Subject:
    return next(iter(subjects.listed("club")), subjects.NEW_CLUB)


def _answer(request: Request, name: str) -> str:
    answer = answers.get(_club(), name, program(jobs_of(request).engine))
    if answer is None or not answer.current:
        raise HTTPException(409, Note("web.no-list"))
    return answer.text


@router.get("/club")
def club(request: Request) -> Response:
    known = answers.get(kept := _club(), "page", program(jobs_of(request).engine))
    return page("sections/club.html", ClubRequest, club=kept, answer=known)


@router.post("/club")
async def add_files(request: Request) -> Response:
    return await take_in(request, ClubRequest, _take)


@router.post("/club/work")
def work(request: Request) -> Response:
    kept = subjects.find(subjects.NEW_CLUB.id, "club")
    return start(request, ClubRequest, partial(_work_on, kept), kept)


@router.get("/club/list.{form}")
def sheet(request: Request, form: Literal["html", "csv"]) -> Response:
    return file_reply(_answer(request, form).encode(), f"rating-list.{form}")


@router.get("/club/player")
def member(request: Request, name: str) -> Response:
    """For one whose moves are not there, or cannot be told from a namesake's."""
    found = json.loads(_answer(request, "json"))
    if (player := next((one for one in found["players"] if one["name"] == name), None)) is None:
        raise GoneError(Note("kept.gone"))
    return page("sections/member.html", ClubRequest, found=found, member=player)


@router.post("/club/player")
def open_member(request: Request, name: str) -> Response:
    if not (spellings := json.loads(_answer(request, "judged")).get(name)):
        raise GoneError(Note("kept.gone"))
    return start(request, ClubRequest, partial(_keep_member, _club(), spellings), _club(), f"player {name}")


def _take(asked: RankRequest, job: PageJob) -> None:
    """Only files that can be read, and that with those kept still make a list."""
    from elometer.play.rank.ranking import rank

    kept = _club()
    given, _ = named_for_keeping(asked.files, kept)
    with subjects.open_files(kept) as sources:
        others = [source for source in sources if source.name not in {one.name for one in given}]
        found = rank(RankRequest(files=[*others, *given], method="results"))
    unread = {skipped.file: skipped.message for skipped in found.skipped if not skipped.index}
    if refused := [unread[source.name] for source in given if source.name in unread]:
        raise InputError(refused[0])
    with subjects.CHANGING:
        job.go_on()
        given, replaced = named_for_keeping(asked.files, kept := _club())
        subjects.keep(kept, {KeptFile(source.name): source for source in given})
    job.address, job.news = "/club", [*replaced]


def _work_on(kept: Subject, job: PageJob) -> None:
    """At once without the engine, and then with it if there are moves."""
    from elometer.play.rank.ranking import rank

    with subjects.open_files(kept) as sources:
        request = kept.request(RankRequest, files=sources, engine=job.engine)
        job.begin("instant")
        found = rank(replace(request, method="instant"), job.progress)
        if found.method != "results" and not why_no_engine(job.engine):
            _publish(kept, found, job, final=False)
            with job.turn("engine"):
                found = rank(request, job.progress)
        _publish(kept, found, job, final=True)


def _publish(kept: Subject, found: "Ranking", job: PageJob, final: bool) -> None:
    from elometer.views import rank_words
    from elometer.views.pages import rank_page
    from elometer.views.tables.rank_table import ranking_csv

    bearers = Counter(key for player in found.players for key in set(map(key_of, player.spellings)))
    judged = {
        player.name: player.spellings
        for player in found.players
        if player.games_with_moves and all(bearers[key_of(name)] == 1 for name in player.spellings)
    }
    drawn = {"axis": rank_page.Axis.of(found), "paths": rank_page.paths_of(found), "words": rank_words}
    parts = {"page": fragment("answers/club.html", ClubRequest, found=found, judged=judged, **drawn)}
    files = {"html": rank_page.ranking_html(found).decode(), "csv": ranking_csv(found).decode()}
    answers.put(kept, {**parts, **files, "json": to_json(found), "judged": to_json(judged)}, program(job.engine), final)
    job.show(parts)


def _keep_member(kept: Subject, spellings: list[str], job: PageJob) -> Ending | None:
    """The files are named apart, so that none replaces one that the player has from elsewhere."""
    with subjects.open_files(kept) as sources:
        files = [Source(f"club/{source.name}", source.path) for source in sources]
        with open_collection(GamesRequest(files=files), Log()) as collection:
            names = list(filter(collection.roster.get, spellings))
        ending = take_games(None, kept.request(PlayerRequest, files=files, player=names), job)
    job.news = []
    return ending
