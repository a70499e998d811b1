"""Numbers as a crosstable writes them."""

from elometer.options.values import Number
from elometer.scales.scale import Scale


def points(value: Number | None) -> str:
    """6½, ½ or 6; a score that is no multiple of a half keeps its decimals."""
    if value is None:
        return ""
    whole, rest = divmod(value, 1)
    return f"{int(whole) or ''}½" if rest == 0.5 else figure(value)


def figure(value: Number | None, digits: int = 2) -> str:
    return "" if value is None else f"{round(float(value), digits) + 0.0:.10g}"


def signed(value: Number | None, digits: int = 1) -> str:
    return "" if value is None else f"{round(float(value), digits) + 0.0:+.{digits}f}"


def chance(value: float | None) -> str:
    """Never 0% or 100% for what is merely very unlikely or likely."""
    if value is None:
        return ""
    return "<1%" if 0 < value < 0.005 else ">99%" if 0.995 <= value < 1 - 1e-12 else f"{value:.0%}"


def rating_words(rating: float, scale: Scale) -> str:
    return f"{rating:.0f}" + " or below" * (rating <= scale.floor)


def range_words(low: float | None, high: float | None, scale: Scale, dash: str = "-") -> str:
    """A range that reaches the floor of its scale is open there."""
    if low is None or high is None:
        return ""
    if high <= scale.floor:
        return rating_words(high, scale)
    return f"{'≤' * (low <= scale.floor)}{low:.0f}{dash}{high:.0f}"
