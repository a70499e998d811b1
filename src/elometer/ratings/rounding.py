"""Exact numbers. Python's `round` sends halves to the even neighbour, and floats miss exact halves."""

import math
from fractions import Fraction

from elometer.options.values import Number

HALF = Fraction(1, 2)
WIN_DRAW_LOSS = (Fraction(1), HALF, Fraction(0))


def exact(value: Number) -> Fraction:
    """A float is taken as the decimal that it prints as."""
    return Fraction(str(value)) if isinstance(value, float) else Fraction(value)


def half_up(value: Number) -> int:
    return math.floor(exact(value) + HALF)


def half_away(value: Number) -> int:
    return half_up(value) if value >= 0 else -half_up(-value)
