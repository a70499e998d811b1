"""A player's games from their own side, in order of time, with the ratings that they were played at."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from elometer.games import chronology
from elometer.games.model import Game
from elometer.games.pgn.writing import time_control_text
from elometer.games.tags import is_casual
from elometer.play.insights.board_facts import BoardFacts
from elometer.play.insights.side_analysis import SideAnalysis
from elometer.players.openings import Opening, opening_of
from elometer.ratings.systems import elo
from elometer.ratings.systems.dispatch import Rules
from elometer.scales.scale import RATINGS, Scale, expected_score

TIME_TROUBLE = 0.1  # of the clock at the start
_SCORES = {"1-0": 1.0, "1/2-1/2": 0.5, "0-1": 0.0}
_ON_TIME = re.compile(r"time forfeit|on time|out of time|time ?out", re.IGNORECASE)
_LINK = re.compile(r"https://(lichess\.org/\w{8}|www\.chess\.com/game/(live/|daily/)?\d{1,20})", re.ASCII)
_CLEAR_CP, _CLEAR_PAWNS = 200, 3
_CHESSCOM_K = 16  # about what a settled rating moves by there
_LEAP = 50
_UNBROKEN = 0.9  # in a history without gaps, nearly every rating moves the way of its game's result


@dataclass(frozen=True, slots=True)
class PlayerGame:
    """One game. The ratings are those before it, and `score` is None without a result.

    `change` is the player's, and None if the game was not rated. It is `assumed` where only Elo's formula gave it.
    """

    game: Game
    white: bool
    score: float | None
    rating: float | None
    opponent_rating: float | None
    change: float | None
    assumed: bool
    opening: Opening

    @property
    def colour(self) -> str:
        return "white" if self.white else "black"

    @property
    def name(self) -> str | None:
        return self.game.white if self.white else self.game.black

    @property
    def opponent(self) -> str | None:
        return self.game.black if self.white else self.game.white

    @property
    def link(self) -> str | None:
        """The game's own page, if it was played on one of the two sites."""
        return next(filter(_LINK.fullmatch, (self.game.tags.get(tag, "") for tag in ("link", "site"))), None)

    @property
    def lead(self) -> float | None:
        """The points by which the player was rated higher."""
        return None if self.rating is None or self.opponent_rating is None else self.rating - self.opponent_rating

    @property
    def pool(self) -> str:
        return "Unknown site" if self.game.venue == "unknown" else self.game.pool.label

    @property
    def time_control(self) -> str:
        return time_control_text(self.game.time_control) or "unknown"

    @property
    def on_time(self) -> bool:
        """Whether a flag decided the game."""
        return self.score in (0, 1) and bool(_ON_TIME.search(self.game.tags.get("termination", "")))

    @property
    def time_trouble(self) -> bool | None:
        """None without clocks."""
        game, control = self.game, self.game.time_control
        if game.clocks is None or (control and control.daily):
            return None
        own = [clock for ply in game.side(self.white).plies if (clock := game.clocks[ply]) is not None]
        return min(own) < TIME_TROUBLE * own[0] or (self.on_time and self.score == 0) if own else None


@dataclass(frozen=True, slots=True)
class JudgedGame(PlayerGame):
    """`number` counts the chosen games from 1, and `review` is None without an engine."""

    number: int
    course: BoardFacts
    review: SideAnalysis | None

    @property
    def decided_in(self) -> str:
        """The phase after which the winner stayed clearly ahead, by the engine or else in material.

        Without such a lead, it is the phase in which the game ended.
        """
        sign = (self.score == 1) - (self.score == 0)
        if self.review:
            ahead = [sign * score.cp >= _CLEAR_CP for score in self.review.scores]
        else:
            leads = [sign * (lead if self.white else -lead) for lead in self.course.material]
            ahead = [max(leads[ply : ply + 2]) >= _CLEAR_PAWNS for ply in range(len(leads))]  # a trade is no dip
        return self.course.phase_at(max((ply for ply, clear in enumerate(ahead) if not clear), default=0))


def encounters(sides: Sequence[tuple[Game, bool]]) -> list[PlayerGame]:
    ordered = chronology.in_order(sides, lambda side: chronology.played_at(side[0].date, side[0].venue, side[0].tags))
    found = [_as_tagged(game, white) for game, white in ordered]
    ladders: dict[tuple[str | None, Scale, bool], list[int]] = {}
    for place, own in enumerate(found):
        if own.lead is not None and own.score is not None and not is_casual(own.game.tags):
            ladders.setdefault((own.name, own.game.pool, own.game.chess960), []).append(place)
    for places in ladders.values():
        stated = [place for place in places if found[place].change is not None]
        places = stated if 2 * len(stated) > len(places) else places  # Lichess states none for a casual arena
        for place, own in zip(places, _with_changes([found[place] for place in places]), strict=True):
            found[place] = own
    return found


def _as_tagged(game: Game, white: bool) -> PlayerGame:
    low, high = RATINGS
    ratings = [value if value and low <= value <= high else None for value in (game.white_elo, game.black_elo)]
    score = _SCORES.get(game.result)
    stated = re.fullmatch(r"[-+]?[0-9]{1,3}", game.tags.get("whiteratingdiff" if white else "blackratingdiff", ""))
    own_score = score if white or score is None else 1 - score
    change = float(stated[0]) if stated else None
    return PlayerGame(game, white, own_score, ratings[not white], ratings[white], change, False, opening_of(game))


def _step(first: PlayerGame, second: PlayerGame) -> float | None:
    """A leap between two time controls is one between two lists: Chess.com's 10+0 was once blitz."""
    step = (second.rating or 0) - (first.rating or 0)
    return None if abs(step) > _LEAP and first.time_control != second.time_control else step


def _usual_k(game: Game, rating: float) -> float:
    if game.venue == "board":
        return float(Rules("fide").k_for(max(round(rating), Scale.FIDE.floor))[0])
    return _CHESSCOM_K if game.venue == "chesscom" else elo.choose_k(rating, None)[0]


def _with_changes(games: list[PlayerGame]) -> list[PlayerGame]:
    """For rated games on one list. A change that neither a tag nor an unbroken history gives is Elo's."""
    after = games[0].game.venue == "chesscom"  # its tags are the ratings after the game
    steps = [_step(*pair) for pair in pairwise(games)]
    steps.insert(0 if after else len(steps), None)
    pairs = [(step, own.score) for step, own in zip(steps, games, strict=True) if step is not None]
    agree = [(step > 0) == (score == 1) for step, score in pairs if score != 0.5]
    unbroken = games[0].game.venue != "board" and bool(agree) and sum(agree) >= _UNBROKEN * len(agree)
    found = []
    for own, step in zip(games, steps, strict=True):
        rating, opponent = own.rating or 0, own.opponent_rating or 0
        surplus = (own.score or 0) - expected_score(rating, opponent)
        fits = unbroken and step is not None and step * ((own.score or 0) - 0.5) >= 0
        change = step if own.change is None and fits else own.change
        assumed = change is None
        if change is None:
            change = _usual_k(own.game, rating) * surplus
        if after:
            rating, opponent = round(rating - change), round(opponent + _CHESSCOM_K * surplus)
        found.append(replace(own, rating=rating, opponent_rating=opponent, change=round(change, 1), assumed=assumed))
    return found
