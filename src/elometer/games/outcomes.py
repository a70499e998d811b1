"""What a game counts for: its score, its event and its rating list. None of this needs the moves."""

import re
from fractions import Fraction

from elometer.games.model import Game
from elometer.games.pools import named_speed
from elometer.games.time_control import fide_speed

_SCORES = {"1-0": Fraction(1), "1/2-1/2": Fraction(1, 2), "0-1": Fraction(0)}
_UNPLAYED = re.compile(r"(?<!time )forfeit(?!s? on time)|unplayed|default|walkover|no.?show|kampflos", re.IGNORECASE)
_FORFEIT_RESULT = re.compile(r"[+f]|^-[/:]?-$|^0 ?[-:] ?0$", re.IGNORECASE)


def score_of(game: Game, white: bool) -> Fraction | None:
    """None for an unfinished game or a double forfeit."""
    score = _SCORES.get(game.result)
    return score if white or score is None else 1 - score


def is_forfeit(game: Game) -> bool:
    """A game counts once both sides have moved, even if it ends in a forfeit."""
    termination = game.tags.get("termination", "")
    declared = _UNPLAYED.search(termination) or _FORFEIT_RESULT.search(game.tags.get("result", ""))
    abandoned = game.result in _SCORES and (game.plies == 1 or "abandon" in termination.lower())
    return game.plies < 2 and bool(declared or abandoned)


def event_of(game: Game) -> str:
    """Without the round and the players, which broadcasts put into the tag."""
    name = game.tags.get("broadcastname") or game.tags.get("event", "")
    return re.sub(r"(?i)(?<!\W)\W*+\b(round|rd|runde|ronde|ronda|game)\b\W*\d.*", "", name).strip("? ")


def speed_of(game: Game) -> str:
    """FIDE's `standard`, `rapid` or `blitz`."""
    if control := game.time_control:
        return fide_speed(control)
    if named := named_speed(game.tags.get("event", "")):
        return "rapid" if named == "rapid" else "blitz"
    return fide_speed(game.timing) if game.timing else "standard"


def rating_list_of(game: Game) -> str:
    """The pool or `unknown`, and whatever is rated apart in it, as in `fide-rapid` or `lichess-blitz-chess960`."""
    name = "unknown" if game.venue == "unknown" else game.pool.value
    if game.venue in ("board", "unknown") and (speed := speed_of(game)) != "standard":
        name += f"-{speed}"
    return name + "-chess960" * game.chess960
