import io

import chess
import chess.pgn
import pytest
from conftest import BLUNDER, example_games, insights, pgn
from fake_sites import sites  # noqa: F401

from elometer.engine.accuracy import label
from elometer.engine.labels import label_side
from elometer.engine.uci import Search
from elometer.games.model import Side
from elometer.scales.scale import Scale

SCHOLAR = "1. e4 e5 2. Qh5 Nc6 3. Bc4 Nf6 4. Qxf7# 1-0"


def test_scholars_mate_is_marked_and_the_first_move_is_not(cli, write):
    (game,) = cli("review", write(pgn(SCHOLAR)), "--json").json["games"]
    first, blunder = game["moves"][0], game["moves"][5]
    assert [move["ply"] for move in game["moves"]] == list(range(1, 8)) and first["label"] is None
    assert (blunder["label"], blunder["line"], blunder["allows"]) == ("blunder", ["h5f7"], ["mate"])
    assert blunder["text"].startswith("Allows mate in 1: 4.Qxf7#.") and game["turning_points"] == [6]
    assert game["accuracy"]["white"] > game["accuracy"]["black"] and game["scores"][-1] == {"cp": 1000, "mate": 0}
    assert 2 < game["opening"]["left_at"] <= 7


@pytest.mark.parametrize(
    ("fen", "move", "label", "allows", "misses", "words"),
    [
        ("7k/8/5K2/8/8/8/8/6Q1 w - - 0 60", "Qg6", "blunder", [], ["mate"], "Stalemate"),
        (
            "k7/8/1K6/8/8/8/7p/6R1 b - - 0 50",
            "h1=N",
            "blunder",
            ["mate"],
            ["hanging-piece"],
            "Allows mate in 1: 51.Rg8#",
        ),
        ("k7/8/1K6/8/8/8/8/7R b - - 0 50", "Kb8", None, ["mate"], [], "could no longer be stopped: 51.Rh8#"),
        ("4r1k1/5pp1/7p/n7/8/7P/5PP1/R5K1 w - - 0 30", "Kh2", "blunder", [], ["hanging-piece"], "the knight on a5"),
    ],
)
def test_a_set_up_position_is_explained(cli, write, fen, move, label, allows, misses, words):
    (found,) = cli("review", write(pgn(f"{move} *", FEN=fen)), "--json").json["games"][0]["moves"]
    assert (found["label"], found["allows"], found["misses"][:1]) == (label, allows, misses) and words in found["text"]


def test_one_set_of_labels_serves_the_review_the_pgn_and_the_insights(cli, write):
    path = write(min(example_games(), key=len))
    (game,) = cli("review", path, "--player", "Example", "--json").json["games"]
    labels = {move["ply"]: move["label"] for move in game["moves"] if move["label"]}
    found = insights(path, player="Example")
    assert labels and labels == {move.ply: move.label for move in found.games[0].review if move.label}
    assert [found.skills.labels] == list(game["labels"].values())
    for command in ("review", "analyze"):
        record = chess.pgn.read_game(io.StringIO(cli(command, path, "--player", "Example", "--pgn", "-").out))
        assert {node.ply() for node in record.mainline() if node.nags} == set(labels) and not record.errors


def test_a_quick_verdict_does_not_stand_unconfirmed():
    class Shallow:
        """It takes 1.e4 for a blunder until it looks deeper."""

        def new_game(self, _):
            pass

        def search(self, position, depth, only=None):
            return Search(only or "d2d4", -400 if only and depth < 12 else 20, None)

    (move,) = label_side(Shallow(), Side(True, ("e2e4",), None, None, Scale.FIDE), 14)
    assert (label(move), move.depth) == (None, 12)


def test_a_game_is_picked_by_its_index(cli, write):
    path = write(pgn("1. e5 *") + pgn(BLUNDER) + pgn(SCHOLAR) + pgn("*", Round=2))
    reply = cli("review", path, "--game", 3, "--json").json
    assert ([game["index"] for game in reply["games"]], reply["skipped"]) == ([3], [])
    assert "e5" in cli("review", path, "--game", 1).err and "no game 9" in cli("review", path, "--game", 9).err
    assert cli("review", path, "--game", 4).status == 0
    assert cli("review", path, "--json", "--pgn", "-").status == 2


def test_an_account_means_its_latest_game(cli, sites):  # noqa: F811
    sites.add_lichess("Ann", 14)
    reply = cli("review", "lichess:ann", "--depth", 3, "--json").json
    (game,) = reply["games"]
    assert (game["index"], set(game["accuracy"]), reply["warnings"]) == (10, {"white", "black"}, [])
