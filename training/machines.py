"""Learns to tell an engine's play from a person's, so that it never gets a confident number."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

import chess
import numpy as np

from elometer.engine.losses import analyse_side, default_depth
from elometer.engine.uci import Engine
from elometer.games.model import Side
from elometer.strength.calibration import Machine, marks_of, reads_strong
from elometer.strength.engines import Factors
from elometer.strength.evidence import Evidence, ModelOutput
from elometer.strength.model.inputs import CLOCK_WIDTH, engine_inputs
from elometer.strength.model.policy import Policy
from elometer.strength.model.positions import positions_of
from elometer.strength.model.tallies import tally
from training import store
from training.coverage import bags_among
from training.dataset import Dataset
from training.features import moves_of
from training.store import Array, Arrays

GAMES_A_SHARD = 25
DEPTHS = (8, 9, 10)
BOOK_PLIES, MOST_PLIES = 8, 90
LEAST_BAGS = 50


def play(data: Dataset, policy: Arrays, games: int, engine: str, folder: Path, jobs: int) -> Arrays:
    """The marks of both sides of games that the engine plays against itself from people's openings, by method."""
    openings = [data.side(row) for row in np.linspace(0, len(data) - 1, games, dtype=int)]
    tasks = ((engine, policy, openings[at : at + GAMES_A_SHARD]) for at in range(0, games, GAMES_A_SHARD))
    return store.join(map(store.load, store.shards(folder / "machines", _play, tasks, jobs)))


def _play(task: tuple[str, Arrays, list[Side]]) -> Arrays:
    path, policy, openings = task
    found: dict[str, list[Array]] = {"instant": [], "best": []}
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
                positions, starts = positions_of([side])
                played = moves_of(Policy.of(policy), positions)
                clock, depth = np.zeros((len(played.phase), CLOCK_WIDTH), np.float32), default_depth(engine.name)
                for method, losses in (("instant", None), ("best", analyse_side(engine, side, depth))):
                    ((_, marks),) = tally(played, clock, engine_inputs(losses, len(clock), Factors()), starts)
                    found[method].append(np.frombuffer(marks, np.float16))
    return {method: np.array(rows, np.float64) for method, rows in found.items()}


def fit(data: Dataset, evidence: dict[int, Evidence], machines: Array) -> tuple[Machine | None, dict[str, Any]]:
    """Fisher's discriminant against bags that read strong; and how often it would flag people, and engines."""
    bags = [[evidence[row].output for row in bag] for bag in bags_among(data, evidence, least=8)]
    strong = [marks_of(bag) for bag in bags if reads_strong(bag)]
    if len(strong) < LEAST_BAGS:
        return None, {}
    means = np.array([np.average(games, axis=0, weights=moves) for games, moves in strong])
    centre = means.mean(axis=0)
    spread = np.cov(means.T)
    weights = np.linalg.solve(spread + np.diag(0.1 * spread.diagonal() + 1e-6), machines.mean(axis=0) - centre)
    within = [
        ((games - mean) @ weights) ** 2 @ moves / (len(moves) - 1)
        for (games, moves), mean in zip(strong, means, strict=True)
    ]
    variance = float(np.mean(within))
    between = (means @ weights).var() - np.mean([variance / sum(moves) for _, moves in strong])
    found = Machine(weights.tolist(), float(centre @ weights), variance, float(np.sqrt(max(0, between))))

    def people(groups: Sequence[Sequence[ModelOutput]]) -> float:
        return fmean(reads_strong(group) and found.is_like(*marks_of(group)) for group in groups)

    def engines(games: int) -> float:
        groups = np.array_split(machines, max(1, len(machines) // games))
        return fmean(found.is_like(group, [MOST_PLIES // 2] * len(group)) for group in groups)

    checks = {"people, 1 game": people([[game.output] for game in evidence.values()]), "people, 8 to 20": people(bags)}
    return found, {
        **checks,
        "engines, 1 game": engines(1),
        "engines, 10 games": engines(10),
        "engines, 20": engines(20),
    }
