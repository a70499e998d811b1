"""The compiled layers against NumPy."""

import numpy as np
import pytest

from elometer.strength.model import layers
from elometer.strength.model.layers import Layer
from elometer.strength.model.reference import linear

DICE = np.random.default_rng(0)


def example(rows, inputs, outputs):
    weights = {"a.weight": DICE.normal(size=(outputs, inputs)) / 4, "a.bias": DICE.normal(size=outputs)}
    return weights, DICE.normal(size=(rows, inputs)).astype(np.float32)


@pytest.mark.parametrize("shape", [(1, 16, 1), (3, 17, 16), (4, 171, 24), (9, 64, 128), (0, 20, 5)])
def test_a_layer_of_any_shape_is_the_linear_one(shape):
    weights, rows = example(*shape)
    layer, expected = Layer.of(weights, "a"), linear(weights, "a", rows)
    assert layer(rows)[:, : shape[2]] == pytest.approx(expected, abs=5e-3)
    start = np.ones((len(rows), len(layer.bias)), np.float32)
    assert layer(rows, start, relu=True)[:, : shape[2]] == pytest.approx(np.maximum(expected + 1, 0), abs=5e-3)


def test_an_input_beyond_the_reach_is_held_to_it():
    weights, rows = example(2, 16, 16)
    rows[0, 0], rows[1, 1] = 500, -500
    assert Layer.of(weights, "a", 32)(rows) == pytest.approx(linear(weights, "a", rows.clip(-32, 32)), abs=1e-2)


def test_arrays_that_do_not_fit_never_reach_compiled_code():
    weights, rows = example(2, 32, 16)
    with pytest.raises(ValueError, match="32 inputs"):
        Layer.of(weights, "a")(rows[:, :20].copy())
    with pytest.raises(TypeError, match="contiguous"):
        Layer.of(weights, "a")(np.asfortranarray(rows))


def test_rows_are_added_up_by_runs_of_which_some_are_empty():
    table = DICE.normal(size=(5, 32)).astype(np.float32)
    found = layers.sum_of_rows(table, np.array([4, 0, 0, 2]), np.array([0, 0, 3, 4]))
    assert found == pytest.approx(np.array([0 * table[0], table[4] + 2 * table[0], table[2]]), abs=1e-6)
