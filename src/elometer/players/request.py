"""The options that choose a player's games, which are the same in every operation that reads some."""

from typing import Annotated

from elometer.errors import UsageError
from elometer.notes import Note
from elometer.options.request import Day, Files, Names, Reader, Request, Switch, Text, one_of, option
from elometer.options.values import listed
from elometer.scales.request import SCALE
from elometer.scales.scale import POOLS, Scale, parse_pool

_LISTS = (*POOLS, "fide-rapid", "fide-blitz", "unknown", "unknown-rapid", "unknown-blitz")


def _pool(given: object) -> str | None:
    name = str(given).strip().lower()
    return name if name.removesuffix("-chess960") in _LISTS else parse_pool(name)


def _pools(given: object) -> str | None:
    names = (name for item in listed(given) for name in str(item).split(","))
    return ",".join(dict.fromkeys(str(_pool(name)) for name in names)) or None


def pools_in(pool: str | None) -> list[str]:
    """Those that the option names."""
    return pool.split(",") if pool else []


Pools = Annotated[str | None, Reader(_pools, "SCALE", {"type": "array", "items": {"type": "string"}})]
POOL = ("Pool", "Only this one, such as lichess-blitz; or several, with commas between them.")
NO_BOTS = ("No bots", "Leave out games in which either side is a bot or a site's computer.", False)


class Filters(Request):
    """`played_in` overrules the tags before any other is asked."""

    since: Day = option("Since", "Only games from this day on.")
    until: Day = option("Until", "Only games up to this day.")
    colour: Annotated[str | None, one_of("white", "black")] = option(
        "Colour", "Only games with this colour; of typed games, the one that you had.", flags=("--colour", "--color")
    )
    time_control: Text = option("Time control", "Only games at this one, such as 5+3 or blitz.")
    opening: Text = option("Opening", "Only games in this one: part of its name, its first moves, or an ECO code.")
    pool: Pools = option(*POOL)
    no_bots: Switch = option(*NO_BOTS)
    played_in: Annotated[Scale | None, SCALE._replace(read=lambda given: parse_pool(SCALE.read(given)))] = option(
        "Played in", "The games' pool, if their tags do not say or are wrong."
    )

    def check(self) -> None:
        super().check()
        if self.opening is not None and not any(map(str.isalnum, self.opening)):
            raise UsageError(Note("players.no-opening", "opening", text=self.opening))
        if self.since and self.until and self.since > self.until:
            raise UsageError(Note("players.no-day", "until", since=self.since, until=self.until))

    def in_force(self) -> Note | None:
        """Those that can leave a game out."""
        given = [name for name in Filters.OPTIONS if name != "played_in" and getattr(self, name)]
        values = vars(self) | {"pool": pools_in(self.pool)}
        parts = [Note(f"players.only-{name.replace('_', '-')}", value=values[name]) for name in given]
        return Note("players.filters", given[-1], parts=parts) if given else None


class GamesRequest(Filters):
    """Where an account stands among the files, it is the player."""

    files: Files = option("Your games", "PGN, plain or compressed.", ())
    player: Names = option("Player", "Whose games, if they leave it open. Repeat it for one player's other names.", ())
