"""Made-up evidence whose truth is known: games as the calibration of `instant` expects them."""

import datetime
import math

import numpy as np

from elometer import Scale
from elometer.scales.scale import POOLS
from elometer.strength import estimator, explanations, levels
from elometer.strength.calibration import Calibration
from elometer.strength.evidence import CHANNELS, Evidence, JudgedSide, ModelOutput, Timing
from elometer.strength.methods import learned_method
from elometer.strength.model.tallies import HABITS

RAPID = Scale.CHESSCOM_RAPID
CALIBRATION = Calibration.shipped("instant")
METHOD = learned_method("instant", CALIBRATION)
START = datetime.date(2022, 1, 1)


def game(rating, dice, pool=RAPID, endgame=0.0, habit=None, style=0.0):
    """`endgame` and `style` are levels by which that phase, or all the play, reads higher."""
    setting, level = CALIBRATION.settings["placed"], levels.level_in(pool, rating)
    precisions = np.array([2.0, 0.8, 1.0, 0.5, 2.0])
    means = [setting.responses[c].at(level + style + endgame * (c == "endgame"), pool) for c in CHANNELS]
    shared = dice.normal() * math.sqrt(setting.noise[pool.family][1] / precisions[0])
    outputs = np.array(means) + shared + dice.normal(size=5) * np.sqrt(1 / precisions - 1 / precisions[0])
    pace = levels.pace(None, pool)
    terms = explanations.habit_terms(np.array([level]), np.array([pace]), [POOLS.index(pool)])
    habits = [(0, 0)] * len(HABITS)
    for name, fit in CALIBRATION.habits.items():
        usual = explanations.usual_rates(terms, fit["coefficients"])[0]
        habits[fit["column"]] = (dice.binomial(8, min(1, usual * (4 if name == habit else 1))), 8)
    output = ModelOutput(tuple(outputs), tuple(precisions), (40, 12, 18, 10, 40), habits=np.uint8(habits).tobytes())
    return Evidence((pool,), pace, Timing.CONTROL, False, 0, 0, output, int(dice.integers(2**62)))


def dated(games, days_apart, start=START):
    return [JudgedSide("a", i, 1, True, start + datetime.timedelta(days_apart * i), one) for i, one in enumerate(games)]


def rate(sides, method=METHOD, scale=RAPID):
    return estimator.estimate("Ann", sides, method, scale)


def remarks(player):
    """The values of each note on an estimate, by its kind."""
    return {note.kind: note.values for note in player.note.values["notes"]}
