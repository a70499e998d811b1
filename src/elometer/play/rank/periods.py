"""Cuts each player's games into periods, within which their strength is taken to stand still."""

from typing import NamedTuple

import numpy as np

from elometer.play.rank.facts import Games, Places
from elometer.strength.levels import Floats

# A period lasts three weeks at least, and until its games times its days reach this: few games show no change.
LEAST_DAYS, LEAST_GAME_DAYS, MOST_PERIODS = 21, 300, 40
_DAYS = 1 << 22  # more than any day's ordinal


class Periods(NamedTuple):
    """By player, and then by time. Whoever has no game has one, on the last day. `day` is the games' mean."""

    player: Places
    start: Places
    end: Places
    day: Floats
    games: Places
    first: Places  # each player's
    last: Places
    of_side: Places  # White's and Black's of each game in turn

    def on(self, players: Places, days: Places) -> Places:
        """The latest that had begun by each day, or else the first."""
        found = np.searchsorted(self.player * _DAYS + self.start, players * _DAYS + days, "right") - 1
        return np.asarray(np.maximum(found, self.first[players]))


def periods_of(players: int, games: Games, split: int | None) -> Periods:
    """None runs across the day `split`."""
    idle, sides = np.setdiff1d(np.arange(players), games.players), games.players.size
    keys = np.append(games.players * _DAYS + games.day[:, None], idle * _DAYS + games.day.max())
    keys, day_of, counts = np.unique(keys, return_inverse=True, return_counts=True)
    player, day = np.divmod(keys, _DAYS)
    least = max(LEAST_DAYS, np.ptp(np.quantile(games.day, (0.02, 0.98))) / MOST_PERIODS)
    begins, whose, start, played = [], -1, 0, 0
    for at, (who, today, count) in enumerate(zip(player.tolist(), day.tolist(), counts.tolist(), strict=True)):
        is_over = today - start >= max(least, LEAST_GAME_DAYS / (played or 1)) or start < (split or 0) <= today
        if who != whose or is_over:
            begins.append(at)
            whose, start, played = who, today, 0
        played += count
    period = np.searchsorted(begins, np.arange(len(keys)), "right") - 1
    of_side, first = period[day_of[:sides]], np.searchsorted(player[begins], np.arange(players))
    return Periods(
        player=player[begins],
        start=day[begins],
        end=np.maximum.reduceat(day, begins),
        day=np.bincount(period, day * counts) / np.bincount(period, counts),
        games=np.bincount(of_side, minlength=len(begins)),
        first=first,
        last=np.append(first[1:], len(begins)) - 1,
        of_side=of_side,
    )
