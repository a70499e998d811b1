"""Glickman's two systems, and Lichess's version of the second."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from elometer.ratings.rounding import half_up
from elometer.ratings.systems.changes import Change, Result, running

USUAL_DEVIATION = 60.0  # of an active player, where none is given
UNIT = 173.7178
LICHESS_TAU = 0.75
LICHESS_WHITE_EDGE = 11.782457
_LICHESS_GAINS = {"blitz": 1.005, "rapid": 1.015, "bullet": 1.015, "classical": 1.015}
_LICHESS_PERIODS_A_DAY = 0.21436
_VARIANCE_A_DAY = 40.0  # Glickman's example for Glicko-1: a deviation of 50 is back at 350 after 100 months

Period = tuple[float, Sequence[Result]]  # the idle days before it, and its games


@dataclass(frozen=True)
class State:
    rating: float
    deviation: float
    sigma: float = 0.06


def update(
    state: State, results: Sequence[Result], tau: float | None, grow: bool = True, edge: float = 0.0
) -> tuple[State, list[tuple[Result, float, float]]]:
    """One period: the new state, and each game's expected score and change. Without `tau` it is Glicko-1."""
    unit = 400 / math.log(10) if tau is None else UNIT
    terms = []
    for result in results:
        deviation = USUAL_DEVIATION if result.deviation is None else result.deviation
        weight = 1 / math.sqrt(1 + 3 * (deviation / unit / math.pi) ** 2)
        lead = state.rating - float(result.opponent) + (0 if result.white is None else edge if result.white else -edge)
        terms.append((result, weight, 1 / (1 + math.exp(-weight * lead / unit))))
    information = math.fsum(weight**2 * chance * (1 - chance) for _, weight, chance in terms)
    surprise = math.fsum(weight * (float(result.score) - chance) for result, weight, chance in terms)
    variance, sigma = (state.deviation / unit) ** 2, state.sigma
    if tau is not None:
        sigma = _new_sigma(sigma, variance, 1 / information, surprise / information, tau)
        variance += sigma**2 * grow
    variance = 1 / (1 / variance + information)
    games = [(r, chance, unit * variance * weight * (float(r.score) - chance)) for r, weight, chance in terms]
    return State(state.rating + unit * variance * surprise, unit * math.sqrt(variance), sigma), games


def _new_sigma(sigma: float, variance: float, v: float, delta: float, tau: float) -> float:
    """The Illinois method, as Glickman gives it."""
    start, excess = math.log(sigma**2), delta**2 - variance - v

    def f(x: float) -> float:
        return math.exp(x) * (excess - math.exp(x)) / (2 * (variance + v + math.exp(x)) ** 2) - (x - start) / tau**2

    a, b = start, math.log(excess) if excess > 0 else start - tau
    while excess <= 0 and f(b) < 0:
        b -= tau
    fa, fb = f(a), f(b)
    while abs(b - a) > 1e-6:
        c = a + (a - b) * fa / (fb - fa)
        a, fa = (b, fb) if f(c) * fb <= 0 else (a, fa / 2)
        b, fb = c, f(c)
    return math.exp(a / 2)


def periods(state: State, history: Sequence[Period], tau: float | None) -> Change:
    """Glicko-2's deviation grows with each period, and Glicko-1's with the time between them."""
    now, games = state, []
    for days, results in history:
        now, rated = update(_idle(now, days * _VARIANCE_A_DAY, 350) if tau is None else now, results, tau)
        games += rated
    return _change("glicko" if tau is None else "glicko2", state, now, games, half_up(now.rating))


def lichess(state: State, history: Sequence[Period], speed: str | None = None) -> Change:
    """Every game is a separate period, and the rating shown is cut, not rounded."""
    now, games = state, []
    for days, results in history:
        now = _idle(now, _LICHESS_PERIODS_A_DAY * days * (now.sigma * UNIT) ** 2, 500)
        for result in results:
            new, ((_, expected, change),) = update(now, [result], LICHESS_TAU, grow=False, edge=LICHESS_WHITE_EDGE)
            change *= _LICHESS_GAINS.get(speed or "", 1) if change > 0 else 1
            rating = max(400, now.rating + max(-700, min(700, change)))
            games.append((result, expected, rating - now.rating))
            now = State(rating, max(45, min(500, new.deviation)), min(0.1, new.sigma))
    return _change("lichess", state, now, games, math.floor(now.rating))


def _idle(state: State, variance: float, most: float) -> State:
    return replace(state, deviation=max(state.deviation, min(most, math.sqrt(state.deviation**2 + variance))))


def _change(system: str, old: State, new: State, games: list[tuple[Result, float, float]], shown: int) -> Change:
    score, expected = sum(result.score for result, _, _ in games), math.fsum(chance for _, chance, _ in games)
    steps, sigma = running(old.rating, games), None if system == "glicko" else new.sigma
    change = new.rating - old.rating
    return Change(system, old.rating, None, score, expected, change, shown, steps, deviation=new.deviation, sigma=sigma)
