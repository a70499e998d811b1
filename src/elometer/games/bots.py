"""Whether a program played, as far as the tags say. This only chooses games: no estimate asks it."""

import re

from elometer.games.model import Game
from elometer.games.tags import is_against_site

_SIGNS = {"title": ("bot",), "type": ("program", "computer", "engine"), "iscomp": ("yes",)}  # the last is FICS's
_LICHESS_AI = re.compile(r"(lichess ai|stockfish) level \d", re.IGNORECASE)  # no account's name has a space


def has_bot(game: Game) -> bool:
    """On either side."""
    tags = game.tags
    return is_against_site(tags) or any(
        _LICHESS_AI.fullmatch(name or "") or any(tags.get(colour + tag, "").lower() in _SIGNS[tag] for tag in _SIGNS)
        for colour, name in (("white", game.white), ("black", game.black))
    )
