"""What the model of a group is given, as arrays. Players are numbers, days are ordinals, and ratings on one scale."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from elometer.scales.conversion import translate
from elometer.scales.scale import Scale
from elometer.strength import fitted
from elometer.strength.levels import Floats
from elometer.strength.posterior import PRIORS

Places = NDArray[np.intp]

_WIDER = 1.5  # a judgement
CURVE_STEP = 25
CURVE_RATINGS = np.arange(-1000.0, 4500, CURVE_STEP)


class Settings(NamedTuple):
    """Fitted on events over the board by `training.ranking`. Deviations are in points unless they say otherwise."""

    slope: float  # how much faster than on Elo's curve the expected score grows with the gap
    edge: float  # White's
    spread: float  # the usual deviation of a group's players,
    spread_weight: float  # which counts for so many of them
    known: float  # between a known rating and the strength
    unseen: float  # between the strength and the rating that a player without one would have
    shared: float  # of the error in reading moves that a group shares, in levels
    style: float  # how much of the calibration's style is left beside that,
    noise: float  # and how much of its noise once the results are known
    won: float  # levels that the moves read higher for each point scored a game,
    expected: float  # and for each point expected
    walk: list[float]  # the drift in a year's time, at each of `DRIFT_RATINGS`
    growing: list[float]  # the share of players who also gain steadily, likewise,
    growth: float  # and the deviation of their gain a year
    engine_shift: float  # levels that `best` reads lower in such events than `instant`, with which the rest is fitted

    @classmethod
    def shipped(cls) -> "Settings":
        return cls(**fitted.table("rank"))


DRIFT_RATINGS = (1500, 1900, 2300)


class Games(NamedTuple):
    """`players` has a column for White and one for Black. `score` is White's, and NaN where the game has none."""

    players: Places
    score: Floats
    has_colours: NDArray[np.bool_]
    day: Places


class Known(NamedTuple):
    """At most one for each player. A `deviation` of NaN is the usual one."""

    player: Places
    rating: Floats
    deviation: Floats
    day: Places


class Moves(NamedTuple):
    """A row for each judged side: its `value` is its curve at the strength, plus its errors.

    `side` is twice the game's place, and one more for Black. `style` is its player's, and `shared` is the further
    deviation that the sides of one `kind` have in common. Each of the `curves` is given at `CURVE_RATINGS`.
    """

    side: Places
    value: Floats
    precision: Floats
    style: Floats
    curve: Places
    kind: Places
    curves: Floats
    shared: Floats


_NO_PLACES, _NO_VALUES = np.zeros(0, int), np.zeros(0)
NO_MOVES = Moves(_NO_PLACES, _NO_VALUES, _NO_VALUES, _NO_VALUES, _NO_PLACES, _NO_PLACES, np.zeros((0, 2)), _NO_VALUES)


@dataclass(frozen=True)
class Facts:
    """`prior` is the mean and the deviation of a group's level. Changes are counted from the day `split`."""

    is_child: NDArray[np.bool_]
    games: Games
    known: Known
    moves: Moves
    prior: tuple[float, float]
    split: int | None = None


def prior_of(scale: Scale) -> tuple[float, float]:
    """Wider than for the players that one meets, since a school's whole club lies far below those."""
    source = scale if scale.family in PRIORS else Scale.FIDE
    mean, deviation = PRIORS[source.family]
    low, high = (translate(mean + side * deviation, source, scale) for side in (-1, 1))
    return (low + high) / 2, _WIDER * (high - low) / 2
