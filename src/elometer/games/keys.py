"""A short name for a game, which stays the same when its file changes."""

import hashlib

from elometer.games.model import Game


def game_key(game: Game) -> str:
    facts = f"{game.white}/{game.black}/{game.date}/{game.fen}/{' '.join(game.moves)}"
    return hashlib.blake2b(facts.encode(errors="replace"), digest_size=6).hexdigest()
