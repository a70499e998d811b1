"""Finds one player's games, under any of their names, and keeps those that the filters allow."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from elometer.errors import InputError
from elometer.games.model import Game
from elometer.games.reader import Log
from elometer.notes import plural
from elometer.players.filters import Filters
from elometer.players.player_games import PlayerGame, encounters
from elometer.players.roster import Roster, sides_of

MOST_GAMES = 50_000  # of one player; all are held at once


@dataclass(frozen=True)
class Selection:
    names: tuple[str, ...]
    games: list[PlayerGame]
    filters: Filters
    filtered_out: int


def keys_of(roster: Roster, names: Sequence[str]) -> list[str]:
    """Without names, the one player who is in nearly all the games."""
    if names:
        return list(dict.fromkeys(key for name in names for key in roster.find(name)))
    if len(regulars := roster.regulars()) == 1:
        return list(regulars)
    busiest = "; ".join(roster.names[key] for key, _ in roster.played.most_common(5)) or "White; Black"
    raise InputError(f"these games are not plainly one player's; say whose with --player NAME. Among them: {busiest}")


def select(games: Sequence[Game], roster: Roster, keys: Sequence[str], filters: Filters, log: Log) -> Selection:
    names, players, sides = tuple(roster.names[key] for key in keys), set(keys), []
    for game in games:
        own = sides_of(game, players)
        if len(own) == 2:
            log.skipped.append(game.skip("same-player", f"both sides are {names[0]}"))
        elif own and len(game.moves) < 2:
            log.skipped.append(game.skip("unplayed", "the game ends before both sides have moved"))
        elif own:
            sides.append((game.played_in(filters.played_in), own[0][1]))
    if not sides:
        cause = f": {log.skipped[-1].message}" if log.skipped else ""
        raise InputError(f"no game of {names[0]} can be used{cause}")
    everything = encounters(sides)
    chosen = [own for own in everything if filters.allow(own)]
    if not chosen:
        raise InputError(f"{names[0]} has {plural(len(sides), 'game')}, but none {filters}{_hint(everything, filters)}")
    if len(chosen) > MOST_GAMES:
        raise InputError(f"{names[0]} has more than {MOST_GAMES:,} games; choose some with --since or --until")
    return Selection(names, chosen, filters, len(everything) - len(chosen))


def _hint(games: Sequence[PlayerGame], filters: Filters) -> str:
    dates = sorted(own.game.date for own in games if own.game.date)
    if filters.opening or filters.time_control:
        counts = Counter(own.opening.family if filters.opening else own.time_control for own in games)
        return f". Commonest: {'; '.join(name for name, _ in counts.most_common(5))}"
    return f". They run from {dates[0]} to {dates[-1]}" if dates else ". They have no dates"
