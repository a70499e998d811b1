"""The searches behind every label: a quick look at each move, and deeper ones where that leaves room for doubt."""

from dataclasses import replace

import chess

from elometer.engine import accuracy
from elometer.engine.losses import MoveLoss, both_searches, capped, loss_of, position_at
from elometer.engine.uci import Engine
from elometer.games.model import Side

LABEL_DEPTH = 14
QUICK, MIDDLE = 5, 2  # plies less than the deepest search
# In win percent lost, of which an inaccuracy takes 5, a mistake 10 and a blunder 15.
SUSPECT, SUSPECT_IN_HINDSIGHT, UNSURE = 4.5, 8.0, (6.5, 18.0)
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
        moves.append(label_move(engine, side, move.ply - 1, depth) if _is_suspect(move, moves[-1:]) else move)
    return moves[::-1]


def label_move(engine: Engine, side: Side, ply: int, depth: int) -> MoveLoss:
    """From a cleared engine, so that the same move in the same position always gets the same label."""
    engine.new_game(side.chess960)
    move = _judge(engine, side, ply, depth - MIDDLE)
    return _judge(engine, side, ply, depth) if _is_unsure(move) else move


def _is_suspect(move: MoveLoss, following: list[MoveLoss]) -> bool:
    """Also if the side stood much worse at its next turn than the quick look foresaw."""
    foreseen = accuracy.win_percent(move.best_cp or 0)
    fell = any(foreseen - accuracy.win_percent(later.best_cp or 0) >= SUSPECT_IN_HINDSIGHT for later in following)
    return fell or accuracy.cost(move) >= SUSPECT or accuracy.label(move) is not None


def _is_unsure(move: MoveLoss) -> bool:
    return UNSURE[0] <= accuracy.cost(move) < UNSURE[1]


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
