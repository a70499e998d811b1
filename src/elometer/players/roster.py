"""Who plays in some games. Names that differ only in letter case are one, but the two sites' namesakes are not."""

import difflib
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from elometer.errors import InputError
from elometer.notes import Note
from elometer.sites.accounts import SITES

NEARLY_ALL = 0.8
PLACES = (*SITES, "")  # the last is anywhere else
# Stand-ins for the sides of games without names. No real name has such a key, as keys are stripped.
UNNAMED = {True: " white", False: " black"}


def key_of(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).casefold().replace(",", ", ").split())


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


class Roster:
    """From each game's venue and names."""

    def __init__(self, games: Iterable[tuple[str, Iterable[str | None]]]) -> None:
        self.games = 0
        self._names: dict[str, str] = {}
        self._played = {place: Counter[str]() for place in PLACES}
        for venue, names in games:
            self.games += 1
            for name in filter(None, names):
                key = key_of(name)
                self._played[place_of(venue)][key] += 1
                self._names[key] = min(name, self._names.get(key, name))  # whatever the order of the games

    def get(self, name: str, places: Collection[str] = PLACES) -> Player | None:
        """`lichess:Ann` is the Ann of that site alone. Where games lack names, `white` and `black` are players."""
        key = key_of(name)
        site, _, rest = key.partition(":")
        if key not in self._names and (site := site.replace(".", "")) in SITES:
            key, places = rest.strip(), [site]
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
        """By name. One that both sites have is a player on each, and one more for any games elsewhere."""
        if not self._names:
            raise InputError(Note("players.no-names"))
        ways = ((key, [[p] for p in PLACES] if self._is_on_both(key) else [PLACES]) for key in sorted(self._names))
        return [player for key, each in ways for places in each if (player := self._player(key, places)).games]

    def busiest(self) -> list[Player]:
        return sorted(self.everyone() if self._names else (), key=lambda player: -player.games)

    def regulars(self) -> list[Player]:
        """Those who are in nearly all the games, which makes one name on two sites one player."""
        return [self._player(key) for key in sorted(self._names) if self._count(key) >= NEARLY_ALL * self.games]

    def obvious(self) -> list[Player]:
        """Both sides of one game, or the regulars, or else everybody."""
        if self._lacks_names:
            return list(map(self._player, sorted([*self._names, *UNNAMED.values()])))
        return self.regulars() or self.everyone()

    @property
    def _lacks_names(self) -> bool:
        return self.games == 1 or not self._names

    def _is_on_both(self, key: str) -> bool:
        return all(key in self._played[site] for site in SITES)

    def _count(self, key: str, places: Collection[str] = PLACES) -> int:
        return sum(self._played[place][key] for place in places)

    def _player(self, key: str, places: Collection[str] = PLACES) -> Player:
        if key not in self._names:
            return Player(tuple((key, place) for place in PLACES), (key.strip().title(),), self.games)
        keys = tuple((key, place) for place in places if key in self._played[place])
        sites = [place for _, place in keys if place]
        site = sites[0] if len(sites) == 1 and self._is_on_both(key) else None
        return Player(keys, (self._names[key],), self._count(key, places), site)


def find_name(names: Iterable[str], wanted: str) -> str:
    """The key of one of these names, or an error that lists the closest."""
    return Roster(("", [name]) for name in names).find(wanted).keys[0][0]
