"""What each cause of lost points costs, by strength and speed. `python -m training.peers` fits this alone."""

import argparse
import random
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from elometer.engine.labels import LABEL_DEPTH
from elometer.engine.searches import LABELS
from elometer.errors import EngineError
from elometer.games.model import Game
from elometer.games.validation import validate
from elometer.play.insights import causes, opening_tree, peers
from elometer.play.insights.judged_games import JudgedGame, judged, reviewed
from elometer.play.pipeline import Task, open_pipeline, searches_alone
from elometer.play.requests import SearchRequest
from elometer.play.review.board_facts import OPENING_PLIES
from elometer.players.player_games import with_ratings
from elometer.scales.scale import Scale
from elometer.strength import fitted, levels
from training import corpus, store

SIDES, MOST_OF_ONE = 800, 4
LONG_HISTORY, LEAST_HISTORY = 200, 10
_RIDGE = 0.5  # on all terms but the constant, in game points


class Seen(NamedTuple):
    """A side, by its game's place among the rated ones."""

    place: int
    white: bool
    level: float
    pace: float


def is_held_out(account: str, games: int) -> bool:
    """Half of the long histories are kept for `benchmarks/plans.py`."""
    return games >= LONG_HISTORY and zlib.crc32(account.encode()) % 2 == 0


def accounts(paths: Sequence[str], most_games: int | None = None) -> dict[str, list[Seen]]:
    """Each account's sides in one pool, from the tags alone."""
    found: dict[str, list[Seen]] = {}
    for place, (raw, file, index) in enumerate(islice(corpus.choose(paths), most_games)):
        game = validate(raw, file, index, lambda _: None, False)
        if isinstance(game, Game) and game.fen is None and not corpus.is_old(game):
            for white, name, rating in ((True, game.white, game.white_elo), (False, game.black, game.black_elo)):
                level = float(levels.level_in(game.pool, corpus.rating_today(game, rating)))
                seen = Seen(place, white, level, levels.pace(game.time_control, game.pool))
                found.setdefault(f"{game.pool.value} {name or place}", []).append(seen)
    return found


def games_at(paths: Sequence[str], places: set[int]) -> dict[int, Game]:
    wanted = (
        (place, chosen) for place, chosen in enumerate(islice(corpus.choose(paths), max(places) + 1)) if place in places
    )
    games = {place: validate(*chosen, lambda _: None) for place, chosen in wanted}
    return {place: game for place, game in games.items() if isinstance(game, Game)}


def history(sides: Sequence[Seen], games: dict[int, Game]) -> list[JudgedGame]:
    """In the order of `sides`."""
    played = [with_ratings([(games[side.place], side.white)])[0] for side in sides if side.place in games]
    return [judged(game, number, None) for number, game in enumerate(played, 1)]


def _sample(by_account: dict[str, list[Seen]], count: int, seed: int) -> list[list[Seen]]:
    """Each a side, followed by others of its account. Every band of strength and speed gets the same share."""
    dice, bands = random.Random(seed), dict[object, list[list[Seen]]]()
    for account, sides in by_account.items():
        if not is_held_out(account, len(sides)):
            for side in dice.sample(sides, min(len(sides), MOST_OF_ONE) if len(sides) >= LEAST_HISTORY else 1):
                if side.level <= peers.LEVELS[1]:
                    others = [
                        other
                        for other in dice.sample(sides, min(len(sides), dice.choice((20, 60, peers.MOST_GAMES))))
                        if other != side
                    ]
                    speed = 3 if account.startswith(Scale.FIDE) else (side.pace > -1.3) + (side.pace > -0.2)
                    band = max(side.level, peers.LEVELS[0]) // 0.6, speed, len(sides) >= LEAST_HISTORY and speed < 3
                    bands.setdefault(band, []).append([side, *others])
    turns = [(turn, sides) for band in bands.values() for turn, sides in enumerate(dice.sample(band, len(band)))]
    return [sides for _, sides in sorted(turns, key=lambda pair: pair[0])[:count]]


def _cases(game: JudgedGame) -> Iterator[JudgedGame]:
    """As it is, and as it would be without its clocks or the engine."""
    for seen in (game, replace(game, review=None, analysis=None)):
        yield replace(seen, game=replace(seen.game, clocks=None))
        if causes.has_clocks(seen):
            yield seen


def fit(
    paths: Sequence[str], request: SearchRequest, count: int = SIDES, seed: int = 1, most_games: int | None = None
) -> dict[str, Any]:
    sample = _sample(accounts(paths, most_games), count, seed)
    games = games_at(paths, {side.place for sides in sample for side in sides})
    sample, depth = [sides for sides in sample if sides[0].place in games], request.depth or LABEL_DEPTH
    rows: dict[str, list[tuple[list[float], bool, Counter[str]]]] = {}
    with open_pipeline(request, store.say) as pipeline:
        pipeline.start_engine()
        searched = pipeline.run(
            sample, lambda s: Task(games[s[0].place].side(s[0].white), depth, LABELS), searches_alone, depth
        )
        for done, (sides, moves) in enumerate(searched, 1):
            if isinstance(moves, EngineError):
                raise moves
            first = history(sides[:1], games)[0]
            others = history(sides[1:], {s.place: _opening(games[s.place]) for s in sides if s.place in games})
            repeated = opening_tree.choices([replace(first, number=0), *others])
            for game in _cases(reviewed(first, moves)):
                costs = Counter[Any]()
                for loss in causes.losses(game, repeated):
                    costs[loss.cause] += loss.cost  # type: ignore[assignment]
                row = peers.terms(sides[0].level, game, len(sides)), len(sides) >= LEAST_HISTORY, costs
                rows.setdefault(peers.table_of(game), []).append(row)
            if done % 100 == 0:
                store.say(f"reviewed {done} of {len(sample)} sides")
    tables = {
        f"{seen}{clocks}": rows.get(seen + clocks) or rows[seen]
        for seen in ("engine", "board")
        for clocks in ("", "-and-clocks")
    }
    return {
        name: {cause: _fit(cause, table) for cause in causes.CAUSES if any(row[2][cause] for row in table)}
        for name, table in tables.items()
    }


def _opening(game: Game) -> Game:
    return replace(game, moves=game.moves[:OPENING_PLIES])


def _fit(cause: str, table: Sequence[tuple[list[float], bool, Counter[str]]]) -> dict[str, Any]:
    """A Poisson regression of the cost of a game, by Newton's method."""
    rows = [row for row in table if row[1] or row[2][cause] or cause != "opening"]
    terms, costs = np.array([row[0] for row in rows]), np.array([row[2][cause] for row in rows], float)
    terms[:, -1] *= cause == "opening"
    ridge = np.diag([1e-9, *[_RIDGE] * (terms.shape[1] - 1)])
    weights = np.array([np.log(costs.mean()), *[0.0] * (terms.shape[1] - 1)])
    for _ in range(25):
        expected = np.exp(terms @ weights)
        curvature = terms.T * expected @ terms + ridge
        weights += np.linalg.solve(curvature, terms.T @ (costs - expected) - ridge @ weights).clip(-1, 1)
    size = float(((costs - expected) ** 2).sum() / expected.sum())
    error = np.sqrt(size * ((terms @ np.linalg.inv(curvature)) * terms).sum(1).mean())
    return {"weights": weights.tolist(), "size": size, "error": float(error)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m training.peers", description=__doc__)
    parser.add_argument("games", nargs="+", metavar="FILE")
    parser.add_argument("--out", type=Path, default=fitted.SHIPPED)
    parser.add_argument("--sides", type=int, default=SIDES)
    parser.add_argument("--jobs", type=int)
    args = parser.parse_args()
    table = fit(args.games, SearchRequest(jobs=args.jobs), args.sides)
    store.save_json(args.out / "peers.json", {"format": fitted.FORMAT, **table})
