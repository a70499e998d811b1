"""Who is who in a club's record, and which rating of each is known."""

import datetime
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from elometer.notes import Note, Warn
from elometer.play.rank.record import Listed, Mention, Record, Result
from elometer.players.roster import key_of
from elometer.ratings.events.like_names import like_pairs
from elometer.scales.scale import FIDE_COMPRESSION, Scale, compress_fide

ESTABLISHED = 25  # games; a rating from fewer is provisional
_ONE_GAME = 400  # the deviation of a rating from one game
_PLACEHOLDERS, _PLACEHOLDER_SHARE = 4, 0.2  # so many players with one round rating were given it for want of one
_LEAST_ID_DIGITS = 5  # shorter ones are a club's own numbers
_MOST_NAMED = 20


class KnownRating(NamedTuple):
    """Without a `scale` it is on that of the games, and without a `day` it is from before the first."""

    rating: float
    scale: Scale | None
    day: datetime.date | None
    deviation: float | None
    is_compressed: bool


@dataclass
class Member:
    """The opponent whom a game does not name is one without a `name`."""

    name: str | None
    known: KnownRating | None = None
    birth_year: int | None = None
    spellings: tuple[str, ...] = ()


class _Names:
    """Declared spellings and a FIDE id make one player. Two ids, or two lines of a crosstable, make two."""

    def __init__(self, record: Record) -> None:
        self._key = cache(key_of)
        self._same = {self._key(r.mention.name or ""): r.same_as for r in record.listed if r.same_as and r.mention.name}
        self.spelt, self._ids = cache(self._spelt), dict[str, set[str]]()
        holders: dict[tuple[str, str], set[str]] = {}
        for file, mention in {(result.file, m) for result in record.results for m in result.mentions if m.fide_id}:
            if mention.name and len(mention.fide_id or "") >= _LEAST_ID_DIGITS:
                holders.setdefault((file, mention.fide_id or ""), set()).add(self._key(self.spelt(mention.name)))
        opposed = {a.fide_id for a, b in (result.mentions for result in record.results) if a.fide_id == b.fide_id}
        shared = opposed | {fide_id for (_, fide_id), keys in holders.items() if len(keys) > 2}  # placeholders
        for (_, fide_id), keys in holders.items():
            for key in keys if fide_id not in shared else ():
                self._ids.setdefault(key, set()).add(fide_id)
        self._known_ids = set[str]().union(*self._ids.values())

    def _spelt(self, name: str) -> str:
        """The end of the chain of `same_as`, or the first name of a ring."""
        chain = [name]
        while following := self._same.get(self._key(chain[-1])):
            if self._key(following) in (keys := list(map(self._key, chain))):
                ring = chain[keys.index(self._key(following)) :]
                return min(ring, key=self._key) if ring[1:] else following
            chain.append(following)
        return chain[-1]

    def identity(self, mention: Mention) -> tuple[str, str, int]:
        key = self._key(self.spelt(mention.name or ""))
        if mention.fide_id in self._known_ids:
            return "", mention.fide_id or "", 0
        ids = self._ids.get(key, set())
        return ("", min(ids), 0) if len(ids) == 1 and not mention.namesake else (key, "", mention.namesake)


def members_of(record: Record, warn: Warn) -> list[Member]:
    """By name, with their known ratings. Each result is told its players' places."""
    names, spellings = _Names(record), dict[tuple[str, str, int], Counter[str]]()
    mentions = Counter(m for result in record.results for m in result.mentions) + Counter(
        r.mention for r in record.present
    )
    identities = {mention: names.identity(mention) for mention in mentions if mention.name}
    for mention, identity in identities.items():
        spellings.setdefault(identity, Counter())[names.spelt(mention.name or "")] += mentions[mention]
    usual = {identity: min(seen, key=lambda name: (-seen[name], name)) for identity, seen in spellings.items()}
    order = sorted(usual, key=lambda identity: (key_of(usual[identity]), identity))
    places, members, taken = {identity: at for at, identity in enumerate(order)}, [], Counter[str]()
    for identity in order:
        taken[key := key_of(name := usual[identity])] += 1
        members.append(Member(name if taken[key] == 1 else f"{name} ({taken[key]})"))
        if taken[key] == 2:
            warn(Note("rank.namesakes", name=name))
        for other in sorted(other for other in spellings[identity] if other != name and key_of(other) != key):
            warn(Note("events.same-id", name=other, other=name))
    place_of = {mention: places[identity] for mention, identity in identities.items()}
    for name, at in sorted({(mention.name or "", at) for mention, at in place_of.items()}):
        members[at].spellings += (name,)
    for result in record.results:
        white, black = (place_of.get(mention, len(members)) for mention in result.mentions)
        result.players = white, black
        members += [Member(None)] * (len(members) in result.players)
    _from_events(members, record, place_of, warn)
    strangers = []
    for row in sorted(record.listed, key=lambda row: not row.same_as):  # a player's own row has the last word
        if (place := places.get(names.identity(row.mention))) is None:
            strangers += [row] * (not row.same_as)
        else:
            _learn(members[place], row)
    if strangers:
        listing = [row.mention.name or row.mention.fide_id for row in strangers[:_MOST_NAMED]]
        warn(Note("rank.not-in-games", place=strangers[0].place, count=len(strangers), names=listing))
    return members


def _from_events(members: list[Member], record: Record, place_of: dict[Mention, int], warn: Warn) -> None:
    """Of a player's ratings the latest counts, as the others lie within it."""
    rated = (
        Listed(mention, "", result.day, result.scale)
        for result in record.results
        for mention in result.mentions
        if mention.rating or mention.birth_year
    )
    rows = [row for row in (*record.present, *rated) if row.mention.name]
    holders = Counter(rating for rating, _ in {(row.mention.rating, place_of[row.mention]) for row in rows} if rating)
    least = max(_PLACEHOLDERS, _PLACEHOLDER_SHARE * len({place_of[row.mention] for row in rows if row.mention.rating}))
    placeholders = {rating for rating, count in holders.items() if rating % 100 in (0, 99) and count >= least}
    for rating in sorted(placeholders):
        warn(Note("rank.placeholder", rating=rating, count=holders[rating]))
    for row in sorted(rows, key=lambda row: row.day or datetime.date.max):
        is_real = row.mention.rating not in placeholders
        _learn(
            members[place_of[row.mention]], row if is_real else row._replace(mention=row.mention._replace(rating=None))
        )


def _learn(member: Member, row: Listed) -> None:
    mention = row.mention
    member.birth_year = mention.birth_year or member.birth_year
    if mention.rating:
        is_provisional = mention.games_played is not None and mention.games_played < ESTABLISHED
        deviation = _ONE_GAME / max(1, mention.games_played or 0) ** 0.5 if is_provisional else None
        deviation = deviation if row.uncertainty is None else max(1, row.uncertainty)
        is_old = (
            row.scale is Scale.FIDE and row.day is not None and row.day < FIDE_COMPRESSION and row.uncertainty is None
        )
        rating = compress_fide(mention.rating) if is_old else mention.rating
        member.known = KnownRating(rating, row.scale, row.day, deviation, rating != mention.rating)


def likely_pairs(members: Sequence[Member], results: Sequence[Result]) -> Iterator[tuple[str, str]]:
    """Like names whose bearers neither met nor played in the same round."""
    named = [member.name for member in members if member.name]
    if not (pairs := like_pairs(named)):
        return
    occasions: dict[int, set[object]] = {player: set() for pair in pairs for player in pair}
    for place, result in enumerate(results):
        for player in occasions.keys() & result.players:
            occasions[player].add((result.file, result.event, result.round, result.date) if result.round else place)
    yield from ((named[a], named[b]) for a, b in pairs if occasions[a].isdisjoint(occasions[b]))
