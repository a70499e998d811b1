"""How strong some players play: judge each of their sides, gather the evidence by player, and conclude."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial
from operator import itemgetter

from elometer.errors import EngineError, InputError
from elometer.games.model import Skipped
from elometer.games.reader import Log
from elometer.notes import Note
from elometer.parallel import processes, spool
from elometer.parallel.cluster import connect
from elometer.parallel.executor import batched
from elometer.play.estimate.conclusion import Shown, conclude_each, packed_evidence, with_place
from elometer.play.judge import Judge, warm_up
from elometer.play.pipeline import Pipeline, Progress, open_pipeline
from elometer.play.requests import EstimateRequest
from elometer.players.collection import Downloading, open_collection
from elometer.players.roster import Player
from elometer.players.selection import Selection
from elometer.strength.results import Estimate

MANY_BYTES = 4_000_000  # of input, which promise enough sides for worker processes before they are counted

Take = Callable[[list[tuple[float, Shown]]], object]


@dataclass(frozen=True)
class Estimates:
    """The players, strongest first. `engine` and `depth` are None when no engine ran."""

    players: tuple[Estimate, ...]
    skipped: tuple[Skipped, ...]
    warnings: tuple[Note, ...]
    engine: str | None
    depth: int | None


def estimate(
    request: EstimateRequest, progress: Progress | None = None, downloading: Downloading | None = None
) -> Estimates:
    return _gathered(partial(estimate_each, request, progress=progress, downloading=downloading))


def estimate_selected(selection: Selection, request: EstimateRequest, progress: Progress | None = None) -> Estimates:
    with open_pipeline(request, selection.log.warnings.append, progress) as pipeline:
        return _gathered(partial(_estimate, selection, request, pipeline))


def strongest_first(ranked: Iterable[tuple[float, Shown]]) -> list[Shown]:
    return [shown for _, shown in sorted(ranked, key=itemgetter(0), reverse=True)]


def estimate_each(
    request: EstimateRequest,
    view: Callable[[Estimate], Shown],
    take: Take[Shown],
    progress: Progress | None = None,
    downloading: Downloading | None = None,
) -> Estimates:
    """Hand the players to `take`, some at a time and by name, and return the rest of the answer.

    Each comes as a rank and what `view` made of their estimate. `view` may run in another process.
    """
    log, address, is_instant = Log(), request.scheduler, request.method == "instant"
    with (
        nullcontext() if address is None else connect(address, request.engine, not is_instant) as cluster,
        open_collection(request, log, downloading) as collection,
        open_pipeline(request, log.warnings.append, progress, cluster) as pipeline,
    ):
        is_large = request.all_players and sum(source.size for source in collection.sources) >= MANY_BYTES
        if is_large and is_instant and not cluster and pipeline.processes.count > 1:
            pipeline.processes.start_early(warm_up)
        roster = collection.roster
        players = roster.everyone() if request.all_players else collection.named() or roster.obvious()
        players = [player for player in players if player.games >= request.min_games]
        if not players:
            raise InputError(Note("play.too-few-games", "min_games", least=request.min_games))
        selection = collection.select(players, expect_others=request.all_players or request.min_games > 1)
        return _estimate(selection, request, pipeline, view, take)


def _gathered(run: Callable[[Callable[[Estimate], Estimate], Take[Estimate]], Estimates]) -> Estimates:
    ranked: list[tuple[float, Estimate]] = []
    return replace(run(_unchanged, ranked.extend), players=tuple(strongest_first(ranked)))


def _unchanged(player: Estimate) -> Estimate:
    return player


def _estimate(
    selection: Selection,
    request: EstimateRequest,
    pipeline: Pipeline,
    view: Callable[[Estimate], Shown],
    take: Take[Shown],
) -> Estimates:
    log, players, judge = selection.log, selection.players or (), Judge.choose(request.method, pipeline)
    pipeline.expect(sum(player.games for player in players if player.is_named) or sum(p.games for p in players))
    with spool.by_player(_judged(selection, judge, pipeline)) as groups:
        waiting = _with_enough(groups, players, selection, request.min_games)
        batches = batched(waiting, processes.SIDES, lambda pair: len(pair[1]) + 2)
        executor, count = pipeline.executor() if len(players) > 1 else pipeline.threads, 0
        for count, (_, (found, unused)) in enumerate(
            executor.map(partial(conclude_each, judge, request.scale, view), batches), 1
        ):
            log.skipped += unused
            take(found)
            if count > 1:
                pipeline.advance()
    if not count:
        raise InputError(Note("play.too-few-games", "min_games", least=request.min_games))
    return Estimates((), log.in_order(), tuple(log.warnings), judge.engine, judge.depth)


def _judged(selection: Selection, judge: Judge, pipeline: Pipeline) -> Iterator[tuple[int, bytes]]:
    finish = partial(packed_evidence, judge)
    for (player, game, white), evidence in pipeline.run(
        selection.seats(), lambda seat: judge.task(seat.game.side(seat.white)), finish, judge.depth
    ):
        if isinstance(evidence, EngineError):
            selection.log.skipped.append(game.skip("engine-failed", evidence.note))
        else:
            yield player, with_place(game, white, evidence)


def _with_enough(
    groups: Iterator[tuple[int, list[bytes]]], players: Sequence[Player], selection: Selection, least: int
) -> Iterator[tuple[Player, list[bytes]]]:
    """Unless some were asked to be left out, a player whose games were all skipped is kept, to be told so."""
    group, is_filtered = next(groups, None), selection.filters.in_force()
    for number, player in enumerate(players):
        sides: list[bytes] = []
        if group and group[0] == number:
            sides, group = group[1], next(groups, None)
        if len(sides) >= least or (least == 1 and player.is_named and (selection.passed[number] or not is_filtered)):
            yield player, sides
