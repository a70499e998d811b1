"""Takes games in for a player. Nothing is kept, or replaced, unless it holds games of theirs."""

from collections.abc import Sequence
from dataclasses import replace

from elometer.errors import InputError
from elometer.games.keys import game_key
from elometer.games.reader import Log, read
from elometer.io.sources import Source
from elometer.kept import subjects
from elometer.kept.subjects import KeptFile, Subject
from elometer.notes import Note
from elometer.play.requests import StrengthRequest
from elometer.players.collection import Collection, open_collection
from elometer.players.request import GamesRequest
from elometer.players.roster import Player, key_of
from elometer.sites.fetching import read_account
from elometer.web.intake import GamesOrAccount, ask_whose, fetched, full_name, holds, named_for_keeping
from elometer.web.jobs import Ending, PageJob


class PlayerRequest(GamesOrAccount, StrengthRequest):
    """Games for a player who is kept, or is to be."""


def take_games(key: str | None, asked: PlayerRequest, job: PageJob) -> Ending | None:
    """For that player; or without one, for whoever played them, who may be kept already."""
    subject, sources, names = subjects.find(key, "player") if key else None, asked.files, asked.player
    if asked.account:
        source, got = fetched(job, asked.account, asked.max)
        sources, names = [source], [f"{got.site}:{got.player}"]
    job.begin("reading")
    with open_collection(GamesRequest(files=sources, player=names), log := Log()) as collection:
        players = _candidates(collection, subject)
        if len(players) != 1:
            return ask_whose(collection)
        if subject and not players[0].is_named:
            raise InputError(Note("web.no-names", name=subject.name))
        games = [seat.game for seat in collection.select(players, expect_others=True).held().seats()]
    names = names or [full_name(players[0])]
    options = {name: str(value) for name in ("scale", "played_in") if (value := getattr(asked, name))}
    new = Subject("player", players[0].names[0], options=options)
    used = [source for source in sources if any(holds(source, game.file) for game in games)]
    fetched_as = (str(asked.account), asked.max) if asked.account else ()
    with subjects.CHANGING:
        job.go_on()
        subject = subjects.find(key, "player") if key else _known_as(names, players[0]) or new
        kept, replaced = named_for_keeping(used, subject)
        named = replace(subject, names=tuple(dict.fromkeys((*subject.names, *names))))
        subjects.keep(named, {KeptFile(one.name, *fetched_as): one for one in kept})
    job.address = f"/players/{subject.id}"
    job.news += [Note("web.added", games=len(games), name=subject.name)] * bool(subject.revision)
    job.news += [] if asked.account else replaced
    job.news += [_why_unused(source, subject, log) for source in sources if source not in used]
    return None


def _candidates(collection: Collection, subject: Subject | None) -> Sequence[Player]:
    """A kept player is never taken to be somebody of another name, unless the user says so."""
    if named := collection.named():
        return named
    if subject is None:
        return collection.roster.obvious()
    return list(filter(None, [subject.among(collection.roster)]))


def _known_as(names: Sequence[str], player: Player) -> Subject | None:
    same = (one for one in subjects.listed("player") if set(map(key_of, names)) & set(map(key_of, one.names)))
    return next(same, None) if player.is_named else None


def _why_unused(source: Source, subject: Subject, log: Log) -> Note:
    causes = (skipped.message for skipped in log.skipped if holds(source, skipped.file))
    return Note("web.unused", file=source.name, cause=next(causes, Note("web.not-theirs", name=subject.name)))


def fetch_new(player: Subject, job: PageJob) -> None:
    """Without new games nothing changes, and no work is done again."""
    files, new, is_complete = dict[KeptFile, Source](), 0, True
    with subjects.open_files(player) as sources:
        for file, old in zip(player.files, sources, strict=True):
            if file.account:
                source, got = fetched(job, read_account(file.account), file.most)
                is_complete &= got.complete
                if more := len(_keys(source) - _keys(old)):
                    files[file], new = source, new + more
    job.go_on()
    if files:
        with subjects.CHANGING:
            subjects.keep(subjects.find(player.id, "player"), files)
        job.address = f"/players/{player.id}"
    if new or is_complete:
        job.news.append(Note("web.new-games", games=new) if new else Note("web.nothing-new"))


def _keys(source: Source) -> set[str]:
    return set(map(game_key, read([source], Log())))
