"""Every side's network inputs, made by the very code that the product runs."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from elometer.games.model import Side
from elometer.strength.engines import Factors
from elometer.strength.learned.inputs import ENGINE_WIDTH, Inputs, engine_inputs, inputs_of
from training import store
from training.dataset import Dataset
from training.searches import Searches
from training.store import Array, Arrays

SIDES_A_SHARD = 10_000


@dataclass
class Features:
    """The fields of `Inputs` for all sides, end to end, with the engine's where a side was searched."""

    arrays: Arrays
    offsets: Array
    searched: Array

    @classmethod
    def of(cls, arrays: Arrays, searches: Searches) -> "Features":
        offsets = store.starts(arrays["lengths"])
        arrays["engine"] = np.zeros((offsets[-1], ENGINE_WIDTH), np.float16)
        for place, row in enumerate(searches.rows):
            own = engine_inputs(searches.losses(place), arrays["lengths"][row], Factors())
            arrays["engine"][offsets[row] : offsets[row + 1]] = own
        return cls(arrays, offsets, np.isin(np.arange(len(offsets) - 1), searches.rows))

    def moves_of(self, rows: Array) -> Array:
        """The places of these sides' moves."""
        lengths = self.arrays["lengths"][rows]
        return np.asarray(
            np.repeat(self.offsets[rows] - store.starts(lengths)[:-1], lengths) + np.arange(lengths.sum())
        )

    def inputs(self, row: int) -> tuple[Inputs, Array]:
        """One side's inputs, and its engine inputs."""
        span = slice(self.offsets[row], self.offsets[row + 1])
        own = Inputs(*(self.arrays[name][row if name == "game" else span] for name in Inputs._fields))
        return own, self.arrays["engine"][span]


def build(data: Dataset, policy: Arrays, folder: Path, jobs: int) -> Arrays:
    batches = (range(at, min(at + SIDES_A_SHARD, len(data))) for at in range(0, len(data), SIDES_A_SHARD))
    tasks = ((policy, [data.side(row) for row in batch]) for batch in batches)
    return store.join(map(store.load, store.shards(folder / "features", _describe, tasks, jobs)))


def _describe(task: tuple[Arrays, list[Side]]) -> Arrays:
    policy, sides = task
    with threadpool_limits(1):
        found = [inputs_of(side, policy) for side in sides]
    arrays = {name: np.concatenate([getattr(inputs, name) for inputs in found]) for name in Inputs._fields}
    return {
        **arrays,
        "game": arrays["game"].reshape(len(sides), -1),
        "lengths": np.array([len(i.phase) for i in found]),
    }
