"""The report on a player, and the review of games."""

import os
from typing import Any

from elometer.notes import Wording
from elometer.play.insights.breakdowns import WAYS
from elometer.play.insights.results import Insights
from elometer.play.review.reviewing import Review, ReviewedGame
from elometer.views import insight_words
from elometer.views.pages.board_page import board_page
from elometer.views.pages.report_data import page_data
from elometer.views.pages.viewer_data import board_data


class _WithoutFolders(Wording):
    def path(self, path: str) -> str:
        return os.path.basename(path)


def report_html(found: Insights, prepare: bool = False) -> bytes:
    """With `prepare`, the advice is for the player's opponent."""
    return board_page("report.html", page_data(found), prepare=prepare, ways=WAYS, **_shared(found))


def review_html(found: Review) -> bytes:
    games = [_reviewed(number, game) for number, game in enumerate(found.games, 1)]
    return board_page("review.html", {"games": games}, **_shared(found))


def _shared(found: Insights | Review) -> dict[str, Any]:
    """No folder is named, as the pages are for sharing."""
    say = _WithoutFolders()
    messages = {"Left out": [say(entry.message) for entry in found.skipped], "Warnings": list(map(say, found.warnings))}
    return {"found": found, "words": insight_words, "messages": messages}


def _reviewed(number: int, reviewed: ReviewedGame) -> dict[str, object]:
    game, opening = reviewed.game, reviewed.opening
    seats = [(game.white or "White", game.white_elo), (game.black or "Black", game.black_elo)]
    near, far = seats if reviewed.white else seats[::-1]
    return {
        **board_data(game, reviewed.board, reviewed.moves, reviewed.scores),
        **dict(zip(("player", "rating", "opponent", "opponentRating"), (*near, *far), strict=True)),
        "number": number,
        "colour": "white" if reviewed.white else "black",
        "outcome": game.result,
        "opening": opening["name"] if opening else "",
    }
