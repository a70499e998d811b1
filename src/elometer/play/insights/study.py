"""Puts one player's chosen games to the engine and the model, and draws the insights."""

import datetime
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from typing import TypeVar

from elometer.engine.losses import MoveLoss
from elometer.engine.study import CHECK_DEPTH, check_move, review_side
from elometer.errors import EngineError
from elometer.games.reader import Log
from elometer.notes import plural
from elometer.parallel.executor import Workers
from elometer.play.estimate.batches import conclude
from elometer.play.estimate.judge import Judge
from elometer.play.insights import breakdowns, mistakes
from elometer.play.insights.board_facts import board_facts_of
from elometer.play.insights.findings import findings
from elometer.play.insights.move_strength import MoveStrength
from elometer.play.insights.rating_path import history
from elometer.play.insights.results import Insights, SecondOpinion
from elometer.play.insights.second_opinion import second_opinion
from elometer.play.insights.side_analysis import analysis_of
from elometer.play.options import Progress, check_limits, nothing_left
from elometer.players.player_games import JudgedGame, PlayerGame
from elometer.players.selection import Selection
from elometer.ratings import limits
from elometer.scales.scale import parse_scale
from elometer.strength import estimator
from elometer.strength.evidence import Evidence, JudgedSide
from elometer.strength.methods import Method

Task = TypeVar("Task")
Result = TypeVar("Result")
MISTAKES, MOST_MISTAKES = 12, 500


@dataclass(frozen=True)
class Settings:
    """The flags of `elometer insights` that say how games are studied."""

    method: str = "best"
    scale: str | None = None
    depth: int | None = None
    jobs: int | None = None
    engine: str | None = None
    cache: bool = True
    mistakes: int = MISTAKES

    def __post_init__(self) -> None:
        check_limits(self.depth, self.jobs)
        limits.one_of("method", self.method, ("best", "instant"))
        limits.within("the number of mistakes", self.mistakes, 0, MOST_MISTAKES)
        if self.scale is not None:
            parse_scale(self.scale)


class Study:
    """The estimate is `elometer estimate`'s, from the searches that also score the moves."""

    def __init__(self, settings: Settings, workers: Workers, warn: Callable[[str], None]) -> None:
        self._settings, self._workers = settings, workers
        self._judge = Judge(settings.method, settings.depth, settings.engine, workers, warn)
        self._reviewer, self._depths = None, {}
        if depth := self._judge.depth:
            self._reviewer = Judge("acpl", settings.depth, settings.engine, workers, lambda _: None)
            self._depths = {"estimate": depth, "review": depth, "check": max(CHECK_DEPTH, depth + 4)}

    def __call__(
        self, chosen: Selection, split: datetime.date | None, log: Log, progress: Progress | None = None
    ) -> Insights:
        name, wanted, done = chosen.names[0], self._settings.mistakes if self._reviewer else 0, 0
        total = len(chosen.games) + 2 * wanted

        def run(work: Callable[[Task], Result], tasks: Sequence[Task]) -> Iterator[tuple[Task, Result | EngineError]]:
            nonlocal done
            for pair in self._workers.map(work, tasks):
                done += 1
                if progress:
                    progress(done, total)
                yield pair

        games: list[JudgedGame] = []
        records: list[JudgedSide] = []
        for own, found in run(self._search, chosen.games):
            if isinstance(found, EngineError):
                log.skipped.append(own.game.skip("engine-failed", str(found)))
                continue
            course, (evidence, moves) = board_facts_of(own.game), found
            facts = (getattr(own, field.name) for field in fields(own))
            games.append(JudgedGame(*facts, len(games) + 1, course, analysis_of(moves, course) if moves else None))  # type: ignore[call-arg]
            records.append(_record(own, evidence))
        if not games:
            raise nothing_left(log)

        checked: dict[int, list[MoveLoss]] = {}
        for (game, _), deep in run(self._check, mistakes.suspects(games, wanted)):
            if isinstance(deep, EngineError):
                log.warnings.append(game.game.skip("engine-failed", f"a mistake could not be checked: {deep}").message)
            else:
                checked.setdefault(game.number, []).append(deep)
        if progress:
            progress(total, total)

        method, scale = self._judge.method, None if self._settings.scale is None else parse_scale(self._settings.scale)
        estimate = conclude(name, records, method, scale, Log())
        used = _used(records, method)
        strength, skills = MoveStrength(estimate, used, method), breakdowns.skills(games)
        claims, looked_at, findings_note = findings(games, strength, skills)
        return Insights(
            player=name,
            names=chosen.names,
            filters=chosen.filters,
            filtered_out=chosen.filtered_out,
            estimate=estimate,
            second_opinion=self._second_opinion(name, records),
            overall=breakdowns.cell("All games", games, strength),
            findings=claims,
            looked_at=looked_at,
            findings_note=findings_note,
            breakdowns=breakdowns.breakdowns(games, strength),
            repertoire=tuple(breakdowns.repertoire(games)),
            skills=skills,
            history=history(games, strength),
            before_and_after=breakdowns.before_and_after(games, split, strength) if split else None,
            mistakes=mistakes.mistakes(games, checked, wanted),
            upsets=mistakes.upsets(games),
            games=tuple(games),
            checked=checked,
            engine=self._judge.engine,
            depths=self._depths,
            notes=tuple(_notes(games, len(used), split is not None)),
            skipped=log.in_order(),
            warnings=tuple(log.warnings),
        )

    def _search(self, own: PlayerGame) -> tuple[Evidence, list[MoveLoss]]:
        side, depth = own.game.side(own.white), self._depths.get("review")
        if depth is None:
            return self._judge(side), []
        moves = self._workers.search("review", side, depth, lambda at: review_side(at, side, depth))
        return self._judge.recipe.evidence(side, moves), moves

    def _check(self, task: tuple[JudgedGame, int]) -> MoveLoss:
        side, ply, depth = task[0].game.side(task[0].white), task[1], self._depths["check"]
        return self._workers.search(f"check-{ply}", side, depth, lambda at: [check_move(at, side, ply, depth)])[0]

    def _second_opinion(self, name: str, records: Sequence[JudgedSide]) -> SecondOpinion | None:
        """Of all the games together, as their ACPL is."""
        if self._reviewer is None:
            return None
        method, timeless = self._reviewer.method, [replace(record, date=None) for record in records]
        games = [record.evidence for record in _used(records, method).values()]
        return second_opinion(conclude(name, timeless, method, None, Log()), games, method)


def _record(own: PlayerGame, evidence: Evidence) -> JudgedSide:
    game = own.game
    return JudgedSide(game.file, game.index, game.line, own.white, game.date, evidence)


def _used(records: Sequence[JudgedSide], method: Method) -> dict[int, JudgedSide]:
    """What counts towards the estimate, by the number of its game."""
    reasons = estimator.why_unused(records, method)
    return {number: record for number, record in enumerate(records, 1) if not reasons[number - 1]}


def _notes(games: Sequence[JudgedGame], judged: int, split: bool) -> Iterator[str]:
    if not games[0].review:
        yield "No engine ran, so there is no accuracy, no mistakes, and nothing on won and lost positions."
    if len({own.pool for own in games}) > 1:
        yield (
            "The games come from several pools. Strength is on one scale throughout; performance is on each "
            "game's own, so across pools compare it with the rating, not by itself."
        )
    remarks = {
        "Too short for the estimate, a repeat, or from an unusual start, and so counted for results only": len(games)
        - judged,
        "Without a result, and so counted for their moves only": sum(own.score is None for own in games),
        "Without both ratings, and so without expected score or performance": sum(own.lead is None for own in games),
        "Without a date, and so neither before nor after": sum(not own.game.date for own in games) * split,
    }
    yield from (f"{remark}: {plural(count, 'game')}." for remark, count in remarks.items() if count)
