"""Searches that are shown to a person: every move of a side, and one move deeply."""

from dataclasses import replace

from elometer.engine.losses import MoveLoss, _capped, analyse_side
from elometer.engine.uci import Engine
from elometer.games.model import Side

CHECK_DEPTH = 15  # a quick search can call a good sacrifice a blunder


def review_side(engine: Engine, side: Side, depth: int) -> list[MoveLoss]:
    """As `analyse_side`, with the excluded moves scored too. They come last, and leave the other scores as they are."""
    return [
        replace(_both_searches(engine, side, move.ply, depth), excluded="opening") if move.best is None else move
        for move in analyse_side(engine, side, depth, search_decided=True)
    ]


def check_move(engine: Engine, side: Side, ply: int, depth: int) -> MoveLoss:
    engine.new_game(side.chess960)
    return _both_searches(engine, side, ply, depth)


def _both_searches(engine: Engine, side: Side, ply: int, depth: int) -> MoveLoss:
    start, played = f"fen {side.fen}" if side.fen else "startpos", side.moves[ply - 1]
    position = f"{start} moves {' '.join(side.moves[: ply - 1])}" if ply > 1 else start
    best = engine.search(position, depth)
    own = best if played == best.move else engine.search(position, depth, only=played)
    best_cp, played_cp = _capped(best), _capped(own)
    return MoveLoss(ply, played, best.move, best_cp, played_cp, max(0, best_cp - played_cp), None, best.mate, own.mate)
