"""Games as they were read: a row for each, or for each side. Every table of games joins on `file` and `index`."""

from collections import deque
from collections.abc import Callable, Generator, Iterator
from itertools import islice
from typing import ClassVar, NamedTuple

from elometer.errors import UsageError
from elometer.games.bots import has_bot
from elometer.games.model import Game, Skipped
from elometer.games.outcomes import score_of
from elometer.games.reader import Log
from elometer.notes import Note
from elometer.views.tables.layout import Layout, day, flag, real, small, text, under, whole
from elometer.views.tables.table import SHOWN_ROWS, Part, Table, Tabular


def pool_of(game: Game) -> str | None:
    return None if game.venue == "unknown" else game.pool


class GameSide(NamedTuple):
    game: Game
    white: bool


def colour_of(white: bool) -> str:
    return "white" if white else "black"


def _tag(name: str) -> Callable[[Game], str | None]:
    return lambda game: game.tags.get(name)


PLACE = [*text("file"), *whole("index")]
GAMES = Layout(
    PLACE,
    whole("line"),
    text("white", "black"),
    small("white_elo", "black_elo"),
    text("result"),
    day("date"),
    text(pool=pool_of),
    under("time_control", whole(base_seconds="base", increment_seconds="increment")),
    whole(plies=lambda game: len(game.moves)),
    flag("chess960", has_clocks=lambda game: game.clocks is not None, has_bot=has_bot),
    text("fen", event=_tag("event"), site_tag=_tag("site"), eco=_tag("eco"), termination=_tag("termination")),
)
SIDES = Layout(
    under("game", PLACE),
    text(
        colour=lambda side: colour_of(side.white),
        player=lambda side: side.game.white if side.white else side.game.black,
        opponent=lambda side: side.game.black if side.white else side.game.white,
    ),
    small(
        elo=lambda side: side.game.white_elo if side.white else side.game.black_elo,
        opponent_elo=lambda side: side.game.black_elo if side.white else side.game.white_elo,
    ),
    real(score=lambda side: score_of(*side)),
    under("game", day("date"), text(pool=pool_of)),
)


class Games(Tabular, Iterator[Game]):
    """A stream of games, which can be gone through once. A table uses them up, but showing them does not."""

    _PARTS: ClassVar = {
        "games": Part(GAMES, lambda games: games._unspent()),
        "sides": Part(SIDES, lambda games: (GameSide(g, white) for g in games._unspent() for white in (True, False))),
    }

    def __init__(self, games: Generator[Game, None, None], log: Log) -> None:
        self._games, self._log, self._ahead = games, log, deque[Game]()

    def __next__(self) -> Game:
        return self._ahead.popleft() if self._ahead else next(self._games)

    def close(self) -> None:
        """Stop reading, and remove any temporary copy."""
        self._ahead.clear()
        self._games.close()

    @property
    def spent(self) -> bool:
        return not self._ahead and getattr(self._games, "gi_frame", None) is None

    def _unspent(self) -> "Games":
        """An empty table would look like a file without games."""
        if self.spent:
            raise UsageError(Note("given.spent"))
        return self

    @property
    def skipped(self) -> tuple[Skipped, ...]:
        """As far as the games have been read."""
        return self._log.in_order()

    @property
    def warnings(self) -> tuple[Note, ...]:
        return tuple(self._log.warnings)

    def table(self, name: str | None = None) -> Table:
        """It holds the rows of the games that are left, so that it can be shown and then used."""
        found = super().table(name)
        if found.name not in self._PARTS:
            return found
        return Table(found.name, self._PARTS[found.name].layout, list(found.rows()).copy)

    def _shown(self) -> list[Table]:
        self._ahead.extend(islice(self._games, max(0, SHOWN_ROWS + 1 - len(self._ahead))))
        return [Table("games", GAMES, lambda: map(GAMES.row, self._ahead))]
