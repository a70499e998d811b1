"""The two searches that tell what a move lost."""

import re
from dataclasses import dataclass
from typing import Literal

from elometer.engine.uci import Engine, Search
from elometer.games.model import Side

# Stored searches are kept under this. Raise it with any change, here, in `labels` or in `searches`,
# that could move a score.
METHOD_VERSION = 1
DEFAULT_DEPTH = 6
STEADY_DEPTH = 7  # below this, Stockfish 15.1 alone cuts its lines so short that a loss is mostly noise
MAX_DEPTH = 40
OPENING_MOVES = 4
DECIDED_CP = 800
SCORE_CAP = 1000  # a mate counts as this much, and so does any larger advantage
LOSS_CAP = 200  # the most that one move adds to an average: past it, the size of a blunder is luck


@dataclass(frozen=True, slots=True)
class MoveLoss:
    """One move. `ply` counts from 1; scores are centipawns for the mover, and None where nothing was searched.

    Only a move that is searched for its label has a `depth`, and the best play after it and after the best move.
    """

    ply: int
    played: str
    best: str | None = None
    best_cp: int | None = None
    played_cp: int | None = None
    loss: int | None = None
    excluded: Literal["opening", "decided"] | None = None
    best_mate: int | None = None
    played_mate: int | None = None
    depth: int = 0
    line: str = ""
    best_line: str = ""

    @property
    def counted(self) -> int | None:
        """What the move adds to the average loss, or None if it is excluded."""
        return None if self.excluded or self.loss is None else min(self.loss, LOSS_CAP)


def version_of(engine: str) -> float | None:
    """15.1 for `Stockfish 15.1`; None for development builds and for other engines."""
    match = re.match(r"Stockfish(?:\.js)? (\d\d?(?:\.\d)?)\b", engine)
    return float(match[1]) if match else None


def default_depth(engine: str) -> int:
    """The same in every command and method, so that a set of games has one ACPL."""
    return STEADY_DEPTH if version_of(engine) == 15.1 else DEFAULT_DEPTH


def analyse_side(engine: Engine, side: Side, depth: int, search_decided: bool = False) -> list[MoveLoss]:
    """Each of the side's moves, from a cleared engine: the result depends on nothing but the arguments.

    With `search_decided`, moves in decided positions get their second search too. These come last, so that
    they leave the other scores as they are.
    """
    engine.new_game(side.chess960)
    losses: dict[int, MoveLoss] = {}
    put_off: dict[int, Search] = {}
    for ply in side.plies:
        played = side.moves[ply]
        if side.move_number(ply) <= OPENING_MOVES:
            losses[ply] = MoveLoss(ply + 1, played, excluded="opening")
            continue
        best = engine.search(position_at(side, ply), depth)
        if abs(capped(best)) > DECIDED_CP and played != best.move:
            put_off[ply] = best
            losses[ply] = MoveLoss(ply + 1, played, best.move, capped(best), excluded="decided", best_mate=best.mate)
        else:
            losses[ply] = judge_move(engine, side, ply, depth, best)
    if search_decided:
        losses |= {ply: judge_move(engine, side, ply, depth, best) for ply, best in put_off.items()}
    return list(losses.values())


def judge_move(engine: Engine, side: Side, ply: int, depth: int, best: Search | None = None) -> MoveLoss:
    """Both searches of `side.moves[ply]`, of which the free one may have been made already."""
    return loss_of(ply, *both_searches(engine, side, ply, depth, best))


def both_searches(
    engine: Engine, side: Side, ply: int, depth: int, best: Search | None = None
) -> tuple[Search, Search]:
    played, position = side.moves[ply], position_at(side, ply)
    best = best or engine.search(position, depth)
    return best, best if played == best.move else engine.search(position, depth, only=played)


def loss_of(ply: int, best: Search, actual: Search) -> MoveLoss:
    best_cp, played_cp = capped(best), capped(actual)
    excluded: Literal["decided"] | None = "decided" if abs(best_cp) > DECIDED_CP else None
    loss = max(0, best_cp - played_cp)
    return MoveLoss(ply + 1, actual.move, best.move, best_cp, played_cp, loss, excluded, best.mate, actual.mate)


def position_at(side: Side, ply: int) -> str:
    start = f"fen {side.fen}" if side.fen else "startpos"
    return f"{start} moves {' '.join(side.moves[:ply])}" if ply else start


def capped(search: Search) -> int:
    if search.cp is not None:
        return max(-SCORE_CAP, min(SCORE_CAP, search.cp))
    return SCORE_CAP if (search.mate or 0) > 0 else -SCORE_CAP
