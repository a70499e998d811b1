"""Everybody's change of rating, period by period where a file has several."""

import datetime
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from elometer.ratings.events.model import Entrant, Event, Stage
from elometer.ratings.systems import fide, uscf
from elometer.ratings.systems.changes import Change, Result, joined
from elometer.ratings.systems.dispatch import Rules

Played = dict[Stage, list[tuple[Entrant, Fraction]]]  # one player's opponents and scores


def played_by(event: Event, entrant: Entrant) -> Played:
    found: Played = {}
    for game in entrant.rounds.values():
        if game.kind == "played" and game.opponent:
            found.setdefault(game.stage, []).append((event.entrants[game.opponent], game.score))
    return found


def rated_in(played: Played, stage: Stage) -> list[Result]:
    return [Result(rating, score) for other, score in played[stage] if (rating := other.rating_in(stage))]


def changes_in(event: Event, played: dict[int, Played], rules: Rules, dated_rules: bool) -> dict[int, Change | None]:
    """With `dated_rules`, each of several stages has the rules of its own first day."""
    stages = sorted({stage for games in played.values() for stage in games}, key=_order)
    days = {stage: (dated_rules and len(stages) > 1 and stage.start) or rules.date for stage in stages}
    if rules.system == "fide":
        return {number: _fide(entrant, played[number], days, rules) for number, entrant in event.entrants.items()}
    periods: dict[int, list[Change]] = {number: [] for number in event.entrants}
    for stage, day in days.items():
        games = {number: games[stage] for number, games in played.items() if stage in games}
        present = event.entrants if len(days) == 1 else {number: event.entrants[number] for number in games}
        for number, change in zip(present, _us_chess(present, games, stage, replace(rules, date=day)), strict=True):
            periods[number] += filter(None, [change])
    return {number: _added(changes) if changes else None for number, changes in periods.items()}


def _order(stage: Stage) -> tuple[datetime.date, str]:
    return stage.end or datetime.date.max, stage.event


def _fide(entrant: Entrant, played: Played, days: dict[Stage, datetime.date], rules: Rules) -> Change:
    """A period holds the stages that end in one month."""
    stages = sorted(played, key=_order)
    if entrant.rating is None:
        day = days[stages[-1]] if stages else rules.date
        return fide.first_rating([rated_in(played, stage) for stage in stages] or [[]], day)
    months: dict[object, list[fide.RatedEvent]] = {}
    for stage in stages:
        if rating := entrant.rating_in(stage):
            rated = fide.RatedEvent(days[stage], rating, rated_in(played, stage))
            months.setdefault(stage.end and stage.end.replace(day=1), []).append(rated)
    peak, before, periods = entrant.peak or fide.peak_of(entrant.title) or 0, entrant.games_played, []
    for events in months.values() or [[fide.RatedEvent(rules.date, entrant.rating, [])]]:
        day, rating, _ = events[-1]
        guess = fide.listed_k(rating, day, before, peak := max(peak, rating), entrant.birth_year)
        periods.append(fide.period(rating, events, entrant.k or rules.k or guess, rules.speed or "standard"))
        before = None if before is None else before + len(periods[-1].games)
    return _added(periods)


def _us_chess(
    entrants: dict[int, Entrant], games: dict[int, list[tuple[Entrant, Fraction]]], stage: Stage, rules: Rules
) -> list[Change | None]:
    members = [
        uscf.member(e.rating_in(stage), rules.date, e.games_played, e.peak, e.floor, e.birth_year)
        for e in entrants.values()
    ]
    place = {number: i for i, number in enumerate(entrants)}
    met = [[(place[other.number], score) for other, score in games.get(number, ())] for number in entrants]
    return uscf.rate_event(members, met, uscf.bonus_threshold(rules.date) if rules.bonus is None else rules.bonus)


def _added(periods: Sequence[Change]) -> Change:
    """Each starts from the file's rating, which other games may have moved. The new rating is by these games alone."""
    if len(periods) == 1:
        return periods[0]
    first, *later = periods
    moved = sum((period.new_rating or 0) - int(period.rating) for period in later if period.rating)
    return replace(joined(periods), new_rating=(first.new_rating or 0) + moved)
