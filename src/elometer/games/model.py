"""What the reader hands on. Code that holds a `Game` need not check it again."""

import datetime
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Literal, cast

import chess

from elometer.notes import Note
from elometer.scales.scale import Scale, parse_pool

Venue = Literal["lichess", "chesscom", "board", "unknown"]


class Tags(Mapping[str, str]):
    """A game's tags, found in any letter case and listed as they were written."""

    __slots__ = ("_spellings", "_values")

    def __init__(self, values: Mapping[str, str], spellings: Mapping[str, str]) -> None:
        self._values, self._spellings = values, spellings

    def __getitem__(self, name: str) -> str:
        return self._values[name.lower()]

    def __iter__(self) -> Iterator[str]:
        return (self._spellings.get(key) or key.capitalize() for key in self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        return repr(dict(self))


@dataclass(frozen=True, slots=True)
class TimeControl:
    """The first period, in seconds. In a daily game `base` is the time for one move."""

    base: int
    increment: int = 0
    daily: bool = False
    later: int = 0  # what the further periods add in the first sixty moves

    @property
    def sixty_moves(self) -> int:
        """One player's time for sixty moves, by which FIDE classes a game."""
        return self.base + 60 * self.increment + self.later

    @property
    def duration(self) -> int:
        """One player's time for forty moves, by which both sites class a game."""
        return self.base + 40 * self.increment


@dataclass(frozen=True, slots=True)
class Side:
    """One player's part in a game, and all that an estimate may see: no name, rating, title or result."""

    white: bool
    moves: tuple[str, ...]
    clocks: tuple[float | None, ...] | None
    time_control: TimeControl | None
    pool: Scale
    fen: str | None = None
    chess960: bool = False
    other_pools: tuple[Scale, ...] = ()  # where else it may have been played

    @property
    def plies(self) -> range:
        """The places in `moves` of this player's own moves."""
        white_starts = self.fen is None or self.fen.split()[1] == "w"
        return range(0 if self.white == white_starts else 1, len(self.moves), 2)

    def move_number(self, ply: int) -> int:
        """The number that a score sheet gives to `moves[ply]`."""
        if self.fen is None:
            return ply // 2 + 1
        fields = self.fen.split()
        return int(fields[5]) + (ply + (fields[1] == "b")) // 2


@dataclass(frozen=True, slots=True)
class Game:
    """A game whose main line is legal. `moves` are in UCI, and `tags` can be looked up in any letter case.

    `time_control` is the tag's, and `timing` that or else what the clocks or the event's name show.
    `other_pools` are those that the game may be from instead of `pool`. `plies` counts the moves as written,
    also where only the result was read and `moves` is empty. The last `doubtful` moves may never have been played.
    """

    file: str
    index: int
    line: int
    tags: Mapping[str, str]
    white: str | None
    black: str | None
    white_elo: int | None
    black_elo: int | None
    result: str
    date: datetime.date | None
    time_control: TimeControl | None
    venue: Venue
    pool: Scale
    fen: str | None
    chess960: bool
    moves: tuple[str, ...]
    clocks: tuple[float | None, ...] | None
    timing: TimeControl | None = None
    other_pools: tuple[Scale, ...] = ()
    plies: int = 0
    doubtful: int = 0

    def played_in(self, pool: Scale | str | None) -> "Game":
        """The game as one of that pool, whatever its tags say."""
        if (pool := parse_pool(pool)) is None:
            return self
        venue = cast(Venue, "board" if pool is Scale.FIDE else pool.family)
        return replace(self, venue=venue, pool=pool, other_pools=())

    def board(self, plies: int = 0) -> chess.Board:
        """The position after so many plies."""
        board = chess.Board(self.fen or chess.STARTING_FEN, chess960=self.chess960)
        for move in self.moves[:plies]:
            board.push(chess.Move.from_uci(move))
        return board

    def side(self, white: bool) -> Side:
        """The game as the estimator may see it, for one of its players."""
        end = -self.doubtful or None
        moves, clocks = self.moves[:end], self.clocks and self.clocks[:end]
        return Side(white, moves, clocks, self.timing, self.pool, self.fen, self.chess960, self.other_pools)

    def skip(self, reason: str, cause: Note) -> "Skipped":
        return Skipped.at(self.file, self.index, self.line, reason, cause)


@dataclass(frozen=True, slots=True)
class Skipped:
    """A game that was left out. `index` counts the file's games from 1, and is 0 for a whole file."""

    file: str
    index: int
    line: int
    reason: str
    message: Note

    @classmethod
    def at(cls, file: str, index: int, line: int, reason: str, cause: Note) -> "Skipped":
        return cls(file, index, line, reason, Note("games.in-game", place=f"{file}:{line}", index=index, cause=cause))
