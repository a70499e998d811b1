import zipfile

import openpyxl
import pytest
from clubs import by_name
from conftest import BLUNDER, pgn

HEADER = "no,name,rating,r1,r2,r3\n"
TWO_ROUNDS = "no,name,rating,r1,r2\n1,Ann,1810,2w1,3b=\n2,Bo,1620,1b0,4w1\n3,Cy,,4w1,1w=\n4,Di,1450,3b0,2b0\n"
THREE_ROUNDS = HEADER + "1,Ann,1810,2w1,3b=,4w1\n2,Bo,1620,1b0,4w1,3w0\n3,Cy,,4w1,1w=,2b1\n4,Di,1450,3b0,2b0,1b0\n"
GAMES = [
    *((1, "Ann", "Bo", "1-0"), (1, "Cy", "Di", "1-0"), (2, "Cy", "Ann", "1/2-1/2")),
    *((2, "Bo", "Di", "1-0"), (3, "Ann", "Di", "1-0"), (3, "Bo", "Cy", "0-1")),
]
SCORES = {"Ann": (3, 2.5), "Bo": (3, 1), "Cy": (3, 2.5), "Di": (3, 0)}
AS_PGN = "".join(pgn(s, Event="Cup", Round=r, White=w, Black=b, Date=f"2026.03.0{r}") for r, w, b, s in GAMES)
AS_LIST = "Round;White;Black;Result\n" + "".join(";".join(map(str, game)) + "\n" for game in GAMES)
AS_GRID = "name,1,2,3,4,points\nAnn,x,1,½,1,2.5\nBo,0,x,0,1,1\nCy,½,1,x,1,2.5\nDi,0,0,0,x,0\n"
AS_TOTALS = "name,points\nAnn,2.5\nBo,1\nCy,2.5\nDi,0\n"


def as_trf():
    lines = ["012 Cup", "042 2026/03/01"]
    for row in THREE_ROUNDS.splitlines()[1:]:
        number, name, rating, *cells = row.split(",")
        rounds = "".join(f"  {cell[0]:>4} {cell[1]} {cell[2]}" for cell in cells)
        lines.append(f"001 {number:>4}      {name:<33} {rating:>4}{'':28}{SCORES[name][1]:4.1f} {number:>4}{rounds}")
    return "\n".join(lines)


FORMS = {
    "a.pgn": AS_PGN,
    "b.trf": as_trf(),
    "c.csv": THREE_ROUNDS,
    "d.csv": AS_LIST,
    "e.csv": AS_GRID,
    "f.csv": AS_TOTALS,
}


def scores(answer):
    return {player["name"]: (player["games"], player["score"]) for player in answer["players"]}


@pytest.mark.parametrize("first", FORMS)
@pytest.mark.parametrize("second", FORMS)
def test_an_event_in_any_two_forms_counts_once(cli, write, first, second):
    answer = cli("rank", write(FORMS[first], first), write(FORMS[second], "again-" + second), "--json").json
    assert scores(answer) == SCORES and [entry["reason"] for entry in answer["skipped"]] == ["duplicate"] * 6


def test_a_folder_of_growing_tables_with_its_players_and_our_own_list(cli, write, tmp_path):
    write(TWO_ROUNDS, "club/2026-03-02.csv"), write(THREE_ROUNDS, "club/2026-03-09.csv")
    write("name,rating\nCy,2010\n", "club/members.csv"), write("Bring biscuits.", "club/notes.txt")
    club = tmp_path / "club"
    before = cli("rank", club, "--json").json
    assert scores(before) == SCORES and by_name(before)["Cy"]["known_rating"] == 2010 and before["date"] == "2026-03-09"
    assert [entry["reason"] for entry in before["skipped"]] == ["duplicate"] * 4 + ["no-games"]
    for _ in range(2):
        assert cli("rank", club, "--csv", club / "list.csv", "--html", club / "list.html", "--json").json == before
    assert cli("rank", club, "--csv", club / "members.csv", "--force").status == 2


@pytest.mark.parametrize("names", [("week1.csv", "week2.csv"), ("2026-03-02.csv", "2026-03-09.csv")])
def test_a_game_that_ends_alike_another_week_is_another_game(ask, write, names):
    weeks = "Ann,Bo,1-0\nCy,Di,1-0\nEve,Fay,0-1\n", "Ann,Bo,1-0\nCy,Fay,1-0\nEve,Di,0-1\n"
    answer = ask(
        "rank", *(write("white,black,result\n" + games, name) for games, name in zip(weeks, names, strict=True))
    )
    assert scores(answer)["Ann"] == (2, 2) and not answer["skipped"]


def test_rematches_count_but_a_game_pasted_twice_does_not(ask, write):
    assert scores(ask("rank", write(pgn("1-0") * 3)))["Ann"] == (3, 3)
    assert scores(ask("rank", write(pgn("1-0", Round=1) * 2 + pgn("1-0", Round=2))))["Ann"] == (2, 2)
    assert scores(ask("rank", write(pgn(BLUNDER) * 2), "--method", "instant"))["Ann"] == (1, 0)
    weeks = (write("white,black,result\nAnn,Bo,1-0\n", f"2026-03-0{day}.csv") for day in (2, 9))
    assert scores(ask("rank", *weeks))["Ann"] == (2, 2)


def test_a_later_file_corrects_a_result_and_says_so(cli, write):
    reply = cli(
        "rank", write(THREE_ROUNDS, "a.csv"), write(AS_LIST.replace("Bo;Cy;0-1", "Bo;Cy;1-0"), "b.csv"), "--json"
    )
    assert scores(reply.json) == SCORES | {"Bo": (3, 2), "Cy": (3, 1.5)} and "with another result" in reply.err


def test_a_table_gains_the_moves_of_the_pgn(ask, write):
    table = write("date,white,black,result\n2026-03-02,Ann,Bo,0-1\n2026-03-02,Cy,Di,1-0\n", "a.csv")
    found = by_name(ask("rank", table, write(pgn(BLUNDER, Date="2026.03.02")), "--method", "instant"))
    assert [(found[name]["games"], found[name]["games_with_moves"]) for name in ("Ann", "Cy")] == [(1, 1), (1, 0)]


def test_every_sheet_of_a_workbook_and_every_table_of_an_archive_counts(ask, tmp_path):
    book = openpyxl.Workbook()
    with zipfile.ZipFile(tmp_path / "club.zip", "w") as archive:
        for day, row in (("2026-03-02", ("Ann", "Bo", "1-0")), ("2026-03-09", ("Bo", "Ann", "1-0"))):
            (sheet := book.create_sheet(day)).append(("White", "Black", "Result"))
            sheet.append(row)
            archive.writestr(f"{day}.csv", "White,Black,Result\n" + ",".join(row))
    book.save(tmp_path / "club.xlsx")
    for name in ("club.xlsx", "club.zip"):
        assert scores(answer := ask("rank", tmp_path / name))["Ann"] == (2, 1) and answer["date"] == "2026-03-09"


def test_unplayed_games_are_listed_and_their_players_keep_a_row(cli, write):
    games = [
        pgn("1. e4 e5 2. Ke3 1-0"),
        pgn("1-0", White="Cy", Black="bye"),
        pgn("1-0", Black="Di", Termination="forfeit"),
        pgn("*", Black="Eve"),
        pgn("0-1", Black="?"),
        pgn("0-1", Black="ann"),
    ]
    reply = cli("rank", write("".join(games)), "--json")
    assert scores(reply.json) == {"Ann": (2, 1), "Bo": (1, 0), "Cy": (0, 0), "Di": (0, 0), "Eve": (0, 0)}
    assert [entry["reason"] for entry in reply.json["skipped"]] == ["bye", "forfeit", "no-result", "same-player"]
    assert "its result counts, but not its moves" in reply.err


def test_like_names_are_pointed_out_and_joined_only_when_declared(ask, write):
    rows = '"Lee, Ann",Bo,1-0\nAnn Lee,Bo,1-0\nMüller,Muller,1-0\nBoard 1,Board 12,=\nBoard 13,Bo,=\n'
    games = write("white,black,result\n" + rows, "a.csv")
    answer = ask("rank", games)
    assert answer["likely_pairs"] == [["Ann Lee", "Lee, Ann"]] and scores(answer)["Ann Lee"] == (1, 1)
    answer = ask("rank", games, "--players", write('name,same as,rating\n"Lee, Ann",Ann Lee,1700\n', "p.csv"))
    assert not answer["likely_pairs"] and scores(answer)["Ann Lee"] == (2, 2) and "Lee, Ann" not in scores(answer)
    assert by_name(answer)["Ann Lee"]["known_rating"] == 1700


def test_a_fide_id_joins_spellings_and_parts_namesakes(ask, write):
    ids = (("Ann", 1234567), ("Anne", 1234567), ("Ann", 1234567), ("Cy", 2222222), ("Cy", 3333333))
    answer = ask("rank", write("".join(pgn("1-0", White=name, WhiteFideId=number) for name, number in ids)))
    assert scores(answer) == {"Ann": (3, 3), "Cy": (1, 1), "Cy (2)": (1, 1), "Bo": (5, 0)}
    assert set(scores(ask("rank", write(THREE_ROUNDS.replace("Di", "Bo"), "a.csv")))) == {"Ann", "Bo", "Bo (2)", "Cy"}


def test_known_ratings_are_the_latest_on_todays_scale_and_no_placeholders(ask, write):
    def known(*games):
        found = ask("rank", write("".join(pgn("1-0", Event="Town championship", **tags) for tags in games)))
        return {player["name"]: player["known_rating"] for player in found["players"]}

    assert known({"WhiteElo": 1650, "Date": "2026.05.01"}, {"WhiteElo": 1500, "Date": "2026.01.01"})["Ann"] == 1650
    assert known({"WhiteElo": 1500, "Date": "2019.01.01"})["Ann"] == 1700
    found = known(*({"White": name, "WhiteElo": 1000, "BlackElo": 1500} for name in "ABCD"))
    assert found == {"Bo": 1500, **dict.fromkeys("ABCD")}


def test_us_chess_ratings_give_a_list_on_that_scale(ask, write):
    answer = ask("rank", write("white,white uscf rating,black,result\nAnn,450,Bo,1-0\n", "a.csv"))
    assert answer["scale"] == "uscf" and by_name(answer)["Ann"]["rating"] == pytest.approx(450, abs=40)


def test_a_span_of_dates_chooses_the_games(cli, write):
    assert scores(cli("rank", write(AS_PGN), "--since", "2026-03-03", "--json").json)["Ann"] == (1, 1)
    assert "none of the 6 games" in cli("rank", write(AS_PGN), "--until", "2020-01-01").err


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("white,black,result\nAnn,Bo,2-0\n", "a.csv:2"),
        (THREE_ROUNDS.replace("2w1", "2w0", 1).replace("1b0", "1b=", 1), "a.csv:"),
        ("name,rating\nAnn,1500\n", "no game has been played"),
        ("", "a.csv"),
    ],
)
def test_bad_input_is_named(cli, write, text, words):
    reply = cli("rank", write(text, "a.csv"))
    assert reply.status == 1 and words in reply.err and not reply.out


@pytest.mark.parametrize(
    "days",
    [
        ("03/02/2026", "10/02/2026"),
        ("2/3/26", "2/10/26"),
        ("46056", "46063.8"),
        ("03.02.26", "10.02.26"),
        ("27/01/2026 19:30", "10/02/2026 19:30"),
    ],
)
def test_a_column_of_dates_is_read_in_one_order(ask, write, days):
    answer = ask("rank", write("date,white,black,result\n" + "".join(f"{day},Ann,Bo,1-0\n" for day in days), "a.csv"))
    assert answer["date"] == "2026-02-10" and not answer["warnings"]


@pytest.mark.parametrize(
    ("names", "later"),
    [
        (("week 1.csv", "week 2.csv"), "Ann,Bo,1-0\n"),
        (("2026-02-03.csv", "2026-03-17.csv"), "Ann,Bo,1-0\nCy,Di,1-0\nEd,Fay,0-1\nGus,Ivy,1-0\n"),
    ],
)
def test_a_small_clubs_rematches_all_count(ask, write, names, later):
    weeks = "Ann,Bo,1-0\nCy,Di,1-0\nEd,Fay,0-1\nGus,Hal,1-0\n", later
    files = [write("white,black,result\n" + games, name) for games, name in zip(weeks, names, strict=True)]
    assert scores(answer := ask("rank", *files))["Ann"] == (2, 2) and not answer["skipped"]


@pytest.mark.parametrize("method", ["results", "instant"])
def test_a_mate_needs_no_result_and_may_happen_again_another_week(ask, write, method):
    mate = pgn("1. e4 e5 2. Qh5 Nc6 3. Bc4 Nf6 4. Qxf7#")
    answer = ask("rank", write(mate, "2026-02-03.pgn"), write(mate, "2026-03-17.pgn"), "--method", method)
    assert scores(answer) == {"Ann": (2, 2), "Bo": (2, 0)}


@pytest.mark.parametrize("heading", ["Result", "Winner"])
def test_a_result_may_name_the_winner(ask, write, heading):
    rows = "Ann,Bo,ann\nBo,Cy,Black won\nAnn,Cy,draw\nBlack,Bo,1-0\n"
    found = scores(ask("rank", write(f"White,Black,{heading}\n{rows}", "a.csv")))
    assert found == {"Ann": (2, 1.5), "Bo": (3, 0), "Cy": (2, 1.5), "Black": (1, 1)}


@pytest.mark.parametrize("name", ["03-04-2026", "3 April 2026", "week 9, Apr 3rd, 2026", "20260403"])
def test_the_date_in_a_files_name_is_read_as_people_write_it(ask, write, name):
    files = (write("white,black,result\nAnn,Bo,1-0\n", f"{own}.csv") for own in ("17-02-2026", name))
    assert (answer := ask("rank", *files))["date"] == "2026-04-03" and not answer["warnings"]


def test_a_blank_sheet_or_one_without_headings_is_listed_and_the_rest_count(cli, write):
    files = write(AS_LIST, "a.csv"), write("white,black,result\n", "b.csv"), write("Ann,Bo,1-0\nCy,Di,0-1\n", "c.csv")
    answer = cli("rank", *files, "--json").json
    blank, bare = (entry["message"] for entry in answer["skipped"])
    assert scores(answer) == SCORES and "nothing under it" in blank and "white, black, result" in bare
    assert cli("rank", files[0], "--odds", "Ann", "--odds", "ann").status == 2


def test_a_date_that_can_be_read_in_two_ways_is_named(cli, write):
    reply = cli("rank", write("date,white,black,result\n03/02/2026,Ann,Bo,1-0\n", "a.csv"), "--json")
    assert reply.json["date"] is None and "a.csv:2: '03/02/2026' is not a clear date" in reply.err


@pytest.mark.parametrize("draw", ["=", "½", "0.5"])
def test_a_draw_with_an_unrated_player_is_no_bye(ask, write, draw):
    rows = f"Ann,1510,Bo,1420,1-0\nBo,1420,Ann,1510,0-1\nAnn,1510,Cy,,{draw}\n"
    answer = ask("rank", write("white,white rating,black,black rating,result\n" + rows, "a.csv"))
    assert scores(answer) == {"Ann": (3, 2.5), "Bo": (2, 0), "Cy": (1, 0.5)}


def test_a_lone_point_is_a_game_against_one_who_plays_and_otherwise_a_bye_that_is_named(cli, write):
    rows = "Ann,1510,Bo,1420,1-0\nBo,1420,Ann,1510,0-1\nCy,,Bo,1420,1-0\nAnn,1510,Cy,,1\nBo,1420,Ledig,,1\n"
    reply = cli("rank", write("white,white rating,black,black rating,result\n" + rows, "a.csv"), "--json")
    assert scores(reply.json) == {"Ann": (3, 3), "Bo": (3, 0), "Cy": (2, 1)}
    assert "a.csv:6: 'Ledig' is taken for a bye" in reply.err and "'Cy'" not in reply.err
