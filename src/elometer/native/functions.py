"""The ways to mark a function for compiling, and the call of compiled code from Python.

Compiled code allocates nothing, raises nothing and checks no bounds. It takes whole numbers, floats, contiguous
arrays and tuples of those, writes its results into arrays, and may return a whole number.
"""

import ctypes
import math
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

Function = TypeVar("Function", bound=Callable[..., Any])
Kind = Any  # `int`, `float`, an array's type and dimensions, or a tuple's class and its members' kinds
_LINE = 64  # bytes
_RETURNED = (0, -2)  # Numba's status after a value, and after None

# What is marked, until `building` makes it known to Numba.
CALLED: list[Callable[..., Any]] = []
TRACED: list[tuple[Callable[..., Any], bool]] = []  # each with whether it is a `kernel`


def compiled(function: Function) -> Function:
    """To be called from Python. It is compiled on first use, kept on disk, and run outside the interpreter's lock."""
    entries: dict[Kind, Callable[..., int]] = {}

    @wraps(function)
    def call(*arguments: Any) -> int:
        words: list[float] = []
        kind, result, failure = _flatten(arguments, words), ctypes.c_int64(), ctypes.c_int64()
        if kind not in entries:
            from elometer.native.keeping import address

            kinds = [ctypes.c_double if isinstance(word, float) else ctypes.c_int64 for word in words]
            signature = ctypes.CFUNCTYPE(ctypes.c_int32, *[ctypes.POINTER(ctypes.c_int64)] * 2, *kinds)
            entries[kind] = signature(address(function, kind, len(words) + 2))
        if entries[kind](result, failure, *words) not in _RETURNED:
            raise RuntimeError(f"{function.__name__} failed in compiled code")
        return result.value

    return cast(Function, call)


def subroutine(function: Function) -> Function:
    """To be called from compiled code."""
    CALLED.append(function)
    return function


def traced(function: Callable[..., Any]) -> Callable[..., Any]:
    """To be called from compiled code. It runs once, while compiling, on the stand-ins of `lanes`.

    What it does with those is the machine code. It returns nothing, a whole number or a tuple of those, as annotated.
    For code without branches this also compiles many times faster than a `subroutine`.
    """
    TRACED.append((function, False))
    return function


def kernel(function: Callable[..., None]) -> Callable[..., None]:
    """A long `traced` function. It is called, not copied in."""
    TRACED.append((function, True))
    return function


def aligned(shape: tuple[int, ...], dtype: Any, fill: Any = None) -> NDArray[Any]:
    """An array that starts on a line of the processor's cache. Lanes that lie across two take twice as long."""
    room = np.empty(math.prod(shape) * np.dtype(dtype).itemsize + _LINE, np.uint8)
    array = np.ndarray(shape, dtype, room, -room.ctypes.data % _LINE)
    if fill is not None:
        array[...] = fill
    return array


def _flatten(value: Any, words: list[float]) -> Kind:
    """By Numba's calling convention, in which an array starts with two owners. These have none."""
    if isinstance(value, np.ndarray):
        if not value.flags.c_contiguous:
            raise TypeError("compiled code takes contiguous arrays")
        words += 0, 0, value.size, value.itemsize, value.ctypes.data, *value.shape, *value.strides
        return value.dtype, value.ndim
    if isinstance(value, tuple):
        return type(value), tuple([_flatten(member, words) for member in value])
    words.append(value)
    return float if isinstance(value, float) else int
