"""The network's inputs for one side: a row for each of the player's own moves, and a few facts about the game."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from elometer.engine.losses import MoveLoss
from elometer.games.model import Side
from elometer.ratings.scales import Scale
from elometer.strength import levels
from elometer.strength.engines import Factors
from elometer.strength.learned import candidates, policy
from elometer.strength.learned.candidates import MOVE_WIDTH, POSITION, POSITION_WIDTH
from elometer.strength.learned.policy import Singles
from elometer.strength.learned.positions import positions_of

PHASES = ("opening", "middlegame", "endgame")
OPENING_MOVES = 12
ENDGAME_PIECES = 6  # queens, rooks, bishops and knights of both sides, as Lichess counts them
CLOCK_WIDTH, ENGINE_WIDTH, GAME_WIDTH = 9, 10, 5
TRAIT_SIZES = np.concatenate([candidates.MOVE_SIZES, candidates.POSITION_SIZES])
TRAIT = {**candidates.MOVE, **{name: MOVE_WIDTH + column for name, column in POSITION.items()}}
TRAIT_WIDTH = MOVE_WIDTH + POSITION_WIDTH
_PIECES = [POSITION[owner + kind] for owner in ("own_", "their_") for kind in ("minors", "rooks", "queens")]
# The corpus has neither clocks nor a choice of time controls for these pools.
_UNTIMED = (Scale.FIDE, Scale.CHESSCOM_DAILY)


class Inputs(NamedTuple):
    traits: NDArray[np.int8]  # of the move played and of its position; see `TRAIT`
    squares: NDArray[np.int16]
    phase: NDArray[np.int8]
    choice: NDArray[np.float16]  # the policy's view of the move
    clock: NDArray[np.float16]  # zeros without clocks
    game: Singles


def inputs_of(side: Side, weights: policy.Weights) -> Inputs:
    """For a side with at least one move."""
    control = None if side.pool in _UNTIMED else side.time_control
    pace = levels.pace(control, side.pool)
    moves = candidates.describe(positions_of(side))
    early = moves.position[:, POSITION["number"]] <= OPENING_MOVES
    phase = np.where(moves.position[:, _PIECES].sum(axis=1) <= ENDGAME_PIECES, 2, np.where(early, 0, 1))
    increment = 40 * control.increment / control.duration if control else 0
    has_last_word = side.plies[-1] == len(side.moves) - 1
    game = (pace / 2, increment, control is not None, has_last_word, np.log(min(len(side.plies), 120) / 30))
    return Inputs(
        traits=np.hstack([moves.traits[moves.played], moves.position]),
        squares=moves.squares[moves.played].astype(np.int16),
        phase=phase.astype(np.int8),
        choice=policy.judge(weights, moves, pace).astype(np.float16),
        clock=_clock_inputs(side, len(phase), 600 * np.exp(pace)),
        game=np.array(game, np.float32),
    )


def _clock_inputs(side: Side, count: int, duration: float) -> NDArray[np.float16]:
    """From the player's own clock alone. The first move has no time, since sites differ on when clocks start."""
    rows = np.zeros((count, CLOCK_WIDTH), np.float16)
    if side.clocks is None or side.pool in _UNTIMED or (side.time_control and side.time_control.daily):
        return rows
    left = np.array(side.clocks[side.plies.start :: 2][:count], np.float64).clip(0, 20_000)
    spent = np.maximum(0, left[:-1] - left[1:] + (side.time_control.increment if side.time_control else 0)).clip(
        0, 3600
    )
    known = np.flatnonzero(~np.isnan(spent))
    if len(known) and spent[known].max() > 0 and np.ptp(left[known]) > 0:  # some exports repeat one time throughout
        before, spent, start = left[known], spent[known], max(1.0, left[known[0]])
        long = np.log(spent + 0.3)
        rows[known + 1] = np.column_stack(
            [
                np.ones(len(known)),
                long / 1.5 - 0.5,
                np.log((spent + 0.3) * 40 / duration) / 2,
                long - long.mean(),
                spent < 0.25,
                np.sqrt(spent / (before + 1)).clip(0, 1) * 3,
                (before / start).clip(0, 1.5),
                np.log1p(before) / 3 - 1.5,
                np.full(len(known), np.log(start / duration).clip(-2, 1)),
            ]
        )
    return rows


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
