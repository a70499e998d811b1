from itertools import chain, islice

from elometer.api import read_games
from elometer.cli.calls import FILES, Call, command
from elometer.games.model import Game
from elometer.games.reader import Log
from elometer.io import terminal
from elometer.options.request import REQUIRED, Files, option
from elometer.views.json_text import to_json
from elometer.views.text.games import show_games


class GamesCall(Call):
    WORDS = ("files", "FILE...")
    files: Files = option("Games", FILES, REQUIRED)


@command(GamesCall)
def games(call: GamesCall) -> None:
    stream = read_games(call.files, log := Log())
    found = chain(list(islice(stream, 1)), stream)  # input without games fails here, before anything is printed
    if call.json:
        terminal.write_utf8('{"games": [')
        for number, game in enumerate(found):
            terminal.write_utf8((",\n" if number else "") + to_json(_fields(game)))
        terminal.write_utf8(f'], "skipped": {to_json(log.skipped)}, "warnings": {to_json(log.warnings)}}}\n')
    else:
        show_games(found, log)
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
