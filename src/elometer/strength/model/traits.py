"""The traits of moves and positions, and those of a move that follow from sets of squares, for several at once."""

from typing import NamedTuple

import chess
import numpy as np

from elometer.board import sets
from elometer.board.bitboards import Sets, castles, make
from elometer.board.exchanges import DIGITS, gains_on, most, value_of
from elometer.board.sets import DIAGONAL, KNIGHT, PAWN, STRAIGHT, around, slides, steps, union
from elometer.native.functions import kernel, traced
from elometer.native.lanes import WHOLE, Lanes, Memory, choose, count, larger, loop, widest

# Each trait's name and typical size, in the order in which it is written. Material is in pawns.
# fmt: off
MOVE_TRAITS = {
    "takes_pawn": 1, "takes_minor": 1, "takes_rook": 1, "takes_queen": 1, "check": 1, "mate": 1, "uncovers": 1,
    "castles": 1, "queens": 1, "underpromotes": 1, "exchange": 4, "loses_exchange": 1, "wins_exchange": 1,
    "was_hanging": 4, "left_hanging": 4, "leaves_hanging": 1, "threat": 4, "new_threat": 1, "threats": 2,
    "recaptures": 1, "same_piece": 1, "goes_back": 1, "from_last": 4, "hits_last": 1, "hit_by_last": 1, "attacked": 1,
    "defended": 1, "was_attacked": 1, "was_defended": 1, "reach": 8, "reach_gain": 6, "king_zone": 2,
    "to_their_king": 4, "to_own_king": 4, "length": 4, "passer": 1, "own_file_open": 1, "their_file_open": 1,
    "lines_up": 1, "hits_major": 1, "hits_minor": 1, "hits_pawn": 1, "loose_gain": 1, "their_checks": 2,
    "own_checks": 2, "weak_pawns_gain": 1, "their_weak_pawns_gain": 1, "mobility_gain": 8, "their_mobility_gain": 8,
    "danger_gain": 2, "pressure_gain": 2, "guards_hanging": 1, "pawn_can_hit": 1, "net": 4, "shortfall": 4,
    "keeps_most": 1,
}
POSITION_TRAITS = {
    "own_pawns": 6, "own_minors": 3, "own_rooks": 2, "own_queens": 1, "their_pawns": 6, "their_minors": 3,
    "their_rooks": 2, "their_queens": 1, "balance": 6, "in_check": 1, "choices": 30, "hanging": 4, "on_offer": 4,
    "last_took": 4, "own_last_took": 4, "may_castle": 1, "at_home": 3, "shield": 2, "weak_pawns": 3, "loose": 2,
    "danger": 3, "pressure": 3, "mobility": 30, "can_mate": 1, "number": 30, "allows_mate": 1,
}
# fmt: on
MOVE = {name: column for column, name in enumerate(MOVE_TRAITS)}
POSITION = {name: column for column, name in enumerate(POSITION_TRAITS)}
MOVE_SIZES = np.array(list(MOVE_TRAITS.values()), np.float32)
POSITION_SIZES = np.array(list(POSITION_TRAITS.values()), np.float32)
MOVE_WIDTH, POSITION_WIDTH = len(MOVE), len(POSITION)

# A survey has a column for each board. Its rows are the eight sets of a `Board`, the move that led there, and these.
PLAYED, OURS, THEIRS, MOBILITY, THEIR_MOBILITY, OWN_CHECKS, THEIR_CHECKS = range(8, 15)
WEAK, THEIR_WEAK, LOOSE, DANGER, PRESSURE, WON = range(15, 21)  # from the last on, the digits of `gains_on`
SURVEY_ROWS = WON + DIGITS
AT_ONCE = 8  # boards, at most; a survey, and the traits of the last moves, have room for that many more
_GAINS = {
    "mobility_gain": MOBILITY,
    "their_mobility_gain": THEIR_MOBILITY,
    "loose_gain": LOOSE,
    "weak_pawns_gain": WEAK,
    "their_weak_pawns_gain": THEIR_WEAK,
    "danger_gain": DANGER,
    "pressure_gain": PRESSURE,
}


class _Board(NamedTuple):
    us: Lanes
    them: Lanes
    pawns: Lanes
    knights: Lanes
    bishops: Lanes
    rooks: Lanes
    queens: Lanes
    kings: Lanes


@kernel
def survey_boards(survey: Memory, before: Sets, moves: Memory, size: Lanes) -> None:
    """A column for the board after each of so many moves, and then one for the board before."""
    at_once = widest(WHOLE)

    def play(at: Lanes) -> None:
        move = moves.load((at,), at_once)
        for row, lanes in enumerate((*make(before, move), move)):
            survey.store((row, at), lanes)

    def some(at: Lanes) -> None:
        board = _Board(*(survey.load((row, at), at_once) for row in range(8)))
        us, them, pawns, kings = board.us, board.them, board.pawns, board.kings
        our_guard, their_guard = union(steps(us & pawns, PAWN[0])), union(steps(them & pawns, PAWN[1]))
        (ours, mobility, checks), (theirs, their_mobility, their_checks) = _reach(board, us), _reach(board, them)
        ours, theirs = ours | our_guard, theirs | their_guard
        # Nothing is won by giving a piece for a pawn that a pawn guards.
        safe = kings | pawns & (us & our_guard & ~their_guard | them & their_guard & ~our_guard)
        found = (
            *(ours, theirs, mobility, their_mobility, count(checks & ~theirs), count(their_checks & ~ours)),
            *(_weak_pawns(us & pawns), _weak_pawns(them & pawns), count(us & ~(pawns | kings | ours))),
            *(count(theirs & around(us & kings)), count(ours & around(them & kings))),
            *gains_on(board, (us & theirs | them & ours) & ~safe),
        )
        for row, lanes in zip(range(OURS, SURVEY_ROWS), found, strict=True):
            survey.store((row, at), lanes)

    loop(0, size, at_once, play)
    for row, men in enumerate(before):
        survey.store((row, size), men)
    loop(0, size + 1, at_once, some)


def _reach(board: _Board, friends: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """The squares that a side's pieces attack, their mobility, and the squares from which they can give check."""
    empty, king, queens = ~(board.us | board.them), board.kings & ~friends, board.queens & friends
    jumps = steps(board.knights & friends, KNIGHT)
    diagonal = slides(board.bishops & friends | queens, DIAGONAL, empty)
    straight = slides(board.rooks & friends | queens, STRAIGHT, empty)
    of_queens, checks = union(slides(queens, DIAGONAL + STRAIGHT, empty)), union(jumps) & union(steps(king, KNIGHT))
    for reached, ways in ((diagonal, DIAGONAL), (straight, STRAIGHT)):
        checks |= (union(reached) | of_queens) & union(slides(king, ways, empty))
    first, *others = (count(squares & ~friends) for squares in jumps + diagonal + straight)
    return union([*jumps, *diagonal, *straight, around(board.kings & friends)]), sum(others, first), checks & ~friends


def _weak_pawns(pawns: Lanes) -> Lanes:
    """Doubled pawns, and files of isolated ones."""
    files = pawns | pawns >> 32
    files |= files >> 16
    files = (files | files >> 8) & 0xFF
    return count(pawns) - count(files) + count(files & ~(files << 1 | files >> 1))


def _attacks(board: _Board, man: Lanes, occupied: Lanes) -> Lanes:
    """Of the mover's man on this square."""
    reached = (
        (board.pawns, union(steps(man, PAWN[0]))),
        (board.knights, union(steps(man, KNIGHT))),
        (board.kings, around(man)),
    )
    return union([_slides(board, man, occupied), *(choose(men & man == 0, 0, squares) for men, squares in reached)])


def _slides(board: _Board, man: Lanes, occupied: Lanes) -> Lanes:
    diagonal = slides(man & (board.bishops | board.queens), DIAGONAL, ~occupied)
    return union(diagonal + slides(man & (board.rooks | board.queens), STRAIGHT, ~occupied))


def _distance(square: Lanes, other: Lanes) -> Lanes:
    files, ranks = (square & 7) - (other & 7), (square >> 3) - (other >> 3)
    return larger(larger(files, 0 - files), larger(ranks, 0 - ranks))


@kernel
def write_traits(survey: Memory, size: Lanes, known: tuple[Lanes, ...], traits: Memory, first: Lanes) -> None:
    """From a survey of the boards after so many moves, and then of the one before. Mates and shortfalls are left 0."""
    king, their_king, last, last_man, last_reach, own_last = known
    was = [survey.load((row, size)) for row in range(SURVEY_ROWS)]
    before, at_once = _Board(*was[:8]), widest(WHOLE)
    winning = union(was[WON:])

    def some(at: Lanes) -> None:
        now = [survey.load((row, at), at_once) for row in range(SURVEY_ROWS)]
        after, move = _Board(*now[:8]), now[PLAYED]
        origin, target, promotion = move & 63, move >> 6 & 63, move >> 12
        man, here, victim = 1 << origin, 1 << target, before.them ^ after.them
        is_castling = castles(before, move)
        # In Chess960 the king castles by "taking" his rook, and his reach is taken from there.
        moved = _Board._make(
            [*(choose(is_castling, 0, men) for men in after[:7]), choose(is_castling, here, after.kings)]
        )
        reach = _attacks(moved, here, after.us | after.them)
        through = _slides(moved, here, after.us | after.them & ~reach) & ~reach
        room = count(reach & ~after.us)
        file, ahead = chess.BB_FILE_A << (target & 7), chess.BB_FILE_A << target << 8
        their_pawns, check = after.them & before.pawns, now[OURS] >> their_king & 1
        minors, majors = before.knights | before.bishops, before.rooks | before.queens
        gain = value_of(before, victim) + choose(promotion == 0, 0, value_of(after, here) - 1)
        risk, left = most(now[WON:], after.us & here), most(now[WON:], after.us & ~here)
        threatened = union(now[WON:]) & after.them
        found = {
            "exchange": gain - risk,
            "loses_exchange": gain < risk,
            "wins_exchange": gain > risk,
            "was_hanging": most(was[WON:], man),
            "left_hanging": left,
            "leaves_hanging": left > 0,
            "threat": most(now[WON:], after.them),
            "new_threat": threatened & ~winning != 0,
            "threats": count(threatened),
            "net": gain - larger(risk, left),
            "takes_pawn": victim & before.pawns != 0,
            "takes_minor": victim & minors != 0,
            "takes_rook": victim & before.rooks != 0,
            "takes_queen": victim & before.queens != 0,
            "check": check,
            "uncovers": check & ~(reach >> their_king),
            "castles": is_castling,
            "queens": promotion == chess.QUEEN,
            "underpromotes": (promotion > 0) & (promotion < chess.QUEEN),
            "recaptures": here == last_man,
            "same_piece": (own_last != 0) & (origin == own_last >> 6 & 63),
            "goes_back": move & 4095 == (own_last >> 6 & 63) | (own_last & 63) << 6,
            "from_last": _distance(target, last),
            "hits_last": reach & last_man != 0,
            "hit_by_last": last_reach >> origin & 1,
            "attacked": now[THEIRS] >> target & 1,
            "defended": now[OURS] >> target & 1,
            "was_attacked": was[THEIRS] >> origin & 1,
            "was_defended": was[OURS] >> origin & 1,
            "reach": room,
            "reach_gain": room - count(_attacks(before, man, before.us | before.them) & ~before.us),
            "king_zone": count(reach & around(1 << their_king)),
            "to_their_king": _distance(target, their_king),
            "to_own_king": _distance(target, king),
            "length": _distance(origin, target),
            "passer": (man & before.pawns != 0) & ((ahead | sets.beside(ahead)) & their_pawns == 0),
            "own_file_open": file & before.us & before.pawns == 0,
            "their_file_open": file & their_pawns == 0,
            "lines_up": through & after.them & (before.kings | majors) != 0,
            "hits_major": count(reach & after.them & majors),
            "hits_minor": count(reach & after.them & minors),
            "hits_pawn": count(reach & their_pawns),
            "their_checks": now[THEIR_CHECKS],
            "own_checks": now[OWN_CHECKS],
            "guards_hanging": reach & winning & before.us != 0,
            "pawn_can_hit": union(steps(here, PAWN[0])) << 8 & their_pawns != 0,
            **{name: now[row] - was[row] for name, row in _GAINS.items()},
        }
        for column in range(0, MOVE_WIDTH, 8):  # eight traits fill a lane
            eight = [(MOVE[name] - column, trait) for name, trait in found.items() if 0 <= MOVE[name] - column < 8]
            packed = union([(trait & 0xFF) << 8 * place for place, trait in eight])
            for lane in range(at_once):
                traits.store((first + at + lane, column), packed[lane])

    loop(0, size, at_once, some)


@traced
def most_won(survey: Memory, column: Lanes, men: Lanes) -> Lanes:
    return most([survey.load((row, column)) for row in range(WON, SURVEY_ROWS)], men)
