"""The layers that the policy and the networks share. Each row is worked out by itself, whatever comes with it."""

from collections.abc import Mapping
from functools import partial
from itertools import product, starmap
from operator import add
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from elometer.native.functions import aligned, compiled, kernel
from elometer.native.lanes import SHORT, SINGLE, WORD, Lanes, Memory, larger, loop, pair_products, smaller, widest
from elometer.notes import Note

Singles = NDArray[np.float32]
Indices = NDArray[np.int64]
Weights = Mapping[str, Singles]

ROWS, COLUMNS = 4, 16  # of the outputs, which are worked out together
_BLOCK_BITS = COLUMNS.bit_length() - 1
_MOST = 2**15 - 1
_FINEST = 2**13  # steps to a weight of 1; then a sum may be eight times a layer's reach before it overflows


def require(weights: Weights, **shapes: tuple[int, int]) -> None:
    """Compiled code checks no bounds, so weights of another shape must never reach it."""
    for name, shape in shapes.items():
        if (found := weights[f"{name}.weight"].shape) != shape:
            raise ValueError(Note("strength.wrong-layer", name=name, found=found, shape=shape))


class Layer(NamedTuple):
    """A linear layer in 16-bit whole numbers, which multiply twice as fast as floats and add up exactly."""

    weights: NDArray[np.int16]  # by block of `COLUMNS` outputs and by pair of inputs
    bias: Singles
    steps: float  # to an input of 1
    unit: float  # what a sum of 1 stands for
    inputs: int
    outputs: int

    @classmethod
    def of(cls, weights: Weights, name: str, reach: float = 32) -> "Layer":
        """Inputs are held within `reach`, which is several times the largest that real games give."""
        weight = weights[f"{name}.weight"]
        (outputs, inputs), fineness = weight.shape, min(_FINEST, _MOST / (float(abs(weight).max()) + 1e-9))
        if inputs < COLUMNS:
            raise ValueError(Note("strength.wrong-layer", name=name, found=weight.shape, shape=(outputs, COLUMNS)))
        whole = np.zeros((outputs + -outputs % COLUMNS, inputs + inputs % 2), np.int16)
        bias, steps = np.zeros(len(whole), np.float32), (_MOST + 1) / reach
        whole[:outputs, :inputs], bias[:outputs] = np.rint(weight * fineness), weights.get(f"{name}.bias", 0)
        order = whole.reshape(-1, COLUMNS, whole.shape[1] // 2, 2).swapaxes(1, 2)
        blocks = aligned(order.shape, np.int16, order).reshape(len(order), -1, 2 * COLUMNS)
        return cls(blocks, aligned(bias.shape, np.float32, bias), steps, 1 / steps / fineness, inputs, outputs)

    def __call__(self, rows: Singles, start: Singles | None = None, relu: bool = False) -> Singles:
        """`start` is added in, and is used up. Only the first `outputs` columns count."""
        out = aligned((len(rows), len(self.bias)), np.float32, 0) if start is None else start
        if rows.shape[1] < self.inputs or out.shape != (len(rows), len(self.bias)):
            raise ValueError(f"a layer of {self.inputs} inputs got {rows.shape} and {out.shape}")
        if len(rows):
            _apply(self, rows, out, 0.0 if relu else -np.inf, self.room())
        return out

    def room(self) -> NDArray[np.int16]:
        return aligned((ROWS, self.inputs + -self.inputs % 32), np.int16, 0)


@compiled
def _apply(layer: Layer, rows: Singles, out: Singles, floor: float, room: NDArray[np.int16]) -> None:
    add_layer(layer, rows, len(rows), out, floor, room)


class _Layer(NamedTuple):
    weights: Memory
    bias: Memory
    steps: Lanes
    unit: Lanes
    inputs: Lanes


@kernel
def add_layer(layer: _Layer, rows: Memory, size: Lanes, out: Memory, floor: Lanes, room: Memory) -> None:
    """Adds the layer's outputs for the first `size` rows to `out`, and raises the sums to `floor`."""
    lanes, width = widest(WORD), layer.bias.shape[0]

    def some_rows(first: Lanes) -> None:
        places = [smaller(first + row, size - 1) for row in range(ROWS)]  # the last may be done again, as may a column

        def to_whole_numbers(at: Lanes) -> None:
            at = smaller(at, layer.inputs - COLUMNS)
            for row, place in enumerate(places):
                steps = (rows.load((place, at), COLUMNS) * layer.steps).instruction("rint").to(WORD)
                room.store((row, at), larger(smaller(steps, _MOST), -_MOST - 1).to(SHORT))

        def some_columns(at: Lanes) -> None:
            columns = (at, smaller(at + lanes, width - lanes))
            blocks = [(column >> _BLOCK_BITS, 2 * (column & COLUMNS - 1)) for column in columns]

            def add_pair(pair: Lanes, *sums: Lanes) -> list[Lanes]:
                weights = [layer.weights.load((block, pair, within), 2 * lanes) for block, within in blocks]
                inputs = [room.load((row, 2 * pair), 1, WORD).spread(lanes).bits_as(SHORT) for row in range(ROWS)]
                return list(map(add, sums, starmap(pair_products, product(inputs, weights))))

            cells = list(product(places, columns))
            sums = loop(0, layer.weights.shape[1], 1, add_pair, *[at.constant(0, WORD, lanes)] * len(cells))
            starts = [out.load(cell, lanes) + layer.bias.load(cell[1:], lanes) for cell in cells]
            for cell, start, total in zip(cells, starts, sums, strict=True):
                out.store(cell, larger(start + total.to(SINGLE) * layer.unit, floor))

        loop(0, layer.inputs, COLUMNS, to_whole_numbers)
        loop(0, width, 2 * lanes, some_columns)

    loop(0, size, ROWS, some_rows)


def sum_of_rows(table: Singles, places: Indices, starts: Indices) -> Singles:
    """For each run of `places` from one of `starts` to the next, the sum of those rows of the table.

    The table's width is a multiple of `COLUMNS`.
    """
    out = aligned((len(starts) - 1, table.shape[1]), np.float32)
    _sum_of_rows(table, places.ravel(), starts, out)
    return out


def looked_up(table: Singles, places: Indices) -> Singles:
    """For each row of `places`, the sum of those rows of the table."""
    return sum_of_rows(table, places, np.arange(0, places.size + 1, places.shape[1]))


@compiled
def _sum_of_rows(table: Singles, places: Indices, starts: Indices, out: Singles) -> None:
    _add_up(table, places, starts, out)


@kernel
def _add_up(table: Memory, places: Memory, starts: Memory, out: Memory) -> None:
    def some_columns(row: Lanes, at: Lanes) -> None:
        def add_row(place: Lanes, total: Lanes) -> list[Lanes]:
            return [total + table.load((places.load((place,)), at), COLUMNS)]

        first, end = starts.load((row,)), starts.load((row + 1,))
        out.store((row, at), *loop(first, end, 1, add_row, at.constant(0, SINGLE, COLUMNS)))

    loop(0, out.shape[0], 1, lambda row: loop(0, table.shape[1], COLUMNS, partial(some_columns, row)))
