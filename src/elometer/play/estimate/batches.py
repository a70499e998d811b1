"""The two steps of an estimate, as functions of a bounded batch that any process on any machine can run.

Evidence travels and waits as bytes, so the process that reads the games never pays to rebuild it.
"""

import datetime
import pickle
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from elometer.engine.losses import MoveLoss
from elometer.errors import EngineError
from elometer.games.model import Side, Skipped
from elometer.games.reader import Log
from elometer.play.estimate.judge import Recipe
from elometer.scales.scale import Scale
from elometer.strength import estimator
from elometer.strength.evidence import Evidence, JudgedSide
from elometer.strength.methods import Method
from elometer.strength.results import Estimate

Item = TypeVar("Item")
Shown = TypeVar("Shown")
Place = tuple[str, int, int, bool, datetime.date | None]  # a `JudgedSide` but for its evidence
Player = tuple[str, list[bytes]]  # a name, and that player's packed records

SIDES = 400  # in one batch, where nothing is searched
_AT_ONCE = 50  # sides whose arrays are held together


class Task(NamedTuple):
    """One side to judge, for the player of that number. `losses` are its searches, if they are known already."""

    player: int
    place: Place
    side: Side
    losses: list[MoveLoss] | None = None


def batched(items: Iterable[Item], size: int, weight: Callable[[Item], int] = lambda _: 1) -> Iterator[list[Item]]:
    batch, held = [], 0
    for item in items:
        batch.append(item)
        held += weight(item)
        if held >= size:
            yield batch
            batch, held = [], 0
    if batch:
        yield batch


def pack(place: Place, evidence: Evidence) -> bytes:
    return pickle.dumps((place, evidence))


def warm_up() -> None:
    """Load the instant method and its compiled code."""
    moves = ("e2e4", "e7e5", "g1f3", "b8c6", "f1b5", "a7a6", "b5a4", "g8f6", "e1g1")
    Recipe("instant").evidence(Side(True, moves, None, None, Scale.FIDE), None)


def judge_batch(
    recipe: Recipe, search: Callable[[Side, int], list[MoveLoss]] | None, tasks: Sequence[Task]
) -> list[tuple[bytes | EngineError, list[MoveLoss] | None]]:
    """For each task its packed record, and the searches that had to be made for it."""

    def searched(task: Task) -> list[MoveLoss] | EngineError | None:
        try:
            depth = recipe.depth_for(task.side)
            return search(task.side, depth) if search and depth and task.losses is None else None
        except EngineError as error:
            return error

    def judge(some: list[Task]) -> Iterator[tuple[bytes | EngineError, list[MoveLoss] | None]]:
        new = list(map(searched, some))
        losses = [own if isinstance(own, list) else task.losses for task, own in zip(some, new, strict=True)]
        found = recipe.evidence_of_each([task.side for task in some], losses)
        for task, own, evidence in zip(some, new, found, strict=True):
            yield (own, None) if isinstance(own, EngineError) else (pack(task.place, evidence), own)

    return [outcome for some in batched(tasks, _AT_ONCE) for outcome in judge(some)]


def conclude_batch(
    recipe: Recipe, scale: Scale | None, view: Callable[[Estimate], Shown], players: Sequence[Player]
) -> tuple[list[tuple[float, Shown]], list[Skipped]]:
    """Each player's rank and what `view` makes of their estimate, and the games that went unused."""
    method, log, found = recipe.method(), Log(), []
    for name, packed in players:
        records = [JudgedSide(*place, evidence) for place, evidence in map(pickle.loads, packed)]  # type: ignore[call-arg]
        estimate = conclude(name, records, method, scale, log)
        found.append((estimator.common_rank(estimate), view(estimate)))
    return found, log.skipped


def conclude(name: str, records: list[JudgedSide], method: Method, scale: Scale | None, log: Log) -> Estimate:
    """One player's estimate. The records that it cannot use are listed in `log`."""
    used = []
    for record, why in zip(records, estimator.why_unused(records, method), strict=True):
        if why is None:
            used.append(record)
        else:
            log.skipped.append(Skipped.at(record.file, record.index, record.line, why[0], f"for {name}, {why[1]}"))
    scale = scale or estimator.default_scale(used or records)
    if used:
        return estimator.estimate(name, used, method, scale)
    cause = "the games end in the opening, or were decided by then" if records else "all their games were skipped"
    return Estimate(name, method.name, scale, note=f"There is nothing to judge: {cause}.")
