"""Whether a game passes the filters, and what to say if none does."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import chess

from elometer.games.bots import has_bot
from elometer.games.model import Game
from elometer.games.outcomes import rating_list_of
from elometer.games.pgn.writing import time_control_text
from elometer.notes import Note
from elometer.players.openings import folded, opening_of
from elometer.players.request import Filters, pools_in

_BOTS = ("bots",)  # unlike any name or date


def allow(only: Filters, game: Game, white: bool) -> bool:
    return (
        (only.since is None or (game.date is not None and game.date >= only.since))
        and (only.until is None or (game.date is not None and game.date <= only.until))
        and (only.pool is None or _is_in(pools_in(only.pool), game))
        and not (only.no_bots and has_bot(game))
        and only.colour in (None, "white" if white else "black")
        and (only.time_control is None or only.time_control.lower().replace("|", "+") in _time_words(game))
        and (only.opening is None or _is_opening(only.opening, game))
    )


def asked_about(only: Filters, game: Game) -> object:
    """What the game has, in the respect that is likeliest to have kept it out."""
    if only.no_bots and has_bot(game):
        return _BOTS
    if only.opening or only.time_control:
        return opening_of(game).family if only.opening else time_control_text(game.time_control) or "unknown"
    return rating_list_of(game) if only.pool else game.date


def none_left(only: Filters, instead: Counter[Any]) -> Note:
    """`instead` counts the games by `asked_about`."""
    others = [value for value, _ in instead.most_common() if value != _BOTS]
    if not others:
        hint = Note("players.all-bots")
    elif only.opening or only.time_control or only.pool:
        hint = Note("players.commonest", names=others[:5])
    else:
        dates = sorted(filter(None, others))
        hint = Note("players.dates", first=dates[0], last=dates[-1]) if dates else Note("players.no-dates")
    given = only.in_force()
    return Note("players.none-left", given.field if given else None, games=instead.total(), filters=given, hint=hint)


def _is_in(pools: list[str], game: Game) -> bool:
    return (game.venue if game.venue == "unknown" else game.pool) in pools or rating_list_of(game) in pools


def _is_opening(text: str, game: Game) -> bool:
    if moves := _first_moves(text):
        return game.fen is None and game.moves[: len(moves)] == moves
    if re.fullmatch(r"[A-Ea-e]\d\d", text):
        return game.tags.get("eco", "").upper().startswith(text.upper())
    return folded(text) in folded(" ".join(filter(None, opening_of(game))))


@lru_cache(1)
def _first_moves(text: str) -> tuple[str, ...]:
    board = chess.Board()
    try:
        return tuple(board.push_san(word).uci() for word in re.sub(r"\b\d+\.+", " ", text).split())
    except ValueError:
        return ()


def _time_words(game: Game) -> Iterator[str]:
    spoken = time_control_text(game.time_control) or "unknown"
    yield from (spoken, spoken.removesuffix("+0"), game.pool, game.pool.partition("-")[2])
    if control := game.time_control:
        yield f"{control.base}+{control.increment}"
        if not control.increment:
            yield str(control.base)
