"""A player's games from their side, in order of time: which were rated, and at what ratings they were played."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import TypeVar

from elometer.games import chronology, outcomes
from elometer.games.model import Game
from elometer.games.pgn.writing import time_control_text
from elometer.games.tags import is_casual
from elometer.players.roster import key_of, place_of
from elometer.scales.scale import RATINGS, expected_score

TIME_TROUBLE = 0.1  # of the clock at the start
_ON_TIME = re.compile(r"time forfeit|on time|out of time|time ?out", re.IGNORECASE)
_LINK = re.compile(r"https://(lichess\.org/\w{8}|www\.chess\.com/game/(live/|daily/)?\d{1,20})", re.ASCII)
_CHESSCOM_K = 16  # about what a settled rating moves by there
_LEAP = 50
_UNBROKEN = 0.9  # in a history without gaps, nearly every rating moves the way of its game's result


@dataclass(frozen=True, slots=True)
class PlayerGame:
    """The ratings are those before the game, and `score` is None without a result.

    `change` is the player's. Where the games do not give it, it is `assumed`: by Elo's formula, if at all.
    `unrated` is why the game moved no rating: `forfeit`, `unfinished`, `casual` or `opponent`, who has none.
    """

    game: Game
    white: bool
    score: float | None
    rating: float | None
    opponent_rating: float | None
    change: float | None
    assumed: bool
    unrated: str | None = field(default=None, kw_only=True)

    @property
    def rating_list(self) -> tuple[str, str]:
        """With the name, if that is an account, which has a rating to itself."""
        return outcomes.rating_list_of(self.game), key_of(self.name or "") if place_of(self.game.venue) else ""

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
    def surplus(self) -> float:
        """The score above that expected."""
        return (self.score or 0) - expected_score(self.lead or 0, 0)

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
        left = [clock for ply in game.side(self.white).plies if (clock := game.clocks[ply]) is not None]
        return min(left) < TIME_TROUBLE * left[0] or (self.on_time and self.score == 0) if left else None


Played = TypeVar("Played", bound=PlayerGame)


def rating_lists(games: Sequence[Played]) -> list[list[Played]]:
    """The rated games of each list, the fullest first."""
    lists: dict[object, list[Played]] = {}
    for game in games:
        if game.unrated is None:
            lists.setdefault(game.rating_list, []).append(game)
    return sorted(lists.values(), key=len, reverse=True)


def with_ratings(sides: Sequence[tuple[Game, bool]]) -> list[PlayerGame]:
    ordered = chronology.in_order(sides, lambda side: chronology.played_at(side[0].date, side[0].venue, side[0].tags))
    games = {id(game): _as_tagged(game, white) for game, white in ordered}
    for rated in rating_lists([game for game in games.values() if game.lead is not None]):
        stated = [game for game in rated if game.change is not None]
        if rated[0].game.venue == "lichess" and 2 * len(stated) > len(rated):  # it states none for a casual arena
            games |= {id(game.game): replace(game, unrated="casual") for game in rated if game.change is None}
        else:
            games |= {id(game.game): game for game in _with_changes(rated)}
    return list(games.values())


def _as_tagged(game: Game, white: bool) -> PlayerGame:
    ratings = [elo if elo and RATINGS[0] <= elo <= RATINGS[1] else None for elo in (game.white_elo, game.black_elo)]
    exact = outcomes.score_of(game, white)
    stated = re.fullmatch(r"[-+]?[0-9]{1,3}", game.tags.get("whiteratingdiff" if white else "blackratingdiff", ""))
    score, change = None if exact is None else float(exact), float(stated[0]) if stated else None
    reasons = {
        "forfeit": outcomes.is_forfeit(game),
        "unfinished": score is None,
        "casual": is_casual(game.tags),
        "opponent": ratings[white] is None,
    }
    unrated = next(filter(reasons.get, reasons), None)
    return PlayerGame(game, white, score, ratings[not white], ratings[white], change, False, unrated=unrated)


def _step(first: PlayerGame, second: PlayerGame) -> float | None:
    """A leap between two time controls is one between two lists: Chess.com's 10+0 was once blitz."""
    step = (second.rating or 0) - (first.rating or 0)
    return None if abs(step) > _LEAP and first.time_control != second.time_control else step


def _with_changes(games: list[PlayerGame]) -> list[PlayerGame]:
    """For the rated games of one list. Where no tag states a change, an unbroken history may give it."""
    steps = [_step(*pair) for pair in pairwise(games)]
    is_fixed = len(steps) > 1 and set(steps) == {0}  # a rating that no result moves was not written after the game
    after = games[0].game.venue == "chesscom" and not is_fixed
    steps.insert(0 if after else len(steps), None)
    pairs = [(step, game.score) for step, game in zip(steps, games, strict=True) if step is not None]
    agree = [(step > 0) == (score == 1) for step, score in pairs if score != 0.5]
    unbroken = games[0].game.venue != "board" and bool(agree) and sum(agree) >= _UNBROKEN * len(agree)
    found = []
    for game, step in zip(games, steps, strict=True):
        fits = unbroken and step is not None and step * ((game.score or 0) - 0.5) >= 0
        change = step if game.change is None and fits else game.change
        game = replace(game, change=change, assumed=change is None)
        if after:
            usual = _CHESSCOM_K * game.surplus
            change = usual if change is None else change
            rating, opponent = round((game.rating or 0) - change), round((game.opponent_rating or 0) + usual)
            game = replace(game, rating=rating, opponent_rating=opponent, change=round(change, 1))
        found.append(game)
    return found
