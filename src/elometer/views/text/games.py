"""Games as they were read."""

from collections.abc import Iterable

from elometer.games.model import Game
from elometer.games.pgn.writing import time_control_text
from elometer.games.reader import Log
from elometer.notes import plural
from elometer.views.text.screen import list_skipped, say, table


def show_games(games: Iterable[Game], log: Log) -> None:
    if rows := list(map(_row, games)):
        table((">Game", "Date", "White", "Black", "Result", ">Moves", "Time", "Clocks", "Pool"), rows)
    say(f"{plural(len(rows), 'game')} read.", "bold")
    list_skipped(log.skipped, most=None)


def _row(game: Game) -> tuple[object, ...]:
    def player(name: str | None, rating: int | None) -> str:
        return (name or "?") + (f" ({rating})" if rating else "")

    return (
        game.index,
        game.date,
        player(game.white, game.white_elo),
        player(game.black, game.black_elo),
        game.result,
        (len(game.moves) + 1) // 2,
        time_control_text(game.time_control),
        "yes" if game.clocks else "no",
        None if game.venue == "unknown" else game.pool,
    )
