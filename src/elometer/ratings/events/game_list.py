"""Builds an event from a list of games, whether they come from PGN or from a sheet."""

import datetime
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import islice
from statistics import mode

from elometer.errors import InputError
from elometer.notes import Note, Warn
from elometer.players.roster import key_of
from elometer.ratings.events import byes, facts, like_names, schedule
from elometer.ratings.events.model import Entrant, Event, Pairing, Stage, check_players, check_rounds
from elometer.ratings.norms.conditions import Kind


@dataclass(frozen=True)
class ListedGame:
    """`sides` holds White's and Black's `name` and facts. A bye has one side."""

    place: str
    round: int | None
    date: datetime.date | None
    sides: tuple[Mapping[str, str], ...]
    results: tuple[tuple[Kind, Fraction], ...]
    event: str = ""


_Paired = tuple[ListedGame, list[Entrant]]


def results_of(white: Fraction | None, forfeit: bool) -> tuple[tuple[Kind, Fraction], ...]:
    scores = (Fraction(), Fraction()) if white is None else (white, 1 - white)
    if forfeit:
        return tuple(("forfeit-win" if score else "forfeit-loss", score) for score in scores)
    return tuple(("pending" if white is None else "played", score) for score in scores)


def is_player(name: str) -> bool:
    return not facts.is_blank(name) and byes.bye_named(name) is None


def without_opponent(game: ListedGame, points: Fraction | None) -> ListedGame:
    """The bye of a game's one player. Without `points` it has those of the word in the opponent's place."""
    player, nobody = sorted(game.sides, key=lambda side: not is_player(side["name"]))
    bye = byes.bye_named(nobody["name"]) or Pairing("pairing-bye", Fraction(1))
    bye = bye if points is None else byes.worth(bye, points)
    return replace(game, sides=(player,), results=((bye.kind, bye.score),))


def build_event(name: str, games: Sequence[ListedGame], aliases: Mapping[str, str], warn: Warn) -> Event:
    """`aliases` maps the key of one spelling to the name that it stands for. `name` is for want of the games' own."""
    known = _Players(games, aliases, warn)
    paired = [(game, [known.entrant(side, game.place) for side in game.sides]) for game in games]
    for game, players in paired:
        if len(players) == 2 and players[0] is players[1]:
            raise InputError(Note("events.both-sides", place=game.place, name=players[0].name))
    slots = [schedule.Slot(game.event, game.round, game.date, [p.number for p in players]) for game, players in paired]
    ratings: dict[int, dict[Stage, list[int]]] = {}
    parts = [_in_rounds(name, [paired[i] for i in part], ratings, warn) for part in schedule.events_in(slots)]
    event = Event(parts[0].name, {entrant.number: entrant for entrant in known.entrants.values()}, parts[0].start)
    for part in parts:  # after the earlier rounds of its players, so that sections stand side by side
        before = max(max(event.entrants[number].rounds, default=0) for number in part.entrants)
        check_rounds(before + part.rounds_seen, name)
        for number, entrant in part.entrants.items():
            event.entrants[number].rounds |= {before + n: pairing for n, pairing in entrant.rounds.items()}
    if len(parts) > 1:
        event.name, event.parts = name, parts
    for each in (event, *event.parts):
        last = each.rounds_seen
        for entrant in each.entrants.values():
            entrant.rounds = {number: entrant.rounds.get(number, Pairing("missing")) for number in range(1, last + 1)}
    for number, stated in ratings.items():
        _settle_ratings(event.entrants[number], stated, warn)
    like_names.point_out(event, warn)
    return event


def _in_rounds(file: str, paired: list[_Paired], ratings: dict[int, dict[Stage, list[int]]], warn: Warn) -> Event:
    """One event, with copies of its players. The ratings that its games state are added to `ratings`."""
    taken = Counter((game.round, player.number) for game, players in paired for player in players)
    numbered = all(game.round for game, _ in paired) and max(taken.values()) == 1
    if numbered:
        paired.sort(key=lambda entry: entry[0].round or 0)
    else:
        warn(Note("events.rounds-by-date"))
        paired.sort(key=lambda entry: (entry[0].date or datetime.date.min, entry[0].round or 0))
    entrants = {player.number: replace(player, rounds={}) for _, players in paired for player in players}
    name, dates = mode(game.event for game, _ in paired) or file, [game.date for game, _ in paired]
    rounds = max(Counter(number for _, number in taken.elements()).values())
    event = Event(name, dict(sorted(entrants.items())), schedule.first_day(dates, rounds))
    for (game, known), stage in zip(paired, schedule.stages(name, dates, event.start), strict=True):
        players = [entrants[player.number] for player in known]
        number = game.round if numbered and game.round else 1 + max(max(p.rounds, default=0) for p in players)
        check_rounds(number, game.place)
        for side, (player, (kind, score)) in enumerate(zip(players, game.results, strict=True)):
            other = players[1 - side].number if len(players) == 2 else None
            player.rounds[number] = Pairing(kind, score, other, "wb"[side] if other else None, stage)
            stated = ratings.setdefault(player.number, {}).setdefault(stage, [])
            if not facts.is_blank(text := game.sides[side].get("rating", "")) and (
                rating := facts.rating(text.strip())
            ):
                stated.append(rating)
    return event


def _settle_ratings(entrant: Entrant, stated: dict[Stage, list[int]], warn: Warn) -> None:
    """A stage has the first rating that it states, or else that of the stage before."""
    found: dict[Stage, int | None] = {}
    now = None
    for stage in sorted(stated, key=lambda stage: stage.start or datetime.date.max):
        found[stage] = now = next(iter(stated[stage]), now)
    entrant.rating = next(filter(None, found.values()), None)
    entrant.other_ratings = {stage: rating for stage, rating in found.items() if rating != entrant.rating}
    if several := next((ratings for ratings in stated.values() if len(set(ratings)) > 1), None):
        warn(Note("events.several-ratings", name=entrant.name, rating=several[0]))


class _Players:
    """The players, known by FIDE id where a game or another game of the same name gives one."""

    def __init__(self, games: Sequence[ListedGame], aliases: Mapping[str, str], warn: Warn) -> None:
        self.entrants: dict[str, Entrant] = {}
        self._aliases, self._warn, self._said = aliases, warn, set[Note]()
        self._ids: dict[str, set[str]] = {}
        self._shared: set[str] = set()  # placeholders: ids that two players have in one round
        holders: dict[object, str] = {}
        for game in games:
            for side in game.sides:
                if fide_id := self._read(side, game.place).fide_id:
                    self._ids.setdefault(key := key_of(self._name(side)), set()).add(fide_id)
                    if holders.setdefault((fide_id, game.round or game.place, game.date), key) != key:
                        self._shared.add(fide_id)
        self._ids = {key: ids - self._shared for key, ids in self._ids.items()}

    def _name(self, side: Mapping[str, str]) -> str:
        return self._aliases.get(key_of(side["name"]), side["name"])

    def _read(self, side: Mapping[str, str], place: str) -> Entrant:
        seen = Entrant(len(self.entrants) + 1, self._name(side), place)
        facts.fill(seen, side, place)
        seen.fide_id = None if seen.fide_id in self._shared else seen.fide_id
        return seen

    def entrant(self, side: Mapping[str, str], place: str) -> Entrant:
        seen = self._read(side, place)
        ids = self._ids.get(key_of(seen.name), set())
        fide_id = seen.fide_id or (next(iter(ids)) if len(ids) == 1 else None)
        known = self.entrants.setdefault(f" {fide_id}" if fide_id else key_of(seen.name), seen)
        check_players(len(self.entrants), place)
        if key_of(known.name) != key_of(seen.name):
            self._say(Note("events.same-id", name=seen.name, other=known.name))
        if len(ids) > 1:
            kind = "events.several-ids" if len(ids) <= 10 else "events.many-ids"
            self._say(Note(kind, name=seen.name, ids=sorted(islice(ids, 10)), count=len(ids)))
        for fact in facts.READERS:
            if getattr(known, fact) is None:
                setattr(known, fact, getattr(seen, fact))
        return known

    def _say(self, note: Note) -> None:
        if note not in self._said:
            self._said.add(note)
            self._warn(note)
