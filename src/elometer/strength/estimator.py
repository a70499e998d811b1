"""From a player's evidence to their estimate. Pure, and the same in whatever order the games come."""

import datetime
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from elometer.ratings import conversion
from elometer.ratings.conversion import Z90, Conversion
from elometer.ratings.scales import POOLS, REFERENCE, Scale
from elometer.strength import acpl, doubts, explanations, levels
from elometer.strength.evidence import Evidence, Record
from elometer.strength.methods import Method
from elometer.strength.posterior import PRIORS, STEP, Belief, Reading, believe
from elometer.strength.results import Confidence, Estimate, GameEstimate, Part

# The width of the interval, as a share of the width before any game was seen.
_HIGH_CONFIDENCE, _MEDIUM_CONFIDENCE = 0.42, 0.68
_GAMES_FOR_HIGH, _GAMES_FOR_MEDIUM = 10, 3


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

    def on(target: Scale) -> Conversion:
        source = target if target in counts else home
        return _express(belief if source is home else believe(readings, source), source, target, doubt.spread(source))

    def alone(reading: Reading, share: float) -> Part:
        own = _express(believe([reading], reading.pool), reading.pool, reading.pool, doubt.spread(reading.pool))
        return Part(reading.pool, counts[reading.pool], own.rating, own.low, own.high, round(share, 3))

    answer, others = on(scale), tuple(on(target) for target in Scale if target is not scale)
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
        equivalents={other.scale.value: other.rating for other in others},
        conversions=others,
        parts=tuple(sorted(map(alone, readings, belief.shares), key=lambda part: -part.games)),
        per_game=tuple(_mini_estimate(record, method, scale) for record in records),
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
    unit = float(levels.UNIT[POOLS.index(home)])

    def bounds(own: Belief, extra: float) -> tuple[int, int, int]:
        shown = _express(own, home, found.scale, extra)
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
    """Translated, held within the scale, and rounded: the last digit would be noise."""
    return round(min(max(conversion.translate(rating, source, target), target.floor), conversion.CEILING) / STEP) * STEP


def _commonest(records: Sequence[Record]) -> Scale:
    counts = Counter(record.evidence.pool for record in records)
    return max(reversed(POOLS), key=counts.__getitem__) if counts else REFERENCE


def _express(belief: Belief, source: Scale, target: Scale, extra: float) -> Conversion:
    """On the target scale, widened by an extra standard deviation and by the error of the translation."""
    middle = conversion.translate(belief.rating, source, target)
    blur = Z90 * conversion.uncertainty(belief.rating, source, target)

    def end(bound: float, sign: int) -> int:
        moved = conversion.translate(
            belief.rating + sign * math.hypot(bound - belief.rating, Z90 * extra), source, target
        )
        return on_scale(middle + sign * math.hypot(moved - middle, blur), target, target)

    extrapolated = conversion.is_extrapolated(belief.rating, source, target)
    return Conversion(target, on_scale(middle, target, target), end(belief.low, -1), end(belief.high, 1), extrapolated)


def _confidence(answer: Conversion, games: int, most: Confidence) -> Confidence:
    share = (answer.high - answer.low) / (2 * Z90 * PRIORS[answer.scale.family][1])
    if most == "low" or games < _GAMES_FOR_MEDIUM or share > _MEDIUM_CONFIDENCE:
        return "low"
    is_high = most == "high" and games >= _GAMES_FOR_HIGH and share <= _HIGH_CONFIDENCE and not answer.extrapolated
    return "high" if is_high else "medium"


def _shown_acpl(games: Sequence[Evidence]) -> float | None:
    average = acpl.average_loss(games)
    return None if average is None else round(average, 1)


def _mini_estimate(record: Record, method: Method, scale: Scale) -> GameEstimate:
    game = record.evidence
    rating = on_scale(believe(method.readings([game]), game.pool).rating, game.pool, scale)
    return GameEstimate(
        record.file,
        record.index,
        "white" if record.white else "black",
        record.date,
        game.pool,
        rating,
        _shown_acpl([game]),
        method.moves(game),
    )
