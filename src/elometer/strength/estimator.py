"""From a player's evidence to their estimate. Pure, and the same in whatever order the games come."""

import datetime
import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import groupby

from elometer.notes import Note
from elometer.scales import conversion
from elometer.scales.conversion import CEILING, Z90, Conversion
from elometer.scales.scale import POOLS, REFERENCE, Scale
from elometer.strength import acpl, caveats, explanations, levels
from elometer.strength.evidence import Evidence, JudgedSide
from elometer.strength.methods import Method
from elometer.strength.posterior import STEP, Belief, believe
from elometer.strength.results import Confidence, Estimate, GameEstimate, Habit, Part, Period, Phase, Trend
from elometer.strength.trajectory import PoolGames, Trajectory, by_pool, in_time

HIGH_CONFIDENCE, MEDIUM_CONFIDENCE = 450, 700  # the widest range of each, in points
PERIOD_GAMES, PERIOD_DAYS, MOST_PERIODS = 10, 30, 8
_NAMES = {scale: scale.value for scale in Scale}
# Among thousands of players the same rounded figures come up again and again, and are held once.
_conversion = lru_cache(1 << 16)(Conversion)


def why_unused(sides: Sequence[JudgedSide], method: Method) -> list[tuple[str, Note] | None]:
    """For each side, the reason and the cause if it is left out. Unusual starts count only for want of others."""
    has_usual = any(method.moves(side.evidence) and not side.evidence.unusual_start for side in sides)
    best_copy: dict[int, JudgedSide] = {}
    for side in sorted(sides, key=_tells_most_first) if len(sides) > 1 else sides:
        best_copy.setdefault(side.evidence.digest, side)

    def why(side: JudgedSide) -> tuple[str, Note] | None:
        game = side.evidence
        if not method.moves(game):
            return "nothing-to-judge", Note("strength.nothing-to-judge")
        if game.unusual_start and has_usual:
            return "unusual-start", Note("strength.unusual-start")
        if (copy := best_copy[game.digest]) is not side:
            kind = "strength.same-moves" if copy.file == side.file else "strength.same-moves-elsewhere"
            return "duplicate", Note(kind, index=copy.index, other_file=copy.file)
        return None

    return list(map(why, sides))


def _tells_most_first(side: JudgedSide) -> tuple[object, ...]:
    return len(side.evidence.pools), -side.evidence.timing, in_time(side)


def default_scale(sides: Sequence[JudgedSide]) -> Scale:
    """The pool with most games, among those whose place of play is known."""
    pools = [side.evidence.pool for side in sides if side.evidence.known_venue]
    return max(reversed(POOLS), key=pools.count) if pools else REFERENCE


def estimate(
    name: str, sides: Sequence[JudgedSide], method: Method, scale: Scale, figures: "Figures | None" = None
) -> Estimate:
    """`sides` are the ones in use: at least one. A caller that has their `figures` already gives them."""
    games, figures = [side.evidence for side in sides], figures or Figures(sides, method, scale)
    whole, extra = figures.trajectory, figures.extra
    on = {target: _shown(target, *carried) for target, carried in figures.now.items()}
    for group in whole.groups:  # a pool that was played in needs no conversion
        if len(group.pools) == 1 and (pool := group.pools[0]) is not whole.home:
            on[pool] = _express(Trajectory(whole.groups, pool).now, pool, pool, extra)

    def part(alone: Trajectory, share: float) -> Part:
        pool, *others = alone.groups[0].pools
        there = on[pool] if alone is whole else _express(alone.now, alone.home, pool, extra)
        here = on_scale(alone.now.rating, alone.home, scale)
        return Part(pool, len(alone.sides), there.rating, there.low, there.high, round(share, 3), here, not others)

    def single(side: JudgedSide) -> GameEstimate:
        game = side.evidence
        if len(games) > 1 and len(game.pools) == 1:
            rating = on_scale(believe(method.pool_evidence([game], game.pool)).rating, game.pool, scale)
        else:
            alone = whole if len(games) == 1 else Trajectory([PoolGames([side], method)])
            rating = on_scale(alone.now.rating, alone.home, scale)
        scores = game.pool, rating, _acpl([game]), method.moves(game)
        return GameEstimate(side.file, side.index, "white" if side.white else "black", side.date, *scores)

    answer, others = on[scale], [other for other in on.values() if other.scale is not scale]
    notes, is_fair = [caveat.note for caveat in figures.caveats], not any(caveat.unfair for caveat in figures.caveats)
    if at_floor := answer.rating <= scale.floor:
        notes.insert(0, Note("strength.below-floor", scale=scale.label, floor=scale.floor))
    if answer.extrapolated:
        notes.append(Note("strength.extrapolated", scale=whole.home.label))
    periods, trend = _over_time(figures)
    phases, habits = _explanations(figures, method) if is_fair else ((), ())
    return Estimate(
        name=name,
        method=method.name,
        scale=scale,
        rating=answer.rating,
        low=answer.low,
        high=answer.high,
        confidence=figures.confidence(),
        games=len(games),
        moves=sum(map(method.moves, games)),
        acpl=_acpl(games),
        note=Note("strength.several", notes=tuple(notes)) if notes else None,
        equivalents={_NAMES[other.scale]: other.rating for other in others},
        conversions=tuple(others),
        parts=tuple(map(part, whole.parts, whole.path.shares)) if whole.parts else (part(whole, 1.0),),
        phases=() if at_floor else phases,
        trend=trend if is_fair else None,
        habits=habits,
        per_game=tuple(map(single, sides)),
        periods=periods,
    )


class Figures:
    """A player's trajectory as it is shown: on the scale of the answer, rounded, and widened by every caveat."""

    def __init__(self, sides: Iterable[JudgedSide], method: Method, scale: Scale) -> None:
        self.trajectory, self.scale = Trajectory(by_pool(sides, method), scale), scale
        self.caveats = list(caveats.find(self.trajectory, method))
        self.extra = math.hypot(*(caveat.levels for caveat in self.caveats))  # a deviation, in levels
        self.now = dict(
            zip(_NAMES, carry_belief(self.trajectory.now, self.trajectory.home, _NAMES, self.extra), strict=True)
        )

    def bounds(self, belief: Belief, by: float = 0.0, deviation: float = 0.0) -> tuple[int, int, int]:
        """The rating and its range, `by` so many levels higher and with so many more of deviation."""
        home = self.trajectory.home
        moved = Belief(*(end + by * levels.unit(home) for end in belief))
        found = _express(moved, home, self.scale, math.hypot(self.extra, deviation))
        return found.rating, found.low, found.high

    def confidence(self) -> Confidence:
        """By the width of the range, as it would be if the scale had no ends."""
        _, low, high, _ = self.now[self.scale]
        width = (round(high / STEP) - round(low / STEP)) * STEP
        return "high" if width <= HIGH_CONFIDENCE else "medium" if width <= MEDIUM_CONFIDENCE else "low"

    def change(
        self, before: Sequence[datetime.date | None], after: Sequence[datetime.date | None]
    ) -> tuple[int, int, int] | None:
        """The difference of the two strengths, rounded as they are shown but not held to a floor, and its range."""
        trajectory = self.trajectory
        if (deviation := trajectory.change_deviation(before, after)) is None:
            return None
        now = trajectory.now.rating
        ratings = trajectory.then(before).rating, trajectory.then(after).rating, now - deviation, now + deviation
        first, second, low, high = (conversion.translate(rating, trajectory.home, self.scale) for rating in ratings)
        size = (round(second / STEP) - round(first / STEP)) * STEP
        reach = round(Z90 * (high - low) / 2 / STEP + 0.5) * STEP
        return size, size - reach, size + reach


def _over_time(figures: Figures) -> tuple[tuple[Period, ...], Trend | None]:
    """A period has the mean strength of its games, but the last, which has the strength now."""
    trajectory = figures.trajectory
    dates = sorted(side.date for side in trajectory.sides if side.date)
    runs: list[list[datetime.date]] = [[]]
    least = max(PERIOD_GAMES, len(dates) // MOST_PERIODS)
    for date, same in groupby(reversed(dates)):
        if len(runs[0]) >= least and (runs[0][0] - date).days >= PERIOD_DAYS:
            runs.insert(0, [])
        runs[0] += same
    if len(runs) > 1 and len(runs[0]) < least / 2:
        runs[:2] = [runs[1] + runs[0]]
    *earlier, last = runs
    periods = [Period(run[-1], run[0], len(run), *figures.bounds(trajectory.then(run))) for run in earlier]
    games = len(trajectory.sides) - sum(map(len, earlier))
    now = _shown(figures.scale, *figures.now[figures.scale])
    periods.append(Period(min(last, default=None), max(last, default=None), games, now.rating, now.low, now.high))
    if not earlier or (change := figures.change(earlier[0], [None])) is None:
        return tuple(periods), None
    direction = "rising" if change[1] > 0 else "falling" if change[2] < 0 else "unclear"
    return tuple(periods), Trend(direction, *change, tuple(periods))


def _explanations(figures: Figures, method: Method) -> tuple[tuple[Phase, ...], tuple[Habit, ...]]:
    trajectory = figures.trajectory
    if method.calibration is None or len(trajectory.sides) < explanations.LEAST_GAMES:
        return (), ()
    ordered = sorted(trajectory.sides, key=in_time)
    given = [side.evidence for side in ordered], trajectory.levels_of(ordered), method.calibration
    return explanations.phases(*given, partial(figures.bounds, trajectory.now)), explanations.habits(*given)


def common_rank(estimate: Estimate) -> float:
    """Orders players whose ratings are on different scales, and those at the floor of one."""
    if estimate.rating is None:
        return -math.inf
    rank = conversion.translate(estimate.rating, estimate.scale, REFERENCE)
    return min(rank, estimate.equivalents.get(REFERENCE, rank)) if estimate.at_floor else rank


def on_scale(rating: float, source: Scale, target: Scale) -> int:
    return _rounded(conversion.translate(rating, source, target), target.floor)


def _rounded(rating: float, floor: int) -> int:
    """Held within the scale, and rounded: the last digit would be noise."""
    return floor if rating < floor else CEILING if rating > CEILING else round(rating / STEP) * STEP


def carry_belief(
    belief: Belief, source: Scale, targets: Collection[Scale], extra: float
) -> Iterator[tuple[float, float, float, bool]]:
    """On each target scale, widened by `extra` levels of deviation and by the error of the translation."""
    rating, reach = belief.rating, Z90 * extra * levels.unit(source)
    below, above = math.hypot(belief.low - rating, reach), math.hypot(belief.high - rating, reach)
    for middle, low, high, deviation, unsure in conversion.carry(
        rating, rating - below, rating + above, source, targets
    ):
        blur = Z90 * deviation
        yield middle, middle - math.hypot(low - middle, blur), middle + math.hypot(high - middle, blur), unsure


def _express(belief: Belief, source: Scale, target: Scale, extra: float) -> Conversion:
    return _shown(target, *next(carry_belief(belief, source, [target], extra)))


def _shown(scale: Scale, middle: float, low: float, high: float, unsure: bool) -> Conversion:
    floor = scale.floor
    return _conversion(scale, _rounded(middle, floor), _rounded(low, floor), _rounded(high, floor), unsure)


def _acpl(games: Sequence[Evidence]) -> float | None:
    average = acpl.average_loss(games)
    return None if average is None else round(average, 1)
