"""Trains the network that reads one side of a game and gives a likelihood for the player's level.

The loss is that of the posterior under the sample's own prior, context by context. So the network gains nothing
by learning who plays which pool or time control, and its outputs can be multiplied over games.
`elometer.strength.learned.network` runs the same network without PyTorch.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from scipy.ndimage import gaussian_filter1d
from torch import Tensor, nn

from elometer.ratings.scales import POOLS
from elometer.strength import levels
from elometer.strength.learned import inputs, policy
from elometer.strength.learned.candidates import PIECE_SQUARES
from elometer.strength.learned.network import CONTEXT_WIDTH, LOG_PRECISIONS, POOL_MARKS
from training.dataset import Dataset, mismatch_weight
from training.features import Features
from training.optimise import optimise
from training.store import Array

SIDES_A_ROUND = 100_000
BATCH = 192
GRID = np.arange(-4.6, 4.6, 0.1)
MOVE_WIDTH = inputs.TRAIT_WIDTH + policy.WIDTH + inputs.CLOCK_WIDTH + inputs.ENGINE_WIDTH
_USUAL_PACE = np.array([levels.pace(None, pool) for pool in POOLS])


@dataclass(frozen=True)
class Settings:
    sides: int = 2_000_000  # seen in all
    wide: int = 128
    narrow: int = 64
    memory: int = 24  # what a move passes on to its neighbours
    rate: float = 3e-3
    decay: float = 0.25
    dropout: float = 0.12  # the share of moves hidden at random
    summary_dropout: float = 0.05
    engine_share: float = 0.18


@dataclass(frozen=True)
class Shown:
    """Sides, and what the network is shown of each."""

    rows: Array
    clocks: Array
    control: Array
    engine: Array

    def __getitem__(self, part: slice) -> "Shown":
        return Shown(self.rows[part], self.clocks[part], self.control[part], self.engine[part])


class Network(nn.Module):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        wide, narrow = settings.wide, settings.narrow
        self.settings = settings
        self.move = nn.Linear(MOVE_WIDTH, wide)
        self.context = nn.Linear(CONTEXT_WIDTH, wide, bias=False)
        self.squares = nn.Embedding(2 * PIECE_SQUARES, wide)
        self.memory = nn.Linear(wide, settings.memory)
        self.neighbours = nn.Linear(2 * settings.memory, narrow, bias=False)
        self.narrow = nn.Linear(wide, narrow)
        self.whole = nn.Linear(4 * narrow + CONTEXT_WIDTH + 4, 96)
        self.whole_out = nn.Linear(96, 3)  # level, log precision, and the gap to the opponent
        self.phase = nn.Linear(2 * narrow + CONTEXT_WIDTH + 4, 48)
        self.phase_out = nn.Linear(48, 2)
        nn.init.normal_(self.squares.weight, std=0.03)

    def forward(self, data: Dataset, features: Features, shown: Shown) -> tuple[Tensor, Tensor, Tensor]:
        """For each side, the whole game's outputs, each phase's, and a summary of the game."""
        arrays, rows, size = features.arrays, shown.rows, len(shown.rows)
        places, lengths = torch.from_numpy(features.moves_of(rows)), arrays["lengths"][rows]
        owner = torch.from_numpy(np.repeat(np.arange(size), lengths))

        def take(name: str) -> Tensor:
            return torch.from_numpy(arrays[name]).index_select(0, places)

        def masked(name: str, visible: Array) -> Tensor:
            return take(name).float() * torch.from_numpy(visible)[owner, None]

        game, pool = arrays["game"][rows], data.pool[rows]
        unknown = np.column_stack([_USUAL_PACE[pool] / 2, np.zeros((size, 2))])
        control = np.where(shown.control[:, None], game[:, :3], unknown)
        context = torch.from_numpy(np.column_stack([POOL_MARKS[pool], data.old[rows], control])).float()
        clock = masked("clock", shown.clocks)
        moves = [
            take("traits") / torch.from_numpy(inputs.TRAIT_SIZES),
            take("choice").float(),
        ]
        wide = self.move(torch.cat([*moves, clock, masked("engine", shown.engine)], dim=1))
        origin, target = take("squares").long().T
        wide = wide.add_(self.context(context).index_select(0, owner))
        wide = wide.add_(self.squares.weight.index_select(0, origin))
        wide = wide.add_(self.squares.weight.index_select(0, target + PIECE_SQUARES)).relu_()
        narrow = self.narrow(wide)
        memory, same = self.memory(wide), (owner[1:] == owner[:-1])[:, None]
        before = nn.functional.pad(memory[:-1] * same, (0, 0, 1, 0))
        after = nn.functional.pad(memory[1:] * same, (0, 0, 0, 1))
        narrow = narrow + self.neighbours(torch.cat([before, after], dim=1))
        kept = nn.functional.dropout(torch.ones(len(owner), 1), self.settings.dropout, self.training)
        cell = owner * 3 + take("phase")
        sums = torch.zeros(size * 3, narrow.shape[1]).index_add_(0, cell, narrow.relu_() * kept).view(size, 3, -1)
        counts = torch.zeros(size * 3, 1).index_add_(0, cell, kept).view(size, 3, 1)

        has_clock = torch.zeros(size).index_add_(0, owner, clock[:, 0]) > 0
        facts = torch.from_numpy(np.column_stack([game[:, 3:], has_clock, shown.engine])).float()
        mean = sums.sum(dim=1) / (counts.sum(dim=1) + 2)
        pooled = torch.cat([sums.flatten(1) / 12, 2 * mean], dim=1)
        pooled = nn.functional.dropout(pooled, self.settings.summary_dropout, self.training)
        hidden = self.whole(torch.cat([pooled, context, facts], dim=1)).relu()
        marks = [torch.eye(3).expand(size, 3, 3), counts.log1p() / 2, context[:, None].expand(-1, 3, -1)]
        phases = self.phase_out(self.phase(torch.cat([sums / 12, 2 * sums / (counts + 2), *marks], dim=2)).relu())
        return self.whole_out(hidden), phases, torch.cat([hidden, pooled], dim=1)


def train(data: Dataset, features: Features, settings: Settings, seed: int, checkpoint: Path) -> Network:
    torch.manual_seed(seed)
    network = Network(settings)
    rounds = -(-settings.sides // SIDES_A_ROUND)
    gap = (data.rating - data.opponent) / 400
    grid = torch.from_numpy(GRID).float()

    def losses(dice: np.random.Generator) -> Iterator[tuple[float, Tensor]]:
        shown = _draw(data, features, settings, settings.sides // rounds, dice)
        priors, group = _priors(data, features, shown)
        for at in range(0, len(shown.rows), BATCH):
            batch = shown[at : at + BATCH]
            whole, phases, _ = network(data, features, batch)
            outputs = torch.cat([whole[:, None, :2], phases], dim=1)
            centre, precision = 2 * outputs[..., :1], outputs[..., 1:].clamp(*LOG_PRECISIONS).exp()
            truth = torch.from_numpy(data.level[batch.rows]).float()[:, None, None]
            evidence = torch.logsumexp(
                priors[group[at : at + BATCH], None] - precision * (grid - centre) ** 2 / 2, dim=2
            )
            surprise = (precision * (truth - centre) ** 2 / 2)[..., 0] + evidence
            gap_error = whole[:, 2] - torch.from_numpy(gap[batch.rows].clip(-1.5, 1.5)).float()
            yield at / len(shown.rows), (surprise[:, 0] + 0.15 * surprise[:, 1:].sum(dim=1) + 0.5 * gap_error**2).mean()

    optimise(network, losses, rounds, settings.rate, settings.decay, seed, checkpoint)
    return network


def outputs(network: Network, data: Dataset, features: Features, rows: Array, engine: bool) -> list[Array]:
    """The network's three results for these sides, with nothing hidden but perhaps the engine."""
    everything = np.ones(len(rows), bool)
    shown = Shown(rows, everything, everything, everything & engine)
    with torch.no_grad():
        batches = [network(data, features, shown[at : at + 250]) for at in range(0, len(rows), 250)]
    return [torch.cat(parts).numpy() for parts in zip(*batches, strict=True)]


def _draw(data: Dataset, features: Features, settings: Settings, size: int, dice: np.random.Generator) -> Shown:
    weight = np.where(data.unseen, 0, np.minimum(data.weight * mismatch_weight(data.rating - data.opponent), 6))
    engine = dice.random(size) < settings.engine_share
    # The searched sides were themselves drawn by weight.
    searched = features.searched * weight**0.3
    rows = np.where(engine, *(dice.choice(len(data), size, p=p / p.sum()) for p in (searched, weight)))
    return Shown(rows, dice.random(size) > 0.2, dice.random(size) > 0.1, engine)


def _priors(data: Dataset, features: Features, shown: Shown) -> tuple[Tensor, Array]:
    """The log-prior of each context that the network can tell apart, and each side's context."""
    rows = shown.rows
    cell = np.rint((data.level[rows] - GRID[0]) / 0.1).astype(int).clip(0, len(GRID) - 1)
    has_clock = shown.clocks & (features.arrays["clock"][features.offsets[rows] + 2, 0] > 0)
    control = np.rint(features.arrays["game"][rows, :2] * [8, 4]) * shown.control[:, None]
    prior, group = np.full((1, len(GRID)), 1 / len(GRID)), np.zeros(len(rows), int)
    finer = [(data.pool[rows], data.old[rows]), (has_clock, shown.engine), (shown.control, *control.T)]
    for columns, borrowed in zip(finer, (2, 100, 100), strict=True):
        keys, group = np.unique(np.column_stack([group, *columns]), axis=0, return_inverse=True)
        counts = np.zeros((len(keys), len(GRID)))
        np.add.at(counts, (group, cell), 1)
        counts = gaussian_filter1d(counts, 1.0, axis=1) + borrowed * prior[keys[:, 0].astype(int)]
        prior = counts / counts.sum(axis=1, keepdims=True)
    return torch.from_numpy(np.log(prior)).float(), group
