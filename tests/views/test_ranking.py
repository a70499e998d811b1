import csv

import pytest
from clubs import by_name, season, table

NAMES = ["Ann", "<b>Bo</b>", "=Cy", "Di"]
STRENGTH = dict(zip(NAMES, (2000, 1700, 1500, 1200), strict=True))


@pytest.fixture
def club(write):
    rows = season(lambda name, _: STRENGTH[name], NAMES, 30)
    return write(table(rows), "club.csv"), "--players", write("name,rating\nAnn,2000\n", "players.csv")


def test_the_odds_follow_the_ratings_and_the_colours(cli, club):
    def odds(*names):
        return cli("rank", *club, "--odds", names[0], "--odds", names[1], "--json").json["odds"]

    first, second = odds("ann", "Di"), odds("Di", "Ann")
    assert first["white_wins"] > second["black_wins"] > 0.85 and first["white"] == "Ann"
    assert first["white_wins"] + first["draw"] + first["black_wins"] == pytest.approx(1, abs=1e-3)
    assert cli("rank", *club, "--odds", "Ann").status == 2
    assert "Ann" in cli("rank", *club, "--odds", "Anne", "--odds", "Di").err


def test_the_page_draws_the_list_and_gives_the_same_odds(cli, club, page, tmp_path):
    assert cli("rank", *club, "--html", tmp_path / "list.html", "--title", "<i>Club</i>").status == 0
    page.goto((tmp_path / "list.html").as_uri())
    assert page.inner_text("h1") == "<i>Club</i>" and page.locator("td.name").all_inner_texts() == NAMES
    dots = [dot.bounding_box()["x"] for dot in page.locator("td .track b").all()]
    assert dots == sorted(dots, reverse=True) and page.locator("polyline").count() == 4
    for white, black in (("Di", "=Cy"), ("Ann", "<b>Bo</b>")):
        page.get_by_label("White").select_option(white), page.get_by_label("Black").select_option(black)
        assert page.inner_text("[role=status]") in " ".join(
            cli("rank", *club, "--odds", white, "--odds", black).out.split()
        )


def test_the_list_reads_back_as_a_players_file(cli, ask, club, write, tmp_path):
    listed = by_name(cli("rank", *club, "--csv", saved := tmp_path / "list.csv", "--json").json)
    assert [row["name"] for row in csv.DictReader(saved.open(encoding="utf-8-sig"))][2] == "'=Cy"
    event = write("round,white,black,result\n1,Ann,Di,1-0\n1,=Cy,<b>Bo</b>,1-0\n", "event.csv")
    ratings = {name: player["rating"] for name, player in listed.items()}
    reply = cli("tournament", event, "--players", saved, "--json")
    assert {
        player["name"]: player["rating"] for player in reply.json["players"]
    } == ratings and "not used" not in reply.err
    assert {p["name"]: p["known_rating"] for p in ask("rank", event, "--players", saved)["players"]} == ratings
    typed = write(" ".join(map(str, ratings.values())), "typed.txt")
    plans = [ask("plan event --rating 1600 --rounds 3 --field", file) for file in (saved, typed)]
    assert str(plans[0]).replace("list.csv", "typed.txt") == str(plans[1])


def test_the_text_shows_paths_and_changes(cli, club):
    out = cli("rank", *club, "--paths", "--change-since", "2025-05-01").out
    assert (
        "Change" in out and out.count("2025-01-07") == 4 and "From results and 1 known rating." in " ".join(out.split())
    )
