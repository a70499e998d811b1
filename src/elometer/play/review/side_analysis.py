"""What the engine's scores tell about one side of a game."""

from collections.abc import Sequence
from dataclasses import dataclass

from elometer.engine import accuracy
from elometer.engine.accuracy import Score
from elometer.engine.losses import SCORE_CAP, MoveLoss
from elometer.play.review.board_facts import PHASES, BoardFacts

WINNING_CP = 300
HELD_PLIES = 4  # a lead that is gone a move later was never seen by the players


@dataclass(frozen=True, slots=True)
class SideAnalysis:
    """`scores` are the player's, at the start and after each ply. `leads` are the sides that were ever winning,
    in order, with True for the player."""

    moves: tuple[MoveLoss, ...]
    scores: tuple[Score, ...]
    accuracy: float | None
    phase_accuracy: dict[str, float]
    leads: tuple[bool, ...]


def analysis_of(moves: Sequence[MoveLoss], board: BoardFacts) -> SideAnalysis:
    """From both searches of every move of one side. The search before a move is the score after the opponent's."""
    known: dict[int, Score] = {}
    for move in moves:
        if both := accuracy.scores(move):
            known[move.ply - 1], known[move.ply] = both
        elif move.best_cp is not None:
            known[move.ply - 1] = Score(move.best_cp, move.best_mate)
    moves = [move for move in moves if move.played]
    last = len(board.san)
    if last not in known and last and board.san[-1].endswith("#"):
        known[last] = Score(-SCORE_CAP, 0)
    scores = [known.get(0) or (known.get(1) if board.set_up else None) or Score(-accuracy.START_CP)]
    for ply in range(1, last + 1):
        scores.append(known.get(ply) or scores[-1])

    def accuracy_of(plies: Sequence[int]) -> float | None:
        return accuracy.game_accuracy([score.cp for score in scores[1:]], plies, True, scores[0].cp)

    played = [move.ply - 1 for move in moves]
    by_phase = {phase: accuracy_of([ply for ply in played if board.phase_at(ply) == phase]) for phase in PHASES}
    windows = ([score.cp for score in scores[ply : ply + HELD_PLIES]] for ply in range(last + 2 - HELD_PLIES))
    leads = dict.fromkeys(cps[0] > 0 for cps in windows if min(cps) >= WINNING_CP or max(cps) <= -WINNING_CP)
    phases = {phase: value for phase, value in by_phase.items() if value is not None}
    return SideAnalysis(tuple(moves), tuple(scores), accuracy_of(played), phases, tuple(leads))
