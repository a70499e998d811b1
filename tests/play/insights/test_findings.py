import datetime
from dataclasses import replace

import numpy as np
import pytest
from histories import NO_STRENGTH, PLACES, claims, finds, history

from elometer.play.insights import breakdowns, chance
from elometer.play.insights.findings import findings
from elometer.play.insights.rating_path import rating_path, recent_form
from elometer.play.insights.results import Span
from elometer.play.review.side_analysis import SideAnalysis


def topics(games):
    return [finding.topic for finding in claims(games)]


def test_under_a_tenth_of_histories_without_a_weakness_are_told_of_one():
    assert sum(bool(claims(history(seed, games))) for seed in range(40) for games in (80, 500)) < 8


def test_a_planted_weakness_is_found_four_times_in_five():
    assert sum(finds(seed, place) for seed in range(10) for place in PLACES) >= 32


def test_one_weakness_is_told_once_with_its_games_and_what_to_train():
    games = history(1, weak_in="opening")
    (finding,) = claims(games)
    assert finding.title == "Results drop as Black in the French Defence"
    assert {games[number - 1].opening.family for number in finding.games} == {"French Defence"}
    assert (len(finding.games), games[finding.games[0] - 1].score) == (100, 0)
    assert finding.evidence.values["notes"][0].values["record"].values["games"] == 100
    assert finding.train.kind == "insights.train-line" and finding.chance <= 0.05


@pytest.mark.parametrize(("place", "advice"), [("imbalanced", "imbalanced"), ("time control", "pace")])
def test_each_weakness_has_its_training(place, advice):
    assert claims(history(2, weak_in=place))[0].train.kind == f"insights.train-{advice}"


def test_performance_a_hundred_below_the_rating_asks_for_tactics():
    def overrated(points):
        return [replace(each, rating=each.rating + points) for each in history(3, 1000)]

    assert (topics(overrated(130)), topics(overrated(70))) == (["tactics"], [])


def test_lasting_volatility_asks_for_consistency_but_a_new_account_does_not():
    games = history(4, 200)
    assert topics([replace(each, change=5 * each.change) for each in games]) == ["consistency"]
    provisional = [replace(each, change=each.change * (30 if each.number < 5 else 1)) for each in games]
    assert rating_path(provisional, NO_STRENGTH).volatility > 20 and not topics(provisional)


def test_losing_on_time_more_than_winning_on_time_asks_for_clock_habits():
    def flagged(each):
        return replace(each, game=replace(each.game, tags={"termination": "Bo won on time"}))

    assert topics([flagged(each) if each.score == 0 and each.number % 2 else each for each in history(5)]) == ["clock"]


def test_won_positions_that_slip_away_are_a_finding():
    def ahead(each):
        return replace(each, analysis=SideAnalysis((), (), None, {}, (True,)))

    games = [ahead(each) if each.score == 0 and each.number % 2 else each for each in history(6)]
    (finding,) = claims([each for each in games if each.analysis.leads[0] or each.score == 0 or each.number % 4 == 0])
    assert finding.topic == "converting" and all(games[number - 1].score < 1 for number in finding.games)


def test_one_bad_day_is_no_weakness():
    games = history(7, 300)
    day, control = datetime.date(2030, 1, 1), history(1, 5, "time control")
    rare = next(each.game.time_control for each in control if each.time_control == "4+1")

    def at(each, date, score):
        return replace(each, score=score, game=replace(each.game, date=date, time_control=rare))

    games[:25] = [at(each, day, 0) for each in games[:25]]
    games[25:50] = [at(each, day + datetime.timedelta(1), each.number % 2) for each in games[25:50]]
    spread = [replace(each, game=replace(each.game, date=None)) for each in games]
    assert ("pace" in topics(games), "pace" in topics(spread)) == (False, True)


def test_there_are_at_most_five_findings():
    games = history(8, 3000)
    bad = [f"Opening {number}" for number in range(4, 12)]
    assert len(claims([replace(each, score=0) if each.opening.family in bad else each for each in games])) == 5


def test_too_few_games_are_said_to_be_too_few():
    games = [replace(each, score=0) for each in history(9, 19)]
    found, looked_at, note = findings(games, NO_STRENGTH, breakdowns.skills(games))
    assert (found, looked_at, note.kind, note.values["games"]) == ((), 0, "insights.too-few-games", 19)


def test_a_cells_range_holds_the_true_performance_nine_times_in_ten():
    random = np.random.default_rng(0)
    leads = random.normal(0, 100, 30)
    spans = [chance.surplus_span(leads, 1.0 * (random.random(30) < chance.expected(leads + 80))) for _ in range(400)]
    assert 0.86 < np.mean([span.low <= 80 <= span.high for span in spans]) < 0.96


def around(value, half=130):
    return Span(value, value - half, value + half)


@pytest.mark.parametrize(
    ("results", "moves", "rise", "lead", "score", "form"),
    [
        (around(40), around(20), 15, 0, 0.55, "plateau"),
        (around(200), around(60), 70, 0, 0.75, "progress"),
        (around(200), None, 70, 0, 0.75, "progress"),
        (around(200), around(-60), 70, 0, 0.75, "plateau"),
        (around(20), around(0), 10, 180, 0.75, "kind-pairings"),
        (around(-20), around(170), -5, 0, 0.48, "ahead-of-rating"),
        (around(-20), around(170), 120, 0, 0.48, "progress"),
        (around(200), None, 0, 0, 0.75, "ahead-of-rating"),
        (around(-200), around(-30), -70, 0, 0.25, "slump"),
    ],
)
def test_the_last_twenty_games_get_their_form(results, moves, rise, lead, score, form):
    assert recent_form(results, moves, rise, lead, score) == form
