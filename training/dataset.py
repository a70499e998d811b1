"""The corpus as sides of games, with the held-out slice, the weights and the bags of one player's games."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from elometer.games.model import Side, TimeControl
from elometer.games.move_codes import UCI_OF
from elometer.ratings.scales import POOLS
from elometer.strength import levels
from elometer.strength.learned.positions import STANDARD_START, replay
from training import store
from training.store import Array, Arrays

HELD_OUT_PERCENT = 10
# An account with more games than this is never held out: it would take all its opponents with it.
HUB_GAMES = 400
BAG_GAMES = 20
LEAST_BAG_GAMES = 8
FULL_WEIGHT_GAMES = 12  # past this many games, an account's weight grows only as the square root
MOST_AMATEUR_BAGS = 500
BAND = 100
FAMILIES = ("lichess", "chesscom", "fide")
FAMILY_OF_POOL = np.array([FAMILIES.index(pool.family) for pool in POOLS])
MISMATCH = 400  # a gap in rating
_MISMATCH_WEIGHT = 4  # the extra weight of a game with such a gap


def mismatch_weight(gap: Array) -> Array:
    return np.asarray(1 + _MISMATCH_WEIGHT * np.minimum(1.0, (gap / MISMATCH) ** 2))


@dataclass
class Dataset:
    """Every array but those of `corpus` has one row a side."""

    corpus: Arrays
    game: Array
    colour: Array  # 0 for White
    held_out: Array

    @classmethod
    def of(cls, corpus: Arrays) -> "Dataset":
        """A held-out account is in no game that is fitted on, on either side of the board."""
        accounts = corpus["account"]
        held = (accounts % 100 < HELD_OUT_PERCENT) & (_counts(accounts.ravel()).reshape(-1, 2) <= HUB_GAMES)
        fitted_games = ~(held[:, 0] | held[:, 1])
        unseen: Array = ~np.isin(accounts, accounts[fitted_games])
        game, colour = np.nonzero(corpus["kept"] & (fitted_games[:, None] | unseen))
        return cls(corpus, game, colour, unseen[game, colour])

    def __len__(self) -> int:
        return len(self.game)

    @cached_property
    def rating(self) -> Array:
        return np.asarray(self.corpus["rating"][self.game, self.colour], np.float64)

    @cached_property
    def opponent(self) -> Array:
        return np.asarray(self.corpus["rating"][self.game, 1 - self.colour], np.float64)

    @cached_property
    def pool(self) -> Array:
        return np.asarray(self.corpus["pool"][self.game], np.int64)

    @cached_property
    def old(self) -> Array:
        """Lichess games from before today's pools, whose ratings are on another footing."""
        return np.asarray(self.corpus["old"][self.game])

    @cached_property
    def player(self) -> Array:
        """One number for each account in each pool."""
        return np.asarray((self.corpus["account"][self.game, self.colour] * 16 + self.pool) * 2 + self.old)

    @cached_property
    def offsets(self) -> Array:
        return store.starts(self.corpus["plies"])

    @cached_property
    def account_weight(self) -> Array:
        return np.asarray(np.minimum(1.0, np.sqrt(FULL_WEIGHT_GAMES / _counts(self.player))))

    @cached_property
    def weight(self) -> Array:
        """Evens out accounts and, within each pool, rating bands. The mean is 1."""
        weight = self.account_weight.copy()
        group = self.pool * 2 + self.old
        for members in (np.flatnonzero(group == g) for g in np.unique(group)):
            band = (self.rating[members] // BAND).astype(int)
            density = np.convolve(np.bincount(band, weight[members]), [0.25, 0.5, 0.25])[1:]
            weight[members] *= (density[band] + 0.1 * density.max()) ** -0.75
            weight[members] *= self.account_weight[members].sum() ** 0.6 / weight[members].sum()
        weight[self.old] *= 0.4
        return np.asarray(weight / weight.mean())

    @cached_property
    def bags(self) -> list[Array]:
        """Runs of one player's games in today's pools, in order of date."""
        order = np.lexsort((self.corpus["day"][self.game], self.player))
        order = order[~self.old[order]]
        players = np.split(order, np.flatnonzero(np.diff(self.player[order])) + 1)
        runs = (sides[at : at + BAG_GAMES] for sides in players for at in range(0, min(len(sides), 60), BAG_GAMES))
        return [run for run in runs if len(run) >= LEAST_BAG_GAMES]

    @cached_property
    def level(self) -> Array:
        return levels.level_of(self.rating, self.pool)

    @cached_property
    def pace(self) -> Array:
        return np.array([levels.pace(self.control(row), POOLS[pool]) for row, pool in enumerate(self.pool)])

    @cached_property
    def unseen(self) -> Array:
        """The sides that the reading networks are not fitted on: the held-out ones, and a few more.

        Nearly all held-out Chess.com players with many games are masters, since the few amateurs with many games
        are hubs. The range's floor for style must be measured on amateurs too, so their own sides are set aside,
        though their opponents' sides are fitted on.
        """
        chesscom = FAMILY_OF_POOL[self.pool] == FAMILIES.index("chesscom")
        amateurs = [self.player[bag[0]] for bag in self.bags if chesscom[bag[0]] and self.level[bag].mean() < 0.8]
        return np.asarray(self.held_out | np.isin(self.player, amateurs[:MOST_AMATEUR_BAGS]))

    def span(self, row: int) -> slice:
        """Where the side's game lies in the corpus's moves and clocks."""
        return slice(self.offsets[self.game[row]], self.offsets[self.game[row] + 1])

    def control(self, row: int) -> TimeControl | None:
        base, increment, daily = self.corpus["control"][self.game[row]].tolist()
        return TimeControl(base, increment, bool(daily)) if base >= 0 else None

    def positions(self, row: int) -> Array:
        return replay(STANDARD_START, self.corpus["moves"][self.span(row)], int(self.colour[row]))

    def side(self, row: int) -> Side:
        span = self.span(row)
        clocks = tuple(None if clock != clock else clock for clock in self.corpus["clocks"][span].tolist())
        return Side(
            white=not self.colour[row],
            moves=tuple(UCI_OF[code] for code in self.corpus["moves"][span].tolist()),
            clocks=clocks if any(clock is not None for clock in clocks) else None,
            time_control=self.control(row),
            pool=POOLS[self.pool[row]],
        )


def _counts(values: Array) -> Array:
    """For each value, how often it occurs."""
    _, inverse, counts = np.unique(values, return_inverse=True, return_counts=True)
    return counts[inverse]
