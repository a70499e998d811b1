"""The reasons to trust an estimate less than the fit alone would: each widens the range, and says so."""

import math
from dataclasses import dataclass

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


@dataclass(frozen=True)
class Doubt:
    """`unfair` games are of a kind that the number cannot do justice to, so it is not worth explaining."""

    levels: float
    notes: tuple[str, ...]
    unfair: bool = False


def assess(trajectory: Trajectory, method: Method) -> Doubt:
    games, pool = [record.evidence for record in trajectory.records], trajectory.home
    found: list[Doubt] = []
    if (players := _support(trajectory.now.rating, pool)) < _FEW_PLAYERS:
        note = f"The model has seen few {pool.label} players of this strength, so the range is wider."
        found.append(Doubt(_NO_DATA * math.sqrt(1 - players / _FEW_PLAYERS), (note,)))
    if any(game.unusual_start for game in games):
        note = "These games start from Chess960 or set-up positions, which the model never saw; the range is wider."
        found.append(Doubt(_UNUSUAL_START, (note,), unfair=True))
    if fast := sum(game.pool is Scale.FIDE and game.pace < _STANDARD_PACE for game in games):
        note = "The model knows only slow games over the board, so rapid and blitz ones get a wider range."
        found.append(Doubt(_FAST_BOARD * fast / len(games), (note,)))
    if not method.known_engine:
        note = "The estimate is not calibrated for this engine at this depth, so the range is wider."
        found.append(Doubt(_UNKNOWN_ENGINE[method.name], (note,)))
    if method.calibration is not None and method.calibration.is_machine_like(games):
        note = (
            "This play lies outside what the model has seen from people, as an engine's does, so the number is "
            "unreliable. That is no evidence of cheating."
        )
        found.append(Doubt(_MACHINE, (note,), unfair=True))
    if sum(map(method.moves, games)) < _FEW_MOVES:
        found.append(Doubt(0, ("So few moves say almost nothing: this is mostly the average player's range.",), True))
    if unplaced := [own for own in trajectory.groups if len(own.pools) > 1]:  # the trajectory has weighed their pools
        found.append(Doubt(0, (_unplaced_note(unplaced, len(games)),)))
    notes = tuple(note for own in found for note in own.notes)
    return Doubt(math.hypot(*(own.levels for own in found)), notes, any(own.unfair for own in found))


def _unplaced_note(groups: list[PoolGames], games: int) -> str:
    count, main = sum(len(own.records) for own in groups), groups[0]
    which = f"{count} of the games were" if count < games else "the games were" if games > 1 else "the game was"
    ranked = sorted(zip(main.chances, main.pools, strict=True), reverse=True)
    likely = " or ".join(pool.label for chance, pool in ranked[:3] if chance >= _WORTH_NAMING)
    unknown = "where" if main.games[0].timing else "how fast" if main.games[0].known_venue else "where or how fast"
    return (
        f"The file does not say {unknown} {which} played (perhaps {likely}), so the range is wider. "
        "You can say with --played-in."
    )


def _support(rating: float, pool: Scale) -> int:
    """The training accounts of this pool near the rating."""
    band = round(rating / SUPPORT_BAND)
    return int(sum(fitted.table("support")[pool][max(0, band - 2) : band + 2]))
