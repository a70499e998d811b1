"""Rating changes and performances: worked examples, rules at their edges, and invariants."""

import datetime
import subprocess
import sys
from fractions import Fraction
from xml.etree import ElementTree

import pytest
from conftest import pgn
from hypothesis import given
from hypothesis import strategies as st

from elometer.errors import UsageError
from elometer.notes import sentences
from elometer.ratings.shorthand import typed_games
from elometer.ratings.systems import dispatch, fide, glicko, uscf
from elometer.ratings.systems.changes import Result
from elometer.ratings.systems.dispatch import EventResults, Rules
from elometer.ratings.systems.performances import performance
from elometer.scales.scale import expected_score

RATINGS = st.integers(1400, 2649)
SCORES = st.sampled_from([Fraction(0), Fraction(1, 2), Fraction(1)])
RESULTS = st.lists(st.builds(Result, RATINGS, SCORES, st.none(), st.none()), min_size=1, max_size=12)
TODAY = datetime.date(2026, 1, 1)


def kinds(rating, games, system, **rules):
    return [note.kind for note in dispatch.rate(rating, typed_games([games]), Rules(system, **rules)).notes]


@pytest.mark.parametrize(
    ("line", "expected", "new"),
    [
        ("--rating 1600 --k 20 1800:1", 0.240, 1615),
        ("--rating 2200 --k 10 2150:½", 0.571, 2199),
        ("--rating 1500 1400:1 1600:0 --k 30 1500:d 1550:W 1450:0", 2.537, 1499),
        ("--rating 1500 --k 12.5 1500:0,5x4", 2, 1500),
    ],
)
def test_classic_elo(ask, line, expected, new):
    found = ask(f"calc {line}")
    assert (found["expected"], found["new_rating"]) == (pytest.approx(expected, abs=0.001), new)
    assert sum(game["change"] for game in found["games"]) == pytest.approx(found["change"])


@pytest.mark.parametrize(("rating", "k"), [("1799", 30), ("1800", 20), ("2200", 20), ("2201", 10), ("beginner", 40)])
def test_k_is_chosen_and_shown(ask, rating, k):
    found = ask(f"calc --rating {rating} 1500:1")
    assert found["k"] == k and f"K is {k}" in found["notes"][0]


@pytest.mark.parametrize(
    ("rating", "facts", "k", "case", "caveats"),
    [
        (2000, {}, 20, "established", []),
        (2000, {"birth_year": 2010}, 40, "junior", []),
        (2250, {"birth_year": 2010, "peak": 2310}, 40, "junior", ["ratings.k-junior-again-unconfirmed"]),
        (2250, {"birth_year": 2010, "peak": 2400}, 10, "2400", ["ratings.k-order-unconfirmed"]),
        (2450, {"games_played": 20}, 40, "new", ["ratings.k-order-unconfirmed"]),
    ],
)
def test_fides_k_comes_with_its_case_and_what_is_unconfirmed(rating, facts, k, case, caveats):
    found, (chosen, *others) = Rules("fide", TODAY, **facts).k_for(rating)
    assert (found, chosen.values["reason"].kind) == (k, f"ratings.k-case-{case}")
    assert [note.kind for note in others] == caveats


def test_a_note_is_of_an_unconfirmed_kind_exactly_if_it_says_so():
    for name, sentence in (*sentences("ratings").items(), *sentences("norms").items()):
        assert name.endswith("-unconfirmed") == ("unconfirmed" in sentence), name


def test_options_that_a_system_does_not_read_are_named():
    note = dispatch.rate(1500, typed_games(["1500:1"]), Rules(k=20, rd=80, idle_days=3)).notes[-1]
    assert (note.kind, [option.field for option in note.values["options"]]) == ("ratings.unused", ["rd", "idle_days"])


@pytest.mark.parametrize(
    ("field", "value"), [("system", "dwz"), ("speed", "bullet"), ("k", 0), ("birth_year", 1800), ("rd", 501)]
)
def test_a_rule_out_of_range_names_its_option(field, value):
    with pytest.raises(UsageError) as caught:
        Rules(**{"system": "fide", field: value})
    assert caught.value.note.field == field


def test_a_choice_may_be_written_in_capitals():
    assert Rules("FIDE", TODAY, speed="Blitz") == Rules("fide", TODAY, speed="blitz")


@pytest.mark.parametrize(
    ("rating", "games", "system", "kind", "field"),
    [
        (None, "1500:1", "elo", "ratings.rating-needed", "rating"),
        (1500.5, "1500:1", "fide", "ratings.rating-not-whole", "rating"),
        (1500, "1500.5:1", "fide", "ratings.rating-not-whole", None),
        (1500, "1500:1 @ 1500:1", "uscf", "ratings.several-events", None),
        (1500, "1500/x:1", "glicko", "ratings.no-game", None),
        (1500, "1500/501:1", "glicko", "ratings.deviation-range", None),
    ],
)
def test_an_error_names_the_rating_only_if_that_is_at_fault(rating, games, system, kind, field):
    with pytest.raises(UsageError) as caught:
        kinds(rating, games, system)
    assert (caught.value.note.kind, caught.value.note.field) == (kind, field)


def test_typed_games_are_rated_without_importing_the_other_systems_or_the_norm_checks():
    code = "import sys, elometer.ratings.shorthand, elometer.ratings.systems.performances; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], check=True, capture_output=True, text=True).stdout.split()
    assert {"uscf", "glicko", "conditions", "statistics"}.isdisjoint(name.rpartition(".")[2] for name in modules)


@pytest.mark.parametrize(
    ("line", "field", "value"),
    [
        ("--rating 2813 2400:1", "expected", 0.93),
        ("--rating 2813 2400:1 --date 2025-09-30", "expected", 0.92),
        ("--rating 2400 2813:0", "expected", 0.08),
        ("--rating 2813 2400:1 --speed blitz", "expected", 0.92),
        ("--rating 2813 2213:1 2400:1 --speed blitz", "score", 1),
        ("--rating 2400 1900:1 1700:1 --date 2023-01-01", "expected", 0.96 + 0.92),
        ("--rating 2400 1900:1 --date 2009-06-30", "expected", 0.89),
        ("--rating 2000 --k 5 2000:0", "new_rating", 1997),
        ("--rating 2000 --k 5 2000:0 --date 2018-01-01", "new_rating", 1998),
        ("--rating 2000 --k 20 2000:dx39", "k", 17),
        ("--rating 2000 --k 10 2005:d @ 2005:dx4", "new_rating", 2001),
        ("--rating 2299 --birth-year 2008 --date 2026-12-31 2000:1", "k", 40),
        ("--rating 2299 --birth-year 2008 --date 2027-01-01 2000:1", "k", 20),
        ("--rating 2350 --peak 2400 2000:1", "k", 10),
        ("--rating 1405 1405:0", "published", False),
        ("--rating unrated 2000:1x4", "new_rating", None),
        ("--rating unrated 2300:1x5", "new_rating", 2200),
        ("--rating unrated 2000:0x3 @ 1800:dx5", "new_rating", 1800),
    ],
)
def test_fide_rules_at_their_edges(ask, line, field, value):
    assert ask(f"calc --system fide {line}")[field] == pytest.approx(value)


def test_an_unconfirmed_rule_is_named_only_where_it_decides():
    wide, narrow = (kinds(1900, game, "fide", k=20, date=datetime.date(2023, 1, 1)) for game in ("2400:0", "2200:0"))
    assert "ratings.lower-capped-unconfirmed" in wide and not narrow


@pytest.mark.parametrize(
    ("line", "new"),
    [
        ("--rating 1500 --games-played 4 1600:1 1400:0", 1500),
        ("--rating 1200 --games-played 4 --record won 1200:0", 1120),
        ("--rating 1705 --peak 1941 1300:0x4", 1700),
        ("--rating 1500 --match 1500:1x10", 1550),
    ],
)
def test_us_chess(ask, line, new):
    assert ask(f"calc --system uscf {line}")["new_rating"] == new


def test_us_chess_bonus_needs_three_games_and_follows_the_date():
    def bonus(games, year):
        found = uscf.rate(uscf.Member(1500), [Result(1700, 1)] * games, uscf.bonus_threshold(datetime.date(year, 6, 1)))
        return found.change - found.k * (games - found.expected)

    assert bonus(2, 2025) == pytest.approx(0) and bonus(4, 2025) - bonus(4, 2024) == pytest.approx(4)
    assert [bonus(4, 2025) - bonus(4, year) for year in (2014, 2015, 2017)] == pytest.approx([0, 4, 8])


def test_glickmans_example(ask):
    first, second = (
        ask(f"calc --system {s} --rating 1500 --rd 200 1400/30:1 1550/100:0 1700/300:0") for s in ("glicko", "glicko2")
    )
    assert (1500 + first["change"], first["deviation"]) == pytest.approx((1464.1, 151.4), abs=0.05)
    assert (1500 + second["change"], second["deviation"]) == pytest.approx((1464.0507, 151.5165), abs=1e-4)


def test_lichess_lifts_gains_and_keeps_its_limits():
    def play(score, speed):
        return glicko.lichess(glicko.State(1500, 45), [(0, [Result(1500, score)])], speed)

    assert play(1, "rapid").change == pytest.approx(1.015 * play(1, None).change)
    assert play(0, "rapid").change == play(0, None).change and play(0, None).deviation == 45


@given(RATINGS, RATINGS, SCORES, st.sampled_from(["elo", "fide"]))
def test_one_players_gain_is_the_others_loss(a, b, score, system):
    def change(rating, other, points):
        return dispatch.rate(rating, [EventResults([Result(other, points)])], Rules(system, TODAY, k=20)).change

    assert change(a, b, score) + change(b, a, 1 - score) == pytest.approx(0, abs=1e-9)


@given(RATINGS, RESULTS, st.sampled_from(dispatch.SYSTEMS))
def test_a_better_result_never_costs(rating, results, system):
    lost, won = (
        dispatch.rate(rating, [EventResults([*results, Result(2000, s)])], Rules(system, TODAY)) for s in (0, 1)
    )
    assert won.change >= lost.change and won.new_rating >= lost.new_rating


@given(RATINGS, RESULTS)
def test_a_fide_period_does_not_depend_on_the_order(rating, results):
    forward, backward = (fide.period(rating, [fide.RatedEvent(TODAY, rating, r)], 20) for r in (results, results[::-1]))
    assert forward.change == backward.change and isinstance(forward.change, Fraction)


@given(RESULTS)
def test_exact_performance_expects_the_score(results):
    opponents, score = [r.opponent for r in results], sum(r.score for r in results)
    found = performance(opponents, score)
    if score in (0, len(results)):
        assert found.exact is found.logistic is None and abs(found.fide - found.average_opponent) == 800
    else:
        assert sum(expected_score(found.exact, o) for o in opponents) == pytest.approx(float(score), abs=0.01)


def test_the_four_performances(ask):
    found = ask("performance 2476x9 --score 6 --rating 2380 --k 20")
    assert [found[name] for name in ("fide", "logistic", "linear", "exact")] == [2601, 2596.4, 2609.3, 2596.4]
    assert (found["expected"], found["change"], found["new_rating"]) == (3.33, 53.4, 2433)
    assert ask("performance 2000 --games 5 --score 4")["linear"] == 2240


@pytest.mark.parametrize(("title", "average"), [("GM", 2475), ("IM", 2325), ("WGM", 2275), ("WIM", 2125)])
def test_norm_levels_fell_by_one_point_in_2009(ask, title, average):
    def levels(opponent, day):
        return ask(f"performance {opponent}x9 --score 6 --date {day}")["norm_levels"]

    assert title in levels(average, "2009-07-01") and title not in levels(average - 1, "2009-07-01")
    assert title in levels(average + 1, "2009-06-30") and title not in levels(average, "2009-06-30")
    assert performance([average] * 9, 6).notes[0].kind == "norms.borderline"


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ("performance 2000x5 --score 6", "6"),
        ("performance 2000x5 --score 2.25", "2.25"),
        ("calc --rating 1500 --k 0 1500:1", "0"),
        ("calc --rating 1500 --k nan 1500:1", "nan"),
        ("calc --rating 25000 1500:1", "25000"),
        ("calc --rating 1500 1500:2", "'2'"),
        ("calc --rating 1500 1500", "'1500'"),
        ("calc --rating 1500 1500:1x999999999", "999999999"),
        ("calc --rating 1500 1500:1 --date 2025-02-30", "2025-02-30"),
        ("calc --system glicko --rating 1500 --rd inf 1500:1", "inf"),
        ("calc 1500:1", "beginner (800)"),
        ("norm --rounds 6", "6"),
        ("match 2000:1", "2000:1"),
        ("plan goal --rating 1500 --score-rate 140%", "1.4"),
    ],
)
def test_impossible_input_names_the_value(cli, line, value):
    reply = cli(*line.split())
    assert (reply.status, reply.out) == (2, "") and value in reply.err


def online(day, result, moves="1. e4 e5", **tags):
    known = {"Site": "https://lichess.org/x", "TimeControl": "300", "WhiteElo": 1500, "BlackElo": 1600}
    return pgn(moves, **{**known, "Date": f"2025.01.{day:02}", "Result": result, **tags})


def test_games_are_put_in_order_and_the_rest_counted_apart(ask, write):
    games = [
        online(9, "0-1", WhiteElo=1520, Termination="Time forfeit"),
        online(8, "*"),
        online(7, "0-1", "", Termination="forfeit"),
        online(6, "0-1", BlackElo="?"),
        online(5, "0-1", Event="Casual Blitz game"),
        online(4, "0-1", TimeControl="60"),
        online(1, "1-0", "1. e4 e5 2. Qd5"),
    ]
    found = ask("calc --player ann --k 20", write("".join(games)))
    typed = ask("calc --rating 1500 --k 20 1600:1 1600:0")
    assert [game["change"] for game in found["games"]] == [game["change"] for game in typed["games"]]
    assert found["apart"] == {"unfinished": 1, "forfeit": 1, "unrated": 2, "other-pool": 1}
    assert found["volatility"] == pytest.approx(abs(found["games"][0]["change"] - found["games"][1]["change"]) / 2)
    assert "lichess-bullet" in found["notes"][0]


def test_fide_games_are_rounded_period_by_period(ask, write):
    games = [
        pgn("1. e4 e5 1/2-1/2", Event=f"Open {m}", Round=1, Date=f"2025.0{m}.10", WhiteElo=2000, BlackElo=2020)
        for m in (1, 3)
    ]
    found = ask("calc --system fide --player Ann --rating 2000 --k 20", write("".join(games)))
    assert (found["change"], found["new_rating"]) == (1.2, 2002)


def test_chart_is_svg_and_names_stay_text(cli, write, tmp_path):
    name = "<script>&</script>"
    assert cli("calc", write(online(1, "1-0", White=name)), "--player", name, "--chart", tmp_path / "c.svg").status == 0
    chart = ElementTree.parse(tmp_path / "c.svg")
    assert any(name in (element.text or "") for element in chart.iter("{http://www.w3.org/2000/svg}title"))


def test_a_new_players_k_ends_after_twenty_games(ask):
    games = ask("calc --rating 1500 --games-played 19 1500:1x2")["games"]
    assert [game["change"] / (1 - game["expected"]) for game in games] == pytest.approx([40, 30])


def test_an_event_stays_one_though_another_game_falls_inside_it(ask, write):
    games = [("Open", 1, 1700), ("League", 2, 2400), ("Open", 3, 1900)]
    text = "".join(
        pgn("1. e4 e5 1-0", Event=e, Round=d, Date=f"2023.05.0{d}", WhiteElo=2400, BlackElo=o) for e, d, o in games
    )
    found = ask("calc --system fide --player Ann", write(text))["games"]
    assert {game["opponent"]: game["expected"] for game in found} == {1700: 0.92, 2400: 0.5, 1900: 0.96}
