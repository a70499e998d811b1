"""The corpus as sides of games, with the held-out accounts, the weights and the bags of one player's games."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from elometer.board.move_codes import UCI_OF
from elometer.games.model import Side, TimeControl
from elometer.scales.scale import POOLS, Scale
from elometer.strength import levels
from elometer.strength.model.positions import STANDARD_START, replay
from training import store
from training.store import Array, Arrays

HELD_OUT_PERCENT, REGULARS_PERCENT = 10, 25
HISTORY_GAMES = 100  # an account with this many games in a pool shows how strength drifts
MASTER = 1.0  # a level
# How many of an account's sides in a pool are kept: all up to this number, and then as the square root grows.
FULL_GAMES, FULL_GAMES_BOARD, FULL_GAMES_OLD, FULL_GAMES_HELD_OUT = 16, 4, 2, 250
BAG_GAMES = 20
LEAST_BAG_GAMES, LEAST_EVENT_GAMES = 8, 5
BAND = 100
FAMILIES = ("lichess", "chesscom", "fide")
FAMILY_OF_POOL = np.array([FAMILIES.index(pool.family) for pool in POOLS])
FIDE = POOLS.index(Scale.FIDE)
MISMATCH = 400  # a gap in rating
OPPONENT_PULL = 0.12  # on an estimate in such a game, as a share of the player's own
_MISMATCH_WEIGHT = 4  # the extra weight of a game with such a gap
_RECENT_YEARS, _OLDER_WEIGHT = 10, 0.3  # ratings drift, and the answer is wanted on today's
# Roughly, the correlation of two sides' errors. The networks learn to know a much-met opponent by their openings.
_SAME_PLAYER, _SAME_OPPONENT = 0.1, 0.05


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
    def whole(cls, corpus: Arrays) -> "Dataset":
        """Both sides of every game. No side of a held-out account is fitted on, in any pool.

        The range's floor for style and the rate of drift can be measured only on accounts with many games, and
        online amateurs with many games are scarce. So all their long histories are held out, and on Chess.com
        all their short ones too. The networks learn from their opponents.
        """
        game, colour = np.divmod(np.arange(2 * len(corpus["plies"])), 2)
        every = cls(corpus, game, colour, np.zeros(len(game), bool))
        games, lot = counts(every.player), every.account % 100
        regular = (games >= LEAST_BAG_GAMES) & (every.pool != FIDE) & ~every.old
        scarce = (games >= HISTORY_GAMES) | (every.family == FAMILIES.index("chesscom"))
        chosen = regular & ((lot < REGULARS_PERCENT) | (scarce & (means(every.player, every.level) < MASTER)))
        held = (lot < HELD_OUT_PERCENT) | np.isin(every.account, every.account[chosen])
        return cls(corpus, game, colour, held)

    @classmethod
    def of(cls, corpus: Arrays, seed: int) -> "Dataset":
        """With the accounts thinned out that would dominate."""
        every = cls.whole(corpus)
        game, colour, held, games = every.game, every.colour, every.held_out, counts(every.player)
        full = np.select(
            [every.old, held, every.pool == FIDE], [FULL_GAMES_OLD, FULL_GAMES_HELD_OUT, FULL_GAMES_BOARD], FULL_GAMES
        )
        kept = (np.random.default_rng(seed).random(len(game)) ** 2 * games < full) & ~(held & every.old)
        return cls(corpus, game[kept], colour[kept], held[kept])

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
    def family(self) -> Array:
        return np.asarray(FAMILY_OF_POOL[self.pool])

    @cached_property
    def old(self) -> Array:
        """Lichess games from before today's pools, whose ratings are on another scale."""
        return np.asarray(self.corpus["old"][self.game])

    @cached_property
    def day(self) -> Array:
        """0 where the date is not known."""
        return np.asarray(self.corpus["day"][self.game])

    @cached_property
    def account(self) -> Array:
        return np.asarray(self.corpus["account"][self.game, self.colour])

    @cached_property
    def opponent_account(self) -> Array:
        return np.asarray(self.corpus["account"][self.game, 1 - self.colour])

    @cached_property
    def player(self) -> Array:
        """One number for each account in each pool."""
        return np.asarray((self.account * 16 + self.pool) * 2 + self.old)

    @cached_property
    def offsets(self) -> Array:
        return store.starts(self.corpus["plies"])

    @cached_property
    def account_weight(self) -> Array:
        """Evens out accounts. Those who met one opponent are alike too, since they faced the same openings."""
        met = counts(self.opponent_account * 16 + self.pool)
        return np.asarray(np.minimum(1.0, np.sqrt(12 / counts(self.player))) * np.minimum(1.0, (300 / met) ** 0.25))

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
        """Runs of one player's games in today's pools, in order of date. Over the board, a run is one event."""
        event = self.corpus["event"][self.game]
        order = np.lexsort((self.day, event, self.player))
        order = order[~self.old[order]]
        found = []
        for sides in np.split(order, np.flatnonzero(np.diff(self.player[order]) | np.diff(event[order])) + 1):
            if len(sides) >= (least := LEAST_EVENT_GAMES if event[sides[0]] else LEAST_BAG_GAMES):
                starts = np.linspace(0, max(0, len(sides) - BAG_GAMES), np.clip(len(sides) // BAG_GAMES, 1, 4))
                found += [run for at in starts.astype(int) if len(run := sides[at : at + BAG_GAMES]) >= least]
        return found

    @cached_property
    def level(self) -> Array:
        return levels.level_of(self.rating, self.pool)

    @cached_property
    def pace(self) -> Array:
        base, increment, _ = self.corpus["control"][self.game].T
        _, first, kind = np.unique((base * 4096.0 + increment) * 16 + self.pool, return_index=True, return_inverse=True)
        return np.array([levels.pace(self.control(row), POOLS[self.pool[row]]) for row in first])[kind]

    @cached_property
    def recency(self) -> Array:
        return np.where(self.day > self.day.max() - 365 * _RECENT_YEARS, 1, _OLDER_WEIGHT)

    def worth(self, rows: Array) -> Array:
        """For calibration: what each of these sides adds to the others of its player, and of its opponent."""
        played, met = counts(self.player[rows]), counts(self.opponent_account[rows])
        return np.asarray(self.recency[rows] / (1 + _SAME_PLAYER * (played - 1) + _SAME_OPPONENT * (met - 1)))

    def span(self, row: int) -> slice:
        """Where the side's game lies in the corpus's moves and clocks."""
        return slice(self.offsets[self.game[row]], self.offsets[self.game[row] + 1])

    def control(self, row: int) -> TimeControl | None:
        base, increment, daily = self.corpus["control"][self.game[row]].tolist()
        return TimeControl(base, increment, bool(daily)) if base >= 0 else None

    def positions(self, row: int) -> Array:
        moves, first = self.corpus["moves"][self.span(row)], np.array([self.colour[row]], np.int64)
        return replay(STANDARD_START[None], moves, np.array([0, len(moves)]), first)[0]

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


def counts(values: Array) -> Array:
    """For each value, how often it occurs."""
    _, inverse, found = np.unique(values, return_inverse=True, return_counts=True)
    return found[inverse]


def means(groups: Array, values: Array) -> Array:
    """For each value, the mean of its group."""
    _, inverse, found = np.unique(groups, return_inverse=True, return_counts=True)
    return np.asarray((np.bincount(inverse, values) / found)[inverse])
