"""Runs the book, the policy and the networks over one side of a game."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from elometer.engine.losses import MoveLoss
from elometer.errors import InputError
from elometer.games.model import Side
from elometer.notes import Note
from elometer.strength import fitted
from elometer.strength.engines import Factors
from elometer.strength.evidence import CHANNELS, PHASES, ModelOutput
from elometer.strength.levels import Floats
from elometer.strength.model import candidates, network, scores
from elometer.strength.model.book import Book
from elometer.strength.model.inputs import ENGINE_WIDTH, POLICY_PACE, Inputs, engine_inputs, inputs_of, moves_of
from elometer.strength.model.layers import Singles, Weights
from elometer.strength.model.network import Network, Outputs
from elometer.strength.model.policy import Policy
from elometer.strength.model.positions import positions_of
from elometer.strength.model.tallies import tally

_AT_ONCE = 200  # sides, over which the fixed cost of some hundred calls is spread


@dataclass(frozen=True)
class Model:
    book: Book
    policy: Weights
    networks: Sequence[Weights]
    lead: float  # how much of the player's lead over the opponent is added, to cancel the opponent's pull
    scores: Floats  # for each channel, the weights of `scores.terms`

    @classmethod
    def shipped(cls) -> "Model":
        members: dict[str, dict[str, Singles]] = {}
        for key, array in fitted.weights("networks").items():
            member, _, name = key.partition("/")
            members.setdefault(member, {})[name] = array
        mix = fitted.table("mix")
        try:
            by_channel = np.reshape(mix["scores"], (len(CHANNELS), scores.WIDTH))
            book = Book(**fitted.weights("book")).checked()
            model = cls(book, fitted.weights("policy"), list(members.values()), mix["lead"], by_channel)
            model.layers  # noqa: B018 - which checks their shapes
            return model
        except (KeyError, TypeError, ValueError) as error:
            cause = error.args[0] if isinstance(error.args[0], Note) else str(error)
            raise InputError(Note("strength.wrong-weights", path=fitted.path_of("*.npz"), cause=cause)) from None

    @cached_property
    def layers(self) -> tuple[Policy, list[Network]]:
        return Policy.of(self.policy), list(map(Network.of, self.networks))

    def read_each(
        self, sides: Sequence[Side], losses: Sequence[Sequence[MoveLoss] | None], factors: Factors
    ) -> list[ModelOutput]:
        """No sum mixes two sides, so that no rounding can depend on what else is being rated."""
        (policy, ensemble), found = self.layers, []
        for first in range(0, len(sides), _AT_ONCE):
            some = slice(first, first + _AT_ONCE)
            positions, starts = positions_of(sides[some])
            legal = candidates.describe(positions)
            inputs = inputs_of(
                sides[some], positions, starts, moves_of(legal, policy.judge(legal, POLICY_PACE)), self.book
            )
            found += self.outputs(inputs, network.read(ensemble, inputs), losses[some], factors)
        return found

    def outputs(
        self, inputs: Inputs, outputs: Outputs, losses: Sequence[Sequence[MoveLoss] | None], factors: Factors
    ) -> list[ModelOutput]:
        (levels, precisions), starts = channels(outputs, self.lead), inputs.starts
        engine = np.zeros((starts[-1], ENGINE_WIDTH), np.float32)
        for side, searched in enumerate(losses):
            if searched is not None:
                own = engine[starts[side] : starts[side + 1]]
                own[:] = engine_inputs(searched, len(own), factors)
                levels[side] += self.scores @ scores.terms(
                    inputs.moves_of(side), own, inputs.context[side], levels[side]
                )
        in_phase = np.add.reduceat(inputs.moves.phase == np.arange(len(PHASES))[:, None], starts[:-1], axis=1)
        moves = np.vstack([np.diff(starts), in_phase, np.diff(starts)]).T
        by_channel = (map(tuple, array.tolist()) for array in (levels, precisions, moves))
        paces, tallies = (2 * outputs.whole[:, 3]).tolist(), tally(inputs.moves, inputs.clock, engine, starts)
        return [ModelOutput(*each, *counts) for *each, counts in zip(*by_channel, paces, tallies, strict=True)]


def channels(outputs: Outputs, lead: float) -> tuple[Floats, Floats]:
    """The level and the precision of each of `CHANNELS`, for one side or for many."""
    whole = outputs.whole[..., None, :2]
    both = np.concatenate([whole, outputs.phases, whole], axis=-2, dtype=np.float64)
    levels = 2 * both[..., 0] + lead * outputs.whole[..., 2:3]
    levels[..., -1:] += outputs.many[..., :1] + outputs.many[..., 1:] * network.gate(outputs.whole)
    return levels, np.exp(both[..., 1].clip(*network.LOG_PRECISIONS))
