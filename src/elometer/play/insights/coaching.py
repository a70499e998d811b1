"""Each pupil's insights, from common files and their own accounts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from elometer.errors import InputError, UsageError
from elometer.games.model import Game
from elometer.games.reader import Log
from elometer.notes import Note
from elometer.play.insights.one_player import draw
from elometer.play.insights.results import Insights
from elometer.play.judge import Judge
from elometer.play.pipeline import Progress, open_pipeline
from elometer.play.requests import InsightsRequest
from elometer.players.collection import Downloading, open_collection
from elometer.players.pupils import Pupil
from elometer.players.request import Filters
from elometer.players.roster import Roster, as_one
from elometer.players.selection import Selection
from elometer.sites.accounts import parse_account


@dataclass(frozen=True)
class Coached:
    """`note` says why there are no insights."""

    name: str
    insights: Insights | None
    note: Note | None = None


def coach(
    request: InsightsRequest,
    pupils: Sequence[Pupil],
    log: Log,
    progress: Progress | None = None,
    downloading: Downloading | None = None,
) -> Iterator[Coached]:
    """One pupil at a time, so that only one's analysis is held. A pupil without games does not stop the others."""
    roster, games = Roster(()), list[Game]()
    if request.files:
        with open_collection(request, log, downloading) as common:
            roster = common.roster
            known = [player for pupil in pupils for player in map(roster.get, pupil.names) if player]
            games = list(common.select(known, expect_others=True).their_games())
    with open_pipeline(request, log.warnings.append, progress) as pipeline:
        judge = Judge.choose(request.method, pipeline)
        for pupil in pupils:
            theirs, asked = Log(), replace(request, split=pupil.split or request.split)
            try:
                found = draw(_select(pupil, asked, roster, games, theirs, downloading), asked, pipeline, judge)
            except (InputError, UsageError) as error:
                yield Coached(pupil.names[0], None, error.note)
            else:
                yield Coached(found.player, found)
            log.skipped += theirs.skipped
            log.warnings += theirs.warnings


def _select(
    pupil: Pupil, request: InsightsRequest, roster: Roster, games: list[Game], log: Log, downloading: Downloading | None
) -> Selection:
    accounts = [name for name in pupil.names if parse_account(name)]
    typed = {name: roster.get(name) for name in pupil.names if name not in accounts}
    players = list(filter(None, typed.values()))
    if accounts:
        with open_collection(replace(request, files=accounts), log, downloading) as collection:
            players += [holder := collection.one_player()]
            fetched = list(collection.select([holder], expect_others=True).their_games())
        known = {(game.date, game.white, game.black, game.moves) for game in fetched}
        games = [game for game in games if (game.date, game.white, game.black, game.moves) not in known] + fetched
    if not players and not roster.games:
        raise InputError(Note("play.pupil-without-games"))
    player, (first, *others) = as_one(players or [roster.find(pupil.names[0])]), pupil.names
    log.warnings += [Note("play.name-unused", pupil=first, name=name) for name in others if not typed.get(name, True)]
    if not typed.get(first, True):
        player = player._replace(names=(first, *player.names))
    return Selection(games, [player], request.as_a(Filters), log)
