"""The opening book: how many players have made a move before, and how strong they were.

A move is looked up in three views: the whole position, the player's own men, and the pawns. The last two still
know a set-up or a plan after the game has left all that was ever played.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from elometer.board.bitboards import write
from elometer.board.compiling import compiled, inlined
from elometer.notes import Note
from elometer.strength.model.positions import PLAYED, Positions

MOVES = 24  # of each side
VIEWS, CROWDS = 3, 2  # the crowds are online players, and those over the board
WIDTH = VIEWS * CROWDS * 4
COUNT_STEPS, LEVEL_STEPS = 20, 32  # to a unit of the logarithm of a count, and to a level
_POSITION_HALF, _MOVE_HALF = 4, 6  # a mean counts for half at this many players

Keys = NDArray[np.uint32]


class Book(NamedTuple):
    """For each of the sorted keys and each crowd, the players and how far their mean level is above the crowd's."""

    keys: Keys
    counts: NDArray[np.uint8]
    levels: NDArray[np.int8]

    def checked(self) -> "Book":
        keys, counts, levels = len(self.keys), self.counts.shape, self.levels.shape
        if not counts == levels == (keys, CROWDS):
            raise ValueError(Note("strength.wrong-book", keys=keys, counts=counts, levels=levels))
        return self


@inlined
def _mixed(key: int, more: int) -> int:
    product = (np.uint64(key) ^ np.uint64(more)) * np.uint64(0x9E3779B97F4A7C15)
    return np.int64(product ^ product >> np.uint64(29))


@compiled
def keys_of(positions: Positions) -> Keys:
    """For each early position and each view, the key of the position and then of the move played in it."""
    keys = np.empty((min(MOVES, len(positions)), VIEWS, 2), np.uint32)
    for i in range(len(keys)):
        row, whole, men = positions[i], 1, 2
        for piece in range(2, 8):
            whole, men = _mixed(whole, row[piece]), _mixed(men, row[piece] & row[0])
        for view, key in enumerate((_mixed(whole, row[0]), men, _mixed(_mixed(3, row[2] & row[0]), row[2] & row[1]))):
            keys[i, view, 0], keys[i, view, 1] = key >> 32, _mixed(key, row[PLAYED]) >> 32
    return keys


@compiled
def look_up(keys: Keys, known: Keys, counts: NDArray[np.uint8], levels: NDArray[np.int8]) -> NDArray[np.float32]:
    """In a `Book`: for each view and crowd, how common the position and the move are, the level of those who
    reach the position, and how much higher that of those who choose the move.
    """
    found = np.zeros((len(keys), WIDTH), np.float32)
    for i, view in np.ndindex(len(keys), VIEWS):
        position, move = np.searchsorted(known, keys[i, view, 0]), np.searchsorted(known, keys[i, view, 1])
        if position == len(known) or known[position] != keys[i, view, 0]:
            continue
        for crowd in range(CROWDS):
            reached, chosen, above = counts[position, crowd] / COUNT_STEPS, 0.0, 0.0
            usual = levels[position, crowd] / LEVEL_STEPS / (1 + _POSITION_HALF / np.expm1(reached))
            if move < len(known) and known[move] == keys[i, view, 1]:
                chosen = counts[move, crowd] / COUNT_STEPS
                above = (levels[move, crowd] / LEVEL_STEPS - usual) / (1 + _MOVE_HALF / np.expm1(chosen))
            write(found[i, 4 * (view * CROWDS + crowd) :], (reached / 4, chosen / 4, 2 * usual, 4 * above))
    return found
