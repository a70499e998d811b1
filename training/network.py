"""Trains the network that reads one side of a game and gives a likelihood for the player's level.

The loss is that of the posterior under the sample's own prior, context by context. So the network gains nothing
by learning who plays which pool or time control, and its outputs can be multiplied over games.
`elometer.strength.model.network` runs the same network without PyTorch.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from scipy.ndimage import gaussian_filter1d
from torch import Tensor, nn

from elometer.strength.model.candidates import PIECE_SQUARES
from elometer.strength.model.inputs import CONTEXT_WIDTH, POOL_MARKS, TRAIT_SIZES
from elometer.strength.model.network import INPUT_WIDTH, LOG_PRECISIONS
from training.dataset import Dataset, mismatch_weight
from training.features import Features, MaskedSides, beginners_on_board
from training.optimise import optimise
from training.store import Array

SIDES_A_ROUND = 100_000
BATCH = 384
GRID = np.arange(-4.6, 4.6, 0.1)
_BEGINNERS_SHARE = 0.012


@dataclass(frozen=True)
class Settings:
    sides: int = 2_500_000  # seen in all
    wide: int = 128
    narrow: int = 64
    memory: int = 24  # what a move passes on to its neighbours
    rate: float = 1e-2
    decay: float = 0.08
    dropout: float = 0.12  # the share of moves hidden at random
    summary_dropout: float = 0.05


class Network(nn.Module):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        wide, narrow = settings.wide, settings.narrow
        self.settings = settings
        self.move = nn.Linear(INPUT_WIDTH, wide)
        self.context = nn.Linear(CONTEXT_WIDTH, wide, bias=False)
        self.squares = nn.Embedding(2 * PIECE_SQUARES, wide)
        self.memory = nn.Linear(wide, settings.memory)
        self.neighbours = nn.Linear(2 * settings.memory, narrow, bias=False)
        self.narrow = nn.Linear(wide, narrow)
        self.whole = nn.Linear(4 * narrow + CONTEXT_WIDTH + 2, 96)
        self.whole_out = nn.Linear(96, 4)
        self.phase = nn.Linear(2 * narrow + CONTEXT_WIDTH + 4, 48)
        self.phase_out = nn.Linear(48, 2)
        nn.init.normal_(self.squares.weight, std=0.03)

    def forward(self, features: Features, shown: MaskedSides) -> tuple[Tensor, Tensor, Tensor]:
        """For each side, the whole game's outputs, each phase's, and a summary of the game."""
        lengths, places, book, clock, context, ending = map(torch.from_numpy, features.batch(shown))
        traits, squares, phase, choice = (torch.from_numpy(array).index_select(0, places) for array in features.moves)
        size, owner = len(shown), torch.repeat_interleave(lengths)
        origin, target = squares.long().T
        shift = self.context(context).index_select(0, owner).add_(self.squares.weight.index_select(0, origin))
        shift = shift.add_(self.squares.weight.index_select(0, target + PIECE_SQUARES))
        with torch.autocast("cpu", torch.bfloat16, enabled=self.training):
            wide = self.move(
                torch.cat([traits / torch.from_numpy(TRAIT_SIZES), choice.float(), clock, book.float()], dim=1)
            )
            wide = wide.add_(shift.to(wide.dtype)).relu_()
            memory, same = self.memory(wide), (owner[1:] == owner[:-1])[:, None]
            before = nn.functional.pad(memory[:-1] * same, (0, 0, 1, 0))
            after = nn.functional.pad(memory[1:] * same, (0, 0, 0, 1))
            narrow = (self.narrow(wide) + self.neighbours(torch.cat([before, after], dim=1))).relu_()
        kept = nn.functional.dropout(torch.ones(len(owner), 1), self.settings.dropout, self.training)
        cell = owner * 3 + phase
        sums = torch.zeros(size * 3, narrow.shape[1]).index_add_(0, cell, narrow * kept).view(size, 3, -1)
        counts = torch.zeros(size * 3, 1).index_add_(0, cell, kept).view(size, 3, 1)

        mean = sums.sum(dim=1) / (counts.sum(dim=1) + 2)
        pooled = torch.cat([sums.flatten(1) / 12, 2 * mean], dim=1)
        pooled = nn.functional.dropout(pooled, self.settings.summary_dropout, self.training)
        hidden = self.whole(torch.cat([pooled, context, ending], dim=1)).relu()
        marks = [torch.eye(3).expand(size, 3, 3), counts.log1p() / 2, context[:, None].expand(-1, 3, -1)]
        phases = self.phase_out(self.phase(torch.cat([sums / 12, 2 * sums / (counts + 2), *marks], dim=2)).relu())
        return self.whole_out(hidden), phases, torch.cat([hidden, pooled], dim=1)


def train(features: Features, settings: Settings, seed: int, checkpoint: Path) -> Network:
    torch.manual_seed(seed)
    data, network = features.data, Network(settings)
    rounds = -(-settings.sides // SIDES_A_ROUND)
    others = np.column_stack([((data.rating - data.opponent) / 400).clip(-1.5, 1.5), data.pace / 2])
    grid, beginners = torch.from_numpy(GRID).float(), beginners_on_board(data, ~data.held_out)

    def losses(dice: np.random.Generator) -> Iterator[tuple[float, Tensor]]:
        shown = _draw(data, beginners, settings.sides // rounds, dice)
        priors, group = _priors(features, shown)
        for at in range(0, len(shown), BATCH):
            batch = shown[at : at + BATCH]
            whole, phases, _ = network(features, batch)
            outputs = torch.cat([whole[:, None, :2], phases], dim=1)
            centre, precision = 2 * outputs[..., :1], outputs[..., 1:].clamp(*LOG_PRECISIONS).exp()
            truth = torch.from_numpy(batch.level).float()[:, None, None]
            evidence = torch.logsumexp(
                priors[group[at : at + BATCH], None] - precision * (grid - centre) ** 2 / 2, dim=2
            )
            surprise = (precision * (truth - centre) ** 2 / 2)[..., 0] + evidence
            lead, pace = ((whole[:, 2:] - torch.from_numpy(others[batch.rows]).float()) ** 2).T
            yield at / len(shown), (surprise[:, 0] + 0.1 * surprise[:, 1:].sum(dim=1) + 0.5 * lead + 0.15 * pace).mean()

    layers = (network.move, network.memory, network.neighbours, network.narrow, network.whole, network.phase)
    optimise(
        network, losses, rounds, settings.rate, settings.decay, seed, checkpoint, [layer.weight for layer in layers]
    )
    return network


def outputs(network: Network, features: Features, shown: MaskedSides) -> list[Array]:
    """The network's three results for these sides."""
    with torch.no_grad():
        batches = [network(features, shown[at : at + BATCH]) for at in range(0, len(shown), BATCH)]
    return [torch.cat(parts).numpy() for parts in zip(*batches, strict=True)]


def _draw(data: Dataset, beginners: MaskedSides, size: int, dice: np.random.Generator) -> MaskedSides:
    """The pool, the time control and the clocks are hidden at random, alone and together, and some games are cut."""
    has_clocks = ~np.isnan(data.corpus["clocks"][data.offsets[data.game] + 2])
    weight = (
        np.minimum(data.weight * mismatch_weight(data.rating - data.opponent) * (1 + has_clocks), 6) * ~data.held_out
    )
    few = round(size * _BEGINNERS_SHARE) * bool(len(beginners))
    parts = [MaskedSides.plain(data, dice.choice(len(data), size - few, p=weight / weight.sum()))]
    if few:
        chances = data.weight[beginners.rows]
        parts.append(beginners[dice.choice(len(chances), few, p=chances / chances.sum())])
    placed = (dice.random(size) < 0.9) | (np.arange(size) >= size - few)
    shown = MaskedSides.join(parts).but(
        placed=placed,
        control=dice.random(size) < np.where(placed, 0.96, 0.5),
        clocks=dice.random(size) < 0.85,
        whole_seconds=dice.random(size) < 0.4,
        moves=np.where(dice.random(size) < 0.12, dice.integers(6, 45, size), 10_000),
    )
    return shown[dice.permutation(size)]


def _priors(features: Features, shown: MaskedSides) -> tuple[Tensor, Array]:
    """The log-prior of each context that the network can tell apart, and each side's context."""
    context = features.batch(shown.but(moves=3)).context
    marks, (old, pace, increment, control, has_clock) = np.split(context.T, [POOL_MARKS.shape[1]])
    cell = np.rint((shown.level - GRID[0]) / 0.1).astype(int).clip(0, len(GRID) - 1)
    pool = (1 + marks.argmax(axis=0)) * marks.any(axis=0)
    timing = control * (np.rint(8 * pace) * 8 + np.rint(4 * increment) + 500)
    prior, group = np.full((1, len(GRID)), 1 / len(GRID)), np.zeros(len(shown), int)
    for finer, borrowed in ((2 * pool + old, 2), (has_clock, 100), (timing, 100)):
        keys, group = np.unique(group * 1000 + finer.astype(int), return_inverse=True)
        counts = np.zeros((len(keys), len(GRID)))
        np.add.at(counts, (group, cell), 1)
        counts = gaussian_filter1d(counts, 1.0, axis=1) + borrowed * prior[keys // 1000]
        prior = counts / counts.sum(axis=1, keepdims=True)
    return torch.from_numpy(np.log(prior)).float(), group
