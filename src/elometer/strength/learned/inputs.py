"""The network's inputs for one side: a row for each of the player's own moves, and a few facts about the game."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from elometer.engine.losses import MoveLoss
from elometer.games.bitboards import compiled, write
from elometer.games.model import Side, TimeControl
from elometer.ratings.scales import Scale
from elometer.strength import levels
from elometer.strength.engines import Factors
from elometer.strength.learned import candidates, policy
from elometer.strength.learned.candidates import MOVE_WIDTH, POSITION, POSITION_WIDTH
from elometer.strength.learned.layers import Singles, Weights
from elometer.strength.learned.positions import positions_of

PHASES = ("opening", "middlegame", "endgame")
OPENING_MOVES = 12
ENDGAME_PIECES = 6  # queens, rooks, bishops and knights of both sides, as Lichess counts them
CLOCK_WIDTH, ENGINE_WIDTH, GAME_WIDTH = 9, 10, 5
TRAIT_SIZES = np.concatenate([candidates.MOVE_SIZES, candidates.POSITION_SIZES])
TRAIT = {**candidates.MOVE, **{name: MOVE_WIDTH + column for name, column in POSITION.items()}}
TRAIT_WIDTH = MOVE_WIDTH + POSITION_WIDTH
_PIECES = tuple(POSITION[owner + kind] for owner in ("own_", "their_") for kind in ("minors", "rooks", "queens"))
_NUMBER = POSITION["number"]
# The corpus has neither clocks nor a choice of time controls for these pools.
_UNTIMED = (Scale.FIDE, Scale.CHESSCOM_DAILY)


class Inputs(NamedTuple):
    traits: NDArray[np.int8]  # of the move played and of its position; see `TRAIT`
    squares: NDArray[np.int16]
    phase: NDArray[np.int8]
    choice: NDArray[np.float16]  # the policy's view of the move
    clock: NDArray[np.float16]  # zeros without clocks
    game: Singles


def inputs_of(side: Side, weights: Weights) -> Inputs:
    """For a side with at least one move."""
    return inputs_of_each([side], weights)[0]


def inputs_of_each(sides: Sequence[Side], weights: Weights) -> list[Inputs]:
    """A step for all the sides before the next step, so that its code and weights stay in the processor's cache."""
    positions = list(map(positions_of, sides))
    moves = list(map(candidates.describe, positions))
    paces = [levels.pace(_control(side), side.pool) for side in sides]
    choices = [policy.judge(weights, own, pace) for own, pace in zip(moves, paces, strict=True)]
    return list(map(_put_together, sides, moves, choices, paces))


def _control(side: Side) -> TimeControl | None:
    return None if side.pool in _UNTIMED else side.time_control


def _put_together(side: Side, moves: candidates.Candidates, choice: Singles, pace: float) -> Inputs:
    control, plies = _control(side), side.plies
    increment = 40 * control.increment / control.duration if control else 0
    has_last_word = plies[-1] == len(side.moves) - 1
    game = (pace / 2, increment, control is not None, has_last_word, math.log(min(len(plies), 120) / 30))
    phase = np.empty(len(moves.played), np.int8)
    _mark_phases(moves.position, phase)
    return Inputs(
        traits=np.concatenate([moves.traits.take(moves.played, axis=0), moves.position], axis=1),
        squares=moves.squares.take(moves.played, axis=0).astype(np.int16),
        phase=phase,
        choice=choice.astype(np.float16),
        clock=_clock_inputs(side, len(phase), 600 * math.exp(pace)),
        game=np.array(game, np.float32),
    )


@compiled
def _mark_phases(position: NDArray[np.int8], phase: NDArray[np.int8]) -> None:
    for i in range(len(position)):
        pieces = 0
        for column in _PIECES:
            pieces += position[i, column]
        phase[i] = 2 if pieces <= ENDGAME_PIECES else 0 if position[i, _NUMBER] <= OPENING_MOVES else 1


def _clock_inputs(side: Side, count: int, duration: float) -> NDArray[np.float16]:
    """From the player's own clock alone. The first move has no time, since sites differ on when clocks start."""
    control = side.time_control
    if side.clocks is None or side.pool in _UNTIMED or (control and control.daily):
        return np.zeros((count, CLOCK_WIDTH), np.float16)
    rows, left = np.zeros((count, CLOCK_WIDTH)), np.array(side.clocks[side.plies.start :: 2][:count], np.float64)
    _time_moves(left, float(control.increment if control else 0), duration, rows)
    return rows.astype(np.float16)


@compiled
def _time_moves(left: levels.Floats, increment: float, duration: float, rows: levels.Floats) -> None:
    """Fills the rows of the moves whose time is known. `left` is not a number where the clock is missing."""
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


def engine_inputs(losses: Sequence[MoveLoss] | None, count: int, factors: Factors) -> NDArray[np.float16]:
    """Zeros for a move that was not searched, and for all moves when there is no engine."""
    rows = np.zeros((count, ENGINE_WIDTH), np.float16)
    if losses is None:
        return rows
    raw = [(m.best_cp, m.counted, None if m.excluded else m.loss, m.best == m.played) for m in losses[:count]]
    best, capped, loss, same = np.array(raw, np.float64).T
    searched, open_ = ~np.isnan(best), ~np.isnan(capped)
    best, loss = np.nan_to_num(best) * factors.score, np.nan_to_num(loss) * factors.loss
    chances = np.tanh(best / 500)
    drop = chances - np.tanh((best - loss) / 500)
    rows[:] = np.column_stack(
        [
            np.ones(count),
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
