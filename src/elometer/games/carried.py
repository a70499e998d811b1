"""What PGN cannot say of a game that was given as an object. It travels in a tag of ours, in our own copy alone."""

import json
from collections.abc import Callable
from dataclasses import astuple, replace
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

from elometer.games.model import Game, Skipped, TimeControl
from elometer.games.pgn.grammar import RawGame
from elometer.notes import Note, Warn
from elometer.scales.scale import Scale

SOURCE = "<games>"  # the copy's name, and the file of a game that has none
TAG = "elometer"
Validate = Callable[[RawGame, str, int, Warn, bool], Game | Skipped]


class Carried(NamedTuple):
    """The game's own place; why its moves are not whole, if so; and the `settled` fields, which no tag overrules."""

    file: str
    number: int
    line: int
    fault: str | None = None
    settled: list[Any] | None = None

    def text(self) -> str:
        return quote(json.dumps(self, separators=(",", ":")), safe="/,:")


def settled(game: Game) -> list[Any]:
    controls = [control and astuple(control) for control in (game.time_control, game.timing)]
    return [controls, [Scale(pool) for pool in (game.pool, *game.other_pools)], int(game.plies), int(game.doubtful)]


def restored(raw: RawGame, warn: Warn, replay: bool, validate: Validate) -> Game | Skipped:
    """Checked like any game, and then as it was given."""
    tags = dict(raw.tags)
    try:
        file, index, line, fault, rest = json.loads(unquote(tags.pop(TAG)))
        file, index, line, fields = str(file), int(index), int(line), _fields(*rest) if rest else {}
    except (ValueError, TypeError, OverflowError, RecursionError):  # somebody else's file of that name
        return Skipped.at(SOURCE, 0, raw.line, "bad-record", Note("games.unreadable-tag", text=TAG))
    lines, faults = [line] * len(raw.moves), [(line, note) for _, note in raw.faults]
    game = validate(replace(raw, tags=tags, line=line, move_lines=lines, faults=faults), file, index, warn, replay)
    if isinstance(game, Skipped):
        return game
    if fault and replay:  # otherwise only the result is wanted, which stands, as in a file
        return game.skip("illegal-move", Note("given.unread", cause=str(fault)))
    return replace(game, **fields)


def _fields(controls: list[Any], pools: list[str], plies: int, doubtful: int) -> dict[str, Any]:
    control, timing = (values and TimeControl(*values) for values in controls)
    pool, *others = map(Scale, pools)
    counts = {"plies": int(plies), "doubtful": int(doubtful)}
    return {"time_control": control, "timing": timing, "pool": pool, "other_pools": tuple(others), **counts}
