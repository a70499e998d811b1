"""Does an event hold a norm? With the games that may be dropped, and mid-event with those that are left."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from elometer.notes import Note
from elometer.options.values import Number
from elometer.ratings.norms import conditions, requirements
from elometer.ratings.norms.conditions import NO_FEDERATION, Attempt, Person, Round, Test, opponents_in, ratings_of
from elometer.ratings.norms.prospects import Future, Need
from elometer.ratings.norms.requirements import LEAST_GAMES, Standard
from elometer.ratings.norms.selection import Selection, TooManyWaysError
from elometer.ratings.systems import fide_tables

LONGEST_NORM = 13
_STATUSES = ("achieved", "possible", "unknown", "missed")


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
    event: str | None = None  # where a file holds several

    @property
    def distance(self) -> tuple[int, int]:
        """From being achieved."""
        return _STATUSES.index(self.status), sum(not test.passed for test in self.tests)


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
    reasons, needs = [test.text for test in tests if not test.passed], list[Need]()
    if status == "missed" and (prospect := _prospect(attempt, standard)):
        status, reasons, needs = prospect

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


def _choices(attempt: Attempt, standard: Standard) -> Iterator[_Choice]:
    """The whole event first, and then with games dropped."""
    bases, is_swiss = list(_bases(attempt)), "round-robin" not in attempt.format
    yield from bases
    base = next(base for base in bases if base.note is None)
    if not is_swiss:  # wins may go only if the whole field has the mix
        field = attempt.field or opponents_in(base.rounds)
        if any(test.passed is False for test in conditions.mix_tests(attempt, field, standard)):
            return
    yield from _selected(attempt, standard, base, is_swiss)
    if is_swiss and attempt.first_open:  # a norm that was complete before an open game does not wait for it
        earlier = replace(base, rounds=tuple(game for game in base.rounds if game.number < attempt.first_open))
        if base.least <= len(earlier.rounds) < len(base.rounds):
            yield earlier
            yield from _selected(attempt, standard, earlier, is_swiss)


def _selected(attempt: Attempt, standard: Standard, base: _Choice, may_stop: bool) -> Iterator[_Choice]:
    """A choice that may pass, for all that is known; and then one that surely does."""
    for hopeful in (True, False) if len(base.rounds) > base.least else ():
        for kept, has_mix in Selection(attempt, standard, base.rounds, hopeful).choices(base.least, may_stop):
            yield replace(base, rounds=tuple(base.rounds[place] for place in kept))
            if has_mix:
                break
        else:
            return


def _search(attempt: Attempt, standard: Standard) -> tuple[_Choice, list[Test]]:
    """The first choice that passes; or else the one with fewest failures, and then fewest open tests."""
    tried: list[tuple[tuple[int, int], _Choice, list[Test]]] = []
    try:
        for choice in _choices(attempt, standard):
            tests = conditions.run(attempt, choice.rounds, standard, choice.least)
            tests += filter(None, [choice.open_test])
            failed, open_ = (sum(test.passed is outcome for test in tests) for outcome in (False, None))
            if not failed and not open_:
                return choice, tests
            tried.append(((failed, 0 if failed else open_), choice, tests))
    except TooManyWaysError:
        tried.append(((0, len(tests)), tried[0][1], [Test("search", None, Note("norms.too-many-sets"))]))
    return min(tried, key=lambda entry: entry[0])[1:]


def _prospect(attempt: Attempt, standard: Standard) -> tuple[str, list[Note], list[Need]] | None:
    """The status, its reasons and what is still needed, if any rounds are left."""
    future = Future(attempt)
    if not (games := future.ideal()):
        return None
    choice, tests = _search(future.after(games), standard)
    if failed := [Note("norms.even-winning", test=test.text) for test in tests if test.passed is False]:
        return "missed", failed, []
    played = [game for game in attempt.rounds if _counts(attempt, game)]
    fewest = 8 if _eight_will_do(attempt, len(played) + len(games)) else _least_games(attempt)
    if future.pool and not future.is_fixed:
        try:
            real = future.real(played, standard, min(fewest, choice.least))
        except TooManyWaysError:
            return "unknown", [Note("norms.too-many-sets")], []
        if real is None:
            return "missed", [Note("norms.field-too-weak")], []
        games, (choice, tests) = real, _search(future.after(real), standard)
    reasons = [*future.mix_needed(choice.rounds, standard), *(test.text for test in tests if test.passed is None)]
    return "possible", reasons, future.needs(played, games, standard, fewest)


def _length(attempt: Attempt, standard: Standard, games: int, score: Fraction, mean: int) -> int:
    """Each full point above the score needed adds a game (1.4.1d)."""
    spare = 0
    while (least := standard.least_average(score - spare - 1, games)) is not None and least <= mean:
        spare += 1
    length = max(games, 7 if attempt.format == "team-championship" else LEAST_GAMES) + spare
    return min(length, LONGEST_NORM) if attempt.total_rounds > LONGEST_NORM else length


def _lines(attempt: Attempt, chosen: Sequence[Round], ratings: Sequence[Number]) -> tuple[Line, ...]:
    used = {game.number: (game, rating) for game, rating in zip(chosen, ratings, strict=True)}
    lines, last = [], max(used, default=0)
    for game in attempt.rounds:
        rating, remark = None, None
        if game.number in used:
            counted, rating = used[game.number]
            if counted != game:
                game, remark = counted, Note("norms.line-forfeit")
            elif game.opponent and rating != game.opponent.rating:
                remark = Note("norms.line-raised" if game.opponent.rating else "norms.line-unrated")
        elif _counts(attempt, game):
            remark = Note("norms.line-after-last" if game.number > last and game.score < 1 else "norms.line-win")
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
