"""A rating on the other scales, as it is asked for."""

from dataclasses import dataclass
from typing import Annotated

from elometer.options.request import REQUIRED, Reader, Request, one_of, option
from elometer.options.values import amount
from elometer.scales.conversion import Conversion, convert
from elometer.scales.scale import Scale

SCALE = one_of(*Scale)._replace(metavar="SCALE")


class ConvertRequest(Request):
    """Translates a rating to other scales."""

    rating: Annotated[float, Reader(lambda given: float(amount(given)), "RATING")] = option("Rating", default=REQUIRED)
    source: Annotated[Scale, SCALE] = option("From", "Its scale.", REQUIRED, flags=["--from"])
    target: Annotated[Scale | None, SCALE] = option("To", "The scale wanted; otherwise all.", flags=["--to"])


@dataclass(frozen=True)
class Converted:
    rating: float
    scale: Scale
    equivalents: dict[Scale, int]
    conversions: list[Conversion]


def convert_rating(request: ConvertRequest) -> Converted:
    targets = [request.target] if request.target else [scale for scale in Scale if scale is not request.source]
    found = [convert(request.rating, request.source, target) for target in targets]
    return Converted(request.rating, request.source, {each.scale: each.rating for each in found}, found)
