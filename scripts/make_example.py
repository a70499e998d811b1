"""Writes examples/rapid.pgn: games that the shipped policy plays against itself, with made-up clocks."""

import datetime
import sys

import chess
import chess.pgn
import numpy as np

from elometer.board.move_codes import UCI_OF
from elometer.games.model import Side
from elometer.scales.scale import Scale
from elometer.strength import fitted
from elometer.strength.model import candidates, positions, reference
from elometer.strength.model.traits import MOVE

LEVEL = 1  # an index of policy.LEVELS
GAMES = 20


def choose(board: chess.Board, dice: np.random.Generator) -> chess.Move:
    played = (
        *(move.uci() for move in board.move_stack),
        next(m for m in board.legal_moves if m.promotion in (None, 5)).uci(),
    )
    row = positions.positions_of([Side(board.turn, played, None, None, Scale.CHESSCOM_RAPID)])[0][-1:]
    described = candidates.describe(row)
    origins, targets = described.squares.T.astype(int) % 64
    queens, knights = described.traits[:, [MOVE["queens"], MOVE["underpromotes"]]].T.astype(int)
    legal = origins | targets << 6 | (chess.QUEEN * queens + chess.KNIGHT * knights) << 12
    rows = np.tile(row, (len(legal), 1))
    rows[:, positions.PLAYED] = legal
    liking = np.array(list(reference.judge(fitted.weights("policy"), candidates.describe(rows), 0.0)))[:, LEVEL]
    chance = np.exp(3 * liking / 0.55)  # sharpened, as a policy's samples play below the people that it imitates
    code = int(dice.choice(legal, p=chance / chance.sum()))
    return chess.Move.from_uci(UCI_OF[code if board.turn else code ^ (56 | 56 << 6)])


def play(number: int) -> chess.pgn.Game:
    dice, board, clocks = np.random.default_rng(number), chess.Board(), [600.0, 600.0]
    game = chess.pgn.Game({"Event": "Simulated game", "Site": "Chess.com"})
    game.headers["Date"] = f"{datetime.date(2026, 3, 1) + datetime.timedelta(number):%Y.%m.%d}"
    names = ["Example", f"Simulated{number + 1}"]
    game.headers.update(White=names[number % 2], Black=names[1 - number % 2], TimeControl="600")
    node: chess.pgn.GameNode = game
    while not board.is_game_over(claim_draw=True) and board.fullmove_number <= 60:
        move, own = choose(board, dice), clocks[board.turn]
        usual = own / 70 * min(1, board.fullmove_number / 10) * (0.5 if board.is_capture(move) else 1)
        clocks[board.turn] = round(own - min(own / 4, 0.5 + usual * dice.lognormal(0, 0.8)), 1)
        node = node.add_variation(move)
        node.set_clock(clocks[board.turn])
        board.push(move)
    game.headers["Result"] = board.result(claim_draw=True)
    return game


if __name__ == "__main__":
    for number in range(GAMES):
        sys.stdout.write(play(number).accept(chess.pgn.StringExporter()) + "\n\n")
