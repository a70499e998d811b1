"""The loop that the networks are trained by: seeded, and resumable from its last checkpoint."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from elometer.io.files import whole_file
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
    matrices: Sequence[Tensor] = (),
) -> None:
    """`losses` gives one round's batches: how far through the round each is, and its loss.

    The `matrices` are stepped by Muon, which reaches the same error with far fewer games, and the rest by Adam.
    """
    rest = [array for array in network.parameters() if all(array is not matrix for matrix in matrices)]
    optimisers: list[torch.optim.Optimizer] = [
        torch.optim.AdamW(rest, rate, betas=(0.9, 0.99), weight_decay=decay, fused=True)
    ]
    if matrices:
        optimisers.append(torch.optim.Muon(matrices, rate, weight_decay=decay, adjust_lr_fn="match_rms_adamw"))
    done = 0
    if checkpoint.exists():
        done, weights, states = torch.load(checkpoint)
        network.load_state_dict(weights)
        for optimiser, state in zip(optimisers, states, strict=True):
            optimiser.load_state_dict(state)
    network.train()
    for number in range(done, rounds):
        torch.manual_seed(seed * 100_003 + number)
        seen = []
        for share, loss in losses(np.random.default_rng([seed, number])):
            progress = (number + share) / rounds
            network.zero_grad()
            loss.backward()  # type: ignore[no-untyped-call]
            nn.utils.clip_grad_norm_(network.parameters(), 2.0)
            for optimiser in optimisers:
                optimiser.param_groups[0]["lr"] = rate * min(0.02 + progress / 0.02, 1, 0.01 + (1 - progress) / 0.7)
                optimiser.step()
            seen.append(loss.item())
        checkpoint.parent.mkdir(parents=True, exist_ok=True)
        with whole_file(checkpoint) as file:
            torch.save((number + 1, network.state_dict(), [each.state_dict() for each in optimisers]), file)
        store.say(f"{checkpoint.stem}: round {number + 1} of {rounds}, loss {np.mean(seen):.4f}")
    network.eval()


def weights_of(network: nn.Module) -> Arrays:
    return {name: tensor.numpy() for name, tensor in network.state_dict().items()}
