"""The opening book: how many players have made a move before, and how strong they were.

A move is looked up in three views: the whole position, the player's own men, and the pawns. The last two still
know a set-up or a plan after the game has left all that was ever played.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from elometer.notes import Note
from elometer.strength.model.layers import Indices, Singles
from elometer.strength.model.positions import PLAYED, Positions

MOVES = 24  # of each side
VIEWS, CROWDS = 3, 2  # the crowds are online players, and those over the board
WIDTH = VIEWS * CROWDS * 4
COUNT_STEPS, LEVEL_STEPS = 20, 32  # to a unit of the logarithm of a count, and to a level
_PLAYERS = np.expm1(np.arange(256, dtype=np.float32) / COUNT_STEPS)
_TRUST = [_PLAYERS / (_PLAYERS + half) for half in (4, 6)]  # in the mean of a position and of a move, by its count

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

    def look_up(self, keys: Keys) -> Singles:
        """For each view and crowd: how common the position and the move are, the level of those who reach the
        position, and how much higher that of those who choose the move.
        """
        pairs, found = keys.reshape(-1, 2), np.zeros((len(keys) * VIEWS, CROWDS, 4), np.float32)
        known, position = self._find(pairs[:, 0])
        reached, rows = self.counts[position], np.zeros((4, len(known), CROWDS), np.float32)
        usual = self.levels[position] * _TRUST[0][reached]
        played, move = self._find(pairs[known, 1])
        chosen = self.counts[move]
        rows[0], rows[2] = reached * np.float32(1 / COUNT_STEPS / 4), usual * (2 / LEVEL_STEPS)
        rows[1, played] = chosen * np.float32(1 / COUNT_STEPS / 4)
        rows[3, played] = (self.levels[move] - usual[played]) * _TRUST[1][chosen] * (4 / LEVEL_STEPS)
        found[known] = rows.transpose(1, 2, 0)
        return found.reshape(len(keys), WIDTH)

    def _find(self, keys: Keys) -> tuple[Indices, Indices]:
        """The places of those that are here, among `keys` and in the book. In order, they are found far sooner."""
        order = keys.argsort()
        places = self.keys.searchsorted(keys := keys[order])
        inside = np.flatnonzero(places < len(self.keys))
        known = inside[self.keys[places[inside]] == keys[inside]]
        return order[known], places[known]


def _mixed(key: Any, more: NDArray[np.uint64]) -> Any:
    product = (key ^ more) * 0x9E3779B97F4A7C15
    return product ^ product >> 29


def keys_of(positions: Positions) -> Keys:
    """For each position and each view, the key of the position and then of the move played in it."""
    columns, whole, men = positions[:, : PLAYED + 1].T.astype(np.uint64, order="C"), 1, 2
    us, them, pawns = columns[:3]
    for pieces in columns[2:8]:
        whole, men = _mixed(whole, pieces), _mixed(men, pieces & us)
    views = np.array([_mixed(whole, us), men, _mixed(_mixed(3, pawns & us), pawns & them)])
    return np.ascontiguousarray((np.array([views, _mixed(views, columns[PLAYED])]) >> 32).T, np.uint32)
