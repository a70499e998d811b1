"""Our reader against python-chess's `read_game`, in CPU time on one core: python benchmarks/reading.py GAMES...

Give files with clocks and without, plain or packed. Each is cut to its first `--games` games. Our first reading
includes loading the compiled replay. Both readers must give the same moves.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import chess.pgn

from elometer.games.reader import Log, read
from elometer.io.decoding import decode_lines
from elometer.io.sources import Source, streams
from elometer.players.collection import Collection
from elometer.players.request import GamesRequest

Result = TypeVar("Result")


def copy_first(games: int, path: Path, copy: Path) -> None:
    with copy.open("w", encoding="utf-8") as out:
        for _, chunks in streams(Source(str(path), path)):
            for _, line in decode_lines(chunks):
                games -= line.startswith("[Event ")
                if games < 0:
                    return
                print(line, file=out)


def timed(work: Callable[[], Result]) -> tuple[float, Result]:
    start = time.process_time()
    result = work()
    return time.process_time() - start, result


def theirs(path: Path) -> tuple[float, set[int]]:
    """Only `read_game` is timed, not the listing of its moves."""
    total, seen = 0.0, set[int]()
    with path.open(encoding="utf-8") as file:
        while True:
            seconds, game = timed(lambda: chess.pgn.read_game(file))
            total += seconds
            if game is None:
                return total, seen
            if not game.errors and game.headers.variant() is chess.Board:
                seen.add(hash(tuple(move.uci() for move in game.mainline_moves())))


def compare(name: str, path: Path) -> None:
    sources = [Source(name, path)]
    reading, ours = timed(lambda: [hash(game.moves) for game in read(sources, Log())])
    roster, _ = timed(lambda: Collection(GamesRequest(), sources, (), Log()).roster)
    baseline, expected = theirs(path)
    if set(ours) != expected:
        raise SystemExit(f"{name}: the readers differ on {len(set(ours) ^ expected)} games")
    print(
        f"{name}: {len(ours):,} games, the same moves; {baseline / reading:.1f} times as fast as read_game; "
        f"with the roster, {(reading + roster) / baseline:.2f} of its time"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--games", type=int, default=20_000)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for given in args.files:
            copy_first(args.games, given, Path(folder, "games.pgn"))
            compare(given.name, Path(folder, "games.pgn"))
