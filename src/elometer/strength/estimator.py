"""From a player's evidence to their estimate. Pure, and the same in whatever order the games come."""

import datetime
import math
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from elometer.ratings import conversion
from elometer.ratings.conversion import CEILING, Z90, Conversion
from elometer.ratings.scales import POOLS, REFERENCE, Scale
from elometer.strength import acpl, doubts, explanations, levels
from elometer.strength.evidence import Evidence, Record
from elometer.strength.methods import Method
from elometer.strength.posterior import PRIORS, STEP, Belief, Reading, believe
from elometer.strength.results import Confidence, Estimate, GameEstimate, Part

# The width of the interval, as a share of the width before any game was seen.
_HIGH_CONFIDENCE, _MEDIUM_CONFIDENCE = 0.42, 0.68
_GAMES_FOR_HIGH, _GAMES_FOR_MEDIUM = 10, 3
_FLOORS = {scale: scale.floor for scale in Scale}
_NAMES = {scale: scale.value for scale in Scale}
# Among thousands of players the same rounded figures come up again and again, and are held once.
_conversion = lru_cache(1 << 16)(Conversion)


def why_unused(records: Sequence[Record], method: Method) -> list[tuple[str, str] | None]:
    """For each record, the reason and the cause if it is left out. Unusual starts count only for want of others."""
    has_usual = any(method.moves(r.evidence) and not r.evidence.unusual_start for r in records)

    def why(game: Evidence) -> tuple[str, str] | None:
        if not method.moves(game):
            return "nothing-to-judge", "the game ends, or is decided, before a move that could be judged"
        if game.unusual_start and has_usual:
            return "unusual-start", "Chess960 and set-up positions cannot be fairly judged"
        return None

    return [why(record.evidence) for record in records]


def default_scale(records: Sequence[Record]) -> Scale:
    """The pool with most games, among those whose place of play is known."""
    return _commonest([record for record in records if record.known_venue])


def estimate(name: str, records: Sequence[Record], method: Method, scale: Scale) -> Estimate:
    """`records` are the ones in use: at least one."""
    games = [record.evidence for record in records]
    counts = Counter(game.pool for game in games)
    readings = method.readings(games)
    home = scale if scale in counts else _commonest(records)
    belief = believe(readings, home)
    moves = sum(map(method.moves, games))
    guessed = sum(not record.known_venue for record in records)
    machine_like = method.calibration is not None and method.calibration.is_machine_like(games)
    doubt = doubts.assess(games, moves, belief.rating, home, guessed, machine_like)

    on = dict(zip(_NAMES, _express(belief, home, _NAMES, doubt.spread(home)), strict=True))
    alone = {home: on[home]}
    if len(readings) > 1:
        for reading in readings:
            pool, spread = reading.pool, doubt.spread(reading.pool)
            (alone[pool],) = _express(believe([reading], pool), pool, [pool], spread)
            if pool is not home:
                (on[pool],) = _express(believe(readings, pool), pool, [pool], spread)

    def part(reading: Reading, share: float) -> Part:
        own = alone[reading.pool]
        return Part(reading.pool, counts[reading.pool], own.rating, own.low, own.high, round(share, 3))

    def single(record: Record) -> GameEstimate:
        game = record.evidence
        own = belief if len(games) == 1 else believe(method.readings([game]), game.pool)
        return _game_estimate(record, on_scale(own.rating, game.pool, scale), method.moves(game))

    answer = on.pop(scale)
    notes = list(doubt.notes)
    if answer.extrapolated:
        notes.append(f"Converted from {home.label} beyond the data that links the two scales, so it is a rough guess.")
    found = Estimate(
        name=name,
        method=method.name,
        scale=scale,
        rating=answer.rating,
        low=answer.low,
        high=answer.high,
        confidence=_confidence(answer, len(games), doubt.most),
        games=len(games),
        moves=moves,
        acpl=_shown_acpl(games),
        note=" ".join(notes) or None,
        equivalents={_NAMES[target]: other.rating for target, other in on.items()},
        conversions=tuple(on.values()),
        parts=tuple(sorted(map(part, readings, belief.shares), key=lambda own: -own.games)),
        per_game=tuple(map(single, records)),
    )
    return found if doubt.unfair else _explained(found, records, method, belief, home, doubt.spread(home))


def _explained(
    found: Estimate, records: Sequence[Record], method: Method, belief: Belief, home: Scale, spread: float
) -> Estimate:
    if method.calibration is None or len(records) < explanations.LEAST_GAMES:
        return found
    ordered = sorted(records, key=lambda record: (record.date or datetime.date.min, record.evidence))
    games = [record.evidence for record in ordered]
    at = {
        p.scale: float(levels.level_in(p.scale, conversion.translate(belief.rating, home, p.scale)))
        for p in found.parts
    }
    unit = levels.unit(home)

    def bounds(own: Belief, extra: float) -> tuple[int, int, int]:
        (shown,) = _express(own, home, [found.scale], extra)
        return shown.rating, shown.low, shown.high

    def moved(by: float, deviation: float) -> tuple[int, int, int]:
        rating, low, high = (value + by * unit for value in (belief.rating, belief.low, belief.high))
        return bounds(Belief(rating, low, high, ()), math.hypot(spread, deviation * unit))

    def of_some(some: Sequence[Record]) -> tuple[int, int, int]:
        return bounds(believe(method.readings([record.evidence for record in some]), home), spread)

    below, above = (conversion.translate(belief.rating + step * unit, home, found.scale) for step in (-0.5, 0.5))
    return replace(
        found,
        phases=explanations.phases(games, at, method.calibration, moved),
        trend=explanations.trend(ordered, at, method.calibration, above - below, of_some),
        habits=explanations.habits(games, at, method.calibration),
    )


def common_rank(estimate: Estimate) -> float:
    """Orders players whose ratings are on different scales."""
    return -math.inf if estimate.rating is None else conversion.translate(estimate.rating, estimate.scale, REFERENCE)


def on_scale(rating: float, source: Scale, target: Scale) -> int:
    return _rounded(conversion.translate(rating, source, target), _FLOORS[target])


def _rounded(rating: float, floor: int) -> int:
    """Held within the scale, and rounded: the last digit would be noise."""
    return floor if rating < floor else CEILING if rating > CEILING else round(rating / STEP) * STEP


def _commonest(records: Sequence[Record]) -> Scale:
    pools = [record.evidence.pool for record in records]
    return max(reversed(POOLS), key=pools.count) if pools else REFERENCE


def _express(belief: Belief, source: Scale, targets: Collection[Scale], extra: float) -> Iterator[Conversion]:
    """On each target scale, widened by an extra standard deviation and by the error of the translation."""
    rating = belief.rating
    below, above = math.hypot(belief.low - rating, Z90 * extra), math.hypot(belief.high - rating, Z90 * extra)
    carried = conversion.carry(rating, rating - below, rating + above, source, targets)
    for target, (middle, low, high, deviation, extrapolated) in zip(targets, carried, strict=True):
        blur, floor = Z90 * deviation, _FLOORS[target]
        low, high = middle - math.hypot(low - middle, blur), middle + math.hypot(high - middle, blur)
        yield _conversion(target, _rounded(middle, floor), _rounded(low, floor), _rounded(high, floor), extrapolated)


def _confidence(answer: Conversion, games: int, most: Confidence) -> Confidence:
    share = (answer.high - answer.low) / (2 * Z90 * PRIORS[answer.scale.family][1])
    if most == "low" or games < _GAMES_FOR_MEDIUM or share > _MEDIUM_CONFIDENCE:
        return "low"
    is_high = most == "high" and games >= _GAMES_FOR_HIGH and share <= _HIGH_CONFIDENCE and not answer.extrapolated
    return "high" if is_high else "medium"


def _shown_acpl(games: Sequence[Evidence]) -> float | None:
    average = acpl.average_loss(games)
    return None if average is None else round(average, 1)


def _game_estimate(record: Record, rating: int, moves: int) -> GameEstimate:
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
