"""Does an event hold a norm? Searches the games that may be dropped, and mid-event works out what is still needed."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import combinations, islice

from elometer.notes import Note
from elometer.options.values import Number
from elometer.ratings.norms import conditions, requirements
from elometer.ratings.norms.conditions import NO_FEDERATION, Attempt, Mix, Person, Round, Test, opponents_in, ratings_of
from elometer.ratings.norms.requirements import LEAST_GAMES, TITLE_HOLDERS, Standard
from elometer.ratings.rounding import HALF
from elometer.ratings.systems import fide_tables

MOST_SETS = 50_000  # tried for one norm; only an event of more than twenty rounds can have more
LONGEST_NORM = 13
STRONGEST = 2850  # an opponent's rating, where the field is not known


@dataclass(frozen=True)
class Need:
    """This score from the next games is enough against this average or better, with so many wins dropped."""

    games: int
    score: Fraction
    average: int
    dropped: int


@dataclass(frozen=True)
class Line:
    """A round as the norm's sheet shows it. `counted_rating` is None if the round is not part of the norm."""

    round: int | None
    opponent: Person | None
    score: Fraction
    counted_rating: Number | None
    remark: Note | None


@dataclass(frozen=True)
class Norm:
    """`status` is achieved, possible, missed or unknown. `reasons` holds each test that fails or is open."""

    title: str
    status: str
    reasons: tuple[Note, ...]
    held: bool  # the player has this title or a higher one already
    games: int
    score: Fraction
    average_opponent: int | None
    performance: int | None
    counts_as: int | None  # games towards the 27 of a title
    tests: tuple[Test, ...]
    lines: tuple[Line, ...]
    needs: tuple[Need, ...]
    notes: tuple[Note, ...]


@dataclass(frozen=True)
class _Choice:
    """Games to test, and the rule that lets them be fewer than nine or other than those played."""

    rounds: tuple[Round, ...]
    least: int
    note: Note | None = None
    open_test: Test | None = None


def check_all(attempt: Attempt) -> tuple[Norm, ...]:
    """Every title that the player may hold."""
    return tuple(
        check(attempt, s) for s in requirements.standards(attempt.day) if not s.for_women or attempt.player.sex != "m"
    )


def check(attempt: Attempt, standard: Standard) -> Norm:
    choice, tests = _search(attempt, standard)
    outcomes = {test.passed for test in tests}
    status = "missed" if False in outcomes else "unknown" if None in outcomes else "achieved"
    reasons, needs = [test.text for test in tests if not test.passed], []
    if status == "missed" and (future := _best_future(attempt)):
        ahead = {game.number for game in future}
        rounds = sorted(
            [*(game for game in attempt.rounds if game.number not in ahead), *future], key=lambda g: g.number
        )
        best_case = _search(replace(attempt, rounds=tuple(rounds)), standard)[1]
        if all(test.passed is not False for test in best_case):
            status, needs = "possible", _needs(attempt, standard, opponents_in(future))
            reasons = [*_mix_needed(attempt, standard, len(future)), *(t.text for t in best_case if t.passed is None)]
        else:
            reasons = [Note("norms.even-winning", test=test.text) for test in best_case if test.passed is False]

    games, score = len(choice.rounds), sum((game.score for game in choice.rounds), Fraction())
    ratings = standard.raised(ratings_of(opponents_in(choice.rounds), attempt.day)) if games else []
    mean = requirements.average(ratings) if games and attempt.ratings_known else None
    return Norm(
        title=standard.title,
        status=status,
        reasons=tuple(dict.fromkeys(reasons)),
        held=attempt.player.title in standard.high_titles,
        games=games,
        score=score,
        average_opponent=mean,
        performance=mean and mean + fide_tables.difference(fide_tables.percentage(score, games)),
        counts_as=_length(attempt, standard, games, score, mean) if status == "achieved" and mean else None,
        tests=tuple(tests),
        lines=_lines(attempt, choice.rounds, ratings),
        needs=tuple(needs),
        notes=_notes(attempt, standard, choice, tests, score, mean),
    )


def _counts(attempt: Attempt, game: Round) -> bool:
    return game.kind == "played" and game.opponent is not None and game.opponent.name not in attempt.not_counted


def _least_games(attempt: Attempt) -> int:
    if attempt.format == "team-championship" and 7 <= attempt.total_rounds <= 9:
        return 7
    return {"world-cup": 8, "double-round-robin": 10}.get(attempt.format, LEAST_GAMES)


def _eight_will_do(attempt: Attempt, played: int) -> bool:
    unearned = any(game.kind in ("forfeit-win", "pairing-bye") for game in attempt.rounds)
    return attempt.total_rounds == _least_games(attempt) == LEAST_GAMES and played == 8 and unearned


def _bases(attempt: Attempt) -> Iterator[_Choice]:
    """The games before any win is dropped, the plainest choice first."""
    played, least = tuple(game for game in attempt.rounds if _counts(attempt, game)), _least_games(attempt)
    kinds = {game.kind for game in attempt.rounds}
    if attempt.total_rounds == least == LEAST_GAMES and len(played) == 8:
        note = Note("norms.eight-games")
        if _eight_will_do(attempt, len(played)):
            yield _Choice(played, 8, note)
        elif "missing" in kinds:
            yield _Choice(played, 8, note, Test("missing_round", None, Note("norms.missing-round")))
    yield _Choice(played, least)
    last = attempt.rounds[-1] if attempt.rounds else None
    if last and last.number == attempt.total_rounds and last.kind == "forfeit-win" and last.opponent:
        note = Note("norms.last-forfeit")
        if len(played) == least - 1:
            yield _Choice((*played, replace(last, score=Fraction())), least, note)
    if "round-robin" not in attempt.format:
        yield from (_Choice(played[:end], least) for end in range(len(played) - 1, least - 1, -1))


def _choices(attempt: Attempt, standard: Standard) -> Iterator[_Choice]:
    for base in _bases(attempt):
        yield base
        if "round-robin" in attempt.format:  # wins may go only if the whole field has the mix
            field = attempt.field or opponents_in(base.rounds)
            if any(test.passed is False for test in conditions.mix_tests(attempt, field, standard)):
                continue
        wins = _wins(attempt, base.rounds)
        for count in range(1, min(len(wins), len(base.rounds) - base.least) + 1):
            # No choice of so many wins has a better average than that without the lowest.
            kept = [game for game in base.rounds if game not in wins[:count]]
            least = standard.least_average(sum(game.score for game in kept), len(kept))
            ceiling = [max(rating, standard.raise_to) for rating in ratings_of(opponents_in(kept), attempt.day)]
            if least is not None and requirements.average(ceiling) >= least:
                for dropped in combinations([game.number for game in wins], count):
                    yield replace(base, rounds=tuple(game for game in base.rounds if game.number not in dropped))


def _search(attempt: Attempt, standard: Standard) -> tuple[_Choice, list[Test]]:
    """The first choice that passes; or else the one with fewest failures, and then fewest open tests."""
    choices = _choices(attempt, standard)
    best: tuple[tuple[int, int], _Choice, list[Test]] | None = None
    for choice in islice(choices, MOST_SETS):
        tests = [*conditions.run(attempt, choice.rounds, standard, choice.least), *filter(None, [choice.open_test])]
        failed, open_ = (sum(test.passed is outcome for test in tests) for outcome in (False, None))
        rank = (failed, 0 if failed else open_)
        if rank == (0, 0):
            return choice, tests
        if best is None or rank < best[0]:
            best = rank, choice, tests
    assert best is not None
    if next(choices, None):
        return best[1], [Test("search", None, Note("norms.too-many-sets", most=MOST_SETS))]
    return best[1], best[2]


def contenders(field: Sequence[Person], count: int) -> list[Person]:
    """The best so many by rating and the best so many by title: all of a Swiss field that the best future can need."""
    best = {*sorted(field, key=lambda person: -(person.rating or 0))[:count], *sorted(field, key=_title_rank)[:count]}
    return [person for person in field if person in best]


def _title_rank(person: Person) -> int:
    """An unknown title may be the highest."""
    order = (None, *TITLE_HOLDERS)
    return order.index(person.title) if person.title in order else len(order)


def _best_future(attempt: Attempt) -> list[Round]:
    """A win in every round left, against the best ratings and titles that the field still offers."""
    paired = {game.number: game.opponent for game in attempt.rounds if game.kind == "pending"}
    past = {game.number for game in attempt.rounds} - paired.keys()
    left = [number for number in range(1, attempt.total_rounds + 1) if number not in past]
    if not left:
        return []
    pool = list(attempt.field) * (2 if attempt.format == "double-round-robin" else 1)
    for opponent in opponents_in(attempt.rounds):
        if opponent in pool:
            pool.remove(opponent)
    if "round-robin" not in attempt.format or not pool:
        ratings = sorted((person.rating or 0 for person in pool), reverse=True) or [STRONGEST] * len(left)
        titles = [person.title for person in sorted(pool, key=_title_rank)] or ["GM"] * len(left)
        pool = [Person(f"#{i}", r or None, t, f"#{i}") for i, (r, t) in enumerate(zip(ratings, titles, strict=False))]
    others = iter(pool)
    games = (Round(number, "played", Fraction(1), paired.get(number) or next(others, None)) for number in left)
    return [game for game in games if game.opponent]


def _needs(attempt: Attempt, standard: Standard, best: Sequence[Person]) -> list[Need]:
    """A Swiss may be cut after any round, so each length is worked out apart. The lowest wins may be dropped."""
    played = [game for game in attempt.rounds if _counts(attempt, game)]
    wins, lowest = _wins(attempt, played), requirements.unrated_counts_as(attempt.day)
    fewest = 8 if _eight_will_do(attempt, len(played) + len(best)) else _least_games(attempt)
    needs: list[Need] = []
    for more in range(len(best) if "round-robin" in attempt.format else 1, len(best) + 1):
        ways: list[Need] = []
        for dropped in range(min(len(wins), len(played) + more - fewest) + 1):
            kept = [game for game in played if game not in wins[:dropped]]
            if any(
                t.passed is False for t in conditions.mix_tests(attempt, [*opponents_in(kept), *best[:more]], standard)
            ):
                continue
            ratings, score = ratings_of(opponents_in(kept), attempt.day), sum(game.score for game in kept)
            for halves in range(2 * more + 1):
                if least := standard.least_average(score + HALF * halves, len(kept) + more):
                    average = _average_needed(standard, ratings, more, least)
                    ways.append(Need(more, HALF * halves, max(lowest, average), dropped))
        limit = sum(sorted(ratings_of(best, attempt.day))[-more:]) / more + 1
        for way in sorted(ways, key=lambda way: (way.score, way.average)):
            if way.average < limit:  # a higher score is worth listing only if it needs less
                needs.append(way)
                limit = way.average
    return needs


def _average_needed(standard: Standard, ratings: Sequence[Number], more: int, least: int) -> int:
    """Of so many more opponents, all alike. The one who is raised may be a past opponent or one of them."""
    total = (least - HALF) * (len(ratings) + more)
    plain = math.ceil((total - sum(standard.raised(ratings) if ratings else ())) / more)
    rest = total - sum(ratings) - standard.raise_to
    return min(plain, math.ceil(rest / (more - 1)) if more > 1 else plain if rest > 0 else 0)


def _wins(attempt: Attempt, games: Sequence[Round]) -> list[Round]:
    """The lowest opponent first."""
    return sorted((game for game in games if game.score == 1), key=lambda g: ratings_of(opponents_in([g]), attempt.day))


def _mix_needed(attempt: Attempt, standard: Standard, left: int) -> list[Note]:
    met = opponents_in([game for game in attempt.rounds if _counts(attempt, game)])
    mix, home, high = Mix.of(len(met) + left), attempt.player.federation, standard.high_titles
    counts = Counter(person.federation for person in met if person.federation not in (None, NO_FEDERATION))
    short = {
        Note("norms.title-holders"): mix.title_holders - sum(person.title in TITLE_HOLDERS for person in met),
        Note("norms.with-titles", titles=high): mix.high_titles - sum(person.title in high for person in met),
    }
    if not attempt.exempt:
        if home:
            short[Note("norms.from-new-federations")] = 2 - len(counts.keys() - {home})
            compatriots = sum(person.federation == home for person in met)
            short[Note("norms.from-outside", code=home)] = left + compatriots - mix.most_own_federation
        for code in (code for code in counts if code != home):
            short[Note("norms.from-outside", code=code)] = left + counts[code] - mix.most_one_federation
    return [Note("norms.mix-needed", left=left, count=count, who=who) for who, count in short.items() if count > 0]


def _length(attempt: Attempt, standard: Standard, games: int, score: Fraction, mean: int) -> int:
    """Each full point above the score needed adds a game (1.4.1d)."""
    spare = 0
    while (least := standard.least_average(score - spare - 1, games)) is not None and least <= mean:
        spare += 1
    length = max(games, 7 if attempt.format == "team-championship" else LEAST_GAMES) + spare
    return min(length, LONGEST_NORM) if attempt.total_rounds > LONGEST_NORM else length


def _lines(attempt: Attempt, chosen: Sequence[Round], ratings: Sequence[Number]) -> tuple[Line, ...]:
    used = {game.number: (game, rating) for game, rating in zip(chosen, ratings, strict=True)}
    lines = []
    for game in attempt.rounds:
        rating, remark = None, None
        if game.number in used:
            counted, rating = used[game.number]
            if counted != game:
                game, remark = counted, Note("norms.line-forfeit")
            elif game.opponent and rating != game.opponent.rating:
                remark = Note("norms.line-raised" if game.opponent.rating else "norms.line-unrated")
        elif _counts(attempt, game):
            remark = Note("norms.line-after-last" if game.number > max(used) and game.score < 1 else "norms.line-win")
        else:
            remark = Note("norms.line-scoreless" if game.kind == "played" else "norms.line-unplayed", round=game.kind)
        lines.append(Line(game.number, game.opponent, game.score, rating, remark))
    return tuple(lines)


def _notes(
    attempt: Attempt, standard: Standard, choice: _Choice, tests: Sequence[Test], score: Fraction, mean: int | None
) -> tuple[Note, ...]:
    games, opponents = len(choice.rounds), opponents_in(choice.rounds)
    ratings = ratings_of(opponents, attempt.day)
    dropped = games < sum(_counts(attempt, game) for game in attempt.rounds)
    waived = {test.name for test in tests if test.text.kind == "norms.exempt"}
    raised = bool(games) and min(ratings) < standard.raise_to
    applies = {
        "norms.one-without-exemption": waived,
        "norms.exemption-unconfirmed": waived - {"federations"},
        "norms.dropping-unconfirmed": dropped and "round-robin" in attempt.format,
        "norms.raised-once-unconfirmed": raised and attempt.format == "double-round-robin",
        "norms.short-by-rounding-unconfirmed": games and requirements.is_short_by_rounding(score, games),
        "norms.before-2024-unconfirmed": raised and attempt.day < requirements.EDITION_2024,
        "norms.under-fid": any(person.federation == NO_FEDERATION for person in opponents),
    }
    borderline = requirements.borderline(standard.title, mean, score, games) if mean else None
    return tuple(filter(None, (choice.note, borderline, *(Note(kind) for kind, holds in applies.items() if holds))))
