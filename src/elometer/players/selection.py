"""The chosen players' part in a stream of games, as far as the filters allow."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import NamedTuple, TypeVar

from elometer.errors import InputError
from elometer.games.model import Game, Skipped
from elometer.games.reader import Log
from elometer.notes import Note
from elometer.players import filters
from elometer.players.player_games import PlayerGame, with_ratings
from elometer.players.request import Filters
from elometer.players.roster import UNNAMED, Player, key_of, place_of

Item = TypeVar("Item")
MOST_GAMES = 50_000  # of one player, where all are held at once


class Seat(NamedTuple):
    """One side of a game, and the place of its player in `Selection.players`."""

    player: int
    game: Game
    white: bool


@dataclass
class Selection:
    """Without `players`, both sides of every game, or the `named` ones.

    Unless it is `held`, it can be gone through only once.
    """

    games: Iterable[Game]
    players: Sequence[Player] | None
    filters: Filters
    log: Log
    expect_others: bool = True
    named: bool = False
    filtered_out: int = field(default=0, init=False)

    def seats(self) -> Iterator[Seat]:
        """In the order of the files, and without holding any."""
        yield from self._filtered(map(self.seats_in, self.games))
        if self.filtered_out:
            self.log.warnings.append(self.filtered_note())

    def in_order(self) -> list[PlayerGame]:
        """One player's games in order of time. Their ratings are worked out before any is filtered out."""
        seats = []
        for found in filter(None, map(self.seats_in, self.games)):
            if len(found) == 2:
                self.log.skipped.append(found[0].game.skip("same-player", Note("players.same-player")))
            else:
                seats += found
        games = with_ratings([(seat.game, seat.white) for seat in seats])
        allowed = {id(seat.game) for seat in self._filtered([Seat(0, game.game, game.white)] for game in games)}
        return [game for game in games if id(game.game) in allowed]

    def their_games(self) -> Iterator[Game]:
        """Whatever the filters say."""
        return filter(self.seats_in, self.games)

    def held(self) -> "Selection":
        """With the players' games in memory, for several operations on one reading."""
        return replace(self, games=at_most(list(islice(self.their_games(), MOST_GAMES + 1))))

    def again(self) -> "Selection":
        """A held selection with a log of its own."""
        return replace(self, log=Log(self.log.skipped[:], self.log.warnings[:]))

    def filtered_note(self) -> Note:
        return Note("players.filtered", filters=self.filters.in_force(), games=self.filtered_out)

    @cached_property
    def _numbers(self) -> dict[tuple[str, str], int]:
        return {key: number for number, player in enumerate(self.players or ()) for key in player.keys}

    def seats_in(self, game: Game) -> list[Seat]:
        game = game.played_in(self.filters.played_in)
        if self.players is None and (not self.named or (game.white and game.black)):
            return [Seat(0, game, True), Seat(0, game, False)]
        keys = [key_of(name) if name else UNNAMED[white] for name, white in ((game.white, True), (game.black, False))]
        white, black = (self._numbers.get((key, place_of(game.venue))) for key in keys)
        if self.players is None:
            white, black = (0 if name else None for name in (game.white, game.black))
        if white is not None and white == black and keys[0] != keys[1]:
            self.log.skipped.append(game.skip("same-player", Note("players.same-player")))
            return []
        if white is None is black and not (self.expect_others and (game.white or game.black)):
            self.log.skipped.append(game.skip("other-players", Note("players.other-players")))
        return [Seat(number, game, side) for number, side in ((white, True), (black, False)) if number is not None]

    def _filtered(self, games: Iterable[list[Seat]]) -> Iterator[Seat]:
        instead, has_passed = Counter[object](), False
        for seats in filter(None, games):
            allowed = [seat for seat in seats if filters.allow(self.filters, seat.game, seat.white)]
            has_passed |= bool(allowed)
            self.filtered_out += not allowed
            if not has_passed:
                instead[filters.asked_about(self.filters, seats[0].game)] += 1
            yield from allowed
        if not has_passed:
            raise InputError(filters.none_left(self.filters, instead)) if instead else nothing_left(self.log.in_order())


def at_most(games: list[Item]) -> list[Item]:
    if len(games) > MOST_GAMES:
        raise InputError(Note("players.too-many", most=MOST_GAMES))
    return games


def nothing_left(skipped: Iterable[Skipped]) -> InputError:
    """The error for input whose games were all left out."""
    first, count = None, 0
    for count, entry in enumerate(skipped, 1):  # noqa: B007 - they may be too many to hold
        if first is None or (entry.index and not first.index):
            first = entry
    if first is None:
        return InputError(Note("players.no-games"))
    return InputError(
        Note("players.all-skipped" if count > 1 else "players.one-skipped", first=first.message, more=count - 1)
    )
