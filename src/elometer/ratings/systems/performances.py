"""Performance ratings: the four ways to say what a score against some opponents is worth."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from fractions import Fraction

from elometer.notes import Note
from elometer.options.values import Number
from elometer.ratings import limits
from elometer.ratings.norms import requirements
from elometer.ratings.rounding import exact, half_up
from elometer.ratings.systems import elo, fide, fide_tables
from elometer.ratings.systems.changes import Change, Result
from elometer.ratings.systems.dispatch import Rules
from elometer.scales.scale import expected_score


@dataclass(frozen=True)
class Performance:
    """`logistic` and `exact` are None at 0% and 100%. `norm_levels` goes by the numbers alone."""

    games: int
    score: Fraction
    average_opponent: int
    fide: int
    logistic: float | None
    linear: float
    exact: float | None
    norm_levels: tuple[str, ...]
    notes: tuple[Note, ...]


def fide_performance(opponents: Sequence[Number], score: Number) -> int:
    return requirements.average(opponents) + fide_tables.difference(fide_tables.percentage(score, len(opponents)))


def performance(opponents: Sequence[Number], score: Number, date: date | None = None) -> Performance:
    """What this score against these opponents is worth, and the norms that it is enough for on that date."""
    games, counts = len(opponents), Counter(opponents)
    points = limits.score(score, games)
    for opponent in counts:
        limits.rating(opponent)
    mean, share = float(sum(map(exact, opponents)) / games), float(points / games)
    logistic = solved = None
    if 0 < share < 1:
        logistic = round(mean + 400 * math.log10(share / (1 - share)), 1)
        root = elo.solve(lambda r: sum(n * expected_score(r, o) for o, n in counts.items()), float(points), -3000, 7000)
        solved = round(root, 1)

    levels, notes = [], []
    for standard in requirements.standards(date or Rules().date) if games >= requirements.LEAST_GAMES else ():
        raised, least = requirements.average(standard.raised(opponents)), standard.least_average(points, games)
        if least is not None and raised >= least:
            levels.append(standard.title)
            if requirements.average(opponents) < least:
                notes.append(Note("norms.level-needs-raise", title=standard.title, rating=standard.raise_to))
        notes += filter(None, [requirements.borderline(standard.title, raised, points, games)])
    if games >= requirements.LEAST_GAMES and requirements.is_short_by_rounding(points, games):
        notes.append(Note("norms.short-by-rounding-unconfirmed"))
    linear, table = round(mean + 800 * (share - 0.5), 1), fide_performance(opponents, points)
    average = requirements.average(opponents)
    return Performance(games, points, average, table, logistic, linear, solved, tuple(levels), tuple(notes))


def change_from_total(rating: Number, opponents: Sequence[Number], score: Number, rules: Rules) -> Change:
    """Under FIDE's rules or Elo's curve, with the rating held fixed, so that only the total score matters."""
    limits.rating(rating, "rating")
    k, notes = rules.k_for(rating)
    if rules.system == "fide":
        results = [Result(half_up(opponent), exact(score) / len(opponents)) for opponent in opponents]
        listed = limits.whole_rating(rating, "rating")
        found = fide.period(listed, [fide.RatedEvent(rules.date, listed, results)], k)
        return replace(found, games=(), notes=(*found.notes, *notes))
    expected = math.fsum(expected_score(rating, opponent) for opponent in opponents)
    change = float(k) * (float(score) - expected)
    return Change("elo", rating, k, score, expected, change, half_up(float(rating) + change), (), notes)
