"""The rating's path, and what the latest games amount to."""

import math
from collections.abc import Sequence
from statistics import fmean, pstdev

import numpy as np

from elometer.notes import Note
from elometer.play.insights import chance
from elometer.play.insights.judged_games import JudgedGame
from elometer.play.insights.move_strength import MoveStrength
from elometer.play.insights.results import Point, RatingPath, RecentForm, Span
from elometer.players.player_games import rating_lists

RECENT, EARLIER, LEAST_EARLIER = 20, 60, 10
_RISE = 25  # points; less is what a few games' luck brings
_KIND_LEAD, _KIND_SCORE = 50, 0.6


def rated_games(games: Sequence[JudgedGame]) -> list[JudgedGame]:
    """The rated games of the account and pool that have most."""
    return next(
        iter(rating_lists([game for game in games if None not in (game.lead, game.change) and not game.game.chess960])),
        [],
    )


def rating_path(games: Sequence[JudgedGame], strength: MoveStrength) -> RatingPath:
    rated = rated_games(games)
    if not rated:
        return RatingPath(None, None, (), None, False, "unknown", _headline("unknown"), Note("insights.none-rated"))
    facts = [(game.rating, game.opponent_rating, game.score, game.change) for game in rated]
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
    points = tuple(Point(g.number, g.game.date, round(after[i]), performance(i + 1)) for i, g in enumerate(rated))
    form, evidence = _recent(rated, points[-1].rating, strength)
    volatility, assumed = round(pstdev(changes.tolist()), 1), 2 * sum(game.assumed for game in rated) > len(rated)
    return RatingPath(rated[0].pool, rated[0].name, points, volatility, assumed, form, _headline(form), evidence)


def _headline(form: RecentForm) -> Note:
    return Note(f"insights.form-{form}", least=RECENT)


def _recent(rated: Sequence[JudgedGame], now: int, strength: MoveStrength) -> tuple[RecentForm, Note]:
    """Results are set against the rating at the start, and the moves against those of the games before."""
    if len(rated) < RECENT:
        return "unknown", Note("insights.one-rated" if len(rated) == 1 else "insights.few-rated", games=len(rated))
    recent, earlier = rated[-RECENT:], rated[-RECENT - EARLIER : -RECENT]
    start = round(recent[0].rating or 0)
    opponents, scores = np.array([(game.opponent_rating, game.score) for game in recent], np.float64).T
    results = chance.surplus_span(start - opponents, scores)
    assert results is not None
    moves, rise = None, float(now - start)
    if len(earlier) >= LEAST_EARLIER:
        rise = max(rise, now - fmean(game.rating or 0 for game in earlier))  # it may have caught up already
        moves = strength.change((game.number for game in earlier), (game.number for game in recent))
    lead, score = fmean(game.lead or 0 for game in recent), float(scores.mean())
    opposition = Note("insights.opponents-lower" if lead > 0 else "insights.opponents-higher", points=abs(lead))
    performance = Span(start + results.value, start + results.low, start + results.high)
    figures = {"start": start, "now": now, "score": score, "opponents": opposition, "performance": performance}
    evidence = [Note("insights.recent", None, games=RECENT, **figures)]
    if moves:
        evidence.append(Note("insights.recent-moves", change=moves, games=len(earlier)))
    return recent_form(results, moves, rise, lead, score), Note("insights.several", notes=evidence)


def recent_form(results: Span, moves: Span | None, rise: float, lead: float, score: float) -> RecentForm:
    """A change counts if results or moves show it clearly, and the other does not point the opposite way."""
    changes = [results, *([moves] if moves else [])]
    better_moves = moves is not None and moves.low > 0 and results.high > 0
    if better_moves or (results.low > 0 and all(change.value >= 0 for change in changes)):
        return "progress" if rise >= _RISE else "ahead-of-rating"
    if all(change.value <= 0 for change in changes) and any(change.high < 0 for change in changes):
        return "slump"
    return "kind-pairings" if lead >= _KIND_LEAD and score >= _KIND_SCORE else "plateau"


def swing_errors(changes: Sequence[float], limit: float) -> float:
    """How many standard errors the volatility lies above a limit. A few wild games make it unsure, not high."""
    squares = (np.array(changes) - fmean(changes)) ** 2
    return float((squares.mean() - limit**2) / (squares.std() / math.sqrt(len(squares)) + 1))
