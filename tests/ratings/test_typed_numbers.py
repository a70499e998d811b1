"""Scores and thousands as people type them."""

import pytest

from elometer.options.values import amount, whole
from elometer.ratings import shorthand


@pytest.mark.parametrize(
    ("words", "score", "games"),
    [
        (["2000", "--score", "5½/7"], 5.5, 7),
        (["2000x7", "--score", "5,5 out of 7"], 5.5, 7),
        (["2000x7", "--score", "5 1/2"], 5.5, 7),
        (["2000", "--score", "1/2"], 0.5, 1),
        (["2000", "2100", "--score", "1/2"], 1, 2),
        (["2,000x3,000", "--score", "1.500"], 1500, 3000),
        (["2 000", "--games", "3.000", "--score", "1,200.5"], 1200.5, 3000),
        (["2000", "--score", "1,000/2,000"], 1000, 2000),
    ],
)
def test_scores(words, score, games, cli):
    found = cli("performance", *words, "--json").json
    assert (found["score"], found["games"]) == (score, games)


@pytest.mark.parametrize("score", ["5/8", "5/0", "5/x", "8/7"])
def test_a_score_out_of_other_games_is_refused(score, cli):
    assert cli("performance", "2000x7", "--score", score).status == 2


@pytest.mark.parametrize("text", ["1,700,2,100,900", "1.700; 2.100;900", "1 700, 2'100, 900", "1700,2100,900"])
def test_lists_of_ratings(text):
    assert shorthand.opponents([text]) == [1700, 2100, 900]


def test_a_result_or_a_count_is_no_thousand():
    (event,) = shorthand.typed_games(["@1,500,2026-01-01", "1,700:1", "900:0x2", "800:0"])
    assert [result.opponent for result in event.results] == [1700, 900, 900, 800]


def test_thousands_and_decimals():
    assert [whole(text) for text in ("2,410", "2.410", "2\xa0410", "1,000,000")] == [2410, 2410, 2410, 10**6]
    assert [float(amount(text)) for text in ("0,060", "1.125", "6,5", "1.200,5")] == [0.06, 1.125, 6.5, 1200.5]
