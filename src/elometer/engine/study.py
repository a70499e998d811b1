"""Searches that are shown to a person: every move of a side, and one move deeply."""

from dataclasses import replace

from elometer.engine.losses import MoveLoss, analyse_side, judge_move
from elometer.engine.uci import Engine
from elometer.games.model import Side

CHECK_DEPTH = 15  # a quick search can call a good sacrifice a blunder


def review_side(engine: Engine, side: Side, depth: int) -> list[MoveLoss]:
    """As `analyse_side`, with the excluded moves scored too. They come last, and leave the other scores as they are."""
    return [
        replace(judge_move(engine, side, move.ply - 1, depth), excluded="opening") if move.best is None else move
        for move in analyse_side(engine, side, depth, search_decided=True)
    ]


def check_move(engine: Engine, side: Side, ply: int, depth: int) -> MoveLoss:
    engine.new_game(side.chess960)
    return judge_move(engine, side, ply - 1, depth)
