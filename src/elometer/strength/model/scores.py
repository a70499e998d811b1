"""What the engine adds to the networks' view: a linear model of its scores, by the kind of move that each is for."""

import numpy as np

from elometer.strength.levels import Floats
from elometer.strength.model.inputs import CONTEXT_WIDTH, ENGINE_WIDTH, POOL_MARKS, TRAIT, Moves
from elometer.strength.model.layers import Singles
from elometer.strength.model.policy import ENTROPY

_MARKS = POOL_MARKS.shape[1]
_LEVEL = 2  # of the policy, for the chance of the move and the entropy of the position
_ON_BOARD, _PACE = _MARKS - 1, _MARKS + 1  # of the context
_KINDS = 11
SCORE_TERMS = _KINDS * ENGINE_WIDTH
WIDTH = SCORE_TERMS + 2 * CONTEXT_WIDTH + 8


def terms(moves: Moves, engine: Singles, context: Singles, levels: Floats) -> Floats:
    """First the scores; then what the networks knew already, so that only a surprise in the scores counts."""
    count, alone, among_many = len(engine), levels[0], levels[-1]
    kinds = np.empty((_KINDS, count))
    kinds[:4] = [[1], [np.tanh(among_many / 2)], [context[_PACE]], [context[_ON_BOARD]]]
    kinds[4:6] = moves.phase == [[0], [2]]
    kinds[6:8] = moves.choice[:, [_LEVEL, ENTROPY + _LEVEL]].T
    kinds[8:10] = engine[:, 3:5].T  # who stands better, and by how much
    kinds[10] = moves.traits[:, TRAIT["shortfall"]] > 0
    known = (1, alone, among_many, among_many**2, among_many**3, kinds[1, 0], np.log(count), 1 / (count + 8))
    return np.concatenate([(kinds @ engine).ravel() / (count + 8), context, among_many * context, known])
