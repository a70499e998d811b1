"""Whether a plan describes the player: odd games against even ones, on accounts that the peers were not fitted on."""

import argparse
import pickle
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from statistics import fmean

import chess

from elometer.engine.labels import LABEL_DEPTH
from elometer.engine.searches import LABELS
from elometer.errors import EngineError
from elometer.play.insights.judged_games import JudgedGame, judged, reviewed
from elometer.play.insights.plan import training_plan
from elometer.play.pipeline import Pipeline, Task, open_pipeline, searches_alone
from elometer.play.requests import SearchRequest
from elometer.players.player_games import PlayerGame
from elometer.strength.results import Estimate
from training import peers

GAMES, AMATEUR = peers.LONG_HISTORY, 0.5  # the latter is a level
PLANTED = 10  # one game in so many
TRAP = "e4 e5 Nf3 Nc6 Bc4 Nd4 Nxe5 Qg5 Nxf7 Qxg2 Rf1 Qxe4+ Be2 Nf3#"


def histories(paths: Sequence[str]) -> list[list[JudgedGame]]:
    """Of each account its last games in the files, and of each name one pool."""
    held = {
        name: sides[-GAMES:] for name, sides in peers.accounts(paths).items() if peers.is_held_out(name, len(sides))
    }
    chosen = list(
        {
            name.partition(" ")[2]: sides for name, sides in held.items() if fmean(s.level for s in sides) < AMATEUR
        }.values()
    )
    games = peers.games_at(paths, {side.place for sides in chosen for side in sides})
    return [peers.history(sides, games) for sides in random.Random(0).sample(chosen, len(chosen))]


def review_all(games: Sequence[JudgedGame], pipeline: Pipeline, depth: int) -> Iterator[JudgedGame]:
    for game, moves in pipeline.run(games, lambda g: Task(g.game.side(g.white), depth, LABELS), searches_alone, depth):
        if isinstance(moves, EngineError):
            raise moves
        yield reviewed(game, moves)


def top_three(games: Sequence[JudgedGame]) -> set[str]:
    estimate = Estimate("", "best", games[0].game.pool, round(fmean(game.rating or 0 for game in games)))
    return {item.cause for item in training_plan(games, estimate).items}


def planted(game: JudgedGame, cause: str) -> JudgedGame:
    """Lost to the trap, or resigned after the last of the first ten moves that leaves it level."""
    if cause == "opening":
        board = chess.Board()
        moves, white = tuple(board.push_san(move).uci() for move in TRAP.split()), True
    else:
        scores = game.analysis.scores[:21] if game.analysis else ()
        moves, white = (
            game.game.moves[: max([2, *(ply for ply, s in enumerate(scores) if abs(s.cp) < 100)])],
            game.white,
        )
    lost = replace(game.game, moves=moves, clocks=None, tags={"termination": "Normal"})
    return judged(PlayerGame(lost, white, 0, game.rating, None, 0, False), game.number, None)


def main(args: argparse.Namespace) -> None:
    if not args.keep.exists():
        args.keep.write_bytes(pickle.dumps(histories(args.files)))
    halves, found = list[tuple[set[str], set[str]]](), Counter[str]()
    with open_pipeline(SearchRequest(jobs=args.jobs), print) as pipeline:
        pipeline.start_engine()
        for history in pickle.loads(args.keep.read_bytes())[: args.players]:
            games = list(review_all(history, pipeline, args.depth))
            halves.append((top_three(games[::2]), top_three(games[1::2])))
            print(games[0].game.pool.value, games[-1].rating, *map(sorted, halves[-1]), flush=True)
            for cause in ("resigned-early", "opening"):
                faults = review_all([planted(game, cause) for game in games[-100::PLANTED]], pipeline, args.depth)
                by_number = {game.number: game for game in faults}
                found[cause] += cause in top_three([by_number.get(game.number, game) for game in games[-100:]])
    shared = [len(odd & even) for odd, even in halves]
    between = fmean(
        len(first[0] & second[1]) for pair in combinations(halves, 2) for first, second in (pair, pair[::-1])
    )
    print(f"two or more shared by the halves: {sum(count >= 2 for count in shared)} of {len(shared)} players")
    print(f"causes shared on average: {fmean(shared):.2f} by a player's halves, {between:.2f} by two players")
    print(f"planted in one game of {PLANTED}, and in the top three: {dict(found)} of {len(shared)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+")
    parser.add_argument("--keep", type=Path, required=True, help="a file for the chosen games, which are read once")
    parser.add_argument("--players", type=int, default=10)
    parser.add_argument("--depth", type=int, default=LABEL_DEPTH)
    parser.add_argument("--jobs", type=int)
    main(parser.parse_args())
