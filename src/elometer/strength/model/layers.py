"""What the policy and the networks share. BLAS does their products, and compiled loops what comes between."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

Singles = NDArray[np.float32]
Weights = Mapping[str, Singles]
ZERO = np.float32(0)


def require(weights: Weights, **shapes: tuple[int, int]) -> None:
    """Compiled code checks no bounds, so weights of another shape must never reach it."""
    for name, shape in shapes.items():
        if (found := weights[f"{name}.weight"].shape) != shape:
            raise ValueError(f"the layer {name!r} is {found}, not {shape}")


def linear(weights: Weights, name: str, inputs: Singles) -> Singles:
    outputs = product(weights, name, inputs)
    outputs += weights[f"{name}.bias"]
    return outputs


def product(weights: Weights, name: str, inputs: Singles) -> Singles:
    """A layer without its bias. The weights may be those of several networks, stacked."""
    return inputs @ weights[f"{name}.weight"].mT


def relu(values: Singles) -> Singles:
    return np.maximum(values, ZERO, out=values)
