"""Plain counts over a game: the habits that a player would recognise, and the marks of an engine."""

import numpy as np
from numpy.typing import NDArray

from elometer.board.bitboards import PAWN, QUEEN, compiled, write
from elometer.strength.levels import Floats
from elometer.strength.model.inputs import TRAIT, Moves
from elometer.strength.model.layers import Singles
from elometer.strength.model.policy import LEVELS

# For each habit, what it is and what its rate is a share of.
HABITS = {
    "gives-material": ("Giving away material", "of moves"),
    "misses-material": ("Missing free material", "of chances"),
    "big-errors": ("Errors of two pawns or more", "of moves in open positions"),
    "early-queen": ("Bringing the queen out early", "of the first 8 moves"),
    "early-pawns": ("Pawn moves in the opening", "of the first 10 moves"),
    "same-piece": ("Moving a piece twice running in the opening", "of the first 10 moves"),
    "slow-development": ("Leaving knights and bishops at home", "of them after 10 moves"),
    "late-castling": ("Not castling by move 15", "of games"),
    "checks": ("Giving check", "of middlegame moves"),
    "trades": ("Starting even trades", "of middlegame moves"),
    "hurry": ("Moving almost at once in the middlegame", "of moves"),
    "slow-opening": ("Long thinks in the opening", "of the first 10 moves"),
    "time-trouble": ("Getting down to a tenth of the clock", "of games"),
}

_MARKS = 13
_NUMBER, _SHORTFALL, _NET, _ON_OFFER = (TRAIT[name] for name in ("number", "shortfall", "net", "on_offer"))
_CAN_MATE, _SAME_PIECE, _AT_HOME = (TRAIT[name] for name in ("can_mate", "same_piece", "at_home"))
_CASTLES, _CHECK, _EXCHANGE, _RECAPTURES = (TRAIT[name] for name in ("castles", "check", "exchange", "recaptures"))
_TAKES = tuple(TRAIT[f"takes_{piece}"] for piece in ("pawn", "minor", "rook", "queen"))
_BIG_ERROR = float(np.tanh(199.5 / 150))
_PLENTY_LEFT, _LITTLE_LEFT = 0.3, 0.1  # of the clock
_TOP = len(LEVELS) - 1
_TOP_ENTROPY = 2 * len(LEVELS) - 1 + _TOP


def tally(moves: Moves, clock: Singles, engine: Singles) -> tuple[list[list[int]], list[float]]:
    """The habits' times and chances, in the order of `HABITS`; and the marks of an engine, as means over the moves.

    The marks end with all of the policy's view.
    """
    counts, marks = np.zeros((len(HABITS), 2), np.int64), np.empty((_MARKS, len(engine)))
    _count_habits(moves.traits, moves.squares, moves.phase, clock, np.exp(2 * clock[:, 2]), engine, counts)
    _mark(moves.traits, moves.choice[:, : _TOP_ENTROPY + 1].astype(np.float64), engine, marks)
    return counts.tolist(), [*marks.mean(axis=1).tolist(), *moves.choice.mean(axis=0, dtype=np.float32).tolist()]


@compiled
def _count_habits(
    traits: NDArray[np.int8],
    squares: NDArray[np.int16],
    phase: NDArray[np.int8],
    clock: Singles,
    usual_times: Singles,
    scores: Singles,
    counts: NDArray[np.int64],
) -> None:
    castled = long_enough = has_clock = short_of_time = False
    at_home = at_eleven = 0
    for i in range(len(traits)):
        trait, piece, middlegame, takes = traits[i], squares[i, 0] // 64, phase[i] == 1, False
        for column in _TAKES:
            takes |= trait[column] > 0
        number, falls_short, is_fresh = trait[_NUMBER], trait[_SHORTFALL] >= 2, trait[_RECAPTURES] == 0
        timed, left, early = clock[i, 0] > 0, clock[i, 6], number <= 10
        at_home, at_eleven = at_home + trait[_AT_HOME] * (number == 11), at_eleven + (number == 11)
        castled, long_enough = castled | (number <= 15) & (trait[_CASTLES] > 0), long_enough | (number == 15)
        has_clock, short_of_time = has_clock | timed, short_of_time | timed & (left < _LITTLE_LEFT)
        # A habit's place, whether it is shown, and whether there was a chance to.
        for habit, shown, chance in (
            (0, falls_short & (trait[_NET] <= -2), number > 4),
            (1, falls_short & (not takes), (trait[_ON_OFFER] >= 2) & (trait[_CAN_MATE] == 0)),
            (2, scores[i, 6] >= _BIG_ERROR, scores[i, 0] > 0),
            (3, (piece == QUEEN) & (not takes), number <= 8),
            (4, (piece == PAWN) & (not takes), early),
            (5, (trait[_SAME_PIECE] > 0) & (piece != PAWN), early),
            (8, trait[_CHECK] > 0, middlegame),
            (9, takes & (trait[_EXCHANGE] == 0) & is_fresh, middlegame),
            (10, usual_times[i] < 0.25, timed & middlegame & (left > _PLENTY_LEFT) & is_fresh),
            (11, usual_times[i] > 1, timed & early),
        ):
            counts[habit, 0] += shown & chance
            counts[habit, 1] += chance
    write(counts[6], (at_home, 4 * at_eleven))
    write(counts[7], (long_enough and not castled, long_enough))
    write(counts[12], (short_of_time, has_clock))


@compiled
def _mark(traits: NDArray[np.int8], choice: Floats, scores: Singles, marks: Floats) -> None:
    """What sets an engine apart, in a column for each move: choices that no person would think of, and no errors."""
    for i in range(len(traits)):
        liking, entropy, shortfall = 3 * choice[i, _TOP], 2 * choice[i, _TOP_ENTROPY], traits[i, _SHORTFALL]
        surprise, unlikely = -liking - entropy, liking < -3.5
        growth, is_sound = 3 * (choice[i, _TOP] - choice[i, 0]), shortfall == 0
        marks[0, i], marks[1, i], marks[2, i] = surprise, surprise * (entropy < 1.2), unlikely & is_sound
        marks[3, i], marks[4, i], marks[5, i] = unlikely & (not is_sound), growth, growth < -0.5
        marks[6, i], marks[7, i], marks[8, i] = shortfall >= 2, scores[i, 2], scores[i, 2] * surprise
        marks[9, i], marks[10, i], marks[11, i], marks[12, i] = scores[i, 5], scores[i, 6], scores[i, 9], scores[i, 1]
