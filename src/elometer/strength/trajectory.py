"""One model of a player: their pools, known or not, joined through time. Every figure of strength comes from it."""

import datetime
import math
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import islice
from operator import mul

import numpy as np

from elometer.scales import conversion
from elometer.scales.conversion import Z90
from elometer.scales.scale import POOLS, Scale
from elometer.strength import levels
from elometer.strength.drift import Drift, GameLevels, Path, Steps, apart, steps_of
from elometer.strength.evidence import Evidence, JudgedSide
from elometer.strength.levels import Floats
from elometer.strength.methods import Method
from elometer.strength.posterior import Belief, PoolEvidence, believe, log_chance

# How common each pool is among games that do not say: a judgement. Those not named count 1.
_COMMONNESS = {Scale.LICHESS_CLASSICAL: 0.3, Scale.CHESSCOM_DAILY: 0.2, Scale.CHESSCOM_RAPID: 1.5, Scale.FIDE: 2.0}
_MOST_OVERLAP = 0.25

Dates = Iterable[datetime.date | None]  # None is now


class PoolGames:
    """A player's games of one pool, or of one choice of pools and one setting, read as each of those."""

    def __init__(self, sides: Sequence[JudgedSide], method: Method) -> None:
        self.sides, self._method = sides, method
        self.games = [side.evidence for side in sides]
        self.pools = self.games[0].pools
        self.pooled = [method.pool_evidence(self.games, pool) for pool in self.pools]
        self.chances = [1.0]
        if len(self.pools) > 1:
            logs = np.array([log_chance(each) + math.log(_COMMONNESS.get(each.pool, 1)) for each in self.pooled])
            self.chances = np.exp(logs - np.logaddexp.reduce(logs)).tolist()
        self.likeliest = self.pooled[self.chances.index(max(self.chances))]

    @cached_property
    def beliefs(self) -> list[Belief]:
        """Over all the games, in each pool."""
        return list(map(believe, self.pooled))

    def game_levels(self, steps: Steps, home: PoolEvidence, slope: float) -> GameLevels:
        """In levels of the home pool, whose value grows by `slope` with each."""
        half, options = levels.unit(home.pool) / 2, []
        for pooled, (rating, _, _) in zip(self.pooled, self.beliefs, strict=True):
            if len(self.pools) == 1 and pooled.pool is home.pool and pooled.expected is home.expected:
                options.append((pooled.value, 1.0, 0.0, pooled.noise))
                continue
            step = levels.unit(pooled.pool) / 2
            carried = conversion.carry(rating, rating - step, rating + step, pooled.pool, [home.pool])
            middle, low, high, error, _ = next(carried)
            gain = (home.at(high) - home.at(low)) / (pooled.at(rating + step) - pooled.at(rating - step))
            blur = ((home.at(middle + half) - home.at(middle - half)) * error / (2 * half)) ** 2
            if len(self.pools) > 1:
                blur += max(0.0, (gain * pooled.style) ** 2 - home.style**2)
            value = home.at(middle) + gain * (pooled.value - pooled.at(rating))
            options.append((value, gain, blur, gain**2 * pooled.noise))
        value, gain, blur, noise = options[0]
        if len(options) > 1:
            value, gain, blur, noise = (self.chances @ np.array(options)).tolist()
            blur += float(self.chances @ (np.array(options)[:, 0] - value) ** 2)
        if blur:  # some players lie far from the survey, and then this pool says less of the other
            blur = max(blur, (3 * blur + (value - home.value) ** 2 - noise - home.noise) / 4)
        values, weights = self._method.values(self.games)
        mean, unit = sum(map(mul, values, weights)) / (total := sum(weights)), slope**2 / noise / total
        each = [(value + gain * (own - mean)) / slope for own in values]
        return GameLevels(steps, each, [weight * unit for weight in weights], blur / slope**2)


def by_pool(sides: Iterable[JudgedSide], method: Method) -> list[PoolGames]:
    """The fullest first. Neither their order nor their games' depends on that of the sides."""
    groups: dict[tuple[tuple[int, ...], str], list[JudgedSide]] = {}
    for side in sorted(sides, key=in_time):
        groups.setdefault((tuple(map(POOLS.index, side.evidence.pools)), side.evidence.setting), []).append(side)
    return [PoolGames(groups[key], method) for key in sorted(groups, key=lambda k: (len(groups[k]), k), reverse=True)]


def in_time(side: JudgedSide) -> tuple[datetime.date, Evidence]:
    """Undated games count as now."""
    return side.date or datetime.date.max, side.evidence


class Trajectory:
    """Strength on the scale of the `home` pool: the one wanted if it was played in, or else the fullest known one.

    The moves show strength plus style. Style is the same in every pool and at every time, so it adds to the range
    once, at the end, and cancels in a change. If there are several groups, `parts` has each one by itself.
    """

    def __init__(self, groups: Sequence[PoolGames], wanted: Scale | None = None, drift: Drift | None = None) -> None:
        self.groups = groups
        self.main = min(groups, key=lambda group: (group.pools != (wanted,), len(group.pools) > 1))
        self._pooled = self.main.likeliest
        self.home = self._pooled.pool
        self.drift = drift or Drift.shipped(self.home)
        self.sides = [side for group in groups for side in group.sides]
        self._latest = max((side.date for side in self.sides if side.date), default=datetime.date.max)
        pooled = self._pooled
        if len(groups) > 1 or len(self.main.pools) > 1 or len({side.date for side in self.sides}) > 1:
            value, noise = self.path.latest * self._slope, self.path.latest_variance * self._slope**2
            pooled = pooled._replace(value=value, noise=noise, games=len(self.sides))
        self.now = self.main.beliefs[0] if pooled is self._pooled else believe(pooled)
        self.parts = [Trajectory([group], drift=self.drift) for group in groups if len(groups) > 1]
        if self.parts:  # the other pools inform the answer, but may not take it beyond what any says
            said = [conversion.translate(part.now.rating, part.home, self.home) for part in self.parts]
            shift = min(max(self.now.rating, min(said)), max(said)) - self.now.rating
            self.now = Belief(*(end + shift for end in self.now))

    @cached_property
    def _slope(self) -> float:
        rating, half = self.main.beliefs[self.main.pools.index(self.home)].rating, levels.unit(self.home) / 2
        return self._pooled.at(rating + half) - self._pooled.at(rating - half)

    def game_levels(self, days_a_game: float) -> tuple[list[GameLevels], Floats]:
        """Each group's games, and the ages of their steps."""
        steps, ages = steps_of([(side.date or self._latest).toordinal() for side in self.sides], days_a_game)
        rest, home = iter(steps), (self._pooled, self._slope)
        return [group.game_levels(list(islice(rest, len(group.sides))), *home) for group in self.groups], ages

    @cached_property
    def _game_levels(self) -> tuple[list[GameLevels], Floats]:
        return self.game_levels(self.drift.days_a_game)

    @cached_property
    def path(self) -> Path:
        return Path(*self._game_levels, self.drift)

    @cached_property
    def _step_of(self) -> dict[datetime.date | None, int]:
        steps = [step for games in self._game_levels[0] for step in games.steps]
        return {**dict(zip((side.date for side in self.sides), steps, strict=True)), None: len(self.path.ages) - 1}

    def _blend(self, dates: Dates) -> Floats:
        counts = np.bincount([self._step_of[date] for date in dates], minlength=len(self.path.ages))
        return np.asarray(counts / counts.sum())

    def levels_of(self, sides: Iterable[JudgedSide]) -> list[float]:
        """The player's level in the pool of each game, as the moves of its time show it."""
        pools = (group.pools[0] for group in self.groups)
        now = {p: levels.level_in(p, conversion.translate(self.now.rating, self.home, p)) for p in pools}
        above = self.path.levels - self.path.levels[-1]
        return [float(now[side.evidence.pool] + above[self._step_of[side.date]]) for side in sides]

    def then(self, dates: Dates) -> Belief:
        """The mean strength on the days of some of the games."""
        blend, now = self._blend(dates), self._blend([None])
        gain = self.drift.real * (blend @ self.path.levels - self.path.levels[-1]) * self._slope
        rating = self._pooled.rating_at(self._pooled.at(self.now.rating) + gain) if gain else self.now.rating
        variance = blend @ self.path.covariance @ blend - self.path.covariance[-1, -1]
        variance += self._unseen(blend - now) / 2  # the other half is in the style
        more = variance * (Z90 * levels.unit(self.home)) ** 2
        below, above = (
            math.sqrt(max((end - self.now.rating) ** 2 / 2, (end - self.now.rating) ** 2 + more))
            for end in (self.now.low, self.now.high)
        )
        return Belief(rating, rating - below, rating + above)

    def change_deviation(self, before: Dates, after: Dates) -> float | None:
        """Of the change in strength, in points of the home pool. None for games that are largely of one time."""
        first, second = self._blend(before), self._blend(after)
        between = second - first
        if np.minimum(first, second).sum() > _MOST_OVERLAP:
            return None
        variance = self.drift.real**2 * between @ self.path.covariance @ between + self._unseen(between)
        return math.sqrt(variance) * levels.unit(self.home)

    def _unseen(self, between: Floats) -> float:
        return self.drift.unseen * apart(between, self.path.ages)
