"""Title norms, from typed games."""

import datetime
from fractions import Fraction
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from elometer.ratings.norms import checking, federations, requirements
from elometer.ratings.norms.conditions import Attempt, Person, Round
from elometer.ratings.norms.typed import norm_rounds
from elometer.ratings.systems import fide_tables

# Six from nine against 2475, with the least mix that passes.
NORM = "2475/GM/GER:1x3 2475/FM/FRA:dx2 2475/ENG:dx4"
DAY = datetime.date(2026, 1, 1)


@pytest.fixture
def gm(ask):
    return lambda games, flags="--exemption none": ask(f"norm {games} --title GM --federation ENG {flags}")["norms"][0]


def checked(games, title="GM", exempt=False):
    attempt = Attempt(Person("Ann", None, "", "ENG"), norm_rounds([games]), 9, DAY, exempt=exempt)
    return next(norm for norm in checking.check_all(attempt) if norm.title == title)


def test_norm_on_the_very_point():
    norm = checked(NORM)
    assert (norm.status, norm.performance, norm.counts_as) == ("achieved", 2600, 9)
    assert [note.kind for note in norm.notes] == ["norms.borderline"]


@pytest.mark.parametrize(
    ("games", "test", "margin"),
    [
        (NORM.replace("2475", "2474"), "performance", ("norms.short", 1)),
        (NORM.replace("GM/GER:1x3", "GM/GER:1x2 2475/IM/GER:1"), "high_titles", ("norms.short", 1)),
        (NORM.replace("FM", "CM"), "title_holders", ("norms.short", 2)),
        (NORM.replace("FRA", "GER"), "federations", ("norms.short", 1)),
        (NORM.replace("FRA", "FID"), "federations", ("norms.short", 1)),
        (NORM.replace("GER:1x3", "GER:1 2475/GM/ENG:1x2"), "own_federation", ("norms.over", 1)),
        (NORM.replace("ENG", "GER"), "one_federation", ("norms.over", 1)),
        (NORM.replace("2475", "2379").replace(":d", ":1"), "average", ("norms.short", 1)),
        (NORM.replace("2475", "2800").replace(":d", ":0"), "score", ("norms.short", 0.5)),
    ],
)
def test_each_test_fails_alone_and_says_by_how_much(games, test, margin):
    norm = checked(games)
    assert (norm.status, [each.name for each in norm.tests if not each.passed]) == ("missed", [test])
    assert [(reason.kind, reason.values["by"]) for reason in norm.reasons] == [margin]


def test_only_the_lowest_opponent_is_raised(gm):
    lines = gm("2600/GM/GER:dx5 2600/GM/FRA:dx2 2000/ENG:1 0/ENG:1")["lines"]
    assert [line["counted_rating"] for line in lines[-2:]] == [2000, 2200]


def test_a_win_and_a_tail_may_be_dropped_but_no_draw(gm):
    dropped = gm(f"1500/ENG:1 {NORM} 2475/ESP:0")
    assert dropped["status"] == "achieved"
    assert [line["round"] for line in dropped["lines"] if line["counted_rating"] is None] == [1, 11]
    assert gm(f"1500/ENG:d {NORM}")["status"] == "missed"
    assert gm(f"{NORM} 2475/ESP:0", "--format round-robin")["status"] == "missed"


@pytest.mark.parametrize(
    ("ninth", "status"),
    [("bye", "achieved"), ("2000/ENG:+", "achieved"), ("bye:0.5", "missed"), ("2000/ENG:-", "missed")],
)
def test_eight_games_and_an_unplayed_point(gm, ninth, status):
    assert gm(f"{ninth} 2600/GM/GER:dx4 2600/GM/FRA:dx4")["status"] == status


def test_last_round_forfeit_counts_as_an_affordable_loss(gm):
    games = "bye:0 2600/GM/GER:1x4 2600/GM/FRA:dx4 2600/ENG:+"
    assert (gm(games)["status"], gm(games)["score"]) == ("achieved", 6)


def test_seven_games_are_enough_in_a_team_championship(gm):
    games = "2600/GM/GER:dx4 2600/GM/FRA:dx3"
    assert [gm(games, f"--rounds 7 --format {kind}")["status"] for kind in ("team-championship", "swiss")] == [
        "achieved",
        "missed",
    ]


def test_missing_facts_are_named_unless_they_cannot_matter(gm):
    untitled = checked("2600:dx9")
    assert (untitled.status, untitled.reasons[0].kind) == ("unknown", "norms.titles-unknown")
    assert gm("2600:0x9")["status"] == "missed"
    assert [gm("2600/GM/ENG:dx9", flag)["status"] for flag in ("", "--exemption zonal")] == ["unknown", "achieved"]
    women = checked(NORM, "WGM")
    assert (women.status, women.reasons[0].field) == ("unknown", "sex")


def test_a_norm_that_needs_an_exemption_says_so():
    needed, spare = (checked(games, exempt=True) for games in ("2650/GM/ENG:dx9", NORM.replace("2475", "2480")))
    assert [note.kind for note in needed.notes] == ["norms.one-without-exemption", "norms.exemption-unconfirmed"]
    assert not spare.notes


def test_what_is_still_needed_is_enough_and_one_point_less_is_not(gm):
    so_far = "2500/GM/GER:1x2 2400/IM/FRA:dx4"
    norm = gm(so_far)
    assert norm["status"] == "possible" and len(norm["needs"]) > 2
    short = checked(so_far).reasons[0].values
    assert (short["count"], short["who"].values) == (1, {"titles": ("GM",)})
    for need in norm["needs"]:
        scores = [min(1, max(0, need["score"] - game)) for game in range(3)]
        for rating, status in ((need["average"], "achieved"), (need["average"] - 1, "missed")):
            assert gm(" ".join([so_far, *(f"{rating}/GM/ESP:{score}" for score in scores)]))["status"] == status
    assert gm("2400/GM/GER:0x6")["status"] == "missed"


def test_table_for_nine_rounds(ask):
    table = {row["score"]: row["least_average"]["GM"] for row in ask("norm --rounds 9")["table"]}
    assert [table[score] for score in (7, 6.5, 6, 5.5, 5, 4.5, 4, 3.5)] == [
        2380,
        2434,
        2475,
        2520,
        2557,
        2600,
        2643,
        2680,
    ]
    assert min(table) == 3.5


def passes(games):
    """The IM norm, straight from the regulations."""
    n, score = len(games), sum(game.score for game in games)
    people = [game.opponent for game in games]
    ratings, codes = sorted(p.rating for p in people), [p.federation for p in people]
    mean = (2 * (max(ratings[0], 2050) + sum(ratings[1:])) + n) // (2 * n)
    return (
        n >= 9
        and 2 * sum(bool(p.title) for p in people) >= n
        and sum(p.title in ("GM", "IM") for p in people) >= max(3, n / 3)
        and len(set(codes) - {"ENG"}) >= 2
        and codes.count("ENG") <= 3 * n / 5
        and max(map(codes.count, codes)) <= 2 * n / 3
        and mean >= 2230
        and score >= Fraction(35, 100) * n
        and mean + fide_tables.difference((200 * score + n) // (2 * n)) >= 2450
    )


@given(st.randoms(use_true_random=False), st.integers(9, 12))
def test_search_agrees_with_brute_force(random, length):
    def game(number):
        person = Person(
            str(number),
            random.choice([2350, 2450, 2250, 1800]),
            random.choice(["IM", "", "FM"]),
            random.choice(["ENG", "GER", "FRA"]),
        )
        return Round(number, "played", Fraction(random.choice([2, 1, 2, 0]), 2), person)

    games = tuple(map(game, range(1, length + 1)))
    expected = any(
        passes([game for game in games[:end] if game not in dropped])
        for end in range(9, length + 1)
        for count in range(end - 8)
        for dropped in combinations([game for game in games[:end] if game.score == 1], count)
    )
    found = checking.check(Attempt(Person("", 2300, "", "ENG"), games, length, DAY), requirements.standards(DAY)[1])
    assert (found.status == "achieved") == expected


def test_needs_allow_for_the_raise_dropped_wins_and_one_federation(gm):
    assert gm("2600/GM/GER:dx3 2600/GM/FRA:1x3 2600/GM/ESP:dx2")["needs"][0]["average"] == 1400
    first = gm("1500/ENG:1x2 2500/GM/GER:dx3 2500/GM/FRA:1x2 2500/GM/ESP:1x2", "--rounds 11")["needs"][0]
    assert (first["games"], first["score"], first["dropped"]) == (1, 0, 1)
    assert "Of the 3 opponents left, 2 must be from outside GER" in gm("2500/GM/GER:1x5 2500/GM/ESP:d")["reasons"]


def test_a_national_championship_exempts_the_hosts_players_alone(gm):
    assert [gm("2600/GM/GER:dx9", f"--exemption national --host {h}")["status"] for h in ("ENG", "GER")] == [
        "achieved",
        "missed",
    ]


def test_what_is_still_needed_allows_for_a_pairing_bye_in_nine_rounds(ask):
    games = "2500/GM/GER:1 2500/GM/FRA:1 bye 2500/GM/ESP:0.5 2450/IM/ITA:1"
    (norm,) = ask(f"norm {games} --federation ENG --title GM")["norms"]
    need = next(need for need in norm["needs"] if need["score"] == 2)
    assert need["games"] == 4

    def status(average):
        rest = " ".join(f"{average}/GM/{federation}:0.5" for federation in ("NED", "NOR", "POL", "SWE"))
        return ask(f"norm {games} {rest} --federation ENG --title GM")["norms"][0]["status"]

    assert (status(need["average"]), status(need["average"] - 1)) == ("achieved", "missed")


@pytest.mark.parametrize("flags", ["--federation Englnd", "--federation EN", "--host Ruritania"])
def test_a_federation_is_three_letters(flags, cli):
    reply = cli("norm", *NORM.split(), *flags.split())
    assert reply.status == 2 and "three letters" in reply.err


def test_a_warning_about_a_code_names_its_option():
    (note,) = federations.warnings_about("rmo", "host")
    assert (note.kind, note.field, note.values) == ("norms.unknown-federation", "host", {"code": "RMO"})


def test_a_code_that_is_not_fides_brings_a_warning(cli, write):
    def warned(*words):
        return [message[:3] for message in cli(*words, "--json").json["warnings"] if "check the code" in message]

    assert warned("norm", *NORM.split(), "--federation", "gbr", "--host", "RMO") == ["GBR", "RMO"]
    assert warned("norm", "2400/XYZ:1", "--federation", "XYZ", "--host", "Romania") == ["XYZ"]
    event = write("name,rating,r1\nAnn,2000,2w1\nBo,1900,1b0", "event.csv")
    assert warned("tournament", event, "--host", "rmo") == ["RMO"]
    assert cli("tournament", event, "--host", "Ruritania").status == 2


def test_a_known_last_opponent_bounds_what_is_possible(gm):
    eight = NORM.replace("dx4", "dx2 2475/ENG:0")
    assert gm(f"{eight} 2475/ENG:?")["status"] == "possible"
    assert gm(f"{eight} 1900/ENG:?")["status"] == "missed"


def test_typed_games_take_the_events_name(cli, tmp_path):
    cli("norm", *NORM.split(), "--event", "Spring Open", "--html", tmp_path / "norm.html")
    assert "Spring Open, under the rules" in (tmp_path / "norm.html").read_text("utf-8")


def test_the_table_says_which_score_only_rounds_to_35_percent(cli):
    assert "4½ from 13: The score is under 35%" in cli("norm", "--rounds", 13).out
    assert "under 35%" not in cli("norm", "--rounds", 9).out


def test_a_long_event_drops_just_the_wins_that_spoil_the_mix():
    """There are 10^13 ways to drop 17 of the 50 wins, and the lowest are not the ones."""
    games = norm_rounds(["2300/FM/GER:1x10 2350/ENG:1x40 2600/GM/FRA:dx13"])
    attempt = Attempt(Person("Ann", None, "", "ENG"), games, len(games), DAY)
    norm = checking.check(attempt, requirements.standards(DAY)[1])
    assert (norm.status, norm.games) == ("achieved", 39)  # 13 high titles carry no more
    assert sum(line.opponent.title == "FM" for line in norm.lines if line.counted_rating) == 7


def under_way(games, field, format="swiss"):
    rounds = norm_rounds([games])
    people = tuple(Person(f"P{number}", *facts) for number, facts in enumerate(field))
    attempt = Attempt(Person("Ann", None, "", "ENG"), rounds, 9, DAY, format, field=people)
    return checking.check(attempt, requirements.standards(DAY)[0])


def test_a_norm_is_possible_only_against_players_who_are_really_left():
    games = "2490/GM/GER:1x2 2490/FM/FRA:dx6"  # it takes a win against a GM rated 2351
    assert [(need.score, need.average) for need in under_way(games, [(2600, "GM", "ESP")]).needs] == [(1, 2351)]
    norm = under_way(games, [(2700, "", "ESP"), (2300, "GM", "ESP")])
    assert (norm.status, [reason.kind for reason in norm.reasons]) == ("missed", ["norms.field-too-weak"])
    assert under_way("2600/GM/GER:1x5 2600/GM/ENG:1x3", [(2600, "GM", "GER")] * 3).status == "missed"


def test_advice_asks_for_no_more_than_the_rounds_left_can_give(gm):
    paired = gm("2500/GM/GER:dx5 2500/GM/FRA:1x2 2500/GM/ESP:d 2250/ENG:?", "--rounds 10")
    assert [(need["score"], need["average"]) for need in paired["needs"] if need["games"] == 1] == []
    norm = gm("2700/ENG:1x7 2700/GM/GER:dx3", "--rounds 12 --exemption none")
    counts = [reason.split()[:7] for reason in norm["reasons"]]
    assert norm["status"] == "possible" and counts and all(int(words[5]) <= int(words[2]) for words in counts)


def test_the_sheet_names_the_opponents_and_the_event(cli, write, tmp_path):
    page = tmp_path / "norm.html"
    cli("norm", "Lee, <Ann>=2475/GM/GER:=", "bye Bo = 2400:1", "--html", page)
    assert all(name in page.read_text("utf-8") for name in (">Lee, &lt;Ann&gt;<", ">Bo<"))
    event = write("name,rating,r1\nAnn,2000,2w1\nBo,1900,1b0", "event.csv")
    cli("norm", event, "--player", "Ann", "--event", "Spring Open", "--html", page)
    assert "Spring Open, under the rules" in page.read_text("utf-8")
