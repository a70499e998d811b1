"""Streams rated PGN into compact arrays."""

import datetime
import hashlib
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from elometer.board.move_codes import CODE_OF
from elometer.games import pools, tags
from elometer.games.model import Game
from elometer.games.pgn import notation
from elometer.games.pgn.grammar import RawGame
from elometer.games.reader import scan
from elometer.games.validation import validate
from elometer.io.sources import open_sources
from elometer.scales.scale import FIDE_COMPRESSION, POOLS, Scale, compress_fide
from training import store
from training.store import Arrays

GAMES_A_SHARD = 10_000
LEAST_PLIES = 10
LICHESS_MODERN = datetime.date(2017, 12, 1)  # when Lichess made today's pools

Chosen = tuple[RawGame, str, int]  # with its file and its place there


def build(paths: Sequence[str], folder: Path, seed: int, most_games: int, jobs: int) -> Arrays:
    """One row a game; `account` and `rating` have a column for White and one for Black."""
    whole = folder / "corpus.npz"
    if not whole.exists():
        chosen = islice(choose(paths), most_games)
        batches = ((seed, batch) for batch in iter(lambda: list(islice(chosen, GAMES_A_SHARD)), []))
        parts = [store.load(path) for path in store.shards(folder / "corpus", _encode, batches, jobs)]
        if not sum(len(part["plies"]) for part in parts):
            raise SystemExit(
                "training: no game has both ratings, a known pool and at least ten plies of standard chess"
            )
        store.save(whole, store.join(parts))
    return store.load(whole)


def choose(paths: Sequence[str]) -> Iterator[Chosen]:
    passed_over = 0
    with open_sources(paths) as sources:
        for file, index, raw in scan(sources, lambda skipped: store.say(skipped.message)):
            if pools.venue_of(raw.tags) != "unknown" and _is_rated(raw):
                yield raw, file, index
            else:
                passed_over += 1
    store.say(f"passed over {passed_over} games that are unrated, casual, a bot's, short or of no known pool")


def _is_rated(raw: RawGame) -> bool:
    ratings = [raw.tags.get(f"{colour}elo", "") for colour in ("white", "black")]
    return (
        len(raw.moves) >= LEAST_PLIES
        and all(tags.rating(rating) and "?" not in rating for rating in ratings)
        and not raw.tags.get("event", "").lower().startswith("casual")
        and "BOT" not in (raw.tags.get("whitetitle"), raw.tags.get("blacktitle"))
    )


def is_old(game: Game) -> bool:
    return game.pool.family == "lichess" and game.date is not None and game.date < LICHESS_MODERN


def rating_today(game: Game, rating: int | None) -> float:
    assert rating is not None
    before = game.pool is Scale.FIDE and (game.date is None or game.date < FIDE_COMPRESSION)
    return compress_fide(rating) if before else rating


def _number(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.casefold().encode(), digest_size=7).digest())


def accounts_of(game: Game, seed: int) -> list[int]:
    names = (game.white or f"{game.file} {game.index} white", game.black or f"{game.file} {game.index} black")
    return [_number(f"{seed} {game.pool.family} {name}") for name in names]


def _encode(task: tuple[int, list[Chosen]]) -> Arrays:
    seed, batch = task
    notation.expect_many_games()
    checked = (validate(raw, file, index, lambda _: None) for raw, file, index in batch)
    games = [game for game in checked if isinstance(game, Game) and game.fen is None]
    if len(games) < len(batch):
        store.say(f"left out {len(batch) - len(games)} games that are illegal or not standard chess")
    controls = [(c.base, c.increment, c.daily) if (c := game.time_control) else (-1, 0, 0) for game in games]
    clocks = [clock for game in games for clock in game.clocks or [None] * len(game.moves)]
    ratings = [(rating_today(game, game.white_elo), rating_today(game, game.black_elo)) for game in games]
    events = [_number(f"{seed} {game.tags.get('event')}") if game.pool is Scale.FIDE else 0 for game in games]
    return {
        "plies": np.array([len(game.moves) for game in games], np.int32),
        "moves": np.array([CODE_OF[move] for game in games for move in game.moves], np.uint16),
        "clocks": np.array(clocks, np.float32),
        "pool": np.array([POOLS.index(game.pool) for game in games], np.int8),
        "old": np.array(list(map(is_old, games)), bool),
        "day": np.array([game.date.toordinal() if game.date else 0 for game in games], np.int32),
        "control": np.array(controls, np.int32).reshape(-1, 3),
        "rating": np.array(ratings, np.float32).reshape(-1, 2),
        "account": np.array([accounts_of(game, seed) for game in games], np.int64).reshape(-1, 2),
        "event": np.array(events, np.int64),
    }
