"""A position from the player's own game, and what makes its answer clear."""

import datetime
import hashlib
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import chess

from elometer.engine.accuracy import Score
from elometer.engine.choices import MOST_GOOD, about_as_good, clearly_worse, mates_soon
from elometer.notes import Note
from elometer.play.review.motifs import material, tactic_of

Kind = Literal["better", "punish"]
_HOPELESS_CP = -300
_IN_SIGHT = 3  # plies


@dataclass(frozen=True)
class Choice:
    """A move with the mover's score, and the best play after it."""

    move: str
    cp: int
    mate: int | None
    line: tuple[str, ...]

    @property
    def score(self) -> Score:
        return Score(self.cp, self.mate)

    @property
    def moves(self) -> list[chess.Move]:
        return list(map(chess.Move.from_uci, (self.move, *self.line)))


@dataclass(frozen=True)
class Puzzle:
    """These are kept, and exported: a change of fields is a change of format.

    `better` asks for a better move than the `mistake`. `punish` begins after it, and asks for the opponent's reply.
    `last` led to the position, and `answers` are the good moves, the best first. `cost` is in game points.
    """

    id: str
    kind: Kind
    cause: str
    title: str
    fen: str
    chess960: bool
    last: str | None
    answers: tuple[Choice, ...]
    mistake: str
    mistake_text: str
    explanation: str
    cost: float
    game: str
    ply: int
    opponent: str | None
    date: datetime.date | None

    def __post_init__(self) -> None:
        """Raises `ValueError` for what no game could have given."""
        if not self.answers or not self.board().is_valid():
            raise ValueError(Note("practice.no-puzzle"))
        for move in filter(None, (self.last, self.mistake)):
            chess.Move.from_uci(move)
        for answer in self.answers:
            board = self.board()
            for move in (answer.move, *answer.line):
                board.push_uci(move)

    def board(self) -> chess.Board:
        return chess.Board(self.fen, chess960=self.chess960)

    @property
    def task(self) -> Note:
        best, side = self.answers[0].score, chess.COLOR_NAMES[self.board().turn].title()
        aim = Note(f"practice.find-{self.kind}")
        if mates_soon(best):
            aim = Note("practice.find-mate" if best.mate == 1 else "practice.find-mate-in", moves=best.mate)
        return Note(f"practice.task-{self.kind}", move=self.mistake_text, side=side, aim=aim)


def position_id(board: chess.Board) -> str:
    """The same position is one puzzle, in whatever game it arose."""
    return hashlib.blake2b(board.epd().encode(), digest_size=6).hexdigest()


def clear_answers(choices: Sequence[Choice], legal_moves: int) -> tuple[Choice, ...]:
    """The good ones among a position's best moves, or none if it makes no fair puzzle.

    It does if few moves are good, most are not, every other is clearly worse, and the good ones leave some hope.
    """
    ranked = sorted(choices, key=lambda choice: (-choice.cp, abs(choice.mate or math.inf)))
    good = [choice for choice in ranked if about_as_good(ranked[0].score, choice.score)]
    rest = ranked[len(good) :]
    is_clear = rest and all(clearly_worse(ranked[0].score, choice.score) for choice in rest)
    is_fair = len(good) <= MOST_GOOD and 2 * len(good) < legal_moves and ranked[0].cp > _HOPELESS_CP
    return tuple(good) if is_clear and is_fair else ()


def wins_soon(board: chess.Board, choice: Choice) -> bool:
    """By mate or by a capture that a beginner can foresee."""
    tactic = tactic_of(board, choice.moves, material(board, board.turn), mates=False)
    return mates_soon(choice.score) or (tactic.gain > 0 and len(tactic.moves) <= _IN_SIGHT)
