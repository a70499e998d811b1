"""Files, accounts and links, opened. A first pass over the tags finds the players, and a second reads their games."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property

from elometer.errors import InputError
from elometer.games.reader import Log, Repeats, read, scan
from elometer.io.sources import Source, open_sources
from elometer.notes import Note
from elometer.players.request import Filters, GamesRequest
from elometer.players.roster import PLACES, Player, Roster, as_one, entry_of
from elometer.players.selection import Selection
from elometer.sites.fetching import RECENT, Fetched, resolve
from elometer.sites.links import link_in, open_game

Downloading = Callable[[int], None]


@dataclass(frozen=True)
class Collection:
    request: GamesRequest
    sources: Sequence[Source]
    accounts: Sequence[Fetched]
    log: Log

    @cached_property
    def roster(self) -> Roster:
        repeats = Repeats()
        games = (raw.tags for file, i, raw in scan(self.sources, lambda _: None) if not repeats.of(file, i, raw))
        return Roster(entry_of(game, self.request.played_in) for game in games)

    def named(self, roster: Roster | None = None) -> list[Player]:
        """The one player of all the names given, or else each account's; none if the call leaves it open."""
        if self.request.player:
            return [as_one(list(map((roster or self.roster).find, self.request.player)))]
        holders = {(got.site, got.player.lower()) for got in self.accounts}
        found = []
        for name in sorted({name for _, name in holders}):  # where another account is given, the name is a stranger's
            places = [place for place in PLACES if (place, name) in holders or place not in dict(holders)]
            roster = roster or self.roster
            found.append(roster.get(name, places) or roster.find(name))
        return found

    def one_player(self) -> Player:
        """For an operation on one player. Several accounts are all theirs."""
        if named := self.named():
            return as_one(named)
        if len(regulars := self.roster.regulars()) == 1:
            return regulars[0]
        names = [player.names[0] for player in self.roster.busiest()[:5]] or ["White", "Black"]
        raise InputError(Note("players.say-whose", "player", names=names))

    def select(self, players: Sequence[Player] | None, replay: bool = True, expect_others: bool = False) -> Selection:
        """Other people's games are no loss to a user who chose the players; otherwise they are listed as skipped."""
        games, filters = read(self.sources, self.log, replay), self.request.as_a(Filters)
        return Selection(games, players, filters, self.log, expect_others or bool(self.request.player))


@contextmanager
def open_collection(
    request: GamesRequest, log: Log, downloading: Downloading | None = None, recent: int = RECENT
) -> Iterator[Collection]:
    paths, accounts = resolve(request.files, log.warnings.append, downloading, recent)
    with ExitStack() as stack:
        files = [
            stack.enter_context(open_game(link, log.warnings.append)) if (link := link_in(path)) else path
            for path in paths
        ]
        yield Collection(request, stack.enter_context(open_sources(files)), accounts, log)
