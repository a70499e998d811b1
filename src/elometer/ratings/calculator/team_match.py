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
_UNKNOWN_LEVEL = 1500  # of two unrated players, which decides only how often they draw
_UNRATED = ("unrated", "unr", "0")
_WRITTEN = {"1-0": "1", "0-1": "0", "½-½": "d", "1/2-1/2": "d", "0.5-0.5": "d"}
_FORFEITS = {
    r"\+([/:]?-{1,2})?|1f?-0f|1f-0": Fraction(1),
    r"-{1,2}[/:]?\+|-|0f?-1f|0f-1": Fraction(0),
    r"-[/:]?-|0f?-0f?": HALF,
}


@dataclass(frozen=True)
class Member:
    rating: Number | None
    k: Number | None = None
    name: str | None = None


@dataclass(frozen=True)
class Board:
    """Several players on one side of a board share its result. `score` is the home side's, and None until played.

    A `forfeit` with a level score is a double one, which gives neither side a point.
    """

    home: tuple[Member, ...]
    away: tuple[Member, ...]
    score: Fraction | None = None
    forfeit: bool = False

    @property
    def points(self) -> Fraction | None:
        return Fraction() if self.forfeit and self.score == HALF else self.score


@dataclass(frozen=True)
class BoardPlayer:
    """One player's part. The three `if_` say what is at stake.

    `change` is None until the board is played, and for good after a forfeit or with an unrated player at the board.
    """

    board: int
    name: str | None
    rating: Number | None
    opponent: float | None
    k: Number | None
    expected: Number | None
    score: Fraction | None
    change: Number | None
    new_rating: int | None
    if_win: Number | None
    if_draw: Number | None
    if_loss: Number | None
    forfeit: bool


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


def read_rating(text: str) -> Number | None:
    return None if text.strip().lower() in _UNRATED else shorthand.rating(text)


def read_result(text: str) -> tuple[Fraction, bool]:
    """The home side's score, and whether it is by forfeit."""
    word = "".join(text.lower().replace("–", "-").split())
    for pattern, score in _FORFEITS.items():
        if re.fullmatch(pattern, word):
            return score, True
    return shorthand.game_score(_WRITTEN.get(word, text)), False


def read_board(text: str) -> Board:
    """`2100-2050:1`. A side is one or more `[NAME=]RATING[/K]` joined by `+`, and the result may be left out."""
    match = re.fullmatch(r"(.*?(?:\d|\bunr(?:ated)?))\s*(?:-|vs?)\s*([^:]+)(?::(.+))?", text.strip(), re.IGNORECASE)
    if match is None:
        raise UsageError(Note("ratings.no-board", text=text[:40]))

    def member(word: str) -> Member:
        name, _, numbers = word.rpartition("=")
        rating, slash, typed_k = numbers.partition("/")
        k = values.number(typed_k)
        if slash and k is None:
            raise UsageError(Note("ratings.no-k", text=typed_k[:30]))
        limits.k_factor(k)
        return Member(read_rating(rating), k, name.strip() or None)

    home, away = (tuple(map(member, side.split("+"))) for side in match.group(1, 2))
    score, forfeit = read_result(match[3]) if match[3] else (None, False)
    return Board(home, away, score, forfeit)


def play(boards: Sequence[Board], rules: Rules) -> Match:
    values.within(len(boards), 1, MOST_BOARDS, "boards", "ratings.boards-range")
    turned = [Board(b.away, b.home, None if b.score is None else 1 - b.score, b.forfeit) for b in boards]
    before = [odds.chances(*_strengths(board), rules.system) for board in boards]
    finished = {0: (1.0, 0.0, 0.0), HALF: (0.0, 1.0, 0.0), 1: (0.0, 0.0, 1.0)}
    now = [
        chances if board.score is None else finished[board.score] for board, chances in zip(boards, before, strict=True)
    ]
    under_way = len({board.score is None for board in boards}) == 2
    sides = [side for board in boards for side in (board.home, board.away)]
    notes = []
    if rules.k is None and any(member.k is None and member.rating for side in sides for member in side):
        notes.append(Note("ratings.match-k", "k"))
    if any(len(side) > 1 for side in sides):
        notes.append(Note("ratings.match-shared-board"))
    if any(_strength(side) is None for side in sides):
        notes.append(Note("ratings.match-unrated"))
    home, away = _team(boards, rules), _team(turned, rules)
    if rules.system == "fide" and any(abs(a - b) > 400 for a, b in map(_strengths, boards)):
        notes.append(Note("ratings.match-cap"))
    floor = fide.floor_on(rules.date)
    if rules.system == "fide" and any((p.new_rating or p.rating or floor) < floor for p in home.players + away.players):
        notes.append(Note("ratings.match-floor", floor=floor))
    return Match(rules.system, home, away, _odds(before), _odds(now) if under_way else None, tuple(notes))


def _strength(side: Sequence[Member]) -> float | None:
    ratings = [member.rating for member in side if member.rating]
    return fmean(ratings) if len(ratings) == len(side) else None


def _strengths(board: Board) -> tuple[float, float]:
    """For the odds, an unrated side is as strong as the other."""
    home, away = _strength(board.home), _strength(board.away)
    return home or away or _UNKNOWN_LEVEL, away or home or _UNKNOWN_LEVEL


def _odds(games: Sequence[tuple[float, float, float]]) -> Odds:
    totals, level = odds.totals(games), len(games)
    return Odds(sum(totals[level + 1 :]), totals[level], sum(totals[:level]))


def _player(member: Member, number: int, board: Board, rules: Rules) -> BoardPlayer:
    rules, opponent = replace(rules, k=member.k or rules.k), _strength(board.away)
    if member.rating is None or opponent is None or board.forfeit:
        who = (number, member.name, member.rating, opponent)
        return BoardPlayer(*who, None, None, board.points, None, None, None, None, None, board.forfeit)
    win, draw, loss = (change_from_total(member.rating, [opponent], score, rules) for score in (1, HALF, 0))
    real = None if board.score is None else (loss, draw, win)[int(2 * board.score)]
    facts = (number, member.name, member.rating, opponent, win.k, win.expected, board.score)
    change, new_rating = (real.change, real.new_rating) if real else (None, None)
    return BoardPlayer(*facts, change, new_rating, win.change, draw.change, loss.change, False)


def _team(boards: Sequence[Board], rules: Rules) -> Team:
    players = tuple(_player(member, n, board, rules) for n, board in enumerate(boards, 1) for member in board.home)
    expected = sum(odds.true_expectation(*_strengths(board), rules.system) for board in boards)
    scores = [board.points for board in boards if board.points is not None]
    changes = [player.change for player in players if player.change is not None]
    return Team(players, expected, sum(scores, Fraction()) if scores else None, fmean(changes) if changes else None)
