"""Counts the opening book, and looks every side up in a book that its own account had no part in."""

from pathlib import Path

import numpy as np

from elometer.strength.model import book
from elometer.strength.model.book import COUNT_STEPS, CROWDS, LEVEL_STEPS, MOVES, VIEWS, Book
from training import store
from training.dataset import FIDE, Dataset, counts
from training.store import Array, Arrays

FOLDS = 8
LEAST_PLAYERS = (2.0, 4.5, 4.5)  # in each view; rarer entries would add size and little else


def build(data: Dataset, folder: Path) -> tuple[Book, Array]:
    """The book, and `MOVES` rows of inputs for each side of `data`. It counts the sides that were thinned out too."""
    arrays = store.kept(folder / "book.npz", _count, data)
    inputs = arrays.pop("inputs")
    return Book(**arrays), inputs


def _count(data: Dataset) -> Arrays:
    every = Dataset.whole(data.corpus)
    keys = np.zeros((len(every), MOVES, VIEWS, 2), np.uint32)
    for row in range(len(every)):
        early = book.keys_of(every.positions(row)[:MOVES])
        keys[row, : len(early)] = early
    # An account counts about once, and all who met one opponent count little: they faced the same openings.
    weight = counts(every.account) ** -0.7 * np.minimum(1, (30 / counts(every.opponent_account)) ** 0.4)
    weight *= np.where(every.old, 0.5, 1) * ~every.held_out
    crowd = (every.pool == FIDE).astype(int)
    above = every.level - (np.bincount(crowd, weight * every.level) / (np.bincount(crowd, weight) + 1e-9))[crowd]
    fold = every.account // 100 % FOLDS

    entries, least, sums = [], [], []
    for view in range(VIEWS):
        distinct, place = np.unique(keys[:, :, view], return_inverse=True)
        place = place.reshape(len(every), -1)
        is_common = (np.bincount(place.ravel(), weight.repeat(2 * MOVES)) >= LEAST_PLAYERS[view]) & (distinct > 0)
        side, column = np.nonzero(is_common[place])
        cell = ((is_common.cumsum() - 1)[place[side, column]] * FOLDS + fold[side]) * CROWDS + crowd[side]
        size = is_common.sum() * FOLDS * CROWDS
        sums.append(
            [np.bincount(cell, table[side], size).reshape(-1, FOLDS, CROWDS) for table in (weight, weight * above)]
        )
        entries.append(distinct[is_common])
        least.append(np.full(is_common.sum(), LEAST_PLAYERS[view]))
    known, first = np.unique(np.concatenate(entries), return_index=True)
    (players, totals), needed = np.concatenate(sums, axis=1)[:, first], np.concatenate(least)[first]

    def without(left_out: int) -> Book:
        count, total = (np.tensordot(table, np.arange(FOLDS) != left_out, (1, 0)) for table in (players, totals))
        kept = count.sum(axis=1) >= needed
        level = np.rint(total / (count + 1e-9) * LEVEL_STEPS).clip(-127, 127) * (count >= 0.5)
        steps = np.rint(np.log1p(count) * COUNT_STEPS).clip(0, 255) * (count >= 0.5)
        return Book(known[kept], steps[kept].astype(np.uint8), level[kept].astype(np.int8))

    sides = 2 * data.game + data.colour
    inputs = np.empty((len(data), MOVES, book.WIDTH), np.float16)
    for left_out in range(-1, FOLDS):
        rows = np.flatnonzero(np.where(data.held_out, -1, fold[sides]) == left_out)
        found = without(left_out).look_up(keys[sides[rows]].reshape(-1, VIEWS, 2))
        inputs[rows] = found.reshape(-1, MOVES, book.WIDTH)
    return {**without(-1)._asdict(), "inputs": inputs}
