"""A team match, board by board."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from statistics import fmean

from elometer.errors import UsageError
from elometer.options.values import Number
from elometer.ratings import limits, shorthand
from elometer.ratings.rounding import HALF
from elometer.ratings.systems import fide, odds
from elometer.ratings.systems.dispatch import Rules
from elometer.ratings.systems.performances import change_from_total

MOST_BOARDS = 500


@dataclass(frozen=True)
class Member:
    rating: Number
    k: Number | None = None
    name: str | None = None


@dataclass(frozen=True)
class Board:
    """Several players on one side of a board share its result. `score` is the home side's, and None until played."""

    home: tuple[Member, ...]
    away: tuple[Member, ...]
    score: Fraction | None = None


@dataclass(frozen=True)
class Seat:
    """One player's part. `change` is None until the board is played; the three `if_` say what is at stake."""

    board: int
    name: str | None
    rating: Number
    opponent: float
    k: Number | None
    expected: Number | None
    score: Fraction | None
    change: Number | None
    new_rating: int | None
    if_win: Number | None
    if_draw: Number | None
    if_loss: Number | None


@dataclass(frozen=True)
class Team:
    players: tuple[Seat, ...]
    expected: float
    score: Fraction | None
    average_change: float | None


@dataclass(frozen=True)
class Odds:
    """For the home team."""

    win: float
    draw: float
    loss: float


@dataclass(frozen=True)
class Match:
    system: str
    home: Team
    away: Team
    odds: Odds  # before the first move
    odds_now: Odds | None  # given the boards that have finished, while others have not
    notes: tuple[str, ...]


def read_board(text: str) -> Board:
    """`2100-2050:1`. A side is one or more `[NAME=]RATING[/K]` joined by `+`, and the result may be left out."""
    match = re.fullmatch(r"(.*?\d)\s*(?:-|vs?)\s*([^:]+)(?::(.+))?", text.strip())
    if match is None:
        raise UsageError(
            f"{text[:40]!r} is not a board; write HOME-AWAY:RESULT, such as 2100-2050:1 or Ann=2100/40-2050"
        )

    def member(word: str) -> Member:
        name, _, numbers = word.rpartition("=")
        rating, slash, k = numbers.partition("/")
        return Member(shorthand.rating(rating), shorthand.amount(k, "K") if slash else None, name.strip() or None)

    home, away = (tuple(map(member, side.split("+"))) for side in match.group(1, 2))
    written = {"1-0": "1", "0-1": "0", "½-½": "d", "1/2-1/2": "d", "0.5-0.5": "d"}.get(match[3], match[3])
    return Board(home, away, shorthand.game_score(written) if written else None)


def play(boards: Sequence[Board], rules: Rules) -> Match:
    limits.within("the number of boards", len(boards), 1, MOST_BOARDS)
    turned = [Board(board.away, board.home, None if board.score is None else 1 - board.score) for board in boards]
    before = [odds.chances(_strength(board.home), _strength(board.away), rules.system) for board in boards]
    finished = {0: (1.0, 0.0, 0.0), HALF: (0.0, 1.0, 0.0), 1: (0.0, 0.0, 1.0)}
    now = [
        chances if board.score is None else finished[board.score] for board, chances in zip(boards, before, strict=True)
    ]
    under_way = len({board.score is None for board in boards}) == 2
    sides = [side for board in boards for side in (board.home, board.away)]
    notes = []
    if rules.k is None and any(member.k is None for side in sides for member in side):
        notes.append("Where no K is given it is chosen from the rating. Give --k for all, or RATING/K for one player.")
    if any(len(side) > 1 for side in sides):
        notes.append("Players who share a board count as their average, and each is rated on the board's result.")
    home, away = _team(boards, rules), _team(turned, rules)
    if rules.system == "fide" and any(abs(_strength(board.home) - _strength(board.away)) > 400 for board in boards):
        notes.append("A player's expected score follows FIDE's cap on wide gaps; a team's, and the odds, do not.")
    if rules.system == "fide" and any(
        (s.new_rating or s.rating) < fide.floor_on(rules.date) for s in home.players + away.players
    ):
        notes.append(f"FIDE publishes no rating under {fide.floor_on(rules.date)}.")
    return Match(rules.system, home, away, _odds(before), _odds(now) if under_way else None, tuple(notes))


def _strength(side: Sequence[Member]) -> float:
    return fmean(member.rating for member in side)


def _odds(games: Sequence[tuple[float, float, float]]) -> Odds:
    totals, level = odds.totals(games), len(games)
    return Odds(sum(totals[level + 1 :]), totals[level], sum(totals[:level]))


def _team(boards: Sequence[Board], rules: Rules) -> Team:
    seats = []
    for number, board in enumerate(boards, 1):
        for member in board.home:
            own, opponent = rules if member.k is None else replace(rules, k=member.k), _strength(board.away)
            win, draw, loss = (change_from_total(member.rating, [opponent], score, own) for score in (1, HALF, 0))
            real = None if board.score is None else (loss, draw, win)[int(2 * board.score)]
            facts = (number, member.name, member.rating, opponent, win.k, win.expected, board.score)
            seats.append(
                Seat(
                    *facts,
                    real.change if real else None,
                    real.new_rating if real else None,
                    win.change,
                    draw.change,
                    loss.change,
                )
            )
    expected = sum(
        odds.true_expectation(_strength(board.home), _strength(board.away), rules.system) for board in boards
    )
    scores = [board.score for board in boards if board.score is not None]
    changes = [seat.change for seat in seats if seat.change is not None]
    return Team(
        tuple(seats), expected, sum(scores, Fraction()) if scores else None, fmean(changes) if changes else None
    )
