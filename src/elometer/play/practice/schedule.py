"""What is due. Only the tries are kept: FSRS works the schedule out from them, so two histories can be joined."""

import datetime
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, zip_longest
from typing import Literal

import fsrs

from elometer.notes import Note
from elometer.play.practice.puzzles import Puzzle

NEW_A_DAY = 10
Outcome = Literal["right", "hinted", "wrong"]
_RATINGS = {"right": fsrs.Rating.Good, "hinted": fsrs.Rating.Hard, "wrong": fsrs.Rating.Again}
_SOON = [datetime.timedelta(minutes=10)]
_SCHEDULER = fsrs.Scheduler(learning_steps=_SOON, relearning_steps=_SOON, enable_fuzzing=False)


@dataclass(frozen=True)
class Try:
    """`move` is None if the answer was asked for."""

    puzzle: str
    time: datetime.datetime
    outcome: Outcome
    move: str | None

    def __post_init__(self) -> None:
        if not 1970 < self.time.year < 9000:  # or the next time could not be worked out
            raise ValueError(Note("practice.no-time"))
        object.__setattr__(self, "time", self.time.astimezone(datetime.UTC))


@dataclass(frozen=True)
class Progress:
    """With one cause. A position is `solved` if its latest try was right, without a hint."""

    cause: str
    title: str
    in_plan: bool
    positions: int
    tried: int
    solved: int
    due: int


def due_times(tries: Iterable[Try]) -> dict[str, datetime.datetime]:
    """Of each puzzle that has been tried."""
    cards: dict[str, fsrs.Card] = {}
    for one in sorted(tries, key=lambda one: one.time):
        card = cards.get(one.puzzle) or fsrs.Card(card_id=0)
        cards[one.puzzle], _ = _SCHEDULER.review_card(card, _RATINGS[one.outcome], one.time)
    return {puzzle: card.due for puzzle, card in cards.items()}


@dataclass(frozen=True)
class Practice:
    """One player's. `plan` has the causes in their plan, and `tries` are in order of time."""

    puzzles: Sequence[Puzzle]
    tries: Sequence[Try]
    plan: Sequence[str]

    @cached_property
    def times(self) -> dict[str, datetime.datetime]:
        return due_times(self.tries)

    def due(self, now: datetime.datetime, cause: str | None = None, more: bool = False) -> list[Puzzle]:
        """Those to repeat, and then the day's new ones; with `more`, as many again. The day is that of `now`."""
        puzzles = [puzzle for puzzle in self.puzzles if cause in (None, puzzle.cause)]
        again = [puzzle for puzzle in puzzles if puzzle.id in self.times and self.times[puzzle.id] <= now]
        first_days = {one.puzzle: one.time.astimezone(now.tzinfo).date() for one in reversed(self.tries)}
        begun = 0 if more else sum(first_days.get(puzzle.id) == now.date() for puzzle in puzzles)
        new = self._in_turn([puzzle for puzzle in puzzles if puzzle.id not in self.times])
        return sorted(again, key=lambda puzzle: self.times[puzzle.id]) + new[: max(0, NEW_A_DAY - begun)]

    def _in_turn(self, new: list[Puzzle]) -> list[Puzzle]:
        """The plan's causes take turns, and come before all others. Of each, the latest games come first."""
        new = sorted(new, key=lambda puzzle: (puzzle.date or datetime.date.min, puzzle.cost), reverse=True)
        turns = zip_longest(*([puzzle for puzzle in new if puzzle.cause == cause] for cause in self.plan))
        return [*filter(None, chain(*turns)), *(puzzle for puzzle in new if puzzle.cause not in self.plan)]

    def progress(self, now: datetime.datetime) -> list[Progress]:
        """The plan's causes first, and then the commonest."""
        latest, found = {one.puzzle: one.outcome for one in self.tries}, []
        for cause, title in {puzzle.cause: puzzle.title for puzzle in self.puzzles}.items():
            outcomes = [latest.get(puzzle.id) for puzzle in self.puzzles if puzzle.cause == cause]
            counts = len(outcomes), len(outcomes) - outcomes.count(None), outcomes.count("right")
            found.append(Progress(cause, title, cause in self.plan, *counts, len(self.due(now, cause))))
        return sorted(found, key=lambda row: ([*self.plan, row.cause].index(row.cause), -row.positions, row.cause))
