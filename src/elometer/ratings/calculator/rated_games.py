"""One player's rating, game by game and period by period."""

import datetime
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import groupby, takewhile
from typing import Any

from elometer.errors import InputError
from elometer.games.model import Skipped
from elometer.games.outcomes import event_of
from elometer.games.reader import Log
from elometer.notes import Note
from elometer.options.values import Number
from elometer.players.collection import open_collection
from elometer.players.player_games import PlayerGame, rating_lists
from elometer.players.request import GamesRequest
from elometer.ratings.systems import dispatch
from elometer.ratings.systems.changes import Change, Result, Step
from elometer.ratings.systems.dispatch import EventResults, Rules


@dataclass(frozen=True)
class RatedGames:
    """One player's rated games on one list, in order of time, and everything that was counted apart."""

    player: str
    pool: str
    games: Sequence[PlayerGame]
    skipped: tuple[Skipped, ...]
    notes: Sequence[Note]
    warnings: Sequence[Note]

    @property
    def apart(self) -> dict[str, int]:
        return {"unfinished": 0, "unrated": 0, "forfeit": 0, **Counter(skipped.reason for skipped in self.skipped)}

    def beside(self, change: Change) -> Iterator[tuple[Step, PlayerGame]]:
        """Each step of the change with its game. A system may have left some games unrated."""
        waiting: dict[object, deque[PlayerGame]] = {}
        for game in self.games:
            waiting.setdefault((game.opponent_rating, game.score), deque()).append(game)
        return ((step, waiting[step.opponent, step.score].popleft()) for step in change.games)


def result_of(game: PlayerGame) -> Result:
    return Result(game.opponent_rating or 0, Fraction(game.score or 0), white=game.white)


def read_rated_games(request: GamesRequest) -> RatedGames:
    """Those of the list that `pool` names, or else of the fullest."""
    log, notes = Log(), []
    with open_collection(request, log) as collection:
        player = collection.one_player()
        played = collection.select([player], replay=request.opening is not None).in_order()
    for one in (one for one in played if one.unrated):
        reason = one.unrated if one.unrated in ("forfeit", "unfinished") else "unrated"
        log.skipped.append(one.game.skip(reason, Note(f"calc.unrated-{one.unrated}")))
    lists = sorted(rating_lists(played), key=lambda games: games[0].rating_list[0] != request.pool)
    if not lists:
        counts = Counter(skipped.reason for skipped in log.skipped).items()
        apart = [Note("calc.count", count=count, reason=reason) for reason, count in counts]
        raise InputError(Note("calc.none-rated", "files", name=player.names[0], apart=apart))
    names = [_list_name(games[0], len(player.names) > 1) for games in lists]
    if lists[1:]:
        sizes = [Note("calc.list", name=name, games=len(games)) for name, games in zip(names, lists, strict=True)]
        notes.append(Note("calc.several-lists", lists=sizes, used=names[0]))
    for name, games in zip(names[1:], lists[1:], strict=True):
        log.skipped += [one.game.skip("other-pool", Note("calc.other-list", name=name)) for one in games]
    if undated := sum(one.game.date is None for one in lists[0]):
        notes.append(Note("calc.undated", games=undated))
    return RatedGames(player.names[0], lists[0][0].rating_list[0], lists[0], log.in_order(), notes, log.warnings)


def _list_name(game: PlayerGame, with_account: bool) -> str:
    pool, account = game.rating_list
    return Note("calc.list-of-account", pool=pool, account=game.name) if account and with_account else pool


def _events(games: Sequence[PlayerGame]) -> list[list[PlayerGame]]:
    """Games of one name within 30 days of the first, as a longer event is rated month by month. By their ends."""
    events: list[list[PlayerGame]] = []
    latest: dict[str, list[PlayerGame]] = {}
    for one in games:
        event, day = latest.get(event_of(one.game)), one.game.date
        if event is None or (day and event[0].game.date and (day - event[0].game.date).days > 30):
            events.append(event := [])
            latest[event_of(one.game)] = event
        event.append(one)
    return sorted(events, key=lambda event: event[-1].game.date or datetime.date.max)


def _first_rating(games: Sequence[PlayerGame]) -> int | None:
    return next((int(game.rating) for game in games if game.rating), None)


def rate_games(rated: RatedGames, rating: Number | None, rules: Rules, dated_rules: bool = True) -> Change:
    """From `rating`, or else from that before the first game. With `dated_rules`, each event has its day's rules."""
    games, notes = rated.games, list(rated.notes)
    start = _first_rating(games) if rating is None else rating
    if rules.system in dispatch.SPEEDS and rules.speed is None:
        speeds = dispatch.SPEEDS[rules.system]
        rules = replace(rules, speed=next((speed for speed in speeds if speed in rated.pool), None))
    online = rated.pool.startswith(("lichess", "chesscom"))  # there are no events or lists to go by
    if rules.system not in ("fide", "uscf") or start is None or online:
        found = dispatch.rate(start, [EventResults(list(map(result_of, games)))], rules)
        return replace(found, notes=(*notes, *found.notes))

    def day_of(event: Sequence[PlayerGame]) -> datetime.date:
        return (dated_rules and event[0].game.date) or rules.date

    def period_of(event: Sequence[PlayerGame]) -> object:
        return f"{event[-1].game.date or rules.date:%Y-%m}" if rules.system == "fide" else id(event)

    events = _events(games)
    if rating is None and (unrated := list(takewhile(lambda event: _first_rating(event) is None, events))):
        notes.append(Note("calc.before-rated", games=sum(map(len, unrated))))
        events = events[len(unrated) :]
    periods: list[Change] = []
    for period in (list(group) for _, group in groupby(events, period_of)):
        tagged = [_first_rating(event) if rating is None else None for event in period]
        base = tagged[-1] or (periods[-1].new_rating if periods else start)
        if periods and base != periods[-1].new_rating:
            notes.append(Note("calc.tags-differ", tagged=base, date=day_of(period[0]), ours=periods[-1].new_rating))
        results = [
            EventResults(list(map(result_of, event)), tag, day_of(event))
            for event, tag in zip(period, tagged, strict=True)
        ]
        played = None if rules.games_played is None else rules.games_played + sum(len(p.games) for p in periods)
        peak = max([rules.peak or 0, *(int(earlier.rating or 0) for earlier in periods)]) or None
        then = replace(rules, date=day_of(period[-1]), games_played=played, peak=peak)
        periods.append(dispatch.rate(base, results, then))
    if len(periods) > 1:
        notes.append(Note("calc.periods", periods=len(periods)))
    totals: dict[str, Any] = {name: sum(getattr(p, name) for p in periods) for name in ("score", "expected", "change")}
    notes += [note for done in periods for note in done.notes]
    steps = tuple(step for done in periods for step in done.games)
    return replace(periods[-1], rating=periods[0].rating, **totals, games=steps, notes=tuple(dict.fromkeys(notes)))
