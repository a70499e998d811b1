"""One model of a player: their pools, known or not, joined through time. Every figure of strength comes from it."""

import datetime
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from elometer.scales import conversion
from elometer.scales.conversion import Z90
from elometer.scales.scale import POOLS, Scale
from elometer.strength import levels
from elometer.strength.drift import Drift, Path, Sights, Steps, apart, follow, steps_of
from elometer.strength.evidence import Evidence, JudgedSide
from elometer.strength.levels import Floats
from elometer.strength.methods import Method
from elometer.strength.posterior import Belief, PoolEvidence, believe, log_chance

# How common each pool is among games that do not say: a judgement. Those not named count 1.
_COMMONNESS = {Scale.LICHESS_CLASSICAL: 0.3, Scale.CHESSCOM_DAILY: 0.2, Scale.CHESSCOM_RAPID: 1.5, Scale.FIDE: 2.0}
_MOST_OVERLAP = 0.25


class PoolGames:
    """A player's games of one pool, or of one choice of pools, read as each of those."""

    def __init__(self, records: Sequence[JudgedSide], method: Method) -> None:
        self.records, self._method = records, method
        self.games = [record.evidence for record in records]
        self.pools = self.games[0].pools
        self.readings = [method.reading(self.games, pool) for pool in self.pools]
        self.chances = [1.0]
        if len(self.pools) > 1:
            logs = np.array([log_chance(own) + math.log(_COMMONNESS.get(own.pool, 1)) for own in self.readings])
            self.chances = np.exp(logs - np.logaddexp.reduce(logs)).tolist()
        self.likeliest = self.readings[self.chances.index(max(self.chances))]

    @cached_property
    def ratings(self) -> list[float]:
        """Over all the games, as each reading has it."""
        return [believe(reading).rating for reading in self.readings]

    def sights(self, steps: Steps, home: PoolEvidence, slope: float) -> Sights:
        """In levels of the home pool, whose value grows by `slope` with each."""
        half, options = levels.unit(home.pool) / 2, []
        for reading, rating in zip(self.readings, self.ratings, strict=True):
            step = levels.unit(reading.pool) / 2
            carried = conversion.carry(rating, rating - step, rating + step, reading.pool, [home.pool])
            middle, low, high, error, _ = next(carried)
            gain = (home.at(high) - home.at(low)) / (reading.at(rating + step) - reading.at(rating - step))
            blur = ((home.at(middle + half) - home.at(middle - half)) * error / (2 * half)) ** 2
            if len(self.pools) > 1:
                blur += max(0.0, (gain * reading.style) ** 2 - home.style**2)
            value = home.at(middle) + gain * (reading.value - reading.at(rating))
            options.append((value, gain, blur, gain**2 * reading.noise))
        value, gain, blur, noise = self.chances @ np.array(options)
        blur += self.chances @ (np.array(options)[:, 0] - value) ** 2
        if blur:  # some players lie far from the survey, and then this pool says less of the other
            blur = max(blur, (3 * blur + (value - home.value) ** 2 - noise - home.noise) / 4)
        values, weights = map(np.array, self._method.values(self.games))
        values = value + gain * (values - np.average(values, weights=weights))
        return Sights(steps, values / slope, weights / weights.sum() * slope**2 / noise, float(blur) / slope**2)


def by_pool(records: Iterable[JudgedSide], method: Method) -> list[PoolGames]:
    """The fullest first. Neither their order nor their games' depends on that of the records."""
    groups: dict[tuple[Scale, ...], list[JudgedSide]] = {}
    for record in sorted(records, key=in_time):
        groups.setdefault(record.evidence.pools, []).append(record)
    ordered = sorted(groups, key=lambda pools: (len(groups[pools]), list(map(POOLS.index, pools))), reverse=True)
    return [PoolGames(groups[pools], method) for pools in ordered]


def in_time(record: JudgedSide) -> tuple[datetime.date, Evidence]:
    """Undated games count as now."""
    return record.date or datetime.date.max, record.evidence


@dataclass(frozen=True)
class Change:
    """In points of the home pool."""

    size: float
    deviation: float


class Trajectory:
    """Strength on the scale of the `home` pool: the one wanted if it was played in, or else the fullest known one.

    The moves show strength plus style. Style is the same in every pool and at every time, so it adds to the range
    once, at the end, and cancels in a change.
    """

    def __init__(self, groups: Sequence[PoolGames], wanted: Scale | None = None, drift: Drift | None = None) -> None:
        self.groups = groups
        self._main = min(groups, key=lambda own: (own.pools != (wanted,), len(own.pools) > 1))
        self._reading = self._main.likeliest
        self.home = self._reading.pool
        self.drift = drift or Drift.shipped(self.home)
        self.records = [record for own in groups for record in own.records]
        self._latest = max((record.date for record in self.records if record.date), default=datetime.date.max)
        reading = self._reading
        if len(groups) > 1 or len(self._main.pools) > 1 or len({record.date for record in self.records}) > 1:
            value, noise = self.path.levels[-1] * self._slope, self.path.covariance[-1, -1] * self._slope**2
            reading = reading._replace(value=value, noise=noise, games=len(self.records))
        self.now = believe(reading)
        self.parts = [self] if len(groups) == 1 else [Trajectory([own], drift=self.drift) for own in groups]
        if len(groups) > 1:  # the other pools inform the answer, but may not take it beyond what any says
            said = [conversion.translate(own.now.rating, own.home, self.home) for own in self.parts]
            shift = min(max(self.now.rating, min(said)), max(said)) - self.now.rating
            self.now = Belief(*(end + shift for end in self.now))

    @cached_property
    def _slope(self) -> float:
        rating, half = self._main.ratings[self._main.pools.index(self.home)], levels.unit(self.home) / 2
        return self._reading.at(rating + half) - self._reading.at(rating - half)

    def sights(self, days_a_game: float) -> tuple[list[Sights], Floats]:
        """Each group's games, and the ages of their steps."""
        steps, ages = steps_of([(own.date or self._latest).toordinal() for own in self.records], days_a_game)
        each = np.split(steps, np.cumsum([len(own.records) for own in self.groups[:-1]], dtype=int))
        return [own.sights(at, self._reading, self._slope) for own, at in zip(self.groups, each, strict=True)], ages

    @cached_property
    def _sights(self) -> tuple[list[Sights], Floats]:
        return self.sights(self.drift.days_a_game)

    @cached_property
    def path(self) -> Path:
        return follow(*self._sights, self.drift)

    @cached_property
    def _step_of(self) -> dict[datetime.date | None, int]:
        steps = np.concatenate([own.steps for own in self._sights[0]]).tolist()
        return {**dict(zip((own.date for own in self.records), steps, strict=True)), None: len(self.path.ages) - 1}

    def _blend(self, dates: Iterable[datetime.date | None]) -> Floats:
        counts = np.bincount([self._step_of[date] for date in dates], minlength=len(self.path.ages))
        return np.asarray(counts / counts.sum())

    def levels_of(self, records: Iterable[JudgedSide]) -> list[float]:
        """The player's level in the pool of each game, as the moves of its time show it."""
        pools = (own.pools[0] for own in self.groups)
        now = {p: levels.level_in(p, conversion.translate(self.now.rating, self.home, p)) for p in pools}
        above = self.path.levels - self.path.levels[-1]
        return [float(now[record.evidence.pool] + above[self._step_of[record.date]]) for record in records]

    def then(self, dates: Iterable[datetime.date | None]) -> Belief:
        """The mean strength on the days of some of the games. None is now."""
        blend, now = self._blend(dates), self._blend([None])
        rating, covariance = self._rating(blend), self.path.covariance
        more = (blend @ covariance @ blend - covariance[-1, -1]) * (Z90 * levels.unit(self.home)) ** 2
        more += (Z90 * levels.unit(self.home)) ** 2 * self._unseen(blend - now) / 2  # the other half is in the style
        below, above = (
            math.sqrt(max((end - self.now.rating) ** 2 / 2, (end - self.now.rating) ** 2 + more))
            for end in (self.now.low, self.now.high)
        )
        return Belief(rating, rating - below, rating + above)

    def change(self, before: Iterable[datetime.date | None], after: Iterable[datetime.date | None]) -> Change | None:
        """None for games that are largely of one time."""
        first, second = self._blend(before), self._blend(after)
        between = second - first
        if np.minimum(first, second).sum() > _MOST_OVERLAP:
            return None
        variance = self.drift.real**2 * between @ self.path.covariance @ between + self._unseen(between)
        return Change(self._rating(second) - self._rating(first), math.sqrt(variance) * levels.unit(self.home))

    def _unseen(self, between: Floats) -> float:
        return self.drift.unseen * apart(between, self.path.ages)

    def _rating(self, blend: Floats) -> float:
        gain = self.drift.real * (blend @ self.path.levels - self.path.levels[-1]) * self._slope
        return self._reading.rating_at(self._reading.at(self.now.rating) + gain) if gain else self.now.rating
