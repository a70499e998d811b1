"""Our parsers on mangled input: no traceback, no hang, and no game lost in silence.

Seeded and quick as it stands. At length, with new seeds: FUZZ_EXAMPLES=2000 pytest tests/test_fuzz.py
"""

import bz2
import contextlib
import faulthandler
import gzip
import io
import json
import lzma
import os
import re
import sys
import zipfile

import pytest
import zstandard
from conftest import pgn
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from test_fast_reading import split, split_plainly

from elometer import InputError, Log, read_games
from elometer.cli.main import main
from elometer.games.time_control import parse_time_control

AT_LENGTH = int(os.environ.get("FUZZ_EXAMPLES", 0))
fuzz = settings(max_examples=AT_LENGTH or 60, derandomize=not AT_LENGTH, suppress_health_check=list(HealthCheck))
HANG = 120  # seconds for one example, after which the run ends with the place where it stands

NUMBERS = [
    "0",
    "1",
    "-1",
    "00",
    "1500",
    "99999",
    "9" * 30,
    "9" * 5000,
    "1e9",
    "nan",
    "inf",
    "½",
    "0.5",
    "1/2",
    "٣",
    "²",
]
PGN_WORDS = [
    *'{}()[]"\\\n\r ;%$*.-+=#<>&\0\x1b“”',
    *("1.", "1...", "e4", "Nf3", "O-O", "0-0", "e8=Q", "--", "1-0", "0-1", "\n\n", "{[%clk 0:01:", "♘", "Кр", "e.p."),
    *(f'[{name} "' for name in ("Event", "White", "Result", "FEN", "Variant", "TimeControl", "Date", "WhiteElo")),
    *('"]', "8/P6k/8/8/8/8/8/K7 w - - 0 ", "Chess960", "<br>", "&#", "&quot;", "Game 2:"),
]
TABLE_WORDS = [
    *",;\t|\"'\n =+-*xwbWDL",
    "bye",
    "12w1",
    "2b=",
    "1-0",
    "r1",
    "name",
    "rating",
    "GM",
    "001 ",
    "2024-02-30",
]
GAMES = [
    '[Event "Rated Blitz game"]\n[White "Ann"]\n[Black "Bo"]\n[Result "1-0"]\n[WhiteElo "1500"]\n[Date "2024.01.02"]\n'
    '[TimeControl "180+2"]\n\n'
    "1. e4 { [%clk 0:03:00] } 1... e5 { [%clk 0:02:59.5] } 2. Nf3 Nc6 3. Bc4 Bc5\n4. O-O 1-0",
    '[White "Cy"]\n[Black "Di"]\n[Round "1"]\n\n1.d4 $1 d5 (1...Nf6 {a\nb} 2.c4 (2.Bg5)) 2.c4!? ; c\ndxc4 *',
    '[White "Ed"] [FEN "4k3/P7/8/8/8/8/8/R3K2R w KQ - 0 40"] 40. O-O-O Ke7 41. a8=Q 1/2-1/2',
    "1. e2-e4 e7-e5 2. Sf3 Sc6 0-1",
]
TABLES = [
    "No,Name,Rating,Title,Fed,R1,R2,Pts\n1,Ann,2400,IM,GER,2w1,3b=,1.5\n2,Bo,2300,,FRA,1b0,-1,1\n3,Cy,,,NOR,-0,1w=,0.5",
    "name;rating;1;2;3\nAnn;2000;x;1;½\nBo;1900;0;x;+\nCy;1800;½;-;x",
    "name,rating,points,k,born\nAnn,2000,2,20,1990\nBo,1900,1,40,2012\nCy,1800,0,,",
    "round,date,white,white elo,black,black elo,result\n"
    "1,2024-05-01,Ann,2000,Bo,1900,1-0\n2,,Bo,1900,Cy,,½-½\n2,,Ann,,bye,,",
]
TRF = "012 Open\n042 2024/05/01\n122 90+30\n142 2\n" + "".join(
    f"001    {number} m  m {name:33} {rating} GER    1000000{number} 1990/01/01  {points}    {number}  {rounds}\n"
    for number, name, rating, points, rounds in (
        (1, "Ann", 2400, 1.5, "   2 w 1     3 b ="),
        (2, "Bo", 2300, 1.0, "   1 b 0  0000 - U"),
        (3, "Cy", 2200, 0.5, "0000 - Z     1 w ="),
    )
)
CALLS = [
    "calc --rating 1600 --k 20 1800:1 1750:0.5 1900:0x3",
    "calc --rating 1600 --system fide --date 2024-06-01 1800:w @1610,2024-07-01 1500:d",
    "calc --rating 1600 --system glicko2 1800/50:1 1400/30:lx2",
    "calc --rating 1600 --system uscf 1800:1 1700:½",
    "performance 2476x8 2300 --score 6 --date 2024-06-01",
    "norm 2450/GM/GER:1x4 2400/IM/FRA:0.5x4 0:+ bye",
]


def scraps(words):
    return st.sampled_from(words) | st.sampled_from(NUMBERS) | st.text(st.characters(codec="utf-8"), max_size=2)


@st.composite
def mangled(draw, samples, scrap):
    """A good sample, of text or bytes, with a few stretches replaced, dropped or doubled."""
    text = draw(st.sampled_from(samples))
    for _ in range(draw(st.integers(1, 5))):
        start = draw(st.sampled_from(range(len(text) + 1)))
        end = start + draw(st.sampled_from([0, 0, 1, 1, 2, 4, 20, 999]))
        text = text[:start] + draw(scrap | st.sampled_from([text[:0], text[start:end] * 2])) + text[end:]
    return text


@contextlib.contextmanager
def no_hang():
    faulthandler.dump_traceback_later(HANG, exit=True, file=sys.__stderr__)
    try:
        yield
    finally:
        faulthandler.cancel_dump_traceback_later()


def answer(*words):
    """The command's JSON, once it has ended as the contract says that it may."""
    out = io.TextIOWrapper(io.BytesIO(), "utf-8")
    with no_hang(), contextlib.redirect_stdout(out), contextlib.redirect_stderr(io.StringIO()) as err:
        try:
            status = main([*map(str, words), "--json"])
        except SystemExit as stop:
            assert stop.code in (0, 2)
            return None
    reply = json.loads(out.buffer.getvalue())
    assert status == 0 or (status in (1, 2) and reply["error"] and err.getvalue().startswith("elometer: "))
    return None if status else reply


def test_the_samples_are_good_before_they_are_mangled(write):
    assert len(answer("games", write("\n\n".join(GAMES)))["games"]) == len(GAMES)
    assert all(len(answer("tournament", write(table))["players"]) == 3 for table in (*TABLES, TRF))
    assert all(answer(*call.split()) for call in CALLS)


@fuzz
@given(mangled(GAMES, scraps(PGN_WORDS)) | st.lists(scraps(PGN_WORDS), max_size=30).map("".join))
@example('[Event "')
def test_mangled_game_costs_no_neighbour(write, text):
    before, after = pgn(Event="x", White="Before"), pgn("1. d4 {a} d5 2. c4 *", Event="last", White="After")
    data = f"{before}{text}\n\n{after}".encode()
    reply = answer("games", write(data))
    assert (reply["games"][0]["white"], len(reply["games"][0]["moves"])) == ("Before", 4)
    last = reply["games"][-1]
    # A whole tag that stands alone above a game is taken as the game's own, and a FEN or Variant may then refuse it.
    assert (last["white"], len(last["moves"])) == ("After", 3) or (reply["skipped"] and re.search("FEN|Variant", text))
    indexes = sorted(entry["index"] for entry in reply["games"] + reply["skipped"])
    assert indexes == list(range(1, len(indexes) + 1))
    assert split(data) == split_plainly(data)


@fuzz
@given(mangled([game.partition("\n\n")[2] for game in GAMES[:2]], scraps(PGN_WORDS)), st.sampled_from(["\n", " "]))
@example('[TimeControl "1. e4 1-0', " ")
def test_game_with_mangled_moves_is_read_or_listed(write, moves, line_end):
    text = "".join(pgn(moves if name == "B" else "1. e4 {a} *", Event=name, White=name) for name in "ABC")
    reply = answer("games", write(text.replace("\n", "\n" if ";" in moves else line_end)))
    assert {1, 2} <= {entry["index"] for entry in reply["games"] + reply["skipped"]}
    assert "C" in [game["white"] for game in reply["games"]] or reply["skipped"] or reply["warnings"]


@fuzz
@given(mangled(["\n\n".join(GAMES[:2])], scraps(PGN_WORDS)), st.sampled_from(["tournament", "calc"]))
def test_results_of_mangled_games(write, text, command):
    answer(command, write(text), *["--player", "Ann"] * (command == "calc"))


def packings(data):
    yield from (pack(data) for pack in (bz2.compress, lzma.compress))
    yield gzip.compress(data, mtime=0)
    yield zstandard.ZstdCompressor(write_checksum=True).compress(data)
    for method in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA):
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            archive.writestr(zipfile.ZipInfo("a.pgn"), data, method)
        yield buffer.getvalue()


PACKED = list(packings("".join(pgn(White=name) for name in "ABC").encode()))


@fuzz
@given(mangled(PACKED, st.binary(min_size=1, max_size=4)))
def test_mangled_archive_gives_all_its_games_or_says_why_not(write, data):
    log = Log()
    with no_hang(), contextlib.suppress(InputError):
        names = [game.white for game in read_games(write(data), log)]
        is_still_packed = data[:4] in {packed[:4] for packed in PACKED}
        assert names == ["A", "B", "C"] or log.skipped or not is_still_packed


@fuzz
@given(mangled(TABLES, scraps(TABLE_WORDS)))
@example("name,r1\nAnn,x")
def test_mangled_table(write, text):
    reply = answer("tournament", write(text))
    assert reply is None or all(0 <= player["score"] <= 200 for player in reply["players"])


@fuzz
@given(mangled([TRF], scraps(TABLE_WORDS)))
def test_mangled_trf_loses_no_player(write, text):
    reply = answer("tournament", write(text))
    assert reply is None or len(reply["players"]) >= sum(line.startswith("001 ") for line in text.split("\n"))


@fuzz
@given(
    st.lists(scraps([*"+/:.,'\" *-hmsdG", "min", "sec", " in ", "40", "90", "30", "inc", "days"]), max_size=10),
    st.lists(st.none() | st.floats(0, 1e6), max_size=4),
    st.booleans(),
)
def test_any_time_control(words, clocks, online):
    with no_hang():
        control = parse_time_control("".join(words), clocks, online)
    assert control is None or (control.base >= 0 and control.increment >= 0 and control.duration > 0)


@pytest.mark.parametrize("call", CALLS)
@settings(fuzz, max_examples=fuzz.max_examples // 3)
@given(st.data())
def test_mangled_game_arguments(call, data):
    command, _, rest = call.partition(" ")
    words = data.draw(mangled([rest], scraps([*":/x×*@,;+-=wdl ", "bye", "GM", "x10000", "0001-01-01", "9999-12-31"])))
    answer(command, *words.replace("\0", "").split())  # no shell can pass a zero
