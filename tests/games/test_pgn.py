"""The grammar, the notations and the tags."""

import datetime
import json
import random

import chess
import chess.pgn
import pytest
from conftest import SHARED, needs_shared, pgn
from hypothesis import given
from hypothesis import strategies as st

from elometer import Log, read_games
from elometer.games import pools, tags
from elometer.games.model import Game, TimeControl
from elometer.games.pgn.grammar import split_games
from elometer.games.validation import validate
from elometer.io.decoding import decode_lines

CASES = SHARED / "pgn-cases"
OPENING = ("e2e4", "e7e5", "g1f3", "b8c6")


def parse(text):
    raws = split_games(decode_lines([text.encode()]))
    return [validate(raw, "a.pgn", index, lambda _: None) for index, raw in enumerate(raws, 1)]


@needs_shared
@pytest.mark.parametrize("path", sorted(CASES.glob("*.pgn")), ids=lambda path: path.stem)
def test_shared_case_is_read_as_expected(cli, path):
    expected = json.loads((CASES / "expected.json").read_text(encoding="utf-8"))[path.name]
    reply = cli("games", path, "--json")
    assert reply.status == int(expected["error"])
    if not expected["error"]:
        pairs = zip(reply.json["games"], expected["games"], strict=True)
        assert [{key: game[key] for key in wanted} for game, wanted in pairs] == expected["games"]
        assert [{"reason": skipped["reason"]} for skipped in reply.json["skipped"]] == expected["skipped"]


@pytest.mark.parametrize(
    "moves",
    [
        "1.e4 e5 2.Nf3 Nc6",
        "1) e4 e5 2) Nf3 Nc6 *",
        "1. e4, e5 2. Nf3, Nc6.",
        "e4 e5 Nf3 Nc6",
        "1. e4!? $1 e5 +- 2. nf3 (2. f4 (2. d4 1-0) exf4) 2. ... Nc6 N",
        "1. e2-e4 e7–e5 2. ♘g1-f3 ♞b8-c6",
        "1. e4 e5 2. Sf3 Sc6 White resigns 0-1",
        "1. e4 e5 2. Pf3 Pc6",
        "1. Pe4 Pe5 2. Nf3 Nc6",
        "1. e4 e5 2. Кf3 Кc6",
        '1. e4 {a\n\n[Event "quoted"]\nb} e5 ; 2. d4 {\n2. Nf3 Nc6',
        "**1. e4** e5 **2. Nf3** Nc6",
        "> 1. e4 e5\n> 2. Nf3 Nc6",
        "1. e4 e5 2. Nf3 Nc6\n\nGame 2: my best, with 12. Qh5",
        "1. e4 e5\nPage 2\n2. Nf3 Nc6",
        "1: e4 e5 2: Nf3 Nc6",
        "1. e4 e5 2. ♘ f3 ♞ c6 aufgegeben 1-0",
        "1.&nbsp;e4N&nbsp;e5 2. Nf3 Nc6",
        "1. e4 e5\nNow: 2. Nf3 Nc6",
        "1. e4 e5 2. Nf3 Nc6\n\n2. Second game\n\nU12 Championship",
        "1. e4 e5 2. Nf3 Nc6 1-0 {Better was\n1. d4 d5 2. c4}\nI prefer 1. d4 d5 2. c4.",
        "A short game.\n1. e4 e5 2. Nf3 Nc6",
    ],
)
def test_spellings_of_the_same_moves(moves):
    assert [game.moves for game in parse(pgn(moves))] == [OPENING]


@pytest.mark.parametrize("promotion", ["=Q", "Q", "(Q)", "/Q", "=q", " = Q", "♕", "=Q+!"])
def test_spellings_of_a_promotion(promotion):
    assert parse(pgn(f"1. a8{promotion} Kh6 *", FEN="8/P6k/8/8/8/8/8/K7 w - - 0 1"))[0].moves == ("a7a8q", "h7h6")


@pytest.mark.parametrize(
    ("moves", "reason", "cause"),
    [
        ("1. e4 e5\n2. Qd5 *", "illegal-move", "a.pgn:10: game 2: 2.Qd5 is illegal: no white queen can go to d5"),
        ("1. e4 d5 2. Bb5+ a6 *", "illegal-move", "2...a6 is illegal: the king would be in check"),
        ("1. e4 e5 2. O-O *", "illegal-move", "castling is not possible"),
        ("1. e4 e5 2. Nf9 Nc6 *", "illegal-move", "2.Nf9 cannot be read"),
        ("1. e4 e5 2. Nf3\nNz6\n*", "illegal-move", "2...Nz6 cannot be read"),
        ("1. e4 e5 2. Nf3\nNcc 3. Bc4\nd6 *", "illegal-move", "2...Ncc cannot be read"),
        ("1. f3 e5 2. g4 Qh4# 3. a3 *", "illegal-move", "already over"),
        ("1. e4 e5 2. Sf3 Sc6 3. Dd5 *", "illegal-move", "3.Dd5"),
        ("1. d4 d5 2. Nf3 Nf6 3. Nd2 *", "ambiguous-move", "Nbd2 or Nfd2"),
        ("1. e4 -- 2. d4 *", "null-move", "1...--"),
    ],
)
def test_bad_game_is_explained_and_costs_no_neighbour(moves, reason, cause):
    first, bad, last = parse(pgn() + pgn(moves) + pgn())
    assert (first.moves, bad.reason, last.moves) == (OPENING, reason, OPENING)
    assert cause in bad.message


@pytest.mark.parametrize("fault", ["{never closed", "(2. d4 never closed", "{cut [%cl"])
@pytest.mark.parametrize("following", ["1. e4 e5 2. Nf3 Nc6 *", "1. e4 {x} e5 2. Nf3 Nc6 *"])
def test_unclosed_bracket_is_reported_and_eats_no_game(write, fault, following):
    log = Log()
    games = list(read_games(write(pgn(f"1. e4 e5 {fault}") + pgn(following, White="Cy")), log))
    assert [game.moves for game in games] == [OPENING[:2], OPENING]
    (warning,) = log.warnings
    assert warning.values["place"].endswith("games.pgn:4") and warning.values["index"] == 1
    assert warning.values["cause"].kind == ("games.open-comment" if "{" in fault else "games.open-variation")


def test_file_cut_anywhere_keeps_its_whole_moves():
    text = pgn("1. e4 {[%clk 0:01:00]} e5 2. Nf3 Nc6 3. Bc4 Bc5 4. O-O Nge7 5. Bxf7+ (5. d3) Kxf7 1/2-1/2")
    whole = parse(text)[0].moves
    for end in range(len('[White "'), len(text)):
        (game,) = parse(text[:end]) or [parse(pgn(""))[0]]
        assert isinstance(game, Game), text[:end]
        assert game.moves == whole[: len(game.moves)]


def test_games_without_tags_or_results_are_told_apart():
    games = parse("1. e4 e5 2. Nf3 Nc6\n\n1. d4 d5\nI like 1. e4 best.\n1. e4 is my favourite")
    assert [game.moves for game in games] == [OPENING, ("d2d4", "d7d5")]


def test_a_title_that_names_an_opening_is_no_game():
    assert len(parse("Chapter 2 - 1.e4 e5 2.Nf3\n" + pgn() + "1. d4 d5\n\n" + pgn())) == 2


def test_a_bad_game_without_tags_is_reported():
    assert parse("1. e4 e5 2. Nf9 Nc6 1-0")[0].reason == parse("1. e5 e6 1-0")[0].reason == "illegal-move"


def test_a_gap_in_the_move_numbers_is_reported(write):
    with pytest.warns(UserWarning, match="move 5 follows move 2"):
        list(read_games(write(pgn("1. e4 e5 2. Nf3 Nc6 5. Bc4 Nf6"))))


def test_a_king_may_be_the_only_french_piece():
    assert parse(pgn("1. e4 e5 2. Re2 Re7"))[0].moves[2:] == ("e1e2", "e8e7")


def test_game_cut_inside_a_tag_does_not_join_the_next():
    cut, whole = parse('[FEN "8/8\n\n[Event "x"]\n' + pgn())
    assert (cut.reason, whole.moves) == ("bad-position", OPENING)


@pytest.mark.parametrize("text", ["1. e4 [ e5 2. Nf3 Nc6 *", "1. e4 e5 {a {b} 2. Nf3 Nc6 *"])
def test_stray_bracket_hides_no_move(text):
    assert parse(pgn(text))[0].moves == OPENING


def test_games_on_one_line_survive_an_unclosed_or_stray_comment():
    games = parse((pgn("1. e4 {never closed") + pgn("1. d4 {x} *")).replace("\n", " ") + "{not 1. a3} 1. c4 c5 1-0")
    assert [game.moves for game in games] == [("e2e4",), ("d2d4",), ("c2c4", "c7c5")]


def test_games_of_tags_alone_keep_their_own_tags():
    first, second = parse('[White "A"]\n[Black "B"]\n\n[Date "2020.01.02"]\n[White "C"]\n[Black "D"]\n')
    assert (first.date, second.date, second.white) == (None, datetime.date(2020, 1, 2), "C")


@pytest.mark.parametrize(
    ("tag", "name"),
    [
        (r'[White "A \"B\" \\"]', 'A "B" \\'),
        ('[ WHITE  "<b>A</b> &amp; [x]" ]', "<b>A</b> &amp; [x]"),
        ("[White „Ann“]", "Ann"),
        ("[White 'Ann']", "Ann"),
        ("[White Ann]", "Ann"),
        ('[White ""Ann""]', "Ann"),
        ('[White "Ann ["x"] Lee"]', 'Ann ["x"] Lee'),
        ('[White "Ann"]\n[Event "x"]', "Ann"),
        ('[White "Ann]', "Ann"),
        ('[White "Ann"', "Ann"),
        ('[White "Ann\nLee"]', "Ann Lee"),
    ],
)
def test_spellings_of_a_tag(tag, name):
    (game,) = parse(f'[Event "x"]\n{tag}\n[Black "Bo"]\n\n1. e4 e5 2. Nf3 Nc6 *')
    assert (game.white, game.black, game.moves) == (name, "Bo", OPENING)


def test_impossible_position_never_reaches_an_engine():
    assert parse(pgn("*", FEN="8/8/8/8/8/8/8/K7 w - - 0 1"))[0].reason == "bad-position"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2024.3.9", "2024-03-09"),
        ("20240309", "2024-03-09"),
        ("9 March 2024", "2024-03-09"),
        ("03/19/2024", "2024-03-19"),
        ("2024-03-09T10:00:00Z", "2024-03-09"),
        ("03/09/2024", "None"),
        ("2024.??.09", "None"),
    ],
)
def test_dates(text, expected):
    assert str(tags.date({"date": text})) == expected


@pytest.mark.parametrize(
    ("text", "result"), [("1:0", "1-0"), ("0 – 1", "0-1"), ("0,5-0,5", "1/2-1/2"), ("+/-", "1-0"), ("0-0", None)]
)
def test_results(text, result):
    assert tags.result(text) == result


@pytest.mark.parametrize(
    ("known", "control", "venue", "pool"),
    [
        ({"site": "https://lichess.org/abc"}, (300, 5), "lichess", "lichess-rapid"),
        ({"site": "Chess.com"}, (300, 5), "chesscom", "chesscom-blitz"),
        ({"site": "Chess.com"}, (86400, 0, True), "chesscom", "chesscom-daily"),
        ({"event": "Rated Bullet game"}, None, "lichess", "lichess-bullet"),
        ({"site": "https://lichess.org/broadcast/x/y"}, None, "board", "fide"),
        ({"site": "https://lichess.org/study/x", "round": "3.1"}, (5400, 30), "board", "fide"),
        ({"event": "Club night", "site": "Leeds"}, None, "board", "fide"),
        ({"event": "vs Computer", "site": "iPhone"}, None, "unknown", "chesscom-rapid"),
        ({"event": "?", "site": "?", "round": "?"}, None, "unknown", "chesscom-rapid"),
    ],
)
def test_pools(known, control, venue, pool):
    assert pools.venue_of(known) == venue
    assert pools.pools_of(known, venue, control and TimeControl(*control))[0] == pool


def test_only_an_exact_repeat_is_a_duplicate(write):
    log = Log()
    games = list(read_games(write(pgn(Round=1) + pgn(Round=2) + pgn(Round=1)), log))
    assert [game.index for game in games] == [1, 2]
    assert [(skipped.index, skipped.reason) for skipped in log.skipped] == [(3, "duplicate")]


def test_without_a_log_a_skipped_game_is_a_warning(write):
    with pytest.warns(UserWarning, match="Atomic"):
        assert list(read_games(write(pgn(Variant="Atomic")))) == []


@given(st.integers(), st.booleans())
def test_what_python_chess_writes_is_read_back(seed, chess960):
    dice = random.Random(seed)
    board = chess.Board.from_chess960_pos(dice.randrange(960)) if chess960 else chess.Board()
    while len(board.move_stack) < 80 and not board.is_game_over():
        board.push(dice.choice(list(board.legal_moves)))
    assert parse(str(chess.pgn.Game.from_board(board)))[0].moves == tuple(move.uci() for move in board.move_stack)


PIECES = [*'{}()[]"\n ;%$*.-', "1.", "e4", "e5", "1-0", "O-O", "½", '[White "', '[FEN "', '[TimeControl "', '[Date "']


@given(st.lists(st.sampled_from(PIECES) | st.text(st.characters(codec="utf-8"), max_size=3), max_size=40))
def test_no_text_raises_or_hides_the_next_game(pieces):
    last = parse("".join(pieces) + "\n\n" + pgn(Event="last"))[-1]
    assert last.tags["Event"] == "last" if isinstance(last, Game) else last.reason == "bad-position"
