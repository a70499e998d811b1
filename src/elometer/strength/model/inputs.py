"""The network's inputs for some sides: a row for each of the player's own moves, and a few facts about each game."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from elometer.engine.losses import MoveLoss
from elometer.games.model import Side
from elometer.scales.scale import POOLS, Scale
from elometer.strength import levels
from elometer.strength.engines import Factors
from elometer.strength.levels import Floats
from elometer.strength.model import book
from elometer.strength.model.book import Book
from elometer.strength.model.candidates import Candidates
from elometer.strength.model.layers import Indices, Singles
from elometer.strength.model.positions import Positions
from elometer.strength.model.traits import MOVE, MOVE_SIZES, MOVE_WIDTH, POSITION, POSITION_SIZES, POSITION_WIDTH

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
TRAIT_SIZES = np.concatenate([MOVE_SIZES, POSITION_SIZES])
TRAIT = {**MOVE, **{name: MOVE_WIDTH + column for name, column in POSITION.items()}}
TRAIT_WIDTH = MOVE_WIDTH + POSITION_WIDTH
_PIECES = [column for name, column in POSITION.items() if name.endswith(("minors", "rooks", "queens"))]
# The corpus has neither clocks nor a choice of time controls for these pools.
UNTIMED = (Scale.FIDE, Scale.CHESSCOM_DAILY)


class Moves(NamedTuple):
    """What the moves alone decide. Several sides' lie end to end."""

    traits: NDArray[np.int8]  # of the move played and of its position; see `TRAIT`
    squares: NDArray[np.int16]
    phase: NDArray[np.int8]
    choice: Singles  # the policy's view of the move


class Inputs(NamedTuple):
    moves: Moves
    book: Singles  # zeros after the first moves
    clock: Singles  # zeros without clocks
    context: Singles  # a row for each side
    ending: Singles
    starts: Indices  # of each side's moves

    def moves_of(self, side: int) -> Moves:
        return Moves._make(array[self.starts[side] : self.starts[side + 1]] for array in self.moves)


def moves_of(legal: Candidates, choice: Singles) -> Moves:
    is_late = legal.position[:, POSITION["number"]] > LAST_OPENING_MOVE
    phase = np.where(legal.position[:, _PIECES].sum(axis=1) <= ENDGAME_PIECES, np.int8(2), is_late)
    traits = np.concatenate([legal.traits.take(legal.played, axis=0), legal.position], axis=1)
    return Moves(traits, legal.squares.take(legal.played, axis=0), phase, choice)


def inputs_of(sides: Sequence[Side], positions: Positions, starts: Indices, moves: Moves, opening_book: Book) -> Inputs:
    """For sides with at least one move."""
    lengths, left, facts = np.diff(starts), np.full(len(positions), np.nan), []
    for side, start, count in zip(sides, starts.tolist(), lengths.tolist(), strict=False):
        is_placed, plies = not side.other_pools, side.plies
        is_untimed = side.pool in UNTIMED if is_placed else side.time_control is None
        control = None if is_untimed else side.time_control  # or else the pool's usual one is assumed
        pace, increment = levels.pace(control, side.pool), control.increment if control else 0
        if control and side.clocks and not control.daily:
            own = side.clocks[plies.start :: 2][:count]
            left[start : start + len(own)] = own
        timing = (0, pace * (is_placed or not is_untimed) / 2, 40 * increment / control.duration if control else 0)
        ending = (plies[-1] == len(side.moves) - 1, math.log(min(len(plies), 120) / 30))
        pool = POOLS.index(side.pool) if is_placed else UNPLACED
        facts.append((pool, increment, pace, *timing, not is_untimed, 0, *ending))
    table = np.array(facts)
    clock = time_moves(left, starts, table[:, 1], 600 * np.exp(table[:, 2]))
    context = np.concatenate([POOL_MARKS[table[:, 0].astype(int)], table[:, 3:-2]], axis=1, dtype=np.float32)
    context[:, -1] = np.maximum.reduceat(clock[:, 0], starts[:-1])
    early = np.flatnonzero(np.arange(len(positions)) - starts[:-1].repeat(lengths) < book.MOVES)
    in_book = np.zeros((len(positions), book.WIDTH), np.float32)
    in_book[early] = opening_book.look_up(book.keys_of(positions[early]))
    return Inputs(moves, in_book, clock, context, table[:, -2:].astype(np.float32), starts)


def time_moves(left: Floats, starts: Indices, increment: Floats, duration: Floats) -> Singles:
    """A row for each move of some sides: zeros, unless its time is known. `left` is not a number where it is missing.

    The first move has no time, since sites differ on when clocks start.
    """
    rows, is_timed = np.zeros((len(left), CLOCK_WIDTH), np.float32), ~np.isnan(np.diff(left, prepend=np.nan))
    is_timed[starts[:-1]] = False
    if not len(timed := np.flatnonzero(is_timed)):
        return rows
    side, left = starts.searchsorted(timed, "right") - 1, left.clip(0, 20_000)
    firsts = np.flatnonzero(np.diff(side, prepend=-1))
    counts, before, duration = np.diff(firsts, append=len(timed)), left[timed - 1], duration[side]
    spent = (before - left[timed] + increment[side]).clip(0, 3600)
    long, start = np.log(spent + 0.3), np.maximum(1, before[firsts]).repeat(counts)
    usual = (np.add.reduceat(long, firsts) / counts).repeat(counts)
    thought = (long / 1.5 - 0.5, (long + np.log(40 / duration)) / 2, long - usual, spent < 0.25)
    share, rest = np.minimum(np.sqrt(spent / (before + 1)), 1), np.minimum(before / start, 1.5)
    columns = (*thought, 3 * share, rest, np.log1p(before) / 3 - 1.5, np.log(start / duration).clip(-2, 1))
    # Some exports repeat one time throughout.
    runs = np.minimum.reduceat(before, firsts) < np.maximum.reduceat(before, firsts)
    is_real = (runs & (np.maximum.reduceat(spent, firsts) > 0)).repeat(counts)
    rows[timed[is_real]] = np.array([is_real, *columns], np.float32).T[is_real]
    return rows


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
