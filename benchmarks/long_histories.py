"""Strength now, and changes in it, on the held-out accounts of a training corpus that have long histories."""

import datetime
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from elometer.play.judge import Judge
from elometer.scales.scale import POOLS
from elometer.strength import estimator
from elometer.strength.estimator import Figures
from elometer.strength.evidence import JudgedSide
from training import drift, store
from training.dataset import Dataset

CUTS = (0.25, 0.5, 0.75, 1.0)  # shares of an account's games
LATEST = 10  # the rating of the time is the mean over so many games
UNCHANGED = 40  # points


def rows(work: Path, seed: int = 1) -> Iterator[Sequence[object]]:
    data, judge = Dataset.of(store.load(work / "corpus.npz"), seed), Judge("instant")
    method, dice = judge.method, np.random.default_rng(0)
    now, trends, splits, shuffled = [], [], [], []

    def split(records: list[JudgedSide], late: NDArray[np.bool], own: NDArray[np.bool]) -> tuple[int, int, int] | None:
        scale = estimator.default_scale(records)
        halves = [[records[i].date for i in np.flatnonzero(own & (late == side))] for side in (False, True)]
        return Figures(records, method, scale).change(*halves) if min(map(len, halves)) >= LATEST else None

    for history in drift.histories(data, online=True):
        evidence = judge.evidence([data.side(row) for row in history], [None] * len(history))
        days, pools, ratings = data.day[history], data.pool[history], data.rating[history]
        records = [
            JudgedSide("", 0, 0, True, datetime.date.fromordinal(d), e) for d, e in zip(days, evidence, strict=True)
        ]
        for cut in CUTS:
            seen = days <= days[round(cut * len(days)) - 1]
            scale = estimator.default_scale(some := records[: seen.sum()])
            found = estimator.estimate("", some, method, scale)
            own = np.flatnonzero(seen & (pools == POOLS.index(scale)))
            if days[own[-1]] > days[seen].max() - estimator.PERIOD_DAYS:  # or the rating of the time is not known
                now.append((ratings[own[-LATEST:]].mean(), found.rating, found.low, found.high))
        is_own = pools == POOLS.index(scale)
        if found.trend and (end := found.periods[0].end) and (first := is_own & (days <= end.toordinal())).any():
            real = ratings[is_own][-LATEST:].mean() - ratings[first].mean()
            trends.append((real, found.trend.change, found.trend.low, found.trend.high))
        late = days > np.median(days[is_own])
        if change := split(records, late, is_own):
            splits.append((ratings[is_own & late].mean() - ratings[is_own & ~late].mean(), *change))
            order = dice.permutation(len(records))
            mixed = [replace(records[i], date=record.date) for i, record in zip(order, records, strict=True)]
            shuffled += [(0, *change)] if (change := split(mixed, late, is_own[order])) else []

    steady = [own for own in splits if abs(own[0]) <= UNCHANGED]
    for name, figures in {
        "The rating, at four dates": now,
        "The trend": trends,
        "`--split` at the middle": splits,
        f"The same, where the rating moved by {UNCHANGED} or less": steady,
        "The same, with the games shuffled": shuffled,
    }.items():
        truth, guess, low, high = np.array(figures, np.float64).T
        is_null, held = figures is steady or figures is shuffled, (low <= truth) & (truth <= high)
        slope = "" if is_null else f"{np.polyfit(guess, truth, 1)[0]:.2f}"
        if slope and figures is not now:
            slope = f"{guess @ truth / (guess @ guess):.2f} ({slope} with a constant)"
        claims = "" if figures is now else f"{((low > 0) | (high < 0)).mean():.0%}"
        yield name, len(truth), f"{abs(guess - truth).mean():.0f}", f"{held.mean():.0%}", slope, claims
