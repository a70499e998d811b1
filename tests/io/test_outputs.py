"""No output destroys a file of the user's. The rules of `fetch` are in test_fetch.py."""

import gzip
import json
import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import BLUNDER, pgn
from nested_notes import raises_note

from elometer.errors import UsageError
from elometer.io.outputs import Outputs

GAMES = "".join(
    pgn(BLUNDER, Black=black, WhiteElo=1500, BlackElo=1600, Round=number, Date="2026-01-01")
    for number, black in enumerate(("Bo", "Cy"), 1)
)
MINE = pgn("1. d4 {my only copy} d5 *")
CALLS = [
    "estimate IN --method instant -o OUT",
    "analyze IN --depth 1 --pgn OUT",
    "insights IN --method instant --csv OUT",
    "insights IN --depth 1 --mistakes 1 --retry OUT",
    "insights IN --method instant --pupils pupils.txt --csv OUT",
    "report IN --method instant -o OUT",
    "report IN --depth 1 --mistakes 1 -o - --retry OUT",
    "tournament IN --html OUT",
    "tournament IN --csv OUT",
    "tournament IN --write-players OUT",
    "norm IN --player Ann --html OUT",
    "calc IN --player Ann --chart OUT",
    "plan event --rating 1500 --field IN --chart OUT",
]
TABLE = "tournament IN --csv OUT"
every_call = pytest.mark.parametrize("call", CALLS)
posix = pytest.mark.skipif(os.name == "nt", reason="needs links and modes")


@pytest.fixture
def run(cli, write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(GAMES), write("Ann\n", "pupils.txt")

    def run(call, *more, source="games.pgn", target="out.csv"):
        return cli(*({"IN": source, "OUT": target}.get(word, word) for word in call.split()), *more)

    return run


def refused(reply, *words):
    return (reply.status, reply.out, reply.err.count("\n")) == (2, "", 1) and all(word in reply.err for word in words)


@every_call
def test_only_its_own_unchanged_file_is_replaced_without_force(run, write, call):
    out = write(MINE, "out.csv")
    assert refused(run(call, source="absent.pgn"), "out.csv", "--force")  # before the input is even opened
    assert out.read_text() == MINE
    assert run(call, "--force").status == 0 and out.read_text() != MINE
    first = out.stat().st_ino
    assert run(call).status == 0 and out.stat().st_ino != first
    out.write_bytes(edited := out.read_bytes()[:-1] + b"!")
    assert refused(run(call), "out.csv has changed") and out.read_bytes() == edited


@every_call
def test_the_input_is_never_replaced(run, write, call):
    source = write(GAMES, "in.csv")
    assert refused(run(call, "--force", source="in.csv", target="./in.csv"), "among the input")
    assert source.read_text() == GAMES


@posix
@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("g*.pgn", "games.pgn"),
        ("texts", "texts/a.txt"),
        ("packed", "packed/a.pgn.gz"),
        ("links", "games.pgn"),
        ("links/soft.pgn", "games.pgn"),
        ("games.pgn", "links/soft.pgn"),
        ("games.pgn", "hard.pgn"),
    ],
)
def test_an_input_is_known_by_any_route(run, write, source, target):
    write(GAMES, "texts/a.txt"), write(gzip.compress(GAMES.encode()), "packed/a.pgn.gz")
    os.mkdir("links"), os.symlink("../games.pgn", "links/soft.pgn"), os.link("games.pgn", "hard.pgn")
    before = Path(target).read_bytes()
    assert refused(run(TABLE, "--force", source=source, target=target), f"{target} is among the input")
    assert Path(target).read_bytes() == before


@posix
@pytest.mark.parametrize("name", ["-", "/dev/stdin"])
def test_standard_input_is_known_as_its_file(write, name):
    source = write(GAMES)
    with source.open() as stdin:
        call = [sys.executable, "-m", "elometer", "tournament", name, "--csv", source, "--force"]
        reply = subprocess.run(call, stdin=stdin, capture_output=True, text=True)
    assert (reply.returncode, source.read_text()) == (2, GAMES) and "among the input" in reply.stderr


@pytest.mark.parametrize(
    "call",
    [
        "insights IN --pupils OUT --csv OUT",
        "insights IN --pupils OUT --reports .",
        "tournament IN --players OUT --write-players OUT",
        "norm IN --player Ann --players OUT --html OUT",
        "plan event --rating 1500 --field Open=ann-report.html --chart OUT",
    ],
)
def test_lists_of_pupils_and_players_are_input(run, write, call):
    listed = write("name\nAnn\n", "ann-report.html")
    assert refused(run(call, "--force", target=listed.name), "among the input")
    assert listed.read_text() == "name\nAnn\n"


def test_its_own_output_is_kept_once_it_is_read(run):
    assert run(TABLE).status == 0
    assert refused(run(TABLE, source="out.csv"), "among the input")


def test_a_file_in_an_input_folder_that_is_not_read_is_renewed(run):
    assert [run(TABLE, source=".").status for _ in range(2)] == [0, 0]


def test_another_kind_of_output_does_not_replace_it(run):
    run(TABLE)
    assert refused(run("tournament IN --html OUT"), "holds a crosstable in CSV, not a crosstable page")


def test_a_copy_of_an_output_is_the_users(run, write):
    run(TABLE)
    write(Path("out.csv").read_bytes(), "kept.csv")
    assert refused(run(TABLE, target="kept.csv"), "no record")


def test_every_pupils_report_is_checked_before_any_is_written(run, write):
    write("Ann\nlichess:Bo\n", "pupils.txt")
    call, mine = "insights IN --method instant --pupils pupils.txt --reports out", write(MINE, "out/bo-report.html")
    assert refused(run(call), "bo-report.html") and os.listdir("out") == [mine.name]
    write("Ann\nBo\n", "pupils.txt")
    assert [run(call, "--force").status, run(call).status] == [0, 0] and mine.read_text() != MINE


@pytest.mark.parametrize(
    "call",
    [
        "tournament IN --html OUT --csv ./out.csv",
        "report IN -o OUT --retry OUT",
        "insights IN --pupils pupils.txt --reports . --csv ann-report.html",
    ],
)
def test_two_outputs_cannot_share_a_name(run, call):
    assert refused(run(call, "--force"), "two outputs") and sorted(os.listdir()) == ["games.pgn", "pupils.txt"]


def test_one_refusal_stops_every_output(run, write):
    write(MINE, "out.csv")
    assert refused(run(TABLE, "--html", "page.html")) and not Path("page.html").exists()


@pytest.mark.parametrize("call", CALLS[-3:])
def test_a_dash_prints_the_output_alone(run, call):
    assert run(call, target="-").out.rstrip().endswith(("</html>", "</svg>")) and not Path("-").exists()
    assert "--json takes standard output" in run(call, "--json", target="-").json["error"]


@posix
def test_a_replaced_file_keeps_its_mode_and_its_link(run, write):
    (real := write(MINE, "real.csv")).chmod(0o640)
    os.symlink("real.csv", "out.csv")
    assert [run(TABLE, "--force").status, run(TABLE, target="real.csv").status] == [0, 0]
    assert stat.S_IMODE(real.stat().st_mode) == 0o640 and os.path.islink("out.csv") and real.read_text() != MINE


@pytest.mark.parametrize("flags", [[], ["--force"]])
def test_a_read_only_file_is_kept(run, flags):
    run(TABLE)
    os.chmod("out.csv", 0o444)
    assert refused(run(TABLE, *flags), "out.csv is read-only")


@posix
def test_a_device_is_written_to(run, home):
    assert run(TABLE, target=os.devnull).status == 0 and not os.path.isfile(os.devnull) and not os.listdir(home)


@posix
@pytest.mark.parametrize(
    ("target", "status", "words"),
    [
        ("", 2, "name of a file"),
        ("new/", 2, "name of a file"),
        ("no/out.csv", 1, "no such folder"),
        ("games.pgn/out.csv", 1, "Not a directory"),
        ("loop", 1, "symbolic links"),
        ("x" * 300, 1, "too long"),
    ],
)
def test_an_impossible_name_is_explained_before_the_work(run, target, status, words):
    os.symlink("loop", "loop")
    reply = run(TABLE, source="absent.pgn", target=target)
    assert reply.status == status and words in reply.err


@pytest.mark.parametrize("damage", [None, b"", b"\xff{", b"[]", b'{"format": 1}', "newer"])
def test_a_lost_or_damaged_receipt_protects_the_file(run, home, damage):
    run(TABLE)
    [receipt] = (home / "outputs").iterdir()
    if damage == "newer":
        damage = json.dumps({**json.loads(receipt.read_text()), "format": 2}).encode()
    receipt.unlink() if damage is None else receipt.write_bytes(damage)
    assert refused(run(TABLE), "no record")
    assert [run(TABLE, "--force").status, run(TABLE).status] == [0, 0]


def test_an_output_is_written_though_no_receipt_can_be_kept(run, home):
    (home / "outputs").write_text("in the way")
    reply = run(TABLE)
    assert reply.status == 0 and "will need --force" in reply.err and refused(run(TABLE))


def test_a_file_saved_during_the_work_is_kept(tmp_path):
    claimed = Outputs([], force=False, as_json=False).claim(str(out := tmp_path / "out.pgn"), "games")
    out.write_text(MINE)
    with raises_note("io.kept-unknown", error=UsageError):
        claimed.write(b"ours")
    assert out.read_text() == MINE and list(tmp_path.iterdir()) == [out]


def test_calc_without_a_chart_loads_nothing_for_outputs():
    code = "import sys; from elometer.cli.main import main; main(sys.argv[1:]); print(*sys.modules)"
    call = [sys.executable, "-c", code, "calc", "--rating", "1500", "1600:1"]
    assert b"elometer.io.outputs" not in subprocess.run(call, check=True, capture_output=True).stdout.split()
