"""Works out whose games these are. Names that differ only in letter case are one player."""

import difflib
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from elometer.errors import InputError
from elometer.games import tags
from elometer.games.model import Game
from elometer.games.reader import Repeats, scan
from elometer.io.sources import Source

NEARLY_ALL = 0.8
# Stand-ins for the sides of games without names. No real name has such a key, as keys are stripped.
_UNNAMED = {True: " white", False: " black"}


def key_of(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).casefold().replace(",", ", ").split())


@dataclass
class Roster:
    """Who plays in how many games, from the tags alone."""

    games: int = 0
    played: Counter[str] = field(default_factory=Counter)
    names: dict[str, str] = field(default_factory=lambda: {_UNNAMED[True]: "White", _UNNAMED[False]: "Black"})

    @classmethod
    def take(cls, sources: Sequence[Source]) -> "Roster":
        repeats = Repeats()
        games = (raw.tags for file, index, raw in scan(sources, lambda _: None) if not repeats.of(file, index, raw))
        return cls.of((tags.name(known.get("white")), tags.name(known.get("black"))) for known in games)

    @classmethod
    def of(cls, games: Iterable[Iterable[str | None]]) -> "Roster":
        roster = cls()
        for names in games:
            roster.games += 1
            for name in filter(None, names):
                key = key_of(name)
                roster.played[key] += 1
                roster.names[key] = min(name, roster.names.get(key, name))  # whatever the order of the games
        return roster

    def find(self, name: str) -> set[str]:
        """The player of that name, or an error that lists the closest."""
        key = key_of(name)
        if key in self.played:
            return {key}
        if f" {key}" in _UNNAMED.values() and (self.games == 1 or not self.played):
            return {f" {key}"}
        if not self.played:
            raise InputError(f"no player is called {name!r}: these games have no names")
        busiest = sorted(self.played, key=lambda other: (-self.played[other], other))
        words = key.replace(",", " ").split()
        close = [other for other in busiest if words and all(word in other for word in words)]
        close += difflib.get_close_matches(key, busiest, 5)
        listed = "; ".join(self.names[other] for other in list(dict.fromkeys(close or busiest))[:5])
        raise InputError(f"no player is called {name!r}. {'Closest' if close else 'With most games'}: {listed}")

    def everyone(self) -> set[str]:
        if not self.played:
            raise InputError("these games name no player")
        return set(self.played)

    def obvious(self) -> set[str]:
        """Both sides of one game, or the player who is in nearly all the games, or else everybody."""
        if self.games == 1 or not self.played:
            return {*self.played, *_UNNAMED.values()}
        return self.regulars() or set(self.played)

    def regulars(self) -> set[str]:
        """Those who are in nearly all the games."""
        return {key for key, count in self.played.items() if count >= NEARLY_ALL * self.games}


def sides_of(game: Game, players: set[str]) -> list[tuple[str, bool]]:
    """Each of these players in the game, and whether they have White."""
    named = ((game.white, True), (game.black, False))
    keys = ((key_of(name) if name else _UNNAMED[white], white) for name, white in named)
    return [(key, white) for key, white in keys if key in players]
