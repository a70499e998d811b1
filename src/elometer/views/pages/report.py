"""The report on a player, and the review of games: as files, and as the web app shows them."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from elometer.games.keys import game_key
from elometer.games.pgn.writing import time_control_text
from elometer.notes import Wording, plural
from elometer.play.insights.breakdowns import WAYS
from elometer.play.insights.results import Insights
from elometer.play.review.reviewing import Review, ReviewedGame
from elometer.views import insight_words
from elometer.views.pages.board_page import board_body, board_page
from elometer.views.pages.report_data import openings_data, page_data
from elometer.views.pages.viewer_data import board_data


@dataclass(frozen=True)
class InApp:
    """All that the app adds to a report. `review` is an address that lacks only a game's key.

    `practice` has an address for each cause with puzzles. A `first_look` shows the strength and the games alone.
    """

    review: str
    practice: Mapping[str, str] = field(default_factory=dict)
    first_look: bool = False


class _WithoutFolders(Wording):
    def path(self, path: str) -> str:
        return os.path.basename(path)


def report_html(found: Insights, prepare: bool = False) -> bytes:
    """With `prepare`, the advice is for the player's opponent."""
    return board_page(f"{found.player}: chess report", report_body(found, None, prepare))


def report_body(found: Insights, app: InApp | None, prepare: bool = False) -> str:
    data = {**page_data(found), "review": app and app.review}
    return board_body("report.html", data, app=app, prepare=prepare, ways=WAYS, **_shared(found))


def openings_body(found: Insights, app: InApp) -> str:
    return board_body("openings.html", {**openings_data(found), "review": app.review}, prepare=False, **_shared(found))


def review_html(found: Review) -> bytes:
    games = found.games
    title = insight_words.pairing(games[0].game) if len(games) == 1 else plural(len(games), "game")
    return board_page(f"{title}: review", review_body(found))


def review_body(found: Review) -> str:
    games = [_reviewed(number, game) for number, game in enumerate(found.games, 1)]
    return board_body("review.html", {"games": games}, **_shared(found))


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
        "key": game_key(game),
        "date": game.date,
        "colour": "white" if reviewed.white else "black",
        "timeControl": time_control_text(game.time_control),
        "outcome": insight_words.result(game),
        "opening": opening["name"] if opening else "",
    }
