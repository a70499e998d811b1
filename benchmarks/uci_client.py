"""Our UCI client against python-chess's, on the same searches: python benchmarks/uci_client.py GAMES.pgn"""

import sys
import time

import chess.engine

import elometer
from elometer.engine.losses import DEFAULT_DEPTH
from elometer.engine.pool import required_engine
from elometer.engine.uci import Engine

if __name__ == "__main__":
    games, path = list(elometer.read_games(sys.argv[1]))[:5], required_engine(None)
    with Engine(path) as ours, chess.engine.SimpleEngine.popen_uci(path) as theirs:
        start = time.process_time()
        for game in games:
            for ply in range(1, len(game.moves)):
                ours.search("startpos moves " + " ".join(game.moves[:ply]), DEFAULT_DEPTH)
        middle = time.process_time()
        for game in games:
            board = game.board()
            for move in game.moves[:-1]:
                board.push_uci(move)
                theirs.analyse(board, chess.engine.Limit(depth=DEFAULT_DEPTH))
        print(
            f"python-chess's client takes {(time.process_time() - middle) / (middle - start):.0f} times the CPU of ours"
        )
