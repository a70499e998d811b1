"""A player's puzzles, and each try at one."""

import datetime
import json
import sqlite3
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from pydantic import TypeAdapter

from elometer.kept.database import GoneError, transaction
from elometer.kept.subjects import Subject, read_subjects
from elometer.notes import Note
from elometer.play.practice import judging
from elometer.play.practice.puzzles import Puzzle
from elometer.play.practice.schedule import Outcome, Practice, Try, due_times

_PUZZLE = TypeAdapter(Puzzle)


@dataclass(frozen=True)
class Attempt:
    """It is `counted` if the puzzle was due, as it is not for a second try straight after a wrong one."""

    puzzle: Puzzle
    verdict: judging.Verdict
    counted: bool
    due: datetime.datetime


def practice_of(player: Subject) -> Practice:
    with transaction() as db:
        return read_practice(db, player)


def read_practice(db: sqlite3.Connection, player: Subject) -> Practice:
    records = db.execute("SELECT record FROM puzzles WHERE subject = ? ORDER BY rowid", [player.id])
    return Practice([_PUZZLE.validate_json(record) for (record,) in records], _tries(db, player), player.plan)


def _puzzle(db: sqlite3.Connection, player: Subject, key: str) -> Puzzle:
    for (record,) in db.execute("SELECT record FROM puzzles WHERE subject = ? AND id = ?", (player.id, key)):
        return _PUZZLE.validate_json(record)
    raise GoneError(Note("kept.gone"))


def _tries(db: sqlite3.Connection, player: Subject, puzzle: str | None = None) -> list[Try]:
    query = (
        "SELECT puzzle, time, outcome, move FROM tries WHERE subject = ? AND puzzle = ifnull(?, puzzle) ORDER BY time"
    )
    rows = db.execute(query, (player.id, puzzle))
    return [Try(key, datetime.datetime.fromisoformat(time), outcome, move) for key, time, outcome, move in rows]


def keep_puzzles(player: Subject, puzzles: Iterable[Puzzle], plan: Iterable[str], games: Collection[str]) -> None:
    """One that has been tried stays for good. Any other goes once its game is not among the player's `games`."""
    with transaction() as db:
        if [subject.revision for subject in read_subjects(db, "id", player.id)] == [player.revision]:
            db.execute("UPDATE subjects SET plan = ? WHERE id = ?", (json.dumps(list(plan)), player.id))
            db.execute(
                "DELETE FROM puzzles WHERE subject = :id AND game NOT IN (SELECT value FROM json_each(:games))"
                " AND id NOT IN (SELECT puzzle FROM tries WHERE subject = :id)",
                {"id": player.id, "games": json.dumps(list(games))},
            )
            write_puzzles(db, player, puzzles)


def write_puzzles(db: sqlite3.Connection, player: Subject, puzzles: Iterable[Puzzle]) -> None:
    db.executemany(
        "INSERT INTO puzzles VALUES (?, ?, ?, ?)"
        " ON CONFLICT DO UPDATE SET game = excluded.game, record = excluded.record",
        [(player.id, puzzle.id, puzzle.game, _PUZZLE.dump_json(puzzle).decode()) for puzzle in puzzles],
    )


def write_tries(db: sqlite3.Connection, player: Subject, tries: Iterable[Try]) -> int:
    """Returns how many were not there yet."""
    rows = [
        (player.id, one.puzzle, one.time.isoformat(timespec="microseconds"), one.outcome, one.move) for one in tries
    ]
    return db.executemany("INSERT OR IGNORE INTO tries VALUES (?, ?, ?, ?, ?)", rows).rowcount


def attempt(
    player: Subject, key: str, typed: str | None, hinted: bool, look: judging.Look, now: datetime.datetime
) -> Attempt:
    """Judges a move, or without one gives the answer. The try is on the disk before this returns."""
    with transaction() as db:
        puzzle = _puzzle(db, player, key)
    move = judging.read_move(puzzle.board(), typed) if typed else None
    verdict = judging.judge(puzzle, move, look) if move else judging.solution(puzzle)
    outcome: Outcome = "wrong" if not verdict.right else "hinted" if hinted else "right"
    with transaction() as db:
        _puzzle(db, player, key)  # it may have gone while the engine looked
        if counted := due_times(_tries(db, player, key)).get(key, now) <= now:
            write_tries(db, player, [Try(key, now, outcome, move.uci() if move else None)])
        return Attempt(puzzle, verdict, counted, due_times(_tries(db, player, key))[key])
