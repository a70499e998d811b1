"""The tests that one set of games must pass to be a norm (Handbook B.01, 1.4). A missing fact leaves a test open."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from fractions import Fraction
from typing import Literal

from elometer.options.values import Number
from elometer.ratings.norms import requirements
from elometer.ratings.norms.requirements import LEAST_SHARE, TITLE_HOLDERS, Mix, Standard
from elometer.ratings.systems import fide_tables

NO_FEDERATION = "FID"
# `missing` is a round that the file says nothing about, and `pending` one that is paired but not finished.
Kind = Literal["played", "unrated", "forfeit-win", "forfeit-loss", "pairing-bye", "bye", "missing", "pending"]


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


@dataclass(frozen=True)
class Test:
    """`passed` is None when a fact is missing. `text` says what there is, what is needed, and how much is short."""

    name: str
    passed: bool | None
    text: str


def ratings_of(opponents: Sequence[Person], day: date) -> list[Number]:
    return [opponent.rating or requirements.unrated_counts_as(day) for opponent in opponents]


def opponents_in(rounds: Sequence[Round]) -> list[Person]:
    return [game.opponent for game in rounds if game.opponent]


def run(attempt: Attempt, rounds: Sequence[Round], standard: Standard, least_games: int) -> list[Test]:
    games, opponents = len(rounds), opponents_in(rounds)
    tests = [_at_least("games", "Games that count", games, least_games)]
    if standard.for_women and attempt.player.sex is None:
        tests.append(Test("sex", None, "The player's sex is not given, and this title is for women"))
    if not attempt.standard_speed:
        tests.append(Test("time_control", False, "The time control is too fast: a norm needs two hours for 60 moves"))
    if not games:
        return tests
    if attempt.format == "double-round-robin":
        tests.append(_at_least("field", "Different opponents in a double round-robin", len(set(opponents)), 5))
    score = sum((game.score for game in rounds), Fraction())
    tests += mix_tests(attempt, opponents, standard)
    tests.append(_at_least("score", "Score (35% at least)", score, Fraction(math.ceil(2 * LEAST_SHARE * games), 2)))
    if not attempt.ratings_known:
        return [*tests, Test("performance", None, "No ratings are given")]
    mean = requirements.average(standard.raised(ratings_of(opponents, attempt.day)))
    performance = mean + fide_tables.difference(fide_tables.percentage(score, games))
    tests.append(_at_least("average", "Opponents' average", mean, standard.average))
    return [*tests, _at_least("performance", "Performance", performance, standard.performance)]


def mix_tests(attempt: Attempt, opponents: Sequence[Person], standard: Standard) -> list[Test]:
    mix = Mix.of(len(opponents))

    def titled(name: str, label: str, among: Sequence[Person], titles: Sequence[str], least: int) -> Test:
        unknown = sum(person.title is None for person in among)
        return _at_least(name, label, sum(person.title in titles for person in among), least, unknown, "title")

    high, least = opponents, mix.high_titles
    if attempt.format == "double-round-robin":
        high = list(dict.fromkeys(opponents))
        least = math.ceil(len(high) / 2)
    return [
        titled("title_holders", "Title-holders", opponents, TITLE_HOLDERS, mix.title_holders),
        titled("high_titles", f"Opponents with {' or '.join(standard.high_titles)}", high, standard.high_titles, least),
        *_federation_tests(attempt, opponents, mix),
    ]


def _federation_tests(attempt: Attempt, opponents: Sequence[Person], mix: Mix) -> list[Test]:
    own, unknown = attempt.player.federation, sum(person.federation is None for person in opponents)
    counts = Counter(person.federation for person in opponents if person.federation not in (None, NO_FEDERATION))
    largest, foreign = max(counts.values(), default=0), len(counts.keys() - {own})
    if own is None:  # any of the opponents' federations may be the player's
        missing = "The player's federation is not given"
        tests = [
            Test("federations", True, f"Federations: {foreign}, 2 foreign ones needed")
            if foreign > 2
            else Test("federations", None, missing)
            if foreign + unknown >= 2
            else _at_least("federations", "Foreign federations", foreign, 2),
            Test("own_federation", True, f"From the player's own federation: at most {mix.most_own_federation}")
            if largest + unknown <= mix.most_own_federation
            else Test("own_federation", None, missing),
        ]
    else:
        tests = [
            _at_least("federations", "Foreign federations", foreign, 2, unknown, "federation"),
            _at_most(
                "own_federation", "From the player's own federation", counts[own], mix.most_own_federation, unknown
            ),
        ]
    tests.append(_at_most("one_federation", "From any one federation", largest, mix.most_one_federation, unknown))

    def waived(test: Test) -> Test:
        if test.passed or attempt.exempt is False or (attempt.exempt is None and test.passed is None):
            return test
        remark = "but the event is exempt" if attempt.exempt else "and the file cannot show whether the event is exempt"
        return Test(test.name, attempt.exempt, f"{test.text}, {remark}")

    return list(map(waived, tests))


def _at_least(name: str, label: str, found: Number, least: Number, unknown: int = 0, fact: str = "") -> Test:
    text = f"{label}: {float(found):g}, {float(least):g} needed"
    if found >= least:
        return Test(name, True, text)
    if found + unknown >= least:
        return Test(name, None, f"{text}; the {fact} of {unknown} opponents is not given")
    return Test(name, False, f"{text}; short by {float(least - found):g}")


def _at_most(name: str, label: str, found: int, most: int, unknown: int) -> Test:
    text = f"{label}: {found}, at most {most} allowed"
    if found > most:
        return Test(name, False, f"{text}; over by {found - most}")
    if found + unknown > most:
        return Test(name, None, f"{text}; the federation of {unknown} opponents is not given")
    return Test(name, True, text)
