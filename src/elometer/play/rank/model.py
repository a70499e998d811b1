"""One model of a group's results, moves and known ratings, and its most likely ratings with their variances.

The unknowns are each player's strength in each of their periods, their steady gain and their style; and for each
group of players who have met, its level, its common gain and the error in reading its moves. Newton's method finds
them all at once.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.special import expit

from elometer.play.rank.facts import CURVE_RATINGS, CURVE_STEP, DRIFT_RATINGS, Facts, Places, Settings
from elometer.play.rank.growth import OTHERS_TOGETHER, TOGETHER, gain_deviation, kinds_of
from elometer.play.rank.periods import Periods, periods_of
from elometer.play.rank.solving import Matrix, System, Term, picks
from elometer.ratings.systems.odds import DRAW_RATES, DRAW_RATINGS
from elometer.strength.drift import YEAR
from elometer.strength.levels import Floats

RELATIVE_MEAN = 1500
BETWEEN_GROUPS = 250  # the deviation of the levels of groups that never met: a judgement
LONGEST_GAP = 3  # years; a mistyped year must not cut a game off from all the others
_PRIOR_GROUPS, _LEAST_APART = 0.5, 80  # the prior's width counts for so many groups, which differ at least by so much
_PER_POINT = math.log(10) / 400
_TAIL = 4  # degrees of freedom: now and then a known rating, or the reading of a whole group's moves, is far off
_REACH = 100  # points each way, over which a curve's slope is taken
_MOST_STEPS, _LONGEST_STEP, _SETTLED = 40, 300, 0.5


class Fit(NamedTuple):
    """`path` and `path_deviation` are by period, and the rest by player, as of their group's last game.

    `within` is the deviation against the mean of the player's group. `change` is NaN for a player who has not played
    both before the split and since. A list that `is_relative` has no level of its own.
    """

    periods: Periods
    path: Floats
    path_deviation: Floats
    rating: Floats
    deviation: Floats
    within: Floats
    change: Floats
    change_deviation: Floats
    group: Places
    is_anchored: NDArray[np.bool_]
    is_relative: bool


def fit(facts: Facts, settings: Settings) -> Fit:
    model = _Model(facts, settings)
    for _ in range(_MOST_STEPS):
        system = System(list(model.terms()))
        if model.advance(system.step()) < _SETTLED:
            break
    return model.conclude(system)


def expected_score(gap: Floats, settings: Settings) -> Floats:
    return np.asarray(expit(settings.slope * _PER_POINT * gap))


def _groups(facts: Facts) -> Places:
    """Those who are joined by results, the largest first. Whoever has no game at all belongs to that."""
    count, (white, black) = len(facts.is_child), facts.games.players.T
    _, group = connected_components(sparse.coo_array((np.ones(len(white)), (white, black)), (count, count)), False)
    has_played = np.bincount(facts.games.players.ravel(), minlength=count) > 0
    group[~has_played] = np.bincount(group, has_played).argmax()
    _, group, sizes = np.unique(group, return_inverse=True, return_counts=True)
    return np.asarray(np.argsort(np.argsort(-sizes, kind="stable"))[group])


def _with_tail(variance: Floats, miss: Floats) -> Floats:
    """The deviation under Student's t, which gives way where all else says otherwise."""
    return np.asarray(np.sqrt((_TAIL * variance + miss**2) / (_TAIL + 1)))


def _years(days: Floats) -> Floats:
    return np.asarray(np.minimum(np.abs(days) / YEAR, LONGEST_GAP))


class _Model:
    def __init__(self, facts: Facts, settings: Settings) -> None:
        self.facts, self.settings = facts, settings
        self.periods = periods = periods_of(len(facts.is_child), facts.games, facts.split)
        self.group, moves = _groups(facts), facts.moves
        self.later = np.flatnonzero(np.diff(periods.player) == 0) + 1
        self.judged = judged = periods.player[periods.of_side[moves.side]]
        self.is_anchored = np.isin(np.arange(self.group.max() + 1), self.group[np.append(judged, facts.known.player)])

        self._groups_of: list[Places] = []
        self._unknowns(self.group[periods.player])
        self.trending, trend_of = np.unique(periods.player[self.later], return_inverse=True)
        self.trends = self._unknowns(self.group[self.trending])
        self.levels, self.common_gains = (self._unknowns(np.arange(len(self.is_anchored))) for _ in range(2))
        styled, first_side, style_of = np.unique(judged, return_index=True, return_inverse=True)
        self.styles, self.style_deviation = self._unknowns(self.group[styled]), moves.style[first_side] * settings.style
        sharing, self.error_of = np.unique([self.group[judged], moves.kind], axis=1, return_inverse=True)
        self.errors, self.error_deviation = (
            self._unknowns(sharing[0]),
            np.hypot(settings.shared, moves.shared[sharing[1]]),
        )
        self.groups = np.concatenate(self._groups_of)
        self.size = len(self.groups)

        self.gaps = self._picks(periods.of_side[::2]) - self._picks(periods.of_side[1::2])
        self.years = _years(np.maximum(1, periods.day[self.later] - periods.day[self.later - 1]))
        self.walks = (
            self._picks(self.later) - self._picks(self.later - 1) - self._picks(self.trends[trend_of], self.years)
        )
        share = np.where(facts.is_child, 1, OTHERS_TOGETHER)[self.trending] * self.is_anchored.any()
        self.own_gains = self._picks(self.trends) - self._picks(self.common_gains[self.group[self.trending]], share)
        self.own_levels = self._picks(periods.first) - self._picks(self.levels[self.group])
        self.known_in = periods.on(facts.known.player, facts.known.day)
        # The sides of one period and one curve are taken together.
        _, row = np.unique([periods.of_side[moves.side], moves.curve], axis=1, return_inverse=True)
        self.move_precision = np.bincount(row, moves.precision)
        self.move_means = picks(row, len(self.move_precision), moves.precision / self.move_precision[row]).T.tocsr()
        # The shared error is in points, so that it trades exactly against the group's level whatever the curve's bend.
        self.read_as = self._picks(periods.of_side[moves.side]) + self._picks(self.errors[self.error_of])
        self.side_styles = self._picks(self.styles[style_of])

        self.values = np.zeros(self.size)
        start = np.median(facts.known.rating) if len(facts.known.rating) else facts.prior[0]
        self.values[: len(periods.player)] = self.values[self.levels] = (
            start if self.is_anchored.any() else RELATIVE_MEAN
        )
        self.spread = np.full(len(self.levels), settings.spread, float)
        self.walk, self.gain = np.zeros((2, len(self.group)))
        self._shown = np.zeros(len(self.group))  # the precision of what each player's own facts say

    def _unknowns(self, groups: Places) -> Places:
        start = sum(map(len, self._groups_of))
        self._groups_of.append(groups)
        return start + np.arange(len(groups))

    def _picks(self, places: Places, by: Floats | float = 1.0) -> Matrix:
        return picks(places, self.size, by)

    def _near(self, slopes: Matrix, value: Floats | float, deviation: Floats | float, is_path: bool = False) -> Term:
        return Term(slopes, value - slopes @ self.values, deviation, is_path)

    def terms(self) -> Iterator[Term]:
        expected = expected_score(
            self.gaps @ self.values + self.settings.edge * self.facts.games.has_colours, self.settings
        )
        expected = expected.clip(1e-4, 1 - 1e-4)
        rise = self.settings.slope * _PER_POINT * expected * (1 - expected)
        below, at, above = (self._curves_at(self.read_as @ self.values + by) for by in (-_REACH, 0, _REACH))
        climb = (above - below) / (2 * _REACH)
        results, known, moves = self._results(expected, rise), self._known(), self._moves(expected, rise, at, climb)
        self._learn(results, known, moves)
        yield from (results, known, moves)
        yield self._near(self.walks, 0, self.walk[self.periods.player[self.later]] * np.sqrt(self.years), is_path=True)
        yield self._near(self.own_gains, 0, self.gain[self.trending])
        yield self._near(self._picks(self.common_gains), 0, TOGETHER)
        yield self._near(self._picks(self.styles), 0, self.style_deviation)
        mean_climb = np.bincount(self.error_of, climb) / np.bincount(self.error_of)
        yield self._near(
            self._picks(self.errors), 0, _with_tail((self.error_deviation / mean_climb) ** 2, self.values[self.errors])
        )
        yield self._near(self.own_levels, 0, self.spread[self.group])
        yield self._near(self._picks(self.levels), *self._usual_levels())

    def _results(self, expected: Floats, rise: Floats) -> Term:
        """Draws take from a result's variance, and so a result says more where they are common."""
        score, level = self.facts.games.score, abs(self.gaps) @ self.values / 2
        variance = expected * (1 - expected) * (1 - np.interp(level, DRAW_RATINGS, DRAW_RATES))
        slopes = sparse.diags_array(rise * ~np.isnan(score)) @ self.gaps
        return Term(slopes, np.nan_to_num(score - expected), np.sqrt(variance))

    def _known(self) -> Term:
        known, periods = self.facts.known, self.periods
        years = _years(known.day - known.day.clip(periods.start[self.known_in], periods.end[self.known_in]))
        variance = np.nan_to_num(known.deviation, nan=self.settings.known) ** 2 + self._drifted(years, known.player)
        miss = known.rating - self.values[self.known_in]
        deviation = np.where(np.isnan(known.deviation), _with_tail(variance, miss), np.sqrt(variance))
        return Term(self._picks(self.known_in), miss, deviation)

    def _moves(self, expected: Floats, rise: Floats, at: Floats, climb: Floats) -> Term:
        """Won games read higher, and the results have been counted already. So only what is left is evidence."""
        moves, settings, (game, is_black) = self.facts.moves, self.settings, np.divmod(self.facts.moves.side, 2)
        sign, score = 1 - 2 * is_black, self.facts.games.score[game]
        by_chance = settings.expected + settings.won * np.isnan(score)
        by_result = sign * (settings.won * np.nan_to_num(score - 0.5) + by_chance * (expected[game] - 0.5))
        slopes = sparse.diags_array(climb) @ self.read_as + self.side_styles
        slopes += picks(game, len(rise), sign * by_chance * rise[game]) @ self.gaps
        miss = moves.value - at - by_result - self.side_styles @ self.values
        return Term(self.move_means @ slopes, self.move_means @ miss, settings.noise / np.sqrt(self.move_precision))

    def _curves_at(self, ratings: Floats) -> Floats:
        moves, place = self.facts.moves, (ratings - CURVE_RATINGS[0]) / CURVE_STEP
        left = place.astype(int).clip(0, len(CURVE_RATINGS) - 2)
        first, second = moves.curves[moves.curve, left], moves.curves[moves.curve, left + 1]
        return np.asarray(first + (place - left) * (second - first))

    def _drifted(self, years: Floats, players: Places) -> Floats:
        return np.asarray(self.walk[players] ** 2 * years + (self.gain[players] * years) ** 2)

    def _usual_levels(self) -> tuple[Floats, Floats]:
        """A group is expected near the file's other groups, as far as those are anchored and agree."""
        mean, deviation = self.facts.prior if self.is_anchored.any() else (RELATIVE_MEAN, self.facts.prior[1])
        above, others = (self.values[self.levels] - mean) * self.is_anchored, self.is_anchored.sum() - self.is_anchored
        centre = (above.sum() - above) / np.maximum(others, 1)
        squares = (above @ above - above**2 - others * centre**2).clip(0) + others * _LEAST_APART**2
        return mean + centre, np.sqrt((squares + _PRIOR_GROUPS * deviation**2) / (others + _PRIOR_GROUPS))

    def _learn(self, *terms: Term) -> None:
        """How much each player's own facts say, and so how fast their strength may move. The moves come last."""
        periods, moves, settings, count = self.periods, self.facts.moves, self.settings, len(self.periods.player)
        *plain, by_moves = ((term.deviation**-2 @ term.slopes.power(2))[:count] for term in terms)
        precision = sum(plain) + by_moves
        pull = sum(term.miss / term.deviation**2 @ term.slopes for term in terms)[:count]  # type: ignore[index]
        styled = np.bincount(self.judged, moves.precision * moves.style**2, len(self.group))
        by_moves = by_moves / (1 + styled[periods.player] * (settings.style / settings.noise) ** 2)
        self._shown[:] = np.bincount(periods.player, sum(plain) + by_moves)
        self.walk, chance = (
            np.interp(self.values[periods.first], DRIFT_RATINGS, sizes) for sizes in (settings.walk, settings.growing)
        )
        shown, kinds = (
            self.values[:count] + pull / (precision + 1e-9),
            kinds_of(chance, settings.growth, self.facts.is_child),
        )
        self.gain = gain_deviation(periods, shown, precision, self.walk, kinds)

    def advance(self, step: Floats) -> float:
        """Also learns how far each group's players lie apart. Returns the largest move, in points."""
        largest = np.zeros(len(self.levels))
        np.maximum.at(largest, self.groups, np.abs(step))
        self.values += step / np.maximum(1, largest / _LONGEST_STEP)[self.groups]
        weight, before = self.settings.spread_weight, self.spread
        squares = np.bincount(self.group, (self.own_levels @ self.values) ** 2) + weight * self.settings.spread**2
        seen = np.bincount(self.group, self._shown / (self._shown + before[self.group] ** -2))
        self.spread = np.sqrt(squares / (seen * (1 - 1 / np.bincount(self.group)) + weight))
        return float(max(largest.max(), np.abs(self.spread - before).max()))

    def conclude(self, system: System) -> Fit:
        periods, facts, everyone = self.periods, self.facts, np.arange(len(self.group))
        last, path, shares = periods.last, self.values[: len(periods.player)], np.bincount(self.group) / len(self.group)
        mean = np.bincount(last, 1 / np.bincount(self.group)[self.group], self.size).astype(float)
        before = last if facts.split is None else periods.on(everyone, np.full(len(everyone), facts.split - 1))
        variance, within, change = system.variances(self.groups, mean, np.column_stack([before, last]))
        if is_relative := not self.is_anchored.any():
            path = path + (RELATIVE_MEAN - np.bincount(self.groups, mean * self.values))[self.group[periods.player]]
            variance = within + (BETWEEN_GROUPS**2 * (1 - 2 * shares + shares @ shares))[self.groups]
        latest = np.zeros(len(shares), int)
        np.maximum.at(latest, self.group[periods.player], periods.end * (periods.games > 0))
        variance, idle = variance[: len(path)], self._drifted(_years(latest[self.group] - periods.end[last]), everyone)
        if not is_relative:
            variance += self.settings.unseen**2 * ~np.isin(periods.player, facts.known.player)
        spans_split = (
            (before < last) & (periods.end[before] < (facts.split or 0)) & (periods.end[last] >= (facts.split or 0))
        )
        return Fit(
            periods=periods,
            path=path,
            path_deviation=np.sqrt(variance),
            rating=path[last],
            deviation=np.sqrt(variance[last] + idle),
            within=np.sqrt(within[last] + idle),
            change=np.where(spans_split, path[last] - path[before], np.nan),
            change_deviation=np.sqrt(change),
            group=self.group,
            is_anchored=self.is_anchored[self.group],
            is_relative=is_relative,
        )
