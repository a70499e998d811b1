"""`elometer games`."""

from argparse import Namespace
from itertools import chain, islice

from elometer.cli import output
from elometer.games.model import Game
from elometer.games.pgn.writing import time_control_text
from elometer.games.reader import Log
from elometer.games.reading import read_games
from elometer.io import terminal
from elometer.notes import plural
from elometer.views.json_text import to_json


def run(args: Namespace) -> None:
    log = Log()
    stream = read_games(args.files, log)
    games = chain(list(islice(stream, 1)), stream)  # input without games fails here, before anything is printed
    if args.json:
        terminal.write_utf8('{"games": [')
        for number, game in enumerate(games):
            terminal.write_utf8((",\n" if number else "") + to_json(_fields(game)))
        terminal.write_utf8(f'], "skipped": {to_json(log.skipped)}, "warnings": {to_json(log.warnings)}}}\n')
    else:
        rows = [_row(game) for game in games]
        if rows:
            output.table((">Game", "Date", "White", "Black", "Result", ">Moves", "Time", "Clocks", "Pool"), rows)
        output.say(f"{plural(len(rows), 'game')} read.", "bold")
        output.list_skipped(log.skipped, most=None)
    terminal.warn(log.warnings)


def _fields(game: Game) -> dict[str, object]:
    control = game.time_control
    return {
        **{name: getattr(game, name) for name in ("white", "black", "white_elo", "black_elo", "result", "date")},
        "base_seconds": control.base if control else None,
        "increment_seconds": control.increment if control else None,
        **{name: getattr(game, name) for name in ("moves", "clocks", "file", "index", "line", "fen", "chess960")},
        "pool": None if game.venue == "unknown" else game.pool,
    }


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
