"""The tables of a large run, and how values are written in their cells."""

import datetime
import marshal
import pickle
from array import array
from binascii import a2b_base64, b2a_base64
from functools import lru_cache
from typing import Any

import numpy as np

from elometer.board.move_codes import CODE_OF, UCI_OF
from elometer.games.model import Game, Side, Skipped, TimeControl
from elometer.play.estimate.conclusion import Placed
from elometer.scales.scale import Scale

# A worker cannot know how many games lie before its block. So it numbers a game by its block, times `BLOCK`, plus its
# place there. That `spot` also stands for the game's index, unless it has one of its own, until `blocks` replaces it.
BLOCK = 1 << 32
_NUMBER, _TEXT = "BIGINT", "VARCHAR"
COLUMNS = {
    "blocks": {"block": _NUMBER, "games_before": _NUMBER},
    "names": {"spot": _NUMBER, "digest": "UHUGEINT", "white": _TEXT, "black": _TEXT, "place": _TEXT},
    "played": {"name": _TEXT, "place": _TEXT, "games": _NUMBER},
    "games": {
        "spot": _NUMBER,
        "digest": "UHUGEINT",
        "file": _TEXT,
        "number": _NUMBER,
        "line": _NUMBER,
        "unwanted": _TEXT,
    },
    "repeats": {
        "spot": _NUMBER,
        "file": _TEXT,
        "number": _NUMBER,
        "line": _NUMBER,
        "first_file": _TEXT,
        "first": _NUMBER,
    },
    "sides": {"player": _TEXT, "spot": _NUMBER, "black": _NUMBER, "number": _NUMBER, "side": _TEXT},
    "skipped": {"file": _TEXT, "number": _NUMBER, "spot": _NUMBER, "turn": _NUMBER, "entry": _TEXT},
}
_SCALES = {scale.value: scale for scale in Scale}
_LONGEST_CLOCK = 2**31 - 1  # in milliseconds: some weeks, and far more than an estimate tells apart


def text_cell(text: str) -> str:
    """It sorts as the text does."""
    return text.encode(errors="surrogatepass").hex()


def text_in(cell: str) -> str:
    return bytes.fromhex(cell).decode(errors="surrogatepass")


def object_cell(value: object) -> str:
    return b2a_base64(pickle.dumps(value), newline=False).decode()


def object_in(cell: str) -> Any:
    return pickle.loads(a2b_base64(cell))


def skipped_row(entry: Skipped, spot: int, turn: int) -> str:
    """`turn` orders the entries of one game."""
    return f"{text_cell(entry.file)}\t{entry.index}\t{spot}\t{turn}\t{object_cell(entry)}\n"


def packed(game: Game) -> tuple[Any, ...]:
    """What `placed` needs of a game, in a quarter of a pickle's bytes."""
    side, control = game.side(True), game.timing
    moves, clocks = array("H", list(map(CODE_OF.__getitem__, side.moves))).tobytes(), None
    if side.clocks:
        clocks = (
            np.fmax(np.minimum(np.array(side.clocks, float) * 1000, _LONGEST_CLOCK), -1).round().astype("i").tobytes()
        )
    timing = control and (control.base, control.increment, control.daily, control.later)
    pools = tuple(map(str, (side.pool, *side.other_pools)))
    return (
        game.file,
        game.line,
        game.date and game.date.toordinal(),
        moves,
        clocks,
        timing,
        pools,
        side.fen,
        side.chess960,
    )


def side_cell(place: str, name: str, white: bool, game: tuple[Any, ...] | None) -> str:
    """Without a `packed` game, it only tells that the name is there."""
    return b2a_base64(marshal.dumps((place, name, white, game), 4), newline=False).decode()


def side_in(number: bytes, cell: bytes) -> tuple[str, str, Placed | None]:
    place, name, white, game = marshal.loads(a2b_base64(cell))
    if game is None:
        return place, name, None
    file, line, day, codes, times, timing, pools, fen, chess960 = game
    clocks = times and tuple([None if time < 0 else time / 1000 for time in array("i", times)])
    moves, (control, pool, others) = tuple(map(UCI_OF.__getitem__, array("H", codes))), _setting(timing, pools)
    side = Side(white, moves, clocks, control, pool, fen, chess960, others)
    return place, name, Placed(file, int(number), line, day and datetime.date.fromordinal(day), side)


@lru_cache(1024)
def _setting(
    timing: tuple[Any, ...] | None, pools: tuple[str, ...]
) -> tuple[TimeControl | None, Scale, tuple[Scale, ...]]:
    return TimeControl(*timing) if timing else None, _SCALES[pools[0]], tuple(map(_SCALES.__getitem__, pools[1:]))
