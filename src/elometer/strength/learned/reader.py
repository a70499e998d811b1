"""Runs the policy and the networks over one side of a game."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from elometer.engine.losses import MoveLoss
from elometer.errors import InputError
from elometer.games.model import Side
from elometer.ratings.scales import Scale
from elometer.strength import fitted, levels
from elometer.strength.calibration import Calibration, Mix
from elometer.strength.engines import Factors
from elometer.strength.evidence import Verdict
from elometer.strength.learned import network, policy
from elometer.strength.learned.inputs import PHASES, Inputs, engine_inputs, inputs_of_each
from elometer.strength.learned.layers import Singles, Weights
from elometer.strength.learned.tallies import tally


@dataclass(frozen=True)
class Reader:
    policy: Weights
    networks: Weights  # an ensemble, as a `network.stack`
    mix: Mix

    @classmethod
    def shipped(cls, method: str) -> "Reader":
        members: dict[str, dict[str, Singles]] = {}
        for key, array in fitted.weights("networks").items():
            member, _, name = key.partition("/")
            members.setdefault(member, {})[name] = array
        weights = fitted.weights("policy")
        try:
            ready = policy.checked(weights), network.stack(list(members.values()))
        except (KeyError, ValueError) as error:
            raise InputError(f"{fitted.path_of('*.npz')}: the weights do not fit this elometer ({error})") from None
        return cls(*ready, Calibration.shipped(method).mix)

    def read(self, side: Side, losses: Sequence[MoveLoss] | None, factors: Factors) -> Verdict:
        return self.read_each([side], [losses], factors)[0]

    def read_each(
        self, sides: Sequence[Side], losses: Sequence[Sequence[MoveLoss] | None], factors: Factors
    ) -> list[Verdict]:
        """No array holds two sides, so that no rounding can depend on what else is being rated."""
        given = [
            (inputs, engine_inputs(own, len(inputs.phase), factors), side.pool)
            for side, own, inputs in zip(sides, losses, inputs_of_each(sides, self.policy), strict=True)
        ]
        outputs = [self._outputs(*own) for own in given]
        return [verdict_of(*found, self.mix, *own) for found, own in zip(outputs, given, strict=True)]

    def verdict(self, inputs: Inputs, engine: NDArray[np.float16], pool: Scale) -> Verdict:
        return verdict_of(*self._outputs(inputs, engine, pool), self.mix, inputs, engine, pool)

    def _outputs(self, inputs: Inputs, engine: NDArray[np.float16], pool: Scale) -> tuple[Singles, Singles, Singles]:
        whole, phases = network.read(self.networks, inputs, engine, pool)
        plain = network.read(self.networks, inputs, np.zeros_like(engine), pool)[0] if engine[0, 0] else whole
        return whole, phases, plain


def verdict_of(
    whole: Singles, phases: Singles, plain: Singles, mix: Mix, inputs: Inputs, engine: NDArray[np.float16], pool: Scale
) -> Verdict:
    """`plain` is `whole` as it comes out without the engine."""
    half, log_precision, lead, _ = whole.tolist()
    halves, log_precisions = zip((half, log_precision), *phases.tolist(), (half, log_precision), strict=True)
    shift = mix.lead * lead * 400 / levels.unit(pool)
    found = [2 * own + shift for own in halves]
    found[-1] += float(plain[3] + mix.engine * 2 * (whole[0] - plain[0]))
    least, most = network.LOG_PRECISIONS
    precisions = np.exp([min(max(own, least), most) for own in log_precisions]).tolist()
    moves = len(inputs.phase)
    by_phase = np.bincount(inputs.phase, minlength=len(PHASES)).tolist()
    return Verdict(found, precisions, (moves, *by_phase, moves), *tally(inputs, engine))
