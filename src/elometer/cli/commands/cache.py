from elometer.cli.calls import Call, command, print_json
from elometer.io import terminal
from elometer.notes import plural
from elometer.options.request import Switch, option
from elometer.upkeep import storage
from elometer.views.text.screen import say, table


class CacheCall(Call):
    clear: Switch = option("Clear", "Remove the stored analysis and unfinished runs; fetched games are kept.", False)
    clear_games: Switch = option("Clear games", "Remove the games fetched from the sites.", False)


@command(CacheCall)
def cache(call: CacheCall) -> None:
    freed, found = storage.clear(call.clear, call.clear_games), storage.stored()
    terminal.warn(found.warnings)
    if call.json:
        print_json({**vars(found), "freed_bytes": freed})
    elif call.clear or call.clear_games:
        say(f"Removed {_size(freed)}.")
    else:
        sides = "unreadable" if found.searches is None else plural(found.searches, "searched side")
        analysis = ("Stored analysis", _size(found.bytes), sides, found.path)
        games = ("Fetched games", _size(found.games_bytes), "", found.games_path)
        engine = [("Stockfish", _size(found.engine_bytes), "", found.engine_path)] if found.engine_bytes else []
        runs = [("Unfinished runs", _size(found.runs_bytes), "", found.runs_path)] if found.runs_bytes else []
        table(("", ">", "", ""), [analysis, *runs, games, *engine])


def _size(count: int) -> str:
    return f"{count / 1e6:,.1f} MB" if count >= 1e6 else f"{-(-count // 1000)} kB"
