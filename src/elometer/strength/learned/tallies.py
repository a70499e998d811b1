"""Plain counts over a game: the habits that a player would recognise, and the marks of an engine."""

import numpy as np
from numpy.typing import NDArray

from elometer.games.bitboards import PAWN, QUEEN
from elometer.strength.learned.inputs import TRAIT, Inputs
from elometer.strength.learned.policy import LEVELS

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


def tally(inputs: Inputs, engine: NDArray[np.float16]) -> tuple[tuple[int, int], ...]:
    """Times and chances, in the order of `HABITS`."""

    def trait(name: str) -> NDArray[np.int8]:
        return inputs.traits[:, TRAIT[name]]

    def share(shown: NDArray[np.bool], chance: NDArray[np.bool]) -> tuple[int, int]:
        return int(np.count_nonzero(shown & chance)), int(np.count_nonzero(chance))

    number, piece, middlegame = trait("number"), inputs.squares[:, 0] // 64, inputs.phase == 1
    takes = (trait("takes_pawn") | trait("takes_minor") | trait("takes_rook") | trait("takes_queen")) > 0
    early, falls_short = number <= 10, trait("shortfall") >= 2
    timed, usual_times, left = inputs.clock[:, 0] > 0, np.exp(2.0 * inputs.clock[:, 2]), inputs.clock[:, 6]
    long_enough = bool((number == 15).any())
    counts = {
        "gives-material": share(falls_short & (trait("net") <= -2), number > 4),
        "misses-material": share(falls_short & ~takes, (trait("on_offer") >= 2) & (trait("can_mate") == 0)),
        "big-errors": share(
            engine[:, 6] >= np.tanh(200 / 150), (engine[:, 0] > 0) & (engine[:, 1] == 0) & (number > 4)
        ),
        "early-queen": share((piece == QUEEN) & ~takes, number <= 8),
        "early-pawns": share((piece == PAWN) & ~takes, early),
        "same-piece": share((trait("same_piece") > 0) & (piece != PAWN), early),
        "slow-development": (int(trait("at_home")[number == 11].sum()), 4 * int((number == 11).sum())),
        "late-castling": (int(long_enough and not trait("castles")[number <= 15].any()), int(long_enough)),
        "checks": share(trait("check") > 0, middlegame),
        "trades": share(takes & (trait("exchange") == 0) & (trait("recaptures") == 0), middlegame),
        "hurry": share(usual_times < 0.25, timed & middlegame & (left > 0.3) & (trait("recaptures") == 0)),
        "slow-opening": share(usual_times > 1, timed & early),
        "time-trouble": (int((timed & (left < 0.1)).any()), int(timed.any())),
    }
    return tuple(counts[habit] for habit in HABITS)


def marks(inputs: Inputs, engine: NDArray[np.float16]) -> tuple[float, ...]:
    """What sets an engine apart, as means over the moves: choices that no person would think of, and no errors."""
    choice, scores = inputs.choice.astype(np.float64), engine.astype(np.float64)
    top, shortfall = len(LEVELS) - 1, inputs.traits[:, TRAIT["shortfall"]]
    liking, entropy = 3 * choice[:, top], 2 * choice[:, 2 * len(LEVELS) - 1 + top]
    surprise, unlikely = -liking - entropy, liking < -3.5
    growth, is_sound = 3 * (choice[:, top] - choice[:, 0]), shortfall == 0
    without_engine = (surprise, surprise * (entropy < 1.2), unlikely & is_sound, unlikely & ~is_sound, growth)
    with_engine = (scores[:, 2], scores[:, 2] * surprise, scores[:, 5], scores[:, 6], scores[:, 9], scores[:, 1])
    return tuple(float(np.mean(values)) for values in (*without_engine, growth < -0.5, shortfall >= 2, *with_engine))
