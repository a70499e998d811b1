"""The rating's path, and what the latest games amount to."""

import math
from collections.abc import Sequence
from statistics import fmean, pstdev

import numpy as np

from elometer.play.insights import chance
from elometer.play.insights.move_strength import MoveStrength
from elometer.play.insights.results import Point, RatingPath, RecentForm, Span
from elometer.play.insights.judged_games import JudgedGame
from elometer.players.roster import key_of

RECENT, EARLIER, LEAST_EARLIER = 20, 60, 10
_RISE = 25  # points; less is what a few games' luck brings
_KIND_LEAD, _KIND_SCORE = 50, 0.6
_HEADLINES: dict[RecentForm, str] = {
    "plateau": "A plateau, with nothing beyond the usual ups and downs",
    "progress": "Real progress",
    "kind-pairings": "Kind pairings: a good score, but against weaker opponents",
    "ahead-of-rating": "Better play that the rating has not caught up with",
    "slump": "A dip below the earlier level",
    "unknown": f"It takes {RECENT} rated games in one pool to tell",
}


def ladder(games: Sequence[JudgedGame]) -> list[JudgedGame]:
    """The rated games of the account and pool that have most."""
    ladders: dict[object, list[JudgedGame]] = {}
    for own in games:
        if None not in (own.lead, own.score, own.change) and not own.game.chess960:
            ladders.setdefault((key_of(own.name or ""), own.pool), []).append(own)
    return max(ladders.values(), key=len, default=[])


def history(games: Sequence[JudgedGame], strength: MoveStrength) -> RatingPath:
    rated = ladder(games)
    if not rated:
        return RatingPath(
            None, None, (), None, False, "unknown", _HEADLINES["unknown"], "None of these games is rated."
        )
    facts = [(own.rating, own.opponent_rating, own.score, own.change) for own in rated]
    ratings, opponents, scores, changes = np.array(facts, np.float64).T

    def performance(end: int) -> int | None:
        window = slice(max(0, end - RECENT), end)
        mean = float(opponents[window].mean())
        solved = round(mean + chance.surplus(mean - opponents[window], scores[window].mean()))
        return solved if end >= RECENT / 2 else None

    after = ratings + changes
    for i in range(1, len(rated)):
        if rated[i].game.venue == "board" and ratings[i] == ratings[i - 1]:  # the list stands still through an event
            after[i] = after[i - 1] + changes[i]
    points = tuple(Point(own.number, own.game.date, round(after[i]), performance(i + 1)) for i, own in enumerate(rated))
    verdict, evidence = _recent(rated, points[-1].rating, strength)
    volatility, assumed = round(pstdev(changes.tolist()), 1), 2 * sum(own.assumed for own in rated) > len(rated)
    return RatingPath(rated[0].pool, rated[0].name, points, volatility, assumed, verdict, _HEADLINES[verdict], evidence)


def _recent(rated: Sequence[JudgedGame], now: int, strength: MoveStrength) -> tuple[RecentForm, str]:
    """Results are set against the rating at the start, and the moves against those of the games before."""
    if len(rated) < RECENT:
        return "unknown", f"There {'is' if len(rated) == 1 else 'are'} {len(rated)}."
    recent, earlier = rated[-RECENT:], rated[-RECENT - EARLIER : -RECENT]
    start = round(recent[0].rating or 0)
    opponents, scores = np.array([(own.opponent_rating, own.score) for own in recent], np.float64).T
    results = chance.surplus_span(start - opponents, scores)
    assert results is not None
    moves, rise = None, float(now - start)
    if len(earlier) >= LEAST_EARLIER:
        rise = max(rise, now - fmean(own.rating or 0 for own in earlier))  # it may have caught up already
        moves = strength.change((own.number for own in earlier), (own.number for own in recent))
    lead = fmean(own.lead or 0 for own in recent)
    evidence = (
        f"Over the last {RECENT} games the rating went from {start} to {now}, with a score of {scores.mean():.0%} "
        f"against opponents rated {abs(lead):.0f} {'lower' if lead > 0 else 'higher'} on average: a performance of "
        f"{start + results.value:.0f} ({start + results.low:.0f} to {start + results.high:.0f})."
    )
    if moves:
        evidence += (
            f" The moves read {moves.value:+.0f} points ({moves.low:+.0f} to {moves.high:+.0f}) "
            f"against the {len(earlier)} games before."
        )
    return recent_form(results, moves, rise, lead, float(scores.mean())), evidence


def recent_form(results: Span, moves: Span | None, rise: float, lead: float, score: float) -> RecentForm:
    """A change counts if results or moves show it clearly, and the other does not point the opposite way."""
    signs = [results, *([moves] if moves else [])]
    better_moves = moves is not None and moves.low > 0 and results.high > 0
    if better_moves or (results.low > 0 and all(sign.value >= 0 for sign in signs)):
        return "progress" if rise >= _RISE else "ahead-of-rating"
    if all(sign.value <= 0 for sign in signs) and any(sign.high < 0 for sign in signs):
        return "slump"
    return "kind-pairings" if lead >= _KIND_LEAD and score >= _KIND_SCORE else "plateau"


def swing_errors(changes: Sequence[float], limit: float) -> float:
    """How many standard errors the volatility lies above a limit. A few wild games make it unsure, not high."""
    squares = (np.array(changes) - fmean(changes)) ** 2
    return float((squares.mean() - limit**2) / (squares.std() / math.sqrt(len(squares)) + 1))
