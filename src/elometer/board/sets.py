"""What many men attack, on several boards at once and without a branch. Boards are turned as in `bitboards`."""

from functools import reduce
from operator import or_

import chess

from elometer.native.lanes import Lanes

_NOT_A, _NOT_H = chess.BB_ALL ^ chess.BB_FILE_A, chess.BB_ALL ^ chess.BB_FILE_H
# A step is so many squares, with the squares that it can reach without going round the edge.
Step = tuple[int, int]
STRAIGHT = ((8, chess.BB_ALL), (-8, chess.BB_ALL), (1, _NOT_A), (-1, _NOT_H))
DIAGONAL = ((9, _NOT_A), (7, _NOT_H), (-7, _NOT_A), (-9, _NOT_H))
KNIGHT = (
    *((by, _NOT_A) for by in (17, -15)),
    *((by, _NOT_H) for by in (15, -17)),
    *((by, _NOT_A ^ chess.BB_FILE_B) for by in (10, -6)),
    *((by, _NOT_H ^ chess.BB_FILE_G) for by in (6, -10)),
)
PAWN = (DIAGONAL[:2], DIAGONAL[2:])  # the mover's, and the other side's


def steps(men: Lanes, ways: tuple[Step, ...]) -> list[Lanes]:
    """The squares reached in each way. Within one, no two men reach the same."""
    return [_shifted(men, by) & onto for by, onto in ways]


def slides(men: Lanes, ways: tuple[Step, ...], empty: Lanes) -> list[Lanes]:
    """As `steps`, as far as the first man. The stride doubles, so three rounds cross the board."""
    found = []
    for by, onto in ways:
        reached, is_open = men, empty & onto
        for stride in (by, 2 * by, 4 * by):
            reached, is_open = reached | is_open & _shifted(reached, stride), is_open & _shifted(is_open, stride)
        found.append(_shifted(reached, by) & onto)
    return found


def first(men: Lanes) -> Lanes:
    """The one on the lowest square."""
    return men & 0 - men


def nearest(men: Lanes, by: int) -> Lanes:
    """The first of some men on one ray, whose steps are of so many squares."""
    if by > 0:
        return first(men)
    behind = men >> -by
    for stride in (by, 2 * by, 4 * by):
        behind |= behind >> -stride
    return men & ~behind


def union(sets: list[Lanes]) -> Lanes:
    return reduce(or_, sets)


def beside(squares: Lanes) -> Lanes:
    return union(steps(squares, STRAIGHT[2:]))


def around(king: Lanes) -> Lanes:
    row = king | beside(king)
    return (row | row << 8 | row >> 8) ^ king


def _shifted(men: Lanes, by: int) -> Lanes:
    return men << by if by > 0 else men >> -by
