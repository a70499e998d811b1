"""Whole events, in every form that they come in."""

import csv
import datetime
import io

import pytest
from conftest import pgn
from hypothesis import given
from hypothesis import strategies as st

from elometer import ElometerError, tournament

DAY = datetime.date(2026, 1, 1)
CROSSTABLE = """no,name,rating,r1,r2,r3,points
1,"Ångström, Ann",2400,4w1,2w=,3b1,2.5
2,Bo,2300,3w=,1b=,4w+,2
3,Cy,2200,2b=,4b0,1w0,0.5
4,Di,2100,1b0,3w1,2b-,1
"""
RATINGS = {"Ångström, Ann": 2400, "Bo": 2300, "Cy": 2200, "Di": 2100}
CODES = ("FRA", "GER", "ESP")
ANN = "Ångström, Ann"
GAMES = [
    (1, ANN, "Di", "1-0"),
    (1, "Bo", "Cy", "½-½"),
    (2, ANN, "Bo", "1/2-1/2"),
    (2, "Di", "Cy", "1-0"),
    (3, "Cy", ANN, "0-1"),
    (3, "Bo", "Di", "+/-"),
]
PGN = "".join(
    pgn("", Round=f"{r}.1", White=w, Black=b, Result=s, WhiteElo=RATINGS[w], BlackElo=RATINGS[b])
    for r, w, b, s in GAMES
)
GAME_LIST = "Round;White;White Elo;Black;Black Elo;Result\n" + "".join(
    f"{r};{w};{RATINGS[w]};{b};{RATINGS[b]};{s}\n" for r, w, b, s in GAMES
)
GRID = """Name|Elo|1|2|3|4
Ångström, Ann|2400|*|½|1|1
Bo|2300|0,5|*|=|+
Cy|2200|0|½|X|0
Di|2100|0|-|1|
""".replace("|", "\t")
AS_SAVED = """sep=;
Club championship;;;

No.;NAME;Rtg;1.Rd;2.Rd;3.Rd;Pts.
1;Ångström, Ann; 2.400 ;4W1;2w½;3b 1;2,5
;;;;;;
2;Bo;2300,00;3w0,5;1b=;X4;2
3;Cy;2200;D2;L4;L1;½
4;Di;2100;1b0;+W3;2b-;1
"""


def trf():
    lines = ["012 Club championship", "042 2026/01/01"]
    for number, name, rating, *rounds, points in list(csv.reader(io.StringIO(CROSSTABLE)))[1:]:
        cells = "".join(f"  {cell[0]:>4} {cell[1]} {cell[2]}" for cell in rounds)
        lines.append(f"001 {number:>4} m    {name:33} {rating} ENG {'':11} 1990/01/01 {float(points):4} {'':4}{cells}")
    return "\r".join(lines)


def figures(path, **flags):
    return [
        (p.rank, p.name, p.score, p.games, p.average_opponent, p.performance, float(p.change))
        for p in tournament(path, date=DAY, **flags).players
    ]


@pytest.mark.parametrize(
    "content", [CROSSTABLE, AS_SAVED.encode("cp1252"), GRID.encode("utf-16"), GAME_LIST, PGN, trf()], ids=range(6)
)
def test_every_form_gives_the_same_table(write, content):
    assert figures(write(content, "event.txt")) == [
        (1, ANN, 2.5, 3, 2200, 2473, 2.5),
        (2, "Bo", 2, 2, 2300, 2300, 0.0),
        (3, "Di", 1, 2, 2300, 2300, 9.8),
        (4, "Cy", 0.5, 3, 2267, 1994, -14.8),
    ]


def test_totals_of_an_all_play_all_are_enough(write):
    found = figures(write("name,rating,score\nA,2400,1.5\nB,2300,1\nC,2200,0.5\n"), k=10)
    assert [row[-1] for row in found] == [1.0, 0.0, -1.0]


@pytest.mark.parametrize(
    ("old", "new", "kind", "line", "values"),
    [
        ("4w1", "9w1", "opponent-not-listed", 2, {"round": 1, "opponent": 9}),
        ("4w1", "1w1", "meets-self", 2, {"round": 1}),
        ("4w1", "3w1", "pairings-differ", 2, {"opponent": "Cy"}),
        ("1b0,3w1", "1b1,3w1", "results-differ", 2, {"opponent": "Di"}),
        ("4w1", "won", "no-pairing", 2, {"round": 1, "text": "won"}),
        ("2300", "23000", "in-cell", 3, {"column": "rating", "cause": "'23000' is not a rating"}),
        ("2,Bo,2300,3w=", "1,Bo,2300,4w=", "number-taken", 3, {"number": 1, "name": ANN}),
        ("3b1,2.5", "3b1,3", "points-differ", 2, {"points": 2.5, "stated": 3}),
    ],
)
def test_faults_name_their_place(write, old, new, kind, line, values):
    path = write(CROSSTABLE.replace(old, new))
    with pytest.raises(ElometerError) as caught:
        tournament(path)
    note = caught.value.note
    assert note.kind == f"events.{kind}" and note.values.items() >= {"place": f"{path}:{line}", **values}.items()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [("Bo", "Bo,B,C", "more cells than headings"), ("r1,r2,r3,points", "a,b,c,d", "needs the columns")],
)
def test_a_table_of_the_wrong_shape_is_refused(write, old, new, message):
    with pytest.raises(ElometerError, match=message):
        tournament(write(CROSSTABLE.replace(old, new)))


def warned(event, kind):
    """The values of its first warning of that kind."""
    return next(note.values for note in event.warnings if note.kind == f"events.{kind}")


def test_points_that_do_not_add_up_in_a_report_file_bring_a_warning(write):
    values = warned(tournament(write(trf().replace("4 w 1", "4 w ="))), "points-differ")
    assert (values["points"], values["stated"]) == (2, 2.5)


@given(
    st.sampled_from([CROSSTABLE, GRID, GAME_LIST, trf()]),
    st.integers(0, 400),
    st.integers(0, 4),
    st.text('019w=½+-,;"\n x', max_size=3),
)
def test_damage_gives_a_table_or_a_message(tmp_path_factory, text, at, length, junk):
    path, at = tmp_path_factory.getbasetemp() / "damaged.txt", at % len(text)
    path.write_bytes((text[:at] + junk + text[at + length :]).encode())
    try:
        assert tournament(path).players
    except ElometerError as error:
        assert "damaged.txt" in str(error)


def test_players_file_goes_out_and_comes_back(cli, write, tmp_path):
    event, template = write(PGN), tmp_path / "players.csv"
    assert all(player.k_guessed for player in tournament(event).players)
    assert cli("tournament", event, "--write-players", template).status == 0
    assert (
        figures(event, players=template) == figures(event) and tournament(event, players=template).players[0].k_guessed
    )
    template.write_bytes(template.read_bytes() + b"Eve\r\n")
    assert cli("tournament", event, "--write-players", template).status == 2
    found = tournament(event, date=DAY, players=write("Name;K;Born\nbo;40;\nCy;;2012\nDii;20;\n", "mine.csv"))
    assert [(player.k, player.k_guessed) for player in found.players] == [
        (10, True),
        (40, False),
        (20, True),
        (40, True),
    ]
    assert warned(found, "row-misspelt")["close"] == "Di"


def test_two_spellings_are_merged_by_id_or_pointed_out(write):
    def event(**ids):
        return write(
            pgn("1-0", Round=1, White="Müller, Anna", **ids)
            + pgn("1-0", Round=2, White="Anna Muller", Black="Cy", **ids)
        )

    assert tournament(event(WhiteFideId=7)).players[0].score == 2
    assert warned(tournament(event()), "like-names") == {"name": "Müller, Anna", "other": "Anna Muller"}
    assert tournament(event(), players=write('name,same_as\nAnna Muller,"Müller, Anna"', "p.csv")).players[0].score == 2


def test_names_stay_text_in_pages_and_sheets(cli, write, tmp_path):
    source = write(CROSSTABLE.replace("Bo", "=1+1").replace("Cy", "<script>x</script>"))
    cli("tournament", source, "--csv", tmp_path / "out.csv", "--html", tmp_path / "out.html")
    cli("norm", source, "--player", "Di", "--html", tmp_path / "norm.html")
    for page in ("out.html", "norm.html"):
        assert "&lt;script&gt;" in (text := (tmp_path / page).read_text(encoding="utf-8")) and "<script" not in text
    assert list(csv.reader(io.StringIO((tmp_path / "out.csv").read_text(encoding="utf-8-sig"))))[2][2] == "'=1+1"
    assert figures(tmp_path / "out.csv") == figures(source)


def swiss(federation):
    """Forty players of 2600, drawing nine rounds. Those of each half of the list meet only each other."""
    lines = ["no,name,title,fed,rating," + ",".join(f"r{n}" for n in range(1, 10))]
    for player in range(40):
        half, place = divmod(player, 20)
        rounds = (20 * half + ((place + r) % 10 + 10 if place < 10 else (place - r) % 10) + 1 for r in range(9))
        lines.append(
            f"{player + 1},P{player},GM,{federation(player)},2600," + ",".join(f"{other}w=" for other in rounds)
        )
    return "\n".join(lines)


@pytest.mark.parametrize(
    ("guests", "host", "status"),
    [
        ("ABC", "ENG", "achieved"),
        ("AB", "ENG", "missed"),
        ("ABC", None, "achieved"),
        ("AB", None, "unknown"),
        ("", "ENG", "unknown"),
    ],
)
def test_a_large_international_swiss_is_exempt(write, guests, host, status):
    path = write(swiss(lambda player: "ENG" if player < 20 else guests and CODES[player % len(guests)]))
    assert next(p for p in tournament(path, host=host).players if p.name == "P0").norms[0].status == status


def test_a_round_robin_with_a_game_missing_is_still_one(write):
    assert tournament(write(GAME_LIST.rsplit("3;Bo", 1)[0])).format == "round-robin"


def test_one_title_does_not_make_everybody_else_untitled(write):
    event = write(swiss(lambda player: CODES[player % 3]).replace(",GM,", ",,"))
    found = tournament(event, players=write("name,title,shoe size\nP0,IM,9", "me.csv"))
    assert {player.norms[0].status for player in found.players} == {"unknown"}
    assert "not used: shoe size" in " ".join(found.warnings)


def test_unrated_games_stay_unrated_in_the_export(cli, write, tmp_path):
    source = write(trf().replace("4 w 1", "4 w W").replace("1 b 0", "1 b L"))
    cli("tournament", source, "--csv", tmp_path / "out.csv")
    assert figures(tmp_path / "out.csv") == figures(source) != figures(write(CROSSTABLE, "rated.csv"))


def test_a_pairing_list_with_a_repeated_row(write):
    rows = GAME_LIST.replace("White Elo", "Rtg").replace("Black Elo", "Rtg")
    assert figures(write(rows + rows.splitlines()[1])) == figures(write(CROSSTABLE, "clean.csv"))


def test_a_dash_prints_the_table(cli, write):
    path = write(pgn("1. e4 e5 1-0", Result="1-0", Round=1))
    assert cli("tournament", path, "--csv", "-").out.startswith('"rank","number","name"')
    assert cli("tournament", path, "--csv", "-", "--html", "-").status == 2
