"""Builds an event from a list of games, whether they come from PGN or from a sheet."""

import datetime
import difflib
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import islice
from statistics import median_low

from elometer.errors import InputError
from elometer.notes import Note, Warn
from elometer.players.roster import key_of
from elometer.ratings.events import byes, facts
from elometer.ratings.events.model import Entrant, Event, Pairing, check_players, check_rounds
from elometer.ratings.norms.conditions import Kind

_LIKENESS = 0.85
_MOST_COMPARED = 200_000  # pairs of names; with more, each is compared only with its neighbours in the alphabet


@dataclass(frozen=True)
class ListedGame:
    """`sides` holds White's and Black's `name` and facts. A bye has one side."""

    place: str
    round: int | None
    date: datetime.date | None
    sides: tuple[Mapping[str, str], ...]
    results: tuple[tuple[Kind, Fraction], ...]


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
    """`aliases` maps the key of one spelling to the name that it stands for."""
    known = _Players(games, aliases, warn)
    paired = [(game, [known.entrant(side, game.place) for side in game.sides]) for game in games]
    for game, players in paired:
        if len(players) == 2 and players[0] is players[1]:
            raise InputError(Note("events.both-sides", place=game.place, name=players[0].name))
    taken = Counter((game.round, player.number) for game, players in paired for player in players)
    numbered = all(game.round for game in games) and max(taken.values()) == 1
    if not numbered:
        warn(Note("events.rounds-by-date"))
        paired.sort(key=lambda entry: (entry[0].date or datetime.date.min, entry[0].round or 0))
    for game, players in paired:
        number = game.round if numbered and game.round else 1 + max(max(p.rounds, default=0) for p in players)
        check_rounds(number, game.place)
        for side, (player, (kind, score)) in enumerate(zip(players, game.results, strict=True)):
            other = players[1 - side].number if len(players) == 2 else None
            player.rounds[number] = Pairing(kind, score, other, "wb"[side] if other else None)

    event = Event(name, {entrant.number: entrant for entrant in known.entrants.values()})
    last = event.rounds_seen
    for entrant in event.entrants.values():
        entrant.rounds = {number: entrant.rounds.get(number, Pairing("missing")) for number in range(1, last + 1)}
    if dates := sorted(game.date for game in games if game.date):
        # A broadcast's first pairings are often dated when they were entered, well before the event.
        middle, days = median_low(dates), len(set(dates))
        event.start = next(
            date for date in dates if (middle - date).days <= max(last, (dates[-1] - middle).days * 1.5, days)
        )
    _point_out_like_names(event, warn)
    return event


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
        if known.rating and seen.rating and known.rating != seen.rating:
            self._say(Note("events.several-ratings", name=known.name, rating=known.rating))
        for fact in facts.READERS:
            if getattr(known, fact) is None:
                setattr(known, fact, getattr(seen, fact))
        return known

    def _say(self, note: Note) -> None:
        if note not in self._said:
            self._said.add(note)
            self._warn(note)


class _Name:
    """A name without its accents, order and punctuation."""

    def __init__(self, name: str) -> None:
        plain = "".join(c for c in unicodedata.normalize("NFKD", name[:100].casefold()) if not unicodedata.combining(c))
        self.words = sorted(re.findall(r"\w+", plain), key=lambda word: (-len(word), word))
        self._text, self._size = " ".join(sorted(self.words)), len("".join(self.words))
        self._letters, self._numbers = set(self._text), re.findall(r"\d+", " ".join(self.words))

    def is_like(self, other: "_Name") -> bool:
        shorter, longer = (self.words, other.words) if self._size <= other._size else (other.words, self.words)
        if shorter and shorter[0] in longer and all(any(word.startswith(part) for word in longer) for part in shorter):
            return True
        may_differ = (1 - _LIKENESS) * (len(self._text) + len(other._text))  # letters; a cheap bound on the ratio
        if self._numbers != other._numbers or len(self._letters ^ other._letters) > may_differ:
            return False
        matcher = difflib.SequenceMatcher(None, self._text, other._text)
        return matcher.quick_ratio() >= _LIKENESS and matcher.ratio() >= _LIKENESS


def _point_out_like_names(event: Event, warn: Warn) -> None:
    """Two like names that never play in the same round."""
    present = [(e, {n for n, p in e.rounds.items() if p.kind != "missing"}) for e in event.entrants.values()]
    partial = [(e, _Name(e.name), rounds) for e, rounds in present if len(rounds) < len(e.rounds)]
    order = sorted(range(len(partial)), key=lambda i: partial[i][1].words)
    reach = _MOST_COMPARED // (len(partial) or 1)
    for i, j in sorted((min(i, j), max(i, j)) for at, i in enumerate(order, 1) for j in order[at : at + reach]):
        (a, a_name, a_rounds), (b, b_name, b_rounds) = partial[i], partial[j]
        if not (a.fide_id and b.fide_id) and a_rounds.isdisjoint(b_rounds) and a_name.is_like(b_name):
            warn(Note("events.like-names", name=a.name, other=b.name))
