"""Tie-breaks, and the ranks that they give."""

import csv

import pytest

# The Swiss of the FIDE Technical Commission's "Exercises in Tie-Breaking", with its Buchholz, Cut 1 (where it gives
# one), Sonneborn-Berger and wins, as the tests of Sharly Chess record them.
EXERCISE = [
    ("9w1 13b= 2w= 15b1 4w=", 12.5, 11, 8, 2),
    ("10b1 7w1 1b= 16w1 3b=", 13, None, 9.5, 3),
    ("11w= 6b1 8w1 4b= 2w=", 15.5, 13, 10.5, 2),
    ("12b1 -= 13w1 3w= 1b=", 15, 11.5, 9.75, 2),
    ("13w0 15b0 11w1 7b= 10w1", 8.5, 7.5, 4.25, 2),
    ("14b0 3w0 -1 10w1 8b1", 12, None, 6.5, 3),
    ("15w1 2b0 16b0 5w= 11b0", 14.5, 12.5, 3.25, 1),
    ("16b= 14w1 3b0 13w1 6w0", 13.5, 12, 5.25, 2),
    ("1b0 10w0 -= 11b- -1", 9, 7.5, 2.25, 1),
    ("2w0 9b1 15w0 6b0 5b0", 13, None, 1.5, 1),
    ("3b= 16w0 5b0 9w+ 7w1", 13.5, 12, 5.75, 2),
    ("4w0 -1 14b+ -0 -0", 11.5, 9.5, 4, 2),
    ("5b1 1w= 4b0 8b0 14w0", 14, 12, 4.25, 1),
    ("6w1 8b0 12w- -0 13b1", 11, 9, 4.5, 2),
    ("7b0 5w1 10b1 1w0 16b0", 12, 11, 3.5, 2),
    ("8w= 11b1 7w1 2b0 15w1", 12.5, 11, 7.25, 3),
]


@pytest.fixture
def event(write):
    def event(lines):
        rounds = ",".join(f"r{number}" for number in range(1, len(lines[0].split()) + 1))
        rows = (f"{n},P{n},2000,{','.join(line.split())}" for n, line in enumerate(lines, 1))
        return write("\n".join([f"no,name,rating,{rounds}", *rows]), "event.csv")

    return event


@pytest.fixture
def table(ask, event):
    return lambda lines, flags="": {p["number"]: p for p in ask(f"tournament {flags}", event(lines))["players"]}


def test_the_published_exercise(table):
    found = table([row[0] for row in EXERCISE], "--date 2024-10-24")
    for number, (_, buchholz, cut, *rest) in enumerate(EXERCISE, 1):
        player = found[number]
        assert [player[name] for name in ("buchholz", "sonneborn_berger", "wins")] == [buchholz, *rest]
        assert cut in (None, player["buchholz_cut1"])
    assert list(found)[:5] == [2, 3, 4, 1, 16]
    assert [player["rank"] for player in found.values()] == list(range(1, 17))


def test_from_march_2026_the_dummy_has_at_most_half_the_rounds_or_the_absent_opponents_score(table):
    found = table([row[0] for row in EXERCISE], "--date 2026-03-01")
    changed = {n: p["buchholz"] for n, p in found.items() if p["buchholz"] != EXERCISE[n - 1][1]}
    assert (changed, found[11]["buchholz_cut1"]) == ({4: 14, 6: 11.5, 11: 12.5}, 11)


def test_the_event_may_have_its_own_order(table, cli, event):
    lines = [row[0] for row in EXERCISE]
    assert [(n, p["rank"]) for n, p in table(lines, "--tie-breaks wins").items()][1] == (16, 2)
    assert [table(lines, "--tie-breaks wins")[number]["rank"] for number in (1, 3, 4)] == [3, 3, 3]
    refused = cli("tournament", event(lines), "--tie-breaks", "wins,koya")
    assert refused.status == 2 and "koya" in refused.err


def test_a_forfeit_is_a_direct_encounter_in_a_round_robin_alone(table):
    lines = ["2w- 3b1 4w1", "1b+ 4w1 3b0", "4w= 1w0 2w1", "3b= 2b0 1b0"]
    found = table(lines)
    assert [(n, p["direct_encounter"], p["sonneborn_berger"]) for n, p in found.items()][:2] == [(2, 1, 2.5), (1, 2, 2)]
    assert found[1]["buchholz"] is None
    assert table(lines, "--format swiss")[2]["direct_encounter"] is None


def test_a_swiss_places_whoever_no_missing_game_could_overtake(table):
    found = table(["2w1 3b1 4w0 5b0", "1b0 4w1 5b1 6w0", "5w1 1w0 6b0 4b1", "6w0 2b0 1b1 3w0", "3b0 6w0 2w0 1w1",
                   "4b1 5b1 3w1 2b1"])  # fmt: skip
    assert [found[number]["direct_encounter"] for number in (1, 2, 3, 4, 5)] == [1, 2, 2, None, None]


def test_equals_in_everything_share_a_rank(table):
    assert [player["rank"] for player in table(["2w=", "1b="]).values()] == [1, 1]


def test_every_view_shows_them(cli, event, tmp_path):
    path, page, sheet = event([row[0] for row in EXERCISE]), tmp_path / "t.html", tmp_path / "t.csv"
    assert "10.5" in next(line for line in cli("tournament", path).out.splitlines() if " P3 " in line)
    cli("tournament", path, "--html", page, "--csv", sheet)
    assert "<th>BH-C1</th>" in page.read_text("utf-8") and "<td>15.5</td>" in page.read_text("utf-8")
    assert list(csv.DictReader(sheet.read_text("utf-8-sig").splitlines()))[1]["buchholz"] == "15.5"
