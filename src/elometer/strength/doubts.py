"""The reasons to trust an estimate less than the fit alone would: each widens the range, and says so."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from elometer.ratings.scales import Scale
from elometer.strength import fitted, levels
from elometer.strength.evidence import Evidence
from elometer.strength.results import Confidence

SUPPORT_BAND = 100
_FEW_PLAYERS = 300  # within two bands either way; with fewer, the fit is partly borrowed from other pools
_FEW_MOVES = 15
_NEAR_FLOOR = 100
# Extra standard deviations, in levels. They are judgements, since no data exists where they apply.
_NO_DATA, _UNUSUAL_START, _FAST_BOARD, _MACHINE = 0.3, 0.5, 0.5, 1.0
_STANDARD_PACE = math.log(2700 / 600)  # below this, a game over the board is rapid or blitz


@dataclass(frozen=True)
class Doubt:
    levels: float
    notes: tuple[str, ...]
    most: Confidence  # the highest confidence that may still be claimed

    @property
    def unfair(self) -> bool:
        """The games are of a kind that the number cannot do justice to, so it is not worth explaining."""
        return self.most == "low"

    def spread(self, pool: Scale) -> float:
        """The extra standard deviation, in a pool's points."""
        return self.levels * levels.unit(pool)


def assess(
    games: Sequence[Evidence], moves: int, rating: float, pool: Scale, guessed_venue: int, machine_like: bool
) -> Doubt:
    found: list[Doubt] = []
    if (players := _support(rating, pool)) < _FEW_PLAYERS:
        note = f"The model has seen few {pool.label} players of this strength, so the range is wider."
        found.append(Doubt(_NO_DATA * math.sqrt(1 - players / _FEW_PLAYERS), (note,), "medium"))
    if any(game.unusual_start for game in games):
        note = "These games start from Chess960 or set-up positions, which the model never saw; the range is wider."
        found.append(Doubt(_UNUSUAL_START, (note,), "low"))
    if fast := sum(game.pool is Scale.FIDE and game.pace < _STANDARD_PACE for game in games):
        note = "The model knows only slow games over the board, so rapid and blitz ones may mislead it."
        found.append(Doubt(_FAST_BOARD * fast / len(games), (note,), "medium"))
    if rating < pool.floor + _NEAR_FLOOR:
        note = f"{pool.label} ratings start at {pool.floor}, and this play may well be below that."
        found.append(Doubt(0, (note,), "low"))
    if machine_like:
        note = (
            "This play lies outside what the model has seen from people, as an engine's does, so the number is "
            "unreliable. That is no evidence of cheating."
        )
        found.append(Doubt(_MACHINE, (note,), "low"))
    if moves < _FEW_MOVES:
        found.append(Doubt(0, ("So few moves say almost nothing: this is mostly the average player's range.",), "low"))
    if guessed_venue:
        which = "these games" if guessed_venue == len(games) else f"{guessed_venue} of the games"
        found.append(Doubt(0, (f"Nothing tells where {which} took place, so Chess.com is assumed.",), "high"))
    limits = {doubt.most for doubt in found}
    most: Confidence = "low" if "low" in limits else "medium" if "medium" in limits else "high"
    return Doubt(math.hypot(*(d.levels for d in found)), tuple(note for d in found for note in d.notes), most)


def _support(rating: float, pool: Scale) -> int:
    """The training accounts of this pool near the rating."""
    band = round(rating / SUPPORT_BAND)
    return int(sum(fitted.table("support")[pool][max(0, band - 2) : band + 2]))
