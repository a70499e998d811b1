"""What can be planned."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Annotated, Any

from elometer.errors import UsageError
from elometer.notes import Note
from elometer.options.request import AMOUNT, REQUIRED, WHOLE, Files, Reader, Text, Whole, list_of, option
from elometer.options.values import Number, amount, number, whole
from elometer.players.request import GamesRequest
from elometer.ratings import limits
from elometer.ratings.plans.planning import MOST_ROUNDS
from elometer.ratings.requests import FIDE_OR_ELO, RATING, Personal, Rating

_LEAST_COLUMN = 5
_RATINGS = re.compile(r"\s*(?:\d[\d.x×*]*+[\s,;]++)+", re.IGNORECASE)


@dataclass(frozen=True)
class Section:
    """A field to play in: `ratings` as typed, or else a `file` of entrants."""

    name: str
    ratings: str = ""
    file: Any = None


def _sections(given: tuple[Any, ...]) -> Iterator[Section]:
    for item in given:
        yield from [item] if isinstance(item, Section) else _typed_sections(str(item))


def _typed_sections(text: str) -> Iterator[Section]:
    """A name starts a section, and so does a line. A pasted column is one field, under any name just before it."""
    parts = [part for line in text.splitlines() for part in _named_parts(line)]
    starts = [at for at, part in enumerate(parts) if part.name or number(part.ratings) is None]
    for start, end in pairwise(dict.fromkeys([0, *starts, len(parts)])):
        head, column = parts[start], [part.ratings for part in parts[start + 1 : end]]
        if not head.name and number(head.ratings) is not None:
            head, column = Section(""), [head.ratings, *column]
        if head.name and (not head.ratings or (len(column) > 1 and number(head.ratings) is not None)):
            yield Section(head.name, " ".join([head.ratings, *column]))
            continue
        yield from [head] * bool(head.name or head.ratings)
        if 2 < len(column) < _LEAST_COLUMN:
            raise UsageError(Note("plans.sections-or-column", count=len(column), first=column[0]))
        yield from (Section("", ratings) for ratings in ([" ".join(column)] if len(column) > 2 else column))


def _named_parts(line: str) -> Iterator[Section]:
    """Between two signs stand the ratings of one section, and then the name of the next."""
    name, *rest = re.split("[=:]", line)
    if not rest:
        yield Section(line.strip()) if line.strip()[:1].isalpha() else Section("", line.strip())
        return
    for between in rest[:-1]:
        ratings = _RATINGS.match(between.rstrip())
        end = ratings.end() if ratings else 0
        yield Section(name.strip(), between[:end].strip(" ,;"))
        name = between[end:]
    yield Section(name.strip(), rest[-1].strip())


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
