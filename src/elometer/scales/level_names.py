"""The names of levels of play, a rule of thumb. They are set in US Chess ratings, which span them all."""

from itertools import pairwise
from typing import NamedTuple

from elometer.scales import conversion
from elometer.scales.scale import Scale

_SHARES = {"beginner": 0.35, "intermediate": 0.25, "club": 0.20, "expert": 0.12, "master": 0.06, "grandmaster": 0.02}
_ENDS = (1200, 1500, 1800, 2100, 2400)


class Band(NamedTuple):
    name: str
    share: float  # of all players
    low: float
    high: float


def bands(scale: Scale) -> list[Band]:
    ends = (round(conversion.translate(end, Scale.USCF, scale), -1) for end in _ENDS)
    limits = pairwise([scale.floor, *ends, conversion.CEILING])
    return [Band(name, share, *limit) for (name, share), limit in zip(_SHARES.items(), limits, strict=True)]


def band_of(rating: float, scale: Scale) -> Band:
    *lower, top = bands(scale)
    return next((band for band in lower if rating < band.high), top)
