"""From a player's judged sides to their estimate. Evidence travels and waits as bytes, which cost its holder least."""

import pickle
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

from elometer.games.model import Game, Side, Skipped
from elometer.games.reader import Log
from elometer.notes import Note
from elometer.play.judge import Judge
from elometer.play.pipeline import Moves
from elometer.players.roster import Player
from elometer.scales.scale import Scale
from elometer.strength import estimator
from elometer.strength.evidence import JudgedSide
from elometer.strength.methods import Method
from elometer.strength.results import Estimate

Shown = TypeVar("Shown")


def packed_evidence(judge: Judge, sides: Sequence[Side], moves: Sequence[Moves]) -> list[bytes]:
    return list(map(pickle.dumps, judge.evidence(sides, moves)))


def with_place(game: Game, white: bool, evidence: bytes) -> bytes:
    return pickle.dumps((game.file, game.index, game.line, white, game.date, evidence))


def conclude_each(
    judge: Judge, scale: Scale | None, view: Callable[[Estimate], Shown], players: list[tuple[Player, list[bytes]]]
) -> tuple[list[tuple[float, Shown]], list[Skipped]]:
    """Each player's rank and what `view` makes of their estimate, and the games that went unused."""
    log, found = Log(), []
    for player, packed in players:
        sides = [JudgedSide(*side[:5], pickle.loads(side[5])) for side in map(pickle.loads, packed)]  # type: ignore[call-arg]
        estimate = conclude(player, sides, judge.method, scale, log)
        found.append((estimator.common_rank(estimate), view(estimate)))
    return found, log.skipped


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
