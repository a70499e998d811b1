"""What the report's scripts are given: each game for the board, the openings, and the figures for the charts."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import cache
from itertools import groupby

import chess

from elometer.engine.accuracy import Score
from elometer.engine.losses import DECIDED_CP, OPENING_MOVES
from elometer.games.keys import game_key
from elometer.play.insights.judged_games import JudgedGame
from elometer.play.insights.results import Insights, OpeningError, OpeningPosition
from elometer.play.review.explaining import in_words
from elometer.scales.level_names import bands
from elometer.views import insight_words
from elometer.views.pages.viewer_data import board_data
from elometer.views.tables.insight_sheets import retry_pgn


def page_data(found: Insights) -> dict[str, object]:
    estimate = found.estimate
    alone = {(game.file, game.index): game.rating for game in estimate.per_game}
    return {
        "estimate": {name: getattr(estimate, name) for name in ("rating", "low", "high", "periods")},
        "levels": [
            {"name": band.name.capitalize(), "from": band.low, "to": band.high} for band in bands(estimate.scale)
        ],
        "path": [(point.game, point.rating, point.performance) for point in found.rating_path.points],
        "secondOpinion": found.second_opinion,
        "openings": _trees(found),
        "games": [
            {**_game(judged, found.player), "alone": alone.get((judged.game.file, judged.game.index))}
            for judged in found.games
        ],
        "retry": retry_pgn(found),
    }


def openings_data(found: Insights) -> dict[str, object]:
    """For a page without the games' moves."""
    return {"openings": _trees(found), "games": list(map(_heading, found.games))}


def _heading(judged: JudgedGame) -> dict[str, object]:
    return {
        **{name: getattr(judged, name) for name in ("number", "colour", "rating", "score")},
        "opponent": judged.opponent or "Unnamed",
        "key": game_key(judged.game),
        "date": judged.game.date,
        "opponentRating": judged.opponent_rating,
        "outcome": insight_words.outcome(judged),
    }


def _game(judged: JudgedGame, player: str) -> dict[str, object]:
    scores = [
        score if judged.white else score.turned() for score in (judged.analysis.scores if judged.analysis else ())
    ]
    return {
        **_heading(judged),
        **board_data(judged.game, judged.board, judged.review or (), scores),
        "player": player,
        "timeControl": judged.time_control if judged.game.time_control else None,
        "opening": judged.opening.line or judged.opening.family,
        "accuracy": judged.accuracy and round(judged.accuracy),
        "uncounted": _uncounted(judged, scores),
    }


def _uncounted(judged: JudgedGame, scores: Sequence[Score]) -> list[tuple[int, int]]:
    """The spans of plies whose moves are no part of the centipawn loss."""
    side, spans = judged.game.side(judged.white), []
    for is_out, run in groupby(
        range(len(scores) - 1), lambda at: side.move_number(at) <= OPENING_MOVES or abs(scores[at].cp) > DECIDED_CP
    ):
        plies = list(run)
        spans += [(plies[0], plies[-1] + 1)] * is_out
    return spans


def _trees(found: Insights) -> dict[str, list[dict[str, object]]]:
    errors = {
        (error.colour, found.games[error.game - 1].game.board(error.ply - 1).epd(), error.played): error
        for error in found.opening_errors
    }

    @cache
    def board_after(words: tuple[str, ...]) -> chess.Board:
        if not words:
            return chess.Board()
        board = board_after(words[:-1]).copy(stack=False)
        board.push_san(words[-1].rpartition(".")[2])
        return board

    return {
        colour: [_position(each, board_after(tuple(each.line.split())), colour, errors) for each in tree]
        for colour, tree in found.openings.items()
        if tree
    }


def _position(
    position: OpeningPosition, board: chess.Board, colour: str, errors: dict[tuple[str, str, str], OpeningError]
) -> dict[str, object]:
    """`standing` is the player's in words, since a number here would have to be White's, as on the graph."""
    epd, branches = board.epd(), []
    for branch in position.next:
        error = errors.get((colour, epd, branch.move))
        told = error and {"label": error.label, "text": error.text, "best": board.parse_san(error.best).uci()}
        branches.append({**asdict(branch), "uci": board.parse_san(branch.move).uci(), "error": told})
    return {
        "fen": epd.split()[0],
        "numbers": position.numbers,
        "expected": position.expected,
        "standing": None if position.evaluation is None else in_words(Score(position.evaluation)),
        "next": branches,
    }
