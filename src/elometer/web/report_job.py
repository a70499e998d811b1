"""The API's job, which keeps nothing: fetch, estimate at once, estimate by the engine, report."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from elometer.engine.pool import required_engine
from elometer.errors import EngineError
from elometer.games.reader import Log
from elometer.notes import Note
from elometer.play.requests import EstimateRequest, InsightsRequest, StrengthRequest
from elometer.players.collection import open_collection
from elometer.players.selection import Selection
from elometer.views.json_text import to_json
from elometer.web.fields import FormWording
from elometer.web.intake import GamesOrAccount, ask_whose, fetched
from elometer.web.jobs import Ending, Job, Jobs
from elometer.web.uploads import Uploads

if TYPE_CHECKING:
    from elometer.play.estimate.estimation import Estimates


class JobRequest(GamesOrAccount, StrengthRequest):
    """Starts a job: the instant estimate, then the engine's, then the report. Give `files` or `account`."""


@dataclass(frozen=True)
class Report:
    page: bytes
    insights: str  # JSON


class ReportJob(Job):
    def __init__(self, jobs: Jobs, asked: JobRequest, uploads: Uploads) -> None:
        super().__init__(jobs, FormWording(JobRequest), uploads.hand_over(), "account" if asked.account else "files")
        self.estimates: Estimates | None = None
        self.report: Report | None = None
        self._asked = asked

    def work(self) -> Ending | None:
        """The files are read twice: for their players, and for the chosen one's games, which are then held."""
        asked = self._asked
        if asked.account:
            source, got = fetched(self, asked.account, asked.max)
            self.warn(*[Note("web.recent", games=got.games, account=asked.account)] * got.older)
            asked = asked.as_a(JobRequest, account=None, files=[source], player=asked.player or got.player)
        self.begin("reading")
        with open_collection(asked, Log()) as collection:
            players = collection.named() or collection.roster.obvious()
            if len(players) > 1:
                return ask_whose(collection)
            games = collection.select(players).held()
        self.go_on(stage="instant")
        self._estimate(games, "instant")
        if asked.method == "best":
            try:
                required_engine(self.engine)
                with self.turn("engine"):
                    self._estimate(games, "best")
                    self._report(games, "best")
            except EngineError as error:
                self.warn(Note("web.no-engine", cause=error.note))
                if self.status.method != "instant":
                    self._estimate(games, "instant")
        if self.report is None:
            self._report(games, "instant")
        return None

    def _estimate(self, games: Selection, method: str) -> None:
        from elometer.play.estimate.estimation import estimate_selected

        request = self._asked.as_a(EstimateRequest, method=method, engine=self.engine)
        found = estimate_selected(games.again(), request, self.progress)
        self.warn(*found.warnings)
        self.estimates = found
        self.go_on(method=method)

    def _report(self, games: Selection, method: str) -> None:
        from elometer.play.insights.one_player import insights_selected
        from elometer.views.pages.report import report_html
        from elometer.views.tables.insight_sheets import summary

        self.begin("report")
        request = self._asked.as_a(InsightsRequest, method=method, engine=self.engine)
        found = insights_selected(games.again(), request, self.progress)
        self.warn(*found.warnings)
        self.report = Report(report_html(found), to_json(summary(found)))
