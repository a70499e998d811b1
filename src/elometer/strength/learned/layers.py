"""A compiled network layer, for the policy and the networks.

BLAS spends most of its time on matrices this small in copying them, and adds in an order that depends on the
processor. Here every sum runs from the first input to the last, whatever the width of the vectors.
"""

from collections.abc import Mapping
from typing import Any

import numba
import numpy as np
from llvmlite import ir  # type: ignore[import-untyped]
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from elometer.games.bitboards import compiled

Singles = NDArray[np.float32]
Weights = Mapping[str, Singles]
RELU, LINEAR = np.float32(0), np.float32(-np.inf)  # the least that an output may be

_COLUMNS = 32  # the outputs that are worked out together
_CACHE_LINE = 64


def layer(weight: Singles, bias: Singles | None = None) -> Singles:
    """For `dense`: a row for each input and a last one for the bias, padded with outputs that are always zero."""
    rows = np.vstack([weight.T, np.zeros(len(weight), np.float32) if bias is None else bias])
    return aligned(np.pad(rows, ((0, 0), (0, -len(weight) % _COLUMNS))))


def require(weights: Weights, **shapes: tuple[int, int]) -> None:
    """Compiled code checks no bounds, so weights of another shape must never reach it."""
    for name, shape in shapes.items():
        if (found := weights[f"{name}.weight"].shape) != shape:
            raise ValueError(f"the layer {name!r} is {found}, not {shape}")


def named(weights: Weights, name: str) -> Singles:
    return layer(weights[f"{name}.weight"], weights.get(f"{name}.bias"))


def aligned(values: Singles) -> Singles:
    """A copy that starts on a cache line, so that no vector load spans two."""
    room = np.empty(4 * values.size + _CACHE_LINE, np.uint8)
    copy: Singles = np.ndarray(values.shape, np.float32, room, -room.ctypes.data % _CACHE_LINE)
    copy[...] = values
    return copy


@compiled
def zeros(rows: int, columns: int) -> Singles:
    return np.zeros((rows, columns), np.float32)


@compiled
def dense(inputs: Singles, weights: Singles, outputs: Singles, least: np.float32) -> None:
    """Adds a `layer` of each row's first inputs to `outputs`, which is as wide as the layer and at least as long."""
    for column in range(0, weights.shape[1], _COLUMNS):
        row = 0
        while row < len(inputs):
            row += _tile(inputs, weights, outputs, least, row, column)


@intrinsic  # type: ignore[untyped-decorator]
def _tile(_context: Any, inputs: Any, weights: Any, outputs: Any, least: Any, row: Any, column: Any) -> Any:
    """Does as many rows as the registers hold sums for, and gives their number.

    The vector instructions are spelled out, as the compiler would keep the sums in memory.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        given, table, found = (context.make_array(signature.args[i])(context, builder, arguments[i]) for i in range(3))
        lowest, first_row, first_column = arguments[3:]
        number, vector = first_row.type, ir.VectorType(ir.FloatType(), _COLUMNS)
        multiply_add = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(vector, [vector] * 3), f"llvm.fmuladd.v{_COLUMNS}f32"
        )

        def place(array: Any, down: Any, across: Any) -> Any:
            width = builder.extract_value(array.shape, 1)
            return builder.gep(array.data, [builder.add(builder.mul(down, width), across)])

        def cells(array: Any, down: Any) -> Any:
            return builder.bitcast(place(array, down, first_column), vector.as_pointer())

        def spread(value: Any) -> Any:
            one = builder.insert_element(vector(None), value, ir.IntType(32)(0))
            return builder.shuffle_vector(one, one, ir.VectorType(ir.IntType(32), _COLUMNS)(None))

        last, count = (builder.sub(builder.extract_value(array.shape, 0), number(1)) for array in (given, table))
        # Past the end, the last row is worked out again.
        rows = [
            builder.add(first_row, number(i))
            for i in range(6 if "+avx512f" in context.codegen().magic_tuple()[2] else 2)
        ]
        rows = [builder.select(builder.icmp_signed("<", own, last), own, last) for own in rows]
        bias = builder.load(cells(table, count), align=4)
        starts = [builder.fadd(builder.load(cells(found, own), align=4), bias) for own in rows]
        sums = [cgutils.alloca_once_value(builder, start) for start in starts]
        with cgutils.for_range(builder, count) as loop:
            weight = builder.load(cells(table, loop.index), align=4)
            for own, total in zip(rows, sums, strict=True):
                value = spread(builder.load(place(given, own, loop.index)))
                builder.store(builder.call(multiply_add, [value, weight, builder.load(total)]), total)
        floor = spread(lowest)
        for own, total in zip(rows, map(builder.load, sums), strict=True):
            held = builder.select(builder.fcmp_ordered(">", total, floor), total, floor)
            builder.store(held, cells(found, own), align=4)
        return number(len(rows))

    matrix = numba.float32[:, ::1]
    return numba.intp(matrix, matrix, matrix, numba.float32, numba.intp, numba.intp), generate
