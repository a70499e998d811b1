"""The network's inputs for one side: a row for each of the player's own moves, and a few facts about the game."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from elometer.board.bitboards import write
from elometer.board.compiling import compiled
from elometer.engine.losses import MoveLoss
from elometer.games.model import Side
from elometer.scales.scale import POOLS, Scale
from elometer.strength import levels
from elometer.strength.engines import Factors
from elometer.strength.model import book, candidates
from elometer.strength.model.book import Book
from elometer.strength.model.candidates import MOVE_WIDTH, POSITION, POSITION_WIDTH, Candidates
from elometer.strength.model.layers import Singles
from elometer.strength.model.positions import Positions

LAST_OPENING_MOVE = 12
ENDGAME_PIECES = 6  # queens, rooks, bishops and knights of both sides, as Lichess counts them
CLOCK_WIDTH, ENGINE_WIDTH = 9, 10
# For each pool: itself, and who keeps its ratings. The last row is for an unknown pool.
POOL_MARKS = np.pad(
    np.hstack([np.eye(len(POOLS)), [[p.family == f for f in ("lichess", "chesscom", "fide")] for p in POOLS]]),
    ((0, 1), (0, 0)),
)
UNPLACED = len(POOLS)
CONTEXT_WIDTH = POOL_MARKS.shape[1] + 5
# The policy judges every game as one of about six minutes, so that it cannot give a hidden time control away.
POLICY_PACE = -0.5
TRAIT_SIZES = np.concatenate([candidates.MOVE_SIZES, candidates.POSITION_SIZES])
TRAIT = {**candidates.MOVE, **{name: MOVE_WIDTH + column for name, column in POSITION.items()}}
TRAIT_WIDTH = MOVE_WIDTH + POSITION_WIDTH
_PIECES = np.array([name.endswith(("minors", "rooks", "queens")) for name in POSITION], np.int8)
# The corpus has neither clocks nor a choice of time controls for these pools.
UNTIMED = (Scale.FIDE, Scale.CHESSCOM_DAILY)


class Moves(NamedTuple):
    """What the moves alone decide."""

    traits: NDArray[np.int8]  # of the move played and of its position; see `TRAIT`
    squares: NDArray[np.int16]
    phase: NDArray[np.int8]
    choice: Singles  # the policy's view of the move


class Inputs(NamedTuple):
    moves: Moves
    book: Singles  # zeros after the first moves
    clock: Singles  # zeros without clocks
    context: Singles
    ending: Singles


def moves_of(legal: Candidates, choice: Singles) -> Moves:
    is_late = legal.position[:, POSITION["number"]] > LAST_OPENING_MOVE
    phase = np.where(legal.position @ _PIECES <= ENDGAME_PIECES, np.int8(2), is_late)
    traits = np.concatenate([legal.traits.take(legal.played, axis=0), legal.position], axis=1)
    return Moves(traits, legal.squares.take(legal.played, axis=0), phase, choice)


def inputs_of(side: Side, positions: Positions, moves: Moves, opening_book: Book) -> Inputs:
    """For a side with at least one move."""
    is_placed, plies, count = not side.other_pools, side.plies, len(positions)
    is_untimed = side.pool in UNTIMED if is_placed else side.time_control is None
    control = None if is_untimed else side.time_control  # or else the pool's usual one is assumed
    pace, increment = levels.pace(control, side.pool), 40 * control.increment / control.duration if control else 0
    clock, in_book = np.zeros((count, CLOCK_WIDTH), np.float32), np.zeros((count, book.WIDTH), np.float32)
    if control and side.clocks and not control.daily:
        left = np.array(side.clocks[plies.start :: 2][:count], np.float64)
        time_moves(left, float(control.increment), 600 * math.exp(pace), clock)
    in_book[: book.MOVES] = book.look_up(book.keys_of(positions), *opening_book)
    pool = POOL_MARKS[POOLS.index(side.pool) if is_placed else UNPLACED]
    timing = (0, pace * (is_placed or not is_untimed) / 2, increment, not is_untimed, bool(clock[:, 0].any()))
    ending = np.array((plies[-1] == len(side.moves) - 1, math.log(min(len(plies), 120) / 30)), np.float32)
    return Inputs(moves, in_book, clock, np.concatenate([pool, timing], dtype=np.float32), ending)


@compiled
def time_moves(left: levels.Floats, increment: float, duration: float, rows: Singles) -> None:
    """Fills the rows of the moves whose time is known. `left` is not a number where the clock is missing.

    The first move has no time, since sites differ on when clocks start.
    """
    timed, left = np.flatnonzero(~np.isnan(left[:-1] - left[1:])), left.clip(0, 20_000)
    before = left[timed]
    spent = (before - left[timed + 1] + increment).clip(0, 3600)
    if not spent.any() or before.min() == before.max():  # some exports repeat one time throughout
        return
    long, start = np.log(spent + 0.3), max(1.0, before[0])
    usual, at_start = long.mean(), min(max(math.log(start / duration), -2.0), 1.0)
    for i in range(len(timed)):
        thought = (long[i] / 1.5 - 0.5, (long[i] + math.log(40 / duration)) / 2, long[i] - usual, spent[i] < 0.25)
        share, rest = min(math.sqrt(spent[i] / (before[i] + 1)), 1.0), min(before[i] / start, 1.5)
        write(rows[timed[i] + 1], (1.0, *thought, 3 * share, rest, math.log1p(before[i]) / 3 - 1.5, at_start))


def engine_inputs(losses: Sequence[MoveLoss] | None, count: int, factors: Factors) -> Singles:
    """Zeros for a move that was not searched, and for all moves when there is no engine."""
    if losses is None:
        return np.zeros((count, ENGINE_WIDTH), np.float32)
    raw = [
        (None if m.excluded == "opening" else m.best_cp, m.counted, None if m.excluded else m.loss, m.best == m.played)
        for m in losses[:count]
    ]
    best, capped, loss, same = np.array(raw, np.float64).T
    searched, open_ = ~np.isnan(best), ~np.isnan(capped)
    best, loss = np.nan_to_num(best) * factors.score, np.nan_to_num(loss) * factors.loss
    chances = np.tanh(best / 500)
    drop = chances - np.tanh((best - loss) / 500)
    kind = [open_, searched & ~open_, searched * same, chances, abs(np.tanh(best / 200))]
    return np.array([*kind, *np.tanh(loss / [[40], [150], [500]]), 2 * drop, np.tanh(6 * drop)], np.float32).T.copy()
