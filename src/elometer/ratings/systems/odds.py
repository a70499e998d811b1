"""The chances of a win, a draw and a loss, and of the totals that several games can reach."""

from collections.abc import Iterable

from elometer.options.values import Number
from elometer.ratings.systems import fide_tables
from elometer.scales.scale import expected_score

# The share of draws between players within 100 points, rounded from 14,800 FIDE-rated games of the corpus. Below
# 1600 there are next to none of those, and the first figure is a guess.
DRAW_RATINGS = (800, 1600, 1800, 2000, 2200, 2400, 2600, 2800)
DRAW_RATES = (0.08, 0.18, 0.25, 0.29, 0.34, 0.41, 0.52, 0.63)


def true_expectation(strength: Number, opponent: Number, system: str) -> float:
    """What the system itself holds to be true, before any cap."""
    if system == "fide":
        return float(fide_tables.expected_score(round(strength - opponent)))
    return expected_score(strength, opponent)


def even_draw_rate(level: Number) -> float:
    i = sum(level >= rating for rating in DRAW_RATINGS[1:-1])
    along = min(1.0, max(0.0, float(level - DRAW_RATINGS[i]) / (DRAW_RATINGS[i + 1] - DRAW_RATINGS[i])))
    return DRAW_RATES[i] + along * (DRAW_RATES[i + 1] - DRAW_RATES[i])


def chances(strength: Number, opponent: Number, system: str) -> tuple[float, float, float]:
    """Of a loss, a draw and a win."""
    expected = true_expectation(strength, opponent, system)
    # Draws thin out as the players grow unequal, and never change the expected score.
    draw = even_draw_rate((strength + opponent) / 2) * 4 * expected * (1 - expected)
    draw = min(draw, 1.8 * min(expected, 1 - expected))
    return 1 - expected - draw / 2, draw, expected - draw / 2


def totals(games: Iterable[tuple[float, float, float]]) -> list[float]:
    """The exact chance of each total, in half points."""
    found = [1.0]
    for loss, draw, win in games:
        found = [
            loss * a + draw * b + win * c
            for a, b, c in zip([*found, 0, 0], [0, *found, 0], [0, 0, *found], strict=True)
        ]
    return found
