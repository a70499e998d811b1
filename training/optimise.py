"""The loop that both networks are trained by: seeded, and resumable from its last checkpoint."""

from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from elometer.files import whole_file
from training import store
from training.store import Arrays


def optimise(
    network: nn.Module,
    losses: Callable[[np.random.Generator], Iterable[tuple[float, Tensor]]],
    rounds: int,
    rate: float,
    decay: float,
    seed: int,
    checkpoint: Path,
) -> None:
    """`losses` gives one round's batches: how far through the round each is, and its loss."""
    optimiser = torch.optim.AdamW(network.parameters(), rate, betas=(0.9, 0.99), weight_decay=decay, fused=True)
    done = 0
    if checkpoint.exists():
        done, weights, state = torch.load(checkpoint)
        network.load_state_dict(weights)
        optimiser.load_state_dict(state)
    network.train()
    for number in range(done, rounds):
        torch.manual_seed(seed * 100_003 + number)
        seen = []
        for share, loss in losses(np.random.default_rng([seed, number])):
            progress = (number + share) / rounds
            optimiser.param_groups[0]["lr"] = rate * min(0.02 + progress / 0.02, 1, 0.01 + (1 - progress) / 0.7)
            optimiser.zero_grad()
            loss.backward()  # type: ignore[no-untyped-call]
            nn.utils.clip_grad_norm_(network.parameters(), 2.0)
            optimiser.step()
            seen.append(loss.item())
        checkpoint.parent.mkdir(parents=True, exist_ok=True)
        with whole_file(checkpoint) as file:
            torch.save((number + 1, network.state_dict(), optimiser.state_dict()), file)
        store.say(f"{checkpoint.stem}: round {number + 1} of {rounds}, loss {np.mean(seen):.4f}")
    network.eval()


def weights_of(network: nn.Module) -> Arrays:
    return {name: tensor.numpy() for name, tensor in network.state_dict().items()}
