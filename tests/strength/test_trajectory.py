"""Strength now: drift, periods, several pools and caveats, on made-up players whose truth is known."""

import datetime
import random
from dataclasses import replace

import numpy as np
import pytest
from simulated import CALIBRATION, METHOD, RAPID, START, dated, game, rate, remarks

from elometer import Scale
from elometer.play.insights.breakdowns import cell
from elometer.play.insights.move_strength import MoveStrength
from elometer.scales.conversion import translate
from elometer.strength.evidence import ModelOutput, Timing
from elometer.strength.methods import learned_method
from elometer.strength.trajectory import by_pool

BLITZ = Scale.CHESSCOM_BLITZ


def played(ratings, seed=1, days_apart=2, start=START, **planted):
    dice = np.random.default_rng(seed)
    return dated([game(rating, dice, **planted) for rating in ratings], days_apart, start)


def strength_of(sides):
    return MoveStrength(rate(sides), dict(enumerate(sides)), METHOD)


@pytest.mark.parametrize(("first", "last"), [(800, 1400), (1840, 1400)])
def test_the_rating_is_that_of_the_latest_games_and_the_periods_lead_to_it(first, last):
    player = rate(played(np.linspace(first, last, 500), seed=5))
    assert player.rating == pytest.approx(last, abs=110)
    periods, trend = player.periods, player.trend
    assert periods[0].rating == pytest.approx(first + (last - first) / 16, abs=110)
    assert (periods[-1].rating, periods[-1].low, periods[-1].high) == (player.rating, player.low, player.high)
    assert trend.change == periods[-1].rating - periods[0].rating and trend.periods == periods
    assert trend.direction == ("rising" if last > first else "falling")
    assert sum(period.games for period in periods) == 500
    assert all(a.end < b.start for a, b in zip(periods, periods[1:], strict=False))  # noqa: RUF007


def test_a_split_agrees_with_its_two_sides_and_is_surer_than_either():
    strength = strength_of(played([1000] * 200 + [1300] * 200, style=0.4))
    empty = cell("", (), strength)
    before, after = (strength.as_period(replace(empty, numbers=range(at, at + 200))).strength for at in (0, 200))
    change = strength.change(range(200), range(200, 400))
    assert change.low < 300 < change.high and change.value == after.value - before.value
    assert change.high - change.low < 0.7 * (after.high - after.low)


def test_unchanged_players_are_seldom_told_of_a_change():
    changes = [strength_of(played([1200] * 120, seed)).change(range(60), range(60, 120)) for seed in range(30)]
    assert sum(change.low > 0 or change.high < 0 for change in changes) <= 3


def test_undated_games_count_as_now():
    old, new = played([800] * 100, days_apart=7), played([1500] * 100, seed=2)
    player = rate(old + [replace(side, date=None) for side in new])
    assert player.rating > 1250 and sum(period.games for period in player.periods) == 200
    (period,) = rate([replace(side, date=None) for side in new]).periods
    assert (period.start, period.end, period.games) == (None, None, 100)


def test_old_games_say_less_about_now():
    close, apart = rate(played([1200] * 20, days_apart=1)), rate(played([1200] * 20, days_apart=150))
    assert apart.high - apart.low > close.high - close.low


def test_one_mistyped_year_does_not_throw_the_other_games_away():
    sides = played([1500] * 60)
    sides[7] = replace(sides[7], date=datetime.date(2202, 1, 1))
    assert rate(sides).rating == pytest.approx(1500, abs=200)


@pytest.mark.parametrize("blitz", [400, 900, 1500])
def test_another_pool_never_takes_the_rating_beyond_what_the_pools_say(blitz):
    rapid = played([900] * 150)
    player = rate(rapid + played([blitz] * 140, seed=2, pool=BLITZ))
    said = [translate(part.rating, part.scale, RAPID) for part in player.parts]
    assert min(said) - 10 <= player.rating <= max(said) + 10
    assert player.rating == pytest.approx(rate(rapid).rating, abs=90)


def test_a_recent_rise_in_another_pool_lifts_the_rating():
    rapid = played([1200] * 150)
    steady, risen = (
        rate(rapid + played([*[950] * 100, *np.linspace(950, last, 40)], seed=2, days_apart=5, pool=BLITZ))
        for last in (950, 1500)
    )
    assert risen.rating > steady.rating + 80


def test_style_is_shared_so_a_second_pool_cannot_remove_it():
    rapid = played([1200] * 300, days_apart=0)
    alone, both = rate(rapid), rate(rapid + played([950] * 290, seed=2, days_apart=0, pool=BLITZ))
    assert both.high - both.low > 0.95 * (alone.high - alone.low)


def test_the_order_of_the_games_changes_nothing():
    sides = played(np.linspace(900, 1200, 40)) + played([800] * 30, seed=2, pool=BLITZ)
    shuffled = random.Random(1).sample(sides, len(sides))
    assert replace(rate(shuffled), per_game=()) == replace(rate(sides), per_game=())


@pytest.mark.parametrize("pool", [RAPID, Scale.LICHESS_RAPID, Scale.FIDE])
@pytest.mark.parametrize("games", [1, 3, 30, 200])
def test_confidence_follows_the_width(pool, games):
    player = rate(played([1900] * games, days_apart=0, pool=pool), scale=pool)
    width = player.high - player.low
    assert player.confidence == ("high" if width <= 450 else "medium" if width <= 700 else "low")


def test_below_the_floor_the_other_scales_go_on():
    weak, weaker = (rate(played([rating] * 30, pool=Scale.FIDE), scale=Scale.FIDE) for rating in (1200, 950))
    assert weak.rating == weaker.rating == 1400 and weak.at_floor
    assert remarks(weak)["strength.below-floor"] == {"scale": "FIDE", "floor": 1400}
    assert weaker.equivalents[RAPID] + 150 < weak.equivalents[RAPID] < translate(1400, Scale.FIDE, RAPID)


def test_an_engine_that_is_not_calibrated_widens_the_range():
    sides = played([1200] * 20)
    known, unknown = (rate(sides, learned_method("best", CALIBRATION, known_engine=known)) for known in (True, False))
    assert unknown.high - unknown.low > known.high - known.low + 50 and "strength.not-calibrated" in remarks(unknown)


@pytest.mark.parametrize("pool", [Scale.LICHESS_CLASSICAL, Scale.LICHESS_RAPID, RAPID])
def test_one_game_never_reads_beyond_what_one_game_can_show(pool):
    (side,) = played([1500], pool=pool)
    flawless = side.evidence._replace(output=ModelOutput((9,) * 5, (2,) * 5, (40,) * 5))
    assert 1900 < rate([replace(side, evidence=flawless)], scale=pool).rating < 2450


def test_a_rise_below_the_floor_is_still_a_rise():
    player = rate(played(np.linspace(400, 900, 400)), scale=Scale.FIDE)
    assert {period.rating for period in player.periods} == {1400} and player.trend.direction == "rising"


def test_games_of_one_day_give_no_change():
    sides = played([1200] * 5) + played([1200] * 60, seed=2, days_apart=0, start=START + datetime.timedelta(20))
    assert strength_of(sides).change(range(45), range(45, 65)) is None


def test_games_with_and_without_a_time_control_are_each_read_by_their_calibration():
    def unplaced(side, timing):
        return replace(side, evidence=side.evidence._replace(pools=(BLITZ, Scale.LICHESS_BLITZ), timing=timing))

    sides = [unplaced(side, Timing(side.index % 2)) for side in played([1200] * 9)]
    assert [{game.setting for game in group.games} for group in by_pool(sides, METHOD)] == [{"untimed"}, {"timed"}]
