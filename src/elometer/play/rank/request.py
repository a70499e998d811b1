"""What can be asked of a group's rating list."""

from typing import Annotated

from elometer.errors import UsageError
from elometer.notes import Note
from elometer.options.request import REQUIRED, Day, File, Files, Names, Switch, one_of, option
from elometer.play.requests import SearchRequest
from elometer.players.request import NO_BOTS, POOL, Pools
from elometer.scales.request import SCALE
from elometer.scales.scale import Scale


class RankRequest(SearchRequest):
    """Rates a group who play each other, from their results, their moves and any known ratings."""

    files: Files = option("The club's games", "PGN, TRF, tables of results, or a folder of those.", REQUIRED)
    players: File = option("Players' file", "Known ratings, years of birth, and other spellings of names.")
    ignore_ratings: Switch = option("Ignore ratings", "Use no rating that the files give.", False)
    method: Annotated[str, one_of("best", "instant", "results")] = option(
        "Method", "With instant, no engine runs; with results, no move is judged.", "best"
    )
    scale: Annotated[Scale | None, SCALE] = option("Scale", "To answer on.")
    played_in: Annotated[Scale | None, SCALE] = option(
        "Played in", "The pool of the games and of their ratings, if the files do not say or are wrong."
    )
    since: Day = option("Since", "Only games from this day on.")
    until: Day = option("Until", "Only games up to this day.")
    pool: Pools = option(*POOL)
    no_bots: Switch = option(*NO_BOTS)
    change_since: Day = option("Change since", "Show each player's change since this day.")
    odds: Names = option("Odds", "Give it twice, for White and for Black, to see their chances in a game.", ())

    def check(self) -> None:
        super().check()
        if self.since and self.until and self.since > self.until:
            raise UsageError(Note("players.no-day", "until", since=self.since, until=self.until))
        if len(self.odds) not in (0, 2):
            raise UsageError(Note("rank.odds-of-two", "odds"))
