"""What the ensemble says of held-out sides, shown whole and as users' files show them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from elometer.scales.scale import POOLS
from elometer.strength import levels
from elometer.strength.engines import Factors
from elometer.strength.evidence import PHASES, SETTINGS, Evidence, ModelOutput, gather
from elometer.strength.model import scores
from elometer.strength.model.inference import channels
from elometer.strength.model.inputs import ENGINE_WIDTH, Moves, engine_inputs
from elometer.strength.model.network import Outputs
from elometer.strength.model.reference import linear
from elometer.strength.model.tallies import tally
from training import network, store
from training.dataset import FIDE, Dataset
from training.features import Features, MaskedSides, beginners_on_board
from training.searches import Searches
from training.store import Array, Arrays

CUT_MOVES = 20
_AT_ONCE = 10_000


@dataclass(frozen=True)
class Sample:
    """A row for each side, and a column for each channel."""

    data: Dataset
    shown: MaskedSides
    levels: Array
    precisions: Array
    moves: Array
    pace: Array

    def among(self, rows: Array) -> "Sample":
        kept = np.isin(self.shown.rows, rows)
        return Sample(
            self.data, self.shown[kept], self.levels[kept], self.precisions[kept], self.moves[kept], self.pace[kept]
        )

    @cached_property
    def rating(self) -> Array:
        return np.asarray(levels.CENTRE[self.shown.pool] + levels.UNIT[self.shown.pool] * self.shown.level)

    @cached_property
    def weight(self) -> Array:
        return self.data.worth(self.shown.rows)

    @cached_property
    def bags(self) -> list[Array]:
        """The places of those of the data's bags that are here whole."""
        place = np.full(len(self.data), -1)
        place[self.shown.rows] = np.arange(len(self.shown))
        return [places for bag in self.data.bags if place[bag[0]] >= 0 and (places := place[bag]).min() >= 0]


def views(data: Dataset, probes: Array) -> dict[str, list[MaskedSides]]:
    """For each of `SETTINGS`, the ways of showing sides. The very first is every held-out side as it is."""
    some = MaskedSides.plain(data, probes)
    timed = some[(data.pool[probes] != FIDE) & ~np.isnan(data.corpus["clocks"][data.offsets[data.game[probes]]])]
    placed = [
        MaskedSides.plain(data, np.flatnonzero(data.held_out)),
        some.but(moves=CUT_MOVES),
        timed.but(clocks=False),
        beginners_on_board(data, data.held_out),
    ]
    shown = (placed, [some.but(placed=False)], [some.but(placed=False, control=False)])
    return {name: list(filter(len, some)) for name, some in zip(SETTINGS, shown, strict=True)}


def outputs(members: Sequence[tuple[network.Network, Arrays]], features: Features, shown: MaskedSides) -> Arrays:
    """As the product's `read` gives them, but from PyTorch's networks."""
    found = []
    for member, weights in members:
        whole, phases, summary = network.outputs(member, features, shown)
        found.append((whole, linear(weights, "many", summary), phases))
    return {name: np.mean(parts, axis=0) for name, *parts in zip(Outputs._fields, *found, strict=True)}


def sample_of(features: Features, shown: MaskedSides, found: Outputs, lead: float) -> Sample:
    moves = np.array([np.bincount(played.phase, minlength=len(PHASES)) for played, _, _ in sides(features, shown)])
    total = moves.sum(axis=1, keepdims=True)
    return Sample(features.data, shown, *channels(found, lead), np.hstack([total, moves, total]), 2 * found.whole[:, 3])


def sides(features: Features, shown: MaskedSides) -> Iterator[tuple[Moves, Array, Array]]:
    """Each side's moves, clock and context."""
    for at in range(0, len(shown), _AT_ONCE):
        batch = features.batch(shown[at : at + _AT_ONCE])
        for start, length, context in zip(store.starts(batch.lengths), batch.lengths, batch.context, strict=False):
            span = slice(batch.places[start], batch.places[start] + length)
            moves = Moves._make(array[span] for array in features.moves)
            yield moves._replace(choice=moves.choice.astype(np.float32)), batch.clock[start : start + length], context


def score_terms(features: Features, sample: Sample, searches: Searches) -> Array:
    """For a sample of searched sides."""
    found = np.empty((len(sample.shown), scores.WIDTH))
    for i, (row, (moves, clock, context)) in enumerate(
        zip(sample.shown.rows, sides(features, sample.shown), strict=True)
    ):
        found[i] = scores.terms(
            moves, engine_inputs(searches.of(row), len(clock), Factors()), context, sample.levels[i]
        )
    return found


def with_engine(sample: Sample, terms: Array, weights: Array) -> Sample:
    return replace(sample, levels=sample.levels + terms @ weights.T)


def evidence(features: Features, sample: Sample, searches: Searches | None) -> dict[int, Evidence]:
    """By row, for sides that are shown as they are."""
    found = {}
    for i, (row, (moves, clock, _)) in enumerate(
        zip(sample.shown.rows.tolist(), sides(features, sample.shown), strict=True)
    ):
        engine = np.zeros((len(clock), ENGINE_WIDTH), np.float32)
        if searches:
            engine = engine_inputs(searches.of(row), len(clock), Factors())
        by_channel = (tuple(array[i].tolist()) for array in (sample.levels, sample.precisions, sample.moves))
        (tallies,) = tally(moves, clock, engine, np.array([0, len(clock)]))
        output = ModelOutput._make([*by_channel, float(sample.pace[i]), *tallies])
        found[row] = gather(features.data.side(row), None, output)
    return found


def pooled(sample: Sample, values: Array, groups: Sequence[Array]) -> Array:
    """The mean of the rows of `values` in each group, weighted by precision."""
    places, firsts = np.concatenate(groups), store.starts(np.array(list(map(len, groups))))[:-1]
    weights = sample.precisions[places, :1]
    return np.asarray(np.add.reduceat(values[places] * weights, firsts) / np.add.reduceat(weights, firsts))


POOL_COLUMNS = np.eye(len(POOLS))
