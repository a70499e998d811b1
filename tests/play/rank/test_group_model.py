import random
from statistics import fmean

import numpy as np
import pytest
from clubs import by_name, season, table
from conftest import EXAMPLE, SHARED, example_games, needs_shared, pgn

from elometer.play.rank import solving

RATINGS = {f"P{number}": random.Random(number).gauss(1700, 230) for number in range(120)}


def steady(name, _years):
    return RATINGS[name]


def players_file(names, header="name,rating"):
    return table([(name, round(RATINGS[name])) for name in names], header)


def test_half_the_ratings_place_the_others_within_honest_ranges(ask, write):
    games, known = write(table(season(steady, list(RATINGS), 1, 14)), "a.csv"), list(RATINGS)[::2]
    found = by_name(ask("rank", games, "--players", write(players_file(known), "players.csv")))
    others = [(found[name], RATINGS[name]) for name in list(RATINGS)[1::2]]
    assert fmean(abs(player["rating"] - truth) for player, truth in others) < 90
    assert 0.85 <= fmean(player["low"] <= truth <= player["high"] for player, truth in others) < 1
    assert found["P0"]["known_rating"] == round(RATINGS["P0"]) and found["P1"]["known_rating"] is None


def test_without_moves_or_ratings_the_list_says_that_it_is_relative(cli, write):
    games = write(table(season(steady, list(RATINGS)[:10], 6)), "a.csv")
    answer = cli("rank", games, "--json").json
    assert answer["relative"] and fmean(player["rating"] for player in answer["players"]) == pytest.approx(1500, abs=1)
    assert "This list is relative" in cli("rank", games).out


def test_a_perfect_score_a_single_game_and_strangers_all_get_a_finite_range(ask, write):
    rows = [("Ann", name, "1-0") for name in ("Bo", "Cy", "Di") * 4] + [("Bo", "Cy", "1/2-1/2")] * 30
    together = by_name(ask("rank", write(table(rows, "white,black,result"), "a.csv")))
    found = by_name(ask("rank", write(table([*rows, ("Eve", "Fay", "0-1")], "white,black,result"), "b.csv")))
    width = {name: player["high"] - player["low"] for name, player in found.items()}
    assert found["Ann"]["rank"] == 1 and found["Bo"]["rating"] + 200 < found["Ann"]["rating"] < 2200
    assert found["Fay"]["rating"] > found["Eve"]["rating"] and found["Fay"]["group"] == 2
    assert 1500 > width["Fay"] > width["Ann"] > width["Bo"] > together["Bo"]["high"] - together["Bo"]["low"]


def test_a_group_without_an_anchor_has_a_wide_range_beside_one_with(ask, write):
    rows = [("P0", "P1", "1/2-1/2")] * 20 + [("Eve", "Fay", "1/2-1/2")] * 20
    known = write(players_file(["P0", "P1"]), "players.csv")
    answer = ask("rank", write(table(rows, "white,black,result"), "a.csv"), "--players", known)
    found = by_name(answer)
    assert found["Eve"]["high"] - found["Eve"]["low"] > 4 * (found["P0"]["high"] - found["P0"]["low"])
    assert found["P0"]["rating"] - 150 < found["Eve"]["rating"] < found["P0"]["rating"] + 150
    assert any("Nothing fixes the level" in note for note in answer["notes"])


def test_a_win_with_black_counts_for_more(ask, write):
    rows = [("Ann", "Bo", "1-0"), ("Di", "Cy", "0-1")] * 10 + [("Bo", "Di", "1/2-1/2"), ("Di", "Bo", "1/2-1/2")] * 10
    found = by_name(ask("rank", write(table(rows, "white,black,result"), "a.csv")))
    assert found["Cy"]["rating"] > found["Ann"]["rating"] + 15


def test_results_overrule_a_wrong_rating_and_an_uncertain_one_sooner(ask, write):
    names = list(RATINGS)[:12]
    games = write(table(season(steady, names, 1, 40)), "a.csv")

    def rated(uncertainty):
        text = players_file(names[1:], "name,rating,uncertainty") + f"P0,{RATINGS['P0'] - 600:.0f},{uncertainty}\n"
        return by_name(ask("rank", games, "--players", write(text, "players.csv")))["P0"]["rating"] - RATINGS["P0"]

    assert rated(1) < -500 and -150 < rated("") < rated(300) < 100


def test_the_path_follows_a_child_who_gains_and_claims_little_for_the_others(ask, write):
    names = list(RATINGS)[:20]
    rows = season(
        lambda name, years: 1300 + 400 * years if name == "Kid" else RATINGS[name], [*names[1:], "Kid"], 78, 2
    )
    known = write(players_file(names[1:], "name,rating,born") + "Kid,,2015\n", "players.csv")
    found = by_name(ask("rank", write(table(rows), "a.csv"), "--players", known, "--change-since", "2025-07-01"))
    kid, others = found["Kid"], [found[name] for name in names[1:]]
    assert kid["low"] < 1890 < kid["high"] and kid["path"][0]["rating"] < kid["rating"] - 350
    assert 0 < kid["change"]["low"] < 400 < kid["change"]["high"]
    assert sum(point["games"] for point in kid["path"]) == 156 and kid["path"][-1]["rating"] == kid["rating"]
    assert sum(not player["change"]["low"] <= 0 <= player["change"]["high"] for player in others) <= 1


def test_sampled_ranges_agree_with_exact_ones(ask, write, monkeypatch):
    games = write(table(season(steady, list(RATINGS), 30)), "a.csv")
    call = ("rank", games, "--players", write(players_file(["P0"]), "p.csv"), "--change-since", "2025-04-01")
    exact = ask(*call)["players"]
    monkeypatch.setattr(solving, "MOST_EXACT", 10)
    sampled = ask(*call)["players"]
    assert [player["rating"] for player in sampled] == [player["rating"] for player in exact]
    for part in (lambda player: player, lambda player: player["change"]):
        a, b = (np.array([part(p)["high"] - part(p)["low"] for p in some]) for some in (sampled, exact))
        assert (a != b).any() and abs((a / b).mean() - 1) < 0.08 and (a / b).std() < 0.12


def test_the_order_of_the_games_does_not_matter(ask, write):
    rows = season(steady, list(RATINGS)[:8], 20)
    assert (
        ask("rank", write(table(rows), "a.csv"))["players"] == ask("rank", write(table(rows[::-1]), "a.csv"))["players"]
    )


@pytest.mark.parametrize("method", ["instant", "best"])
def test_moves_give_the_level_and_no_rating_is_read_when_told(ask, write, method):
    text = "".join(example_games()[:6])
    answer = ask("rank", write(text), "--method", method, "--ignore-ratings")
    alone = ask("estimate", write(text), "--method", method)["players"][0]
    player = by_name(answer)[alone["name"]]
    assert not answer["relative"] and answer["method"] == method and player["games_with_moves"] == 6
    assert player["scale"] == alone["scale"] and alone["low"] < player["rating"] < alone["high"]
    tagged = write(text.replace("[Result ", '[WhiteElo "1810"]\n[BlackElo "1790"]\n[Result '), "tagged.pgn")
    assert ask("rank", tagged, "--method", method, "--ignore-ratings")["players"] == answer["players"]
    assert by_name(ask("rank", tagged, "--method", method))[alone["name"]]["rating"] > player["rating"] + 300


def test_results_alone_need_no_engine_and_read_no_move(cli, monkeypatch):
    monkeypatch.setenv("ELOMETER_ENGINE", "absent")
    reply = cli("rank", EXAMPLE, "--method", "results", "--ignore-ratings", "--json")
    assert reply.json["relative"] and not reply.err


def test_children_below_fides_floor_are_told_apart_and_marked(cli, write):
    games = pgn("1-0", Event="School championship", WhiteElo=900, Date="2026.01.05") + "".join(
        pgn("1-0", Event="School championship", White="Bo", Black="Cy", Round=n, Date="2026.01.05") for n in (2, 3, 4)
    )
    players = cli("rank", write(games), "--json").json["players"]
    assert {(p["scale"], p["unofficial"]) for p in players} == {("fide", True)} and players[2]["name"] == "Cy"
    assert 1400 > players[0]["rating"] > players[1]["rating"] > players[2]["rating"]
    assert "unofficial" in cli("rank", write(games)).out


def test_another_scale_converts_the_ratings_and_widens_the_ranges(ask, write):
    call = ("rank", write("white,white elo,black,black elo,result\nAnn,1900,Bo,1890,=\n", "a.csv"))
    (fide, _), (online, _) = ask(*call)["players"], ask(*call, "--scale", "lichess-rapid")["players"]
    expected = ask(f"convert {fide['rating']} --from fide")["equivalents"]["lichess-rapid"]
    assert online["rating"] == pytest.approx(expected, abs=2)
    assert online["high"] - online["low"] > 1.5 * (fide["high"] - fide["low"])


@needs_shared
def test_on_a_real_open_moves_and_results_find_the_ratings(cli):
    event = SHARED / "games/samples/open-broadcast.pgn.zst"
    truth = by_name(cli("rank", event, "--method", "results", "--json").json)
    found = cli("rank", event, "--method", "instant", "--ignore-ratings", "--json").json["players"]
    pairs = [(p, rating) for p in found if p["games"] >= 5 and (rating := truth[p["name"]]["known_rating"])]
    assert len(pairs) > 100 and fmean(abs(p["rating"] - rating) for p, rating in pairs) < 110


def test_ranges_allow_for_children_who_all_gain_alike(ask, write):
    names = list(RATINGS)[:16]
    games = write(table(season(lambda name, years: RATINGS[name] + 200 * years, names, 52, 2)), "a.csv")
    known = write(table([(name, round(RATINGS[name]), 2015) for name in names], "name,rating,born"), "players.csv")
    found = ask("rank", games, "--players", known)["players"]
    assert sum(p["low"] < RATINGS[p["name"]] + 196 < p["high"] for p in found) >= 14
