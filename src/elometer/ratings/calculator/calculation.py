"""The jobs behind `elometer calc` and `elometer performance`. `flags` holds those commands' flags by name."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from elometer.options.values import Number
from elometer.ratings import limits, shorthand
from elometer.ratings.blame import blame, rules_from, wrong
from elometer.ratings.systems import dispatch, elo
from elometer.ratings.systems.changes import Change
from elometer.ratings.systems.performances import Performance, change_from_total, performance

if TYPE_CHECKING:
    from elometer.ratings.calculator.rated_games import RatedGames

SYSTEM_NAMES = {
    "elo": "Elo",
    "fide": "FIDE",
    "uscf": "US Chess",
    "glicko": "Glicko",
    "glicko2": "Glicko-2",
    "lichess": "Lichess",
}
PERFORMANCE_USES = {
    "fide": "FIDE's table: the official figure, for norms and tie-breaks",
    "logistic": "the average plus 400 log10(p/(1-p)): Elo's curve, good when opponents are alike",
    "linear": "the average plus 800 (p - 1/2): the rule of 400, for mental arithmetic",
    "exact": "the rating expected to make this very score: fairest when opponents differ widely",
}


@dataclass(frozen=True)
class Calculation:
    """`career` is None for typed games."""

    change: Change
    performance: Performance
    career: "RatedGames | None"

    @property
    def path(self) -> list[float]:
        """The rating at the start, and after each game."""
        return [float(self.change.rating or 0), *(float(step.rating) for step in self.change.games)]

    def summary(self) -> dict[str, Any]:
        change, career = self.change, self.career
        found = {
            **vars(change),
            "volatility": change.volatility,
            "performance": self.performance.fide,
            "performances": {name: getattr(self.performance, name) for name in PERFORMANCE_USES},
            "average_opponent": self.performance.average_opponent,
        }
        if career is None:
            return found
        return {
            **found,
            "games": [{**asdict(step), **game.facts} for step, game in career.beside(change)],
            "player": career.player,
            "pool": career.pool,
            "apart": career.apart,
            "skipped": career.skipped,
        }


@dataclass(frozen=True)
class Worth:
    """What a total score is worth. `change` is None if the player's own rating is not given."""

    performance: Performance
    change: Change | None

    @property
    def notes(self) -> tuple[str, ...]:
        return (*self.performance.notes, *(self.change.notes if self.change else ()))

    def summary(self) -> dict[str, Any]:
        names = ("system", "rating", "k", "expected", "change", "new_rating") if self.change else ()
        return {**vars(self.performance), **{name: getattr(self.change, name) for name in names}, "notes": self.notes}


def starting_rating(word: str) -> Number | None:
    """A number, a level such as `beginner`, or `unrated`, which is None."""
    word = word.lower()
    return None if word == "unrated" else elo.STARTING_GUESSES.get(word) or shorthand.rating(word)


def calculate(flags: Mapping[str, Any], *, typed: Sequence[str] = (), files: Sequence[str] = ()) -> Calculation:
    """From PGN files, or else from typed games, which are never taken for the names of files."""
    word = flags["rating"] or "unrated"
    with blame("rating"):
        rating = starting_rating(word)
    if word.lower() in elo.STARTING_GUESSES and flags["games_played"] is None:
        flags = {**flags, "games_played": 0}
    rules, career = rules_from(flags), None
    if files:
        from elometer.ratings.calculator import rated_games

        with blame("files"):
            career = rated_games.read_career(files, flags["player"], flags["pool"])
            with blame(_suspect(rating or next(filter(None, (g.rating for g in career.games)), None), rules, "files")):
                change = rated_games.rate_career(career, rating, rules, dated_rules=flags["date"] is None)
        results = [game.result for game in career.games]
    else:
        with blame("games"):
            spells = shorthand.spells(typed)
        if flags["rating"] is None and rules.system != "elo":
            raise wrong("rating", "give --rating. For a first rating, write the word unrated")
        with blame(_suspect(rating, rules, "games")):
            change = dispatch.rate(rating, spells, rules)
        results = [result for spell in spells for result in spell.results]
    counted = change.games or results
    found = performance([r.opponent for r in counted], sum(r.score for r in counted), rules.date)
    return Calculation(change, found, career)


def _suspect(rating: Number | None, rules: dispatch.Rules, otherwise: str) -> str:
    """The rating, if it is one that the system cannot start from."""
    unfit = rules.system == "elo" if rating is None else rules.system == "fide" and rating != int(rating)
    return "rating" if unfit else otherwise


def worth(flags: Mapping[str, Any]) -> Worth:
    with blame("opponents"):
        opponents = shorthand.opponents(flags["opponents"])
    rules, games, score, rating = rules_from(flags), flags["games"], flags["score"], flags["rating"]
    if games is not None:
        with blame("games"):
            limits.within("the number of games", games, 1, limits.MOST_GAMES)
        if len(opponents) not in (1, games):
            raise wrong("games", f"--games is {games}, but {len(opponents)} opponents are listed")
        opponents *= games // len(opponents)
    with blame("score" if opponents else "opponents"):
        found = performance(opponents, score, rules.date)
    with blame("rating"):
        return Worth(found, None if rating is None else change_from_total(rating, opponents, score, rules))
