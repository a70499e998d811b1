"""A player's own games, over months and events."""

import pytest
from conftest import insights, pgn

ONLINE = {"Site": "https://lichess.org/x", "TimeControl": "300"}


def games(month, results, own=2000, other=2000, year=2025, **tags):
    """One a day, each against somebody else."""
    ends = {"w": "1-0", "d": "1/2-1/2", "l": "0-1"}
    known = {"Event": f"Open {month}", "WhiteElo": own, "BlackElo": other}
    return "".join(
        pgn(
            f"1. e4 e5 {ends[result]}",
            **{"Black": f"P{day}", "Round": day, **known, **tags},
            Date=f"{year}.{month:02}.{day:02}",
        )
        for day, result in enumerate(results, 1)
    )


@pytest.fixture
def calc(ask, write):
    return lambda text, flags="": ask(f"calc --player Ann {flags}", write(text))


def test_fide_rated_games_are_rated_as_fide_does(calc):
    found = calc(games(1, "wwd", 1700, 1750))
    assert (found["system"], found["k"], found["change"]) == ("fide", 20, 24.2)
    assert calc(games(1, "w", 2350, 2350, WhiteTitle="IM"))["change"] == 5
    for other in (games(1, "w", 1100, 1200), games(1, "w", **ONLINE)):
        assert calc(other)["system"] == "elo"
    assert calc(games(1, "w"), "--system elo")["system"] == "elo"


def test_online_games_under_fide_go_month_by_month(calc):
    found = calc(games(1, "wwwww", **ONLINE) + games(2, "wwwww", **ONLINE), "--system fide")
    assert found["new_rating"] == 2000 + 50 + 43


def test_a_first_rating_is_followed_by_ordinary_periods(calc):
    found = calc(games(1, "ll", "?") + games(2, "ddddd", "?", 1800) + games(3, "w", "?", 1800))
    assert (found["rating"], found["k"], found["new_rating"]) == (1800, 40, 1820)
    assert [game["date"] for game in found["games"]] == ["2025-03-01"]


def test_a_history_crosses_the_compression_of_2024(calc):
    found = calc(games(1, "d", 1600, 1600, 2024) + games(4, "d", 1760, 1760, 2024), "--rating 1600")
    assert found["new_rating"] == 1760


@pytest.mark.parametrize("system", ["glicko", "glicko2"])
def test_glicko_does_not_overshoot_a_long_history(calc, system):
    even = "".join(games(month, "wl" * 14, 800, 1400, **ONLINE) for month in range(1, 7))
    assert 1300 < calc(even, f"--system {system} --rd 150")["new_rating"] < 1420


@pytest.mark.parametrize("system", ["glicko", "lichess"])
def test_a_pause_widens_the_deviation(calc, system):
    soon, late = (calc(games(1, "d", **ONLINE) + games(m, "w", **ONLINE), f"--system {system}") for m in (2, 12))
    assert late["change"] > 1.5 * soon["change"]


def test_us_chess_goes_event_by_event_and_knows_who_was_met(calc, ask):
    first = ask("calc --system uscf --rating unrated 1500:1 1500:0")["new_rating"]
    second = ask(f"calc --system uscf --rating {first} --games-played 2 1700:1")["new_rating"]
    assert calc(games(1, "wl", "?", 1500) + games(2, "w", "?", 1700), "--system uscf")["new_rating"] == second
    many, one = (calc(games(1, "wwww", **tags), "--system uscf")["change"] for tags in ({}, {"Black": "Bo"}))
    assert many == pytest.approx(2 * one - 20)


@pytest.mark.parametrize(
    "line",
    [
        "--rating 1200 --games-played 3 1600:1 1100:0 1700:1",
        "--rating unrated 1000:0 1500:1 1200:0 1100:0",
        "--rating 1500 1700:1x4 1400:0",
        "--rating 1705 --peak 1941 1300:0x4 1500:1",
        "--rating 1500 --match 1500:1x9 1500:0",
    ],
)
def test_a_us_chess_path_ends_at_the_headline_and_no_loss_gains(ask, line):
    found = ask(f"calc --system uscf {line}")
    assert found["games"][-1]["rating"] == pytest.approx(found["rating"] + found["change"])
    assert all(game["change"] * (game["score"] - 0.5) > 0 for game in found["games"])


def test_elos_k_follows_the_rating(ask):
    steps = ask("calc --rating 1790 1790:1x2")["games"]
    assert [step["change"] / (1 - step["expected"]) for step in steps] == pytest.approx([30, 20])


def test_a_chesscom_path_starts_before_the_first_game(calc):
    assert calc(games(1, "w", 1508, 1492, Site="Chess.com", TimeControl="600"))["rating"] == 1500


def test_a_performance_keeps_to_one_pool(write):
    blitz, bullet = (
        games(1, "wl" * 6, 1500, 1500, **ONLINE),
        games(2, "wl" * 4, 900, 900, **ONLINE | {"TimeControl": 60}),
    )
    overall = insights(write(blitz + bullet), player="Ann", method="instant").overall
    assert (overall.rated, overall.performance.value) == (20, 1500)
