"""Tables as pairing programs and people write them. Each must give the figures of the plain one, or be refused."""

import csv
import datetime
import io
import zipfile

import openpyxl
import pytest

from elometer import ElometerError, tournament
from elometer.ratings.events.loading import field_ratings

DAY = datetime.date(2026, 1, 1)
PLAYERS = [("Ash, Al", 2210), ("Birch, Bo", 2105), ("Cedar, Cy", 2040), ("Date, Di", 1930), ("Elm, Ed", 1800)]
POINTS = ["2.5", "1.5", "2", "1", "1.5"]
# With a forfeit, two pairing-allocated byes, and a half-point bye.
SPELLINGS = {
    "plain": "3w1 2b= 4w1|4b1 1w= 3b-|1b0 -1 2w+|2w0 5b1 1b0|-1 4w0 -=",
    "Vega": "+W3 =B2 +W4|+B4 =W1 -F3|-B1 +PAB +F2|-W2 +B5 -B1|+PAB -W4 =HPB",
    "Swiss Perfect": "3:W 2:D 4:W|4:W 1:D 3:-|1:L 0:W 2:+|2:L 5:W 1:L|0:W 4:L 0:D",
    "US Chess": "W3 D2 W4|W4 D1 F3|L1 B--- X2|L2 W5 L1|-B- L4 H",
    "letter last": "3W 2D 4W|4W 1D 3F|1L bye 2X|2L 5W 1L|bye 4L bye½",
    "Papi": "+_3B =_2N +_4B|+_4N =_1B <_3N|-_1N EXE >_2B|-_2B +_5N -_1N|EXE -_4B =",
    "German": "3w1 2s½ 4w1|4s1 1w½ 3s0k|1s0 spielfrei 2w1k|2w0 5s1 1s0|Freilos 4w0 nicht_ausgelost",
    "result first": "1w3 ½b2 1w4|1b4 ½w1 -b3|0b1 bye +w2|0w2 1b5 0b1|bye 0w4 ½",
    "opponent in brackets": "1_(3) ½_(2) 1_(4)|1_(4) ½_(1) -_(3)|0_(1) bye +_(2)|0_(2) 1_(5) 0_(1)|bye 0_(4) ½",
    "result in brackets": "3(1) 2(½) 4(1)|4(1) 1(½) 3(-)|1(0) bye 2(+)|2(0) 5(1) 1(0)|bye 4(0) ½",
    "colour first": "w3+ b2= w4+|b4+ w1= b3-d|b1- bye+ w2+d|w2- b5+ b1-|bye+ w4- bye=",
    "colour last": "+3W =2B +4W|+4B =1W -3F|-1B B---_(-) +2F|-2W +5B -1B|:W -4W ½-point_bye",
    "Russian": "3б1 2ч½ 4б1|4ч1 1б½ 3ч-|1ч0 -1 2б+|2б0 5ч1 1ч0|-1 4б0 -½",
    "unknown words": "3/w/1 2/b/½ 4/w/1|4/b/1 1/w/½ 3/b/-|1/b/0 vapaa 2/w/+|2/w/0 5/b/1 1/b/0|vapaa 4/w/0 poissa",
    "signs": "+3 =2 +4|+4 =1 F3|-1 +BYE X2|-2 +5 -1|+BYE -4 =BYE",
}
FIGURES = {
    "Ash, Al": (2210, 2.5, 3, 2298, 6.0),
    "Birch, Bo": (2105, 1.5, 2, 2263, 8.2),
    "Cedar, Cy": (2040, 2, 1, 1410, -5.6),
    "Date, Di": (1930, 1, 3, 1913, -2.2),
    "Elm, Ed": (1800, 1.5, 1, 1130, -6.4),
}


def rows(spelling="plain"):
    cells = [[cell.replace("_", " ") for cell in row.split()] for row in SPELLINGS[spelling].split("|")]
    return [[n, *PLAYERS[n - 1], *cells[n - 1], POINTS[n - 1]] for n in range(1, 6)]


def table(body=None, header="No,Name,Rating,R1,R2,R3,Pts"):
    text = io.StringIO()
    csv.writer(text).writerows([header.split(","), *(body or rows())])
    return text.getvalue()


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for name, lines in sheets.items():
        sheet = book.create_sheet(name)
        for line in lines:
            sheet.append(line)
    book.save(file)
    return file.getvalue()


@pytest.fixture
def figures(write):
    def of(content, **flags):
        players = tournament(write(content, "event"), date=DAY, **{"k": 20, **flags}).players
        return {p.name: (p.rating, p.score, p.games, p.performance, round(float(p.change), 1)) for p in players}

    return of


@pytest.fixture
def refusal(write):
    def of(content):
        with pytest.raises(ElometerError) as caught:
            tournament(write(content, "event"))
        return caught.value.note

    return of


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_of_the_cells(figures, spelling):
    assert figures(table(rows(spelling))) == FIGURES


def fixed(header, form, spelling):
    lines = (form.format(*row) for row in rows(spelling))
    return "\n".join(
        ["Club rating list after round 1", "", header, "-" * 60, *lines, "", "Printed by the club's own program"]
    )


LAYOUTS = {
    "sorted by points": table(sorted(rows(), key=lambda row: row[-1])),
    "numbers without a heading": table([[9 - r[0], *r] for r in rows()[::-1]], "Rk,,Name,Rating,R1,R2,R3,Pts"),
    "opponents by rank": table([[r[0], 9 - r[0], *r[1:]] for r in rows()], "Rk.,SNo,Name,Rtg,1.Rd,2.Rd,3.Rd,Pts."),
    "numbered tie-breaks": table([[*r, 1, 0.5] for r in rows()], "No,Name,Rating,1,2,3,Pts,1,2"),
    "tie-breaks first": table([[*r[:3], 1, 0.5, *r[3:]] for r in rows()], "No,Name,Rating,1,2,1,2,3,Pts"),
    "many ratings": table([[*r, 1500, 1600, -3] for r in rows()], "No,Name,RtgI,R1,R2,R3,Pts,Rtg,RtgN,rtg+/-"),
    "a FIDE column of zeros": table([[*r, 0] for r in rows()], "No,Name,Rtg,R1,R2,R3,Pts,RtgI"),
    "surname and first name": table(
        [[r[0], *r[1].split(", "), *r[2:]] for r in rows()], "No,Last name,First name,Rating,R1,R2,R3,Pts"
    ),
    "commas not quoted": table().replace('"', ""),
    "3-1-0": table([[*r[:-1], total] for r, total in zip(rows(), (7, 4, 6, 3, 4), strict=True)]),
    "markdown": "\n".join(
        ["| No | Name | Elo | 1 | 2 | 3 | Pts |", "|---|---|", *("|" + "|".join(map(str, r)) + "|" for r in rows())]
    ),
    "flush right": fixed(
        "  N NAME          Rtg  Pts |   1     2     3", "{0:3} {1:12} {2} {6:>4} | {3:5} {4:5} {5}", "Vega"
    ),
    "flush left": fixed(
        "No  Player Name  Rtg   Rd 1   Rd 2   Rd 3   Total", "{}.  {:12} {}  {:6} {:6} {:6} {}", "Papi"
    ),
    "workbook": workbook(
        Notes=[["Hall opens at nine"]],
        Table=[["Open"], [], [None, "No", "Name", "Rtg", 1, 2, 3, "Pts"], *([None, *r] for r in rows()), [], ["End"]],
    ),
    "a column for each part of a cell": workbook(
        Table=[
            ["No", "Name", "Rtg", "1.Rd", None, None, "2.Rd", None, None, "3.Rd", None, None, "Pts"],
            *(
                [*r[:3], *(c.strip("=") or ("½" if c == "=" else None) for x in r[3:6] for c in x.rjust(3)), r[6]]
                for r in rows()
            ),
        ]
    ),
    "pairing lists": """Round 1 on 2026/01/01
Bo.;No.;Name;Rtg;Pts.;Result;Pts.;Name;Rtg;No.
1;1;Ash, Al;2210;0;1 - 0;0;Cedar, Cy;2040;3
2;4;Date, Di;1930;0;0 - 1;0;Birch, Bo;2105;2
3;5;Elm, Ed;1800;0;1;;spielfrei;;
Round 2 on 2026/01/02
Bo.;No.;Name;Rtg;Pts.;Result;Pts.;Name;Rtg;No.
1;2;Birch, Bo;2105;1;½ - ½;1;Ash, Al;2210;1
2;5;Elm, Ed;1800;1;0 - 1;0;Date, Di;1930;4
3;;BYE;;;0 - 1;0;Cedar, Cy;2040;3
3. Runde
1;1;Ash, Al;2210;1½;1 - 0;1;Date, Di;1930;4
2;3;Cedar, Cy;2040;1;+ - -;1½;Birch, Bo;2105;2
3;5;Elm, Ed;1800;1;½;;not paired;;
""",
}


PAIRINGS = LAYOUTS["pairing lists"]
LAYOUTS |= {
    "unknown words for no opponent": PAIRINGS.replace("spielfrei", "vapaa").replace("not paired", "ei paria"),
    "a forfeit in words": PAIRINGS.replace("+ - -", "1-0 (forfeit)"),
    "tie-breaks that count on": table([[*r, 4.5, 7.25] for r in rows()], "No,Name,Rating,1,2,3,Pts,4,5"),
    "FIDE beside Rating": table([[*r, 1500] for r in rows()], "No,Name,FIDE,R1,R2,R3,Pts,Rating"),
    "international rating": table([[*r, 1500] for r in rows()], "No,Name,Int. Rtg,R1,R2,R3,Pts,Nat. Rtg"),
    "ratings in the names": table([[r[0], f"{r[1]} ({r[2]})", *r[3:]] for r in rows()], "No,Name,1,2,3,Pts"),
    "points out of three": table([[*r[:-1], f"{r[-1]}/3"] for r in rows()]),
    "bare commas in names": table().replace('"', "").replace(", ", ","),
    "a blank after every comma": table().replace('"', "").replace(", ", ",").replace(",", ", "),
    "opponent and result apart": table(
        [[*r[:3], *(c for cell in r[3:6] for c in (cell[:-1].strip("wb-"), cell[-1])), r[6]] for r in rows()],
        "No,Name,Rating,Opp 1,Res 1,Opp 2,Res 2,Opp 3,Res 3,Pts",
    ),
    "a player called bye": table(
        [*([c if c != "-1" else "6w+" for c in r] for r in rows()), [6, "spielfrei", "", "5b-", "3b-", "", 0]]
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout(figures, layout):
    assert figures(LAYOUTS[layout]) == FIGURES


def test_signs_are_played_games_where_no_cell_has_a_figure(figures):
    signs = "name,rating,r1,r2\nA,2000,2w+,3b=\nB,1900,1b-,\nC,1800,,1w="
    assert figures(signs) == figures(signs.replace("+", "1").replace("-", "0")) and figures(signs)["A"][2] == 2


def test_empty_rounds_to_come_do_not_make_a_grid(write):
    event = tournament(write("name,rating,1,2,3,4,5\nA,2000,2w1\nB,1900,1b0\nC,1800,4w=\nD,1700,3b="))
    assert (event.rounds, event.players[0].rounds) == (5, ("2w1",))


def test_two_lines_to_a_player(write):
    lines = [" Pair | Player Name |Total|Round|Round|Round|", " Num | USCF ID / Rtg (Pre->Post) | Pts | 1 | 2 | 3 |"]
    for n, name, rating, *cells, points in rows("US Chess"):
        lines += ["-" * 50, f" {n} | {name} |{points}|" + "".join(f"{cell[0]} {cell[1:]:>3}|" for cell in cells)]
        lines += [
            f" NY | 1000000{n} / R: {rating}{'P5' * (n == 5):3}->1999P8 |N:2|W|B| |",
            " | Q: 1000 ->1010 | | | | |",
        ]
    plain = table([[*r, 5 if r[0] == 5 else ""] for r in rows()], "No,Name,Rating,R1,R2,R3,Pts,Games played")
    found, wanted, established = (
        [(p.name, p.rating, p.change) for p in tournament(write(text), system="uscf", date=DAY).players]
        for text in ("\n".join(lines).replace("- B-", "B"), plain, table())
    )
    assert found == wanted != established


def test_us_chess_takes_its_own_ratings(write):
    path = write(table([[*r, r[2] + 50] for r in rows()], "No,Name,FIDE,R1,R2,R3,Pts,USCF"))
    assert [tournament(path, system=system).players[0].rating for system in ("fide", "uscf")] == [2210, 2260]


def test_national_ratings_stand_in_but_prove_no_norm(write):
    event = tournament(write(table().replace("Rating", "DWZ")))
    assert (event.players[0].rating, event.players[0].norms[0].performance) == (2210, None)


def test_titles_without_a_heading_or_before_the_name(write):
    for text in (
        table([[r[0], "IM" * (r[0] == 1), *r[1:]] for r in rows()], "No,,Name,Rtg,1,2,3,Pts"),
        table().replace("Ash", "IM Ash"),
    ):
        assert [(p.title, p.name) for p in tournament(write(text)).players][:2] == [
            ("IM", "Ash, Al"),
            (None, "Cedar, Cy"),
        ]


GRID = "No;Name;Elo;1;2;3\n1;Ash, Al;2210;X;1;½\n2;Birch, Bo;2105;0;X;1\n3;Cedar, Cy;2040;½;0;X\n"
GRIDS = [
    GRID.replace(";1;½", ";1.0;0.50").replace(";0;", ";0.0;"),
    "No;Name;Elo;1;2;3;4\n2;Birch, Bo;2105;0;*;1;\n3;Cedar, Cy;2040;=;0;*;\n1;Ash, Al;2210;*;1;=;\n",
    "Name;Elo;Cedar;Al Ash;BB\nAsh, Al;2210;½;;1\nBirch, Bo;2105;1;0;\nCedar, Cy;2040;;½;0\n",
    ";Elo;Ash, Al;Birch, Bo;Cedar, Cy\nAsh, Al;2210;-;1;½\nBirch, Bo;2105;0;-;1\nCedar, Cy;2040;½;0;-\n",
    GRID.replace(";3\n", ";3;4\n") + "4;;;;;;X\n",
    GRID.replace("Elo;1;2;3", "Elo;X;Y;Z"),
    GRID.replace("X;1", "X;+").replace(";0;", ";-;").replace("½", "="),
    GRID.replace("X;1", "X;3").replace("½", "1"),
    GRID.replace("X", "♚").replace("½", ".5"),
    GRID.replace("X", "0"),
    GRID.replace("X;1", "X;1w").replace("½", "½b", 1),
    "No;Name;Elo;A;B;C\nB;Birch, Bo;2105;0;X;1\nA;Ash, Al;2210;X;1;½\nC;Cedar, Cy;2040;½;0;X",
    "Name;Elo;1;2;3\nAsh, Al;2210;1;½;X\nBirch, Bo;2105;X;1;0\nCedar, Cy;2040;0;X;½",
    "Name;Elo;1;2;3;Pts\nAsh, Al;2210;X;1-0;½-½;1½\nBirch, Bo;2105;0-1;X;1-0;1\nCedar, Cy;2040;½-½;0-1;X;½",
    "Name      Rtg   1 2 3\nAsh, Al   2210  * 1 =\nBirch, Bo 2105  0 * 1\nCedar, Cy 2040  = 0 *",
    GRID.replace(";3\n", ";3;4\n") + "4;bye;;;;;X\n",
]


@pytest.mark.parametrize("grid", GRIDS, ids=range(len(GRIDS)))
def test_every_grid(figures, grid):
    assert figures(grid) == {
        "Ash, Al": (2210, 1.5, 2, 2266, 2.8),
        "Birch, Bo": (2105, 1, 2, 2125, 1.0),
        "Cedar, Cy": (2040, 0.5, 2, 1965, -3.8),
    }


def test_a_double_round_grid_of_sums(figures):
    each = "Name,Elo,1,2,3\nA,2200,,1 ½,1 0\nB,2100,0 ½,,1 1\nC,2000,0 1,0 0,"
    assert figures("Name,Elo,1,2,3\nA,2200,,1½,1\nB,2100,½,,2\nC,2000,1,0,") == figures(each)
    assert figures(each)["A"][1:3] == (2.5, 4)


def test_a_grid_is_printed_without_rounds_and_reads_back(cli, write, tmp_path, figures):
    grid = GRID.replace("X;1;½", "X;+;½").replace("2105;0", "2105;-")
    reply = cli("tournament", write(grid), "--json", "--csv", tmp_path / "out.csv").json
    assert (reply["players"][0]["rounds"], reply["grid"]["1"]) == ([], {"1": "X", "2": "+", "3": "½"})
    written = (tmp_path / "out.csv").read_bytes()
    assert b'"r1"' not in written and figures(written) == figures(grid)
    lines = cli("norm", write(grid), "--player", "Ash, Al", "--json").json["norms"][0]["lines"]
    assert [line["round"] for line in lines] == [None, None]


def test_our_own_table_keeps_birth_year_and_sex(cli, write, tmp_path):
    source = write(table([[*r, "w", 2012] for r in rows()], "No,Name,Rating,R1,R2,R3,Pts,Sex,Born"))
    cli("tournament", source, "--csv", tmp_path / "out.csv")
    assert {(p.sex, p.birth_year, p.k) for p in tournament(tmp_path / "out.csv", date=DAY).players} == {("w", 2012, 40)}


@pytest.mark.parametrize(
    ("content", "kind", "words"),
    [
        ("Name,Elo,R1,R2\nA,2000,1,½\nB,1900,0,½", "events.no-opponents", "event"),
        ("Name,Elo,R1\nA,2000,2w0\nB,1900,1b0", "events.under-one-point", "event:2: round 1"),
        (GRID.replace("2105;0", "2105;1"), "events.results-differ", "event:2: column 2"),
        (GRID.replace("2105;0", "2105;lost"), "events.no-grid-result", "event:3: column 1"),
        ("Name,Elo,1,2,3\nA,2200,,2,1\nB,2100,0,,2\nC,2000,1,0,", "events.two-readings", "event:2: column"),
        (workbook(A=[["milk"], ["eggs"]]), "tournament.no-columns", "event"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "io.no-workbook", "event"),
    ],
    ids=range(7),
)
def test_what_cannot_be_read_in_one_way_is_refused(refusal, content, kind, words):
    note = refusal(content)
    assert note.kind == kind and words in note


def test_a_workbook_past_a_limit_is_refused(refusal):
    book, far, swollen = openpyxl.Workbook(), io.BytesIO(), io.BytesIO()
    book.active["A1"] = book.active["ZZ3000"] = "x"
    book.save(far)
    with zipfile.ZipFile(swollen, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", bytes(100_000_001))
    assert [refusal(file.getvalue()).kind for file in (far, swollen)] == ["io.too-many-cells", "io.large-workbook"]


def test_the_sheets_of_a_workbook(write):
    header = ["No", "Name", "Rtg", "R1", "R2", "R3", "Pts"]
    listed = [["Name", "K", "Born"], ["Ash, Al", 10, datetime.datetime(1990, 5, 6)]]
    minor = [line.split(";") for line in GRID.splitlines()]
    path = write(workbook(Entrants=listed, Open=[header, *rows()], Minor=minor), "event.xlsx")
    event = tournament(path, players=path)
    assert (len(event.players), event.players[0].k, event.players[0].birth_year) == (5, 10, 1990)
    assert "tournament.other-sheets" in [note.kind for note in event.warnings]
    assert len(tournament(path, event="minor").players) == 3
    assert field_ratings(path, "Elm, Ed")[1:] == ([2210, 2105, 2040, 1930], 0)
