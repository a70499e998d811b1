"""Classic Elo: the logistic curve, and a rating that moves after every game."""

import math
from collections.abc import Callable, Sequence

from elometer.notes import Note
from elometer.options.values import Number
from elometer.ratings.rounding import half_up
from elometer.ratings.systems.changes import Change, Result, Step
from elometer.scales.scale import expected_score

NEW_PLAYER_GAMES = 20
STARTING_GUESSES = {"beginner": 800, "intermediate": 1500, "advanced": 2000}


def usual_k(rating: Number, games_played: int | None) -> int:
    if games_played is not None and games_played < NEW_PLAYER_GAMES:
        return 40
    return 30 if rating < 1800 else 20 if rating <= 2200 else 10


def choose_k(rating: Number, games_played: int | None) -> tuple[int, Note]:
    """A customary K, and the reason for it."""
    k = usual_k(rating, games_played)
    reasons = {40: "ratings.first-games", 30: "ratings.under-1800", 20: "ratings.up-to-2200", 10: "ratings.above-2200"}
    return k, Note(reasons[k], games=NEW_PLAYER_GAMES)


def play(rating: Number, results: Sequence[Result], k: Number | None, games_played: int | None = None) -> Change:
    """Without `k`, it is chosen before each game, and the first is the one given back."""
    steps, now = [], float(rating)
    for played, result in enumerate(results, NEW_PLAYER_GAMES if games_played is None else games_played):
        expected = expected_score(now, result.opponent)
        change = float(k or usual_k(now, played)) * (float(result.score) - expected)
        now += change
        steps.append(Step(result.opponent, result.score, expected, change, now))
    score, expected = sum(result.score for result in results), math.fsum(step.expected for step in steps)
    first = k or usual_k(rating, games_played)
    return Change("elo", rating, first, score, expected, now - float(rating), half_up(now), tuple(steps))


def solve(rising: Callable[[float], float], target: float, low: float, high: float, halvings: int = 60) -> float:
    """The least point at which a function that never falls reaches the target."""
    for _ in range(halvings):
        middle = (low + high) / 2
        low, high = (low, middle) if rising(middle) >= target else (middle, high)
    return high
