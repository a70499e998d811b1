"""A seeded simulation of a Swiss, to find whom a player is likely to meet."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from elometer.options.values import Number
from elometer.ratings.systems import odds

RUNS = 1500
MOST_PLAYERS = 160  # a larger field is thinned evenly, which keeps its spread of ratings


def simulate(
    strength: Number, field: Sequence[Number], rounds: int, system: str
) -> list[tuple[list[Number], Fraction]]:
    """The player's opponents and score in each run. Equal scores meet at random; colours and repeats are ignored."""
    ordered = sorted(field)
    count = min(len(ordered), MOST_PLAYERS - 1)
    count -= 1 - count % 2  # with the player, an even number
    others = [ordered[(2 * i + 1) * len(ordered) // (2 * count)] for i in range(count)]
    ratings = [float(rating) for rating in (strength, *others)]
    thresholds = np.array([[odds.chances(a, b, system)[:2] for b in ratings] for a in ratings]).cumsum(axis=2)

    generator, runs = np.random.default_rng(0), np.arange(RUNS)[:, None]
    halves, met = np.zeros((RUNS, count + 1), int), []
    for _ in range(rounds):
        order = np.argsort(halves + generator.random(halves.shape), axis=1)
        first, second = order[:, 0::2], order[:, 1::2]
        won = (generator.random((*first.shape, 1)) >= thresholds[first, second]).sum(axis=2)
        halves[runs, first] += won
        halves[runs, second] += 2 - won
        met.append((first + second)[(first == 0) | (second == 0)] - 1)
    return [
        ([others[place] for place in places], Fraction(score, 2))
        for places, score in zip(np.transpose(met).tolist(), halves[:, 0].tolist(), strict=True)
    ]
