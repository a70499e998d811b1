"""Input past a limit is refused in little memory and time, and costs no other game. The terminal is kept safe."""

import bz2
import gzip
import io
import json
import os
import re
import subprocess
import sys
import zipfile
import zlib

import pytest
import zstandard
from conftest import EXAMPLE, pgn
from nested_notes import raises_note

from elometer import InputError, Log, read_games
from elometer.io import limits
from elometer.io.decoding import OVERLONG, decode_lines

pytestmark = pytest.mark.skipif(
    sys.platform != "linux", reason="the caps on memory and time are set as Linux sets them"
)

# The allowance of CPU time is ten times the need or more, and a hundredth of what quadratic work would take.
CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (700 << 20, 700 << 20))
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
from elometer.cli.main import main
sys.exit(main())
"""
BEFORE, AFTER = pgn(Event="x", White="Before"), pgn(Event="x", White="After")
SHUFFLE = "Nf3 Nf6 Ng1 Ng8 "
MB = 10**6


def capped(*words):
    call = [sys.executable, "-c", CAPPED, *map(str, words), "--json"]
    reply = subprocess.run(call, capture_output=True, text=True, env={**os.environ, "OPENBLAS_NUM_THREADS": "1"})
    assert reply.returncode in (0, 1, 2) and "Traceback" not in reply.stderr, reply.stderr
    return json.loads(reply.stdout)


def game(moves="1. e4 e5 *", **tags):
    return pgn(moves, **{"Event": "x", **tags})


PAST = {
    "a tag": (lambda: game(Site="x" * 500_000), "characters are in a tag"),
    "a tag longer than a line": (lambda: game(Site="x" * 5 * MB), "characters are in a tag"),
    "tags": (lambda: game(**{f"T{n}": n for n in range(20_000)}), "tags are in the game"),
    "a comment": (lambda: game("1. e4 {" + "x " * 5 * MB + "} e5 *"), "characters are in a comment"),
    "a wrapped comment": (lambda: game("1. e4 {" + ("x " * 40 + "\n") * 50_000 + "} *"), "characters are in a comment"),
    "plies": (lambda: game((SHUFFLE * 5 + "\n") * 50_000 + "*"), "plies are in the game"),
    "variations": (lambda: game("1. e4 " + "(1. d4 " * 500_000 + ")" * 500_000 + " *"), "variations stand inside"),
    "a line": (lambda: game("1. e4" + " " * 20 * MB + "e5 *"), "line is longer"),
}


@pytest.mark.parametrize("line_end", ["\n", " "], ids=["lines", "one line"])
def test_game_past_a_limit_is_refused_and_its_neighbours_are_read(write, line_end):
    text = "".join(game(White=part) + make() for part, (make, _) in PAST.items()) + AFTER
    reply = capped("games", write(text.replace("\n", line_end)))
    assert [found["white"] for found in reply["games"]] == [*PAST, "After"]
    for number, (entry, (_, cause)) in enumerate(zip(reply["skipped"], PAST.values(), strict=True), 1):
        assert (entry["index"], entry["reason"]) == (2 * number, "too-large")
        assert cause in entry["message"] and len(entry["message"]) < 300


@pytest.mark.parametrize(
    ("make", "limit"),
    [
        (lambda n: game(Site="x" * n), limits.TAG),
        (lambda n: game(**{f"T{i}": i for i in range(n - 3)}), limits.TAGS),
        (lambda n: game("1. e4 {" + "x" * n + "} *"), limits.COMMENT),
        (lambda n: game("1. e4 {" + "x\n" * (n // 2) + "x" * (n % 2) + "} *"), limits.COMMENT),
        (lambda n: game(" ".join((SHUFFLE * n).split()[:n])), limits.PLIES),
        (lambda n: game("1. e4 " + "(" * n + ")" * n + " *"), limits.NESTING),
        (lambda n: game("1. e4".ljust(n - 2) + "e5"), limits.LINE),
    ],
)
def test_each_limit_is_where_it_is_said_to_be(write, make, limit):
    log = Log()
    assert len(list(read_games(write(make(limit)), log))) == 1 and not log.skipped + log.warnings
    with pytest.raises(InputError, match=rf"games\.pgn:\d+: game 1: .* {limit:,} .*the limit"):
        list(read_games(write(make(limit + 1))))


@pytest.mark.parametrize("between", [" 1-0 ", " 1-0\n", "\n\n"])
def test_game_without_tags_is_found_after_a_refused_one(write, between):
    games = read_games(write("1. " + (SHUFFLE + "\n") * 2000 + "Nf3" + between + "1. d4 d5 0-1"), Log())
    assert [(found.index, found.moves) for found in games] == [(2, ("d2d4", "d7d5"))]


def test_json_on_one_long_line_is_still_called_json(write):
    with raises_note("games.none-found", "io.seems-json"):
        list(read_games(write(json.dumps({"games": ["x" * 1000] * 2000}))))


@pytest.mark.parametrize("tags", ['[Event "{}"] ', '[Round "{}"] ', ""])
@pytest.mark.parametrize("chunk", [7919, 10 * MB])
def test_long_line_is_divided_between_its_games(tags, chunk):
    games = [f"{tags.format(n)}1. e4 {{{'x' * 500}}} 1-0" for n in range(5000)]
    data = f"first\n{' '.join(games)}\nlast".encode()
    lines = list(decode_lines(data[at : at + chunk] for at in range(0, len(data), chunk)))
    assert [(n, line.strip()) for n, line in lines if line.strip()] == [
        (1, "first"),
        *((2, g) for g in games),
        (3, "last"),
    ]


def test_only_the_overlong_part_of_a_line_is_dropped():
    lines = [line for _, line in decode_lines([b"a" * MB] * 3 + [b'[Event "x"]\nb'])]
    assert lines == ["a" * limits.LINE, OVERLONG, '[Event "x"]', "b"]


def in_zip(members, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, data in members:
            archive.writestr(name, data)
    return buffer.getvalue()


def bzip2_in_zip(data):
    """Packed bytes, labelled as the archive's own packing. Making 5 GB of input for zipfile would take minutes."""
    archive = bytearray(in_zip([("a.pgn", data)], zipfile.ZIP_STORED))
    archive[8] = archive[archive.rfind(b"PK\1\2") + 10] = zipfile.ZIP_BZIP2
    return bytes(archive)


def test_file_that_swells_to_gigabytes_is_broken_off(write):
    def swelling(pack, name):
        return pack(game(White=name).encode()) + pack(b"\n" * MB) * 5000

    files = {
        "gz": swelling(gzip.compress, "gz"),
        "zst": swelling(zstandard.compress, "zst"),
        "zip": bzip2_in_zip(swelling(bz2.compress, "zip")),
        "zst.zip": in_zip([("a.pgn.zst", swelling(zstandard.compress, "zst.zip"))]),
    }
    reply = capped("games", *(write(data, name) for name, data in files.items()), write(AFTER))
    assert [found["white"] for found in reply["games"]] == [*files, "After"]
    assert [(entry["reason"], "200 times" in entry["message"]) for entry in reply["skipped"]] == [
        ("too-large", True)
    ] * 4


def test_cut_archive_that_swells_is_broken_off_too(write):
    packer = zlib.compressobj(wbits=-15)
    text, blanks = (packer.compress(part) + packer.flush(zlib.Z_FULL_FLUSH) for part in (BEFORE.encode(), b"\n" * MB))
    reply = capped("games", write(in_zip([("a.pgn", "")])[: 30 + len("a.pgn")] + text + blanks * 5000))
    assert [found["white"] for found in reply["games"]] == ["Before"]
    assert {entry["reason"] for entry in reply["skipped"]} == {"too-large"}


def test_members_share_one_allowance_and_an_honest_one_is_still_read(write):
    swelling = zstandard.compress(b" " * 60 * MB)
    members = [*((f"{n}.pgn.zst", swelling) for n in range(20)), ("last.pgn", AFTER)]
    reply = capped("games", write(in_zip(members)))
    assert [found["white"] for found in reply["games"]] == ["After"]
    assert sum("200 times" in entry["message"] for entry in reply["skipped"]) == 19


def test_well_packed_file_has_no_limit_on_its_size(write, monkeypatch):
    monkeypatch.setattr(limits, "OVERPACKED", 0)
    text = "".join(game("*", Site="x" * 500, White=hash((n, 0.5))) for n in range(5000))
    assert len(list(read_games(write(zstandard.compress(text.encode()))))) == 5000


@pytest.mark.parametrize("part", ["index", "members"])
def test_archive_of_too_many_files_is_refused(write, part):
    one = in_zip([("a.pgn", "")])
    member, entry, end = re.split(b"(?=PK)", one)[1:]
    data = member + entry * 10 * limits.MEMBERS + end if part == "index" else member * 2 * limits.MEMBERS
    assert "more than 100,000 files" in capped("games", write(data))["error"]


# What once took, or could take, time that grows with the square of a line's length.
REPEATED = [
    "[",
    "{",
    "{{}",
    '{[a "b"]',
    "1 {",
    " ",
    "[White ",
    '[a "',
    "[a]",
    "1.",
    "<b ",
    "&#1",
    "e4 1-0 1. ",
    "a 2.e4 ",
]


def test_below_the_limits_no_repetition_takes_long(write, tmp_path):
    for number, piece in enumerate(REPEATED):
        line = piece * (100_000 // len(piece))
        write(
            f"<p>\n{line}\n\n" * (piece == "&#1")
            + f"{line}\n\n"
            + game(f"1. e4\n\n{line}")
            + f'[Event "{number}"]\n'
            + pgn(White="After"),
            f"{number}.pgn",
        )
    write("<p>&#" + "1" * 5000 + ";\n" + game(f"1. e4 [White{' ' * 500_000}x\n\nx{' ' * 500_000}") + AFTER, "blank.pgn")
    reply = capped("games", tmp_path)
    assert sum(found["white"] == "After" for found in reply["games"]) == len(REPEATED) + 1


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: "name,rating,r1\n" + "x" * 5 * MB, "t.csv:2: the line is longer"),
        (lambda: "001    1      A\n012 " + "x" * 5 * MB, "t.csv:2: the line is longer"),
        (lambda: "name," + ",".join(f"r{n}" for n in range(1, 900)) + "\nA,-" * 40_000, "2,000,000 cells"),
        (lambda: "name,1,2\nA,x," + "1" * 100_000 + "\nB,0,x", "200 rounds"),
        (lambda: "white,black,result\n" + "".join(f"A{n},B{n},1-0\n" for n in range(40_000)), "10,000 players"),
    ],
)
def test_table_past_a_limit_is_refused(write, make, cause):
    assert cause in capped("tournament", write(make(), "t.csv"))["error"]


@pytest.mark.parametrize("words", ["calc --rating 1500 1500:1x999999999999", "performance 1500x10001 --score 1"])
def test_too_many_repeats_of_a_game_are_refused(words):
    assert "from 1 to 10,000" in capped(*words.split())["error"]


NASTY = "A\x1b]0;x\x07\x9b2J\x08\u202eB"


@pytest.mark.parametrize(
    "words",
    [
        "games FILE",
        "games FILE --json",
        "games FILE.missing",
        "estimate FILE --method instant --all-players",
        "estimate FILE --method instant --player nobody",
        "analyze FILE --depth 1",
        "analyze FILE --depth 1 --pgn -",
        "insights FILE --method instant",
        "tournament FILE",
        "tournament FILE --event nothing",
        "doctor FILE",
    ],
)
def test_control_characters_never_reach_the_terminal(cli, write, words):
    moves = "1. e4 e5 2. Nf3 Nc6 3. Bc4 Bc5 4. c3 Nf6 5. d3 d6 6. O-O O-O 1-0"
    text = pgn(moves, White=NASTY, Event=NASTY, WhiteElo=1500, BlackElo=1600, Round=1) + pgn(Variant=NASTY)
    reply = cli(*(word.replace("FILE", str(write(text, f"{NASTY}.pgn"))) for word in words.split()))
    assert re.search(r"A(\ufffd|\\u001b|\\x1b)\]0;x", reply.out + reply.err)
    assert not re.search("[\x1b\x07\x9b\x08\u202e]", reply.out + reply.err)


def run_with_closed(stream, words):
    reader, writer = os.pipe()
    os.close(reader)
    call = [sys.executable, "-m", "elometer", *words.replace("FILE", str(EXAMPLE)).split()]
    with os.fdopen(writer, "wb") as closed:
        return subprocess.run(call, text=True, **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, stream: closed})


@pytest.mark.parametrize(
    "words", ["--help", "games FILE", "games FILE --json", "calc --rating 1500 1600:1x9", "tournament FILE --json"]
)
def test_closed_pipe_ends_quietly(words):
    reply = run_with_closed("stdout", words)
    assert reply.returncode == 0 and all(line.startswith("elometer: warning") for line in reply.stderr.splitlines())


def test_failure_keeps_its_status_when_a_pipe_is_closed():
    reply = run_with_closed("stdout", "games missing --json")
    assert (reply.returncode, reply.stderr) == (1, "elometer: missing: no such file or folder\n")
    reply = run_with_closed("stderr", "games missing --json")
    assert reply.returncode == 1 and "no such file" in json.loads(reply.stdout)["error"]
