"""Puts a sample of the sides to the engine, by the very code that the product runs."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from elometer.engine.losses import MoveLoss, analyse_side
from elometer.engine.uci import Engine
from elometer.games.model import Side
from training import store
from training.dataset import FIDE, MISMATCH, Dataset, counts
from training.store import Array, Arrays

SIDES_A_SHARD = 1000
UNSEARCHED = -32768
_SINGLES_SHARE = 0.3


@dataclass
class Searches:
    """The engine's scores for each own move of the sides in `rows`."""

    rows: Array
    offsets: Array
    scores: Array  # a row a move: best score, played score, whether the move was the engine's

    @cached_property
    def _places(self) -> dict[int, int]:
        return {row: place for place, row in enumerate(self.rows.tolist())}

    def among(self, rows: Array) -> "Searches":
        parts = [
            self.scores[self.offsets[place] : self.offsets[place + 1]] for place in map(self._places.__getitem__, rows)
        ]
        return Searches(rows, store.starts(np.array(list(map(len, parts)))), np.concatenate(parts))

    def of(self, row: int) -> list[MoveLoss]:
        return self.losses(self._places[row])

    def losses(self, place: int) -> list[MoveLoss]:
        """As the product sees them, but for the plies and the names of moves."""
        moves = []
        for best, played, same in self.scores[self.offsets[place] : self.offsets[place + 1]].tolist():
            if best == UNSEARCHED:
                moves.append(MoveLoss(0, "", excluded="opening"))
            elif played == UNSEARCHED:
                moves.append(MoveLoss(0, "", "" if same else "other", best, excluded="decided"))
            else:
                moves.append(MoveLoss(0, "", "" if same else "other", best, played, max(0, best - played)))
        return moves


def sample(data: Dataset, count: int, seed: int) -> Array:
    """The held-out sides worth the engine's time, best first: whole bags of every kind, and single games by weight."""
    dice = np.random.default_rng(seed)
    weight = data.weight * np.where(np.abs(data.rating - data.opponent) >= MISMATCH, 3, 1) / counts(data.player) ** 0.5
    weight = np.where(data.held_out, weight * np.where(data.pool == FIDE, 0.3, 1), 1e-9)
    turn = dice.exponential(size=len(data)) * weight.sum() / weight / _SINGLES_SHARE
    bags = [bag for bag in data.bags if data.held_out[bag[0]]]
    first = np.array([bag[0] for bag in bags], int)
    crowd = counts(data.family[first] * 100 + (data.level[first] // 0.7).astype(int))
    chance = crowd**-0.5 * np.where(data.pool[first] == FIDE, 2.5, 1) / counts(data.player[first]) ** 0.5
    sides = chance @ [len(bag) for bag in bags]
    for bag, likelihood in zip(bags, chance, strict=True):
        turn[bag] = dice.exponential() * sides / likelihood / (1 - _SINGLES_SHARE)
    return np.argsort(turn, kind="stable")[: min(count, data.held_out.sum())]


def run(data: Dataset, rows: Array, engine: str, depth: int, folder: Path, jobs: int) -> Searches:
    batches = (rows[at : at + SIDES_A_SHARD] for at in range(0, len(rows), SIDES_A_SHARD))
    tasks = ((engine, depth, batch, [data.side(row) for row in batch]) for batch in batches)
    return collect(list(store.shards(folder, _search, tasks, jobs)))


def collect(paths: list[Path]) -> Searches:
    found = store.join(map(store.load, paths))
    return Searches(found["rows"], store.starts(found["lengths"]), found["scores"])


def _search(task: tuple[str, int, Array, list[Side]]) -> Arrays:
    path, depth, rows, sides = task
    with Engine(path) as engine:
        analysed = [analyse_side(engine, side, depth) for side in sides]
    scores = [
        (
            UNSEARCHED if move.best_cp is None else move.best_cp,
            UNSEARCHED if move.excluded else move.played_cp,
            move.best == move.played,
        )
        for moves in analysed
        for move in moves
    ]
    return {"rows": rows, "lengths": np.array(list(map(len, analysed))), "scores": np.array(scores, np.int16)}
