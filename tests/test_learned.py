"""The compiled chess, against python-chess and against positions worked by hand."""

import random

import chess
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from elometer import Scale
from elometer.games.model import Side, TimeControl
from elometer.strength import fitted
from elometer.strength.learned import candidates, positions
from elometer.strength.learned.inputs import TRAIT, inputs_of


def side_of(board, white, clocks=None):
    moves = tuple(board.uci(move) for move in board.move_stack)
    return Side(white, moves, clocks, TimeControl(600), Scale.LICHESS_RAPID, board.root().fen(), board.chess960)


@given(st.integers(), st.booleans(), st.booleans())
def test_replay_and_legal_moves_agree_with_python_chess(seed, white, chess960):
    dice = random.Random(seed)
    board = chess.Board.from_chess960_pos(dice.randrange(960)) if chess960 else chess.Board()
    expected = []
    while len(board.move_stack) < 130 and (legal := list(board.legal_moves)):
        special = [move for move in legal if board.is_castling(move) or board.is_en_passant(move)]
        move = dice.choice(special if special and dice.random() < 0.5 else legal)
        if board.turn == white:
            seen = board if white else board.mirror()
            count = sum(m.promotion not in (chess.ROOK, chess.BISHOP) or m == move for m in legal)
            expected.append((positions.start_of(seen)[:8].tolist(), count, board.gives_check(move)))
        board.push(move)
    rows = positions.positions_of(side_of(board, white))
    found = candidates.describe(rows)
    boards, counts, checks = map(list, zip(*expected, strict=True))
    assert rows[:, :8].tolist() == boards
    assert found.traits[found.played, candidates.MOVE["check"]].tolist() == checks
    assert chess960 or np.diff(found.offsets).tolist() == counts


@pytest.mark.parametrize(
    ("fen", "san", "traits"),
    [
        ("4k3/8/4p3/3p4/8/8/8/3QK3 w - - 0 1", "Qxd5", {"takes_pawn": 1, "exchange": -8, "shortfall": 8}),
        ("3rk3/8/8/3n4/8/8/3R4/3RK3 w - - 0 1", "Rxd5", {"exchange": 3, "keeps_most": 1}),
        ("3rk3/3r4/8/3n4/8/8/3R4/3RK3 w - - 0 1", "Rxd5", {"exchange": -2}),
        ("r5k1/8/8/8/8/8/5PPP/6K1 b - - 0 1", "Ra1", {"mate": 1, "can_mate": 1}),
        ("r5k1/8/8/8/8/8/1P3PPP/6K1 w - - 0 1", "b3", {"allows_mate": 1}),
        ("4k3/8/8/4p3/3N4/8/7P/4K3 w - - 0 1", "h3", {"hanging": 3, "left_hanging": 3, "passer": 1}),
        ("8/Q1Q1Q3/1Q3Q2/3Q4/Q3Q3/2Q5/6pp/K5nk w - - 0 1", "Kb1", {"own_queens": 9}),
    ],
)
def test_traits_of_a_move(fen, san, traits):
    board = chess.Board(fen)
    board.push_san(san)
    (row,) = inputs_of(side_of(board, not board.turn), fitted.weights("policy")).traits
    assert {name: row[TRAIT[name]] for name in traits} == traits


@given(st.lists(st.none() | st.floats(0, 1e7), min_size=12, max_size=12))
def test_any_clocks_give_finite_inputs(clocks):
    board = chess.Board()
    for san in ["Nf3", "Nf6", "Ng1", "Ng8"] * 3:
        board.push_san(san)
    assert np.isfinite(inputs_of(side_of(board, True, tuple(clocks)), fitted.weights("policy")).clock).all()
