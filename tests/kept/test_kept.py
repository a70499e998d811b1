"""The promises about what is kept: it survives, it can be moved, it is private, and it can be removed."""

import datetime
import json
import os
import sqlite3
import subprocess
import sys
import zlib
from contextlib import closing

import kept_player
import pytest
from kept_player import puzzle_of

from elometer.errors import InputError
from elometer.kept import backup, database, history, removal, subjects
from elometer.play.practice.puzzles import Choice
from elometer.upkeep import storage

ann = kept_player.ann
NOON = datetime.datetime(2026, 4, 1, 12, tzinfo=datetime.UTC)
posix = pytest.mark.skipif(os.name != "posix", reason="modes and SIGKILL are POSIX's")


def practise(player, days=0):
    puzzle = puzzle_of(player, "mate")
    return history.attempt(player, puzzle.id, puzzle.answers[0].move, False, None, NOON + datetime.timedelta(days))


def test_the_puzzles_are_the_players_own_mistakes_by_cause(ann):
    found = {p.mistake_text: (p.kind, p.cause, p.answers[0].move) for p in history.practice_of(ann).puzzles}
    assert found["3.d3"] == ("better", "missed-capture", "f3g5")
    assert found["3...Nf6"] == ("punish", "mate", "h5f7")  # several moves would have stopped it
    assert found["40.h3"][::2] == ("better", "b7b8q") and "opening" in ann.plan


def test_only_a_try_at_what_is_due_counts(ann):
    first, again, later = practise(ann), practise(ann), practise(ann, 30)
    assert (first.counted, again.counted, later.counted) == (True, False, True)
    assert first.due == again.due < later.due and len(history.practice_of(ann).tries) == 2


def test_a_tried_puzzle_outlives_its_game(ann):
    practise(ann)
    history.keep_puzzles(ann, [], [], games=[])
    assert [puzzle.cause for puzzle in history.practice_of(ann).puzzles] == ["mate"]


@posix
def test_a_kill_in_the_middle_of_a_write_loses_nothing_that_was_confirmed(ann):
    script = """
import datetime, os, sys
from elometer.kept import database, history, subjects
player = subjects.listed("player")[0]
history.attempt(player, sys.argv[1], None, False, None, datetime.datetime.now(datetime.UTC))
with database.transaction() as db:
    db.execute("PRAGMA cache_size = 1")  # so that the changes reach the file
    db.execute("DELETE FROM subjects")
    os.kill(os.getpid(), 9)
"""
    before, path = history.practice_of(ann).puzzles, database.location()
    whole = path.read_bytes()
    assert subprocess.run([sys.executable, "-c", script, before[0].id]).returncode == -9
    journal = path.with_name(f"{path.name}-journal")
    assert path.read_bytes() != whole and journal.stat().st_size and not journal.stat().st_mode & 0o077
    after = history.practice_of(ann)
    assert after.puzzles == before and [one.outcome for one in after.tries] == ["wrong"]


@posix
def test_the_files_are_the_owners_alone_whatever_the_umask_or_a_copy_made_them(home):
    old, path = os.umask(0), database.location()
    try:
        for _ in range(2):
            subjects.listed("player")
            assert [own.stat().st_mode & 0o777 for own in (path.parent, path)] == [0o700, 0o600]
            path.parent.chmod(0o755), path.chmod(0o644)
    finally:
        os.umask(old)


def test_clearing_the_cache_touches_none_of_it(ann, cli):
    practise(ann)
    before = backup.export_players()
    assert cli("cache", "--clear", "--clear-games", "--json").json["searches"] == 0
    assert backup.export_players() == before and json.loads(before)["players"][0]["tries"]


@pytest.mark.parametrize(
    ("change", "kind"), [("user_version = 2", "newer"), ("application_id = 7", "foreign"), (None, "unusable")]
)
def test_a_file_that_cannot_be_used_is_named_and_left_as_it_is(ann, change, kind):
    path = database.location()
    if change:
        with closing(sqlite3.connect(path)) as db:
            db.execute(f"PRAGMA {change}")
    else:
        path.write_text("not a database" * 99)
    before = path.read_bytes()
    with pytest.raises(InputError) as refused:
        subjects.keep(subjects.Subject("player", "Bo"))
    assert refused.value.note.kind == f"kept.{kind}" and path.read_bytes() == before


def test_an_export_moves_everything_and_an_import_only_adds(ann, monkeypatch, tmp_path, home, write):
    practise(ann)
    subjects.keep(subjects.NEW_CLUB, {subjects.KeptFile("week.csv"): subjects.Source("week.csv", write("a,b,1-0"))})
    exported = backup.export_players()
    monkeypatch.setenv("ELOMETER_HOME", str(tmp_path / "other machine"))
    assert backup.import_players("a.json", b"\xef\xbb\xbf" + exported) == backup.Imported(("Ann",), 1)
    assert backup.export_players() == exported and json.loads(exported)["club"]["files"]
    practise(ann, 30)
    from_there = backup.export_players()
    monkeypatch.setenv("ELOMETER_HOME", str(home))
    practise(ann, 60)
    assert [backup.import_players("b.json", from_there).tries for _ in range(2)] == [1, 0]
    assert len(history.practice_of(ann).tries) == 3 and len(subjects.listed("player")) == 1


@pytest.mark.parametrize(
    ("old", "new", "kind"),
    [
        (b'{"elometer"', b"[Event", "no-export"),
        (b"}]}]", b"", "cut-export"),
        (b'"format":1', b'"format":2', "newer-export"),
        (b'"outcome":"right"', b'"outcome":"great"', "bad-export"),
        (b'"move":"f3g5"', b'"move":"a1a8"', "bad-export"),
        (b'"last":"d8g5"', b'"last":"?"', "bad-export"),
        (b'"time":"2026', b'"time":"9999', "bad-export"),
        (b'"puzzle":"', b'"puzzle":"x', "bad-export"),
        (b'"zlib":"', b'"zlib":"AAAA', "bad-export"),
        (b'"options":{}', b'"options":{"scale":"moon"}', "bad-export"),
        (b'"options":{}', b'"options":{"engine":"other"}', "bad-export"),
    ],
)
def test_a_damaged_export_is_refused_whole(ann, monkeypatch, tmp_path, old, new, kind):
    practise(ann)
    exported = backup.export_players()
    monkeypatch.setenv("ELOMETER_HOME", str(tmp_path))
    with pytest.raises(InputError) as refused:
        backup.import_players("mine.json", exported.replace(old, new))
    assert refused.value.note.kind == f"kept.{kind}" and "mine.json" in refused.value.note
    assert not subjects.listed("player")


def test_removal_leaves_no_trace_of_the_player_and_all_of_another(ann, home, write):
    practise(ann)
    other = subjects.Subject("player", "Cy", ("Cy",))
    subjects.keep(other, {subjects.KeptFile("cy.pgn"): subjects.Source("cy.pgn", write('[White "Cy"]\n\n1. d4 *'))})
    packed = zlib.compress("".join(kept_player.GAMES).encode(), 3)[20:60]
    traces = [b"Ann", b"Rival", b"ann.pgn", ann.id.encode(), packed]
    assert all(trace in database.location().read_bytes() for trace in traces) and storage.stored().searches
    removal.remove(ann, pytest.fail)
    left = b"".join(file.read_bytes() for file in home.rglob("*") if file.is_file())
    assert not [trace for trace in traces if trace in left] and storage.stored().searches == 0
    assert [(one.name, len(one.files)) for one in subjects.listed("player")] == [("Cy", 1)]


def test_an_import_drops_no_file_in_silence(monkeypatch, tmp_path, write):
    def machine(name, files):
        monkeypatch.setenv("ELOMETER_HOME", str(tmp_path / name))
        sources = {subjects.KeptFile(file): subjects.Source(file, write(text, file)) for file, text in files.items()}
        subjects.keep(subjects.NEW_CLUB, sources)
        return backup.export_players()

    exported = machine("there", {"pasted text 1": "a", "week.csv": "b", "copy.csv": "c"})
    machine("here", {"pasted text 1": "c", "week.csv": "d"})
    for _ in range(2):
        [warning] = backup.import_players("a.json", exported).warnings
        with subjects.open_files(subjects.NEW_CLUB) as sources:
            found = {source.name: source.path.read_text() for source in sources}
        assert found == {"pasted text 1": "c", "week.csv": "d", "pasted text 2": "a"} and "week.csv" in warning


def test_an_import_unpacks_no_more_than_its_limit(monkeypatch, write):
    subjects.keep(subjects.NEW_CLUB, {subjects.KeptFile("a.csv"): subjects.Source("a.csv", write("a" * 1_000_001))})
    exported = backup.export_players()
    monkeypatch.setattr(backup, "MOST_FILE_MB", 1)
    with pytest.raises(InputError, match="larger than 1 MB"):
        backup.import_players("a.json", exported)


def test_a_try_at_a_player_who_is_removed_meanwhile_is_gone_and_no_fault_of_the_file(ann):
    def look(board, move):
        removal.remove(ann, pytest.fail)
        return Choice(move.uci(), 0, None, ())

    with pytest.raises(database.GoneError):
        history.attempt(ann, puzzle_of(ann, "missed-capture").id, "a3", False, look, NOON)


def test_a_damaged_copy_is_named_by_an_export_and_mended_by_an_import(ann):
    exported = backup.export_players()
    with database.transaction() as db:
        db.execute("UPDATE files SET content = x'00'")
    with pytest.raises(InputError, match=r"ann\.pgn cannot be read"):
        backup.export_players()
    backup.import_players("a.json", exported)
    assert backup.export_players() == exported
