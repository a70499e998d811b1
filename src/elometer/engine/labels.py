"""The searches behind every label: a quick look at each move, and deeper ones where that leaves room for doubt."""

from dataclasses import replace

import chess

from elometer.engine import accuracy
from elometer.engine.losses import MoveLoss, both_searches, capped, loss_of, position_at
from elometer.engine.uci import Engine
from elometer.games.model import Side

LABEL_DEPTH = 15
QUICK, MIDDLE = 6, 3  # plies less than the deepest search
SUSPECT = 3.0  # win percent
LARGE_LOSS = 200  # centipawns, which may cost no winning chances in a game that is decided
_LINE_PLIES = 9


def label_side(engine: Engine, side: Side, depth: int) -> list[MoveLoss]:
    """Each of the side's moves, and one without `played` if the game stops at the side's turn.

    The quick look goes from the last move back, so that the engine remembers how the game went on.
    """
    engine.new_game(side.chess960)
    quick = [_judge(engine, side, ply, depth - QUICK) for ply in reversed(side.plies)][::-1]
    moves = [label_move(engine, side, move.ply - 1, depth) if _is_suspect(move) else move for move in quick]
    return moves + _last_position(engine, side, max(1, depth - MIDDLE))


def label_move(engine: Engine, side: Side, ply: int, depth: int) -> MoveLoss:
    """From a cleared engine, so that the same move in the same position always gets the same label."""
    engine.new_game(side.chess960)
    move = _judge(engine, side, ply, depth - MIDDLE)
    return _judge(engine, side, ply, depth) if _is_unsure(move) else move


def _is_suspect(move: MoveLoss) -> bool:
    return accuracy.cost(move) >= SUSPECT or accuracy.label(move) is not None


def _is_unsure(move: MoveLoss) -> bool:
    return False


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
