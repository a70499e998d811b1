"""Puts a sample of the sides to the engine, by the very code that the product runs."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from elometer.engine.losses import MoveLoss, analyse_side
from elometer.engine.uci import Engine
from elometer.games.model import Side
from training import store
from training.dataset import Dataset
from training.store import Array, Arrays

SIDES_A_SHARD = 1000
GAMES_A_BAG = 10
UNSEARCHED = -32768


@dataclass
class Searches:
    """The engine's scores for each own move of the sides in `rows`."""

    rows: Array
    offsets: Array
    scores: Array  # a row a move: best score, played score, whether the move was the engine's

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
    """The sides worth the engine's time, best first: whole bags where they calibrate, the rest by weight."""
    dice = np.random.default_rng(seed)
    mismatched = np.abs(data.rating - data.opponent) >= 300
    urgency = data.weight * np.where(data.old, 0.3, 1) * np.where(mismatched, 2, 1) * np.where(data.held_out, 1.5, 1)
    turn = dice.exponential(size=len(data)) / urgency
    cells = [(data.pool[bag[0]], data.rating[bag].mean() // 400) for bag in data.bags]
    for bag, cell in zip(data.bags, cells, strict=True):
        if data.held_out[bag[0]] or dice.random() * cells.count(cell) < 15:
            turn[bag] = dice.random() * 0.05
    return np.argsort(turn, kind="stable")[:count]


def sample_for_curve(data: Dataset, searched: Array, count: int) -> Array:
    """From sides that are fitted on: ten games each of many players, and a third as many single games."""
    usable = searched[~data.held_out[searched] & ~data.old[searched]]
    turn = {row: place for place, row in enumerate(usable.tolist())}
    bags = sorted((bag[:GAMES_A_BAG] for bag in data.bags if all(row in turn for row in bag)), key=lambda b: turn[b[0]])
    rows = [row for bag in bags for row in bag.tolist()][: 3 * count // 4]
    in_bags = {row for bag in bags for row in bag.tolist()}
    return np.array(rows + [row for row in turn if row not in in_bags][: count - len(rows)])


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
