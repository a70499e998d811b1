"""The network's inputs for one side: a row for each of the player's own moves, and a few facts about the game."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from elometer.board.bitboards import compiled, write
from elometer.engine.losses import MoveLoss
from elometer.games.model import Side
from elometer.scales.scale import POOLS, Scale
from elometer.strength import levels
from elometer.strength.engines import Factors
from elometer.strength.model import book, candidates, policy
from elometer.strength.model.book import Book
from elometer.strength.model.candidates import MOVE_WIDTH, POSITION, POSITION_WIDTH
from elometer.strength.model.layers import Singles, Weights
from elometer.strength.model.positions import Positions, positions_of

PHASES = ("opening", "middlegame", "endgame")
OPENING_MOVES = 12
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
_PIECES = tuple(POSITION[owner + kind] for owner in ("own_", "their_") for kind in ("minors", "rooks", "queens"))
_NUMBER = POSITION["number"]
# The corpus has neither clocks nor a choice of time controls for these pools.
UNTIMED = (Scale.FIDE, Scale.CHESSCOM_DAILY)


class Moves(NamedTuple):
    """What the moves alone decide."""

    traits: NDArray[np.int8]  # of the move played and of its position; see `TRAIT`
    squares: NDArray[np.int16]
    phase: NDArray[np.int8]
    choice: NDArray[np.float16]  # the policy's view of the move


class Inputs(NamedTuple):
    moves: Moves
    book: Singles  # for the first moves only
    clock: Singles  # zeros without clocks
    context: Singles
    ending: Singles


def inputs_of_each(sides: Sequence[Side], weights: Weights, opening_book: Book) -> list[Inputs]:
    """For sides with at least one move."""
    positions, found = list(map(positions_of, sides)), []
    for side, own, moves in zip(sides, positions, moves_of_each(positions, weights), strict=True):
        is_placed = not side.other_pools
        is_untimed = side.pool in UNTIMED if is_placed else side.time_control is None
        control = None if is_untimed else side.time_control  # or else the pool's usual one is assumed
        clock = np.zeros((len(own), CLOCK_WIDTH), np.float32)
        pace, plies = levels.pace(control, side.pool), side.plies
        if control and side.clocks and not control.daily:
            left = np.array(side.clocks[plies.start :: 2][: len(own)], np.float64)
            time_moves(left, float(control.increment), 600 * math.exp(pace), clock)
        increment = 40 * control.increment / control.duration if control else 0
        pool = POOLS.index(side.pool) if is_placed else UNPLACED
        context = (0, pace * (is_placed or not is_untimed) / 2, increment, not is_untimed, bool(clock[:, 0].any()))
        ending = (plies[-1] == len(side.moves) - 1, math.log(min(len(plies), 120) / 30))
        found.append(
            Inputs(
                moves,
                book.look_up(book.keys_of(own), *opening_book),
                clock,
                np.concatenate([POOL_MARKS[pool], context], dtype=np.float32),
                np.array(ending, np.float32),
            )
        )
    return found


def moves_of_each(positions: Sequence[Positions], weights: Weights) -> list[Moves]:
    """A step for all the sides before the next step, so that its code and weights stay in the processor's cache."""
    described = list(map(candidates.describe, positions))
    choices = [policy.judge(weights, own, POLICY_PACE).astype(np.float16) for own in described]
    found = []
    for own, choice in zip(described, choices, strict=True):
        phase = np.empty(len(own.played), np.int8)
        _mark_phases(own.position, phase)
        traits = np.concatenate([own.traits.take(own.played, axis=0), own.position], axis=1)
        found.append(Moves(traits, own.squares.take(own.played, axis=0).astype(np.int16), phase, choice))
    return found


@compiled
def _mark_phases(position: NDArray[np.int8], phase: NDArray[np.int8]) -> None:
    for i in range(len(position)):
        pieces = 0
        for column in _PIECES:
            pieces += position[i, column]
        phase[i] = 2 if pieces <= ENDGAME_PIECES else 0 if position[i, _NUMBER] <= OPENING_MOVES else 1


@compiled
def time_moves(left: levels.Floats, increment: float, duration: float, rows: Singles) -> None:
    """Fills the rows of the moves whose time is known. `left` is not a number where the clock is missing.

    The first move has no time, since sites differ on when clocks start.
    """
    known, first, total, longest, varies = 0, 0.0, 0.0, 0.0, False
    for i in range(1, len(left)):
        if not math.isnan(left[i - 1] - left[i]):
            before, after = min(max(left[i - 1], 0.0), 20_000.0), min(max(left[i], 0.0), 20_000.0)
            spent = min(max(before - after + increment, 0.0), 3600.0)
            first = first if known else before
            long, start = math.log(spent + 0.3), max(1.0, first)
            known, total, longest, varies = known + 1, total + long, max(longest, spent), varies or before != first
            row = (
                1.0,
                long / 1.5 - 0.5,
                math.log((spent + 0.3) * 40 / duration) / 2,
                long,  # less its mean, below
                spent < 0.25,
                min(math.sqrt(spent / (before + 1)), 1.0) * 3,
                min(before / start, 1.5),
                math.log1p(before) / 3 - 1.5,
                min(max(math.log(start / duration), -2.0), 1.0),
            )
            write(rows[i], row)
    for i in range(len(rows)):
        rows[i, 3] -= rows[i, 0] * total / max(known, 1)
        if not (longest and varies):  # some exports repeat one time throughout
            for column in range(CLOCK_WIDTH):
                rows[i, column] = 0


def engine_inputs(losses: Sequence[MoveLoss] | None, count: int, factors: Factors) -> Singles:
    """Zeros for a move that was not searched, and for all moves when there is no engine."""
    rows = np.zeros((count, ENGINE_WIDTH), np.float32)
    if losses is None:
        return rows
    raw = [
        (None if m.excluded == "opening" else m.best_cp, m.counted, None if m.excluded else m.loss, m.best == m.played)
        for m in losses[:count]
    ]
    best, capped, loss, same = np.array(raw, np.float64).T
    searched, open_ = ~np.isnan(best), ~np.isnan(capped)
    best, loss = np.nan_to_num(best) * factors.score, np.nan_to_num(loss) * factors.loss
    chances = np.tanh(best / 500)
    drop = chances - np.tanh((best - loss) / 500)
    rows[:] = np.column_stack(
        [
            open_,
            searched & ~open_,
            searched * same,
            chances,
            abs(np.tanh(best / 200)),
            np.tanh(loss / 40),
            np.tanh(loss / 150),
            np.tanh(loss / 500),
            2 * drop,
            np.tanh(6 * drop),
        ]
    )
    return rows
