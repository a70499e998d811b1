"""Sets the move played against the other legal moves, as players of different levels would choose them.

`reference.judge` is the same, written for one position at a time.
"""

from typing import Any, NamedTuple

import numpy as np

from elometer.native.functions import aligned, compiled, kernel
from elometer.native.lanes import SINGLE, Lanes, Memory, exp, larger, loop, smaller, totals
from elometer.strength.model.candidates import MOST_LEGAL, PIECE_SQUARES, TOKENS, Candidates
from elometer.strength.model.layers import Layer, Singles, Weights, add_layer, looked_up, require
from elometer.strength.model.traits import MOVE, MOVE_SIZES, MOVE_WIDTH, POSITION, POSITION_SIZES

LEVELS = np.array([-2.2, -0.8, 0.6, 2.2], np.float32)
POWERS = np.column_stack([np.ones_like(LEVELS), LEVELS / 2, LEVELS**2 / 8])
# What an ordinary player would have done here, for the network to compare the move with.
_COMPARED = ("exchange", "loses_exchange", "wins_exchange", "leaves_hanging", "check", "new_threat", "shortfall")
COMPARED = np.array([MOVE[name] for name in (*_COMPARED, "keeps_most", "recaptures", "attacked")])
BOARD, WIDE, NARROW = 128, 64, 32
ENTROPY = 2 * len(LEVELS) - 1  # the column of the lowest level's
WIDTH = ENTROPY + len(LEVELS) + 3 + len(COMPARED) + NARROW
_LEVELS, _MOST_LOGIT = len(LEVELS), 40
# A position's sums over its moves are five for each level, and then the ordinary move's traits and `NARROW` layer.
_TRAITS_AT = 5 * _LEVELS
_NARROW_AT = _TRAITS_AT + MOVE_WIDTH


def facts_of(moves: Candidates, pace: float | Singles) -> Singles:
    facts = moves.position / POSITION_SIZES
    facts[:, POSITION["allows_mate"]] = pace / 2  # that fact would give the played move away, so the pace has its place
    return np.asarray(facts, np.float32)


class MoveLayers(NamedTuple):
    origins: Singles
    targets: Singles
    keys: Singles
    wide: Layer
    narrow: Layer
    logits: Singles  # a row for each of `LEVELS`


class Policy(NamedTuple):
    tokens: Singles
    facts: Layer
    board: Layer
    context: Layer
    moves: MoveLayers

    @classmethod
    def of(cls, weights: Weights) -> "Policy":
        require(weights, tokens=(TOKENS, BOARD), facts=(BOARD, len(POSITION)), board=(BOARD, BOARD))
        require(weights, context=(WIDE + NARROW, BOARD), wide=(WIDE, len(MOVE)), narrow=(NARROW, WIDE), out=(3, NARROW))
        require(weights, origin=(PIECE_SQUARES, WIDE), target=(PIECE_SQUARES, WIDE), key=(PIECE_SQUARES, NARROW))
        ready = {name: aligned(array.shape, np.float32, array) for name, array in weights.items()}
        ready |= {"wide.weight": ready["wide.weight"] / MOVE_SIZES}
        tokens, origins, targets, keys = (ready[f"{name}.weight"] for name in ("tokens", "origin", "target", "key"))
        facts, board, context, narrow = (Layer.of(ready, name, 64) for name in ("facts", "board", "context", "narrow"))
        moves = MoveLayers(
            origins,
            targets,
            keys,
            Layer.of(ready, "wide", 128),
            narrow,
            aligned((_LEVELS, NARROW), np.float32, POWERS @ ready["out.weight"]),
        )
        return cls(tokens, facts, board, context, moves)

    def judge(self, moves: Candidates, pace: float) -> Singles:
        """A row of `WIDTH` for each position. It starts with a third of the played move's log-chance at each level."""
        board = self.facts(facts_of(moves, pace), looked_up(self.tokens, moves.tokens), relu=True)
        board += self.board(board, relu=True)
        sums = np.empty((len(board), _NARROW_AT + NARROW), np.float32)
        rows = _Rows(*(aligned((MOST_LEGAL, width), np.float32) for width in (MOVE_WIDTH, WIDE, NARROW, 2 * _LEVELS)))
        _weigh(self.moves, moves, self.context(board), rows, self.moves.narrow.room(), sums)

        # From here on there is a row for each level, and a column for each position.
        total, logits, leaning, most, played = sums[:, :_TRAITS_AT].T.reshape(-1, _LEVELS, len(sums)).copy()
        log_total = np.log(total)
        played, leaning = np.maximum(played - log_total, -14), leaning / total
        columns = [
            played / 3,
            (played[1:] - played[:-1]).clip(-2, 2) * 3,
            (log_total - logits / total) / 2,
            np.sqrt(abs(leaning[-1:] - leaning[0])),
            (most / total)[:: _LEVELS - 1],
        ]
        ordinary, unusual = sums[:, _TRAITS_AT + COMPARED] / MOVE_SIZES[COMPARED], np.tanh(sums[:, _NARROW_AT:] / 4) * 2
        return np.concatenate([np.concatenate(columns).T, ordinary, unusual], axis=1)


class _Rows(NamedTuple):
    """One for each move of a position, so that they stay in the processor's nearest cache."""

    traits: Any
    wide: Any
    narrow: Any
    logits: Any


@compiled
def _weigh(layers: MoveLayers, moves: Candidates, context: Singles, rows: _Rows, room: Any, sums: Singles) -> None:
    for i in range(len(context)):
        first, size = moves.offsets[i], moves.offsets[i + 1] - moves.offsets[i]
        _start(layers, moves, first, size, context, i, rows)
        add_layer(layers.wide, rows.traits, size, rows.wide, 0.0, room)
        add_layer(layers.narrow, rows.wide, size, rows.narrow, 0.0, room)
        _sum_up(layers.logits, rows, size, moves.played[i] - first, sums, i)


@kernel
def _start(layers: Any, moves: Any, first: Lanes, size: Lanes, context: Memory, i: Lanes, rows: _Rows) -> None:
    """What each layer gets from the position and from the move's squares."""

    def one(j: Lanes) -> None:
        origin, target = (moves.squares.load((first + j, end)) for end in (0, 1))
        squares = layers.origins.load((origin, 0), WIDE) + layers.targets.load((target, 0), WIDE)
        rows.traits.store((j, 0), moves.traits.load((first + j, 0), MOVE_WIDTH).to(SINGLE))
        rows.wide.store((j, 0), context.load((i, 0), WIDE) + squares)
        rows.narrow.store((j, 0), context.load((i, WIDE), NARROW) * layers.keys.load((target, 0), NARROW))

    loop(0, size, 1, one)


@kernel
def _sum_up(weights: Memory, rows: _Rows, size: Lanes, played: Lanes, sums: Memory, i: Lanes) -> None:
    def read_logits(j: Lanes) -> None:
        logits = totals(
            [rows.narrow.load((j, 0), NARROW) * weights.load((level, 0), NARROW) for level in range(_LEVELS)]
        )
        rows.logits.store((j, 0), larger(smaller(logits, _MOST_LOGIT), -_MOST_LOGIT))

    def logits_of(j: Lanes) -> Any:
        return rows.logits.load((j, 0), _LEVELS)

    def add_odds(j: Lanes, total: Lanes, weighed: Lanes, leaning: Lanes, most: Lanes) -> list[Lanes]:
        odds = exp(logits := logits_of(j))
        rows.logits.store((j, _LEVELS), odds)
        liking = logits[_LEVELS - 1] - logits[0]
        return [total + odds, weighed + odds * logits, leaning + odds * liking, larger(most, odds)]

    def add_ordinary(j: Lanes, *means: Lanes) -> list[Lanes]:
        chances = rows.logits.load((j, _LEVELS), _LEVELS) * share
        chance = chances[1] + chances[2]
        return [mean + chance * array.load((j, at), 8) for mean, (array, at) in zip(means, eights, strict=True)]

    eights = [
        (array, at) for array, width in ((rows.traits, MOVE_WIDTH), (rows.narrow, NARROW)) for at in range(0, width, 8)
    ]
    loop(0, size, 1, read_logits)
    by_level = loop(0, size, 1, add_odds, *[i.constant(0, SINGLE, _LEVELS)] * 4)
    share = i.constant(0.5, SINGLE) / by_level[0]
    means = loop(0, size, 1, add_ordinary, *[i.constant(0, SINGLE, 8)] * len(eights))
    for place, each in enumerate([*by_level, logits_of(played)]):
        sums.store((i, place * _LEVELS), each)
    for place, (mean, (array, at)) in enumerate(zip(means, eights, strict=True)):
        sums.store((i, _TRAITS_AT + 8 * place), array.load((played, at), 8) - mean if array is rows.narrow else mean)
