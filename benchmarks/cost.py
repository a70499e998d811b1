"""CPU time for one side of a game, by method and depth: python benchmarks/cost.py GAMES.pgn PLAYER

Needs a Unix, where the time of finished child processes is counted.
"""

import os
import sys

import elometer


def cpu_seconds(method: str, depth: int | None) -> float:
    before = sum(os.times()[:4])
    found = elometer.estimate(sys.argv[1], player=sys.argv[2], method=method, depth=depth, jobs=1, cache=False)
    (player,) = found.players
    return (sum(os.times()[:4]) - before) / player.games


if __name__ == "__main__":
    cpu_seconds("instant", None)  # loads the compiled code
    default = cpu_seconds("best", None)
    print(f"default: {default:.3f} CPU s a side")
    for method, depth in (("instant", None), *(("acpl", depth) for depth in (2, 4, 6, 7, 8, 10))):
        print(f"{method}, depth {depth}: {cpu_seconds(method, depth) / default:.2f} times the default")
