"""The compiled model: against python-chess, positions worked by hand, the reference, and pinned figures."""

import random
import shutil
import zlib
from dataclasses import replace

import chess
import numpy as np
import pytest
from conftest import EXAMPLE
from hypothesis import given
from hypothesis import strategies as st

from elometer import InputError, Scale, read_games
from elometer.engine.losses import MoveLoss
from elometer.games.model import Side, TimeControl
from elometer.native import functions, keeping, lanes
from elometer.strength import fitted
from elometer.strength.calibration import marks_of
from elometer.strength.engines import Factors
from elometer.strength.evidence import gather
from elometer.strength.explanations import habit_counts
from elometer.strength.model import book, candidates, inputs, layers, policy, positions, reference
from elometer.strength.model.inference import Model
from elometer.strength.model.inputs import POLICY_PACE, TRAIT

MODEL = Model.shipped()
POLICY = MODEL.layers[0]
SIDES = [game.side(white) for game in read_games(EXAMPLE) for white in (True, False)]


def inputs_of(side):
    faced, starts = positions.positions_of([side])
    legal = candidates.describe(faced)
    return inputs.inputs_of([side], faced, starts, inputs.moves_of(legal, POLICY.judge(legal, POLICY_PACE)), MODEL.book)


def positions_of(side):
    return positions.positions_of([side])[0]


def read(side, losses=None):
    return MODEL.read_each([side], [losses], Factors())[0]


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
    rows = positions_of(side_of(board, white))
    found = candidates.describe(rows)
    boards, counts, checks = map(list, zip(*expected, strict=True))
    assert rows[:, :8].tolist() == boards
    assert found.traits[found.played, TRAIT["check"]].tolist() == checks
    assert chess960 or np.diff(found.offsets).tolist() == counts


def test_every_trait_of_every_move_is_what_the_weights_were_fitted_on():
    games = (random_game(seed, chess960=seed % 2 == 1) for seed in range(40))
    checksum = 0
    for side in SIDES + [side_of(game, white) for game in games for white in (True, False)]:
        for array in candidates.describe(positions_of(side)):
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
def test_the_model_agrees_with_the_reference(plies):
    odd = [side_of(random_game(seed, chess960=seed == 1), True) for seed in range(3)]
    for whole_side in SIDES[:6] + odd:
        side = replace(whole_side, moves=whole_side.moves[:plies])
        moves = candidates.describe(positions_of(side))
        plain = np.array(list(reference.judge(MODEL.policy, moves, 0.7)))
        assert POLICY.judge(moves, 0.7) == pytest.approx(plain, abs=0.05)
        assert abs(POLICY.judge(moves, 0.7) - plain).mean() < 2e-3
        for losses in (None, made_up_losses(side)):
            fast, slow = read(side, losses), reference.read(MODEL, side, losses, Factors())
            assert (*fast.levels, *fast.precisions, fast.pace) == pytest.approx(
                (*slow.levels, *slow.precisions, slow.pace), abs=0.01, rel=5e-3
            )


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
        return book.keys_of(positions_of(side_of(board, True)))[-1:]

    assert (keys("d4 Nf6 c4 e6 Nc3") == keys("c4 e6 d4 Nf6 Nc3")).all()
    assert MODEL.book.look_up(keys("d4 Nf6 c4 e6 Nc3")).all()
    assert not MODEL.book.look_up(keys("a4 h5 Ra3 Rh6 Rh3 Ra6 f4 b5 Kf2 g5 Kg3")).any()


@pytest.mark.parametrize(("file", "name"), [("policy", "tokens.weight"), ("networks", "1/squares.weight")])
def test_weights_of_another_shape_are_refused(file, name, tmp_path, monkeypatch):
    shutil.copytree(fitted.SHIPPED, tmp_path, dirs_exist_ok=True)
    weights = fitted.weights(file)
    np.savez(tmp_path / f"{file}.npz", format=fitted.FORMAT, **{**weights, name: weights[name][:9]})
    monkeypatch.setenv(fitted.VARIABLE, str(tmp_path))
    with pytest.raises(InputError) as raised:
        Model.shipped()
    cause = raised.value.note.values["cause"]
    assert (cause.kind, cause.values["found"]) == ("strength.wrong-layer", (9, 128))


def test_the_outputs_are_pinned():
    outputs = [read(side, made_up_losses(side)) for side in SIDES]
    times, chances = habit_counts([gather(SIDES[0], None, output) for output in outputs]).sum(axis=0).T.tolist()
    assert times == [14, 3, 500, 5, 119, 31, 20, 6, 29, 12, 53, 31, 0]
    assert chances == [1459, 137, 1619, 320, 400, 400, 160, 40, 340, 340, 251, 360, 40]
    levels, precisions = np.mean([(output.levels, output.precisions) for output in outputs], axis=0)
    assert levels == pytest.approx([-1.789, -1.792, -1.63, -1.811, -1.66], abs=2e-3)
    assert precisions == pytest.approx([6.052, 2.748, 1.837, 2.352, 6.052], abs=2e-3)
    marks = [-0.336, -0.078, 0.017, 0.007, -0.009, 0.135, 0.01, 0.339, -0.13, 0.851, 0.601, 0.613, 0.0]
    assert marks_of(outputs)[0].mean(axis=0)[:13] == pytest.approx(marks, abs=2e-3)


def test_an_output_does_not_depend_on_the_sides_before_it():
    forwards, backwards = ([read(side) for side in SIDES[::step]] for step in (1, -1))
    assert forwards == backwards[::-1] and len(set(forwards)) == len(SIDES)


def test_sides_read_together_get_the_outputs_that_they_get_alone():
    losses = [made_up_losses(side) if side.white else None for side in SIDES]
    alone = [read(*pair) for pair in zip(SIDES, losses, strict=True)]
    assert MODEL.read_each(SIDES, losses, Factors()) == alone


@pytest.mark.parametrize("features", [(), ("avx2",)])
def test_an_older_processor_gets_the_same_bits(monkeypatch, tmp_path, features):
    usual, asked, has = list(map(read, SIDES)), [], lanes.has
    monkeypatch.setattr(lanes, "has", lambda feature: asked.append(feature) or (feature in features and has(feature)))
    monkeypatch.setattr(keeping, "_folders", lambda _: [tmp_path])
    for module, name in ((candidates, "_describe"), (policy, "_weigh"), (layers, "_apply")):
        plain = getattr(module, name).__wrapped__
        monkeypatch.setattr(module, name, functions.compiled(type(plain)(plain.__code__, plain.__globals__)))
    assert list(map(read, SIDES)) == usual and {"avx2", "avx512bw"} == set(asked)
