"""A team match, board by board."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from statistics import fmean

from elometer.errors import UsageError
from elometer.notes import Note
from elometer.options import values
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
class BoardPlayer:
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
    players: tuple[BoardPlayer, ...]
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
    notes: tuple[Note, ...]


def read_board(text: str) -> Board:
    """`2100-2050:1`. A side is one or more `[NAME=]RATING[/K]` joined by `+`, and the result may be left out."""
    match = re.fullmatch(r"(.*?\d)\s*(?:-|vs?)\s*([^:]+)(?::(.+))?", text.strip())
    if match is None:
        raise UsageError(Note("ratings.no-board", text=text[:40]))

    def member(word: str) -> Member:
        name, _, numbers = word.rpartition("=")
        rating, slash, typed_k = numbers.partition("/")
        k = values.number(typed_k)
        if slash and k is None:
            raise UsageError(Note("ratings.no-k", text=typed_k[:30]))
        limits.k_factor(k)
        return Member(shorthand.rating(rating), k, name.strip() or None)

    home, away = (tuple(map(member, side.split("+"))) for side in match.group(1, 2))
    written = {"1-0": "1", "0-1": "0", "½-½": "d", "1/2-1/2": "d", "0.5-0.5": "d"}.get(match[3], match[3])
    return Board(home, away, shorthand.game_score(written) if written else None)


def play(boards: Sequence[Board], rules: Rules) -> Match:
    values.within(len(boards), 1, MOST_BOARDS, "boards", "ratings.boards-range")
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
        notes.append(Note("ratings.match-k", "k"))
    if any(len(side) > 1 for side in sides):
        notes.append(Note("ratings.match-shared-board"))
    home, away = _team(boards, rules), _team(turned, rules)
    if rules.system == "fide" and any(abs(_strength(board.home) - _strength(board.away)) > 400 for board in boards):
        notes.append(Note("ratings.match-cap"))
    floor = fide.floor_on(rules.date)
    if rules.system == "fide" and any((p.new_rating or p.rating) < floor for p in home.players + away.players):
        notes.append(Note("ratings.match-floor", floor=floor))
    return Match(rules.system, home, away, _odds(before), _odds(now) if under_way else None, tuple(notes))


def _strength(side: Sequence[Member]) -> float:
    return fmean(member.rating for member in side)


def _odds(games: Sequence[tuple[float, float, float]]) -> Odds:
    totals, level = odds.totals(games), len(games)
    return Odds(sum(totals[level + 1 :]), totals[level], sum(totals[:level]))


def _player(member: Member, number: int, board: Board, rules: Rules) -> BoardPlayer:
    rules, opponent = replace(rules, k=member.k or rules.k), _strength(board.away)
    win, draw, loss = (change_from_total(member.rating, [opponent], score, rules) for score in (1, HALF, 0))
    real = None if board.score is None else (loss, draw, win)[int(2 * board.score)]
    facts = (number, member.name, member.rating, opponent, win.k, win.expected, board.score)
    change, new_rating = (real.change, real.new_rating) if real else (None, None)
    return BoardPlayer(*facts, change, new_rating, win.change, draw.change, loss.change)


def _team(boards: Sequence[Board], rules: Rules) -> Team:
    players = tuple(_player(member, n, board, rules) for n, board in enumerate(boards, 1) for member in board.home)
    expected = sum(odds.true_expectation(_strength(b.home), _strength(b.away), rules.system) for b in boards)
    scores = [board.score for board in boards if board.score is not None]
    changes = [player.change for player in players if player.change is not None]
    return Team(players, expected, sum(scores, Fraction()) if scores else None, fmean(changes) if changes else None)
