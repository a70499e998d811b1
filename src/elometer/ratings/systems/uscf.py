"""US Chess ratings, after Glickman and Doan's "The US Chess Rating System"."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from fractions import Fraction

from elometer.notes import Note
from elometer.ratings.rounding import half_up
from elometer.ratings.systems import elo
from elometer.ratings.systems.changes import Change, Result, running
from elometer.scales.scale import expected_score

ABSOLUTE_FLOOR = 100
UNRATED_START = 1300  # or 50 times the age, if that is less
# By an event's last day, from US Chess's announcements. How long B had been 10 before the first is not known here.
FIRST_KNOWN_BONUS = date(2015, 6, 1)
_BONUS_SINCE = (
    (date(2025, 1, 1), 10),
    (date(2023, 2, 1), 12),
    (date(2017, 5, 1), 14),
    (FIRST_KNOWN_BONUS, 12),
    (date.min, 10),
)


@dataclass(frozen=True)
class Member:
    """Before an event. `games` is None for an established rating, and `record` is `won` or `lost` if all were."""

    rating: float
    games: int | None = None
    record: str | None = None
    floor: int = ABSOLUTE_FLOOR


def bonus_threshold(day: date) -> int:
    return next(threshold for since, threshold in _BONUS_SINCE if day >= since)


def earned_floor(peak: float) -> int:
    floor = (half_up(peak) - 200) // 100 * 100
    return min(floor, 2100) if floor >= 1200 else ABSOLUTE_FLOOR


def member(
    rating: float | None, day: date, games: int | None, peak: int | None, floor: int | None, birth_year: int | None
) -> Member:
    """An unrated player starts from their age. An established one has at least the floor of today's rating."""
    if rating is None:
        return Member(max(ABSOLUTE_FLOOR, min(UNRATED_START, 50 * (day.year - (birth_year or 0)))), 0)
    earned = earned_floor(max(peak or 0, rating)) if games is None or games > 25 else ABSOLUTE_FLOOR
    return Member(rating, games, floor=max(floor or 0, earned))


def rate(
    member: Member, results: Sequence[Result], threshold: float, dual: bool = False, match: bool = False
) -> Change:
    """One pass over one event."""
    old, count, score = member.rating, len(results), sum((result.score for result in results), Fraction())
    effective = 50 / math.sqrt(0.662 + 0.00000739 * (2569 - old) ** 2) if old <= 2355 else 50
    effective = effective if member.games is None else min(effective, member.games)
    expected = [expected_score(old, result.opponent) for result in results]
    notes, k = [], None
    if (member.games is not None and member.games <= 8) or member.record:
        new = _special(member, effective, results)
        notes.append(Note("ratings.uscf-special"))
        changes = [float(result.score) - _linear(old, float(result.opponent)) for result in results]
        changes = [800 * surplus / (effective + count) for surplus in changes]
    else:
        k = 800 * (min(1, max(0.25, 6.5 - 0.0025 * old)) if dual else 1) / (effective + count)
        changes = [k * (float(result.score) - chance) for result, chance in zip(results, expected, strict=True)]
        new = old + math.fsum(changes)
        repeated = any(times > 2 for who, times in Counter(result.who for result in results).items() if who is not None)
        bonus = 0 if repeated or count < 3 or match else new - old - threshold * math.sqrt(max(count, 4))
        if bonus > 0:
            new += bonus
            notes.append(Note("ratings.uscf-bonus", bonus=bonus, threshold=threshold))
            notes += [Note("ratings.uscf-three-games-unconfirmed")] * (count == 3)
    if match and abs(new - old) > 50:
        new = old + math.copysign(50, new - old)
        notes.append(Note("ratings.uscf-match"))
    if new < member.floor:
        new = member.floor
        notes.append(Note("ratings.uscf-floor", floor=member.floor))
    steps = running(old, list(zip(results, expected, _fitted(changes, new - old), strict=True)))
    return Change("uscf", old, k, score, math.fsum(expected), new - old, half_up(new), steps, tuple(notes))


def _fitted(changes: Sequence[float], total: float) -> list[float]:
    """The games' parts in a total that a bonus, floor or cap has moved. The side that prevailed, gains or losses, is
    scaled, so that no game changes its sign.
    """
    plain = math.fsum(changes)
    side = math.fsum(change for change in changes if change * plain > 0)
    if not side or (factor := 1 + (total - plain) / side) < 0:  # as with a floor above the rating
        return [*changes[:-1], changes[-1] + total - plain]
    return [change * factor if change * plain > 0 else change for change in changes]


def _linear(rating: float, opponent: float) -> float:
    return min(1, max(0, 0.5 + (rating - opponent) / 800))


def _special(member: Member, effective: float, results: Sequence[Result]) -> float:
    shift, share = {"won": (-400, 1.0), "lost": (400, 0.0), None: (0, 0.5)}[member.record]
    target = float(sum(result.score for result in results)) + share * effective
    weighted = [(effective, member.rating + shift), *((1.0, float(result.opponent)) for result in results)]

    def points(rating: float) -> float:
        return math.fsum(weight * _linear(rating, other) for weight, other in weighted)

    lowest, highest = (elo.solve(points, target + margin, -1000, 5000) for margin in (-1e-9, 1e-9))
    return min(2700, round(min(max(member.rating, lowest), highest), 5))


def rate_event(
    members: Sequence[Member], games: Sequence[Sequence[tuple[int, Fraction]]], threshold: float
) -> list[Change | None]:
    """Both passes, for everybody. `games` holds each member's opponents, by place, with the scores."""

    def one_pass(ratings: Sequence[float], players: Sequence[Member]) -> list[Change | None]:
        def one(member: Member, played: Sequence[tuple[int, Fraction]]) -> Change:
            results = [Result(ratings[other], score, who=other) for other, score in played]
            return rate(member, results, threshold, match=len(members) == 2)

        return [one(member, played) if played else None for member, played in zip(players, games, strict=True)]

    def after(changes: Sequence[Change | None]) -> list[float]:
        return [m.rating + float(c.change or 0) if c else m.rating for m, c in zip(members, changes, strict=True)]

    before = [member.rating for member in members]
    guesses = after(one_pass(before, [replace(member, games=1) for member in members]))
    before = [guess if m.games == 0 else m.rating for m, guess in zip(members, guesses, strict=True)]
    return one_pass(after(one_pass(before, [replace(m, floor=ABSOLUTE_FLOOR) for m in members])), members)
