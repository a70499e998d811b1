"""Runs the policy and the networks over one side of a game."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from elometer.engine.losses import MoveLoss
from elometer.games.model import Side
from elometer.ratings.scales import POOLS, Scale
from elometer.strength import fitted, levels
from elometer.strength.engines import Factors
from elometer.strength.evidence import Verdict
from elometer.strength.learned import network
from elometer.strength.learned.inputs import PHASES, Inputs, engine_inputs, inputs_of
from elometer.strength.learned.policy import Weights
from elometer.strength.learned.tallies import tally


@dataclass(frozen=True)
class Reader:
    policy: Weights
    networks: Sequence[Weights]  # an ensemble
    lead_weight: float  # how much of the player's lead over the opponent is added, to cancel the opponent's pull

    @classmethod
    def shipped(cls, method: str) -> "Reader":
        members: dict[str, dict[str, NDArray[np.float32]]] = {}
        for key, array in fitted.weights("networks").items():
            member, _, name = key.partition("/")
            members.setdefault(member, {})[name] = array
        return cls(fitted.weights("policy"), list(members.values()), fitted.table(method)["lead_weight"])

    def read(self, side: Side, losses: Sequence[MoveLoss] | None, factors: Factors) -> Verdict:
        """One side at a time, so that no rounding can depend on what else is being rated."""
        inputs = inputs_of(side, self.policy)
        return self.verdict(inputs, engine_inputs(losses, len(inputs.phase), factors), side.pool)

    def verdict(self, inputs: Inputs, engine: NDArray[np.float16], pool: Scale) -> Verdict:
        wholes, phases = zip(*(network.read(weights, inputs, engine, pool) for weights in self.networks), strict=True)
        return verdict_of(sum(wholes) / len(wholes), sum(phases) / len(phases), self.lead_weight, inputs, engine, pool)


def verdict_of(
    whole: NDArray[np.float32],
    phases: NDArray[np.float32],
    lead_weight: float,
    inputs: Inputs,
    engine: NDArray[np.float16],
    pool: Scale,
) -> Verdict:
    outputs = np.vstack([whole[:2], phases]).astype(np.float64)
    lead = lead_weight * float(whole[2]) * 400 / levels.UNIT[POOLS.index(pool)]
    return Verdict(
        levels=tuple((2 * outputs[:, 0] + lead).tolist()),
        precisions=tuple(np.exp(outputs[:, 1].clip(-6, 3)).tolist()),
        moves=(len(inputs.phase), *np.bincount(inputs.phase, minlength=len(PHASES)).tolist()),
        habits=tally(inputs, engine),
    )
