import random
from dataclasses import replace

import pytest
from conftest import example_games, insights, pgn

from elometer.engine.accuracy import Score
from elometer.notes import Note
from elometer.play.insights import causes, peers
from elometer.play.insights.plan import training_plan
from elometer.play.review.explaining import ReviewedMove
from elometer.scales.scale import Scale
from elometer.strength.results import Estimate

TRAP = "1. e4 e5 2. Nf3 Nc6 3. Bc4 Nd4 4. Nxe5 Qg5 5. Nxf7 Qxg2 6. Rf1 Qxe4+ 7. Be2 Nf3# 0-1"
LEVEL = "1. d4 d5 2. Nf3 Nf6 3. Bf4 e6 4. e3 Bd6"
ESTIMATE = Estimate("Ann", "best", Scale.CHESSCOM_RAPID, 1200)


def many(moves, count, **tags):
    return "".join(pgn(moves, Black=f"B{n}", Date=f"2026.01.{n + 1:02}", **tags) for n in range(count))


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    path = tmp_path_factory.mktemp("plan") / "a.pgn"
    path.write_text(max(example_games(), key=len))
    one = insights(path, player="Example", method="instant").games[0]
    return replace(one, score=1, game=replace(one.game, clocks=None), board=replace(one.board, positions=()))


def error(ply, cost, **facts):
    scores = Score(0), Score(-300)
    text = Note("review.slips")
    return ReviewedMove(ply, "9.", "a2a3", "a3", "a2a4", "a4", "blunder", *scores, cost, (), (), text=text, **facts)


def fork(ply, cost=30):
    return error(ply, cost, allows=("fork",), lost=3)


def test_a_repeated_trap_and_early_resignations_head_the_plan(write, stockfish):
    text = many(TRAP, 7) + many(f"{LEVEL} 0-1", 5, Termination="Normal") + many(f"{LEVEL} 5. Bg3 1-0", 2)
    found = insights(write(text))
    trap, resigned = found.plan.items
    assert (trap.cause, resigned.cause, resigned.times) == ("opening", "resigned-early", 5)
    assert resigned.cost == pytest.approx(100 * 5 * 0.5 / 14, rel=0.1) and resigned.more_than_usual
    assert {found.games[example.game - 1].score for example in trap.examples + resigned.examples} == {0}
    assert "5.Nxf7" in {error.line.split()[-1] for error in found.opening_errors if len(error.games) == 7}


def test_an_error_repeated_only_in_older_games_is_still_found(write, stockfish):
    found = insights(write(many(TRAP, 3) + pgn(f"{LEVEL} 1-0", Date="2026.02.01")), review=1)
    assert found.skills.reviewed == 1 and "Nxf7" in {error.played for error in found.opening_errors}
    assert not found.plan.items and found.plan.note.kind == "plan.too-few"


def test_without_an_engine_the_board_and_the_clock_still_give_causes(write):
    hung = "1. e4 e5 2. Nf3 Nc6 3. Ng5 Qxg5 4. d3 Qe7 5. Be2 Nf6 6. O-O d6 0-1"
    text = (
        many(hung, 4)
        + many(f"{LEVEL} 0-1", 3, Termination="Time forfeit")
        + many(f"{LEVEL} 5. Bg3 Bxg3 6. hxg3 1-0", 3)
    )
    plan = insights(write(text), method="instant").plan
    assert {item.cause: item.times for item in plan.items} == {"hanging-piece": 4, "time-trouble": 3}
    assert "Stockfish" in plan.note


def test_no_loss_counts_twice_and_no_game_costs_more_than_a_point(game):
    standing = causes.losses(replace(game, review=(fork(21), fork(23, 40), fork(25))), ())
    assert [(loss.ply, loss.cost) for loss in standing] == [(23, 0.4)]
    wild = causes.losses(replace(game, review=tuple(fork(ply, 50) for ply in (21, 25, 29, 33))), ())
    assert [loss.cost for loss in wild] == [0.25] * 4


@pytest.mark.parametrize(
    ("had", "left", "cause"), [(50, 40, "time-trouble"), (500, 499, "too-fast"), (500, 450, "middlegame")]
)
def test_the_clock_can_be_the_cause(game, had, left, cause):
    ply = next(at + 1 for at in game.game.side(game.white).plies if game.board.phase_at(at) == "middlegame")
    clocks = [600.0] * len(game.game.moves)
    clocks[ply - 3], clocks[ply - 1] = had, left
    timed = replace(game.game, clocks=tuple(clocks), timing=replace(game.game.timing, base=600, increment=0))
    assert [loss.cause for loss in causes.losses(replace(game, game=timed, review=(error(ply, 20),)), ())] == [cause]


def test_more_than_usual_is_said_of_a_real_excess_and_seldom_by_chance(game):
    usual = peers.usual([replace(game, review=())], -0.95, 100)["fork"]

    def is_claimed(times, seed):
        dice, chance = random.Random(seed), times * usual.cost / usual.size
        reviews = ((fork(21, 100 * usual.size),) * (dice.random() < chance) for _ in range(100))
        games = [replace(game, number=n, review=review) for n, review in enumerate(reviews, 1)]
        return any(item.more_than_usual for item in training_plan(games, ESTIMATE).items)

    assert sum(is_claimed(1, seed) for seed in range(40)) <= 1 and all(is_claimed(6, seed) for seed in range(5))


def test_a_habit_that_has_stopped_is_getting_better(game):
    games = [replace(game, number=n, review=(fork(21),) * (n <= 10)) for n in range(1, 21)]
    (item,) = training_plan(games, ESTIMATE).items
    assert (item.cause, item.cost, item.trend) == ("fork", 15, "better")


def test_every_cause_has_its_words():
    assert all(Note(f"plan.{part}-{cause}") for cause in causes.CAUSES for part in ("title", "train", "exploit"))


def test_transpositions_meet_in_the_tree(write):
    text = many("1. d4 d5 2. Nf3 Nf6 3. c4 1-0", 3) + many("1. Nf3 Nf6 2. d4 d5 3. e3 0-1", 2)
    tree = insights(write(text), method="instant").openings["white"]
    (met,) = (position for position in tree if position.ply == 4)
    assert (met.line, met.games, met.score.value) == ("1.d4 d5 2.Nf3 Nf6", 5, 0.6)
    assert [(branch.move, tree[branch.to].score.value) for branch in met.next] == [("c4", 1), ("e3", 0)]
    assert sum(tree[branch.to] is met for position in tree for branch in position.next) == 2


def test_a_class_has_its_first_items_and_what_it_shares(cli, write):
    text = "".join(many(f"{LEVEL} 0-1", 10, White=name) for name in ("Ann", "Cy"))
    reply = cli("insights", write(text), "--pupils", write("Ann\nCy\n", "class.txt"), "--method", "instant")
    assert "Cy: Giving up too early" in reply.out and "for 2 of 2 pupils" in reply.out
