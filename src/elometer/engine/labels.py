"""The searches behind every label: a quick look at each move, and deeper ones where that leaves room for doubt."""

from dataclasses import replace

import chess

from elometer.engine import accuracy
from elometer.engine.losses import MoveLoss, both_searches, capped, loss_of, position_at
from elometer.engine.uci import Engine
from elometer.games.model import Side

LABEL_DEPTH = 14
LONGEST_MATE = 5  # that a review speaks of
QUICK, MIDDLE = 5, 2  # plies less than the deepest search
# In win percent lost, of which an inaccuracy takes 5, a mistake 10 and a blunder 15.
SUSPECT, SUSPECT_IN_HINDSIGHT, UNSURE, PLAIN_BLUNDER, DISAGREEMENT = 4.5, 6.0, (5.0, 18.0), 16.0, 4.0
_LINE_PLIES = 9


def label_side(engine: Engine, side: Side, depth: int) -> list[MoveLoss]:
    """Each of the side's moves, and one without `played` if the game stops at the side's turn.

    The searches go from the last move back, so that each move is seen with hindsight.
    """
    engine.new_game(side.chess960)
    end = _last_position(engine, side, max(1, depth - MIDDLE))
    quick = [_judge(engine, side, ply, depth - QUICK) for ply in reversed(side.plies)]
    moves = end[:]
    for move in quick:
        moves.append(_confirm(engine, side, move, depth) if _is_suspect(move, moves[-1:]) else move)
    return moves[::-1]


def label_move(engine: Engine, side: Side, ply: int, depth: int) -> MoveLoss:
    engine.new_game(side.chess960)
    return _confirm(engine, side, _judge(engine, side, ply, depth - QUICK), depth)


def _confirm(engine: Engine, side: Side, quick: MoveLoss, depth: int) -> MoveLoss:
    """From a cleared engine, so that the same move in the same position gets the same scores."""
    engine.new_game(side.chess960)
    move = _judge(engine, side, quick.ply - 1, depth - MIDDLE)
    return _judge(engine, side, quick.ply - 1, depth) if _is_unsure(_at_stake(quick), _at_stake(move)) else move


def _at_stake(move: MoveLoss) -> float:
    return 0.0 if accuracy.is_settled(move.best_cp or 0, move.played_cp or 0) else accuracy.cost(move)


def _is_suspect(move: MoveLoss, following: list[MoveLoss]) -> bool:
    """Also if the side stood much worse at its next turn than the quick look foresaw, or if a mate comes or goes."""
    foreseen = accuracy.win_percent(move.best_cp or 0)
    fell = any(foreseen - accuracy.win_percent(later.best_cp or 0) >= SUSPECT_IN_HINDSIGHT for later in following)
    mates = [mate for mate in (move.best_mate, move.played_mate) if mate]
    return fell or _at_stake(move) >= SUSPECT or (len(mates) == 1 and abs(mates[0]) <= LONGEST_MATE)


def _is_unsure(quick: float, middle: float) -> bool:
    """Near the limits of a label, or well below what the quick look found."""
    if middle >= UNSURE[1] or min(quick, middle) >= PLAIN_BLUNDER:
        return False
    return middle >= UNSURE[0] or (middle > UNSURE[0] / 2 and quick - middle >= DISAGREEMENT)


def _judge(engine: Engine, side: Side, ply: int, depth: int) -> MoveLoss:
    best, actual = both_searches(engine, side, ply, depth := max(1, depth))
    line, best_line = (" ".join(search.line[:_LINE_PLIES]) for search in (actual, best))
    return replace(loss_of(ply, best, actual), depth=depth, line=line, best_line=best_line if best != actual else "")


def _last_position(engine: Engine, side: Side, depth: int) -> list[MoveLoss]:
    board, plies = chess.Board(side.fen or chess.STARTING_FEN, chess960=side.chess960), len(side.moves)
    for move in side.moves:
        board.push(chess.Move.from_uci(move))
    if board.turn != side.white or not board.legal_moves:
        return []
    best = engine.search(position_at(side, plies), depth)
    return [MoveLoss(plies + 1, "", best.move, capped(best), best_mate=best.mate, depth=depth)]
