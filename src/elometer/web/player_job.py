"""Works out a kept player's page in steps: the strength at once, and then the plan from more and more games."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING
from urllib.parse import urlencode

from elometer.errors import EngineError, InputError
from elometer.games.keys import game_key
from elometer.games.reader import Log
from elometer.kept import answers, history, subjects
from elometer.kept.subjects import Subject
from elometer.notes import Note
from elometer.play.requests import InsightsRequest
from elometer.players.collection import open_collection
from elometer.players.selection import Selection
from elometer.web.jobs import PageJob
from elometer.web.rendering import program, why_no_engine

if TYPE_CHECKING:
    from elometer.play.insights.results import Insights

EARLY_PLANS = (10, 30)  # games
_WORTH_A_WAIT = 5  # games still to review, for which no early plan is shown


def work_on(player: Subject, job: PageJob) -> None:
    with subjects.open_files(player) as sources:
        request = player.request(InsightsRequest, files=sources, engine=job.engine)
        with open_collection(request, Log()) as collection:
            if (found := player.among(collection.roster)) is None:
                raise InputError(Note("web.not-theirs", name=player.name))
            games = collection.select([found], expect_others=True).held()
    _Work(player, job, games, request).run()


def steps(latest: Sequence[str], reviewed: Sequence[str]) -> list[int]:
    """How many of the `latest` games each plan rests on. Games that were `reviewed` before cost no time."""
    waiting = [key not in reviewed for key in latest]
    return [*(n for n in EARLY_PLANS if any(waiting[:n]) and sum(waiting[n:]) > _WORTH_A_WAIT), len(latest)]


class _Work:
    def __init__(self, player: Subject, job: PageJob, games: Selection, request: InsightsRequest) -> None:
        self._player, self._job, self._games, self._request = player, job, games, request
        self._program, self._reviewed = program(job.engine), 0

    def run(self) -> None:
        job = self._job
        if why_no_engine(job.engine):
            return self._publish(self._instant(), final=True)
        before = answers.get(self._player, "reviewed", self._program)
        latest = [game_key(one.game) for one in reversed(self._games.again().in_order())][: self._request.review]
        counts = steps(latest, before.text.split() if before else ())
        if before is None:
            self._first_look()
        try:
            for count in counts:
                with job.turn("engine"):
                    self._with_engine(count, len(latest))
                before = answers.get(self._player, "reviewed", self._program)
        except EngineError:
            if before is None:
                self._publish(self._instant(), final=False)
            raise

    def _instant(self) -> "Insights":
        from elometer.play.insights.one_player import insights_selected

        self._job.begin("instant")
        return insights_selected(self._games.again(), replace(self._request, method="instant"), self._job.progress)

    def _first_look(self) -> None:
        from elometer.views.pages.report import InApp, report_body

        parts = {"page": report_body(self._instant(), InApp(self._review_address, first_look=True))}
        answers.put(self._player, parts, self._program, final=False)
        self._job.show(parts)

    def _with_engine(self, count: int, most: int) -> None:
        from elometer.play.insights.one_player import insights_selected
        from elometer.play.practice.making import make_puzzles

        def progress(done: int, total: int) -> None:
            """Every game gets a quick look, and the latest then a deep one. Each step goes over the last one's."""
            self._reviewed = max(self._reviewed, done - (total - count))
            self._job.go_on(stage="review" if self._reviewed else "engine")
            self._job.progress(*((self._reviewed, most) if self._reviewed else (done, max(1, total - count))))

        job = self._job
        found = insights_selected(self._games.again(), replace(self._request, review=count), progress)
        job.begin("puzzles")
        puzzles = make_puzzles(found, self._request, job.warn, job.progress)
        keys = [game_key(judged.game) for judged in found.games]
        history.keep_puzzles(self._player, puzzles, (item.cause for item in found.plan.items), keys)
        self._publish(found, final=count == most)

    @property
    def _review_address(self) -> str:
        return f"/review/{self._player.id}?game="

    def _publish(self, found: "Insights", final: bool) -> None:
        from elometer.views.pages.report import InApp, openings_body, report_body, report_html

        causes = {puzzle.cause for puzzle in history.practice_of(self._player).puzzles}
        practice = {cause: f"/practice/{self._player.id}?{urlencode({'cause': cause})}" for cause in causes}
        app = InApp(self._review_address, practice)
        parts = {"page": report_body(found, app), "openings": openings_body(found, app)}
        reviewed = " ".join(game_key(judged.game) for judged in found.games if judged.review is not None)
        kept = {**parts, "report": report_html(found).decode(), "reviewed": reviewed}
        answers.put(self._player, kept, self._program, final)
        self._job.show(parts)
