"""Plain counts over a game: the habits that a player would recognise, and the marks of an engine."""

import numpy as np
from numpy.typing import NDArray

from elometer.board.bitboards import PAWN, QUEEN, write
from elometer.board.compiling import compiled
from elometer.strength.model.inputs import TRAIT, Moves
from elometer.strength.model.layers import Singles
from elometer.strength.model.policy import ENTROPY, LEVELS

# For each habit, what it is and what its rate is a share of.
HABITS = {
    "gives-material": ("Giving away material", "of moves"),
    "misses-material": ("Missing free material", "of chances"),
    "big-errors": ("Errors of two pawns or more", "of moves while the game is undecided"),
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

_NUMBER, _SHORTFALL, _NET, _ON_OFFER = (TRAIT[name] for name in ("number", "shortfall", "net", "on_offer"))
_CAN_MATE, _SAME_PIECE, _AT_HOME = (TRAIT[name] for name in ("can_mate", "same_piece", "at_home"))
_CASTLES, _CHECK, _EXCHANGE, _RECAPTURES = (TRAIT[name] for name in ("castles", "check", "exchange", "recaptures"))
_TAKES = TRAIT["takes_pawn"]  # and then a minor piece, a rook and a queen
_BIG_ERROR = float(np.tanh(199.5 / 150))
_PLENTY_LEFT, _LITTLE_LEFT = 0.3, 0.1  # of the clock
_HABITS, _TOP = len(HABITS), len(LEVELS) - 1


def tally(moves: Moves, clock: Singles, engine: Singles) -> tuple[bytes, bytes]:
    """The habits and the marks of an engine, as a `ModelOutput` holds them."""
    return _habits(moves, clock, engine).tobytes(), _marks(moves, engine).astype(np.float16).tobytes()


@compiled
def _habits(moves: Moves, clock: Singles, scores: Singles) -> NDArray[np.uint8]:
    counts = np.zeros((_HABITS, 2), np.uint8)
    castled = long_enough = has_clock = short_of_time = False
    for i, trait in enumerate(moves.traits):
        piece, middlegame, takes = moves.squares[i, 0] // 64, moves.phase[i] == 1, trait[_TAKES : _TAKES + 4].any()
        number, falls_short, is_fresh = trait[_NUMBER], trait[_SHORTFALL] >= 2, trait[_RECAPTURES] == 0
        timed, usual_times, left, early = clock[i, 0] > 0, np.exp(2 * clock[i, 2]), clock[i, 6], number <= 10
        if number == 11:
            write(counts[6], (trait[_AT_HOME], 4))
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
            (10, usual_times < 0.25, timed & middlegame & (left > _PLENTY_LEFT) & is_fresh),
            (11, usual_times > 1, timed & early),
        ):
            counts[habit, 0] += shown & chance
            counts[habit, 1] += chance
    write(counts[7], (long_enough and not castled, long_enough))
    write(counts[12], (short_of_time, has_clock))
    return counts


def _marks(moves: Moves, scores: Singles) -> Singles:
    """What sets an engine apart, as means over the moves: choices that no person would think of, no errors, and
    all of the policy's view.
    """
    choice, shortfall, engine = moves.choice.T, moves.traits[:, _SHORTFALL], scores.T
    played, entropy, is_sound = 3 * choice[_TOP], 2 * choice[ENTROPY + _TOP], shortfall == 0
    surprise, unlikely, growth = -played - entropy, played < -3.5, played - 3 * choice[0]
    marks = [surprise, surprise * (entropy < 1.2), unlikely & is_sound, unlikely & ~is_sound, growth, growth < -0.5]
    marks += [shortfall >= 2, engine[2], engine[2] * surprise, engine[5], engine[6], engine[9], engine[1]]
    return np.asarray(np.concatenate([np.array(marks, np.float32), choice]).sum(axis=1) / len(scores))
