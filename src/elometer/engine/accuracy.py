"""Lichess's measures of play: winning chances, accuracy, and the names of mistakes (scalachess and lila, 2026)."""

import math
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from elometer.engine.losses import SCORE_CAP, MoveLoss

Label = Literal["inaccuracy", "mistake", "blunder"]

START_CP = 15
SETTLED_CP = 450  # beyond this, a difference in scores mostly shows how far the engine saw
_CHANCES_A_CENTIPAWN = 0.00368208
_DROPS: tuple[tuple[float, Label], ...] = ((15, "blunder"), (10, "mistake"), (5, "inaccuracy"))


class Score(NamedTuple):
    """Centipawns, and the moves to mate if there is one: negative for being mated."""

    cp: int
    mate: int | None = None

    def turned(self) -> "Score":
        return Score(-self.cp, self.mate and -self.mate)


def chances(cp: float) -> float:
    """From -1 for a sure loss to 1 for a sure win."""
    return math.tanh(_CHANCES_A_CENTIPAWN * cp / 2)


def win_percent(cp: float) -> float:
    return 50 + 50 * chances(max(-SCORE_CAP, min(SCORE_CAP, cp)))


def move_accuracy(drop: float) -> float:
    """`drop` is the mover's loss of win percent."""
    curve = 103.1668100711649 * math.exp(-0.04354415386753951 * drop) - 3.166924740191411 + 1
    return 100.0 if drop <= 0 else max(0.0, min(100.0, curve))


def game_accuracy(evals: Sequence[int], plies: Iterable[int], white: bool, start: int = START_CP) -> float | None:
    """Over these plies of one side, counted from 0. `evals` are for White, after each ply of the game."""
    wins = [win_percent(cp if white else -cp) for cp in (start, *evals)]
    size = max(2, min(8, len(evals) // 10))
    marks, weights = [], []
    for ply in plies:
        window = wins[max(0, ply + 2 - size) :][:size]
        mean = sum(window) / len(window)
        weights.append(max(0.5, min(12.0, math.sqrt(sum((win - mean) ** 2 for win in window) / len(window)))))
        marks.append(move_accuracy(wins[ply] - wins[ply + 1]))
    if len(evals) < 2 or not marks:
        return None
    weighted = sum(mark * weight for mark, weight in zip(marks, weights, strict=True)) / sum(weights)
    return (weighted + len(marks) / sum(1 / max(1.0, mark) for mark in marks)) / 2


def is_settled(before: int, after: int) -> bool:
    return after >= SETTLED_CP or before <= -SETTLED_CP


def judgement(before: Score, after: Score) -> Label | None:
    """Both scores are the mover's. A move that leaves the game as decided as it was is not marked."""
    drop = 0 if is_settled(before.cp, after.cp) else win_percent(before.cp) - win_percent(after.cp)
    return next((name for least, name in _DROPS if drop >= least), None)


def scores(move: MoveLoss) -> tuple[Score, Score] | None:
    """The mover's score before the move and after it, if both were searched. After giving mate, `mate` is 0."""
    if move.best_cp is None or move.played_cp is None:
        return None
    left = move.played_mate and move.played_mate - (move.played_mate > 0)  # the search counted the move itself
    return Score(move.best_cp, move.best_mate), Score(move.played_cp, left)


def label(move: MoveLoss) -> Label | None:
    both = scores(move)
    return judgement(*both) if both else None


def cost(move: MoveLoss) -> float:
    """The win percent that the move gave up."""
    both = scores(move)
    return max(0.0, win_percent(both[0].cp) - win_percent(both[1].cp)) if both else 0.0
