"""What can be asked about play."""

from collections.abc import Sequence
from typing import Annotated

from elometer.engine.losses import MAX_DEPTH
from elometer.errors import InputError, UsageError
from elometer.notes import Note
from elometer.options.request import WHOLE, Day, Reader, Request, Switch, Text, Whole, one_of, option
from elometer.players.request import GamesRequest
from elometer.players.roster import Player
from elometer.scales.request import SCALE
from elometer.scales.scale import Scale

Count = Annotated[int, WHOLE]


class EngineRequest(Request):
    """Checks the set-up, and says how to mend it."""

    engine: Annotated[str | None, Reader(str, "PATH")] = option(
        "Engine", "The UCI engine; otherwise ELOMETER_ENGINE, then Stockfish."
    )


class SearchRequest(EngineRequest):
    """How the engine is used."""

    depth: Whole = option("Depth", "Of the search; otherwise 6, and 7 with Stockfish 15.1.", within=(1, MAX_DEPTH))
    jobs: Whole = option("Jobs", "Engines or processes at once; otherwise one a core.", within=(1, 1024))
    cache: Switch = option("Cache", "Neither read nor write stored analysis.", True, flags=["--no-cache"])


class StrengthRequest(GamesRequest):
    """How the games are judged."""

    method: Annotated[str, one_of("best", "instant")] = option("Method", "With instant, no engine runs.", "best")
    scale: Annotated[Scale | None, SCALE] = option("Scale", "To answer on.")


class EstimateRequest(StrengthRequest, SearchRequest):
    """Estimates a rating from games."""

    method: Annotated[str, one_of("best", "acpl", "instant")] = option(
        "Method", "best is the most accurate, acpl the centipawn-loss curve alone, and instant needs no engine.", "best"
    )
    all_players: Switch = option("All players", "Rate every named player.", False)
    min_games: Count = option("Least games", "Only players with so many games or more.", 1, within=(1, 1e9))
    scheduler: Text = option("Scheduler", "Run on the Dask cluster at this address.")

    def check(self) -> None:
        super().check()
        if self.player and self.all_players:
            raise UsageError(Note("play.one-or-all", "all_players"))

    @property
    def expects_others(self) -> bool:
        """Whether other people's games are no loss, and so are not listed as skipped."""
        return self.all_players or self.min_games > 1 or bool(self.player)

    def with_enough(self, chosen: Sequence[Player]) -> list[Player]:
        """Those who may prove to have `min_games`. If some were chosen, one must."""
        if chosen and not (chosen := [player for player in chosen if player.games >= self.min_games]):
            raise InputError(self.too_few_games())
        return list(chosen)

    def too_few_games(self) -> Note:
        return Note("play.too-few-games", "min_games", least=self.min_games)


class AnalysisRequest(GamesRequest, SearchRequest):
    """Shows what each move lost, for both sides unless a player or an account is given."""

    search_decided: Switch = option("Decided positions", "Score their moves too, though they stay excluded.", False)
    commentary: Switch = option("Commentary", "Keep each game's comments and variations.", False)


class ReviewRequest(GamesRequest, SearchRequest):
    """Explains games, for both sides unless a player is given. Of an account, the latest game."""

    game: Whole = option("Game", "Only the file's Nth game.", within=(1, 1e9))
    depth: Whole = option("Depth", "Of the deepest search; otherwise 14.", within=(1, MAX_DEPTH))
    commentary: Switch = option("Commentary", "Keep each game's comments and variations.", False)


class InsightsRequest(StrengthRequest, SearchRequest):
    """Finds what one player should work on."""

    split: Day = option("Split", "Compare the games before this day with those from it on.")
    review: Count = option("Games to review", "How many of the latest games get a deep look.", 100, within=(0, 1e9))
    mistakes: Count = option("Mistakes", "How many of the costliest to list.", 12, within=(0, 500))
