"""The rating scales, and the curve that they share."""

import datetime
import math
from enum import StrEnum
from functools import cached_property

from elometer.errors import UsageError
from elometer.notes import Note
from elometer.options.values import Number

RATINGS = (100, 4000)  # what any rating lies within
FIDE_COMPRESSION = datetime.date(2024, 3, 1)


class Scale(StrEnum):
    """A pool of players whose ratings can be compared."""

    LICHESS_BULLET = "lichess-bullet"
    LICHESS_BLITZ = "lichess-blitz"
    LICHESS_RAPID = "lichess-rapid"
    LICHESS_CLASSICAL = "lichess-classical"
    CHESSCOM_BULLET = "chesscom-bullet"
    CHESSCOM_BLITZ = "chesscom-blitz"
    CHESSCOM_RAPID = "chesscom-rapid"
    CHESSCOM_DAILY = "chesscom-daily"
    FIDE = "fide"
    USCF = "uscf"

    @cached_property
    def family(self) -> str:
        """Who keeps the ratings: `lichess`, `chesscom`, `fide` or `uscf`."""
        return self.value.partition("-")[0]

    @cached_property
    def label(self) -> str:
        """The name that players use."""
        keeper = {"lichess": "Lichess", "chesscom": "Chess.com", "fide": "FIDE", "uscf": "US Chess"}[self.family]
        return f"{keeper} {self.value.partition('-')[2]}".strip()

    @cached_property
    def floor(self) -> int:
        """The lowest rating that is published."""
        return {"lichess": 400, "chesscom": 100, "fide": 1400, "uscf": 100}[self.family]


REFERENCE = Scale.CHESSCOM_RAPID
POOLS = tuple(scale for scale in Scale if scale is not Scale.USCF)  # the scales that games can be judged on


def parse_scale(name: str, field: str | None = None) -> Scale:
    try:
        return Scale(name.lower())
    except ValueError:
        raise UsageError(Note("scales.unknown", field, name=name[:30], scales=tuple(Scale))) from None


def parse_pool(name: str | None) -> Scale | None:
    """The pool that a scale's games are played in. US Chess's are over the board, and are read as FIDE's."""
    scale = None if name is None else parse_scale(name)
    return Scale.FIDE if scale is Scale.USCF else scale


def expected_score(rating: Number, opponent: Number) -> float:
    """
    >>> round(expected_score(1600, 1800), 2)
    0.24
    """
    return 1 / (1 + math.pow(10, min(300, float(opponent - rating) / 400)))


def compress_fide(rating: float) -> float:
    """A FIDE rating from before 1 March 2024, on today's scale (Handbook B.02, the one-off compression)."""
    return rating + 0.4 * max(0.0, 2000 - rating)
