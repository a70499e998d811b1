"""The short cuts of the reader give what its plain path gives."""

import random
import subprocess
import sys
import textwrap
from unittest import mock

import chess
import pytest
from conftest import EXAMPLE, SHARED, needs_shared
from hypothesis import given, settings
from hypothesis import strategies as st

from elometer.games.pgn import compiled_replay, grammar, notation, regular
from elometer.io.decoding import decode_lines
from elometer.io.sources import Source, streams


def split(data):
    return list(grammar.split_games(decode_lines([data])))


def split_plainly(data):
    with mock.patch.object(grammar.Parser, "_read_regular", return_value=False):
        return split(data)


def replay_plainly(written):
    try:
        return notation.replay(chess.Board(), written)
    except notation.MoveError:
        return None


def random_game(dice, plies=120):
    """Rich in the moves with special rules."""
    board, written = chess.Board(), []
    while len(written) < plies and (moves := list(board.legal_moves)):
        rare = [move for move in moves if board.is_castling(move) or board.is_en_passant(move) or move.promotion]
        written.append(board.san_and_push(dice.choice(rare if rare and dice.random() < 0.5 else moves)))
    return written


def export(dice):
    """A game as one of the sites or programs would write it."""
    comment = dice.choice(
        [
            "",
            "{[%clk 0:0N:1N.N]}",
            "{[%clk 1:0N]} {[%clk 2:00]}",
            "{ [%eval N] [%clk N:00:0N] }",
            "{[%clk 1:00]} {Good.} {x}",
        ]
    )
    dot, renumber, words = dice.choice([".", ". "]), dice.random() < 0.5, []
    for ply, san in enumerate(random_game(dice, dice.randrange(1, 30))):
        number = f"{ply // 2 + 1}{'..' * (ply % 2)}{dot}" if renumber or ply % 2 == 0 else ""
        words += [number + san + dice.choice(["", "", "?!", " $2"]), comment.replace("N", str(dice.randrange(10)))]
    text = " ".join([*filter(None, words), dice.choice(regular.ENDINGS)])
    text = textwrap.fill(text, dice.choice([30, 80, 9999]), break_on_hyphens=False)
    return f'[Event "x"]\n[White "Ånn {dice.random()}"]\n[Black " Bo"]\n\n{text}\n\n'


FLAWS = [*'{}()[]"\\\n \t;%$*.-+=<&0', "\n\n", "\n \n", "1.", " 1-0 ", "e.p.", " Q", "\n1. d4", '\n[White "Cy"]\n', ""]


@given(st.integers())
def test_exports_take_the_short_cut(seed):
    data = export(random.Random(seed)).encode()
    with mock.patch.object(grammar.Parser, "_in_game", side_effect=AssertionError):
        (game,) = split(data)
    assert [game] == split_plainly(data)
    assert compiled_replay.replay(game.moves) == replay_plainly(game.moves) is not None


@given(st.integers())
def test_flawed_exports_are_split_as_without_the_short_cut(seed):
    dice = random.Random(seed)
    whole = export(dice) + export(dice)
    for _ in range(15):
        text = whole
        for _ in range(dice.randint(1, 3)):
            at = dice.randrange(len(text))
            text = text[:at] + dice.choice(FLAWS) + text[at + dice.choice([0, 0, 1, 4]) :]
        assert split(text.encode()) == split_plainly(text.encode()), text


@settings(max_examples=30)
@given(st.integers())
def test_compiled_replay_accepts_just_what_python_chess_accepts(seed):
    dice = random.Random(seed)
    written = [san.rstrip("+#") for san in random_game(dice, dice.randrange(200))]
    board = chess.Board()
    played = [board.push_san(san).uci() for san in written]
    assert compiled_replay.replay(written) == played
    pieces = ["", *"NBRQK", "Nb", "R1", "Qa8", *(f"{file}x" for file in chess.FILE_NAMES)]
    tries = [piece + square for piece in pieces for square in chess.SQUARE_NAMES]
    for san in ["O-O", "O-O-O", *tries, *(f"{san}=N" for san in tries if san[-1] in "178")]:
        try:
            expected = [*played, board.parse_san(san).uci()]
        except ValueError:
            expected = None
        found = compiled_replay.replay([*written, san])
        assert found == expected or (found is None and san[:2] == f"{san[2]}x"), san  # exe4 is left to python-chess


@pytest.mark.parametrize(
    "moves",
    [
        "e4 e5 Nf3 Nf6 Bc4 Bc5 Ke2 Ke7 Ke1 Ke8 O-O",  # the king has moved
        "e4 e5 Nf3 Nf6 Bc4 Bc5 Rg1 a6 Rh1 a5 O-O",  # the rook has
        "g4 b6 Nh3 a6 e3 a5 Be2 Bb7 a3 Bxh1 O-O",  # it is taken
        "e4 b6 g3 Ba6 Bg2 e6 Nf3 Nf6 O-O",  # through check
        "e4 e5 Nf3 Nf6 Bc4 d6 d4 c6 a4 Qa5 O-O",  # out of check
        "e4 a6 e5 d5 a3 a5 exd6",  # en passant, a move late
        "e4 e5 d4 Qe7 dxe5 a6 Ke2 a5 Ke3 a4 Kf4 a3 e6 Qxe6 e5 Qd6 b3 f5 exf6",  # and with a pinned pawn
    ],
)
def test_compiled_replay_knows_the_rules_that_depend_on_the_past(moves):
    *before, _ = written = moves.split()
    assert compiled_replay.replay(before) == replay_plainly(before) is not None
    assert compiled_replay.replay(written) is replay_plainly(written) is None


@needs_shared
def test_real_files_are_read_as_without_the_short_cuts():
    paths = [*(SHARED / "pgn-cases").glob("*.pgn"), *(SHARED / "games" / "samples").glob("*.pgn*")]
    accepted = 0
    for path in paths:
        data = b"".join(chunk for _, chunks in streams(Source("", path)) for chunk in chunks)[:100_000]
        games = split(data)
        assert games == split_plainly(data), path
        for game in games:
            if (moves := compiled_replay.replay(game.moves)) is not None:
                assert moves == replay_plainly(game.moves), path
                accepted += 1
    assert accepted > 300


@pytest.mark.parametrize(("copies", "loaded"), [(1, False), (30, True)])
def test_only_many_games_pay_for_compiled_code(write, copies, loaded):
    script = "import sys, elometer as e; list(e.read_games(sys.argv[1], e.Log())); print('llvmlite' in sys.modules)"
    call = [sys.executable, "-c", script, write(EXAMPLE.read_bytes() * copies)]
    assert subprocess.run(call, capture_output=True, text=True, check=True).stdout == f"{loaded}\n"
