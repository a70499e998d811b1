"""What the report's scripts are given: each game for the board, and the figures for the charts."""

import math
from itertools import pairwise

import chess

from elometer.engine.accuracy import Score, label
from elometer.play.insights.judged_games import JudgedGame
from elometer.play.insights.mistakes import with_checked
from elometer.play.insights.results import Insights
from elometer.ratings.plans.planning import LEVELS
from elometer.scales import conversion
from elometer.scales.scale import Scale
from elometer.views import insight_words
from elometer.views.tables.insight_sheets import retry_pgn


def page_data(found: Insights) -> dict[str, object]:
    estimate = found.estimate
    alone = {(game.file, game.index): game.rating for game in estimate.per_game}
    return {
        "player": found.player,
        "estimate": {name: getattr(estimate, name) for name in ("rating", "low", "high")},
        "levels": _levels(estimate.scale),
        "path": [(point.game, point.rating, point.performance) for point in found.rating_path.points],
        "secondOpinion": found.second_opinion,
        "games": [
            {**_game(judged, found), "alone": alone.get((judged.game.file, judged.game.index))}
            for judged in found.games
        ],
        "retry": retry_pgn(found),
    }


def _levels(scale: Scale) -> list[dict[str, object]]:
    """The rule of thumb's levels are read as US Chess ratings, which span them all."""
    ends = [round(conversion.translate(end, Scale.USCF, scale), -1) for end, _, _ in LEVELS if end < math.inf]
    names = (name.capitalize().removesuffix(" level") for _, name, _ in LEVELS)
    bands = zip(names, pairwise([scale.floor, *ends, conversion.CEILING]), strict=True)
    return [{"name": name, "from": low, "to": high} for name, (low, high) in bands]


def _game(judged: JudgedGame, found: Insights) -> dict[str, object]:
    """Scores are White's. `jumps` has the men after each ply that does more than carry one man to a square.

    `judged` has, for each of the player's plies, the engine's move in UCI and SAN if it differs, the label, why
    the move is not counted, and whether the search was deep.
    """
    game, board, deep = judged.game, judged.game.board(), found.checked.get(judged.number, ())
    analysis = with_checked(judged, deep).analysis
    losses = {move.ply: move for move in analysis.moves} if analysis else {}
    start = {"fen": board.board_fen(), "firstPly": board.ply()}
    jumps, marks = {}, {}
    for ply, move in enumerate(map(chess.Move.from_uci, game.moves), 1):
        if loss := losses.get(ply):
            best = "" if loss.best == loss.played else loss.best
            san = best and board.san(chess.Move.from_uci(best))
            facts = [best, san, label(loss) or "", loss.excluded or "", int(ply in (move.ply for move in deep))]
            while facts and not facts[-1]:
                facts.pop()
            marks[ply] = facts
        is_jump = move.promotion or board.is_castling(move) or board.is_en_passant(move)
        board.push(move)
        if is_jump:
            jumps[ply] = board.board_fen()
    return {
        **start,
        **{name: getattr(judged, name) for name in ("number", "colour", "opponent", "rating", "score")},
        "opponentRating": judged.opponent_rating,
        "outcome": insight_words.outcome(judged),
        "date": game.date,
        "timeControl": judged.time_control if game.time_control else None,
        "opening": judged.opening.line or judged.opening.family,
        "accuracy": judged.analysis and judged.analysis.accuracy and round(judged.analysis.accuracy),
        "phases": (judged.board.middlegame, judged.board.endgame),
        "uci": " ".join(game.moves),
        "san": " ".join(judged.board.san),
        "clocks": game.clocks and [None if clock is None else int(clock) for clock in game.clocks],
        "scores": [
            _short(score if judged.white else score.turned()) for score in (analysis.scores if analysis else ())
        ],
        "jumps": jumps,
        "judged": marks,
    }


def _short(score: Score) -> int | str:
    return score.cp if score.mate is None else f"#{'-' * (score.cp < 0)}{abs(score.mate)}"
