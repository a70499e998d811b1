"""The job behind `elometer insights --pupils`: each pupil's insights, from common files and their own accounts."""

import datetime
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from threadpoolctl import threadpool_limits

from elometer.errors import InputError, UsageError
from elometer.games.model import Game
from elometer.games.reader import Log
from elometer.parallel.executor import Workers
from elometer.play.insights.insight import load
from elometer.play.insights.results import Insights
from elometer.play.insights.study import Settings, Study
from elometer.play.options import Path, Progress
from elometer.players.filters import Filters
from elometer.players.pupils import Pupil
from elometer.players.roster import Roster, key_of
from elometer.players.selection import Selection, select
from elometer.sites.accounts import parse_account
from elometer.sites.fetching import resolve


@dataclass(frozen=True)
class Coached:
    """`note` says why there are no insights."""

    name: str
    insights: Insights | None
    note: str | None = None


def coach(
    paths: Sequence[Path],
    pupils: Sequence[Pupil],
    log: Log,
    *,
    filters: Filters,
    split: datetime.date | None = None,
    progress: Progress | None = None,
    downloading: Callable[[int], None] | None = None,
    **flags: Any,
) -> Iterator[Coached]:
    """One pupil at a time, so that only one's analysis is held. A pupil without games does not stop the others."""
    settings, roster, games = Settings(**flags), Roster(), list[Game]()
    if paths:
        keys = [key_of(name) for pupil in pupils for name in pupil.names]
        roster, _, games = load(resolve(paths, log.warnings.append, downloading).paths, lambda _: keys, log)
    with threadpool_limits(1), Workers(settings.jobs, settings.cache, log.warnings.append) as workers:
        study = Study(settings, workers, log.warnings.append)
        for pupil in pupils:
            own = Log()
            try:
                chosen = _choose(pupil, roster, games, filters, own, downloading)
                found = study(chosen, pupil.split or split, own, progress)
            except (InputError, UsageError) as error:
                yield Coached(pupil.names[0], None, str(error))
            else:
                yield Coached(found.player, found)
            log.skipped += own.skipped
            log.warnings += own.warnings


def _choose(
    pupil: Pupil,
    roster: Roster,
    games: list[Game],
    filters: Filters,
    log: Log,
    downloading: Callable[[int], None] | None,
) -> Selection:
    accounts = [name for name in pupil.names if parse_account(name)]
    typed = [name for name in pupil.names if name not in accounts]
    keys = [key_of(name) for name in typed if key_of(name) in roster.played]
    if accounts:
        found = resolve(accounts, log.warnings.append, downloading)
        fetched, more, own = load(found.paths, lambda _: list(map(key_of, found.names)), log)
        known = {(game.date, game.white, game.black, game.moves) for game in own}
        games = [game for game in games if (game.date, game.white, game.black, game.moves) not in known] + own
        roster, keys = Roster(names={**roster.names, **fetched.names}), keys + more
    if not keys:
        if not roster.games:
            raise InputError("no games were given; name a file, or an account as lichess:NAME or chesscom:NAME")
        roster.find(typed[0])  # says which names are close
    missing = [name for name in pupil.names[1:] if name in typed and key_of(name) not in keys]
    log.warnings += [f"{pupil.names[0]}: no game has the name {name!r}" for name in missing]
    chosen = select(games, roster, keys, filters, log)
    if pupil.names[0] in accounts or key_of(pupil.names[0]) in keys:
        return chosen
    return replace(chosen, names=(pupil.names[0], *chosen.names))
