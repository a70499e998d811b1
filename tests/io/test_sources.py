"""Files as they are saved, packed and handed over."""

import bz2
import gzip
import io
import lzma
import subprocess
import sys
import zipfile

import pytest
import zstandard
from conftest import SHARED, needs_shared, pgn
from hypothesis import given
from hypothesis import strategies as st

from elometer import InputError, Log, read_games
from elometer.io.decoding import decode_lines

TEXT = pgn(White="Žofie Müller") + pgn(White="Åsa")
NAMES = ["Žofie Müller", "Åsa"]


def zipped(data, name="inner/a.pgn", method=zipfile.ZIP_DEFLATED, stream=io.BytesIO):
    buffer = stream()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        archive.writestr(name, data)
        archive.writestr("__MACOSX/._a.pgn", b"\0\5")
    return buffer.getvalue()


class Pipe(io.BytesIO):
    """An archive that is written to a pipe states each member's size only after its data."""

    def seek(self, *_):
        raise OSError


ZIPS = [
    zipped,
    lambda data: zipped(data, stream=Pipe),
    lambda data: zipped(data, method=zipfile.ZIP_STORED),
    lambda data: zipped(data, method=zipfile.ZIP_LZMA),
    lambda data: zipped(gzip.compress(data), "a.pgn.gz"),
]


def zipped_by_bzip2(data):
    return zipped(data, method=zipfile.ZIP_BZIP2)


def two_frames(data):
    return zstandard.compress(data[:30]) + zstandard.compress(data[30:])


def whites(path, log=None):
    return [game.white for game in read_games(path, log)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", "\r\r\n"])
def test_encodings_and_line_ends(write, encoding, end):
    assert whites(write(TEXT.replace("\n", end).encode(encoding))) == NAMES


def test_narrow_file_joined_to_a_wide_one(write):
    assert whites(write(pgn(White="Žofie Müller").encode("utf-16") + pgn(White="Åsa").encode())) == NAMES


def test_cyrillic_windows_text(write):
    assert whites(write(pgn(White="Иванова").encode("cp1251"))) == ["Иванова"]


@given(st.text("aé\r\n", max_size=20), st.integers(1, 5), st.sampled_from(["utf-8", "utf-16"]))
def test_lines_do_not_depend_on_where_chunks_end(text, size, encoding):
    data = text.encode(encoding)
    chunks = [data[at : at + size] for at in range(0, len(data), size)]
    expected = text.splitlines() or [""] * (encoding == "utf-16")
    assert [line for _, line in decode_lines(chunks)] == expected


@pytest.mark.parametrize(
    "pack", [gzip.compress, bz2.compress, lzma.compress, zstandard.compress, two_frames, *ZIPS, zipped_by_bzip2]
)
def test_packing_is_told_by_content(write, pack):
    assert whites(write(pack(TEXT.encode()))) == NAMES


@pytest.mark.parametrize(
    "pack", [gzip.compress, lambda data: bz2.compress(data, 1), lzma.compress, zstandard.compress, *ZIPS]
)
def test_cut_archive_gives_the_games_before_the_cut_and_says_so(write, pack):
    data = pack("".join(pgn("*", White=hash((n, 0.5)), Event="x" * 100) for n in range(3000)).encode())
    log = Log()
    assert 1000 < len(whites(write(data[: len(data) * 3 // 4]), log)) < 3000
    assert log.skipped[-1].reason == "damaged-file" and "cut short" in log.skipped[-1].message


@pytest.mark.parametrize("stream", [io.BytesIO, Pipe])
def test_zip_cut_anywhere_gives_its_whole_members_and_says_so(write, stream):
    buffer = stream()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in "ABC":
            archive.writestr(f"{name}.pgn", pgn(White=name))
    data, second = buffer.getvalue(), archive.infolist()[1].header_offset
    for end in range(second, len(data)):
        log = Log()
        found = whites(write(data[:end]), log)
        assert found == ["A", "B", "C"] if end >= archive.start_dir else found[0] == "A"
        assert "cut short" in log.skipped[-1].message


def test_folder_is_searched_in_order_and_a_file_without_games_is_listed(write, tmp_path):
    write(gzip.compress(pgn(White="B").encode()), "sub/b.PGN.gz")
    write(pgn(White="A"), "a.pgn")
    write("", "empty.pgn")
    write("notes", "readme.md")
    log = Log()
    assert whites(tmp_path, log) == ["A", "B"]
    assert [skipped.reason for skipped in log.skipped] == ["no-games"]


@pytest.mark.parametrize(
    ("content", "phrase"),
    [
        (b" \n", "empty"),
        (b"%PDF-1.7 1. e4 e5", "PDF"),
        (b"<html><body>429</body></html>", "web page"),
        (b'{"games": [{"pgn": "[Event \\"x\\"]\\n\\n1. e4 e5 2. Nf3 Nc6 3. d4 d5 1-0"}]}', "JSON"),
        (b"name,rating,score\nAnn,1500,1\n", "CSV"),
        (b"8/8/8/8/8/8/8/K6k w - - 0 1", "FEN"),
        (b"\1\0\0\3\0\0\0\xff" * 9, "binary"),
        (zipped(b"x", "[Content_Types].xml"), "office document"),
        (zipped(TEXT.encode())[:20], "cut short"),
    ],
)
def test_file_without_games_says_what_it_seems_to_be(write, content, phrase):
    with pytest.raises(InputError, match=f"games.pgn: no chess game found: .*{phrase}"):
        whites(write(content))


def test_standard_input_may_be_packed():
    call = [sys.executable, "-m", "elometer", "games", "-", "--json"]
    reply = subprocess.run(call, input=zipped(TEXT.encode()), capture_output=True, check=True)
    assert "Žofie".encode() in reply.stdout


@needs_shared
@pytest.mark.parametrize("name", ["chesscom-rapid.pgn", "lichess-club.pgn"])
def test_real_exports_survive_being_saved_again(write, name):
    def facts(path):
        return [(game.white, game.moves, game.clocks, game.time_control) for game in read_games(path)]

    original = SHARED / "games" / "samples" / name
    assert facts(write(original.read_text(encoding="utf-8").replace("\n", "\r").encode("utf-16"))) == facts(original)
