"""The arithmetic from evidence to an estimate, on made-up evidence whose truth is known."""

import csv
import math
from itertools import pairwise

import numpy as np
import pytest
from conftest import SHARED, needs_shared
from hypothesis import given
from hypothesis import strategies as st
from simulated import RAPID, dated, game, rate, remarks

from elometer import InputError, Scale, UsageError, convert
from elometer.scales import conversion
from elometer.strength import engines, fitted, levels
from elometer.strength.acpl import Curve
from elometer.strength.evidence import NO_OUTPUT, Evidence, Timing
from elometer.strength.methods import acpl_method


def by_acpl(averages, pool=RAPID, pace=None):
    pace = levels.pace(None, pool) if pace is None else pace
    games = [
        Evidence((pool,), pace, Timing.CONTROL, False, 30, 30 * average, NO_OUTPUT, number)
        for number, average in enumerate(averages)
    ]
    return rate(dated(games, 1), acpl_method(Curve.shipped()))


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


def simulate(rating, count, dice, pool=RAPID, gain=0.0, **planted):
    ratings = rating + gain * (np.arange(count) / count - 0.5)
    return rate(dated([game(each, dice, pool, **planted) for each in ratings], 3), scale=pool)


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
    assert rich.note is None and remarks(thin) == {"strength.few-players": {"scale": "Chess.com daily"}}
    assert thin.high - thin.low > rich.high - rich.low


def test_planted_traits_are_found():
    player = simulate(1300, 150, np.random.default_rng(1), endgame=-1.0, gain=500, habit="early-queen")
    assert [phase.stands_out for phase in player.phases if phase.phase == "endgame"] == ["weaker"]
    assert player.trend.direction == "rising" and 200 < player.trend.change < 600
    assert (player.habits[0].habit, player.habits[0].like) == ("early-queen", "weaker")


def test_chance_is_seldom_taken_for_a_trait():
    dice = np.random.default_rng(1)
    players = [simulate(1300, 30, dice) for _ in range(30)]
    assert sum(player.trend.direction != "unclear" for player in players) <= 3
    assert sum(phase.stands_out is not None for player in players for phase in player.phases) <= 9


@pytest.mark.parametrize("version", ["15", "15.1", "16", "16.1", "17", "17.1", "18", "19 WASM"])
def test_released_stockfish_is_known(version):
    assert engines.adjustment(f"Stockfish {version}", "best", None).warnings == ()


@pytest.mark.parametrize(
    ("name", "depth"), [("Lc0 v0.31", 6), ("Stockfish 11", 6), ("Stockfish dev-2026", 6), ("Stockfish 17", 30)]
)
def test_unknown_engine_or_depth_gets_a_warning(name, depth):
    (warning,) = engines.adjustment(name, "acpl", depth).warnings
    assert warning.kind == ("strength.unknown-depth" if depth == 30 else "strength.unknown-engine")


def test_the_reference_engine_needs_no_correction_where_it_was_fitted():
    best, acpl = (engines.adjustment("Stockfish 15.1", method, None) for method in ("best", "acpl"))
    assert (best.depth, acpl.depth) == (7, 7)
    assert (*best.factors, *best.correction, *acpl.correction) == pytest.approx((1, 1, 0, 0, 0, 0), abs=1e-6)


def test_fitted_data_of_another_format_is_refused(tmp_path, monkeypatch):
    (tmp_path / "acpl.json").write_text('{"format": 99}')
    monkeypatch.setenv(fitted.VARIABLE, str(tmp_path))
    with pytest.raises(InputError) as raised:
        Curve.shipped()
    assert (raised.value.note.kind, raised.value.note.values["found"]) == ("strength.wrong-format", "99")


@pytest.mark.parametrize("content", [b"", b"[1]", b"PK\x03\x04 cut short"])
@pytest.mark.parametrize(("read", "file"), [(fitted.table, "a.json"), (fitted.weights, "a.npz")])
def test_broken_fitted_data_is_refused_by_name(read, file, content, tmp_path, monkeypatch):
    (tmp_path / file).write_bytes(content)
    monkeypatch.setenv(fitted.VARIABLE, str(tmp_path))
    with pytest.raises(InputError) as raised:
        read("a")
    assert (raised.value.note.kind, raised.value.note.values["path"]) == ("strength.unreadable-data", tmp_path / file)


@given(st.floats(100, 3500), st.sampled_from(Scale), st.sampled_from(Scale))
def test_translation_rises_and_comes_back(rating, source, target):
    there = conversion.translate(rating, source, target)
    assert conversion.translate(rating + 1, source, target) > there
    assert conversion.translate(there, target, source) == pytest.approx(rating)


def test_extrapolation_is_flagged_and_less_sure(cli):
    inside, outside = (convert(rating, "chesscom-blitz", "lichess-blitz") for rating in (1500, 200))
    assert (inside.rating, inside.extrapolated, outside.extrapolated) == (1755, False, True)
    assert outside.high - outside.low > inside.high - inside.low > 0
    assert "extrapolated" in cli("convert", 900, "--from", "chesscom-blitz", "--to", "fide").out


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


def test_fide_goes_on_below_its_floor_as_us_chess_converts_it():
    for rating in (500, 700):
        uscf, fide = (conversion.translate(rating, Scale.CHESSCOM_BLITZ, scale) for scale in (Scale.USCF, Scale.FIDE))
        assert fide == pytest.approx((uscf + 1073) / 1.5667, abs=35)
