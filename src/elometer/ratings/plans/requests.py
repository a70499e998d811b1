"""What can be planned."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from elometer.errors import UsageError
from elometer.notes import Note
from elometer.options.request import AMOUNT, REQUIRED, WHOLE, Files, Reader, Text, Whole, list_of, option
from elometer.options.values import Number, amount, number, whole
from elometer.players.request import GamesRequest
from elometer.ratings import limits
from elometer.ratings.plans.planning import MOST_ROUNDS
from elometer.ratings.requests import FIDE_OR_ELO, RATING, Personal, Rating


@dataclass(frozen=True)
class Section:
    """A field to play in: `ratings` as typed, or else a `file` of entrants."""

    name: str
    ratings: str = ""
    file: Any = None


def _sections(given: tuple[Any, ...]) -> Iterator[Section]:
    """In one text, three or more lines of a bare number are a pasted column, and so one field."""
    for item in given:
        if isinstance(item, Section):
            yield item
            continue
        lines = list(filter(str.strip, str(item).splitlines()))
        column = [line for line in lines if number(line) is not None]
        if len(column) >= 3:
            lines = [" ".join(column), *(line for line in lines if number(line) is None)]
        yield from (Section(name.strip(), ratings) for name, _, ratings in (line.rpartition("=") for line in lines))


def _forms(given: tuple[Any, ...]) -> Iterator[int]:
    return map(whole, " ".join(map(str, given)).replace(",", " ").split())


def _share(given: Any) -> Number:
    rate = amount(given.strip().removesuffix("%") if isinstance(given, str) else given)
    return rate / 100 if "%" in str(given) or rate > 1 else rate


class PlanRequest(Personal):
    rating: Annotated[Number, RATING] = option("Your rating", default=REQUIRED)
    system: Annotated[str | None, FIDE_OR_ELO] = option("System", "Without one, FIDE's, or Elo below FIDE's floor.")


class _InForm(PlanRequest):
    form: Annotated[Sequence[int], list_of(_forms, "N", WHOLE.schema)] = option(
        "Form", "Points above your rating that you really play.", (), within=(-1000, 1000)
    )


class EventPlanRequest(_InForm):
    """The likely score and rating from an event, as `elometer plan event`. Each field and each file is a section."""

    field: Annotated[Sequence[Section], list_of(_sections, "[NAME=]FIELD")] = option(
        "Field", "An average, or a list or column of ratings. To compare sections, one a line: Open=2050", ()
    )
    files: Files = option("Entrants", "A list of entrants, or a past event.", ())
    rounds: Whole = option("Rounds", "Otherwise the length of a short list, or 9.", within=(1, MOST_ROUNDS))
    target: Rating = option("Target rating")
    player: Text = option("Player", "Your name, if you are among the entrants.")

    def check(self) -> None:
        super().check()
        if not (self.field or self.files):
            raise UsageError(Note("plans.no-field", "field"))


class GoalPlanRequest(PlanRequest):
    """The score and the time that a target rating takes, as `elometer plan goal`."""

    target: Rating = option("Target rating", "Otherwise 100 more.")
    opponent: Rating = option("Opponents' average", "Otherwise always your own rating.")
    score_rate: Annotated[Number, Reader(_share, "P")] = option("Score rate", "Such as 60% or 0.6.", 0.55, (0, 1))
    games_a_month: Annotated[Number, AMOUNT] = option("Games a month", default=10, within=(0.01, limits.MOST_GAMES))

    def check(self) -> None:
        super().check()
        if self.target and self.target <= self.rating:
            raise UsageError(Note("plans.target-below", "target", target=self.target, rating=self.rating))


class OpponentsPlanRequest(GamesRequest, _InForm):
    """Gain and risk by the opponent's rating, as `elometer plan opponents`."""

    files: Files = option("Your games", "To look for an edge in your record.", (), flags=["--games"])

    def check(self) -> None:
        super().check()
        if len(self.form) > 1:
            raise UsageError(Note("plans.one-form", "form"))
