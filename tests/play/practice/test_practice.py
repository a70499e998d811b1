"""Which positions make puzzles, what is right, and what is due. No engine runs here."""

import datetime
from dataclasses import replace

import chess
import pytest

from elometer.errors import EngineError, UsageError
from elometer.notes import Note
from elometer.play.practice.judging import judge, read_move, solution
from elometer.play.practice.puzzles import Choice, Puzzle, clear_answers, wins_soon
from elometer.play.practice.schedule import NEW_A_DAY, Practice, Try, due_times

NOON = datetime.datetime(2026, 3, 1, 12, tzinfo=datetime.UTC)
MINUTE, DAY = datetime.timedelta(minutes=1), datetime.timedelta(1)


def choice(cp, mate=None, line="a2a3"):
    move, *rest = line.split()
    return Choice(move, cp, mate, tuple(rest))


def puzzle(fen="4r1k1/5pp1/7p/n7/8/7P/5PP1/R5K1 w - - 0 30", answers=None, **changes):
    """White can take a knight."""
    answers = answers or (choice(0, None, "a1a5 e8e1 g1h2"),)
    facts = ("missed-capture", "Missing free pieces", fen, False, None, answers, "g1h2", "30.Kh2", "", 0.3)
    return replace(Puzzle("p", "better", *facts, "game", 1, None, None), **changes)


def never(*_):
    raise AssertionError("the engine was asked")


@pytest.mark.parametrize(
    ("scores", "legal", "good"),
    [
        ([(300,), (0,)], 30, 1),
        ([(300,), (280,), (260,), (0,)], 30, 3),
        ([(280,), (300,), (0,)], 30, 2),  # a later search may find more
        ([(300,), (290,), (280,), (270,)], 30, 0),  # many will do
        ([(50,), (-20,)], 30, 0),  # the next is only an inaccuracy
        ([(990,), (700,)], 30, 0),  # both win
        ([(-400,), (-1000, -2)], 30, 0),  # lost anyway
        ([(0,), (-500,)], 2, 0),  # a coin's toss
        ([(0,)], 1, 0),
        ([(1000, 1), (1000, 4), (990,)], 30, 2),
        ([(1000, 9), (990,)], 30, 0),  # nobody is asked to see a long mate
    ],
)
def test_only_a_position_with_a_clear_answer_is_used(scores, legal, good):
    answers = clear_answers([choice(*score) for score in scores], legal)
    assert len(answers) == good and (not good or answers[0].cp == max(scores)[0])


def test_a_punishment_must_be_in_sight():
    board = puzzle().board()
    assert wins_soon(board, choice(0, None, "a1a5 e8e1 g1h2"))
    assert not wins_soon(board, choice(0, None, "g1h2 g8h7 g2g3 h7g8 a1a5 g8h7"))


def test_a_known_answer_is_right_without_the_engine():
    verdict = judge(puzzle(), chess.Move.from_uci("a1a5"), never)
    assert verdict.right and "30.Rxa5" in verdict.text and verdict.line[0].uci() == "a1a5"
    assert solution(puzzle()).line == verdict.line and not solution(puzzle()).right


@pytest.mark.parametrize(("cp", "right"), [(-30, True), (-90, False)])
def test_any_move_that_the_engine_finds_about_as_good_is_right(cp, right):
    assert judge(puzzle(), chess.Move.from_uci("a1a4"), lambda *_: choice(cp, None, "a1a4 a5c6")).right is right


@pytest.mark.parametrize(
    ("tried", "words", "plies"),
    [
        (choice(-900, None, "a1e1 e8e1 g1h2 a5c4"), "Leaves the rook on e1 unguarded, and 30...Rxe1+ takes it.", 2),
        (choice(-350, None, "g1h2 a5c4 a1c1 c4d6 c1c6"), "you are losing", 4),
    ],
)
def test_a_wrong_move_shows_its_punishment_and_not_the_answer(tried, words, plies):
    verdict = judge(puzzle(), tried.moves[0], lambda *_: tried)
    assert not verdict.right and words in verdict.text and "Rxa5" not in verdict.text
    assert list(verdict.line) == tried.moves[:plies]


def test_where_there_is_a_mate_neither_winning_nor_stalemate_will_do():
    mate = puzzle("7k/8/5K2/8/8/8/8/6Q1 w - - 0 60", (choice(1000, 1, "g1g7"),))
    assert "checkmate" in mate.task
    for tried, right, words in [
        (choice(1000, 2, "f6f7 h8h7 g1g7"), True, "60.Qg7# is"),
        (choice(990, None, "g1a1 h8g8"), False, "lets the king off"),
        (choice(0, None, "g1g6"), False, "Stalemate"),
    ]:
        verdict = judge(mate, tried.moves[0], lambda *_, tried=tried: tried)
        assert (verdict.right, words in verdict.text) == (right, True)


def test_without_an_engine_a_wrong_move_is_still_wrong():
    def missing(*_):
        raise EngineError(Note("play.not-found"))

    verdict = judge(puzzle(), chess.Move.from_uci("g1h2"), missing)
    assert not verdict.right and "Stockfish was not found" in verdict.text


@pytest.mark.parametrize(
    ("typed", "move"),
    [
        *[(typed, "g1f3") for typed in ("Nf3", "nf3", "NF3", "g1f3", "G1-F3", " 12. Nf3+ ")],
        *[(typed, "e1c1") for typed in ("O-O-O", "0-0-0", "o-o-o", "e1c1")],
        *[(typed, "b7b8q") for typed in ("b8=Q", "b8q", "b8", "b7b8")],
        ("b8=N", "b7b8n"),
        ("bxc4", "b3c4"),
        ("Bxc4", "f1c4"),
    ],
)
def test_a_move_is_read_as_people_type_it(typed, move):
    assert read_move(chess.Board("7k/1P6/8/8/2p5/1P6/8/R3KBN1 w Q - 0 12"), typed).uci() == move


@pytest.mark.parametrize(
    ("typed", "kind"), [("Rd1", "ambiguous-move"), *[(t, "no-move") for t in ("Qh5", "--", "0000", "?")]]
)
def test_what_is_no_move_is_refused(typed, kind):
    with pytest.raises(UsageError) as refused:
        read_move(chess.Board("7k/8/8/8/8/8/4K3/R5R1 w - - 0 1"), typed)
    assert refused.value.note.kind == f"practice.{kind}"


def test_a_miss_comes_back_in_minutes_and_each_success_later_than_the_last():
    tries, gaps = [Try("p", NOON, "wrong", None)], []
    for _ in range(5):
        gaps.append((due := due_times(tries)["p"]) - tries[-1].time)
        tries.append(Try("p", due, "right", "a1a5"))
    assert gaps[0] == 10 * MINUTE and gaps[1] >= DAY and gaps == sorted(gaps) and gaps[-1] > 7 * DAY
    assert due_times(reversed(tries)) == due_times(tries)
    assert due_times([Try("p", NOON, "hinted", "a1a5")])["p"] < NOON + DAY


def test_the_plans_causes_take_turns_and_a_day_has_only_so_many_new_positions():
    puzzles = [puzzle(id=f"{cause}{n}", cause=cause) for cause in ("other", "pin", "fork") for n in range(8)]
    first = Practice(puzzles, [], ["fork", "pin"]).due(NOON)
    assert [one.cause for one in first] == ["fork", "pin"] * (NEW_A_DAY // 2)
    tries = [Try(one.id, NOON, "wrong" if one is first[3] else "right", None) for one in first]
    practice = Practice(puzzles, tries, ["fork", "pin"])
    assert practice.due(NOON + MINUTE) == [] and practice.due(NOON + 11 * MINUTE) == [first[3]]
    assert len(practice.due(NOON + MINUTE, more=True)) == NEW_A_DAY and len(practice.due(NOON + DAY)) == NEW_A_DAY + 1
    assert {one.cause for one in practice.due(NOON, "other")} == {"other"}
    assert [(row.cause, row.tried, row.solved) for row in practice.progress(NOON)] == [
        ("fork", 5, 5),
        ("pin", 5, 4),
        ("other", 0, 0),
    ]


@pytest.mark.parametrize(
    ("fen", "chess960", "answer", "typed"),
    [
        ("r3k3/8/8/8/8/8/8/3K3R b q - 0 20", False, "e8c8", ("0-0-0+", "e8c8", "e8a8")),
        ("4k3/8/8/8/8/8/8/1R3KR1 w G - 0 20", True, "f1g1", ("O-O", "f1g1")),
        ("4k3/8/8/8/3pP3/8/8/4K3 b - e3 0 20", False, "d4e3", ("dxe3", "dxe3 e.p.", "d4e3")),
        ("4k3/8/8/8/8/8/p7/4K3 b - - 0 20", False, "a2a1r", ("a1=R+", "a2a1r")),
    ],
)
def test_castling_en_passant_and_promotion_are_known_answers(fen, chess960, answer, typed):
    posed = Puzzle(
        "p", "better", "", "", fen, chess960, None, (choice(50, None, answer),), answer, "", "", 0, "", 1, None, None
    )
    assert all(judge(posed, read_move(posed.board(), text), never).right for text in typed)


def test_a_line_does_not_stop_in_the_middle_of_an_exchange():
    posed = puzzle("r1b1k2r/ppp2ppp/2p5/2b5/3qn3/2NN4/PPPP1PPP/R1BQK2R w KQkq - 0 8", (choice(350, None, "d1e2"),))
    tried = choice(0, None, "c3e4 d4e4 d1e2 e4e2 e1e2 c5b6")
    assert list(judge(posed, tried.moves[0], lambda *_: tried).line) == tried.moves[:5]


def test_a_long_mate_is_called_one():
    mate, slow = puzzle("7k/8/5K2/8/8/8/8/6Q1 w - - 0 60", (choice(1000, 1, "g1g7"),)), choice(1000, 8, "f6e5 h8h7")
    assert "forces checkmate" in judge(mate, slow.moves[0], lambda *_: slow).text
