"""Trains the policy: which legal move a player of a given level chooses.

`elometer.strength.model.policy` runs the same network without PyTorch.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from elometer.strength.model import candidates, traits
from elometer.strength.model.candidates import Candidates
from elometer.strength.model.policy import BOARD, NARROW, WIDE, facts_of
from training.dataset import Dataset
from training.optimise import optimise, weights_of
from training.store import Array, Arrays

SIDES_A_ROUND = 10_000
BATCH = 384


class Policy(nn.Module):
    """A move's logit is a + b·level + c·level², with a, b and c read from the move and the position."""

    def __init__(self) -> None:
        super().__init__()
        self.tokens = nn.EmbeddingBag(candidates.TOKENS, BOARD, mode="sum")
        self.facts = nn.Linear(traits.POSITION_WIDTH, BOARD)
        self.board = nn.Linear(BOARD, BOARD)
        self.context = nn.Linear(BOARD, WIDE + NARROW)
        self.origin = nn.Embedding(candidates.PIECE_SQUARES, WIDE)
        self.target = nn.Embedding(candidates.PIECE_SQUARES, WIDE)
        self.key = nn.Embedding(candidates.PIECE_SQUARES, NARROW)
        self.wide = nn.Linear(traits.MOVE_WIDTH, WIDE, bias=False)
        self.narrow = nn.Linear(WIDE, NARROW)
        self.out = nn.Linear(NARROW, 3, bias=False)
        self.old_shift = nn.Parameter(torch.zeros(()))
        for table, spread in ((self.tokens, 0.08), (self.origin, 0.1), (self.target, 0.1), (self.key, 0.3)):
            nn.init.normal_(table.weight, std=spread)

    def forward(self, moves: Candidates, pace: Array, level: Tensor) -> Tensor:
        """The log-probability of each move that was played."""
        facts = facts_of(moves, pace)
        board = torch.relu(self.tokens(torch.from_numpy(moves.tokens)) + self.facts(torch.from_numpy(facts)))
        shift, query = self.context(board + torch.relu(self.board(board))).split([WIDE, NARROW], dim=1)

        owner = torch.from_numpy(np.repeat(np.arange(len(facts)), np.diff(moves.offsets)))
        origin, target = torch.from_numpy(np.ascontiguousarray(moves.squares.T, np.int64))
        wide = shift.index_select(0, owner).addmm_(
            torch.from_numpy(moves.traits).float(), (self.wide.weight / torch.from_numpy(traits.MOVE_SIZES)).T
        )
        wide = wide.add_(self.origin.weight.index_select(0, origin)).add_(self.target.weight.index_select(0, target))
        narrow = self.narrow(wide.relu_()).addcmul_(
            query.index_select(0, owner), self.key.weight.index_select(0, target)
        )
        powers = torch.stack([torch.ones_like(level), level / 2, level * level / 8], dim=1)
        logits = (self.out(narrow.relu_()) * powers.index_select(0, owner)).sum(dim=1).clamp(-40, 40)
        totals = torch.zeros(len(facts)).index_add_(0, owner, logits.exp())
        return torch.sub(logits[torch.from_numpy(moves.played)], totals.log())


def train(data: Dataset, sides: int, seed: int, folder: Path) -> Arrays:
    """`sides` is how many sides it sees in all, drawn by weight."""
    torch.manual_seed(seed)
    network = Policy()
    chance = np.where(data.held_out, 0, data.weight**0.7)
    rounds = -(-sides // SIDES_A_ROUND)

    def losses(dice: np.random.Generator) -> Iterator[tuple[float, Tensor]]:
        rows = dice.choice(len(data), sides // rounds, p=chance / chance.sum())
        parts = [data.positions(row) for row in rows]
        positions, owner = np.concatenate(parts), np.repeat(rows, [len(part) for part in parts])
        order = dice.permutation(len(owner))
        for at in range(0, len(order), BATCH):
            batch = order[at : at + BATCH]
            owners = owner[batch]
            level = torch.from_numpy(data.level[owners]).float() + network.old_shift * torch.from_numpy(
                data.old[owners]
            )
            yield at / len(order), -network(candidates.describe(positions[batch]), data.pace[owners], level).mean()

    optimise(network, losses, rounds, rate=4e-3, decay=0.01, seed=seed, checkpoint=folder / "policy.pt")
    return weights_of(network)
