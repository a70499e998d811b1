"""What the report's scripts are given: each game for the board, and the figures for the charts."""

from elometer.play.insights.judged_games import JudgedGame
from elometer.play.insights.results import Insights
from elometer.scales.level_names import bands
from elometer.views import insight_words
from elometer.views.pages.viewer_data import board_data
from elometer.views.tables.insight_sheets import retry_pgn


def page_data(found: Insights) -> dict[str, object]:
    estimate = found.estimate
    alone = {(game.file, game.index): game.rating for game in estimate.per_game}
    return {
        "estimate": {name: getattr(estimate, name) for name in ("rating", "low", "high")},
        "levels": [
            {"name": band.name.capitalize(), "from": band.low, "to": band.high} for band in bands(estimate.scale)
        ],
        "path": [(point.game, point.rating, point.performance) for point in found.rating_path.points],
        "secondOpinion": found.second_opinion,
        "games": [
            {**_game(judged, found.player), "alone": alone.get((judged.game.file, judged.game.index))}
            for judged in found.games
        ],
        "retry": retry_pgn(found),
    }


def _game(judged: JudgedGame, player: str) -> dict[str, object]:
    scores = [
        score if judged.white else score.turned() for score in (judged.analysis.scores if judged.analysis else ())
    ]
    return {
        **board_data(judged.game, judged.board, judged.review or (), scores),
        **{name: getattr(judged, name) for name in ("number", "colour", "opponent", "rating", "score")},
        "player": player,
        "opponentRating": judged.opponent_rating,
        "outcome": insight_words.outcome(judged),
        "timeControl": judged.time_control if judged.game.time_control else None,
        "opening": judged.opening.line or judged.opening.family,
        "accuracy": judged.accuracy and round(judged.accuracy),
    }
