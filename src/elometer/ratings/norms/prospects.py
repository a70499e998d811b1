"""The rounds that are left of an event: whom they can bring, and what a norm still needs from them."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from elometer.notes import Note
from elometer.ratings.norms import conditions, requirements
from elometer.ratings.norms.conditions import NO_FEDERATION, Attempt, Mix, Person, Round, opponents_in, ratings_of
from elometer.ratings.norms.requirements import TITLE_HOLDERS, Standard
from elometer.ratings.norms.selection import Quota, Selection

STRONGEST = 2850  # an opponent's rating, where the field is not known
MOST_OPTIONS = 5  # of the lengths, and of the numbers of wins dropped, that advice is given for


@dataclass(frozen=True)
class Need:
    """This score from the next games is enough against this average or better, with so many wins dropped."""

    games: int
    score: Fraction
    average: int
    dropped: int


def contenders(field: Sequence[Person], count: int) -> list[Person]:
    """All of a Swiss field that so many rounds can need: of each title the best, from three federations or more."""
    taken, best = Counter[object](), set()
    for person in sorted(field, key=lambda person: -(person.rating or 0)):
        kind = _title_rank(person)
        if taken[kind] < 3 * count and taken[kind, person.federation] < count:
            taken.update([kind, (kind, person.federation)])
            best.add(person)
    return [person for person in field if person in best]


def _title_rank(person: Person) -> int:
    """An unknown title may be the highest."""
    order = (None, *TITLE_HOLDERS)
    return order.index(person.title) if person.title in order else len(order)


class Future:
    """The rounds left, each of them won: those that are `paired`, and the `open` ones, to be filled from the `pool`."""

    def __init__(self, attempt: Attempt) -> None:
        self._attempt = attempt
        pending = [game for game in attempt.rounds if game.kind == "pending"]
        self.paired = [replace(game, kind="played", score=Fraction(1)) for game in pending if game.opponent]
        taken = {game.number for game in attempt.rounds if game.kind != "pending" or game.opponent}
        self.open = [number for number in range(1, attempt.total_rounds + 1) if number not in taken]
        self.pool: list[Person] = []
        if self.open:
            pool = Counter(attempt.field * (2 if attempt.format == "double-round-robin" else 1))
            pool.subtract(conditions.people_in(attempt.rounds))
            self.pool = sorted(pool.elements(), key=lambda person: -(person.rating or 0))
        self.is_fixed = "round-robin" in attempt.format and bool(self.pool)

    def against(self, opponents: Sequence[Person]) -> list[Round]:
        games = (Round(number, "played", Fraction(1), who) for number, who in zip(self.open, opponents, strict=False))
        return sorted([*self.paired, *games], key=lambda game: game.number)

    def ideal(self) -> list[Round]:
        """The pool's best ratings joined to its best titles, each under a new flag: no real future is better."""
        if self.is_fixed:
            return self.against(self.pool)
        left = len(self.open)
        ratings = [person.rating for person in self.pool[:left]] or [STRONGEST] * left
        titles = [person.title for person in sorted(self.pool, key=_title_rank)] or ["GM"] * left
        pairs = enumerate(zip(ratings, titles, strict=False))
        return self.against([Person(f"#{i}", rating, title, f"#{i}") for i, (rating, title) in pairs])

    def real(self, played: Sequence[Round], standard: Standard, least: int) -> list[Round] | None:
        """Against players of the pool who would give the norm, if any would."""
        known = [*played, *self.paired]
        games = [*known, *(Round(0, "played", Fraction(1), person) for person in self.pool)]
        rounds_left = Quota(frozenset(range(len(known), len(games))), lambda _: len(self.open))
        for kept, has_mix in Selection(self._attempt, standard, games, True).choices(least, False, rounds_left):
            if has_mix:
                chosen = [self.pool[place - len(known)] for place in kept if place >= len(known)]
                return self.against(list(dict.fromkeys([*chosen, *self.pool])))
        return None

    def after(self, games: Sequence[Round]) -> Attempt:
        rounds = {game.number: game for game in (*self._attempt.rounds, *games)}
        return replace(self._attempt, rounds=tuple(game for _, game in sorted(rounds.items())))

    def needs(self, played: Sequence[Round], games: Sequence[Round], standard: Standard, fewest: int) -> list[Need]:
        """No more than these `games` offer. A Swiss may be cut after any round, and the lowest wins dropped."""
        attempt, best = self._attempt, opponents_in(games)
        wins = sorted(
            (game for game in played if game.score == 1), key=lambda g: (g.opponent and g.opponent.rating) or 0
        )
        gone = [{game.number for game in wins[:dropped]} for dropped in range(min(len(wins) + 1, MOST_OPTIONS))]
        pasts = [[game for game in played if game.number not in numbers] for numbers in gone]
        shorter = range(max(1, fewest - len(played)), 0 if "round-robin" in attempt.format else len(best))
        needs: list[Need] = []
        for more in (*shorter[:MOST_OPTIONS], len(best)):
            offered = sum(ratings_of(best[:more], attempt.day)) // more
            ways = [
                way
                for dropped, past in enumerate(pasts)
                if len(past) + more >= fewest
                for way in _ways(attempt, standard, past, best[:more], dropped)
            ]
            for halves, average, dropped in sorted(ways):
                if average <= offered:  # a higher score is worth listing only if it needs less
                    needs.append(Need(more, Fraction(halves, 2), average, dropped))
                    if self.is_fixed or list(games[:more]) == self.paired[:more]:
                        break
                    offered = average - 1
        return needs

    def mix_needed(self, chosen: Sequence[Round], standard: Standard) -> list[Note]:
        """What the opponents who are not yet known must be, for these games to be a norm."""
        attempt, home, high = self._attempt, self._attempt.player.federation, standard.high_titles
        met = opponents_in([game for game in chosen if game.number not in self.open])
        left, mix = 0 if self.is_fixed else len(chosen) - len(met), Mix.of(len(chosen))
        counts = Counter(person.federation for person in met if person.federation not in (None, NO_FEDERATION))

        def lacking(titles: Sequence[str], least: int) -> int:
            return least - sum(person.title is None or person.title in titles for person in met)

        short = {Note("norms.title-holders"): lacking(TITLE_HOLDERS, mix.title_holders)}
        if attempt.format != "double-round-robin":
            short[Note("norms.with-titles", titles=high)] = lacking(high, mix.high_titles)
        if not attempt.exempt:
            if home:
                short[Note("norms.from-new-federations")] = 2 - len(counts.keys() - {home})
                short[Note("norms.from-outside", code=home)] = left + counts[home] - mix.most_own_federation
            for code in (code for code in counts if code != home):
                short[Note("norms.from-outside", code=code)] = left + counts[code] - mix.most_one_federation
        kind = "norms.mix-needed" if left == len(self.open) else "norms.mix-needed-of-some"
        return [Note(kind, left=left, count=count, who=who) for who, count in short.items() if 0 < count <= left]


def _ways(
    attempt: Attempt, standard: Standard, past: Sequence[Round], coming: Sequence[Person], dropped: int
) -> list[tuple[int, int, int]]:
    """Each score in half points, with the average that it needs of the opponents to come, taken to be all alike."""
    met, more = opponents_in(past), len(coming)
    if any(test.passed is False for test in conditions.mix_tests(attempt, [*met, *coming], standard)):
        return []
    ratings, games = ratings_of(met, attempt.day), len(past) + more
    so_far, plain = int(2 * sum(game.score for game in past)), sum(ratings)
    raised, floor = sum(standard.raised(ratings)) if met else 0, requirements.unrated_counts_as(attempt.day)
    ways = []
    for halves in range(2 * more + 1):
        if least := standard.least_average_of_halves(so_far + halves, games):
            total = least * games - games // 2
            average, rest = math.ceil((total - raised) / more), total - plain - standard.raise_to
            if more > 1 or rest <= 0:  # the one who is raised may be among them
                average = min(average, math.ceil(rest / max(1, more - 1)))
            ways.append((halves, max(floor, average), dropped))
    return ways
