"""What the policy and the networks share."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from elometer.notes import Note

Singles = NDArray[np.float32]
Weights = Mapping[str, Singles]


def require(weights: Weights, **shapes: tuple[int, int]) -> None:
    """Compiled code checks no bounds, so weights of another shape must never reach it."""
    for name, shape in shapes.items():
        if (found := weights[f"{name}.weight"].shape) != shape:
            raise ValueError(Note("strength.wrong-layer", name=name, found=found, shape=shape))


def linear(weights: Weights, name: str, inputs: Singles) -> Singles:
    """The weights may be those of several networks, stacked."""
    outputs = inputs @ weights[f"{name}.weight"].mT
    if (bias := weights.get(f"{name}.bias")) is not None:
        outputs += bias
    return outputs


def relu(values: Singles) -> Singles:
    return np.maximum(values, np.zeros(values.shape, np.float32), out=values)  # twice as quick as with a plain 0
