"""The labels against those of a far deeper search, and their cost against that of searching every position."""

import argparse
import json
import random
from collections.abc import Callable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import psutil

import elometer
from elometer.engine import accuracy
from elometer.engine.accuracy import Score
from elometer.engine.labels import LABEL_DEPTH, label_side
from elometer.engine.losses import capped, position_at
from elometer.engine.pool import required_engine
from elometer.engine.uci import Engine
from elometer.games.model import Game

REFERENCE_DEPTH, PLAIN_DEPTH = 18, 15
SERIOUS = ("mistake", "blunder")


def every_position(engine: Engine, game: Game, depth: int) -> list[float]:
    """The win percent that each move lost, as the sites find it: by one search of each position."""
    engine.new_game(game.chess960)
    ending, found = game.board(len(game.moves)), list[tuple[str, Score]]()
    for ply in range(len(game.moves) + bool(ending.legal_moves)):
        search = engine.search(position_at(game.side(True), ply), depth)
        found.append((search.move, Score(capped(search), search.mate)))
    found += [("", Score(-1000, 0) if ending.is_check() else Score(0))] * (not ending.legal_moves)
    return [
        0.0 if best == move else _drop(before, after.turned())
        for move, ((best, before), (_, after)) in zip(game.moves, pairwise(found), strict=True)
    ]


def _drop(before: Score, after: Score) -> float:
    return accuracy.win_percent(before.cp) - accuracy.win_percent(after.cp)


def ours(engine: Engine, game: Game, depth: int) -> list[str | None]:
    moves = [move for white in (True, False) for move in label_side(engine, game.side(white), depth) if move.played]
    return [accuracy.label(move) for move in sorted(moves, key=lambda move: move.ply)]


def shares(pairs: Sequence[tuple[str | None, float]]) -> dict[str, list[bool]]:
    return {
        "mistakes and blunders that are at least inaccuracies": [
            drop >= 5 for label, drop in pairs if label in SERIOUS
        ],
        "its blunders that are labelled one or the other": [label in SERIOUS for label, drop in pairs if drop >= 15],
        "blunders that are blunders": [drop >= 15 for label, drop in pairs if label == "blunder"],
        "labels on moves that lose under half an inaccuracy": [drop < 2.5 for label, drop in pairs if label],
    }


def engine_seconds(work: Callable[[], list[Any]]) -> tuple[float, list[Any]]:
    (engine,) = psutil.Process().children()
    start, marks = sum(engine.cpu_times()[:2]), work()
    return sum(engine.cpu_times()[:2]) - start, marks


def main(args: Any) -> None:
    games = random.Random(0).sample(list(elometer.read_games(args.files, elometer.Log())), args.games)
    known = json.loads(args.keep.read_text()) if args.keep.exists() else {}
    pairs, seconds = list[tuple[str | None, float]](), [0.0, 0.0]
    with Engine(required_engine(None)) as engine:
        for number, game in enumerate(games):
            if (key := " ".join(game.moves)) not in known:
                known[key] = every_position(engine, game, REFERENCE_DEPTH)
                args.keep.write_text(json.dumps(known))
            if not args.reference_only:
                spent, marks = engine_seconds(lambda: ours(engine, game, LABEL_DEPTH))  # noqa: B023
                pairs += zip(marks, known[key], strict=True)
                if number < args.timed:
                    seconds[0] += spent
                    seconds[1] += engine_seconds(lambda: every_position(engine, game, PLAIN_DEPTH))[0]  # noqa: B023
    for name, hits in shares(pairs).items() if pairs else ():
        print(f"{name}: {sum(hits)} of {len(hits)}, {sum(hits) / len(hits):.1%}")
    if seconds[1]:
        print(f"engine time, over that of every position at depth {PLAIN_DEPTH}: {seconds[0] / seconds[1]:.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--games", type=int, default=40)
    parser.add_argument("--timed", type=int, default=16, help="how many of them to time")
    parser.add_argument("--keep", type=Path, required=True, help="a file for the deep searches, which are made once")
    parser.add_argument("--reference-only", action="store_true", help="only fill that file")
    main(parser.parse_args())
