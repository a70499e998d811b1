"""From a player's evidence to their estimate. Pure, and the same in whatever order the games come."""

import datetime
import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import groupby

from elometer.scales import conversion
from elometer.scales.conversion import CEILING, Z90, Conversion
from elometer.scales.scale import POOLS, REFERENCE, Scale
from elometer.strength import acpl, caveats, explanations, levels
from elometer.strength.caveats import Doubt
from elometer.strength.evidence import Evidence, JudgedSide
from elometer.strength.methods import Method
from elometer.strength.posterior import STEP, Belief, believe
from elometer.strength.results import Confidence, Estimate, GameEstimate, Part, Period, Trend
from elometer.strength.trajectory import Change, PoolGames, Trajectory, by_pool, in_time

HIGH_CONFIDENCE, MEDIUM_CONFIDENCE = 450, 700  # the widest range of each, in points
PERIOD_GAMES, PERIOD_DAYS, MOST_PERIODS = 10, 30, 8
_FLOORS = {scale: scale.floor for scale in Scale}
_NAMES = {scale: scale.value for scale in Scale}
# Among thousands of players the same rounded figures come up again and again, and are held once.
_conversion = lru_cache(1 << 16)(Conversion)


def why_unused(records: Sequence[JudgedSide], method: Method) -> list[tuple[str, str] | None]:
    """For each record, the reason and the cause if it is left out. Unusual starts count only for want of others."""
    has_usual = any(method.moves(r.evidence) and not r.evidence.unusual_start for r in records)
    best_copy: dict[int, JudgedSide] = {}
    for record in sorted(records, key=_tells_most_first) if len(records) > 1 else records:
        best_copy.setdefault(record.evidence.digest, record)

    def why(record: JudgedSide) -> tuple[str, str] | None:
        game = record.evidence
        if not method.moves(game):
            return "nothing-to-judge", "the game ends, or is decided, before a move that could be judged"
        if game.unusual_start and has_usual:
            return "unusual-start", "Chess960 and set-up positions cannot be fairly judged"
        if (copy := best_copy[game.digest]) is not record:
            where = "" if copy.file == record.file else f" of {copy.file}"
            return "duplicate", f"the moves are those of game {copy.index}{where}, and count once"
        return None

    return list(map(why, records))


def _tells_most_first(record: JudgedSide) -> tuple[object, ...]:
    return len(record.evidence.pools), -record.evidence.timing, in_time(record)


def default_scale(records: Sequence[JudgedSide]) -> Scale:
    """The pool with most games, among those whose place of play is known."""
    pools = [record.evidence.pool for record in records if record.evidence.known_venue]
    return max(reversed(POOLS), key=pools.count) if pools else REFERENCE


def estimate(name: str, records: Sequence[JudgedSide], method: Method, scale: Scale) -> Estimate:
    """`records` are the ones in use: at least one."""
    games = [record.evidence for record in records]
    whole = Trajectory(by_pool(records, method), scale)
    doubt = caveats.assess(whole, method)
    shown = Shown(whole, doubt, scale)

    on = dict(zip(_NAMES, _express(whole.now, whole.home, _NAMES, doubt), strict=True))
    for group in whole.groups:  # a pool that was played in needs no conversion
        if len(group.pools) == 1 and (pool := group.pools[0]) is not whole.home:
            (on[pool],) = _express(Trajectory(whole.groups, pool).now, pool, [pool], doubt)

    def part(alone: Trajectory, share: float) -> Part:
        pool, *others = alone.groups[0].pools
        (own,) = [on[pool]] if alone is whole else _express(alone.now, alone.home, [pool], doubt)
        figures = own.rating, own.low, own.high, round(share, 3), on_scale(alone.now.rating, alone.home, scale)
        return Part(pool, len(alone.records), *figures, known=not others)

    def single(record: JudgedSide) -> GameEstimate:
        game = record.evidence
        if len(games) == 1:
            rating, pool = whole.now.rating, whole.home
        elif len(game.pools) == 1:
            rating, pool = believe(method.reading([game], game.pool)).rating, game.pool
        else:
            alone = Trajectory([PoolGames([record], method)])
            rating, pool = alone.now.rating, alone.home
        return _game_estimate(record, on_scale(rating, pool, scale), method.moves(game))

    answer, others = on[scale], [own for own in on.values() if own.scale is not scale]
    notes = list(doubt.notes)
    if answer.rating <= scale.floor:
        notes.insert(0, f"{scale.label} ratings start at {scale.floor}, and this play may be weaker than that.")
    if answer.extrapolated:
        notes.append(f"Converted from {whole.home.label} beyond the data that links the two scales: a rough guess.")
    periods, trend = _over_time(shown)
    found = Estimate(
        name=name,
        method=method.name,
        scale=scale,
        rating=answer.rating,
        low=answer.low,
        high=answer.high,
        confidence=_confidence(shown.width()),
        games=len(games),
        moves=sum(map(method.moves, games)),
        acpl=_shown_acpl(games),
        note=" ".join(notes) or None,
        equivalents={_NAMES[other.scale]: other.rating for other in others},
        conversions=tuple(others),
        parts=tuple(map(part, whole.parts, whole.path.shares.tolist() if len(whole.parts) > 1 else [1.0])),
        periods=periods,
        trend=None if doubt.unfair else trend,
        per_game=tuple(map(single, records)),
    )
    return found if doubt.unfair else _explained(found, shown, method)


class Shown:
    """A trajectory's figures on the scale of the answer, with every doubt in their ranges."""

    def __init__(self, trajectory: Trajectory, doubt: Doubt, scale: Scale) -> None:
        self.trajectory, self.scale, self._doubt = trajectory, scale, doubt

    def bounds(self, belief: Belief, by: float = 0.0, deviation: float = 0.0) -> tuple[int, int, int]:
        """The rating and its range, `by` so many levels higher and with so many more of deviation."""
        home = self.trajectory.home
        moved = Belief(*(end + by * levels.unit(home) for end in belief))
        doubt = replace(self._doubt, levels=math.hypot(self._doubt.levels, deviation))
        (own,) = _express(moved, home, [self.scale], doubt)
        return own.rating, own.low, own.high

    def width(self) -> int:
        """Of the range, as it would be if the scale had no ends."""
        ((_, low, high, _),) = _carry(self.trajectory.now, self.trajectory.home, [self.scale], self._doubt)
        return (round(high / STEP) - round(low / STEP)) * STEP

    def change(
        self, before: Sequence[datetime.date | None], after: Sequence[datetime.date | None]
    ) -> tuple[int, int, int] | None:
        """The difference of the two strengths, rounded as they are shown but not held to a floor, and its range."""
        own = self.trajectory
        if (change := own.change(before, after)) is None:
            return None
        ratings = (conversion.translate(own.then(dates).rating, own.home, self.scale) for dates in (before, after))
        first, second = (round(rating / STEP) * STEP for rating in ratings)
        reach = round(Z90 * self._points(change) / STEP + 0.5) * STEP
        return second - first, second - first - reach, second - first + reach

    def _points(self, change: Change) -> float:
        now, home = self.trajectory.now.rating, self.trajectory.home
        low, high = (conversion.translate(now + step * change.deviation, home, self.scale) for step in (-1, 1))
        return (high - low) / 2


def _over_time(shown: Shown) -> tuple[tuple[Period, ...], Trend | None]:
    """A period has the mean strength of its games, but the last, which has the strength now."""
    own = shown.trajectory
    dates = sorted(record.date for record in own.records if record.date)
    spells: list[list[datetime.date]] = [[]]
    least = max(PERIOD_GAMES, len(dates) // MOST_PERIODS)
    for date, same in groupby(reversed(dates)):
        if len(spells[0]) >= least and (spells[0][0] - date).days >= PERIOD_DAYS:
            spells.insert(0, [])
        spells[0] += same
    if len(spells) > 1 and len(spells[0]) < least / 2:
        spells[1] += spells[0]
        del spells[0]
    *earlier, last = spells
    periods = [Period(spell[-1], spell[0], len(spell), *shown.bounds(own.then(spell))) for spell in earlier]
    games = len(own.records) - sum(map(len, earlier))
    periods.append(Period(min(last, default=None), max(last, default=None), games, *shown.bounds(own.now)))
    if not earlier or (change := shown.change(earlier[0], [None])) is None:
        return tuple(periods), None
    direction = "rising" if change[1] > 0 else "falling" if change[2] < 0 else "unclear"
    return tuple(periods), Trend(direction, *change, tuple(periods))


def _explained(found: Estimate, shown: Shown, method: Method) -> Estimate:
    own = shown.trajectory
    if method.calibration is None or len(own.records) < explanations.LEAST_GAMES:
        return found
    ordered = sorted(own.records, key=in_time)
    games, then = [record.evidence for record in ordered], own.levels_of(ordered)
    phases = explanations.phases(games, then, method.calibration, lambda *moved: shown.bounds(own.now, *moved))
    return replace(
        found, phases=() if found.at_floor else phases, habits=explanations.habits(games, then, method.calibration)
    )


def common_rank(estimate: Estimate) -> float:
    """Orders players whose ratings are on different scales, and those at the floor of one."""
    if estimate.rating is None:
        return -math.inf
    rank = conversion.translate(estimate.rating, estimate.scale, REFERENCE)
    return min(rank, estimate.equivalents.get(REFERENCE, rank)) if estimate.at_floor else rank


def on_scale(rating: float, source: Scale, target: Scale) -> int:
    return _rounded(conversion.translate(rating, source, target), _FLOORS[target])


def _rounded(rating: float, floor: int) -> int:
    """Held within the scale, and rounded: the last digit would be noise."""
    return floor if rating < floor else CEILING if rating > CEILING else round(rating / STEP) * STEP


def _carry(
    belief: Belief, source: Scale, targets: Collection[Scale], doubt: Doubt
) -> Iterator[tuple[float, float, float, bool]]:
    """On each target scale, widened by the doubt and by the error of the translation."""
    rating, extra = belief.rating, Z90 * doubt.levels * levels.unit(source)
    below, above = math.hypot(belief.low - rating, extra), math.hypot(belief.high - rating, extra)
    for middle, low, high, deviation, unsure in conversion.carry(
        rating, rating - below, rating + above, source, targets
    ):
        blur = Z90 * deviation
        yield middle, middle - math.hypot(low - middle, blur), middle + math.hypot(high - middle, blur), unsure


def _express(belief: Belief, source: Scale, targets: Collection[Scale], doubt: Doubt) -> Iterator[Conversion]:
    for target, (middle, low, high, unsure) in zip(targets, _carry(belief, source, targets, doubt), strict=True):
        floor = _FLOORS[target]
        yield _conversion(target, _rounded(middle, floor), _rounded(low, floor), _rounded(high, floor), unsure)


def _confidence(width: int) -> Confidence:
    return "high" if width <= HIGH_CONFIDENCE else "medium" if width <= MEDIUM_CONFIDENCE else "low"


def _shown_acpl(games: Sequence[Evidence]) -> float | None:
    average = acpl.average_loss(games)
    return None if average is None else round(average, 1)


def _game_estimate(record: JudgedSide, rating: int, moves: int) -> GameEstimate:
    game = record.evidence
    return GameEstimate(
        record.file,
        record.index,
        "white" if record.white else "black",
        record.date,
        game.pool,
        rating,
        _shown_acpl([game]),
        moves,
    )
