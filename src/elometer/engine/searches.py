"""The kinds of search that are made of a side. Each depends on nothing but the moves, the depth and the engine."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from elometer.engine.labels import label_move, label_side
from elometer.engine.losses import MoveLoss, analyse_side, judge_move
from elometer.engine.uci import Engine
from elometer.games.model import Side


class SearchKind(NamedTuple):
    """`name` is part of a stored search's key."""

    name: str
    run: Callable[[Engine, Side, int], list[MoveLoss]]


def _every_move(engine: Engine, side: Side, depth: int) -> list[MoveLoss]:
    """The excluded moves come last, and leave the other scores as they are."""
    return [
        replace(judge_move(engine, side, move.ply - 1, depth), excluded="opening") if move.best is None else move
        for move in analyse_side(engine, side, depth, search_decided=True)
    ]


def _one_move(ply: int, engine: Engine, side: Side, depth: int) -> list[MoveLoss]:
    return [label_move(engine, side, ply - 1, depth)]


def one_label(ply: int) -> SearchKind:
    return SearchKind(f"label-{ply}", partial(_one_move, ply))


LABELS = SearchKind("labels", label_side)
COUNTED_MOVES = SearchKind("losses", analyse_side)
WITH_DECIDED = SearchKind("losses-decided", partial(analyse_side, search_decided=True))
EVERY_MOVE = SearchKind("review", _every_move)
