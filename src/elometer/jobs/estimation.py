"""The job behind `elometer estimate`: find the players, judge each of their sides, pool the evidence."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from threadpoolctl import threadpool_limits

from elometer.errors import EngineError, InputError, UsageError
from elometer.games.model import Game, Skipped
from elometer.games.players import Census, sides_of
from elometer.games.reader import Log, read
from elometer.games.sources import Source, open_sources
from elometer.jobs.judge import Judge
from elometer.jobs.options import METHODS, Paths, Progress, check_limits, listed, nothing_left
from elometer.jobs.workers import Workers
from elometer.ratings import limits
from elometer.ratings.scales import Scale, parse_scale
from elometer.strength import estimator
from elometer.strength.evidence import Record
from elometer.strength.methods import Method
from elometer.strength.results import Estimate


@dataclass(frozen=True)
class Estimates:
    """The players, strongest first. `engine` and `depth` are None when no engine ran."""

    players: tuple[Estimate, ...]
    skipped: tuple[Skipped, ...]
    warnings: tuple[str, ...]
    engine: str | None
    depth: int | None


def estimate(
    paths: Paths,
    *,
    player: str | None = None,
    all_players: bool = False,
    min_games: int = 1,
    method: str = "best",
    scale: str | None = None,
    depth: int | None = None,
    jobs: int | None = None,
    engine: str | None = None,
    cache: bool = True,
    progress: Progress | None = None,
) -> Estimates:
    """How strong the players of these games play. The arguments are the flags of `elometer estimate`."""
    check_limits(depth, jobs)
    limits.one_of("method", method, METHODS)
    if player is not None and all_players:
        raise UsageError("ask for one player or for all players, not both")
    if min_games < 1:
        raise UsageError(f"the least number of games must be 1 or more, not {min_games}")
    target, log = None if scale is None else parse_scale(scale), Log()

    workers = Workers(jobs, cache, log.warnings.append)
    with workers, open_sources(listed(paths)) as sources, threadpool_limits(1):
        census = Census.take(sources)
        players = census.find(player) if player is not None else census.everyone() if all_players else census.obvious()
        players = {key for key in players if census.played.get(key, census.games) >= min_games}
        if not players:
            raise _too_few_games(min_games)
        judge = Judge(method, depth, engine, workers, log.warnings.append)
        total = sum(census.played[key] for key in players) or 2 * census.games
        records: dict[str, list[Record]] = {key: [] for key in players if key in census.played}
        tasks = _tasks(sources, players, log, others_expected=player is not None or all_players or min_games > 1)
        for done, ((key, game, white), evidence) in enumerate(
            workers.map(lambda task: judge(task[1].side(task[2])), tasks), 1
        ):
            if isinstance(evidence, EngineError):
                log.skipped.append(game.skip("engine-failed", str(evidence)))
            else:
                record = Record(game.file, game.index, game.line, white, game.date, game.venue != "unknown", evidence)
                records.setdefault(key, []).append(record)
            if progress:
                progress(done, max(done, total))

    if not any(records.values()):
        raise nothing_left(log)
    found = [
        conclude(census.names[key], own, judge.method, target, log)
        for key, own in sorted(records.items())
        if min_games == 1 or len(own) >= min_games
    ]
    if not found:
        raise _too_few_games(min_games)
    found.sort(key=lambda estimate: -estimator.common_rank(estimate))
    return Estimates(tuple(found), log.in_order(), tuple(log.warnings), judge.engine, judge.depth)


def _too_few_games(least: int) -> InputError:
    return InputError(f"no player has {least} or more usable games")


def _tasks(
    sources: Sequence[Source], players: set[str], log: Log, others_expected: bool
) -> Iterator[tuple[str, Game, bool]]:
    """Games of other people are no loss to a user who chose the players; otherwise they are listed."""
    for game in read(sources, log):
        sides = sides_of(game, players)
        if not sides and not (others_expected and (game.white or game.black)):
            log.skipped.append(game.skip("other-players", "neither side is a player who is being rated"))
        yield from ((key, game, white) for key, white in sides)


def conclude(name: str, records: list[Record], method: Method, scale: Scale | None, log: Log) -> Estimate:
    """One player's estimate. The records that it cannot use are listed in `log`."""
    used = []
    for record, why in zip(records, estimator.why_unused(records, method), strict=True):
        if why is None:
            used.append(record)
        else:
            log.skipped.append(Skipped.at(record.file, record.index, record.line, why[0], f"for {name}, {why[1]}"))
    scale = scale or estimator.default_scale(used or records)
    if used:
        return estimator.estimate(name, used, method, scale)
    cause = "the games end in the opening, or were decided by then" if records else "all their games were skipped"
    return Estimate(name, method.name, scale, note=f"There is nothing to judge: {cause}.")
