"""Every side's network inputs, made by the very code that the product runs, and shown whole or in part."""

from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from elometer.scales import conversion
from elometer.scales.scale import POOLS, Scale
from elometer.strength import levels
from elometer.strength.model import book, candidates, inputs
from elometer.strength.model.inputs import POOL_MARKS, UNPLACED, UNTIMED, Moves
from elometer.strength.model.policy import Policy
from elometer.strength.model.positions import MOST_MOVES
from training import store
from training.dataset import FIDE, Dataset
from training.store import Array, Arrays

SIDES_A_SHARD = 10_000
_IS_TIMED = np.array([pool not in UNTIMED for pool in POOLS] + [True])
_USUAL_PACE = np.array([levels.pace(None, pool) for pool in POOLS] + [0])
_BOARD_INCREMENT = 30  # with the usual pace, this is 90+30


@dataclass(frozen=True)
class MaskedSides:
    """Sides, and what the network is shown of each. `level` is the truth, in the `pool` that they are taken for."""

    rows: Array
    pool: Array
    level: Array
    placed: Array
    control: Array
    clocks: Array
    whole_seconds: Array  # the clocks are rounded, as Lichess's are
    moves: Array  # the game is cut after so many

    @classmethod
    def plain(cls, data: Dataset, rows: Array) -> "MaskedSides":
        yes = np.ones(len(rows), bool)
        return cls(rows, data.pool[rows], data.level[rows], yes, yes, yes, ~yes, np.full(len(rows), 10_000))

    def __getitem__(self, part: slice | Array) -> "MaskedSides":
        return MaskedSides(*(getattr(self, field.name)[part] for field in fields(self)))

    def __len__(self) -> int:
        return len(self.rows)

    def but(self, **changes: Array | int) -> "MaskedSides":
        return replace(self, **{name: np.broadcast_to(value, len(self)) for name, value in changes.items()})

    @staticmethod
    def join(parts: "list[MaskedSides]") -> "MaskedSides":
        return MaskedSides(
            *(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(MaskedSides))
        )


def beginners_on_board(data: Dataset, among: Array) -> MaskedSides:
    """Online players too weak for a FIDE rating, as if they played over the board. No rated game shows such play."""
    is_slow = (data.pool != FIDE) & (data.pace >= np.log(300 / 600)) & ~data.old
    floors = np.array([conversion.translate(Scale.FIDE.floor, Scale.FIDE, pool) for pool in POOLS])
    rows = np.flatnonzero(among & is_slow & (data.rating < floors[data.pool]))
    ratings = [conversion.translate(data.rating[row], POOLS[data.pool[row]], Scale.FIDE) for row in rows]
    return MaskedSides.plain(data, rows).but(pool=FIDE, level=levels.level_of(np.array(ratings), FIDE))


class Batch(NamedTuple):
    """The fields of `Inputs` for some sides, end to end. `places` are their moves among those of all the sides."""

    lengths: Array
    places: Array
    book: Array
    clock: Array
    context: Array
    ending: Array


@dataclass
class Features:
    data: Dataset
    moves: Moves  # of all the sides, end to end, with `choice` in 16 bits to save memory
    offsets: Array
    book: Array

    @classmethod
    def build(cls, data: Dataset, weights: Arrays, in_book: Array, folder: Path, jobs: int) -> "Features":
        batches = (range(at, min(at + SIDES_A_SHARD, len(data))) for at in range(0, len(data), SIDES_A_SHARD))
        tasks = ((weights, [data.positions(row) for row in batch]) for batch in batches)
        arrays = store.join(map(store.load, store.shards(folder / "features", _describe, tasks, jobs)))
        offsets = store.starts(arrays.pop("lengths"))
        return cls(data, Moves(**arrays), offsets, in_book)

    def batch(self, shown: MaskedSides) -> Batch:
        data, rows = self.data, shown.rows
        plies, colour = data.corpus["plies"][data.game[rows]], data.colour[rows]
        plies = np.minimum(plies, 2 * shown.moves)
        played = (plies - colour + 1) // 2
        lengths = np.minimum(played, MOST_MOVES)
        starts = store.starts(lengths)
        number = np.arange(starts[-1]) - starts[:-1].repeat(lengths)
        in_book = np.zeros((starts[-1], book.WIDTH), np.float16)
        early = number < book.MOVES
        in_book[early] = self.book[rows.repeat(lengths)[early], number[early]]

        pool = np.where(shown.placed, shown.pool, UNPLACED)
        base, increment, daily = data.corpus["control"][data.game[rows]].T
        on_board = shown.pool == FIDE
        control = shown.control & _IS_TIMED[pool] & ((base >= 0) | on_board)
        pace = np.where(control, np.where(on_board, _USUAL_PACE[FIDE], data.pace[rows]), _USUAL_PACE[pool])
        increment, duration = np.where(on_board, _BOARD_INCREMENT, increment) * control, 600 * np.exp(pace)
        side = np.arange(len(rows)).repeat(lengths)
        left = data.corpus["clocks"][(data.offsets[data.game[rows]] + colour)[side] + 2 * number].astype(np.float64)
        left = np.where(shown.whole_seconds[side], np.floor(left + 0.5), left)
        is_read = control & shown.clocks & (daily == 0) & ~on_board
        clock = inputs.time_moves(np.where(is_read[side], left, np.nan), starts, increment, duration)
        has_clock = np.add.reduceat(clock[:, 0], starts[:-1]) > 0
        share = 40 * increment / np.where(on_board, duration, np.maximum(1, base + 40 * increment))
        is_timed = np.where(shown.placed, _IS_TIMED[pool], control)
        context = np.column_stack([POOL_MARKS[pool], data.old[rows], pace / 2, share, is_timed, has_clock])
        ending = np.column_stack([(plies - 1) % 2 == colour, np.log(np.minimum(played, 120) / 30)])
        places = self.offsets[rows].repeat(lengths) + number
        return Batch(lengths, places, in_book, clock, context.astype(np.float32), ending.astype(np.float32))


def moves_of(policy: Policy, positions: Array) -> Moves:
    legal = candidates.describe(positions)
    return inputs.moves_of(legal, policy.judge(legal, inputs.POLICY_PACE))


def _describe(task: tuple[Arrays, list[Array]]) -> Arrays:
    policy, positions = Policy.of(task[0]), task[1]
    found = [moves_of(policy, np.concatenate(positions[at : at + 50])) for at in range(0, len(positions), 50)]
    arrays = {name: np.concatenate([getattr(moves, name) for moves in found]) for name in Moves._fields}
    return {**arrays, "choice": arrays["choice"].astype(np.float16), "lengths": np.array(list(map(len, positions)))}
