"""A rating on other scales."""

from collections.abc import Sequence

from elometer.scales.conversion import Conversion
from elometer.scales.request import Converted
from elometer.views.formats import range_words
from elometer.views.text.screen import say, table


def show_converted(found: Converted) -> None:
    say(f"{found.rating:g} at {found.scale.label} is about", "bold")
    show_conversions(found.conversions)
    say("From ChessGoals' survey of players who have both ratings; the ranges hold nine in ten.", "dim")


def show_conversions(conversions: Sequence[Conversion]) -> None:
    def remark(found: Conversion) -> str | None:
        if found.rating <= found.scale.floor:
            return "or below: the scale starts here"
        return "extrapolated" if found.extrapolated else None

    rows = [(c.scale.label, c.rating, range_words(c.low, c.high, c.scale), remark(c)) for c in conversions]
    table(("", ">", ">", ""), rows, indent=2)
