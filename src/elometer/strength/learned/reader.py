"""Runs the policy and the networks over one side of a game."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from elometer.engine.losses import MoveLoss
from elometer.games.model import Side
from elometer.ratings.scales import POOLS, Scale
from elometer.strength import fitted, levels
from elometer.strength.calibration import Calibration, Mix
from elometer.strength.engines import Factors
from elometer.strength.evidence import Verdict
from elometer.strength.learned import network
from elometer.strength.learned.inputs import PHASES, Inputs, engine_inputs, inputs_of
from elometer.strength.learned.policy import Singles, Weights
from elometer.strength.learned.tallies import marks, tally


@dataclass(frozen=True)
class Reader:
    policy: Weights
    networks: Sequence[Weights]  # an ensemble
    mix: Mix

    @classmethod
    def shipped(cls, method: str) -> "Reader":
        members: dict[str, dict[str, Singles]] = {}
        for key, array in fitted.weights("networks").items():
            member, _, name = key.partition("/")
            members.setdefault(member, {})[name] = array
        return cls(fitted.weights("policy"), list(members.values()), Calibration.shipped(method).mix)

    def read(self, side: Side, losses: Sequence[MoveLoss] | None, factors: Factors) -> Verdict:
        """One side at a time, so that no rounding can depend on what else is being rated."""
        inputs = inputs_of(side, self.policy)
        return self.verdict(inputs, engine_inputs(losses, len(inputs.phase), factors), side.pool)

    def verdict(self, inputs: Inputs, engine: NDArray[np.float16], pool: Scale) -> Verdict:
        def ensemble(scores: NDArray[np.float16]) -> tuple[Singles, Singles]:
            wholes, phases = zip(*(network.read(own, inputs, scores, pool) for own in self.networks), strict=True)
            return np.mean(wholes, axis=0), np.mean(phases, axis=0)

        whole, phases = ensemble(engine)
        plain = ensemble(np.zeros_like(engine))[0] if engine.any() else whole
        return verdict_of(whole, phases, plain, self.mix, inputs, engine, pool)


def verdict_of(
    whole: Singles, phases: Singles, plain: Singles, mix: Mix, inputs: Inputs, engine: NDArray[np.float16], pool: Scale
) -> Verdict:
    """`plain` is `whole` as it comes out without the engine."""
    outputs = np.vstack([whole[:2], phases, whole[:2]]).astype(np.float64)
    found = 2 * outputs[:, 0] + mix.lead * float(whole[2]) * 400 / levels.UNIT[POOLS.index(pool)]
    found[-1] += plain[3] + mix.engine * 2 * (whole[0] - plain[0])
    moves = len(inputs.phase)
    return Verdict(
        levels=tuple(found.tolist()),
        precisions=tuple(np.exp(outputs[:, 1].clip(-6, 3)).tolist()),
        moves=(moves, *np.bincount(inputs.phase, minlength=len(PHASES)).tolist(), moves),
        habits=tally(inputs, engine),
        marks=marks(inputs, engine),
    )
