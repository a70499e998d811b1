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
from nested_notes import kinds, raises_note

from elometer import Log, read_games
from elometer.games.reader import read
from elometer.io.decoding import decode_lines
from elometer.io.sources import Source, open_sources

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
    lambda data: zipped(gzip.compress(data), "a.pgn.gz"),
]


RARE_ZIPS = [
    lambda data: zipped(data, method=zipfile.ZIP_BZIP2),
    lambda data: zipped(data, method=zipfile.ZIP_LZMA),
    lambda data: zipped(data, method=zipfile.ZIP_STORED, stream=Pipe),
]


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


def test_windows_alphabets_are_told_apart_in_one_file(write):
    names = {
        "cp1251": ["Иванова", "Таль, Михаил", "ТАЛЬ", "Іванчук", "Ёлкин", "Ким", "Ігор"],
        "cp1252": ["Åsa", "Määttä", "Þórður", "João Conceição", "O’Kelly", "½–½", "“Été”"],
    }
    data = b"".join(pgn(White=name).encode(page) for page in names for name in names[page])
    assert whites(write(data)) == names["cp1251"] + names["cp1252"]


@given(st.text("aé\r\n", max_size=20), st.integers(1, 5), st.sampled_from(["utf-8", "utf-16"]))
def test_lines_do_not_depend_on_where_chunks_end(text, size, encoding):
    data = text.encode(encoding)
    chunks = [data[at : at + size] for at in range(0, len(data), size)]
    assert [line for _, line in decode_lines(chunks)] == text.splitlines()


@pytest.mark.parametrize(
    "pack", [gzip.compress, bz2.compress, lzma.compress, zstandard.compress, two_frames, *ZIPS, *RARE_ZIPS]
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
    assert log.skipped[-1].reason == "damaged-file" and kinds(log.skipped[-1].message)[1] in ("io.cut", "io.zip-cut")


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
        assert [kinds(skipped.message)[1] for skipped in log.skipped] == ["io.zip-cut"]


@pytest.mark.parametrize("cut", [0, 10])
def test_only_the_pgn_files_of_a_zip_are_read(write, cut):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.mkdir("club")
        archive.writestr("readme.txt", pgn(White="Example"))
        archive.writestr("club/é.pgn", TEXT)
    path, log = write(buffer.getvalue()[: -cut or None]), Log()
    assert [(game.file, game.white) for game in read_games(path, log)] == [(f"{path}/club/é.pgn", n) for n in NAMES]
    assert len(log.skipped) == bool(cut)


def test_messages_show_the_name_of_a_source_and_never_its_path(write, tmp_path):
    faulty = pgn("1. e4 {open") + pgn("1. e5 *") + TEXT
    files = {
        "a.pgn": faulty,
        "b.pgn": TEXT,
        "c.zip": zipped(faulty.encode())[:-9],
        "d.gz": b"\x1f\x8bxxxxxxxxxx",
        "e": "",
    }
    given = [Source(name, write(data, f"kept-{name}")) for name, data in files.items()]
    log = Log()
    with open_sources([*given, Source("gone", tmp_path / "kept-gone"), Source("folder", tmp_path)]) as sources:
        assert {game.file for game in read(sources, log)} == {"a.pgn"}
    assert {skipped.file.partition("/")[0] for skipped in log.skipped} == {*files, "gone", "folder"}
    assert log.warnings and tmp_path.name not in repr(log)


def test_plain_text_and_whole_zips_load_no_library_for_rarer_files(write):
    script = "import sys, elometer; list(elometer.read_games(sys.argv[1])); print(*sys.modules)"
    call = [sys.executable, "-c", script, write(zipped(TEXT.encode()))]
    loaded = subprocess.run(call, capture_output=True, check=True, text=True).stdout.split()
    assert not {"charset_normalizer", "stream_unzip", "filelock"} & set(loaded)


def test_folder_is_searched_in_order_and_a_file_without_games_is_listed(write, tmp_path):
    write(gzip.compress(pgn(White="B").encode()), "sub/b.PGN.gz")
    write(pgn(White="A"), "a.pgn")
    write("", "empty.pgn")
    write("notes", "readme.md")
    log = Log()
    assert whites(tmp_path, log) == ["A", "B"]
    assert [skipped.reason for skipped in log.skipped] == ["no-games"]


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (b" \n", "io.empty"),
        (b"%PDF-1.7 1. e4 e5", "io.seems-pdf"),
        (b"<html><body>429</body></html>", "io.seems-html"),
        (b'{"games": []}', "io.seems-json"),
        (b"name,rating,score\nAnn,1500,1\n", "io.seems-csv"),
        (b"8/8/8/8/8/8/8/K6k w - - 0 1", "io.seems-fen"),
        (b"\1\0\0\3\0\0\0\xff" * 9, "io.seems-binary"),
        (zipped(b"x", "[Content_Types].xml"), "io.seems-office"),
        (zipped(TEXT.encode())[:20], "io.zip-cut"),
        (zipped(b"", ".hidden"), "io.empty-archive"),
    ],
)
def test_file_without_games_says_what_it_seems_to_be(write, content, kind):
    with raises_note("games.none-found", kind):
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
