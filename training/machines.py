"""Learns to tell an engine's play from a person's, so that it never gets a confident number."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import chess
import numpy as np

from elometer.engine.losses import DEFAULT_DEPTH, analyse_side
from elometer.engine.uci import Engine
from elometer.games.model import Side
from elometer.strength.calibration import Machine
from elometer.strength.engines import Factors
from elometer.strength.evidence import Evidence
from elometer.strength.learned.inputs import engine_inputs, inputs_of
from elometer.strength.learned.tallies import marks
from training import store
from training.calibrate import bags_among
from training.dataset import Dataset
from training.store import Array, Arrays

GAMES_A_SHARD = 25
DEPTHS = (8, 9, 10)
BOOK_PLIES, MOST_PLIES = 8, 90
STRONG_LEVEL = 1.5


def play(data: Dataset, policy: Arrays, games: int, engine: str, folder: Path, jobs: int) -> Arrays:
    """The marks of both sides of games that the engine plays against itself from people's openings, by method."""
    openings = [data.side(row) for row in np.linspace(0, len(data) - 1, games, dtype=int)]
    tasks = ((engine, policy, openings[at : at + GAMES_A_SHARD]) for at in range(0, games, GAMES_A_SHARD))
    return store.join(map(store.load, store.shards(folder / "machines", _play, tasks, jobs)))


def _play(task: tuple[str, Arrays, list[Side]]) -> Arrays:
    path, policy, openings = task
    found: dict[str, list[tuple[float, ...]]] = {"instant": [], "best": []}
    with Engine(path) as engine:
        for number, opening in enumerate(openings):
            moves, board = list(opening.moves[:BOOK_PLIES]), chess.Board()
            for move in moves:
                board.push_uci(move)
            engine.new_game(chess960=False)
            while len(moves) < MOST_PLIES and not (board.is_game_over() or board.is_repetition()):
                moves.append(engine.search("startpos moves " + " ".join(moves), DEPTHS[number % len(DEPTHS)]).move)
                board.push_uci(moves[-1])
            for white in (True, False):
                side = Side(white, tuple(moves), None, opening.time_control, opening.pool)
                inputs = inputs_of(side, policy)
                for method, losses in (("instant", None), ("best", analyse_side(engine, side, DEFAULT_DEPTH))):
                    found[method].append(marks(inputs, engine_inputs(losses, len(inputs.phase), Factors())))
    return {method: np.array(rows) for method, rows in found.items()}


def fit(data: Dataset, evidence: dict[int, Evidence], machines: Array) -> tuple[Machine, dict[str, Any]]:
    """Fisher's discriminant against strong players; and how often it would flag people, and engines."""
    rows = np.array(sorted(evidence))
    verdicts = [evidence[row].verdict for row in rows]
    people, moves = np.array([own.marks for own in verdicts]), np.array([own.moves[0] for own in verdicts])
    strong = data.level[rows] >= min(STRONG_LEVEL, np.median(data.level[rows]) + 1)
    strong |= strong.sum() < 20
    mean = np.average(people[strong], axis=0, weights=moves[strong])
    covariance = np.cov(people[strong].T, aweights=moves[strong]) + 1e-5 * np.eye(people.shape[1])
    weights = np.linalg.solve(covariance, machines.mean(axis=0) - mean)
    scores = (people - mean) @ weights
    variance = float(np.mean(scores[strong] ** 2 * moves[strong]))

    bags = [np.searchsorted(rows, bag) for bag in bags_among(data, evidence)]
    excess = [np.average(scores[b], weights=moves[b]) ** 2 - variance / moves[b].sum() for b in bags if strong[b[0]]]
    found = Machine(weights.tolist(), float(mean @ weights), variance, float(np.sqrt(max(0, np.mean(excess or [0])))))

    def flagged(groups: Sequence[Array], values: Array, counts: Array) -> float:
        return float(
            np.mean([found.is_like(values[group].tolist(), counts[group].tolist()) for group in groups] or [False])
        )

    sides, lengths = np.arange(len(machines)), np.full(len(machines), 40)
    return found, {
        "people, 1 game": flagged(list(np.arange(len(rows))[:, None]), people, moves),
        "people, 8 to 20": flagged(bags, people, moves),
        "engines, 1 game": flagged(list(sides[:, None]), machines, lengths),
        "engines, 10 games": flagged(np.array_split(sides, max(1, len(sides) // 10)), machines, lengths),
    }
