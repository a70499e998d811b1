"""A player who is kept and worked out already. A test module takes the fixture with `ann = kept_player.ann`."""

import shutil
from functools import cache

import pytest
from conftest import BLUNDER, pgn
from web_server import serving

from elometer.kept import history, subjects

SCHOLAR = "1. e4 e5 2. Qh5 Nc6 3. Bc4 Nf6 4. Qxf7# 1-0"
FREE_QUEEN = "1. e4 e5 2. Nf3 Qg5 3. d3 Qd8 4. Nc3 Nc6 5. Be2 Nf6 6. O-O Be7 1/2-1/2"
PROMOTION = {"FEN": "8/1P4k1/8/8/8/8/r5PP/5K2 w - - 0 40"}
# White gives a knight away, and both have more than an hour.
CLASSICAL = "1. e4 {[%clk 1:30:57]} e5 {[%clk 1:05:09]} 2. Nf3 Nc6 3. Nxe5 Nxe5 4. d4 Ng6 5. Bc4 d6 6. O-O Nf6 0-1"
_GAMES = [
    *[(BLUNDER, True, {})] * 5,
    *[("1. e4 e5 2. Nf3 Nc6 3. Bc4 Bc5 4. c3 Nf6 5. d3 d6 6. O-O O-O 1/2-1/2", False, {})] * 2,
    (SCHOLAR, False, {}),
    (FREE_QUEEN, True, {}),
    ("40. h3 Rb2 0-1", True, PROMOTION),
    (CLASSICAL, False, {"TimeControl": "5400+30"}),
]
GAMES = [
    pgn(moves, **{"White" if white else "Black": "Ann", "Black" if white else "White": f"Rival{day}"}, **tags)
    for day, (moves, white, given) in enumerate(_GAMES, 1)
    for tags in [{"Date": f"2026.03.{day:02d}", **given}]
]


@cache
def _prepared(folder):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ELOMETER_HOME", str(folder))
        with serving() as web:
            address = web.unlock().add("".join(GAMES), "ann.pgn")["address"]
            assert web.work(f"{address}/work")["state"] == "done"
    return folder


@pytest.fixture
def ann(home, tmp_path_factory, stockfish):
    shutil.copytree(_prepared(tmp_path_factory.getbasetemp() / "ann"), home, dirs_exist_ok=True)
    return subjects.listed("player")[0]


def puzzle_of(player, cause):
    return next(puzzle for puzzle in history.practice_of(player).puzzles if puzzle.cause == cause)
