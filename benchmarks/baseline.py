"""The script that people write today: python benchmarks/baseline.py GAMES.pgn ENGINE DEPTH [PLAYER]

python-chess's reader and `SimpleEngine`, one process, and two searches for each of the player's moves: before it
and after it. It prints each named player's average centipawn loss as JSON. At depth 0 it only reads the file.
"""

import json
import sys
from collections.abc import Iterator
from statistics import fmean

import chess
import chess.engine
import chess.pgn

CAP = 1000  # as Lichess caps a score


def games(path: str) -> Iterator[chess.pgn.Game]:
    with open(path, encoding="utf-8") as file:
        while (game := chess.pgn.read_game(file)) is not None:
            yield game


def losses_by_player(path: str, program: str, depth: int, only: str | None = None) -> dict[str, list[int]]:
    losses: dict[str, list[int]] = {}
    with chess.engine.SimpleEngine.popen_uci(program) as engine:

        def score(board: chess.Board, side: chess.Color) -> int:
            found = engine.analyse(board, chess.engine.Limit(depth=depth))["score"]
            return max(-CAP, min(CAP, found.pov(side).score(mate_score=100_000)))

        for game in games(path):
            board = game.board()
            for move in game.mainline_moves():
                side = board.turn
                name = game.headers["White" if side else "Black"]
                before = score(board, side) if name != "?" and only in (None, name) else None
                board.push(move)
                if before is not None:
                    losses.setdefault(name, []).append(max(0, before - score(board, side)))
    return losses


if __name__ == "__main__":
    path, program, depth, *player = sys.argv[1:]
    if int(depth):
        found = losses_by_player(path, program, int(depth), *player)
        print(json.dumps({name: fmean(own) for name, own in found.items()}))
    else:
        print(sum(1 for _ in games(path)))
