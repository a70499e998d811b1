"""FIDE's rating rules (Handbook B.02), edition by edition, in exact arithmetic."""

import math
from collections.abc import Sequence
from datetime import date, timedelta
from fractions import Fraction
from typing import NamedTuple

from elometer.notes import Note
from elometer.options.values import Number
from elometer.ratings.rounding import exact, half_away, half_up
from elometer.ratings.systems import fide_tables
from elometer.ratings.systems.changes import Change, Result, running

SPEEDS = ("standard", "rapid", "blitz")
LONG_EVENT = timedelta(30)  # a longer one is rated month by month, at the ratings of the day
CAP_400 = date(2009, 7, 1)
K_30_FOR_NEWCOMERS = date(2011, 7, 1)
FLOOR_1000 = date(2012, 7, 1)
K_40_20_10 = date(2014, 7, 1)
LIMIT_700 = date(2017, 7, 1)
HALVES_MAYBE_AWAY, HALVES_AWAY = date(2018, 7, 1), date(2018, 10, 1)  # for the lists of August and November
ONE_CAPPED_GAME = date(2022, 1, 1)
EDITION_2024 = date(2024, 3, 1)
FAST_GAP_600 = date(2024, 12, 1)
NO_CAP_FROM_2650 = date(2025, 10, 1)
_GAP_RULE_CHANGES = (CAP_400, ONE_CAPPED_GAME, EDITION_2024, NO_CAP_FROM_2650)


class RatedEvent(NamedTuple):
    """Played games against rated opponents. All ratings are those of the list in force on the first day."""

    start: date
    rating: int
    results: Sequence[Result]


def floor_on(day: date) -> int:
    return 1400 if day >= EDITION_2024 or day < CAP_400 else 1000 if day >= FLOOR_1000 else 1200


def cap_on(day: date, rating: Number, speed: str = "standard") -> float:
    """The widest gap that counts."""
    if speed == "standard" and day >= NO_CAP_FROM_2650 and rating >= 2650:
        return math.inf
    return 400 if day >= CAP_400 else 350


def cut_k(k: Number, games: int, day: date) -> Number:
    return 700 // games if day >= LIMIT_700 and k * games > 700 else k


def carried(rating: int, since: date, until: date) -> int:
    """The list of March 2024 lifted every rating under 2000."""
    return rating + half_up(Fraction(2, 5) * max(0, 2000 - rating)) * (since < EDITION_2024 <= until)


def peak_of(title: str | None) -> int | None:
    """The GM and IM titles all but always mean that the rating has been 2400."""
    return 2400 if title in ("GM", "IM") else None


def _cases(
    rating: Number, day: date, games_played: int | None, peak: Number | None, birth_year: int | None
) -> list[tuple[int, str]]:
    """Those that apply, each with its K. The first counts."""
    modern = day >= K_40_20_10
    cases = []
    if games_played is not None and games_played < 30:
        cases.append((40 if modern else 30 if day >= K_30_FOR_NEWCOMERS else 25, "new"))
    if max(rating, peak or 0) >= 2400:
        cases.append((10, "2400"))
    if modern and birth_year is not None and day.year - birth_year <= 18 and rating < 2300:
        cases.append((40, "junior"))
    return cases or [(20 if modern else 15, "established")]


def listed_k(rating: Number, day: date, games_played: int | None, peak: Number | None, birth_year: int | None) -> int:
    return _cases(rating, day, games_played, peak, birth_year)[0][0]


def choose_k(
    rating: int, day: date, games_played: int | None = None, peak: int | None = None, birth_year: int | None = None
) -> tuple[int, tuple[Note, ...]]:
    """The K that the list prints, and notes on why. A fact that is not given is taken to be the usual one."""
    (k, case), *_ = cases = _cases(rating, day, games_played, peak, birth_year)
    applies = {
        "ratings.k-order-unconfirmed": len(cases) > 1 and (10, "2400") in cases,
        "ratings.k-30-date-unconfirmed": case == "new" and abs((day - K_30_FOR_NEWCOMERS).days) < 183,
        "ratings.k-junior-again-unconfirmed": case == "junior" and (peak or 0) >= 2300,
        "ratings.k-junior-birthday": case == "junior" and day < ONE_CAPPED_GAME and day.year - 18 == birth_year,
    }
    chosen = Note("ratings.fide-k", "k", k=k, reason=Note(f"ratings.k-case-{case}"))
    return k, (chosen, *(Note(kind) for kind, holds in applies.items() if holds))


def expected_scores(event: RatedEvent, speed: str = "standard") -> tuple[list[Fraction], list[Note]]:
    """Under the gap rule of the event's first day; and notes on what decided them."""
    gaps: list[Number] = [event.rating - result.opponent for result in event.results]
    cap, notes = cap_on(event.start, event.rating, speed), []
    capped: list[Number] = [max(-cap, min(cap, gap)) for gap in gaps]
    wide = [gap for gap in gaps if not -min(cap, 400) <= gap <= min(cap, 400)]
    if cap == math.inf:
        notes += [Note("ratings.no-cap")] * bool(wide)
    elif ONE_CAPPED_GAME <= event.start < EDITION_2024 and wide:
        widest = gaps.index(max(gaps))
        capped = [
            limited if i == widest else max(-cap, gap)
            for i, (gap, limited) in enumerate(zip(gaps, capped, strict=True))
        ]
        notes.append(Note("ratings.one-capped-game"))
        if min(gaps) < -cap:
            notes.append(Note("ratings.lower-capped-unconfirmed"))
        if gaps.count(gaps[widest]) > 1 and gaps[widest] > cap:
            notes.append(Note("ratings.equal-gaps-unconfirmed"))
    elif wide:
        notes.append(Note("ratings.cap", cap=cap))
    if wide and any(0 < (change - event.start).days <= 31 for change in _GAP_RULE_CHANGES):
        notes.append(Note("ratings.gap-rule-date-unconfirmed"))
    return [fide_tables.expected_score(gap) for gap in capped], notes


def period(rating: int, events: Sequence[RatedEvent], k: Number, speed: str = "standard") -> Change:
    """One rating list: K is cut by the number of games, and the total is rounded once."""
    day = max(event.start for event in events)
    games: list[tuple[Result, Fraction]] = []
    notes: list[Note] = []
    for event in events:
        rated = [result for result in event.results if _is_rated(event, result, speed)]
        if unrated := len(event.results) - len(rated):
            notes.append(Note("ratings.gap-600", games=unrated))
        expected, gap_notes = expected_scores(RatedEvent(event.start, event.rating, rated), speed)
        games += zip(rated, expected, strict=True)
        notes += gap_notes
    factor = exact(cut_k(exact(k), len(games), day))
    if factor != exact(k):
        notes.append(Note("ratings.k-cut", games=len(games), k=k, cut=factor))
        notes += [Note("ratings.k-cut-unconfirmed")] * (day < date(2021, 2, 1))

    score, total_expected = sum(result.score for result, _ in games), sum(expected for _, expected in games)
    change = factor * (score - total_expected)
    new = rating + (half_away(change) if day >= HALVES_AWAY else half_up(change))
    if HALVES_MAYBE_AWAY <= day < HALVES_AWAY and half_away(change) != half_up(change):
        notes.append(Note("ratings.half-unconfirmed"))
    if new < floor_on(day):
        kind = "ratings.below-floor-unconfirmed" if day < K_40_20_10 else "ratings.below-floor"
        notes.append(Note(kind, floor=floor_on(day)))
    steps = running(rating, [(result, expected, factor * (result.score - expected)) for result, expected in games])
    distinct = tuple(dict.fromkeys(notes))
    return Change("fide", rating, factor, score, total_expected, change, new, steps, distinct, new >= floor_on(day))


def _is_rated(event: RatedEvent, result: Result, speed: str) -> bool:
    lopsided = abs(event.rating - result.opponent) >= 600 and max(event.rating, result.opponent) > 2600
    return not (lopsided and speed != "standard" and event.start >= FAST_GAP_600)


def first_rating(events: Sequence[Sequence[Result]], day: date) -> Change:
    """An unrated player's first rating, from their events so far. `new_rating` is None while there is none."""
    notes = []
    if not any(result.score for result in events[0]):
        events = events[1:]
        notes.append(Note("ratings.first-event-scoreless"))
    results = [result for event in events for result in event]
    count, score = len(results), sum((result.score for result in results), Fraction())
    total, new = sum(exact(result.opponent) for result in results), None
    if count < 5:
        notes.append(Note("ratings.first-too-few", games=count))
    elif day >= EDITION_2024:
        unlimited = half_up((total + 3600) / (count + 2)) + fide_tables.difference(
            fide_tables.percentage(score + 1, count + 2)
        )
        new = min(2200, unlimited)
        notes.append(Note("ratings.first-rounding-unconfirmed"))
        notes += [Note("ratings.first-limit")] * (unlimited > 2200)
    else:
        above = 2 * score - count
        new = half_up(
            total / count + (20 * above if above >= 0 else fide_tables.difference(fide_tables.percentage(score, count)))
        )
        notes += [Note("ratings.first-edition")] * (day < ONE_CAPPED_GAME)
    published = new is not None and new >= floor_on(day)
    if new is not None and not published:
        notes.append(Note("ratings.first-below-floor", rating=new, floor=floor_on(day)))
    k = choose_k(0, day, games_played=0)[0] if published else None
    return Change("fide", None, k, score, None, None, new, (), tuple(notes), published)
