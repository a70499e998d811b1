"""The games themselves, as far as a request chooses them."""

from collections.abc import Generator

from elometer.games.model import Game
from elometer.games.reader import Log, read
from elometer.players.collection import open_collection
from elometer.players.request import GamesRequest


def chosen_games(request: GamesRequest, log: Log) -> Generator[Game, None, None]:
    """In the order of the files, and without holding any. A colour is one player's."""
    with open_collection(request, log) as collection:
        if not (request.player or request.in_force()):
            yield from (game.played_in(request.played_in) for game in read(collection.sources, log))
            return
        players, last = [collection.one_player()] if request.colour else collection.named(), None
        for seat in collection.select(players or None, expect_others=True).seats():
            if seat.game is not last:
                yield (last := seat.game)
