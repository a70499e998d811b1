"""What the jobs that are given games have in common: an account's download, and the question whose they are."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from elometer.errors import UsageError
from elometer.io.sources import Source
from elometer.kept.subjects import PASTED, Subject, pasted_name
from elometer.notes import Note
from elometer.options.request import Reader, option
from elometer.play.requests import Count
from elometer.players.collection import Collection
from elometer.players.request import GamesRequest
from elometer.players.roster import Player
from elometer.ratings.limits import MOST_GAMES
from elometer.sites.accounts import Account
from elometer.sites.fetching import RECENT, Fetched, fetch, read_account
from elometer.web import limits
from elometer.web.jobs import Ending, Job


class GamesOrAccount(GamesRequest):
    account: Annotated[Account | None, Reader(read_account, "ACCOUNT")] = option(
        "Account", "lichess:NAME, chesscom:NAME or a profile's address."
    )
    max: Count = option("Recent games", "How many of the account's games to use.", RECENT, (1, MOST_GAMES))

    def check(self) -> None:
        super().check()
        if bool(self.files) == bool(self.account):
            raise UsageError(Note("web.games-and-account" if self.files else "web.no-games", "files"))


def fetched(job: Job, account: Account, most: int | None) -> tuple[Source, Fetched]:
    job.begin("fetching")
    got = fetch(account, job.warn, lambda games: job.go_on(done=games), most)
    return Source(f"{account.site}-{account.name}.pgn", Path(got.file)), got


def full_name(player: Player) -> str:
    """With the site, where the other has a namesake."""
    return f"{player.site}:{player.names[0]}" if player.site else player.names[0]


def ask_whose(collection: Collection) -> Ending:
    """Those with most games come first. A side without a name goes by its colour."""
    if len(players := collection.roster.busiest()[: limits.CHOICES]) > 1:
        choices = [(full_name(player), player.games) for player in players]
    else:
        game = next(collection.select(None).seats()).game
        choices = [(name, collection.roster.games) for name in (game.white or "White", game.black or "Black")]
    return {"state": "choose-player", "players": [{"name": name, "games": games} for name, games in choices]}


def named_for_keeping(sources: Sequence[Source], subject: Subject) -> tuple[list[Source], list[Note]]:
    """A file takes the place of one of its name, and that is news."""
    taken = {file.name for file in subject.files}
    named = [Source(pasted_name(taken), source.path) if source.name == PASTED else source for source in sources]
    return named, [Note("web.replaced", file=source.name) for source in named if source.name in taken]


def holds(source: Source, file: str) -> bool:
    """Whether a game's file is this source, or a member of it."""
    return file == source.name or file.startswith(f"{source.name}/")
