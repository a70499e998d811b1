"""Puts one player's games to the engine and the model, and draws the insights."""

import datetime
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from elometer.engine.labels import LABEL_DEPTH
from elometer.engine.searches import EVERY_MOVE, LABELS, one_label
from elometer.errors import EngineError
from elometer.games.model import Side
from elometer.games.reader import Log
from elometer.notes import Note
from elometer.play.estimate.conclusion import conclude
from elometer.play.insights import breakdowns, mistakes, opening_tree
from elometer.play.insights.findings import findings
from elometer.play.insights.judged_games import JudgedGame, judged, reviewed
from elometer.play.insights.move_strength import MoveStrength
from elometer.play.insights.plan import training_plan
from elometer.play.insights.rating_path import rating_path
from elometer.play.insights.results import Insights, SecondOpinion
from elometer.play.insights.second_opinion import second_opinion
from elometer.play.judge import Judge
from elometer.play.pipeline import Moves, Pipeline, Progress, Task, open_pipeline, searches_alone
from elometer.play.requests import InsightsRequest
from elometer.play.review.explaining import ReviewedMove, explain
from elometer.players.collection import Downloading, open_collection
from elometer.players.roster import Player
from elometer.players.selection import Selection, at_most, nothing_left
from elometer.strength import estimator
from elometer.strength.evidence import Evidence, JudgedSide
from elometer.strength.methods import Method


def insights(
    request: InsightsRequest, progress: Progress | None = None, downloading: Downloading | None = None
) -> Insights:
    with open_collection(request, Log(), downloading) as collection:
        return insights_selected(collection.select([collection.one_player()]), request, progress)


def insights_selected(selection: Selection, request: InsightsRequest, progress: Progress | None = None) -> Insights:
    with open_pipeline(request, selection.log.warnings.append, progress) as pipeline:
        return draw(selection, request, pipeline, Judge.choose(request.method, pipeline))


def draw(selection: Selection, request: InsightsRequest, pipeline: Pipeline, judge: Judge) -> Insights:
    """The estimate is `elometer estimate`'s, from the searches that also score the moves."""
    (player,), log, depth = selection.players or (), selection.log, judge.depth
    games, sides = _judge_games(selection, pipeline, judge, request.review if depth else 0)
    depths = {"estimate": depth, "review": depth, "check": max(LABEL_DEPTH, depth)} if depth else {}
    games = _review(games, request.review, depths["check"], pipeline, log) if depth else games
    repeated = opening_tree.choices(games)
    checked = _check(opening_tree.suspects(repeated) if request.review else [], depths.get("check"), pipeline, log)
    pipeline.advance()

    used = _used(sides, judge.method)
    scale = request.scale or estimator.default_scale([*used.values()] or sides)
    figures = estimator.Figures(used.values(), judge.method, scale) if used else None
    estimate = conclude(player, sides, judge.method, scale, Log(), figures)
    strength, skills = MoveStrength(estimate, used, judge.method, figures), breakdowns.skills(games)
    claims, looked_at, findings_note = findings(games, strength, skills)
    return Insights(
        player=player.names[0],
        names=player.names,
        filters=selection.filters,
        filtered_out=selection.filtered_out,
        estimate=estimate,
        second_opinion=_second_opinion(player, sides, judge),
        plan=training_plan(games, estimate),
        openings={colour: opening_tree.tree([g for g in games if g.colour == colour]) for colour in ("white", "black")},
        opening_errors=tuple(opening_tree.errors(repeated, checked)),
        overall=breakdowns.cell("All games", games, strength),
        findings=claims,
        looked_at=looked_at,
        findings_note=findings_note,
        breakdowns=breakdowns.breakdowns(games, strength),
        repertoire=tuple(breakdowns.repertoire(games)),
        skills=skills,
        rating_path=rating_path(games, strength),
        before_and_after=breakdowns.before_and_after(games, request.split, strength) if request.split else None,
        mistakes=mistakes.costliest(games, request.mistakes),
        upsets=mistakes.upsets(games),
        games=tuple(games),
        engine=judge.engine,
        depths=depths,
        notes=tuple(_notes(games, len(used), request.split)),
        skipped=log.in_order(),
        warnings=tuple(log.warnings),
    )


def _judge_games(
    selection: Selection, pipeline: Pipeline, judge: Judge, to_review: int
) -> tuple[list[JudgedGame], list[JudgedSide]]:
    log, played, games, sides = selection.log, at_most(selection.in_order()), list[JudgedGame](), []
    log.skipped += [one.game.skip("unplayed", Note("play.unplayed")) for one in played if len(one.game.moves) < 2]
    played = [one for one in played if len(one.game.moves) >= 2]
    pipeline.expect(len(played) + min(len(played), to_review))
    finish = partial(_evidence_and_moves, judge)
    for one, found in pipeline.run(
        played, lambda g: Task(g.game.side(g.white), judge.depth, EVERY_MOVE), finish, judge.depth
    ):
        game = one.game
        if isinstance(found, EngineError):
            log.skipped.append(game.skip("engine-failed", found.note))
        else:
            games.append(judged(one, len(games) + 1, found[1]))
            sides.append(JudgedSide(game.file, game.index, game.line, one.white, game.date, found[0]))
    if not games:
        raise nothing_left(log.skipped)
    return games, sides


def _evidence_and_moves(judge: Judge, sides: Sequence[Side], moves: Sequence[Moves]) -> list[tuple[Evidence, Moves]]:
    return list(zip(judge.evidence(sides, moves), moves, strict=True))


def _review(games: list[JudgedGame], most: int, depth: int, pipeline: Pipeline, log: Log) -> list[JudgedGame]:
    """The latest games first, so that an interrupted run has stored those that matter most."""
    latest, found = games[::-1][:most], games[:]
    for game, moves in pipeline.run(latest, lambda g: Task(g.game.side(g.white), depth, LABELS), searches_alone, depth):
        if isinstance(moves, EngineError):
            log.warnings.append(game.game.skip("engine-failed", Note("play.unchecked", cause=moves.note)).message)
        else:
            found[game.number - 1] = reviewed(game, moves)
    return found


def _check(
    suspects: list[opening_tree.Played], depth: int | None, pipeline: Pipeline, log: Log
) -> dict[opening_tree.Choice, ReviewedMove]:
    def task(suspect: opening_tree.Played) -> Task:
        return Task(suspect[0].game.side(suspect[0].white), depth, one_label(suspect[1]))

    checked = {}
    for (game, ply), moves in pipeline.run(suspects, task, searches_alone, depth):
        if isinstance(moves, EngineError):
            log.warnings.append(game.game.skip("engine-failed", Note("play.unchecked", cause=moves.note)).message)
        elif choice := game.choice(ply):
            checked[choice] = next(explain(game.game, moves))
    return checked


def _second_opinion(player: Player, sides: Sequence[JudgedSide], judge: Judge) -> SecondOpinion | None:
    """Of all the games together, as their ACPL is."""
    if judge.engine is None:
        return None
    method = Judge.with_engine("acpl", judge.engine, judge.depth, lambda _: None).method
    estimate = conclude(player, [replace(side, date=None) for side in sides], method, None, Log())
    return second_opinion(estimate, [side.evidence for side in _used(sides, method).values()], method)


def _used(sides: Sequence[JudgedSide], method: Method) -> dict[int, JudgedSide]:
    """What counts towards the estimate, by the number of its game."""
    reasons = estimator.why_unused(sides, method)
    return {number: side for number, side in enumerate(sides, 1) if not reasons[number - 1]}


def _notes(games: Sequence[JudgedGame], used: int, split: datetime.date | None) -> Iterator[Note]:
    if not games[0].analysis:
        yield Note("play.engine-unused")
    if len({game.pool for game in games}) > 1:
        yield Note("play.several-pools")
    counts = {
        "play.results-only": len(games) - used,
        "play.without-result": sum(game.score is None for game in games),
        "play.without-ratings": sum(game.lead is None for game in games),
        "play.without-date": sum(not game.game.date for game in games) if split else 0,
    }
    yield from (Note(kind, games=count) for kind, count in counts.items() if count)
