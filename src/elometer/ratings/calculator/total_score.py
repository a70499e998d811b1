"""What a total score against some opponents is worth."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple

from elometer.errors import UsageError
from elometer.notes import Note
from elometer.options.request import AMOUNT, REQUIRED, Whole, list_of, option
from elometer.options.values import Number, amount, whole, within
from elometer.ratings import limits, shorthand
from elometer.ratings.requests import FIDE_OR_ELO, Personal, Rating, read_rating
from elometer.ratings.rounding import HALF
from elometer.ratings.systems.changes import Change
from elometer.ratings.systems.performances import Performance, change_from_total, performance


def _opponents(given: tuple[Any, ...]) -> Sequence[Number]:
    is_typed = any(isinstance(item, str) for item in given)
    return shorthand.opponents(map(str, given)) if is_typed else list(map(read_rating, given))


class Score(NamedTuple):
    points: Number
    out_of: int | None = None


def read_score(given: Any) -> Score:
    """`6`, `6½` or `6/9`. Nobody writes points to three places, so `1.000` is a thousand."""
    if not isinstance(given, str):
        return given if isinstance(given, Score) else Score(amount(given))
    text = re.sub(r"^([1-9]\d?)\.(?=\d{3}\b)", r"\1", given.strip())
    parts = re.fullmatch(r"(.+)(?:/|(?<!out) of |out of)([^/]+)", text[:60])
    if parts is None or re.fullmatch(r"\d+ 1/2", text):
        return Score(amount(text))
    within(games := whole(parts[2]), 1, limits.MOST_GAMES, kind="calc.out-of-range")
    return Score(amount(parts[1]), games)


class PerformanceRequest(Personal):
    """What a score against some opponents is worth, as `elometer performance`."""

    opponents: Annotated[Sequence[Number], list_of(_opponents, "OPPONENT")] = option(
        "Opponents", "Their ratings, or one average; 2476x9 repeats a rating.", REQUIRED
    )
    score: Annotated[Score, AMOUNT._replace(read=read_score)] = option("Score", "Such as 6.5 or 6/9.", REQUIRED)
    games: Whole = option("Games", "Their number, if one average is given.", within=(1, limits.MOST_GAMES))
    rating: Rating = option("Your rating", "To see the change as well.")
    system: Annotated[str, FIDE_OR_ELO] = option("System", default="fide")

    def check(self) -> None:
        super().check()
        if self.games and len(self.opponents) not in (1, self.games):
            raise UsageError(Note("calc.games-differ", "games", games=self.games, listed=len(self.opponents)))
        if self.score.out_of not in (None, games := self.total()[1]) and self.score != (1, 2):
            raise UsageError(Note("calc.out-of-differs", "score", stated=self.score.out_of, games=games))

    def total(self) -> tuple[Number, int]:
        """The points and the games. `1/2` is half a point, unless there are two games."""
        games = self.games or len(self.opponents)
        if self.score == (1, 2) and games != 2:
            return HALF, games
        return self.score.points, self.games or (games if games > 1 else self.score.out_of or 1)


@dataclass(frozen=True)
class TotalScore:
    """`change` is None if the player's rating is not given."""

    performance: Performance
    change: Change | None

    @property
    def notes(self) -> tuple[Note, ...]:
        return (*self.performance.notes, *(self.change.notes if self.change else ()))

    def summary(self) -> dict[str, Any]:
        names = ("system", "rating", "k", "expected", "change", "new_rating") if self.change else ()
        return {**vars(self.performance), **{name: getattr(self.change, name) for name in names}, "notes": self.notes}


def rate_total(request: PerformanceRequest) -> TotalScore:
    rules, rating, (score, games) = request.rules(), request.rating, request.total()
    opponents = list(request.opponents) * (games // len(request.opponents))
    found = performance(opponents, score, rules.date)
    return TotalScore(found, None if rating is None else change_from_total(rating, opponents, score, rules))
