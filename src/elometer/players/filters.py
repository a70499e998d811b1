"""Chooses games by date, colour, time control and opening."""

import datetime
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import chess

from elometer.errors import UsageError
from elometer.games.model import Game
from elometer.players.openings import folded
from elometer.players.player_games import PlayerGame
from elometer.ratings import limits
from elometer.scales.scale import Scale


@dataclass(frozen=True)
class Filters:
    """Both dates are included. `played_in` overrules the tags before any other is asked.

    A time control is `5+3`, `300+3`, a speed or a pool;
    an opening is its first moves, its ECO code or part of its name.
    """

    since: datetime.date | None = None
    until: datetime.date | None = None
    colour: str | None = None
    time_control: str | None = None
    opening: str | None = None
    pool: Scale | None = None
    played_in: Scale | None = None

    def __post_init__(self) -> None:
        limits.one_of("colour", self.colour, ("white", "black"))
        if self.opening is not None and not folded(self.opening):
            raise UsageError(f"{self.opening!r} is no opening; give its first moves, or part of its name")
        if self.since and self.until and self.since > self.until:
            raise UsageError(f"no day is both from {self.since} on and up to {self.until}")

    def __str__(self) -> str:
        words = ("from {}", "up to {}", "as {}", "at {}", "in the opening “{}”", "in the pool {}")
        return ", ".join(word.format(value) for word, value in zip(words, vars(self).values(), strict=False) if value)

    def allow_game(self, game: Game) -> bool:
        """By the filters that do not ask whose game it is."""
        return (
            (self.since is None or (game.date is not None and game.date >= self.since))
            and (self.until is None or (game.date is not None and game.date <= self.until))
            and self.pool in (None, game.pool)
        )

    def allow(self, own: PlayerGame) -> bool:
        return (
            self.allow_game(own.game)
            and self.colour in (None, own.colour)
            and (self.time_control is None or self.time_control.lower().replace("|", "+") in _time_words(own))
            and (self.opening is None or _is_opening(self.opening, own))
        )


def _is_opening(text: str, own: PlayerGame) -> bool:
    if moves := _first_moves(text):
        return own.game.fen is None and own.game.moves[: len(moves)] == moves
    if re.fullmatch(r"[A-Ea-e]\d\d", text):
        return own.game.tags.get("eco", "").upper().startswith(text.upper())
    return folded(text) in folded(f"{own.opening.family} {own.opening.line or ''}")


@lru_cache(1)
def _first_moves(text: str) -> tuple[str, ...]:
    board = chess.Board()
    try:
        return tuple(board.push_san(word).uci() for word in re.sub(r"\b\d+\.+", " ", text).split())
    except ValueError:
        return ()


def _time_words(own: PlayerGame) -> Iterator[str]:
    yield from (own.time_control, own.time_control.removesuffix("+0"), own.game.pool, own.game.pool.partition("-")[2])
    if control := own.game.time_control:
        yield f"{control.base}+{control.increment}"
        if not control.increment:
            yield str(control.base)
