"""The job behind `elometer insights` and `elometer report`."""

import datetime
from collections.abc import Callable, Sequence
from typing import Any

from threadpoolctl import threadpool_limits

from elometer.games.model import Game
from elometer.games.reader import Log, read
from elometer.io.sources import open_sources
from elometer.parallel.executor import Workers
from elometer.play.insights.results import Insights
from elometer.play.insights.study import Settings, Study
from elometer.play.options import Path, Paths, Progress, listed
from elometer.players.filters import Filters
from elometer.players.roster import Roster, sides_of
from elometer.players.selection import keys_of, select
from elometer.sites.fetching import resolve


def insights(
    paths: Paths,
    *,
    player: str | Sequence[str] | None = None,
    filters: Filters | None = None,
    split: datetime.date | None = None,
    progress: Progress | None = None,
    downloading: Callable[[int], None] | None = None,
    **flags: Any,
) -> Insights:
    """What one player's games say. Several names are one player, and `flags` are those of `Settings`."""
    settings, log = Settings(**flags), Log()
    found = resolve(listed(paths), log.warnings.append, downloading)
    names = [player] if isinstance(player, str) else list(player or found.names)
    roster, keys, games = load(found.paths, lambda roster: keys_of(roster, names), log)
    chosen = select(games, roster, keys, filters or Filters(), log)
    if not names and (others := roster.games - roster.played[keys[0]]):
        log.warnings.append(f"{others:,} of the games are not {chosen.names[0]}'s; --player adds their other names")
    with threadpool_limits(1), Workers(settings.jobs, settings.cache, log.warnings.append) as workers:
        return Study(settings, workers, log.warnings.append)(chosen, split, log, progress)


def load(paths: Sequence[Path], whose: Callable[[Roster], list[str]], log: Log) -> tuple[Roster, list[str], list[Game]]:
    """Who plays, the players chosen from them, and only those players' games."""
    with open_sources(paths) as sources:
        roster = Roster.take(sources)
        wanted = set(keys := whose(roster))
        return roster, keys, [game for game in read(sources, log) if sides_of(game, wanted)]
