"""One player's rating, game by game and period by period."""

import datetime
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, takewhile
from statistics import median

from elometer.games.outcomes import event_of
from elometer.notes import Note
from elometer.options.values import Number
from elometer.players.player_games import PlayerGame
from elometer.ratings.calculator.rated_games import RatedGames, result_of
from elometer.ratings.rounding import half_up
from elometer.ratings.systems import dispatch, fide
from elometer.ratings.systems.changes import Change, joined
from elometer.ratings.systems.dispatch import EventResults, Rules

Games = Sequence[PlayerGame]


def is_fide_rated(rated: RatedGames, rating: Number | None) -> bool:
    """Played over the board, or with FIDE ids, and at ratings that FIDE could have published."""
    games = rated.games
    has_ids = any({"whitefideid", "blackfideid"} & one.game.tags.keys() for one in games)
    if rated.is_online or "chess960" in rated.pool or not (rated.pool.startswith("fide") or has_ids):
        return False
    floors = [fide.floor_on(one.game.date or datetime.date.today()) for one in games]
    start = rating or _first_rating(games) or floors[0]
    margins = ((one.opponent_rating or 0) - floor for one, floor in zip(games, floors, strict=True))
    return start == int(start) and start >= floors[0] and median(margins) >= 0


def rate_games(rated: RatedGames, rating: Number | None, rules: Rules, dated_rules: bool = True) -> Change:
    """From `rating`, or else from that before the first game. With `dated_rules`, each event has its day's rules."""
    if rules.system in dispatch.SPEEDS and rules.speed is None:
        speeds = dispatch.SPEEDS[rules.system]
        rules = replace(rules, speed=next((speed for speed in speeds if speed in rated.pool), None))
    if rules.system in ("fide", "uscf"):
        found = _History(rated, rules, dated_rules).rate(rating)
    else:
        each = [EventResults([result_of(one)], start=one.game.date) for one in rated.games]
        found = dispatch.rate(_first_rating(rated.games) if rating is None else rating, each, rules)
    return replace(found, notes=tuple(dict.fromkeys((*rated.notes, *found.notes))))


def _first_rating(games: Games) -> int | None:
    return next((int(game.rating) for game in games if game.rating), None)


def _events(games: Games) -> list[Games]:
    """Games of one name within 30 days of the first, as a longer event is rated month by month. By their ends."""
    events: list[list[PlayerGame]] = []
    latest: dict[str, list[PlayerGame]] = {}
    for one in games:
        event, day = latest.get(event_of(one.game)), one.game.date
        if event is None or (day and event[0].game.date and day - event[0].game.date > fide.LONG_EVENT):
            events.append(event := [])
            latest[event_of(one.game)] = event
        event.append(one)
    return [*sorted(events, key=lambda event: event[-1].game.date or datetime.date.max)]


class _History:
    """FIDE rates a month at a time, and US Chess an event. Online there are no events, so a day stands for one."""

    def __init__(self, rated: RatedGames, rules: Rules, dated_rules: bool) -> None:
        self._rated, self._rules, self._dated_rules = rated, rules, dated_rules
        self._is_fide, self._notes = rules.system == "fide", list[Note]()

    def rate(self, rating: Number | None) -> Change:
        games, is_online = self._rated.games, self._rated.is_online
        events = [list(day) for _, day in groupby(games, lambda one: one.game.date)] if is_online else _events(games)
        start = _first_rating(games) if rating is None else rating
        follows_tags = rating is None and start is not None and not is_online
        if follows_tags and (unrated := list(takewhile(lambda event: _first_rating(event) is None, events))):
            self._notes.append(Note("calc.before-rated", games=sum(map(len, unrated))))
            events = events[len(unrated) :]
        periods: list[list[Games]] = [list(group) for _, group in groupby(events, self._period_of)]
        if start is None and self._is_fide:
            first, periods = self._first_rating(periods)
            if not periods:
                return first
            start = first.new_rating
        done = self._chain(periods, start, follows_tags)
        self._notes += [Note("calc.periods", periods=len(done))] * (len(done) > 1)
        whole = joined(done)
        said = list(whole.notes)
        if len(bonuses := [note for note in said if note.kind == "ratings.uscf-bonus"]) > 1:
            total = Note("calc.bonuses", bonus=sum(note.values["bonus"] for note in bonuses), events=len(bonuses))
            said = [total if note.kind == "ratings.uscf-bonus" else note for note in said]
        return replace(whole, notes=(*self._notes, *said))

    def _period_of(self, event: Games) -> object:
        return f"{event[-1].game.date or self._rules.date:%Y-%m}" if self._is_fide else id(event)

    def _day_of(self, event: Games) -> datetime.date:
        """FIDE's rules go by an event's first day, and US Chess's by its last."""
        return (self._dated_rules and event[0 if self._is_fide else -1].game.date) or self._rules.date

    def _first_rating(self, periods: list[list[Games]]) -> tuple[Change, list[list[Games]]]:
        """That of the first list with enough games, and the periods that come after it."""
        pooled: list[tuple[datetime.date, EventResults]] = []
        for count, period in enumerate(periods, 1):
            day = self._day_of(period[-1])
            pooled += [(day, EventResults(list(map(result_of, event)))) for event in period]
            pooled = [(then, event) for then, event in pooled if (day - then).days <= 26 * 30.5]  # B.02, 7.1.4
            first = dispatch.rate(None, [event for _, event in pooled], replace(self._rules, date=day))
            if first.published:
                games = sum(len(event.results) for _, event in pooled)
                self._rules = replace(self._rules, games_played=games)
                self._notes.append(Note("calc.first-rating", games=games, rating=first.new_rating))
                return first, periods[count:]
        return first, []

    def _chain(self, periods: Sequence[Sequence[Games]], now: Number | None, follows_tags: bool) -> list[Change]:
        rules, done = self._rules, list[Change]()
        if self._is_fide:
            titles = (one.game.tags.get(f"{one.colour}title") for one in periods[0][0])
            rules = replace(rules, peak=rules.peak or next(filter(None, map(fide.peak_of, titles)), None))
        for period in periods:
            day = self._day_of(period[-1])
            if done and self._is_fide and not self._rated.is_online:
                now = fide.carried(int(now or 0), rules.date, day)
            tagged = [_first_rating(event) if follows_tags else None for event in period]
            if tagged[-1] and (not done or tagged[-1] != (ours := half_up(now or 0))):
                if done:
                    self._notes.append(Note("calc.tags-differ", tagged=tagged[-1], date=day, ours=ours))
                now = tagged[-1]
            results = [
                EventResults(list(map(result_of, event)), tag, self._day_of(event))
                for event, tag in zip(period, tagged, strict=True)
            ]
            done.append(last := dispatch.rate(now, results, rules := replace(rules, date=day)))
            played = 0 if now is None else rules.games_played
            established = self._is_fide or played is None or played > 25
            rules = replace(
                rules,
                games_played=None if played is None else played + len(last.games),
                peak=max(rules.peak or 0, half_up(now or 0) * established) or None,
                record=_record(rules.record, played, last),
            )
            now = last.new_rating if self._is_fide else (last.rating or 0) + (last.change or 0)  # it keeps decimals
        return done


def _record(before: str | None, played: int | None, event: Change) -> str | None:
    """US Chess asks whether every game so far was won, or lost."""
    now = "won" if event.score == len(event.games) else "lost" if event.score == 0 else None
    return now if event.system == "uscf" and (played == 0 or before == now) else None
