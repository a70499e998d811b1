"""Plain counts over a game: the habits that a player would recognise, and the marks of an engine."""

import numpy as np
from numpy.typing import NDArray

from elometer.board.bitboards import PAWN, QUEEN
from elometer.strength.model.inputs import TRAIT, Moves
from elometer.strength.model.layers import COLUMNS, Indices, Singles, sum_of_rows
from elometer.strength.model.policy import ENTROPY, LEVELS, WIDTH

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
_TOP, _MARKS = len(LEVELS) - 1, 13 + WIDTH
_DEVELOPMENT, _CASTLING, _TIME_TROUBLE = map(list(HABITS).index, ("slow-development", "late-castling", "time-trouble"))


def tally(moves: Moves, clock: Singles, engine: Singles, starts: Indices) -> list[tuple[bytes, bytes]]:
    """Each side's habits and marks of an engine, as a `ModelOutput` holds them."""
    marks = sum_of_rows(_marks(moves, engine), np.arange(len(clock)), starts)[:, :_MARKS] / np.diff(starts)[:, None]
    pairs = zip(_habits(moves, clock, engine, starts), marks.astype(np.float16), strict=True)
    return [(habits.tobytes(), marks.tobytes()) for habits, marks in pairs]


def _habits(moves: Moves, clock: Singles, scores: Singles, starts: Indices) -> NDArray[np.uint8]:
    trait, piece, middlegame = moves.traits.T.copy(), moves.squares[:, 0] // 64, moves.phase == 1
    number, falls_short, is_fresh = trait[_NUMBER], trait[_SHORTFALL] >= 2, trait[_RECAPTURES] == 0
    timed, (thought, left), early = clock[:, 0] > 0, clock[:, [2, 6]].T.astype(float), number <= 10
    takes, usual_times = trait[_TAKES : _TAKES + 4].any(axis=0), np.exp(2 * thought)
    # Whether each is shown, and the chances to.
    habits = (
        (falls_short & (trait[_NET] <= -2), number > 4),
        (falls_short & ~takes, (trait[_ON_OFFER] >= 2) & (trait[_CAN_MATE] == 0)),
        (scores[:, 6] >= np.float64(_BIG_ERROR), scores[:, 0] > 0),
        ((piece == QUEEN) & ~takes, number <= 8),
        ((piece == PAWN) & ~takes, early),
        ((trait[_SAME_PIECE] > 0) & (piece != PAWN), early),
        (trait[_AT_HOME], number == 11),
        ((trait[_CASTLES] > 0), number <= 15),
        (trait[_CHECK] > 0, middlegame),
        (takes & (trait[_EXCHANGE] == 0) & is_fresh, middlegame),
        (usual_times < 0.25, timed & middlegame & (left > _PLENTY_LEFT) & is_fresh),
        (usual_times > 1, timed & early),
        (left < _LITTLE_LEFT, timed),
    )
    each = np.array([(shown * chance, chance) for shown, chance in habits], np.uint8)
    counts = np.add.reduceat(each, starts[:-1], axis=2, dtype=np.uint8)
    long_enough = np.logical_or.reduceat(number == 15, starts[:-1])
    counts[_DEVELOPMENT, 1] *= 4
    counts[_CASTLING] = long_enough & (counts[_CASTLING, 0] == 0), long_enough
    counts[_TIME_TROUBLE] = counts[_TIME_TROUBLE] > 0
    return np.asarray(counts.transpose(2, 0, 1).copy())


def _marks(moves: Moves, scores: Singles) -> Singles:
    """For each move, what sets an engine apart: choices that no person would think of, no errors, and all of the
    policy's view.
    """
    choice, shortfall, engine = moves.choice.T, moves.traits[:, _SHORTFALL], scores.T
    played, entropy, is_sound = 3 * choice[_TOP], 2 * choice[ENTROPY + _TOP], shortfall == 0
    surprise, unlikely, growth = -played - entropy, played < -3.5, played - 3 * choice[0]
    marks = [surprise, surprise * (entropy < 1.2), unlikely & is_sound, unlikely & ~is_sound, growth, growth < -0.5]
    marks += [shortfall >= 2, engine[2], engine[2] * surprise, engine[5], engine[6], engine[9], engine[1]]
    spare = np.zeros((len(scores), -_MARKS % COLUMNS), np.float32)
    return np.concatenate([np.array(marks, np.float32).T.copy(), moves.choice, spare], axis=1)
