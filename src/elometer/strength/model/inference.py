"""Runs the book, the policy and the networks over one side of a game."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from elometer.engine.losses import MoveLoss
from elometer.errors import InputError
from elometer.games.model import Side
from elometer.notes import Note
from elometer.strength import fitted
from elometer.strength.engines import Factors
from elometer.strength.evidence import CHANNELS, PHASES, ModelOutput
from elometer.strength.levels import Floats
from elometer.strength.model import candidates, network, policy, scores
from elometer.strength.model.book import Book
from elometer.strength.model.inputs import POLICY_PACE, Inputs, engine_inputs, inputs_of, moves_of
from elometer.strength.model.layers import Singles, Weights
from elometer.strength.model.network import Outputs
from elometer.strength.model.positions import positions_of
from elometer.strength.model.tallies import tally


@dataclass(frozen=True)
class Model:
    book: Book
    policy: Weights
    networks: Weights  # an ensemble, as a `network.stack`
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
            ready = Book(**fitted.weights("book")).checked(), policy.checked(fitted.weights("policy"))
            by_channel = np.reshape(mix["scores"], (len(CHANNELS), scores.WIDTH))
            return cls(*ready, network.stack(list(members.values())), mix["lead"], by_channel)
        except (KeyError, TypeError, ValueError) as error:
            cause = error.args[0] if isinstance(error.args[0], Note) else str(error)
            raise InputError(Note("strength.wrong-weights", path=fitted.path_of("*.npz"), cause=cause)) from None

    def read_each(
        self, sides: Sequence[Side], losses: Sequence[Sequence[MoveLoss] | None], factors: Factors
    ) -> list[ModelOutput]:
        """No array holds two sides, so that no rounding can depend on what else is being rated.

        Each step is done for all the sides before the next, so that its code and weights stay in the processor's cache.
        """
        positions = list(map(positions_of, sides))
        legal = list(map(candidates.describe, positions))
        choices = [policy.judge(self.policy, moves, POLICY_PACE) for moves in legal]
        inputs = list(map(partial(inputs_of, opening_book=self.book), sides, positions, map(moves_of, legal, choices)))
        outputs = [network.read(self.networks, given) for given in inputs]
        return [self.output(*side, factors) for side in zip(inputs, outputs, losses, strict=True)]

    def output(
        self, inputs: Inputs, outputs: Outputs, losses: Sequence[MoveLoss] | None, factors: Factors
    ) -> ModelOutput:
        count = len(inputs.moves.phase)
        engine = engine_inputs(losses, count, factors)
        levels, precisions = channels(outputs, self.lead)
        if losses is not None:
            levels += self.scores @ scores.terms(inputs.moves, engine, inputs.context, levels)
        moves = (count, *np.bincount(inputs.moves.phase, minlength=len(PHASES)).tolist(), count)
        pace, tallies = 2 * float(outputs.whole[3]), tally(inputs.moves, inputs.clock, engine)
        return ModelOutput(tuple(levels.tolist()), tuple(precisions.tolist()), moves, pace, *tallies)


def channels(outputs: Outputs, lead: float) -> tuple[Floats, Floats]:
    """The level and the precision of each of `CHANNELS`, for one side or for many."""
    whole = outputs.whole[..., None, :2]
    both = np.concatenate([whole, outputs.phases, whole], axis=-2, dtype=np.float64)
    levels = 2 * both[..., 0] + lead * outputs.whole[..., 2:3]
    levels[..., -1:] += outputs.many[..., :1] + outputs.many[..., 1:] * network.gate(outputs.whole)
    return levels, np.exp(both[..., 1].clip(*network.LOG_PRECISIONS))
