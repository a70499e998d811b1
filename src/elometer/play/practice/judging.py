"""Whether a move solves a puzzle, and what follows from it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product

import chess

from elometer.engine.choices import CHOICE_DEPTH, about_as_good, mates_soon, score_of
from elometer.engine.labels import LONGEST_MATE
from elometer.engine.pool import required_engine
from elometer.engine.uci import Engine
from elometer.errors import EngineError, UsageError
from elometer.notes import Note
from elometer.play.practice.puzzles import Choice, Puzzle
from elometer.play.review.explaining import describe, in_words, numbered, standing, worth_of
from elometer.play.review.motifs import Tactic, material, tactic_of

Look = Callable[[chess.Board, chess.Move], Choice]
_QUIET_PLIES = 3  # shown of a line that wins nothing


@dataclass(frozen=True)
class Verdict:
    """`line` begins with the move, and goes on as far as it makes its point."""

    right: bool
    text: Note
    line: tuple[chess.Move, ...]


def read_move(board: chess.Board, typed: str) -> chess.Move:
    """As on a score sheet, or as two squares, in any letter case. A pawn that is not told otherwise becomes a queen."""
    text = re.sub(r"\s|(?<=[1-8])-|e\.?p\.?", "", typed).lstrip("123456789.…").rstrip("+#!?")
    fault = "practice.no-move"
    for spelling, parse in product(
        (text, text.capitalize(), text.lower(), text.upper(), f"{text.lower()}q"), (board.parse_uci, board.parse_san)
    ):
        try:
            if move := parse(spelling):
                return move
        except chess.AmbiguousMoveError:
            fault = "practice.ambiguous-move"
        except ValueError:
            continue
    raise UsageError(Note(fault, "move", text=typed[:20]))


def engine_look(engine: str | None) -> Look:
    def look(board: chess.Board, move: chess.Move) -> Choice:
        with Engine(required_engine(engine)) as running:
            running.new_game(board.chess960)
            found = running.search(f"fen {board.fen()}", CHOICE_DEPTH, only=move.uci())
        return Choice(found.move, *score_of(found), tuple(found.line))

    return look


def judge(puzzle: Puzzle, move: chess.Move, look: Look) -> Verdict:
    """A move that is not among the known answers is put to the engine, which may still find it about as good."""
    board, best = puzzle.board(), puzzle.answers[0]
    try:
        tried = next((answer for answer in puzzle.answers if answer.move == move.uci()), None) or look(board, move)
    except EngineError as error:
        return Verdict(False, Note("practice.unexplained", move=numbered(board, [move]), cause=error.note), (move,))
    return _right(board, tried, best) if about_as_good(best.score, tried.score) else _wrong(board, tried, best)


def solution(puzzle: Puzzle) -> Verdict:
    """For one who gives up."""
    board, best = puzzle.board(), puzzle.answers[0]
    point, line = _point(board, best)
    return Verdict(False, Note("practice.solution", move=numbered(board, line[:1]), point=point), line)


def _shown(tactic: Tactic) -> tuple[chess.Move, ...]:
    return tactic.moves if tactic.mates else tactic.shown


def _opening_of(line: Sequence[chess.Move]) -> tuple[chess.Move, ...]:
    """It does not stop in the middle of an exchange, which would look like a loss."""
    end = _QUIET_PLIES
    while line[end:] and line[end].to_square == line[end - 1].to_square:
        end += 1
    return tuple(line[:end])


def _point(board: chess.Board, choice: Choice) -> tuple[Note, tuple[chess.Move, ...]]:
    moves, mates = choice.moves, 0 < (choice.mate or 0) <= LONGEST_MATE
    tactic = tactic_of(board, moves, material(board, board.turn), mates)
    if choice.mate == 1:
        return Note("practice.mates"), tuple(moves[:1])
    if (choice.mate or 0) > LONGEST_MATE:
        return Note("practice.forces-mate"), _opening_of(moves)
    if mates or (tactic.gain > 0 and not tactic.mates):
        return Note("practice.forces-mate") if mates else Note("practice.wins", worth=worth_of(tactic)), _shown(tactic)
    return Note("practice.keeps" if standing(choice.score) >= 0 else "practice.holds"), _opening_of(moves)


def _right(board: chess.Board, tried: Choice, best: Choice) -> Verdict:
    point, line = _point(board, tried)
    other = None if tried == best else Note("practice.also", move=numbered(board, best.moves[:1]))
    return Verdict(True, Note("practice.right", move=numbered(board, line[:1]), point=point, other=other), line)


def _wrong(board: chess.Board, tried: Choice, best: Choice) -> Verdict:
    """Nothing here names the answer, so that it can be tried again."""
    (move, *line), reached = tried.moves, board.copy(stack=False)
    reached.push(move)
    is_mated = -LONGEST_MATE <= (tried.mate or 0) < 0
    threat, shown = tactic_of(reached, line, material(board, reached.turn), is_mated), _opening_of(line)
    if reached.is_stalemate():
        why = Note("review.stalemate")
    elif is_mated or (threat.gain > 0 and not threat.mates):
        why, shown = describe("allows", reached, threat, tried.mate), _shown(threat)
    elif mates_soon(best.score):
        why = Note("practice.no-mate")
    elif standing(tried.score) < standing(best.score):
        why = Note(f"practice.then-{in_words(tried.score)}")
    else:
        why = Note("practice.weaker")
    return Verdict(False, Note("practice.wrong", move=numbered(board, [move]), why=why), (move, *shown))
