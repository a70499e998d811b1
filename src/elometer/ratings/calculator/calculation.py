"""What games do to a rating, from typed games or from a player's own."""

import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import chain
from typing import TYPE_CHECKING, Annotated, Any

from elometer.errors import UsageError
from elometer.notes import Note
from elometer.options.request import Decimal, Reader, Switch, Whole, list_of, one_of, option
from elometer.options.values import Number
from elometer.players.request import GamesRequest
from elometer.ratings import shorthand
from elometer.ratings.requests import Personal, WithBonus, read_rating
from elometer.ratings.systems import dispatch, elo
from elometer.ratings.systems.changes import Change
from elometer.ratings.systems.dispatch import EventResults
from elometer.ratings.systems.performances import Performance, performance

if TYPE_CHECKING:
    from elometer.ratings.calculator.rated_games import RatedGames


def _rating_or_level(given: Any) -> Number | str:
    word = str(given).strip().lower()
    return word if word in ("unrated", *elo.STARTING_GUESSES) else read_rating(given)


class CalcRequest(GamesRequest, WithBonus, Personal):
    """What games do to a rating, as `elometer calc`. Give `games` or `files`."""

    rating: Annotated[Number | str | None, Reader(_rating_or_level, "R")] = option(
        "Your rating", "A number, or unrated, beginner, intermediate or advanced."
    )
    games: Annotated[Sequence[EventResults], list_of(shorthand.typed_games, "GAME")] = option(
        "Games", "OPPONENT:RESULT, as in 1800:1 1750:0.5 1900:0x3. Under Glicko, 1400/30:1 gives a deviation.", ()
    )
    system: Annotated[str | None, one_of(*dispatch.SYSTEMS)] = option(
        "System", "Without one, Elo; or FIDE's for a file of FIDE-rated games."
    )
    speed: Annotated[str | None, one_of(*dict.fromkeys(chain(*dispatch.SPEEDS.values())))] = option(
        "Speed", "For FIDE and Lichess."
    )
    floor: Whole = option("Floor", "A US Chess floor from a title or a prize.")
    record: Annotated[str | None, one_of("won", "lost")] = option("Record", "If every earlier game was won, or lost.")
    dual: Switch = option("Dual-rated", "For US Chess: the event is dual-rated.", False)
    match: Switch = option("A match of two players", "For US Chess: the games are a match of two players.", False)
    rd: Decimal = option("Deviation", "Your Glicko rating deviation.")
    sigma: Decimal = option("Volatility", "Glicko-2's sigma; otherwise 0.06.")
    tau: Decimal = option("Tau", "Glicko-2's system constant; otherwise 0.5.")
    idle_days: Decimal = option("Idle days", "Since your last game on Lichess.")

    def check(self) -> None:
        super().check()
        if bool(self.games) == bool(self.files):
            raise UsageError(Note("calc.games-and-files" if self.games else "calc.no-games", "games"))
        if self.games and self.rating is None and self.system not in (None, "elo"):
            raise UsageError(Note("calc.no-rating", "rating"))
        for name in GamesRequest.OPTIONS if self.games else ():
            if name != "colour" and getattr(self, name):
                raise UsageError(Note("calc.for-files", name))


def is_source(word: str) -> bool:
    """A file or an account, and no typed game."""
    return word == "-" or os.path.exists(word) or any(sign in word.lower() for sign in (".pgn", "chess"))


@dataclass(frozen=True)
class Calculation:
    """`rated` is None for typed games."""

    change: Change
    performance: Performance
    rated: "RatedGames | None"

    @property
    def path(self) -> list[float]:
        """The rating at the start, and after each game."""
        return [float(self.change.rating or 0), *(float(step.rating) for step in self.change.games)]

    def summary(self) -> dict[str, Any]:
        change, figures = self.change, self.performance
        found = {
            **vars(change),
            "volatility": change.volatility,
            "performance": figures.fide,
            "performances": {name: getattr(figures, name) for name in ("fide", "logistic", "linear", "exact")},
            "average_opponent": figures.average_opponent,
        }
        for name in ("player", "pool", "apart", "skipped", "warnings") if self.rated else ():
            found[name] = getattr(self.rated, name)
        if self.rated:
            found["games"] = [
                {
                    **asdict(step),
                    **{name: getattr(one.game, name) for name in ("file", "index", "date")},
                    "opponent_name": one.opponent,
                    "tagged_rating": one.game.white_elo if one.white else one.game.black_elo,
                }
                for step, one in self.rated.beside(change)
            ]
        return found


def calculate(request: CalcRequest) -> Calculation:
    rating, played, rated = request.rating, request.games_played, None
    if isinstance(rating, str):
        played = played if rating == "unrated" else played or 0
        rating = elo.STARTING_GUESSES.get(rating)
    if request.files:
        from elometer.ratings.calculator import history, rated_games

        rated = rated_games.read_rated_games(request)
        system = request.system or ("fide" if history.is_fide_rated(rated, rating) else "elo")
        rules = request.rules(system=system, games_played=played, colour=None)
        change = history.rate_games(rated, rating, rules, dated_rules=request.date is None)
        results = list(map(rated_games.result_of, rated.games))
    else:
        change = dispatch.rate(rating, request.games, rules := request.rules(games_played=played))
        results = [result for event in request.games for result in event.results]
    counted = change.games or results
    found = performance([game.opponent for game in counted], sum(game.score for game in counted), rules.date)
    return Calculation(change, found, rated)
