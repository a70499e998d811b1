"""The arithmetic from evidence to an estimate, on made-up evidence whose truth is known."""

import csv
import datetime
import math
from itertools import pairwise

import numpy as np
import pytest
from conftest import SHARED, needs_shared
from hypothesis import given
from hypothesis import strategies as st

from elometer import InputError, Scale, UsageError, convert
from elometer.ratings import conversion
from elometer.ratings.scales import POOLS
from elometer.strength import engines, estimator, explanations, fitted, levels
from elometer.strength.acpl import Curve
from elometer.strength.calibration import Calibration
from elometer.strength.evidence import CHANNELS, NO_VERDICT, Evidence, Record, Verdict
from elometer.strength.learned.tallies import HABITS
from elometer.strength.methods import acpl_method, learned_method

RAPID = Scale.CHESSCOM_RAPID


def rate(games, method, scale=RAPID):
    day = datetime.date(2025, 1, 1)
    records = [Record("a", i, 1, True, day + datetime.timedelta(3 * i), True, game) for i, game in enumerate(games)]
    return estimator.estimate("Ann", records, method, scale)


def by_acpl(averages, pool=RAPID, pace=None):
    pace = levels.pace(None, pool) if pace is None else pace
    games = [Evidence(pool, pace, False, 30, 30 * average, NO_VERDICT) for average in averages]
    return rate(games, acpl_method(Curve.shipped()))


def test_curve_falls_and_so_does_the_rating():
    assert all(a > b for a, b in pairwise(Curve.shipped().anchors["acpl"]))
    assert all(a > b for a, b in pairwise(by_acpl([average] * 20).rating for average in range(25, 80, 10)))


def test_one_brilliant_game_proves_little_and_twenty_a_lot():
    one, twenty = by_acpl([25]), by_acpl([25] * 20)
    assert one.rating + 300 < twenty.rating and twenty.high - twenty.low < one.high - one.low


def test_scattered_games_widen_the_range():
    steady, wild = by_acpl([46] * 20), by_acpl([17, 75] * 10)
    assert wild.high - wild.low > steady.high - steady.low


def test_the_same_quality_in_less_time_means_a_stronger_player():
    pools = (Scale.CHESSCOM_BULLET, Scale.CHESSCOM_BLITZ, RAPID, Scale.CHESSCOM_DAILY)
    assert all(a > b for a, b in pairwise(by_acpl([46] * 20, pool).rating for pool in pools))
    assert by_acpl([46] * 20).rating > by_acpl([46] * 20, pace=math.log(3)).rating


def simulate(rating, count, dice, pool=RAPID, endgame=0.0, gain=0.0, habit=None):
    """Games as the calibration expects them, but for the planted endgame, gain and habit."""
    calibration = Calibration.shipped("instant")
    precisions = np.array([1.5, 0.6, 0.8, 0.4, 1.5])
    games = []
    for i in range(count):
        level = levels.level_in(pool, rating + gain * (i / count - 0.5))
        means = [calibration.responses[c].at(level + endgame * (c == "endgame"), pool) for c in CHANNELS]
        shared = dice.normal() * math.sqrt(calibration.noise / precisions[0])
        outputs = np.array(means) + shared + dice.normal(size=5) * np.sqrt(1 / precisions - 1 / precisions[0])
        terms = explanations.habit_terms(np.array([level]), np.zeros(1), [POOLS.index(pool)])
        habits = [(0, 0)] * len(HABITS)
        for name, fit in calibration.habits.items():
            usual = explanations.usual_rates(terms, fit["coefficients"])[0]
            habits[fit["column"]] = (dice.binomial(8, min(1, usual * (4 if name == habit else 1))), 8)
        verdict = Verdict(tuple(outputs), tuple(precisions), (40, 12, 18, 10, 40), tuple(habits))
        games.append(Evidence(pool, 0.0, False, 0, 0, verdict))
    return rate(games, learned_method("instant", calibration), pool)


@pytest.mark.parametrize("rating", [600, 1500, 2600])
def test_evidence_adds_up(rating):
    dice = np.random.default_rng(1)
    found = [simulate(rating, 20, dice, Scale.CHESSCOM_BLITZ) for _ in range(20)]
    assert abs(np.mean([player.rating for player in found]) - rating) < 150


def test_no_number_of_games_removes_the_floor_for_style():
    player = simulate(1500, 600, np.random.default_rng(1))
    assert player.high - player.low > 150


def test_thin_data_widens_the_range_and_says_so():
    dice = np.random.default_rng(1)
    rich, thin = simulate(1400, 30, dice), simulate(1400, 30, dice, Scale.CHESSCOM_DAILY)
    assert rich.note is None and "few Chess.com daily players" in thin.note
    assert thin.high - thin.low > rich.high - rich.low


def test_planted_traits_are_found():
    player = simulate(1300, 150, np.random.default_rng(1), endgame=-1.0, gain=500, habit="early-queen")
    assert [phase.stands_out for phase in player.phases if phase.phase == "endgame"] == ["weaker"]
    assert player.trend.direction == "rising" and player.trend.low < 500 < player.trend.high
    assert (player.habits[0].habit, player.habits[0].like) == ("early-queen", "weaker")


def test_chance_is_seldom_taken_for_a_trait():
    dice = np.random.default_rng(1)
    players = [simulate(1300, 30, dice) for _ in range(30)]
    assert sum(player.trend.direction != "unclear" for player in players) <= 3
    assert sum(phase.stands_out is not None for player in players for phase in player.phases) <= 9


@pytest.mark.parametrize("version", ["15", "15.1", "16", "16.1", "17", "17.1", "18", "19 WASM"])
def test_released_stockfish_is_known(version):
    assert engines.footing(f"Stockfish {version}", "best", None).warnings == ()


@pytest.mark.parametrize(
    ("name", "depth"), [("Lc0 v0.31", 6), ("Stockfish 11", 6), ("Stockfish dev-2026", 6), ("Stockfish 17", 30)]
)
def test_unknown_engine_or_depth_gets_a_warning(name, depth):
    assert "may be off" in engines.footing(name, "acpl", depth).warnings[0]


def test_the_reference_engine_needs_no_correction_where_it_was_fitted():
    best, acpl = (engines.footing("Stockfish 15.1", method, None) for method in ("best", "acpl"))
    assert (best.depth, acpl.depth) == (6, 7)
    assert (*best.factors, *best.correction, *acpl.correction) == pytest.approx((1, 1, 0, 0, 0, 0), abs=1e-6)


def test_fitted_data_of_another_format_is_refused(tmp_path, monkeypatch):
    (tmp_path / "acpl.json").write_text('{"format": 99}')
    monkeypatch.setenv(fitted.VARIABLE, str(tmp_path))
    with pytest.raises(InputError, match="format 99"):
        Curve.shipped()


@given(st.floats(100, 3500), st.sampled_from(Scale), st.sampled_from(Scale))
def test_translation_rises_and_comes_back(rating, source, target):
    there = conversion.translate(rating, source, target)
    assert conversion.translate(rating + 1, source, target) > there
    assert conversion.translate(there, target, source) == pytest.approx(rating)


def test_extrapolation_is_flagged_and_less_sure(cli):
    inside, outside = (convert(rating, "chesscom-blitz", "lichess-blitz") for rating in (1500, 200))
    assert (inside.rating, inside.extrapolated, outside.extrapolated) == (1755, False, True)
    assert outside.high - outside.low > inside.high - inside.low > 0
    assert "extrapolated" in cli("convert", 600, "--from", "chesscom-blitz", "--to", "fide").out


@pytest.mark.parametrize("rating", [25000, 900, math.nan])
def test_impossible_rating_is_refused(rating):
    with pytest.raises(UsageError, match="not a FIDE rating"):
        convert(rating, "fide", "uscf")


@needs_shared
def test_conversion_reproduces_the_survey():
    with (SHARED / "rules" / "vectors" / "cross_site.csv").open() as file:
        for row in csv.DictReader(file):
            for column, value in row.items():
                found = convert(
                    int(row["chesscom_blitz"]), "chesscom-blitz", column.replace("_", "-").replace("uschess", "uscf")
                )
                assert abs(found.rating - int(value)) <= 5 if value else found.extrapolated
