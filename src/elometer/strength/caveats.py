"""The reasons to trust an estimate less than the fit alone would: each widens the range, and says so."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from elometer.notes import Note
from elometer.scales.scale import Scale
from elometer.strength import fitted
from elometer.strength.methods import Method
from elometer.strength.trajectory import PoolGames, Trajectory

SUPPORT_BAND = 100
_FEW_PLAYERS = 300  # within two bands either way; with fewer, the fit is partly borrowed from other pools
_FEW_MOVES = 15
# Extra standard deviations, in levels. They are judgements, since no data exists where they apply.
_NO_DATA, _UNUSUAL_START, _FAST_BOARD, _MACHINE = 0.25, 0.7, 0.5, 1.0
_UNKNOWN_ENGINE = {"best": 0.25, "acpl": 0.6}
_STANDARD_PACE = math.log(2700 / 600)  # below this, a game over the board is rapid or blitz
_WORTH_NAMING = 0.1  # the chance of a pool


class Caveat(NamedTuple):
    """`unfair` games are of a kind that the number cannot do justice to, so it is not worth explaining."""

    levels: float
    note: Note
    unfair: bool = False


def find(trajectory: Trajectory, method: Method) -> Iterator[Caveat]:
    games, pool = [side.evidence for side in trajectory.sides], trajectory.home
    if (players := _support(trajectory.now.rating, pool)) < _FEW_PLAYERS:
        extra = _NO_DATA * math.sqrt(1 - players / _FEW_PLAYERS)
        yield Caveat(extra, Note("strength.few-players", scale=pool.label))
    if any(game.unusual_start for game in games):
        yield Caveat(_UNUSUAL_START, Note("strength.unusual-starts-only"), unfair=True)
    if fast := sum(game.pool is Scale.FIDE and game.pace < _STANDARD_PACE for game in games):
        yield Caveat(_FAST_BOARD * fast / len(games), Note("strength.fast-over-the-board"))
    if not method.known_engine:
        yield Caveat(_UNKNOWN_ENGINE[method.name], Note("strength.not-calibrated"))
    if method.calibration is not None and method.calibration.is_machine_like(games):
        yield Caveat(_MACHINE, Note("strength.engine-like"), unfair=True)
    if sum(map(method.moves, games)) < _FEW_MOVES:
        yield Caveat(0, Note("strength.few-moves"), unfair=True)
    if unplaced := [group for group in trajectory.groups if len(group.pools) > 1]:
        yield Caveat(0, _unknown_pool(unplaced, len(games)))  # the trajectory has weighed their pools


def _unknown_pool(groups: list[PoolGames], games: int) -> Note:
    count, main, game = sum(len(group.sides) for group in groups), groups[0], groups[0].games[0]
    which = "strength.some-games" if count < games else "strength.all-games" if games > 1 else "strength.one-game"
    missing = "strength.no-speed" if game.known_venue else "strength.no-place-or-speed"
    ranked = sorted(zip(main.chances, main.pools, strict=True), reverse=True)
    return Note(
        "strength.unknown-pool",
        missing=Note("strength.no-place" if game.timing else missing),
        games=Note(which, count=count),
        pools=tuple(pool.label for chance, pool in ranked[:3] if chance >= _WORTH_NAMING),
    )


def _support(rating: float, pool: Scale) -> int:
    """The training accounts of this pool near the rating."""
    band = round(rating / SUPPORT_BAND)
    return int(sum(fitted.table("support")[pool][max(0, band - 2) : band + 2]))
