"""Review: a game that is pasted, linked or picked, and the openings on a board."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from fastapi import APIRouter, Request, Response

from elometer.errors import InputError, UsageError
from elometer.games.keys import game_key
from elometer.games.model import Game
from elometer.games.reader import Log, read
from elometer.io.sources import Source
from elometer.kept import subjects
from elometer.kept.database import GoneError
from elometer.kept.subjects import KeptFile, Subject
from elometer.notes import Note, plural
from elometer.options import request as options
from elometer.play.requests import ReviewRequest
from elometer.players.collection import open_collection
from elometer.players.request import GamesRequest
from elometer.players.roster import Roster, key_of
from elometer.players.selection import at_most, nothing_left
from elometer.sites.links import GameLink, open_game, parse_link
from elometer.web import limits
from elometer.web.intake import holds
from elometer.web.jobs import PageJob
from elometer.web.rendering import fragment, page
from elometer.web.sections.my_chess import player_page
from elometer.web.sections.work import start, take_in

router = APIRouter()


class _Given(options.Request):
    files: options.Files = options.option("Games", default=())
    link: options.Text = options.option("Link")

    def check(self) -> None:
        if not (self.files or self.link):
            raise UsageError(Note("web.no-game", "files"))


@router.get("/review")
def choose(request: Request, player: str | None = None) -> Response:
    return player_page(request, "review_start.html", player, "", given=subjects.listed("review"))


@router.post("/review")
async def give(request: Request) -> Response:
    return await take_in(request, _Given, _take)


@router.get("/review/{key}")
def one(key: str, game: str = "") -> Response:
    return page("sections/review.html", _Given, subject=subjects.find(key, "player", "review"), game=game)


@router.get("/review/{key}/openings")
def openings(request: Request, key: str) -> Response:
    return player_page(request, "review_openings.html", key, "openings")


@router.post("/review/{key}/work")
def work(request: Request, key: str, game: str = "") -> Response:
    subject = subjects.find(key, "player", "review")
    return start(request, _Given, partial(_show, subject, game), subject, f"review {game}")


def _take(asked: _Given, job: PageJob) -> None:
    if not asked.link:
        return _keep(asked.files, job)
    if (link := parse_link(asked.link)) is None:
        raise InputError(Note("links.no-game"))
    if address := _among_kept(link):
        job.address = address
        return None
    job.begin("fetching")
    with open_game(link, job.warn, job.go_on) as source:
        return _keep([source], job, "/black" in asked.link)


def _among_kept(link: GameLink) -> str | None:
    """The address of its review, if it is a game of a kept account."""
    for player in subjects.listed("player"):
        if any(account.startswith(f"{link.site}:") for account in player.accounts):
            with subjects.open_files(player) as sources:
                for game in read(sources, Log()):
                    if link in (parse_link(game.tags.get(tag, "")) for tag in ("link", "site")):
                        return f"/review/{player.id}?game={game_key(game)}"
    return None


def _keep(sources: Sequence[Source], job: PageJob, as_black: bool = False) -> None:
    from elometer.views.insight_words import pairing

    games = _with_moves(sources, Log())
    name = f"{sources[0].name}, {plural(len(games), 'game')}" if games[1:] else pairing(games[0])
    key = hashlib.blake2b("".join(map(game_key, games)).encode(), digest_size=5).hexdigest()
    subject = Subject("review", name, options={"colour": "black"} if as_black else {}, id=key)
    files = {KeptFile(source.name): source for source in sources}
    before = (file for one in subjects.listed("review") if one.id == key for file in one.files)
    subjects.keep(subject, files, without=[file.name for file in before if file not in files])
    job.address = f"/review/{subject.id}"


def _with_moves(sources: Sequence[Source], log: Log) -> list[Game]:
    games = list(read(sources, log))
    log.skipped += [game.skip("unplayed", Note("web.no-moves")) for game in games if not game.moves]
    if not (games := at_most([game for game in games if game.moves])):
        raise nothing_left(log.skipped)
    return games


def _show(subject: Subject, key: str, job: PageJob) -> None:
    """The game of that key, or the only one; or else the list to pick from."""
    with subjects.open_files(subject) as sources, open_collection(GamesRequest(files=sources), Log()) as collection:
        if player := subject.among(collection.roster):
            played = reversed(collection.select([player], expect_others=True).in_order())
            games = [(one.game, one.score) for one in played if one.game.moves]
        else:
            games = [(game, None) for game in _with_moves(sources, collection.log)]
        if not key and (games[1:] or player):
            listed = {"games": games[: limits.CHOICES], "count": len(games), "skipped": collection.log.in_order()}
            job.show({"page": fragment("answers/games.html", _Given, subject=subject, key_of=game_key, **listed)})
        elif game := next((game for game, _ in games if key in ("", game_key(game))), None):
            _review(game, next(source for source in sources if holds(source, game.file)), subject, job)
        else:
            raise GoneError(Note("web.game-gone"))


def _review(game: Game, source: Source, subject: Subject, job: PageJob) -> None:
    """A kept player sits at the near side of the board."""
    from elometer.play.review.reviewing import review
    from elometer.views.pages.report import review_body

    with job.turn("game"):
        found = review(ReviewRequest(files=[source], game=game.index, engine=job.engine), job.progress)
    roster = Roster([(game.venue, (game.white, game.black))])
    known = (one.among(roster) for one in (subject, *subjects.listed("player")))
    near = next(filter(None, known), None)
    is_black = near.keys[0][0] == key_of(game.black or "") if near else "colour" in subject.options
    reviewed = next(one for one in found.games if one.game.file == game.file)
    job.show({"page": review_body(replace(found, games=(replace(reviewed, white=not is_black),)))})
