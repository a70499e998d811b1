"""The settings of `rank`, from whole events over the board. `python -m training.ranking` fits these alone."""

import argparse
import pickle
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

from elometer.engine.losses import analyse_side, default_depth
from elometer.engine.pool import required_engine
from elometer.engine.uci import Engine
from elometer.games.model import Game, Side
from elometer.games.outcomes import score_of
from elometer.games.pgn import notation
from elometer.games.validation import validate
from elometer.parallel.executor import batched
from elometer.play.judge import Judge
from elometer.play.rank import model
from elometer.play.rank.facts import DRIFT_RATINGS, NO_MOVES, Facts, Games, Known, Settings, prior_of
from elometer.play.rank.move_evidence import move_evidence
from elometer.scales.conversion import Z90
from elometer.scales.scale import Scale
from elometer.strength import fitted
from elometer.strength.drift import YEAR
from elometer.strength.evidence import Evidence, JudgedSide
from elometer.strength.methods import Method
from training import corpus, peers, store
from training.dataset import HELD_OUT_PERCENT, LEAST_EVENT_GAMES
from training.store import Array

LEAST_GAMES, BAGS = 60, 300  # of an event; and the players whose games are searched
STEPS, MOST_EVENTS = 60, 240  # each step fits them all twice
START = Settings(1.0, 30, 250, 6, 70, 55, 0.15, 0.8, 0.9, 0.5, -0.3, [50.0] * 3, [0.2] * 3, 120, 0.0)
TUNED = ("slope", "spread", "known", "unseen", "shared", "style", "noise", "won", "expected")


Judging = Callable[[Sequence[Side], Sequence[Any]], Sequence[Evidence]]  # sides, with their searches or None


class RatedGame(NamedTuple):
    """White's and Black's of each."""

    event: str
    day: int
    score: float
    accounts: Sequence[int]
    ratings: Sequence[float]
    evidence: Sequence[Evidence]
    place: int  # among the rated games


class Events(NamedTuple):
    """Side by side, so that one person is another player in each. Only the `held_out` are new to the networks."""

    facts: Facts
    ratings: Array
    scored: Array
    held_out: Array


def judged_games(paths: Sequence[str], judge: Judging, seed: int, most_games: int | None = None) -> Iterator[RatedGame]:
    notation.expect_many_games()
    checked = enumerate(validate(*chosen, lambda _: None) for chosen in islice(corpus.choose(paths), most_games))
    board = (
        (at, g) for at, g in checked if isinstance(g, Game) and g.pool is Scale.FIDE and g.date and g.result != "*"
    )
    for games in batched(board, 25):
        evidence = judge([game.side(white) for _, game in games for white in (True, False)], [None] * 2 * len(games))
        for at, (place, game) in enumerate(games):
            ratings = [corpus.rating_today(game, rating) for rating in (game.white_elo, game.black_elo)]
            day, score = game.date.toordinal() if game.date else 0, float(score_of(game, True) or 0)
            event = f"{game.file} {game.tags.get('event')}"
            yield RatedGame(
                event, day, score, corpus.accounts_of(game, seed), ratings, evidence[2 * at : 2 * at + 2], place
            )


def whole_events(games: Iterable[RatedGame]) -> list[list[RatedGame]]:
    """Those in which the players have five games on average. Where there is none, all the games pass for one."""
    events: dict[str, list[RatedGame]] = {}
    for game in games:
        events.setdefault(game.event, []).append(game)
    sizes = {name: len({account for game in some for account in game.accounts}) for name, some in events.items()}
    whole = [
        some for name, some in events.items() if len(some) >= max(LEAST_GAMES, LEAST_EVENT_GAMES * sizes[name] / 2)
    ]
    return whole or [[game for some in events.values() for game in some]]


def side_by_side(events: Sequence[Sequence[RatedGame]], method: Method) -> Events:
    games, numbers = [game for event in events for game in event], dict[tuple[int, int], int]()
    players = np.array(
        [
            [numbers.setdefault((at, a), len(numbers)) for a in g.accounts]
            for at, some in enumerate(events)
            for g in some
        ]
    )
    sides: list[list[JudgedSide]] = [[] for _ in numbers]
    for place, game in enumerate(games):
        for colour, evidence in enumerate(game.evidence):
            if method.moves(evidence):
                sides[players[place, colour]].append(JudgedSide("", place, 0, not colour, None, evidence))
    counts = np.bincount(players.ravel())
    ratings = np.bincount(players.ravel(), np.ravel([game.ratings for game in games])) / counts
    results = Games(players, np.array([g.score for g in games]), np.ones(len(games), bool), np.ones(len(games), int))
    moves, _ = move_evidence(sides, method, Scale.FIDE)
    facts = Facts(np.zeros(len(counts), bool), results, _known(ratings, slice(0)), moves, prior_of(Scale.FIDE))
    held_out = np.array([account % 100 < HELD_OUT_PERCENT for _, account in numbers])
    return Events(facts, ratings, counts >= min(LEAST_EVENT_GAMES, counts.max()), held_out)


def _known(ratings: Array, chosen: slice) -> Known:
    players = np.arange(len(ratings))[chosen]
    return Known(players, ratings[players], np.full(len(players), np.nan), np.ones(len(players), int))


def trials(events: Events) -> dict[str, tuple[Facts, Array]]:
    """What the model is given, and whose ratings it must then tell."""
    half = replace(events.facts, moves=NO_MOVES, known=_known(events.ratings, slice(None, None, 2)))
    others = np.arange(len(events.ratings)) % 2 == 1
    return {
        "moves and results": (events.facts, events.scored & (events.held_out | ~events.held_out[events.scored].any())),
        "results and half the ratings": (half, events.scored & others),
    }


def misses(facts: Facts, scored: Array, ratings: Array, settings: Settings) -> tuple[Array, Array]:
    found = model.fit(facts, settings)
    return (found.rating - ratings)[scored], found.deviation[scored]


def checks(events: Events, settings: Settings) -> dict[str, dict[str, float]]:
    found = {name: misses(*trial, events.ratings, settings) for name, trial in trials(events).items()}
    return {
        name: {
            "players": len(miss),
            "error": abs(miss).mean(),
            "bias": miss.mean(),
            "held": (abs(miss) < Z90 * sd).mean(),
        }
        for name, (miss, sd) in found.items()
    }


def tune(events: Events, start: Settings, steps: int) -> Settings:
    """So that the hidden ratings are most likely under the model's ranges."""
    usual = np.array([getattr(start, name) for name in TUNED])

    def settings_at(logs: Array) -> Settings:
        return start._replace(**dict(zip(TUNED, (usual * np.exp(logs)).tolist(), strict=True)))

    def loss(logs: Array) -> float:
        found = (misses(*trial, events.ratings, settings_at(logs)) for trial in trials(events).values())
        return float(sum(np.sum((miss / sd) ** 2 / 2 + np.log(sd)) / max(1, len(sd)) for miss, sd in found))

    options = {"maxfev": steps, "initial_tr_radius": 0.3, "final_tr_radius": 0.02}
    return settings_at(minimize(loss, 0 * usual, method="COBYQA", bounds=[(-1.5, 1.5)] * len(usual), options=options).x)


def white_edge(games: Sequence[RatedGame]) -> float:
    """Among near equals, where the curve is nearly straight."""
    near = [game.score for game in games if abs(game.ratings[0] - game.ratings[1]) < 150]
    mean = (sum(near) + 5) / (len(near) + 10)
    return float(400 * np.log10(mean / (1 - mean)))


def drift(games: Sequence[RatedGame]) -> dict[str, Any]:
    """From one event to the next, a rating's change has a variance of walk² t, and growth² t² more for some."""
    seen: dict[int, dict[str, tuple[int, float]]] = {}
    for game in games:
        for account, rating in zip(game.accounts, game.ratings, strict=True):
            seen.setdefault(account, {}).setdefault(game.event, (game.day, rating))
    pairs = (pair for events in seen.values() for pair in pairwise(sorted(events.values())))
    rows = np.array([((b[0] - a[0]) / YEAR, (a[1] + b[1]) / 2, b[1] - a[1]) for a, b in pairs]).reshape(-1, 3)
    years, rating, change = rows[(rows[:, 0] > 0.25) & (rows[:, 0] < model.LONGEST_GAP)].T
    usual = np.array([*np.log(START.walk), *logit(START.growing), np.log(START.growth)])

    def loss(values: Array) -> float:
        walk, chance = (np.interp(rating, DRIFT_RATINGS, some) for some in (np.exp(values[:3]), expit(values[3:6])))
        steady = walk**2 * years
        parts = ((1 - chance, steady), (chance, steady + (np.exp(values[6]) * years) ** 2))
        logs = [np.log(share) - (change**2 / variance + np.log(variance)) / 2 for share, variance in parts]
        return float(np.sum((values - usual) ** 2) - np.logaddexp(*logs).sum())

    found = minimize(loss, usual, method="L-BFGS-B").x
    return {
        "walk": np.exp(found[:3]).tolist(),
        "growing": expit(found[3:6]).tolist(),
        "growth": float(np.exp(found[6])),
    }


def engine_shift(
    games: Sequence[RatedGame],
    paths: Sequence[str],
    judge: Judging,
    methods: tuple[Method, Method],
    engine: str,
    count: int = BAGS,
) -> float:
    """How many levels lower `best`, the second method, reads than the first, for held-out players in one event each."""
    bags: dict[tuple[str, int], list[tuple[RatedGame, int]]] = {}
    for game in games:
        for colour, account in enumerate(game.accounts):
            if account % 100 < HELD_OUT_PERCENT and methods[0].moves(game.evidence[colour]):
                bags.setdefault((game.event, account), []).append((game, colour))
    full = [bag for bag in bags.values() if len(bag) >= LEAST_EVENT_GAMES]
    if not (chosen := random.Random(0).sample(full, min(count, len(full)))):
        return 0.0
    read, gaps = peers.games_at(paths, {game.place for bag in chosen for game, _ in bag}), []
    with Engine(engine) as running:
        for bag in chosen:
            sides, rating = [read[game.place].side(not colour) for game, colour in bag], bag[0][0].ratings[bag[0][1]]
            searched = judge(sides, [analyse_side(running, side, default_depth(running.name)) for side in sides])
            both = [game.evidence[colour] for game, colour in bag], searched
            plain, best = (method.pool_evidence(some, Scale.FIDE) for method, some in zip(methods, both, strict=True))
            gaps.append(plain.value - plain.at(rating) - best.value + best.at(rating))
    return float(np.mean(gaps))


def fit(games: Sequence[RatedGame], method: Method, steps: int = STEPS) -> tuple[Settings, dict[str, Any]]:
    """With the checks on a third of the events, which are left out."""
    if not games:
        return START, {}
    events, start = whole_events(games), START._replace(edge=white_edge(games), **drift(games))
    settings = tune(
        side_by_side([event for at, event in enumerate(events) if at % 3 < 2][:MOST_EVENTS], method), start, steps
    )
    return settings, checks(side_by_side(events[2::3], method), settings) if events[2:] else {}


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m training.ranking", description=__doc__)
    parser.add_argument("games", nargs="+", metavar="FILE")
    parser.add_argument("--keep", type=Path, required=True, help="a file for the judged games, which are read once")
    parser.add_argument("--out", type=Path, default=fitted.SHIPPED)
    parser.add_argument("--seed", type=int, default=1, help="that of the networks' training")
    args, instant = parser.parse_args(), Judge("instant")
    if not args.keep.exists():
        args.keep.write_bytes(pickle.dumps(list(map(tuple, judged_games(args.games, instant.evidence, args.seed)))))
    rated, best = [RatedGame(*game) for game in pickle.loads(args.keep.read_bytes())], Judge("best")
    found, checked = fit(rated, instant.method)
    shift = engine_shift(rated, args.games, best.evidence, (instant.method, best.method), required_engine(None))
    found = found._replace(engine_shift=shift)
    store.save_json(args.out / "rank.json", {"format": fitted.FORMAT, **found._asdict()})
    store.say(f"on the events left out: {checked}")
