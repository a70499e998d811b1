"""What is due, and the verdict on a move, as JSON with all that a board needs."""

import datetime
from collections.abc import Iterable, Sequence
from typing import Any

import chess

from elometer.kept.history import Attempt
from elometer.kept.subjects import Subject
from elometer.play.practice.puzzles import Puzzle
from elometer.play.practice.schedule import Practice


def due(
    players: Iterable[tuple[Subject, Practice]], now: datetime.datetime, cause: str | None, more: bool
) -> dict[str, Any]:
    puzzles, listed = [], []
    for player, practice in players:
        own = practice.due(now, cause, more)
        puzzles += [{**_puzzle(one), "player": player.id, "new": one.id not in practice.times} for one in own]
        later = [practice.times.get(one.id) for one in practice.puzzles if cause in (None, one.cause)]
        listed.append(
            {
                "id": player.id,
                "name": player.name,
                "due": len(own),
                "untried": later.count(None),
                "next": min((time for time in later if time and time > now), default=None),
                "causes": practice.progress(now),
            }
        )
    return {"due": puzzles, "players": listed}


def _puzzle(puzzle: Puzzle) -> dict[str, Any]:
    board = puzzle.board()
    shown = ("id", "kind", "cause", "title", "task", "last", "mistake", "game", "ply", "opponent", "date")
    return {
        **{name: getattr(puzzle, name) for name in shown},
        **_position(board),
        "moves": [move.uci() for move in board.legal_moves],
        "hint": puzzle.answers[0].move[:2],
    }


def _position(board: chess.Board) -> dict[str, Any]:
    return {"fen": board.fen(), "turn": chess.COLOR_NAMES[board.turn], "check": board.is_check()}


def attempt(made: Attempt, gave_up: bool) -> dict[str, Any]:
    """What went wrong in the game names the better move, and so waits until the puzzle is over."""
    verdict = made.verdict
    return {
        "right": verdict.right,
        "text": verdict.text,
        "line": _line(made.puzzle.board(), verdict.line),
        "in_game": made.puzzle.explanation if verdict.right or gave_up else None,
        "counted": made.counted,
        "next": made.due,
    }


def _line(board: chess.Board, moves: Sequence[chess.Move]) -> list[dict[str, Any]]:
    """Each move with the position after it."""
    return [
        {"move": move.uci(), "ply": board.ply() + 1, "san": board.san_and_push(move), **_position(board)}
        for move in moves
    ]
