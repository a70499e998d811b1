"""Streams rated PGN into compact arrays, thinning out the accounts that would dominate."""

import datetime
import hashlib
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from elometer.errors import InputError
from elometer.games import pools, tags
from elometer.games.grammar import RawGame
from elometer.games.model import Game
from elometer.games.move_codes import CODE_OF
from elometer.games.reader import scan
from elometer.games.sources import open_sources
from elometer.games.time_control import parse_time_control
from elometer.games.validation import validate
from elometer.ratings.scales import POOLS, Scale, compress_fide
from training import store
from training.store import Arrays

GAMES_A_SHARD = 10_000
LEAST_PLIES = 10
# An account's k-th game in a pool is kept with probability FULL_GAMES / k.
FULL_GAMES = 40
FULL_GAMES_OLD = 15
LICHESS_MODERN = datetime.date(2017, 12, 1)  # when Lichess made today's pools
FIDE_COMPRESSION = datetime.date(2024, 3, 1)

Chosen = tuple[RawGame, list[int], list[bool]]  # with each side's account, and whether that side is kept


def build(paths: Sequence[str], folder: Path, seed: int, most_games: int, jobs: int) -> Arrays:
    """One row a game; `account`, `rating` and `kept` have a column for White and one for Black."""
    whole = folder / "corpus.npz"
    if not whole.exists():
        chosen = islice(_choose(paths, seed), most_games)
        batches = iter(lambda: list(islice(chosen, GAMES_A_SHARD)), [])
        parts = [store.load(path) for path in store.shards(folder / "corpus", _encode, batches, jobs)]
        if not sum(len(part["plies"]) for part in parts):
            raise InputError("no game has both ratings, a known pool and at least ten plies of standard chess")
        store.save(whole, store.join(parts))
    return store.load(whole)


def _choose(paths: Sequence[str], seed: int) -> Iterator[Chosen]:
    dice = random.Random(seed)
    played: Counter[tuple[int, Scale, bool]] = Counter()
    passed_over = 0
    with open_sources(paths) as sources:
        for file, index, raw in scan(sources, lambda skipped: store.say(skipped.message)):
            venue = pools.venue_of(raw.tags)
            if venue == "unknown" or not _is_rated(raw):
                passed_over += 1
                continue
            control = parse_time_control(raw.tags.get("timecontrol", ""), raw.clocks, online=venue != "board")
            pool = pools.pool_of(raw.tags, venue, control)
            old = _is_old(pool, tags.date(raw.tags))
            accounts, kept = [], []
            for colour in ("white", "black"):
                name = tags.name(raw.tags.get(colour)) or f"{file} {index} {colour}"
                digest = hashlib.blake2b(f"{seed} {pool.family} {name.casefold()}".encode(), digest_size=7).digest()
                accounts.append(int.from_bytes(digest))
                played[accounts[-1], pool, old] += 1
                kept.append(dice.random() * played[accounts[-1], pool, old] < (FULL_GAMES_OLD if old else FULL_GAMES))
            if any(kept):
                yield raw, accounts, kept
    store.say(f"passed over {passed_over} games that are unrated, casual, a bot's, short or of no known pool")


def _is_rated(raw: RawGame) -> bool:
    ratings = [raw.tags.get(f"{colour}elo", "") for colour in ("white", "black")]
    return (
        len(raw.moves) >= LEAST_PLIES
        and all(tags.rating(rating) and "?" not in rating for rating in ratings)
        and not raw.tags.get("event", "").lower().startswith("casual")
        and "BOT" not in (raw.tags.get("whitetitle"), raw.tags.get("blacktitle"))
    )


def _is_old(pool: Scale, date: datetime.date | None) -> bool:
    return pool.family == "lichess" and date is not None and date < LICHESS_MODERN


def _label(game: Game, rating: int | None) -> float:
    assert rating is not None
    before = game.pool is Scale.FIDE and (game.date is None or game.date < FIDE_COMPRESSION)
    return compress_fide(rating) if before else rating


def _encode(batch: list[Chosen]) -> Arrays:
    checked = [(validate(raw, "", 0, lambda _: None), accounts, kept) for raw, accounts, kept in batch]
    rows = [(g, a, k) for g, a, k in checked if isinstance(g, Game) and g.fen is None]
    if len(rows) < len(batch):
        store.say(f"left out {len(batch) - len(rows)} games that are illegal or not standard chess")
    games = [row[0] for row in rows]
    controls = [(c.base, c.increment, c.daily) if (c := game.time_control) else (-1, 0, 0) for game in games]
    clocks = [clock for game in games for clock in game.clocks or [None] * len(game.moves)]
    ratings = [(_label(game, game.white_elo), _label(game, game.black_elo)) for game in games]
    return {
        "plies": np.array([len(game.moves) for game in games], np.int32),
        "moves": np.array([CODE_OF[move] for game in games for move in game.moves], np.uint16),
        "clocks": np.array(clocks, np.float32),
        "pool": np.array([POOLS.index(game.pool) for game in games], np.int8),
        "old": np.array([_is_old(game.pool, game.date) for game in games], bool),
        "day": np.array([game.date.toordinal() if game.date else 0 for game in games], np.int32),
        "control": np.array(controls, np.int32).reshape(-1, 3),
        "rating": np.array(ratings, np.float32).reshape(-1, 2),
        "account": np.array([row[1] for row in rows], np.int64).reshape(-1, 2),
        "kept": np.array([row[2] for row in rows], bool).reshape(-1, 2),
    }
