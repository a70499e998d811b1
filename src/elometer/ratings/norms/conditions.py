"""The tests that one set of games must pass to be a norm (Handbook B.01, 1.4). A missing fact leaves a test open."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Literal

from elometer.notes import Note
from elometer.options.values import Number
from elometer.ratings.norms import requirements
from elometer.ratings.norms.requirements import LEAST_SHARE, TITLE_HOLDERS, Standard
from elometer.ratings.systems import fide_tables

NO_FEDERATION = "FID"
# `missing` is a round that the file says nothing about, and `pending` one that is paired but not finished.
# `no-federation` is a game against somebody outside every FIDE federation, which counts for no norm (1.4.2).
Kind = Literal[
    "played", "unrated", "forfeit-win", "forfeit-loss", "pairing-bye", "bye", "missing", "pending", "no-federation"
]


@dataclass(frozen=True)
class Person:
    """A title of "" is no title, and None an unknown one. A rating of None is an unrated player's."""

    name: str
    rating: int | None = None
    title: str | None = None
    federation: str | None = None
    sex: str | None = None  # `m` or `w`


@dataclass(frozen=True)
class Round:
    number: int
    kind: Kind
    score: Fraction
    opponent: Person | None = None
    listed: Person | None = None  # the opponent as the field has them, whatever their rating in this game


@dataclass(frozen=True)
class Attempt:
    """One player's event. `exempt` from the federation tests is None when the file cannot tell."""

    player: Person
    rounds: tuple[Round, ...]
    total_rounds: int
    day: date
    format: str = "swiss"  # or round-robin, double-round-robin, team-championship, world-cup
    exempt: bool | None = False
    field: tuple[Person, ...] = ()  # everybody else
    ratings_known: bool = True
    standard_speed: bool = True
    not_counted: frozenset[str] = frozenset()  # unrated members of a round-robin who scored nothing against the rated
    untold: tuple[int, ...] = ()  # the `missing` rounds in which there may have been a game

    @cached_property
    def first_open(self) -> int | None:
        """The first round whose game may exist and has no result here."""
        rounds = [*self.untold, *(game.number for game in self.rounds if game.kind == "pending")]
        met, cycles = len(opponents_in(self.rounds)), 1 + (self.format == "double-round-robin")
        if len(self.rounds) < self.total_rounds and (not self.field or met < cycles * len(self.field)):
            rounds.append(max((game.number for game in self.rounds), default=0) + 1)
        return min(rounds, default=None)


@dataclass(frozen=True)
class Mix:
    """Who the opponents in so many games must be."""

    title_holders: int
    high_titles: int
    most_own_federation: int
    most_one_federation: int

    @classmethod
    def of(cls, games: int) -> "Mix":
        return cls(math.ceil(games / 2), max(3, math.ceil(games / 3)), 3 * games // 5, 2 * games // 3)


@dataclass(frozen=True)
class Test:
    """`passed` is None when a fact is missing. `text` says what there is, what is needed, and how much is short."""

    name: str
    passed: bool | None
    text: Note


_OPEN_GAME = Test("open_game", None, Note("norms.open-game"))


def ratings_of(opponents: Sequence[Person], day: date) -> list[Number]:
    return [opponent.rating or requirements.unrated_counts_as(day) for opponent in opponents]


def opponents_in(rounds: Sequence[Round]) -> list[Person]:
    return [game.opponent for game in rounds if game.opponent]


def people_in(rounds: Sequence[Round]) -> list[Person]:
    """The opponents, each the same in every game."""
    return [game.listed or game.opponent for game in rounds if game.opponent]


def run(attempt: Attempt, rounds: Sequence[Round], standard: Standard, least_games: int) -> list[Test]:
    games, opponents = len(rounds), opponents_in(rounds)
    tests = [_at_least("games", games, least_games)]
    if standard.for_women and attempt.player.sex is None:
        tests.append(Test("sex", None, Note("norms.sex-unknown", "sex")))
    if not attempt.standard_speed:
        tests.append(Test("time_control", False, Note("norms.too-fast")))
    if not games:
        return tests
    if attempt.first_open and ("round-robin" in attempt.format or attempt.first_open < rounds[-1].number):
        tests.append(_OPEN_GAME)  # it may be a loss, which could not be dropped
    if attempt.format == "double-round-robin":
        tests.append(_at_least("field", len(set(people_in(rounds))), 5))
    score = sum((game.score for game in rounds), Fraction())
    tests += mix_tests(attempt, people_in(rounds), standard)
    tests.append(_at_least("score", score, Fraction(math.ceil(2 * LEAST_SHARE * games), 2)))
    if not attempt.ratings_known:
        return [*tests, Test("performance", None, Note("norms.no-ratings"))]
    mean = requirements.average(standard.raised(ratings_of(opponents, attempt.day)))
    performance = mean + fide_tables.difference(fide_tables.percentage(score, games))
    tests.append(_at_least("average", mean, standard.average))
    return [*tests, _at_least("performance", performance, standard.performance)]


def mix_tests(attempt: Attempt, opponents: Sequence[Person], standard: Standard) -> list[Test]:
    mix = Mix.of(len(opponents))

    def titled(name: str, among: Sequence[Person], titles: tuple[str, ...], least: int) -> Test:
        unknown = sum(person.title is None for person in among)
        return _at_least(name, sum(person.title in titles for person in among), least, unknown, titles)

    high, least = opponents, mix.high_titles
    if attempt.format == "double-round-robin":
        high = list(dict.fromkeys(opponents))
        least = math.ceil(len(high) / 2)
    return [
        titled("title_holders", opponents, TITLE_HOLDERS, mix.title_holders),
        titled("high_titles", high, standard.high_titles, least),
        *_federation_tests(attempt, opponents, mix),
    ]


def _federation_tests(attempt: Attempt, opponents: Sequence[Person], mix: Mix) -> list[Test]:
    home, unknown = attempt.player.federation, sum(person.federation is None for person in opponents)
    counts = Counter(person.federation for person in opponents if person.federation not in (None, NO_FEDERATION))
    largest, foreign = max(counts.values(), default=0), len(counts.keys() - {home})
    if home is None:
        tests = _without_federation(foreign, largest, mix.most_own_federation, unknown)
    else:
        tests = (
            _at_least("federations", foreign, 2, unknown),
            _at_most("own_federation", counts[home], mix.most_own_federation, unknown),
        )
    one_federation = _at_most("one_federation", largest, mix.most_one_federation, unknown)
    return [_waived(test, attempt.exempt) for test in (*tests, one_federation)]


# The search meets the same few counts in thousands of sets of games, so each test is made and worded once.
@lru_cache(4096)
def _without_federation(federations: int, largest: int, most: int, unknown: int) -> tuple[Test, Test]:
    """Any of the opponents' federations may be the player's."""
    missing = Note("norms.federation-unknown", "federation")
    if federations > 2:
        foreign = Test("federations", True, Note("norms.enough-federations", found=federations))
    elif federations + unknown >= 2:
        foreign = Test("federations", None, missing)
    else:
        foreign = _at_least("federations", federations, 2)
    if largest + unknown > most:
        return foreign, Test("own_federation", None, missing)
    return foreign, Test("own_federation", True, Note("norms.few-compatriots", most=most))


@lru_cache(4096)
def _waived(test: Test, exempt: bool | None) -> Test:
    if test.passed or exempt is False or (exempt is None and test.passed is None):
        return test
    return Test(test.name, exempt, Note("norms.exempt" if exempt else "norms.maybe-exempt", test=test.text))


@lru_cache(4096)
def _at_least(name: str, found: Number, least: Number, unknown: int = 0, titles: tuple[str, ...] = ()) -> Test:
    """`unknown` opponents lack the title, if `titles` are counted, or else the federation."""
    text = Note(f"norms.test-{name.replace('_', '-')}", found=found, least=least, titles=titles)
    if found >= least:
        return Test(name, True, text)
    if found + unknown < least:
        return Test(name, False, Note("norms.short", test=text, by=least - found))
    kind = "norms.titles-unknown" if titles else "norms.federations-unknown"
    return Test(name, None, Note(kind, test=text, opponents=unknown))


@lru_cache(4096)
def _at_most(name: str, found: int, most: int, unknown: int) -> Test:
    text = Note(f"norms.test-{name.replace('_', '-')}", found=found, most=most)
    if found > most:
        return Test(name, False, Note("norms.over", test=text, by=found - most))
    if found + unknown > most:
        return Test(name, None, Note("norms.federations-unknown", test=text, opponents=unknown))
    return Test(name, True, text)
