"""Makes puzzles of the errors behind a player's plan."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from elometer.engine.choices import CHOICE_DEPTH, top_moves
from elometer.errors import EngineError
from elometer.games.keys import game_key
from elometer.notes import Note, Warn
from elometer.play.insights import opening_tree
from elometer.play.insights.causes import Loss, losses
from elometer.play.insights.judged_games import JudgedGame
from elometer.play.insights.results import Insights
from elometer.play.pipeline import Pipeline, Progress, Task, open_pipeline, searches_alone
from elometer.play.practice.puzzles import Choice, Kind, Puzzle, clear_answers, position_id, wins_soon
from elometer.play.requests import SearchRequest
from elometer.play.review.explaining import ReviewedMove

# How many of the latest errors are looked at, for a cause in the plan and for any other.
IN_PLAN, OTHERWISE = 30, 8


class _Error(NamedTuple):
    judged: JudgedGame
    move: ReviewedMove
    loss: Loss

    def ply(self, kind: Kind) -> int:
        """The one that the solver is to play."""
        return self.move.ply + (kind == "punish")


def make_puzzles(found: Insights, request: SearchRequest, warn: Warn, progress: Progress | None = None) -> list[Puzzle]:
    """Where many moves would have done, as when a piece was left hanging, the clear answer is the opponent's."""
    errors, puzzles = list(_errors(found)), dict[str, Puzzle]()
    with open_pipeline(request, warn, progress) as pipeline:
        pipeline.start_engine()
        pipeline.expect(len(errors))
        better = dict(_puzzles(errors, "better", pipeline))
        punished = [
            error
            for error in errors
            if error.loss not in better and (error.move.lost > 1 or error.move.allows) and error.move.line
        ]
        for puzzle in (*better.values(), *dict(_puzzles(punished, "punish", pipeline)).values()):
            puzzles.setdefault(puzzle.id, puzzle)
    return list(puzzles.values())


def _errors(found: Insights) -> Iterator[_Error]:
    """Outside the plan, only those about material or mate."""
    repeated, plan = opening_tree.choices(found.games), {item.cause for item in found.plan.items}
    taken = Counter[str]()
    for judged in reversed(found.games):
        serious = {move.ply: move for move in judged.review or () if move.label in ("mistake", "blunder")}
        for loss in losses(judged, repeated) if serious else ():
            if (move := serious.get(loss.ply)) and loss.text.kind == "plan.error":
                is_concrete = move.allows or move.misses or move.lost or move.missed
                if taken[loss.cause] < (IN_PLAN if loss.cause in plan else OTHERWISE if is_concrete else 0):
                    taken[loss.cause] += 1
                    yield _Error(judged, move, loss)


def _puzzles(errors: Sequence[_Error], kind: Kind, pipeline: Pipeline) -> Iterator[tuple[Loss, Puzzle]]:
    def task(error: _Error) -> Task:
        return Task(error.judged.game.side(error.judged.white), CHOICE_DEPTH, top_moves(error.ply(kind)))

    for error, moves in pipeline.run(errors, task, searches_alone, CHOICE_DEPTH):
        (judged, move, loss), before = error, error.ply(kind) - 1
        game, board = judged.game, judged.game.board(before)
        if isinstance(moves, EngineError):
            pipeline.warn(game.skip("engine-failed", Note("practice.unchecked", cause=moves.note)).message)
            continue
        choices = [Choice(m.played, m.played_cp or 0, m.played_mate, tuple(m.line.split())) for m in moves]
        answers = clear_answers(choices, board.legal_moves.count())
        was_wrong = all(answer.move != move.played for answer in answers)  # this search may think otherwise
        if answers and (was_wrong if kind == "better" else wins_soon(board, answers[0])):
            puzzle = Puzzle(
                id=position_id(board),
                kind=kind,
                cause=loss.cause,
                title=str(Note(f"plan.title-{loss.cause}")),
                fen=board.fen(),
                chess960=game.chess960,
                last=game.moves[before - 1] if before else None,
                answers=answers,
                mistake=move.played,
                mistake_text=move.move_number + move.played_san,
                explanation=str(loss.text),
                cost=round(loss.cost, 3),
                game=game_key(game),
                ply=move.ply,
                opponent=judged.opponent,
                date=game.date,
            )
            yield loss, puzzle
