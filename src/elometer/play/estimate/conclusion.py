"""From a player's sides to their estimate."""

import datetime
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, tee
from typing import NamedTuple, TypeVar

from elometer.errors import EngineError
from elometer.games.model import Side, Skipped
from elometer.games.reader import Log
from elometer.notes import Note
from elometer.play.judge import Judge
from elometer.play.pipeline import Pipeline
from elometer.players.roster import Player
from elometer.scales.scale import Scale
from elometer.strength import estimator
from elometer.strength.evidence import Evidence, JudgedSide
from elometer.strength.methods import Method
from elometer.strength.results import Estimate

Shown = TypeVar("Shown")
Ranked = list[tuple[float, Shown]]  # for each player, their rank and what a view made of their estimate


class Placed(NamedTuple):
    """A side, and where it came from."""

    file: str
    number: int
    line: int
    date: datetime.date | None
    side: Side

    def judged(self, evidence: Evidence) -> JudgedSide:
        return JudgedSide(self.file, self.number, self.line, self.side.white, self.date, evidence)


def is_listed(player: Player, sides: int, least: int, is_filtered: bool) -> bool:
    """Unless some were asked to be left out, a player whose games were all skipped is kept, to be told so."""
    return sides >= least or (least == 1 and player.is_named and not is_filtered)


def judge_each(
    players: Iterable[tuple[Player, list[Placed]]], judge: Judge, pipeline: Pipeline, skip: Callable[[Skipped], None]
) -> Iterator[tuple[Player, list[JudgedSide]]]:
    ours, ahead = tee(players)
    placed = (one for _, own in ahead for one in own)
    results = pipeline.run(placed, lambda one: judge.task(one.side), judge.evidence, judge.depth)
    for player, own in ours:
        sides = []
        for one, evidence in islice(results, len(own)):
            if isinstance(evidence, EngineError):
                skip(Skipped.at(one.file, one.number, one.line, "engine-failed", evidence.note))
            else:
                sides.append(one.judged(evidence))
        yield player, sides
    next(results, None)  # at its end, it tells of an engine that never worked


def conclude_each(
    judge: Judge,
    scale: Scale | None,
    view: Callable[[Estimate], Shown],
    players: Iterable[tuple[Player, list[JudgedSide]]],
) -> tuple[Ranked[Shown], list[Skipped]]:
    """With the games that went unused."""
    log, method = Log(), judge.method
    estimates = (conclude(player, sides, method, scale, log) for player, sides in players)
    return [(estimator.common_rank(estimate), view(estimate)) for estimate in estimates], log.skipped


def conclude(
    player: Player,
    sides: Sequence[JudgedSide],
    method: Method,
    scale: Scale | None,
    log: Log,
    figures: estimator.Figures | None = None,
) -> Estimate:
    """The sides that it cannot use are listed in `log`."""
    name, used = player.names[0], []
    for side, why in zip(sides, estimator.why_unused(sides, method), strict=True):
        if why is None:
            used.append(side)
        else:
            cause = Note("play.unused", name=name, cause=why[1])
            log.skipped.append(Skipped.at(side.file, side.index, side.line, why[0], cause))
    scale = scale or estimator.default_scale(used or sides)
    if used:
        found = estimator.estimate(name, used, method, scale, figures)
    else:
        found = Estimate(name, method.name, scale, note=Note("play.too-short" if sides else "play.all-skipped"))
    return replace(found, site=player.site) if player.site else found
