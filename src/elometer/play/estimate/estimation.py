"""How strong some players play: gather their sides, judge each, and conclude."""

from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from operator import itemgetter

from elometer.errors import InputError
from elometer.games.model import Skipped
from elometer.games.reader import Log
from elometer.io.sources import PACKED, Source
from elometer.notes import Note
from elometer.parallel import processes
from elometer.parallel.executor import batched
from elometer.play.estimate.conclusion import Placed, Ranked, Shown, conclude_each, is_listed, judge_each
from elometer.play.judge import Judge
from elometer.play.pipeline import Pipeline, Progress, open_pipeline
from elometer.play.requests import EstimateRequest
from elometer.players.collection import Downloading, open_collection
from elometer.players.selection import Selection
from elometer.strength.results import Estimate

MANY_BYTES = 4_000_000  # of text, from which the games are not held in memory
_PACKING = 8  # about how many times smaller packed PGN is

Take = Callable[[Ranked[Shown]], object]


@dataclass(frozen=True)
class Estimates:
    """The players, strongest first. `engine` and `depth` are None when no engine ran."""

    players: tuple[Estimate, ...]
    skipped: Collection[Skipped]
    warnings: Collection[Note]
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
    delivery: ExitStack | None = None,
) -> Estimates:
    """Hand the players to `take`, some at a time and by name, and return the rest of the answer.

    Each comes as a rank and what `view` made of their estimate. `view` may run in another process. After a large run,
    what was skipped and the warnings are read from disk, and its files are kept until `delivery` ends well.
    """
    log = Log()
    with ExitStack() as stack:
        cluster = None
        if request.scheduler is not None:
            from elometer.parallel.cluster import connect

            cluster = stack.enter_context(connect(request.scheduler, request.engine, request.method != "instant"))
        collection = stack.enter_context(open_collection(request, log, downloading))
        pipeline = stack.enter_context(open_pipeline(request, log.warnings.append, progress, cluster))
        if _text_size(collection.sources) >= MANY_BYTES:
            from elometer.play.estimate.large.run import run_large

            judge = Judge.choose(request.method, pipeline)
            skipped, warnings = run_large(collection, pipeline, judge, view, take, delivery or stack)
            return Estimates((), skipped, warnings, judge.engine, judge.depth)
        roster = collection.roster
        players = [] if request.all_players else collection.named() or roster.leading()
        players = request.with_enough(players) or roster.everyone()
        selection = collection.select(players, expect_others=request.expects_others)
        return _estimate(selection, request, pipeline, view, take)


def _text_size(sources: Sequence[Source]) -> int:
    """A guess, which decides only how the work is done."""
    return sum(source.size * (_PACKING if source.name.lower().endswith((*PACKED, ".zip")) else 1) for source in sources)


def _gathered(run: Callable[[Callable[[Estimate], Estimate], Take[Estimate]], Estimates]) -> Estimates:
    ranked: Ranked[Estimate] = []
    rest = run(_unchanged, ranked.extend)
    players = tuple(strongest_first(ranked))
    return replace(rest, players=players, skipped=tuple(rest.skipped), warnings=tuple(rest.warnings))


def _unchanged(player: Estimate) -> Estimate:
    return player


def _estimate(
    selection: Selection,
    request: EstimateRequest,
    pipeline: Pipeline,
    view: Callable[[Estimate], Shown],
    take: Take[Shown],
) -> Estimates:
    log, judge = selection.log, Judge.choose(request.method, pipeline)
    players = [(player, list[Placed]()) for player in selection.players or ()]
    for number, game, white in selection.seats():
        players[number][1].append(Placed(game.file, game.index, game.line, game.date, game.side(white)))
    is_filtered = bool(selection.filters.in_force())
    if not (players := [pair for pair in players if is_listed(pair[0], len(pair[1]), request.min_games, is_filtered)]):
        raise InputError(request.too_few_games())
    pipeline.expect(sum(len(own) for _, own in players))
    judged = list(judge_each(players, judge, pipeline, log.skipped.append))
    executor = pipeline.executor() if len(players) > 1 else pipeline.threads
    batches = batched(judged, processes.SIDES, lambda pair: len(pair[1]) + 2)
    for _, (found, unused) in executor.map(partial(conclude_each, judge, request.scale, view), batches):
        log.skipped += unused
        take(found)
    return Estimates((), log.in_order(), tuple(log.warnings), judge.engine, judge.depth)
