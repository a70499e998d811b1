"""The job behind `elometer calc` on PGN files: one player's rating, game by game."""

import datetime
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, takewhile

from elometer.errors import InputError
from elometer.games.chronology import in_order, moment
from elometer.games.model import Skipped
from elometer.games.outcomes import Outcome, read_outcomes
from elometer.games.players import Census, key_of
from elometer.games.reader import Log
from elometer.games.sources import open_sources
from elometer.games.tags import is_casual
from elometer.jobs.blame import blame
from elometer.jobs.options import Paths, listed
from elometer.ratings import limits, systems
from elometer.ratings.changes import Change, Result, Step
from elometer.ratings.rounding import Number
from elometer.ratings.systems import Rules, Spell


@dataclass(frozen=True)
class Played:
    """A rated game from the player's side. `rating` is their own tag."""

    outcome: Outcome
    rating: int | None
    result: Result

    @property
    def date(self) -> datetime.date | None:
        return self.outcome.date

    @property
    def opponent_name(self) -> str | None:
        return self.outcome.names[bool(self.result.white)]

    @property
    def facts(self) -> dict[str, object]:
        where = {"file": self.outcome.file, "index": self.outcome.index, "date": self.date}
        return {**where, "opponent_name": self.opponent_name, "tagged_rating": self.rating}


@dataclass(frozen=True)
class Career:
    """One player's rated games in one pool, in order of time, and everything that was counted apart."""

    player: str
    pool: str
    games: tuple[Played, ...]
    skipped: tuple[Skipped, ...]
    notes: tuple[str, ...]

    @property
    def apart(self) -> dict[str, int]:
        return {"unfinished": 0, "unrated": 0, "forfeit": 0, **Counter(skipped.reason for skipped in self.skipped)}

    def beside(self, change: Change) -> Iterator[tuple[Step, Played]]:
        """Each step of the change with its game. A system may have left some games unrated."""
        waiting: dict[tuple[Number, Number], deque[Played]] = {}
        for game in self.games:
            waiting.setdefault((game.result.opponent, game.result.score), deque()).append(game)
        return ((step, waiting[step.opponent, step.score].popleft()) for step in change.games)


def read_career(paths: Paths, player: str | None, pool: str | None = None) -> Career:
    log = Log()
    with open_sources(listed(paths)) as sources:
        outcomes = list(read_outcomes(sources, log))
    census = Census.of(outcome.names for outcome in outcomes)
    with blame("player"):
        keys = census.obvious() & census.played.keys() if player is None else census.find(player)
        if len(keys) != 1:
            raise InputError("these games are not plainly one player's; say whose with --player NAME")
    (key,) = keys

    games = []
    for outcome in outcomes:
        for side in (side for side, name in enumerate(outcome.names) if name and key_of(name) == key):
            opponent = outcome.ratings[1 - side]
            if outcome.forfeit:
                log.skipped.append(outcome.skip("forfeit", "a forfeit is not rated"))
            elif outcome.score is None:
                log.skipped.append(outcome.skip("unfinished", "the game has no result"))
            elif is_casual(outcome.tags):
                log.skipped.append(outcome.skip("unrated", "a casual game is not rated"))
            elif opponent is None or not limits.RATINGS[0] <= opponent <= limits.RATINGS[1]:
                log.skipped.append(
                    outcome.skip("unrated", f"the opponent has no rating{f' but {opponent}' * bool(opponent)}")
                )
            else:
                result = Result(opponent, outcome.score_of(side == 0), white=side == 0)
                games.append(Played(outcome, outcome.ratings[side], result))
    pools = Counter(_pool(game.outcome) for game in games)
    listing = ", ".join(f"{name} ({count})" for name, count in pools.most_common())
    if not games or (pool and pool.lower() not in pools):
        apart = ", ".join(f"{count} {reason}" for reason, count in Counter(s.reason for s in log.skipped).items())
        where = f" in {pool}, only in {listing}" if games else f": {apart}"
        with blame("pool" if games else "files"):
            raise InputError(f"{census.names[key]} has no rated game{where}")
    chosen = pool.lower() if pool else pools.most_common(1)[0][0]
    notes = [f"The games are from several pools: {listing}. Only {chosen} is used; choose with --pool."] * (
        len(pools) > 1
    )
    for game in games:
        if _pool(game.outcome) != chosen:
            log.skipped.append(game.outcome.skip("other-pool", f"the game is from {_pool(game.outcome)}"))
    games = [game for game in games if _pool(game.outcome) == chosen]
    if undated := sum(game.date is None for game in games):
        notes.append(f"{undated} of the games have no full date, and keep their place in the file.")
    games = in_order(games, lambda game: moment(game.date, game.outcome.venue, game.outcome.tags))
    return Career(census.names[key], chosen, tuple(games), log.in_order(), tuple(notes))


def _pool(outcome: Outcome) -> str:
    name = outcome.pool.value if outcome.venue != "unknown" else "unknown"
    if outcome.venue in ("board", "unknown") and outcome.fide_speed != "standard":
        name += f"-{outcome.fide_speed}"
    return name + "-chess960" * outcome.chess960


def _events(games: Sequence[Played]) -> list[list[Played]]:
    """Games of one name within 30 days of the first, as a longer event is rated month by month. By their ends."""
    events: list[list[Played]] = []
    latest: dict[str, list[Played]] = {}
    for game in games:
        own = latest.get(game.outcome.event)
        if own is None or (game.date and own[0].date and (game.date - own[0].date).days > 30):
            events.append(own := [])
            latest[game.outcome.event] = own
        own.append(game)
    return sorted(events, key=lambda own: own[-1].date or datetime.date.max)


def rate_career(career: Career, rating: Number | None, rules: Rules, dated_rules: bool = True) -> Change:
    """From `rating`, or else from the first game's tag. With `dated_rules`, each event has the rules of its day."""
    games, notes = career.games, list(career.notes)
    start = rating if rating is not None else next((game.rating for game in games if game.rating), None)
    if rating is None and start is not None and career.pool.startswith("chesscom"):
        notes.append("Chess.com's tags give ratings after each game, so the start is about one game's change off.")
    if rules.system in ("fide", "lichess") and rules.speed is None:
        speeds = systems.SPEEDS[rules.system]
        rules = replace(rules, speed=next((speed for speed in speeds if speed in career.pool), None))
    online = career.pool.startswith(("lichess", "chesscom"))  # there are no events or lists to go by
    if rules.system not in ("fide", "uscf") or start is None or online:
        found = systems.rate(start, [Spell([game.result for game in games])], rules)
        return replace(found, notes=(*notes, *found.notes))

    def day_of(events: Sequence[Played]) -> datetime.date:
        return (dated_rules and events[0].date) or rules.date

    def tag_of(own: Sequence[Played]) -> int | None:
        return next((game.rating for game in own if game.rating), None) if rating is None else None

    events = _events(games)
    if rating is None and (unrated := list(takewhile(lambda own: tag_of(own) is None, events))):
        notes.append(f"{sum(map(len, unrated))} games from before the player had a rating are left out.")
        events = events[len(unrated) :]
    by_list = groupby(events, lambda own: f"{own[-1].date or rules.date:%Y-%m}" if rules.system == "fide" else id(own))
    periods: list[Change] = []
    for own_events in (list(group) for _, group in by_list):
        tagged = list(map(tag_of, own_events))
        base = tagged[-1] or (periods[-1].new_rating if periods else start)
        if periods and base != periods[-1].new_rating:
            notes.append(
                f"The tags give {base} from {day_of(own_events[0])}, not {periods[-1].new_rating}, and are followed."
            )
        spells = [Spell([g.result for g in own], tag, day_of(own)) for own, tag in zip(own_events, tagged, strict=True)]
        played = None if rules.games_played is None else rules.games_played + sum(len(p.games) for p in periods)
        peak = max([rules.peak or 0, *(int(period.rating or 0) for period in periods)]) or None
        periods.append(
            systems.rate(base, spells, replace(rules, date=day_of(own_events[-1]), games_played=played, peak=peak))
        )
    if len(periods) > 1:
        notes.append(f"The games fall into {len(periods)} rating periods, each rated and rounded on its own.")
    score, expected, change = (sum(getattr(p, name) for p in periods) for name in ("score", "expected", "change"))
    notes += [note for period in periods for note in period.notes]
    steps = tuple(step for period in periods for step in period.games)
    return replace(
        periods[-1],
        rating=periods[0].rating,
        score=score,
        expected=expected,
        change=change,
        games=steps,
        notes=tuple(dict.fromkeys(notes)),
    )
