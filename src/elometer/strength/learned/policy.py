"""Sets the move played against the other legal moves, as players of different levels would choose them."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from elometer.strength.learned.candidates import MOVE, MOVE_SIZES, POSITION, POSITION_SIZES, Candidates

Singles = NDArray[np.float32]
Weights = Mapping[str, Singles]

LEVELS = np.array([-2.2, -0.8, 0.6, 2.2], np.float32)
_POWERS = np.stack([np.ones_like(LEVELS), LEVELS / 2, LEVELS**2 / 8])
# What an ordinary player would have done here, for the network to compare the move with.
_EXPECTED = ("exchange", "loses_exchange", "wins_exchange", "leaves_hanging", "check", "new_threat", "shortfall")
_EXPECTED_COLUMNS = [MOVE[name] for name in (*_EXPECTED, "keeps_most", "recaptures", "attacked")]
NARROW = 32
WIDTH = 3 * len(LEVELS) + 2 + len(_EXPECTED_COLUMNS) + NARROW


def linear(weights: Weights, name: str, inputs: Singles) -> Singles:
    outputs = inputs @ weights[f"{name}.weight"].T
    if (bias := weights.get(f"{name}.bias")) is not None:
        outputs += bias
    return outputs


def relu(values: Singles) -> Singles:
    return np.maximum(values, 0, out=values)


def facts_of(moves: Candidates, pace: float | Singles) -> Singles:
    facts = moves.position / POSITION_SIZES
    facts[:, POSITION["allows_mate"]] = pace / 2  # that fact would give the played move away, so the pace has its place
    return np.asarray(facts, np.float32)


def judge(weights: Weights, moves: Candidates, pace: float | Singles) -> Singles:
    """A row of `WIDTH` for each position. It starts with a third of the played move's log-probability at each level."""
    board = relu(weights["tokens.weight"][moves.tokens].sum(axis=1) + linear(weights, "facts", facts_of(moves, pace)))
    context = linear(weights, "context", board + relu(linear(weights, "board", board)))
    firsts, counts = moves.offsets[:-1], np.diff(moves.offsets)
    origin, target = moves.squares.T
    traits = moves.traits.astype(np.float32)
    wide = traits @ (weights["wide.weight"] / MOVE_SIZES).T
    wide += np.repeat(context[:, :-NARROW], counts, axis=0)
    wide += weights["origin.weight"].take(origin, axis=0)
    wide += weights["target.weight"].take(target, axis=0)
    narrow = linear(weights, "narrow", relu(wide))
    narrow += np.repeat(context[:, -NARROW:], counts, axis=0) * weights["key.weight"].take(target, axis=0)

    logits = np.clip(_POWERS.T @ linear(weights, "out", relu(narrow)).T, -40, 40)
    log_chance = logits - np.repeat(np.log(np.add.reduceat(np.exp(logits), firsts, axis=1)), counts, axis=1)
    chance = np.exp(log_chance)
    played = np.maximum(log_chance[:, moves.played], -14)
    entropy = -np.add.reduceat(chance * log_chance, firsts, axis=1)
    telling = np.add.reduceat((chance[-1] - chance[0]) * (log_chance[-1] - log_chance[0]), firsts)
    surest = np.maximum.reduceat(chance[[0, -1]], firsts, axis=1)
    scalars = np.vstack(
        [played / 3, np.diff(played, axis=0).clip(-2, 2) * 3, entropy / 2, np.sqrt(abs(telling)), surest]
    )

    ordinary = np.zeros((len(firsts), len(traits)), np.float32)
    ordinary[np.repeat(np.arange(len(firsts)), counts), np.arange(len(traits))] = (chance[1] + chance[2]) / 2
    expected = ordinary @ traits[:, _EXPECTED_COLUMNS] / MOVE_SIZES[_EXPECTED_COLUMNS]
    return np.hstack(
        [scalars.T, expected, np.tanh((narrow[moves.played] - ordinary @ narrow) / 4) * 2], dtype=np.float32
    )
