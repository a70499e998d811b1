"""The compiled model: against python-chess, positions worked by hand, a plain version, and pinned figures."""

import pickle
import random
import shutil
import zlib
from dataclasses import replace

import chess
import numpy as np
import plain_model
import pytest
from conftest import EXAMPLE
from hypothesis import given
from hypothesis import strategies as st

from elometer import InputError, Scale, estimate, read_games
from elometer.engine.losses import MoveLoss
from elometer.games.model import Side, TimeControl
from elometer.strength import fitted
from elometer.strength.engines import Factors
from elometer.strength.evidence import JudgedSide, ModelOutput, gather
from elometer.strength.model import book, candidates, network, policy, positions
from elometer.strength.model.inference import Model
from elometer.strength.model.inputs import TRAIT, inputs_of_each

READER = Model.shipped()
SIDES = [game.side(white) for game in read_games(EXAMPLE) for white in (True, False)]


def inputs_of(side):
    return inputs_of_each([side], READER.policy, READER.book)[0]


def read(side, losses=None):
    return READER.read_each([side], [losses], Factors())[0]


def side_of(board, white, clocks=None):
    moves = tuple(move.uci() for move in board.move_stack)
    return Side(white, moves, clocks, TimeControl(600), Scale.LICHESS_RAPID, board.root().fen(), board.chess960)


def random_game(seed, chess960):
    dice = random.Random(seed)
    board = chess.Board.from_chess960_pos(dice.randrange(960)) if chess960 else chess.Board()
    while len(board.move_stack) < 130 and (legal := sorted(board.legal_moves, key=str)):
        special = [move for move in legal if board.is_castling(move) or board.is_en_passant(move)]
        board.push(dice.choice(special if special and dice.random() < 0.5 else legal))
    return board


def made_up_losses(side):
    return [MoveLoss(ply, "a", "ab"[ply % 3 > 0], 9 * ply, None, ply**2 % 310) for ply in side.plies]


@given(st.integers(), st.booleans(), st.booleans())
def test_replay_and_legal_moves_agree_with_python_chess(seed, white, chess960):
    game = random_game(seed, chess960)
    board, expected = game.root(), []
    for move in game.move_stack:
        legal = board.legal_moves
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


def test_every_trait_of_every_move_is_what_the_weights_were_fitted_on():
    games = (random_game(seed, chess960=seed % 2 == 1) for seed in range(40))
    checksum = 0
    for side in SIDES + [side_of(game, white) for game in games for white in (True, False)]:
        for array in candidates.describe(positions.positions_of(side)):
            checksum = zlib.crc32(array.astype("<i4").tobytes(), checksum)
    assert checksum == 2088139235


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
        ("rn1qkb1r/ppp1pppp/5n2/8/2BPp3/7b/PPP2PPP/RNBQK2R w KQkq - 0 5", "gxh3", {"choices": 40}),
    ],
)
def test_traits_of_a_move(fen, san, traits):
    board = chess.Board(fen)
    board.push_san(san)
    (row,) = inputs_of(side_of(board, not board.turn)).moves.traits
    assert {name: row[TRAIT[name]] for name in traits} == traits


@given(st.lists(st.none() | st.floats(0, 1e7), min_size=12, max_size=12))
def test_any_clocks_give_finite_inputs(clocks):
    board = chess.Board()
    for san in ["Nf3", "Nf6", "Ng1", "Ng8"] * 3:
        board.push_san(san)
    assert np.isfinite(inputs_of(side_of(board, True, tuple(clocks))).clock).all()


@pytest.mark.parametrize("plies", [2, 5, 30, None])
def test_the_compiled_networks_agree_with_the_plain_ones(plies):
    stored = fitted.weights("networks")
    members = [{key[2:]: stored[key] for key in stored if key[0] == member} for member in "012"]
    for whole_side in SIDES[:6]:
        side = replace(whole_side, moves=whole_side.moves[:plies])
        moves = candidates.describe(positions.positions_of(side))
        plain = np.array(list(plain_model.judge(fitted.weights("policy"), moves, 0.7)))
        assert policy.judge(READER.policy, moves, 0.7) == pytest.approx(plain, abs=5e-5)
        inputs = inputs_of(side)
        plain = np.mean([plain_model.read(member, inputs) for member in members], axis=0)
        assert np.concatenate(network.read(READER.networks, inputs), axis=None) == pytest.approx(plain, abs=5e-5)


def test_the_book_knows_who_plays_which_first_move():
    def first(san):
        board = chess.Board()
        board.push_san(san)
        _, popularity, _, level = inputs_of(side_of(board, True)).book[0, :4]
        return popularity, level

    assert first("e4")[0] > first("c4")[0] > first("Nh3")[0] > 0
    assert first("c4")[1] > first("e4")[1] > first("a4")[1]


def test_the_book_knows_a_position_by_any_order_of_moves_and_nothing_of_a_strange_one():
    def keys(line):
        board = chess.Board()
        for san in line.split():
            board.push_san(san)
        return book.keys_of(positions.positions_of(side_of(board, True)))[-1:]

    assert (keys("d4 Nf6 c4 e6 Nc3") == keys("c4 e6 d4 Nf6 Nc3")).all()
    assert book.look_up(keys("d4 Nf6 c4 e6 Nc3"), *READER.book).all()
    assert not book.look_up(keys("a4 h5 Ra3 Rh6 Rh3 Ra6 f4 b5 Kf2 g5 Kg3"), *READER.book).any()


@pytest.mark.parametrize(("file", "name"), [("policy", "tokens.weight"), ("networks", "1/squares.weight")])
def test_weights_of_another_shape_are_refused(file, name, tmp_path, monkeypatch):
    shutil.copytree(fitted.SHIPPED, tmp_path, dirs_exist_ok=True)
    weights = fitted.weights(file)
    np.savez(tmp_path / f"{file}.npz", format=fitted.FORMAT, **{**weights, name: weights[name][:9]})
    monkeypatch.setenv(fitted.VARIABLE, str(tmp_path))
    with pytest.raises(InputError, match=r"do not fit .* is \(9, 128\)"):
        Model.shipped()


def test_verdicts_are_pinned():
    verdicts = [read(side, made_up_losses(side)) for side in SIDES]
    times, chances = np.sum([own.habits for own in verdicts], axis=0).T.tolist()
    assert times == [14, 3, 500, 5, 119, 31, 20, 6, 29, 12, 53, 31, 0]
    assert chances == [1459, 137, 1619, 320, 400, 400, 160, 40, 340, 340, 251, 360, 40]
    for name, means in {
        "levels": [-1.789, -1.792, -1.63, -1.811, -1.66],
        "precisions": [6.052, 2.748, 1.837, 2.352, 6.052],
        "marks": [-0.336, -0.078, 0.017, 0.007, -0.009, 0.135, 0.01, 0.339, -0.13, 0.851, 0.601, 0.613, 0.0],
    }.items():
        assert np.mean([getattr(own, name)[:13] for own in verdicts], axis=0) == pytest.approx(means, abs=2e-3)


def test_an_estimate_is_pinned():
    (player,) = estimate(EXAMPLE, method="instant").players
    assert (player.rating, player.low, player.high) == (1180, 940, 1450)
    assert list(player.equivalents.values()) == [1320, 1370, 1570, 1660, 850, 920, 1180, 1540, 1230]
    assert [game.rating for game in player.per_game[:8]] == [1480, 1200, 1050, 1420, 990, 1120, 1100, 1120]


def test_a_verdict_does_not_depend_on_the_sides_before_it():
    forwards, backwards = ([read(side) for side in SIDES[::step]] for step in (1, -1))
    assert forwards == backwards[::-1] and len(set(forwards)) == len(SIDES)


def test_a_packed_verdict_keeps_its_values_and_their_order_through_pickling():
    values = ((-0.1, 0.2, 0.3, 0.4, 0.5), (1.1, 2.2, 3.3, 4.4, 5.5), (70, 12, 0, 58, 70), ((3, 70), (0, 0)), (0.375,))
    record = JudgedSide("a", 1, 2, True, None, gather(SIDES[0], None, ModelOutput(*values)))
    copy = pickle.loads(pickle.dumps(record))
    own = copy.evidence.verdict
    assert copy == record and (own.levels, own.precisions, own.moves, own.habits, own.marks) == values
    assert ModelOutput((-0.2, 9, 9, 9, 9), *values[1:]) < own < ModelOutput((0.1, 0, 0, 0, 0), *values[1:])


def test_sides_read_together_get_the_verdicts_that_they_get_alone():
    losses = [made_up_losses(side) if side.white else None for side in SIDES]
    alone = [read(side, own) for side, own in zip(SIDES, losses, strict=True)]
    assert READER.read_each(SIDES, losses, Factors()) == alone
