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


def choose_k(rating: Number, games_played: int | None) -> tuple[int, Note]:
    """A customary K, and the reason for it."""
    if games_played is not None and games_played < NEW_PLAYER_GAMES:
        return 40, Note("ratings.first-games", games=NEW_PLAYER_GAMES)
    if rating < 1800:
        return 30, Note("ratings.under-1800")
    return (20, Note("ratings.up-to-2200")) if rating <= 2200 else (10, Note("ratings.above-2200"))


def play(rating: Number, results: Sequence[Result], k: Number, new_games: int | None = None) -> Change:
    """After `new_games` the player is no longer new, and K is chosen again."""
    steps, now, factor = [], float(rating), float(k)
    for played, result in enumerate(results):
        factor = choose_k(now, None)[0] if played == new_games else factor
        expected = expected_score(now, result.opponent)
        change = factor * (float(result.score) - expected)
        now += change
        steps.append(Step(result.opponent, result.score, expected, change, now))
    score, expected = sum(result.score for result in results), math.fsum(step.expected for step in steps)
    return Change("elo", rating, k, score, expected, now - float(rating), half_up(now), tuple(steps))


def solve(rising: Callable[[float], float], target: float, low: float, high: float, halvings: int = 60) -> float:
    """The least point at which a function that never falls reaches the target."""
    for _ in range(halvings):
        middle = (low + high) / 2
        low, high = (low, middle) if rising(middle) >= target else (middle, high)
    return high
