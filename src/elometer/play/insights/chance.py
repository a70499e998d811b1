"""Ranges for results, and how likely it is that luck alone explains a shortfall."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist, fmean

import numpy as np
from numpy.typing import NDArray

from elometer.play.insights.results import Rate, Span
from elometer.ratings.systems import elo
from elometer.scales.conversion import Z90
from elometer.strength.levels import Floats

Mask = NDArray[np.bool]
MOST_SURPLUS = 800.0  # what FIDE's table gives for 100%


def below(errors: float) -> float:
    """The chance of falling so many standard errors high, or lower."""
    return NormalDist().cdf(errors)


def share_span(count: float, total: int) -> Span | None:
    """Wilson's interval. Draws would make it a little narrower."""
    if not total:
        return None
    middle = (count + Z90**2 / 2) / (total + Z90**2)
    half = Z90 * math.sqrt(count * (total - count) / total + Z90**2 / 4) / (total + Z90**2)
    return Span(*(round(abs(value), 3) for value in (count / total, middle - half, middle + half)))


def rate(events: Sequence[bool]) -> Rate:
    return Rate(sum(events), len(events), share_span(sum(events), len(events)))


def percent_span(values: Sequence[float], usual_deviation: float) -> Span | None:
    """Of a mean. The usual deviation counts for two values, so that a single one has a range too."""
    if not values:
        return None
    mean = fmean(values)
    variance = (2 * usual_deviation**2 + sum((value - mean) ** 2 for value in values)) / (len(values) + 1)
    half = Z90 * math.sqrt(variance / len(values))
    return Span(round(mean, 1), round(max(0, mean - half), 1), round(min(100, mean + half), 1))


def expected(leads: Floats) -> Floats:
    return np.asarray(1 / (1 + 10 ** (-leads / 400)))


def surplus(leads: Floats, share: float) -> float:
    """The points that the player would need on top of each lead to expect this share."""
    wanted = share * len(leads)
    return elo.solve(lambda more: expected(leads + more).sum(), wanted, -MOST_SURPLUS, MOST_SURPLUS, halvings=20)


def surplus_span(leads: Floats, scores: Floats) -> Span | None:
    share = share_span(float(scores.sum()), len(scores))
    return share and Span(*(round(surplus(leads, own)) for own in (float(scores.mean()), share.low, share.high)))


@dataclass(frozen=True)
class Results:
    """Scores, the lead in points that each was made with, and a mark that is the same for games of one day."""

    scores: Floats
    leads: Floats
    days: NDArray[np.int64]

    def only(self, mask: Mask) -> "Results":
        return Results(self.scores[mask], self.leads[mask], self.days[mask])

    @cached_property
    def surplus(self) -> float:
        return surplus(self.leads, float(self.scores.mean()))

    def shortfall(self, mask: Mask | None = None) -> float:
        """The chance that these games fall so far below the others, or without a mask, all below the ratings.

        It is a score test. Its variance is that of wins, draws and losses, or that between days if more,
        since a bad day spoils several games.
        """
        chances = expected(self.leads + (0 if mask is None else self.surplus))
        spread, misses = chances * (1 - chances), self.scores - chances
        groups = [np.ones(len(misses), bool)] if mask is None else [mask, ~mask]
        contrast = np.ones(len(misses)) if mask is None else mask - spread[mask].sum() / spread.sum()
        draws = min(float((self.scores[own] == 0.5).sum() / spread[own].sum()) for own in groups)
        variance = max(0.3, 1 - draws / 4) * float(spread @ contrast**2)
        centred = misses - sum(own * misses[own].mean() for own in groups)
        by_day = np.bincount(np.unique(self.days, return_inverse=True)[1], centred * contrast)
        return below((float(misses @ contrast) + 0.25) / math.sqrt(max(variance, float(by_day @ by_day))))


def unevenness(first: Rate, second: Rate) -> float:
    """The chance that the first share is so far above the second (Fisher's exact test)."""
    events, total = first.count + second.count, first.of + second.of
    ways = sum(math.comb(first.of, n) * math.comb(second.of, events - n) for n in range(first.count, events + 1))
    return ways / math.comb(total, events)
