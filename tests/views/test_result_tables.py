"""Results as frames, in a notebook, and as files."""

import csv
import datetime
import io
import pickle
import runpy
import subprocess
import sys
from html.parser import HTMLParser

import pandas
import polars
import pytest
from conftest import BLUNDER, EXAMPLE, ROOT, example_games, pgn

import elometer
from elometer.views.tables import table

CLUB = ROOT / "examples" / "club.pgn"
NAME = "=<img src=x onerror=alert(1)> & $5$"
TWO = pgn(BLUNDER, White=NAME, WhiteElo=1500, Date="2026.03.01", Site="Chess.com", TimeControl=600) + pgn(
    BLUNDER.replace("Re8", "Re8 9. Nxe5"), White="Bo", Black=NAME, WhiteElo=1700, BlackElo=1500
)
RESULTS = {
    "estimate": lambda: elometer.estimate([EXAMPLE, io.StringIO(TWO)], method="instant", all_players=True),
    "analyze": lambda: elometer.analyze(io.StringIO(TWO), depth=1),
    "review": lambda: elometer.review(io.StringIO(TWO), depth=4),
    "insights": lambda: elometer.insights(io.StringIO("".join(example_games()[:4])), depth=1, review=0),
    "rank": lambda: elometer.rank(CLUB, method="results", change_since="2026-06-15"),
    "tournament": lambda: elometer.tournament(CLUB),
    "calc": lambda: elometer.calc(1600, "1800:1 1700:0.5", system="fide"),
    "calc of games": lambda: elometer.calc(games=CLUB, player="Simulated1"),
}


class Page(HTMLParser):
    def __init__(self, result):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(result._repr_html_())

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)

    def handle_data(self, data):
        self.texts.append(data)


def csv_rows(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


@pytest.mark.parametrize("name", RESULTS)
def test_every_table_is_the_same_in_pandas_and_polars(name):
    found = RESULTS[name]()
    assert type(found) is getattr(elometer, type(found).__name__) and len(found.to_pandas())
    for part in found.tables:
        rows, frame = list(found.table(part)), found.to_pandas(part)
        assert found.to_polars(part).to_dicts() == rows
        assert tuple(frame.columns) == found.table(part).columns and "object" not in set(map(str, frame.dtypes))
        dates = dict.fromkeys(frame.select_dtypes("datetime"), polars.Date)
        in_ms = frame.astype(dict.fromkeys(dates, "datetime64[ms]"))
        assert polars.from_pandas(in_ms).cast(dates).to_dicts() == rows
    assert "td" in Page(found).tags and list(pickle.loads(pickle.dumps(found)).table()) == list(found.table())


def test_what_is_missing_does_not_change_a_columns_type():
    frame = elometer.read_games(io.StringIO(TWO)).to_pandas()
    assert [str(frame[name].dtype) for name in ("black_elo", "base_seconds", "date", "pool", "has_bot")] == [
        *("Int32", "Int64", "datetime64[s]", "string", "boolean")
    ]
    assert frame.black_elo.tolist() == [pandas.NA, 1500] and frame.date[0] == pandas.Timestamp("2026-03-01")
    assert frame.date.isna().tolist() == frame.pool.isna().tolist() == [False, True]
    assert elometer.read_games(io.StringIO(TWO)).to_polars()["date"].to_list() == [datetime.date(2026, 3, 1), None]


def test_a_notebook_gets_names_as_text_and_no_more_than_the_first_rows():
    page = Page(elometer.analyze(io.StringIO(TWO), depth=1))
    assert NAME in page.texts and "img" not in page.tags
    assert page.tags.count("tr") == 1 + table.SHOWN_ROWS and "moves: the first 20 rows" in page.texts


def test_showing_games_does_not_use_them_up_and_a_frame_does():
    games = elometer.read_games(CLUB)
    assert Page(games).texts == Page(games).texts and "Simulated1" in Page(games).texts
    held = games.table("sides")
    assert len(held.to_pandas()) == len(held.to_polars()) == 96
    with pytest.raises(elometer.UsageError, match="gone through already"):
        games.to_pandas()


def test_an_unknown_table_is_refused():
    with pytest.raises(elometer.UsageError, match="choose from games, total, skipped"):
        elometer.calc(1600, "1800:1").to_pandas("moves")


def test_no_library_for_frames_is_loaded_until_it_is_asked_for():
    script = (
        "import sys, elometer as e; assert [m for m in sys.modules if 'elometer' in m] == ['elometer'];"
        "[getattr(e, name) for name in e.__all__]; e.read_games(sys.argv[1])._repr_html_(); print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", script, EXAMPLE], capture_output=True, check=True, text=True)
    assert not {"pandas", "polars", "pyarrow", "matplotlib"} & set(loaded.stdout.split())


def test_the_commands_write_the_tables_that_python_gives(cli, write, tmp_path):
    path = write(TWO)
    calls = {
        "games -o": elometer.read_games(path).table(),
        "estimate --method instant --per-game": elometer.estimate(path, method="instant").table("per_game"),
        "analyze --depth 1 -o": elometer.analyze(path, depth=1).table(),
        "review --depth 4 -o": elometer.review(path, depth=4).table(),
    }
    for line, expected in calls.items():
        name, *flags = line.split()
        for ending in ("parquet", "csv"):
            assert cli(name, path, *flags, tmp_path / f"{name}.{ending}").out.startswith("Wrote ")
        written = polars.read_parquet(tmp_path / f"{name}.parquet")
        assert written.schema == expected.to_polars().schema
        assert sorted(written.rows(), key=repr) == sorted(expected.rows(), key=repr)
        rows = csv_rows(tmp_path / f"{name}.csv")
        assert tuple(rows[0]) == expected.columns and len(rows) == len(written)
        assert f"'{NAME}" in {row.get("player") or row["white"] for row in rows}


def test_a_reviewed_move_has_its_facts(cli, write, tmp_path):
    cli(
        "review",
        write(pgn("1. e4 e5 2. Qh5 Nc6 3. Bc4 Nf6 {[%clk 0:01:05]} 4. Qxf7# 1-0")),
        "--depth",
        6,
        "-o",
        tmp_path / "m.csv",
    )
    rows = csv_rows(tmp_path / "m.csv")
    facts = {"ply": "6", "colour": "black", "player": "Bo", "move_number": "3", "played_san": "Nf6", "clock": "65.0"}
    facts |= {"label": "blunder", "after_mate": "-1", "allows": "mate", "turning_point": "True"}
    assert len(rows) == 7 and {name: rows[5][name] for name in facts} == facts


def test_a_missing_number_leaves_its_column_one_of_numbers(cli, write, tmp_path):
    cli("games", write(TWO), "-o", tmp_path / "games.csv")
    assert polars.read_csv(tmp_path / "games.csv")["black_elo"].to_list() == [None, 1500]


def test_both_tables_of_an_estimate_come_from_one_run(cli, tmp_path):
    players, sides = tmp_path / "players.csv", tmp_path / "sides.csv"
    reply = cli("estimate", CLUB, "--method", "instant", "-o", players, "--per-game", sides)
    assert "Wrote 16 players" in reply.out and "96 sides" in reply.out.replace("\n", " ")
    assert sum(int(row["moves"]) for row in csv_rows(sides)) == sum(int(row["moves"]) for row in csv_rows(players))
    assert len(cli("estimate", CLUB, "--method", "instant", "--per-game", sides, "--json").json["players"]) == 16


@pytest.mark.parametrize("line", ["games -o", "estimate --per-game", "analyze -o", "review -o"])
def test_a_table_replaces_no_file_of_the_users(cli, write, line):
    (name, flag), games, mine = line.split(), write("no game", "in.csv"), write("mine", "mine.csv")
    assert "among the input" in cli(name, games, flag, games, "--force").err
    assert cli(name, games, flag, mine).status == 2
    assert cli(name, games, flag, mine, "--force").status == 1 and mine.read_text() == "mine"


def test_a_table_of_one_kind_does_not_renew_another(cli, tmp_path):
    target = tmp_path / "out.csv"
    assert cli("games", EXAMPLE, "-o", target).status == cli("games", CLUB, "-o", target).status == 0
    assert "holds a table of games" in cli("estimate", EXAMPLE, "--per-game", target).err
    assert "two outputs" in cli("estimate", EXAMPLE, "--per-game", target, "-o", target, "--force").err


def test_the_worked_example_plots_each_player_against_their_tags(tmp_path, monkeypatch):
    picture = tmp_path / "ratings.png"
    monkeypatch.setenv("MPLBACKEND", "agg")
    monkeypatch.setattr(sys, "argv", ["plot_ratings.py", str(CLUB), "chesscom-rapid", str(picture)])
    found = runpy.run_path(str(ROOT / "examples" / "plot_ratings.py"))
    real, estimated = found["axes"].lines[0].get_xydata().T
    assert sorted(real) == sorted({game.white_elo for game in elometer.read_games(CLUB)})
    assert pandas.Series(real).corr(pandas.Series(estimated)) > 0.8 and picture.read_bytes().startswith(b"\x89PNG")
