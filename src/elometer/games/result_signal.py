"""An electronic board is told the result by putting the kings in the centre, and may record that as moves."""

from elometer.games.model import Venue
from elometer.games.pgn.grammar import RawGame

# Light squares for White's win, dark ones for Black's, and one of each for a draw.
_CENTRE = ("Ke4", "Kd5", "Kd4", "Ke5")
_SIGNALS = {"1-0": _CENTRE[:2], "0-1": _CENTRE[2:], "1/2-1/2": _CENTRE}
_BOARD_TAGS = ("epgn", "broadcastname", "broadcasturl", "whiteclock")


def before_impossible(raw: RawGame, venue: Venue, result: str, legal: int) -> int | None:
    """The number of moves that were played, if the one after the `legal` ones is such a signal."""
    first = len(raw.moves) - _kings(raw.moves, _CENTRE)
    has_ended = result != "*" or "epgn" in raw.tags
    if venue in ("lichess", "chesscom") or not has_ended or legal < first:
        return None
    return first if raw.clocks[first] is None and raw.moves[first] in _SIGNALS.get(result, _CENTRE) else legal


def doubtful(raw: RawGame, result: str, played: int) -> int:
    """How many of the last moves are legal, but look like the signal, in a game that a board recorded."""
    kings = _kings(raw.moves, _SIGNALS.get(result, ())) - (len(raw.moves) - played)
    if kings <= 0 or not (any(raw.clocks) or any(tag in raw.tags for tag in _BOARD_TAGS)):
        return 0
    # Nobody presses the clock for a signal, but the board's own program may give it the time of the end.
    plies = range(played - kings, played)
    pressed = [
        ply for ply in plies if raw.clocks[ply] not in (None, *raw.clocks[ply - 2 : ply - 1]) and "epgn" not in raw.tags
    ]
    return played - 1 - pressed[-1] if pressed else kings


def _kings(moves: list[str], signals: tuple[str, ...]) -> int:
    return 0 if not moves or moves[-1] not in signals else 1 + (len(moves) > 1 and moves[-2] in signals)
