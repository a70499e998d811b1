"""Plans and team matches."""

import subprocess
import sys
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from elometer.errors import UsageError
from elometer.ratings.calculator import team_match
from elometer.ratings.plans import goals, planning
from elometer.ratings.systems import odds
from elometer.ratings.systems.changes import Result
from elometer.ratings.systems.dispatch import Rules
from elometer.scales.scale import expected_score

RATINGS = st.integers(400, 2900)


@given(RATINGS, st.lists(RATINGS, min_size=1, max_size=9))
def test_distribution_is_whole_and_keeps_the_expected_score(rating, opponents):
    totals = odds.totals(odds.chances(rating, opponent, "elo") for opponent in opponents)
    assert min(totals) >= 0 and sum(totals) == pytest.approx(1)
    mean = sum(halves / 2 * chance for halves, chance in enumerate(totals))
    assert mean == pytest.approx(sum(expected_score(rating, opponent) for opponent in opponents))


def test_masters_draw_more():
    assert odds.chances(2600, 2600, "elo")[1] > 2 * odds.chances(1400, 1400, "elo")[1]


def test_sections_side_by_side(ask, tmp_path):
    found = ask(f"plan event --rating 2300 --target 2320 --field Open=2400 --chart {tmp_path}/p.svg")
    weak, level, strong = found["events"][0]["outlooks"]
    other, short = ask("plan event --rating 2300 --field Open=2400 --field B=2100,2200,2350")["events"]
    assert other["rounds"] == 3
    assert level["expected_change"] == pytest.approx(0, abs=1e-6) and level["score"]["low"] < level["score"]["high"]
    assert weak["target_chance"] < level["target_chance"] < strong["target_chance"]
    assert 0 < level["norm_chances"]["GM"] < level["norm_chances"]["IM"] < 0.3
    assert (short["rounds"], short["rank"], short["top_30_percent"], found["level"]["name"]) == (3, 2, False, "master")
    assert "Open, form +100" in (tmp_path / "p.svg").read_text()


def test_a_large_field_is_a_seeded_swiss(ask, write):
    field = write("Name;Elo\n" + "".join(f"P{n};{1500 + 20 * n}\n" for n in range(30)) + "New;\n", "entrants.csv")
    found, again = (ask("plan event --rating 2000 --rounds 5 --form 0 --field", field) for _ in range(2))
    (plan,) = found["events"]
    assert found == again and (plan["method"], plan["top_30_percent"]) == ("simulated", True)
    assert abs(plan["outlooks"][0]["expected_change"]) < 2 and 2.8 < plan["outlooks"][0]["expected_score"] < 4
    assert "1 players have no rating" in " ".join(found["notes"])


def test_goal(ask):
    found = ask("plan goal --rating 1500 --k 20 --score-rate 60% --games-a-month 10")
    assert [step["score"] for step in found["steps"][:3]] == [10, 15, 20]
    assert found["paces"] == [{"points": 100, "games": 50, "months": 5.0}]
    assert ask("plan goal --rating 1500 --opponent 1500 --score-rate 0.6")["paces"][0]["games"] is None


def test_an_edge_comes_only_from_form_or_the_cap(ask):
    fair, capped, underrated = (
        ask(f"plan opponents --rating 2000 {flag}")["opponents"] for flag in ("--system elo", "", "--form 50")
    )
    assert all(stake["expected_change"] == 0 for stake in fair)
    assert [stake["gap"] for stake in capped if stake["expected_change"] > 0] == [-600, -500]
    assert all(stake["edge_from_form"] > 0 for stake in underrated)


def test_a_record_claims_only_what_beats_chance():
    even = [(1500, Result(1500, Fraction(game % 2))) for game in range(200)]
    upsets = [(1500, Result(1700, Fraction(game % 2))) for game in range(100)]
    many, few = (planning.record_by_band(even + some)[1] for some in (upsets, upsets[:10]))
    assert (many.band.kind, many.clear, few.clear) == ("ratings.band-higher", True, False)


@pytest.mark.parametrize(
    ("question", "field"),
    [
        (lambda: planning.plan_event(1500, planning.Field("", [1500], 0), Rules(), None, [0]), "rounds"),
        (lambda: planning.plan_event(1500, planning.Field("", [1500], 9), Rules(), None, [2000]), "form"),
        (lambda: planning.stakes(1500.5, 0, Rules("fide")), "rating"),
        (lambda: goals.Climb(1500, None, 10, Rules()).pace(100, 1.4), "score_rate"),
        (lambda: goals.Climb(1500, None, 0, Rules()), "games_a_month"),
        (lambda: team_match.play([], Rules()), "boards"),
    ],
)
def test_an_impossible_question_names_its_option(question, field):
    with pytest.raises(UsageError) as caught:
        question()
    assert caught.value.note.field == field


@pytest.mark.parametrize(
    ("board", "kind"),
    [("2000:1", "ratings.no-board"), ("2000/x1-1900", "ratings.no-k"), ("2000/0-1900", "ratings.k-range")],
)
def test_a_board_is_checked_as_it_is_read(board, kind):
    with pytest.raises(UsageError) as caught:
        team_match.read_board(board)
    assert caught.value.note.kind == kind


def test_match(ask):
    found = ask("match Ann-Marie=1600/20-1800:1 2000+1800-1900:d 1500-1500 --k 10")
    first, shared, _, waiting = found["home"]["players"]
    assert (first["name"], first["new_rating"], found["away"]["players"][0]["change"]) == (
        "Ann-Marie",
        1615,
        pytest.approx(-7.6, abs=0.01),
    )
    assert shared["change"] < 0 and (waiting["change"], waiting["if_win"]) == (None, 5)
    assert (found["home"]["score"], found["home"]["expected"]) == (1.5, pytest.approx(1.24, abs=0.01))
    assert sum(found["odds"].values()) == pytest.approx(1) and found["odds"]["win"] < found["odds"]["loss"]
    assert found["odds_now"]["loss"] == 0


@pytest.mark.parametrize(
    "line",
    [
        "calc --rating 1500 1500:1",
        "performance 2000 --score 1",
        "norm",
        "match 1500-1500",
        "plan event --rating 1500 --field 1500",
    ],
)
def test_arithmetic_imports_no_model(line):
    code = "import sys; from elometer.cli.main import main; assert not main(sys.argv[1:]); print(*sys.modules)"
    modules = subprocess.run(
        [sys.executable, "-c", code, *line.split()], check=True, capture_output=True
    ).stdout.split()
    assert {b"numpy", b"numba", b"jinja2", b"elometer.strength"}.isdisjoint(modules)


def test_a_goal_is_told_in_good_english(cli):
    games = cli("plan", "goal", "--rating", 1500, "--system", "elo", "--json").json["paces"][0]["games"]
    told = " ".join(cli("plan", "goal", "--rating", "1,500", "--system", "elo", "--games-a-month", games).out.split())
    assert f"{games} games, 1 month " in told and "1500 is at club level" in told


@pytest.mark.parametrize(
    ("flags", "games"),
    [
        ("--rating 2350 --target 2500", 25 + 100),
        ("--rating 2350 --target 2500 --k 20", 75),
        ("--rating 2260 --target 2360 --birth-year 2012 --date 2026-01-01", 10 + 30),
        ("--rating 1800 --target 1900 --birth-year 2008 --date 2026-12-02", 10 + 30),
        ("--rating 1800 --target 1900 --games-played 20", 10 + 30),
        ("--rating 1770 --target 1870 --system elo", 10 + 35),
        ("--rating 1800 --target 1900 --games-a-month 70", 100),
    ],
)
def test_a_goal_follows_k_as_it_changes(ask, flags, games):
    assert ask(f"plan goal --score-rate 60% {flags}")["paces"][-1]["games"] == games


def test_the_score_for_a_goal_follows_k_too(ask):
    assert ask("plan goal --rating 2400 --target 2450")["steps"][-1]["score"] == 55
    assert ask("plan goal --rating 2350 --target 2500")["steps"][-1]["score"] == 62.5


def test_an_entrant_does_not_meet_themselves(ask, write):
    listed = write("name,rating\nAnn,2000\nBo,1800\nCy,1700\nDi,1600\n", "entrants.csv")
    for field in (listed, "2000,1800,1700,1600"):
        (plan,) = ask("plan event --rating 2000 --rounds 3 --field", field)["events"]
        assert (plan["average"], plan["players"], plan["method"]) == (1700, 4, "exact")
    assert ask("plan event --rating 2000 --field 2000,1800,1600")["events"][0]["average"] == 1800  # the very opponents


@pytest.mark.parametrize(
    ("text", "sections"),
    [
        ("Open=2050 U2000=1850", [("Open", 2050), ("U2000", 1850)]),
        ("Open: 2000,2100; Under 2000: 1850", [("Open", 2050), ("Under 2000", 1850)]),
        ("Open=\n2000\n2100\n2200\nU2000\n1700\n1800\n1900", [("Open", 2100), ("U2000", 1800)]),
        ("Open=2000\n2100\n2200", [("Open", 2100)]),
        ("1900\n" * 5 + "\n" + "1700\n" * 5, [("5 x 1900", 1900), ("5 x 1700", 1700)]),
        ("A=1900\nA=1700", [("A", 1900), ("A (2)", 1700)]),
    ],
)
def test_no_typed_section_is_dropped_or_merged(ask, text, sections):
    events = ask("plan event --rating 1950 --form 0 --field", text)["events"]
    assert [(event["name"], event["average"]) for event in events] == sections


def test_three_bare_lines_are_ambiguous(cli):
    reply = cli("plan", "event", "--rating", 1950, "--field", "2050\n1900\n1700")
    assert reply.status == 2 and "Open=2050" in reply.err


@pytest.mark.parametrize(
    ("result", "scores"),
    [
        ("+", (1, 0)),
        ("+/-", (1, 0)),
        ("1-0F", (1, 0)),
        ("-", (0, 1)),
        ("-:+", (0, 1)),
        ("-/-", (0, 0)),
        ("0-0", (0, 0)),
    ],
)
def test_a_forfeit_scores_but_is_not_rated(ask, result, scores):
    found = ask(f"match 2000-1900:{result} 1800-1800")
    assert (found["home"]["score"], found["away"]["score"]) == scores
    assert {(team["players"][0]["change"], team["average_change"]) for team in (found["home"], found["away"])} == {
        (None, None)
    }
    assert (found["odds_now"]["loss"] == 0) == (scores == (1, 0))


def test_a_game_with_an_unrated_player_scores_but_is_not_rated(ask):
    found = ask("match Ann=unrated-1900:1 1800-0:d UNR-unr 1600-1600:1 --k 20 --system fide")
    assert (found["home"]["score"], found["home"]["expected"], found["away"]["average_change"]) == (2.5, 2, -10)
    assert [player["change"] for player in found["home"]["players"]] == [None, None, None, 10]
