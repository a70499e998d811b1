"""The job behind `elometer calc` on PGN files: one player's rating, game by game."""

import datetime
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, takewhile

from elometer.errors import InputError
from elometer.games.chronology import in_order, played_at
from elometer.games.model import Game, Skipped
from elometer.games.outcomes import event_of, is_forfeit, rating_list_of, score_of
from elometer.games.reader import Log, read
from elometer.games.tags import is_casual
from elometer.io.sources import open_sources
from elometer.options.values import Number
from elometer.play.options import Paths, listed
from elometer.players.roster import Roster, key_of
from elometer.ratings.blame import blame
from elometer.ratings.systems import dispatch
from elometer.ratings.systems.changes import Change, Result, Step
from elometer.ratings.systems.dispatch import EventResults, Rules
from elometer.scales.scale import RATINGS


@dataclass(frozen=True)
class Played:
    """A rated game from the player's side. `rating` is their own tag."""

    outcome: Game
    rating: int | None
    result: Result

    @property
    def date(self) -> datetime.date | None:
        return self.outcome.date

    @property
    def opponent_name(self) -> str | None:
        return (self.outcome.white, self.outcome.black)[bool(self.result.white)]

    @property
    def facts(self) -> dict[str, object]:
        where = {"file": self.outcome.file, "index": self.outcome.index, "date": self.date}
        return {**where, "opponent_name": self.opponent_name, "tagged_rating": self.rating}


@dataclass(frozen=True)
class RatedGames:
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


def read_career(paths: Paths, player: str | None, pool: str | None = None) -> RatedGames:
    log = Log()
    with open_sources(listed(paths)) as sources:
        outcomes = list(read(sources, log, False))
    roster = Roster.of((outcome.white, outcome.black) for outcome in outcomes)
    with blame("player"):
        keys = roster.obvious() & roster.played.keys() if player is None else roster.find(player)
        if len(keys) != 1:
            raise InputError("these games are not plainly one player's; say whose with --player NAME")
    (key,) = keys

    games = []
    for outcome in outcomes:
        for side in (side for side, name in enumerate((outcome.white, outcome.black)) if name and key_of(name) == key):
            opponent = (outcome.white_elo, outcome.black_elo)[1 - side]
            if is_forfeit(outcome):
                log.skipped.append(outcome.skip("forfeit", "a forfeit is not rated"))
            elif (score := score_of(outcome, side == 0)) is None:
                log.skipped.append(outcome.skip("unfinished", "the game has no result"))
            elif is_casual(outcome.tags):
                log.skipped.append(outcome.skip("unrated", "a casual game is not rated"))
            elif opponent is None or not RATINGS[0] <= opponent <= RATINGS[1]:
                log.skipped.append(
                    outcome.skip("unrated", f"the opponent has no rating{f' but {opponent}' * bool(opponent)}")
                )
            else:
                result = Result(opponent, score, white=side == 0)
                games.append(Played(outcome, (outcome.white_elo, outcome.black_elo)[side], result))
    pools = Counter(rating_list_of(game.outcome) for game in games)
    listing = ", ".join(f"{name} ({count})" for name, count in pools.most_common())
    if not games or (pool and pool.lower() not in pools):
        apart = ", ".join(f"{count} {reason}" for reason, count in Counter(s.reason for s in log.skipped).items())
        where = f" in {pool}, only in {listing}" if games else f": {apart}"
        with blame("pool" if games else "files"):
            raise InputError(f"{roster.names[key]} has no rated game{where}")
    chosen = pool.lower() if pool else pools.most_common(1)[0][0]
    notes = [f"The games are from several pools: {listing}. Only {chosen} is used; choose with --pool."] * (
        len(pools) > 1
    )
    for game in games:
        if rating_list_of(game.outcome) != chosen:
            log.skipped.append(game.outcome.skip("other-pool", f"the game is from {rating_list_of(game.outcome)}"))
    games = [game for game in games if rating_list_of(game.outcome) == chosen]
    if undated := sum(game.date is None for game in games):
        notes.append(f"{undated} of the games have no full date, and keep their place in the file.")
    games = in_order(games, lambda game: played_at(game.date, game.outcome.venue, game.outcome.tags))
    return RatedGames(roster.names[key], chosen, tuple(games), log.in_order(), tuple(notes))


def _events(games: Sequence[Played]) -> list[list[Played]]:
    """Games of one name within 30 days of the first, as a longer event is rated month by month. By their ends."""
    events: list[list[Played]] = []
    latest: dict[str, list[Played]] = {}
    for game in games:
        own = latest.get(event_of(game.outcome))
        if own is None or (game.date and own[0].date and (game.date - own[0].date).days > 30):
            events.append(own := [])
            latest[event_of(game.outcome)] = own
        own.append(game)
    return sorted(events, key=lambda own: own[-1].date or datetime.date.max)


def rate_career(career: RatedGames, rating: Number | None, rules: Rules, dated_rules: bool = True) -> Change:
    """From `rating`, or else from the first game's tag. With `dated_rules`, each event has the rules of its day."""
    games, notes = career.games, list(career.notes)
    start = rating if rating is not None else next((game.rating for game in games if game.rating), None)
    if rating is None and start is not None and career.pool.startswith("chesscom"):
        notes.append("Chess.com's tags give ratings after each game, so the start is about one game's change off.")
    if rules.system in ("fide", "lichess") and rules.speed is None:
        speeds = dispatch.SPEEDS[rules.system]
        rules = replace(rules, speed=next((speed for speed in speeds if speed in career.pool), None))
    online = career.pool.startswith(("lichess", "chesscom"))  # there are no events or lists to go by
    if rules.system not in ("fide", "uscf") or start is None or online:
        found = dispatch.rate(start, [EventResults([game.result for game in games])], rules)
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
        spells = [
            EventResults([g.result for g in own], tag, day_of(own)) for own, tag in zip(own_events, tagged, strict=True)
        ]
        played = None if rules.games_played is None else rules.games_played + sum(len(p.games) for p in periods)
        peak = max([rules.peak or 0, *(int(period.rating or 0) for period in periods)]) or None
        periods.append(
            dispatch.rate(base, spells, replace(rules, date=day_of(own_events[-1]), games_played=played, peak=peak))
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
