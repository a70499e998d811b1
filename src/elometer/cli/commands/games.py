from collections.abc import Iterable
from itertools import chain, islice

from elometer.cli.calls import FILES_OR_ACCOUNTS, Out, Writing, command
from elometer.errors import UsageError
from elometer.games.model import Game
from elometer.games.reader import Log
from elometer.io import terminal
from elometer.notes import Note, plural
from elometer.options.request import option
from elometer.players.chosen_games import chosen_games
from elometer.players.request import GamesRequest
from elometer.views.json_text import to_json
from elometer.views.tables.files import table_file
from elometer.views.tables.games import GAMES, pool_of
from elometer.views.text.games import show_games
from elometer.views.text.screen import list_skipped, say


class GamesCall(Writing, GamesRequest):
    WORDS = ("files", "FILE...")
    output: Out = option("Table", "Write a row for each game to OUT.csv or OUT.parquet.", flags=["-o", "--output"])

    def check(self) -> None:
        super().check()
        if self.json and self.output is not None:
            raise UsageError(Note("cli.json-or-table"))


@command(GamesCall, FILES_OR_ACCOUNTS)
def games(call: GamesCall) -> None:
    stream = chosen_games(call, log := Log())
    if call.output is not None:
        with table_file(call.outputs(*call.files).claim(call.output, "a table of games"), GAMES) as table:
            count = table.add(map(GAMES.row, stream))
        say(f"Wrote {plural(count, 'game')} to {call.output}.")
        list_skipped(log.skipped, most=None)
    elif call.json:
        _print_json(chain(list(islice(stream, 1)), stream), log)  # input without games fails before anything is printed
    else:
        show_games(stream, log)
    terminal.warn(log.warnings)


def _print_json(found: Iterable[Game], log: Log) -> None:
    terminal.write_utf8('{"games": [')
    for number, game in enumerate(found):
        terminal.write_utf8((",\n" if number else "") + to_json(_fields(game)))
    terminal.write_utf8(f'], "skipped": {to_json(log.skipped)}, "warnings": {to_json(log.warnings)}}}\n')


def _fields(game: Game) -> dict[str, object]:
    control = game.time_control
    return {
        **{name: getattr(game, name) for name in ("white", "black", "white_elo", "black_elo", "result", "date")},
        "base_seconds": control.base if control else None,
        "increment_seconds": control.increment if control else None,
        **{name: getattr(game, name) for name in ("moves", "clocks", "file", "index", "line", "fen", "chess960")},
        "pool": pool_of(game),
    }
