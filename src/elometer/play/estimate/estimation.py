"""The job behind `elometer estimate`: find the players, judge each of their sides, pool the evidence."""

import datetime
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import partial
from operator import itemgetter

from threadpoolctl import threadpool_limits

from elometer.engine.store import Store
from elometer.errors import EngineError, InputError, UsageError
from elometer.games.model import Skipped
from elometer.games.reader import Log, read
from elometer.io.sources import Source, open_sources
from elometer.notes import plural
from elometer.parallel import spool
from elometer.parallel.cluster import Cluster, connect
from elometer.parallel.executor import Workers, cores, give_up_if_hopeless
from elometer.parallel.processes import Processes
from elometer.play.estimate import batches
from elometer.play.estimate.batches import Player, Shown, Task, batched
from elometer.play.estimate.judge import Judge, Recipe
from elometer.play.options import METHODS, Paths, Progress, check_limits, listed, nothing_left
from elometer.players.filters import Filters
from elometer.players.roster import Roster, sides_of
from elometer.ratings import limits
from elometer.scales.scale import parse_pool, parse_scale
from elometer.sites import fetching
from elometer.strength.results import Estimate

MANY_SIDES = 4000  # from here on, worker processes repay their start
MANY_BYTES = 4_000_000  # of input, which promise that many sides before they are counted


@dataclass(frozen=True)
class Estimates:
    """The players, strongest first. `engine` and `depth` are None when no engine ran."""

    players: tuple[Estimate, ...]
    skipped: tuple[Skipped, ...]
    warnings: tuple[str, ...]
    engine: str | None
    depth: int | None


@dataclass(frozen=True)
class Request:
    """The arguments of `estimate`, checked."""

    player: Sequence[str]
    all_players: bool
    min_games: int
    method: str
    scale: str | None
    depth: int | None
    jobs: int | None
    engine: str | None
    cache: bool
    scheduler: str | None
    filters: Filters

    def __post_init__(self) -> None:
        check_limits(self.depth, self.jobs)
        limits.one_of("method", self.method, METHODS)
        if self.player and self.all_players:
            raise UsageError("ask for one player or for all players, not both")
        if self.min_games < 1:
            raise UsageError(f"the least number of games must be 1 or more, not {self.min_games}")


def estimate(
    paths: Paths,
    *,
    player: str | Sequence[str] | None = None,
    all_players: bool = False,
    min_games: int = 1,
    method: str = "best",
    scale: str | None = None,
    played_in: str | None = None,
    pool: str | None = None,
    since: datetime.date | None = None,
    until: datetime.date | None = None,
    depth: int | None = None,
    jobs: int | None = None,
    engine: str | None = None,
    cache: bool = True,
    scheduler: str | None = None,
    progress: Progress | None = None,
    downloading: fetching.Progress | None = None,
) -> Estimates:
    """How strong the players of these games play. The arguments are the flags of `elometer estimate`."""
    names = [player] if isinstance(player, str) else player or ()
    filters = Filters(since, until, pool=parse_pool(pool), played_in=parse_pool(played_in))
    request = Request(names, all_players, min_games, method, scale, depth, jobs, engine, cache, scheduler, filters)
    ranked: list[tuple[float, Estimate]] = []
    rest = estimate_each(paths, request, _unchanged, ranked.extend, progress, downloading)
    return replace(rest, players=tuple(strongest_first(ranked)))


def _unchanged(player: Estimate) -> Estimate:
    return player


def strongest_first(ranked: Iterable[tuple[float, Shown]]) -> list[Shown]:
    return [shown for _, shown in sorted(ranked, key=itemgetter(0), reverse=True)]


def estimate_each(
    paths: Paths,
    request: Request,
    view: Callable[[Estimate], Shown],
    take: Callable[[list[tuple[float, Shown]]], object],
    progress: Progress | None = None,
    downloading: fetching.Progress | None = None,
) -> Estimates:
    """Hand the players to `take`, some at a time and by name, and return the rest of the answer.

    Each comes as a rank and what `view` made of their estimate. `view` may run in another process.
    """
    scale, log = None if request.scale is None else parse_scale(request.scale), Log()
    with ExitStack() as stack:
        stack.enter_context(threadpool_limits(1))
        cluster = None
        if request.scheduler is not None:
            client = stack.enter_context(connect(request.scheduler))
            cluster = Cluster(client, request.method, request.depth, request.engine, log.warnings.append)
            if request.cache and cluster.recipe.depth:
                cluster.store = stack.enter_context(closing(Store(log.warnings.append)))
        resolved = fetching.resolve(listed(paths), log.warnings.append, downloading)
        sources = stack.enter_context(open_sources(resolved.paths))
        names = () if request.all_players else request.player or resolved.names
        processes = stack.enter_context(Processes(request.jobs or cores(), log.warnings.append))
        is_large = request.all_players and sum(source.size for source in sources) >= MANY_BYTES
        if is_large and request.method == "instant" and not cluster and processes.count > 1:
            processes.start_early(batches.warm_up)
        roster = Roster.take(sources)
        players = _chosen(roster, names, request)
        total = sum(roster.played[key] for keys in players for key in keys) or 2 * roster.games
        kept: Counter[int] = Counter()
        tasks = _tasks(sources, players, request, kept, log)
        pool = cluster or (processes if total >= MANY_SIDES and processes.count > 1 else None)
        workers = stack.enter_context(Workers(request.jobs, request.cache, log.warnings.append))
        recipe, judged = _judged(tasks, request, pool, workers, log)

        groups = stack.enter_context(spool.by_player(_accounted(judged, total, log, progress)))
        work = partial(batches.conclude_batch, recipe, scale, view)
        waiting = batched(_named(groups, players, roster, request, kept), batches.SIDES, lambda own: len(own[1]) + 2)
        concluded = pool.map(work, waiting) if pool and len(players) > 1 else ((own, work(own)) for own in waiting)
        count = 0
        for count, (_, (found, skipped)) in enumerate(concluded, 1):
            log.skipped += skipped
            take(found)
            if progress and count > 1:
                progress(total, total)  # a chance to cancel
        if not count:
            raise _too_few_games(request.min_games)
    return Estimates((), log.in_order(), tuple(log.warnings), recipe.engine, recipe.depth)


def _chosen(roster: Roster, names: Sequence[str], request: Request) -> list[tuple[str, ...]]:
    """The keys of each player, in order. From here on a player is a place in this list."""
    named = tuple(dict.fromkeys(key for name in names for key in roster.find(name)))
    if request.player:
        players = [named]
    else:
        players = [(key,) for key in named or (roster.everyone() if request.all_players else roster.obvious())]
    enough = [keys for keys in players if sum(roster.played.get(k, roster.games) for k in keys) >= request.min_games]
    if not enough:
        raise _too_few_games(request.min_games)
    return sorted(enough)


def _too_few_games(least: int) -> InputError:
    return InputError(f"no player has {least} or more usable games")


def _tasks(
    sources: Sequence[Source], players: list[tuple[str, ...]], request: Request, kept: Counter[int], log: Log
) -> Iterator[Task]:
    """Games of other people are no loss to a user who chose the players; otherwise they are listed.

    `kept` gets each player's number of games that pass the filters.
    """
    others_expected = bool(request.player) or request.all_players or request.min_games > 1
    numbers = {key: number for number, keys in enumerate(players) for key in keys}
    keys, filters, left_out, undated = set(numbers), request.filters, 0, 0
    for game in (own.played_in(filters.played_in) for own in read(sources, log)):
        sides = sides_of(game, keys)
        if not filters.allow_game(game):
            left_out += bool(sides)
            undated += bool(sides and not game.date and (filters.since or filters.until))
        elif len(sides) == 2 and len({key for key, _ in sides}) > len({numbers[key] for key, _ in sides}):
            log.skipped.append(game.skip("same-player", "both sides are names of the one player"))
        elif sides:
            for key, white in sides:
                kept[numbers[key]] += 1
                yield Task(numbers[key], (game.file, game.index, game.line, white, game.date), game.side(white))
        elif not (others_expected and (game.white or game.black)):
            log.skipped.append(game.skip("other-players", "neither side is a player who is being rated"))
    if left_out and not kept:
        raise InputError(
            f"of {plural(left_out, 'game')}, none is {filters}" + f"; {undated:,} have no date" * bool(undated)
        )
    if left_out:
        log.warnings.append(f"only the games {filters} are used, which leaves out {plural(left_out, 'game')}")


def _judged(
    tasks: Iterator[Task], request: Request, pool: Cluster | Processes | None, workers: Workers, log: Log
) -> tuple[Recipe, Iterable[tuple[Task, bytes | EngineError]]]:
    if isinstance(pool, Cluster):
        return pool.recipe, give_up_if_hopeless(pool.judge(tasks))
    judge = Judge(request.method, request.depth, request.engine, workers, log.warnings.append)
    if pool is None or judge.engine:
        return judge.recipe, workers.map(lambda task: batches.pack(task.place, judge(task.side)), tasks)
    done = pool.map(partial(batches.judge_batch, judge.recipe, None), batched(tasks, batches.SIDES))
    return judge.recipe, ((task, packed) for batch, own in done for task, (packed, _) in zip(batch, own, strict=True))


def _accounted(
    judged: Iterable[tuple[Task, bytes | EngineError]], total: int, log: Log, progress: Progress | None
) -> Iterator[tuple[int, bytes]]:
    is_empty = True
    for done, (task, outcome) in enumerate(judged, 1):
        if isinstance(outcome, EngineError):
            log.skipped.append(Skipped.at(*task.place[:3], "engine-failed", str(outcome)))
        else:
            is_empty = False
            yield task.player, outcome
        if progress:
            progress(done, max(done, total))
    if is_empty:
        raise nothing_left(log)


def _named(
    groups: Iterator[tuple[int, list[bytes]]],
    players: list[tuple[str, ...]],
    roster: Roster,
    request: Request,
    kept: Counter[int],
) -> Iterator[Player]:
    """Those with enough games. Unless some were asked to be left out, one whose games were all skipped is told so."""
    group = next(groups, None)
    for number, (key, *_) in enumerate(players):
        records: list[bytes] = []
        if group and group[0] == number:
            records, group = group[1], next(groups, None)
        is_expected = request.min_games == 1 and key in roster.played and (kept[number] or not str(request.filters))
        if len(records) >= request.min_games or is_expected:
            yield roster.names[key], records
