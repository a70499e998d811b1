"""Which games to leave out of a norm (Handbook B.01, 1.4.1 e and f), found without trying every way.

For any number of wins dropped, the lowest opponents leave the best average. Where that breaks a rule on titles or
federations, the rule becomes a `Quota`, and from then on only choices within it are made.
"""

from bisect import insort
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, count, filterfalse, islice
from operator import truediv

from elometer.ratings.norms.conditions import NO_FEDERATION, Attempt, Mix, Person, Round, opponents_in, ratings_of
from elometer.ratings.norms.requirements import TITLE_HOLDERS, Standard

MOST_STEPS = 5_000  # of branching, for one norm
_mix = cache(Mix.of)


class TooManyWaysError(Exception):
    pass


@dataclass(frozen=True)
class Quota:
    """Of so many games, at `most` so many may be from among the `places`."""

    places: frozenset[int]
    most: Callable[[int], int]


class Selection:
    """Games are known by their place in `games`. With `hopeful`, a missing fact is taken to be the best one."""

    def __init__(self, attempt: Attempt, standard: Standard, games: Sequence[Round], hopeful: bool) -> None:
        self._attempt, self._standard, self._games, self._hopeful = attempt, standard, games, hopeful
        self._people = opponents_in(games)
        self._ratings = [int(rating) for rating in ratings_of(self._people, attempt.day)]
        self._steps = count()

    def choices(self, least: int, may_stop: bool, *given: Quota) -> Iterator[tuple[list[int], bool]]:
        """Sets that have the performance, the longest first, and whether each has the mix too. Few of them lack it."""
        quotas = list(given)
        for fixed, wins, halves in self._stretches(least, may_stop):
            tallies: list[tuple[int, int]] = []
            for dropped, needed in self._drops(fixed, wins, halves, least):
                games = len(fixed) + len(wins) - dropped
                while True:
                    for quota in quotas[len(tallies) :]:
                        tallies.append((len(quota.places.intersection(fixed)), len(quota.places.intersection(wins))))
                    over = [a + b - quota.most(games) for quota, (a, b) in zip(quotas, tallies, strict=True)]
                    if any(by > min(dropped, among_wins) for by, (_, among_wins) in zip(over, tallies, strict=True)):
                        break
                    musts = [(quota.places, by) for quota, by in zip(quotas, over, strict=True) if by > 0]
                    if (kept := self._best(fixed, wins, dropped, musts, needed)) is None:
                        break
                    quotas += (broken := self._broken(kept))
                    yield kept, not broken
                    if not broken:
                        break

    def _stretches(self, least: int, may_stop: bool) -> list[tuple[list[int], list[int], int]]:
        """Up to each place where the count may end: the games that must stay, the wins from the lowest, and the half
        points. To stop just before a win is to drop it, so that needs no stretch of its own.
        """
        found, fixed, wins, halves = [], list[int](), list[int](), 0
        scores = [2 * game.score.numerator // game.score.denominator for game in self._games]
        for place, score in enumerate(scores):
            halves += score
            if score == 2:
                insort(wins, place, key=self._ratings.__getitem__)
            else:
                fixed.append(place)
            if place + 1 >= least and (place + 1 == len(scores) or (may_stop and scores[place + 1] < 2)):
                found.append((fixed.copy(), wins.copy(), halves))
        return found[::-1]

    def _drops(self, fixed: list[int], wins: list[int], halves: int, least: int) -> Iterator[tuple[int, int]]:
        """Each number of wins that can go if they are the lowest, and the sum of ratings that the rest then need."""
        rating, standard = self._ratings.__getitem__, self._standard
        lowest = min(map(rating, fixed), default=standard.raise_to)
        sums = list(accumulate(map(rating, reversed(wins)), initial=sum(map(rating, fixed))))
        fewest = max(0, least - len(fixed))
        most_raise = max(0, standard.raise_to - min([lowest, *map(rating, wins[:1])])) / (len(fixed) + fewest)
        best_average = max(map(truediv, sums[fewest:], count(len(fixed) + fewest))) + most_raise
        for kept in range(len(wins), fewest - 1, -1):
            dropped, games = len(wins) - kept, len(fixed) + kept
            average = standard.least_average_of_halves(halves - 2 * dropped, games)
            if average is None:
                return
            average *= self._attempt.ratings_known
            if average > best_average + 1:  # and each win dropped only asks for more
                return
            needed = average * games - games // 2
            if (
                sums[kept] + max(0, standard.raise_to - min(lowest, rating(wins[dropped]) if kept else lowest))
                >= needed
            ):
                yield dropped, needed

    def _best(
        self, fixed: list[int], wins: list[int], dropped: int, musts: list[tuple[frozenset[int], int]], needed: int
    ) -> list[int] | None:
        """Branch and bound. Each of `musts` is some games, and how many of them at least have to go."""
        rating, raise_to = self._ratings.__getitem__, self._standard.raise_to
        everything, lowest = sum(map(rating, (*fixed, *wins))), min([raise_to, *map(rating, fixed)])
        kinds = {place: [place in places for places, _ in musts] for place in wins}

        def total(gone: set[int]) -> int:
            left = map(rating, islice(filterfalse(gone.__contains__, wins), 1))
            return everything - sum(map(rating, gone)) + raise_to - min([lowest, *left])

        def cheapest(gone: set[int], free: list[int], places: frozenset[int], least: int) -> set[int] | None:
            gone = gone.union(islice(filter(places.__contains__, free), max(0, least - len(gone & places))))
            gone = gone.union(islice(filterfalse(gone.__contains__, free), max(0, dropped - len(gone))))
            return gone if len(gone) == dropped and len(gone & places) >= least else None

        branches = [(set[int](), wins)]
        while branches:
            gone, free = branches.pop()
            bounds = [cheapest(gone, free, *must) for must in musts or [(frozenset(), 0)]]
            if None in bounds or total(choice := min((b for b in bounds if b is not None), key=total)) < needed:
                continue
            unmet = next((places for places, least in musts if len(choice & places) < least), None)
            if unmet is None:
                return sorted({*fixed, *wins} - choice)
            if next(self._steps) > MOST_STEPS:
                raise TooManyWaysError
            # Of wins that count alike in every quota, a higher one never goes before a lower one.
            pivot = next(place for place in free if place in unmet and place not in choice)
            alike = [place for place in free if kinds[place] == kinds[pivot]]
            stay, go = set(alike[alike.index(pivot) :]), set(alike[: alike.index(pivot) + 1])
            branches.append((gone, [place for place in free if place not in stay]))
            branches.append((gone | go, [place for place in free if place not in go]))
        return None

    def _broken(self, kept: list[int]) -> list[Quota]:
        quotas = (Quota(frozenset(places), most) for places, most in self._rules([self._people[i] for i in kept]))
        return [quota for quota in quotas if len(quota.places.intersection(kept)) > quota.most(len(kept))]

    def _rules(self, met: Sequence[Person]) -> Iterator[tuple[list[int], Callable[[int], int]]]:
        """Those of `conditions.mix_tests` that these opponents might break, each as a limit on some of the games."""
        attempt, home = self._attempt, self._attempt.player.federation

        def lacking(titles: Sequence[str]) -> list[int]:
            enough = {*titles, *[None] * self._hopeful}
            return [place for place, person in enumerate(self._people) if person.title not in enough]

        def coming_from(*codes: str | None) -> list[int]:
            counted = {*filter(None, codes), *[None] * (not self._hopeful)}
            return [place for place, person in enumerate(self._people) if person.federation in counted]

        yield lacking(TITLE_HOLDERS), lambda games: games - _mix(games).title_holders
        if attempt.format != "double-round-robin":  # there it goes by opponents, not by games
            yield lacking(self._standard.high_titles), lambda games: games - _mix(games).high_titles
        if attempt.exempt or (attempt.exempt is None and self._hopeful):
            return
        codes = Counter(person.federation for person in met if person.federation not in (None, NO_FEDERATION))
        largest, may_be_home = max(codes, key=codes.__getitem__, default=None), not (home or self._hopeful)
        yield coming_from(largest if may_be_home else home), lambda games: _mix(games).most_own_federation
        yield coming_from(largest), lambda games: _mix(games).most_one_federation
        if len(codes.keys() - {home}) < 2 + may_be_home:
            yield coming_from(home, NO_FEDERATION, *codes), lambda games: games - 1
