"""What a total score against some opponents is worth."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from elometer.errors import UsageError
from elometer.notes import Note
from elometer.options.request import AMOUNT, REQUIRED, Whole, list_of, option
from elometer.options.values import Number
from elometer.ratings import limits, shorthand
from elometer.ratings.requests import FIDE_OR_ELO, Personal, Rating, read_rating
from elometer.ratings.systems.changes import Change
from elometer.ratings.systems.performances import Performance, change_from_total, performance


def _opponents(given: tuple[Any, ...]) -> Sequence[Number]:
    is_typed = any(isinstance(item, str) for item in given)
    return shorthand.opponents(map(str, given)) if is_typed else list(map(read_rating, given))


class PerformanceRequest(Personal):
    """What a score against some opponents is worth, as `elometer performance`."""

    opponents: Annotated[Sequence[Number], list_of(_opponents, "OPPONENT")] = option(
        "Opponents", "Their ratings, or one average; 2476x9 repeats a rating.", REQUIRED
    )
    score: Annotated[Number, AMOUNT] = option("Score", default=REQUIRED)
    games: Whole = option("Games", "Their number, if one average is given.", within=(1, limits.MOST_GAMES))
    rating: Rating = option("Your rating", "To see the change as well.")
    system: Annotated[str, FIDE_OR_ELO] = option("System", default="fide")

    def check(self) -> None:
        super().check()
        if self.games and len(self.opponents) not in (1, self.games):
            raise UsageError(Note("calc.games-differ", "games", games=self.games, listed=len(self.opponents)))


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
    rules, score, rating, listed = request.rules(), request.score, request.rating, len(request.opponents)
    opponents = list(request.opponents) * ((request.games or listed) // listed)
    found = performance(opponents, score, rules.date)
    return TotalScore(found, None if rating is None else change_from_total(rating, opponents, score, rules))
