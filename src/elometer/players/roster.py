"""Who plays in some games. Names that differ only in letter case are one, but the two sites' namesakes are not."""

import difflib
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from elometer.errors import InputError
from elometer.games import pools, tags
from elometer.notes import Note
from elometer.scales.scale import Scale
from elometer.sites.accounts import SITES

NEARLY_ALL = 0.8
PLACES = (*SITES, "")  # the last is anywhere else
# Stand-ins for the sides of games without names. No real name has such a key, as keys are stripped.
UNNAMED = {True: " white", False: " black"}


def key_of(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).casefold().replace(",", ", ").split())


def site_and_key(key: str) -> tuple[str, str] | None:
    """Of a name such as `lichess:ann`."""
    site, _, rest = key.partition(":")
    return (site, rest.strip()) if (site := site.replace(".", "")) in SITES else None


def place_of(venue: str) -> str:
    return venue if venue in SITES else ""


class Player(NamedTuple):
    """Each of the `keys` is a name's, with one of `PLACES`. `site` tells a player from a namesake on the other."""

    keys: tuple[tuple[str, str], ...]
    names: tuple[str, ...]
    games: int
    site: str | None = None

    @property
    def is_named(self) -> bool:
        return self.keys[0][0] not in UNNAMED.values()


def as_one(players: Sequence[Player]) -> Player:
    keys, names, games, _ = zip(*dict.fromkeys(players), strict=True)
    return Player(tuple(chain(*keys)), tuple(dict.fromkeys(chain(*names))), sum(games)) if keys[1:] else players[0]


def namesakes(key: str, name: str, played: Mapping[str, int]) -> list[Player]:
    """The players of one name, from its games in each place.

    One that both sites have is a player on each, and one more for any games elsewhere.
    """
    ways = [[place] for place in PLACES if place in played] if _is_on_both(played) else [PLACES]
    return [_player(key, name, played, places) for places in ways]


def _is_on_both(played: Mapping[str, int]) -> bool:
    return all(map(played.__contains__, SITES))


def _player(key: str, name: str, played: Mapping[str, int], places: Collection[str]) -> Player:
    places = [place for place in places if place in played]
    sites = list(filter(None, places))
    site = sites[0] if len(sites) == 1 and _is_on_both(played) else None
    return Player(tuple([(key, place) for place in places]), (name,), sum(map(played.__getitem__, places)), site)


def entry_of(game: Mapping[str, str], played_in: Scale | None) -> tuple[str, list[str | None]]:
    """A game's venue and names, from its tags."""
    venue = played_in.family if played_in else pools.venue_of(game)
    return venue, [tags.name(game.get("white")), tags.name(game.get("black"))]


class Roster:
    """From each game's venue and names."""

    def __init__(self, games: Iterable[tuple[str, Iterable[str | None]]]) -> None:
        self.games = 0
        self._names: dict[str, str] = {}
        self._played: dict[str, dict[str, int]] = {}
        for venue, names in games:
            self.games += 1
            for name in filter(None, names):
                self.add(name, place_of(venue))

    def add(self, name: str, place: str, games: int = 1) -> None:
        played = self._played.setdefault(key := key_of(name), {})
        played[place] = played.get(place, 0) + games
        self._names[key] = min(name, self._names.get(key, name))  # whatever the order of the games

    def get(self, name: str, places: Collection[str] = PLACES) -> Player | None:
        """`lichess:Ann` is the Ann of that site alone. Where games lack names, `white` and `black` are players."""
        key = key_of(name)
        if key not in self._names and (on_site := site_and_key(key)):
            places, key = on_site[:1], on_site[1]
        if key in self._names:
            return found if (found := self._player(key, places)).games else None
        return self._player(f" {key}") if f" {key}" in UNNAMED.values() and self._lacks_names else None

    def find(self, name: str) -> Player:
        """As `get`, or an error that lists the closest names."""
        if found := self.get(name):
            return found
        if not self._names:
            raise InputError(Note("players.not-found-no-names", "player", name=name))
        busiest = {player.keys[0][0]: player.names[0] for player in self.busiest()}
        words = key_of(name).replace(",", " ").split()
        close = [key for key in busiest if words and all(word in key for word in words)]
        close.sort(key=lambda key: -len(set(words) & set(key.replace(",", " ").split())))  # whole words first
        close += difflib.get_close_matches(key_of(name), busiest, 5)
        names = [busiest[key] for key in dict.fromkeys(close or busiest)][:5]
        raise InputError(Note("players.misspelt" if close else "players.not-found", "player", name=name, names=names))

    def everyone(self) -> list[Player]:
        """By name."""
        if not self._names:
            raise InputError(Note("players.no-names"))
        return [player for key in sorted(self._names) for player in namesakes(key, self._names[key], self._played[key])]

    def busiest(self) -> list[Player]:
        return sorted(self.everyone() if self._names else (), key=lambda player: -player.games)

    def regulars(self) -> list[Player]:
        """Those who are in nearly all the games, which makes one name on two sites one player."""
        keys = (key for key, played in self._played.items() if sum(played.values()) >= NEARLY_ALL * self.games)
        return list(map(self._player, sorted(keys)))

    def leading(self) -> list[Player]:
        """Both sides of one game, or else the regulars."""
        if self._lacks_names:
            return list(map(self._player, sorted([*self._names, *UNNAMED.values()])))
        return self.regulars()

    def obvious(self) -> list[Player]:
        return self.leading() or self.everyone()

    @property
    def _lacks_names(self) -> bool:
        return self.games == 1 or not self._names

    def _player(self, key: str, places: Collection[str] = PLACES) -> Player:
        if key not in self._names:
            return Player(tuple((key, place) for place in PLACES), (key.strip().title(),), self.games)
        return _player(key, self._names[key], self._played[key], places)


def find_name(names: Iterable[str], wanted: str) -> str:
    """The key of one of these names, or an error that lists the closest."""
    return Roster(("", [name]) for name in names).find(wanted).keys[0][0]
