"""`analyze --pgn` keeps what the user wrote."""

import io

import chess.pgn
import pytest
from conftest import BLUNDER, pgn
from hypothesis import given
from hypothesis import strategies as st

from elometer.games.model import Game
from elometer.games.pgn.commentary import game_tree, split_commented
from elometer.games.pgn.grammar import split_games
from elometer.games.validation import validate
from elometer.io.decoding import decode_lines


def rewritten(text, split=split_commented):
    pairs = [(validate(raw, "a.pgn", 1, lambda _: None), raw) for raw in split(decode_lines([text.encode()]))]
    trees = [game_tree(game, raw) for game, raw in pairs if isinstance(game, Game)]
    return [tree.accept(chess.pgn.StringExporter(headers=False, columns=None)) for tree in trees]


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("{Intro} 1. e4 {a} {b} e5 $14 *", "{ Intro } 1. e4 { a } { b } 1... e5 $14 *"),
        ("1. e4!? f5?? 2. Qh5+! +- g6 → *", "1. e4 $5 f5 $4 2. Qh5+ $1 $18 g6 { → } *"),
        ("1. e4 {two\nlines} e5 ; to the end\n2. Nf3 *", "1. e4 { two lines } 1... e5 { to the end } 2. Nf3 *"),
        ("1. e4 e5 1-0 {on time}", "1. e4 e5 { on time } 1-0"),
        (
            "1. e4 ({Or} 1. d4! d5 {solid} (1... Nf6 2. c4) 2. c4) (1. c4) {then} e5 *",
            "1. e4 { then } ( { Or } 1. d4 $1 d5 { solid } ( 1... Nf6 2. c4 ) 2. c4 ) ( 1. c4 ) 1... e5 *",
        ),
        ("1. e4 (1. d4 -- 2. e4) e5 *", "1. e4 ( 1. d4 -- 2. e4 ) 1... e5 *"),
        ("1. e4 (1. d4 d5 2. Ke3 (2. c4) e6) e5 *", "1. e4 ( 1. d4 d5 { 2. Ke3 (2. c4) e6 } ) 1... e5 *"),
        ("(a try) 1. e4 (best, by test) e5 *", "{ (a try) } 1. e4 { (best, by test) } 1... e5 *"),
        ("1. e4 e5 2. Sf3 (2. Lc4 Sf6) Sc6 *", "1. e4 e5 2. Nf3 ( 2. Bc4 Nf6 ) 2... Nc6 *"),
        ("1. e4 e5 2. Cf3 (2. Re2) Cc6 *", "1. e4 e5 2. Nf3 ( 2. Ke2 ) 2... Nc6 *"),
        ("1. e4 e5 (1... c5 2. Nf3", "1. e4 e5 ( 1... c5 2. Nf3 ) *"),
    ],
)
def test_commentary_is_kept(written, expected):
    assert rewritten(pgn(written) + pgn("1. d4 {next} *")) == [expected, "1. d4 { next } *"]


def test_the_deepest_nesting_is_written():
    [text] = rewritten(pgn("1. e4 " + "(1. d4 " * 1000 + ")" * 1000 + " *"))
    assert text.count("d4") == 1000


PIECES = '1.|2.|1...|e4|e5|d4|Nf3|Ke7|--|(|(|)|)|{|}|{a}|;|$1|$|!?|+|word|[x]|[|1-0|*|\n|[Event "a"]'


@given(st.lists(st.sampled_from(PIECES.split("|")), max_size=25))
def test_any_text_gives_the_same_games_and_sound_pgn(pieces):
    text = pgn("1. e4 " + " ".join(pieces))
    plain, commented = (list(split(decode_lines([text.encode()]))) for split in (split_games, split_commented))
    assert [(raw.tags, raw.moves) for raw in plain] == [(raw.tags, raw.moves) for raw in commented]
    assert not any(chess.pgn.read_game(io.StringIO(game)).errors for game in rewritten(text))


def test_the_analysis_is_added_to_the_users_notes_once(cli, write, tmp_path):
    moves = BLUNDER.replace("Qxc6", "Qxc6!? {Brave [%eval 9.0] [%clk 0:01:02]} (6. d3 {calm} d6)")
    first, second = tmp_path / "first.pgn", tmp_path / "second.pgn"
    assert cli("analyze", write(pgn(moves, Annotator="Coach")), "--pgn", first, "--depth", 4).status == 0
    game = chess.pgn.read_game(io.StringIO(first.read_text()))
    move = list(game.mainline())[10]
    assert not game.errors and game.headers["Annotator"].startswith("Coach; elometer")
    assert move.nags == {5} and move.clock() == 62 and move.eval().white().score() < -300
    assert "Brave" in move.comments[0] and "Blunder." in move.comments[1]
    assert move.parent.variations[1].comments == ["calm"]
    assert cli("analyze", first, "--pgn", second, "--depth", 4).status == 0
    assert second.read_text() == first.read_text()
