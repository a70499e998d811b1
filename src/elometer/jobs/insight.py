"""The job behind `elometer insights` and `elometer report`."""

import datetime
from collections.abc import Callable, Sequence
from typing import Any

from threadpoolctl import threadpool_limits

from elometer.games.model import Game
from elometer.games.players import Census, sides_of
from elometer.games.reader import Log, read
from elometer.games.sources import open_sources
from elometer.insights.filters import Filters
from elometer.insights.results import Insights
from elometer.jobs.fetching import resolve
from elometer.jobs.options import Path, Paths, Progress, listed
from elometer.jobs.selection import keys_of, select
from elometer.jobs.study import Settings, Study
from elometer.jobs.workers import Workers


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
    census, keys, games = load(found.paths, lambda census: keys_of(census, names), log)
    chosen = select(games, census, keys, filters or Filters(), log)
    if not names and (others := census.games - census.played[keys[0]]):
        log.warnings.append(f"{others:,} of the games are not {chosen.names[0]}'s; --player adds their other names")
    with threadpool_limits(1), Workers(settings.jobs, settings.cache, log.warnings.append) as workers:
        return Study(settings, workers, log.warnings.append)(chosen, split, log, progress)


def load(paths: Sequence[Path], whose: Callable[[Census], list[str]], log: Log) -> tuple[Census, list[str], list[Game]]:
    """Who plays, the players chosen from them, and only those players' games."""
    with open_sources(paths) as sources:
        census = Census.take(sources)
        wanted = set(keys := whose(census))
        return census, keys, [game for game in read(sources, log) if sides_of(game, wanted)]
