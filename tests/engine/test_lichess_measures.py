import csv
import json

import pytest
from conftest import SHARED, needs_shared, pgn

import elometer
from elometer.engine.accuracy import Score, game_accuracy, judgement, label, move_accuracy, win_percent
from elometer.engine.losses import MoveLoss
from elometer.play.review.board_facts import board_facts_of

VECTORS = SHARED / "rules" / "vectors"
MATE, MATED = Score(1000, 3), Score(-1000, -3)


def test_curves_pass_through_their_known_points():
    assert (win_percent(0), round(win_percent(300), 1), win_percent(5000)) == (50, 75.1, win_percent(1000))
    assert (move_accuracy(-5), round(move_accuracy(10), 1), move_accuracy(95)) == (100, 64.6, 0)


@pytest.mark.parametrize(
    ("before", "after", "name"),
    [
        (Score(0), Score(-54), None),
        (Score(0), Score(-55), "inaccuracy"),
        (Score(0), Score(-111), "mistake"),
        (Score(0), Score(-169), "blunder"),
        (Score(-450), MATED, None),
        (Score(-440), MATED, "mistake"),
        (Score(-300), MATED, "blunder"),
        (MATE, Score(450), None),
        (MATE, Score(300), "blunder"),
        (MATE, MATED, "blunder"),
        (MATE, Score(1000, 9), None),
        (MATED, Score(-1000, -1), None),
        (MATED, Score(-300), None),
        (Score(200), MATE, None),
    ],
)
def test_moves_are_judged_by_lichess_thresholds_while_the_game_is_open(before, after, name):
    assert judgement(before, after) == name


def test_giving_mate_is_no_mistake():
    assert label(MoveLoss(7, "h5f7", "h5f7", 1000, 1000, 0, "decided", 1, 1)) is None


@needs_shared
def test_accuracy_matches_the_published_cases():
    cases = list(csv.DictReader((VECTORS / "lichess_accuracy.csv").open()))
    for case in cases:
        evals = list(map(int, case["evals"].split()))
        for colour in ("white", "black"):
            plies = range(case["first_mover"] != colour[0], len(evals), 2)
            wanted = pytest.approx(float(case[colour]), abs=float(case[f"{colour}_tol"])) if case[colour] else None
            assert game_accuracy(evals, plies, colour == "white") == wanted
    assert len(cases) == 17


@needs_shared
def test_a_real_game_gets_its_accuracy_judgements_and_phases(write):
    game = json.loads((VECTORS / "lichess_game.ndjson").read_text())
    scores = [Score(15), *(Score(ply["eval"]) for ply in game["analysis"])]
    evals = [score.cp for score in scores[1:]]
    marks = [game_accuracy(evals, range(first, len(evals), 2), not first) for first in (0, 1)]
    assert marks == pytest.approx([89.65, 90.11], abs=0.005)
    for ply, noted in enumerate(game["analysis"]):
        pair = [score.turned() if ply % 2 else score for score in scores[ply : ply + 2]]
        assert judgement(*pair) == (noted.get("judgment", {}).get("name", "").lower() or None)
    course = board_facts_of(*elometer.read_games(write(pgn(f"{game['moves']} *"))))
    assert (course.middlegame, course.endgame) == (22, 53)
