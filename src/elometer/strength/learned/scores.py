"""What the engine adds to the networks' view: a linear model of its scores, by the kind of move that each is for."""

import numpy as np

from elometer.strength.learned.inputs import CONTEXT_WIDTH, ENGINE_WIDTH, POOL_MARKS, TRAIT, Moves
from elometer.strength.learned.layers import Singles
from elometer.strength.learned.policy import LEVELS
from elometer.strength.levels import Floats

_LIKING, _ENTROPY, _PACE = 2, 2 * len(LEVELS) + 1, POOL_MARKS.shape[1] + 1  # columns of `choice` and of the context
_FAMILIES = slice(POOL_MARKS.shape[1] - 3, POOL_MARKS.shape[1])
_KINDS = 10
SCORE_TERMS = _KINDS * ENGINE_WIDTH
WIDTH = SCORE_TERMS + CONTEXT_WIDTH + 9


def terms(moves: Moves, engine: Singles, context: Singles, levels: Floats) -> Floats:
    """First the scores; then what the networks knew already, so that only a surprise in the scores counts."""
    count, alone, among_many = len(engine), levels[0], levels[-1]
    kinds = np.empty((_KINDS, count))
    kinds[:3] = [[1], [np.tanh(among_many / 2)], [context[_PACE]]]
    kinds[3:5] = moves.phase == [[0], [2]]
    kinds[5:7] = moves.choice[:, [_LIKING, _ENTROPY]].T
    kinds[7:9] = engine[:, 3:5].T  # who stands better, and by how much
    kinds[9] = moves.traits[:, TRAIT["shortfall"]] > 0
    known = (1, alone, among_many, among_many**2, np.log(count), 1 / (count + 8))
    return np.concatenate([(kinds @ engine).ravel() / (count + 8), context, among_many * context[_FAMILIES], known])
