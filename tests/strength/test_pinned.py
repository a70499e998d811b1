"""Estimates of the made-up example games. A rewrite may move a figure by a step; only new fitted data, by more."""

import re

import pytest
from conftest import example_games

import elometer
from elometer.engine.uci import Engine
from elometer.strength.posterior import STEP

ENGINE = "Stockfish 15.1"


def assert_pinned(found, pinned):
    assert found == pytest.approx(pinned, abs=STEP)


@pytest.fixture
def rate(method, request, write):
    if method != "instant":
        with Engine(request.getfixturevalue("stockfish")) as engine:
            if engine.name != ENGINE:
                pytest.skip(f"the figures are those of {ENGINE}, and {engine.name} scores moves differently")

    def rate(games, site):
        text = "".join(example_games()[:games]).replace('"Chess.com"', f'"{site}"')
        if site == "?":
            text = re.sub(r"\[TimeControl .*\n|\{ \[%clk [^}]*\}", "", text)
        (player,) = elometer.estimate(write(text), player="Example", method=method, jobs=1).players
        return player

    return rate


@pytest.mark.parametrize(
    ("method", "games", "site", "pinned"),
    [
        ("instant", 1, "Chess.com", (1480, 1090, 1890)),
        ("instant", 20, "Chess.com", (1180, 940, 1450)),
        ("instant", 8, "lichess.org", (1560, 1380, 1730)),
        ("instant", 8, "?", (1100, 640, 1560)),
        ("best", 1, "Chess.com", (1410, 1020, 1790)),
        ("best", 20, "Chess.com", (1160, 920, 1390)),
        ("best", 8, "lichess.org", (1530, 1360, 1690)),
        ("best", 8, "?", (1050, 610, 1520)),
        ("acpl", 1, "Chess.com", (1240, 640, 1870)),
        ("acpl", 20, "Chess.com", (1610, 1270, 1950)),
        ("acpl", 8, "lichess.org", (1800, 1410, 2190)),
        ("acpl", 8, "?", (1620, 790, 2270)),
    ],
)
def test_the_rating_and_its_range(rate, games, site, pinned):
    player = rate(games, site)
    assert_pinned((player.rating, player.low, player.high), pinned)


@pytest.mark.parametrize(
    ("method", "equivalents", "per_game"),
    [
        ("instant", [1310, 1370, 1650, 850, 910, 1180, 1180, 1540, 1230], [1790, 1520, 1470, 1620, 1450]),
        ("best", [1280, 1340, 1640, 810, 870, 1140, 1140, 1510, 1200], [1740, 1510, 1470, 1580, 1510]),
        ("acpl", [1600, 1630, 1820, 1210, 1320, 1510, 1510, 1690, 1490], [1640, 1600, 1840, 1590, 1870]),
    ],
)
def test_the_other_scales_and_the_single_games(rate, equivalents, per_game):
    player = rate(8, "lichess.org")
    assert_pinned(list(player.equivalents.values()), equivalents)
    assert_pinned([game.rating for game in player.per_game[:5]], per_game)
