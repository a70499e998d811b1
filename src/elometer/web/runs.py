"""The work behind the main page, each job on a thread: fetch, estimate at once, estimate by the engine, report."""

import logging
import secrets
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from starlette.exceptions import HTTPException

from elometer.engine.pool import required_engine
from elometer.errors import ElometerError, EngineError, UsageError
from elometer.games.reader import Log
from elometer.io.sources import Source
from elometer.notes import Note
from elometer.options.request import Reader, option
from elometer.play.requests import Count, EstimateRequest, InsightsRequest, StrengthRequest
from elometer.players.collection import Collection, open_collection
from elometer.players.selection import Selection
from elometer.ratings.limits import MOST_GAMES
from elometer.sites.accounts import Account
from elometer.sites.fetching import RECENT, fetch, read_account
from elometer.views.json_text import to_json
from elometer.web import limits
from elometer.web.fields import FormWording
from elometer.web.replies import failure
from elometer.web.uploads import Uploads

if TYPE_CHECKING:
    from elometer.play.estimate.estimation import Estimates
    from elometer.play.insights.results import TrainingPlan

_PATIENCE = 5  # seconds for the jobs to end when the server does


class JobRequest(StrengthRequest):
    """Starts a job: the instant estimate, then the engine's, then the report. Give `files` or `account`."""

    account: Annotated[Account | None, Reader(read_account, "ACCOUNT")] = option(
        "Account", "lichess:NAME, chesscom:NAME or a profile's address."
    )
    max: Count = option("Recent games", "How many of the account's games to use.", RECENT, (1, MOST_GAMES))

    def check(self) -> None:
        super().check()
        if bool(self.files) == bool(self.account):
            raise UsageError(Note("web.games-and-account" if self.files else "web.no-games", "files"))


_WORDING = FormWording(JobRequest)


class _CancelledError(Exception):
    pass


@dataclass(frozen=True)
class Status:
    """A job as the API shows it. docs/web.md explains the states and the stages."""

    id: str
    state: str = "running"
    stage: str | None = "reading"
    done: int = 0
    total: int | None = None
    method: str | None = None
    players: Sequence[dict[str, object]] = ()
    warnings: tuple[str, ...] = ()
    error: str | None = None
    fields: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Report:
    page: bytes
    insights: str  # JSON
    plan: "TrainingPlan"


class Job:
    """`status` is replaced whole, and only after what it announces is there, so that readers need no lock."""

    def __init__(self, asked: JobRequest, uploads: Uploads, engine: str | None, engines: threading.Lock) -> None:
        self.status = Status(secrets.token_urlsafe(12))
        self.estimates: Estimates | None = None
        self.report: Report | None = None
        self.thread = threading.Thread(target=self._run, name="elometer-job", daemon=True)
        self._asked, self._uploads, self._engine, self._engines = asked, uploads, engine, engines
        self._lock = threading.Lock()

    def cancel(self) -> None:
        self._set(state="cancelled", stage=None)

    def _set(self, **changes: object) -> bool:
        """Nothing changes a job that has ended."""
        with self._lock:
            running = self.status.state == "running"
            if running:
                self.status = replace(self.status, **changes)  # type: ignore[arg-type]
            return running

    def _go_on(self, **changes: object) -> None:
        if not self._set(**changes):
            raise _CancelledError

    def _progress(self, done: int, total: int) -> None:
        self._go_on(done=done, total=total)

    def _warn(self, *messages: str) -> None:
        self._go_on(warnings=tuple(dict.fromkeys((*self.status.warnings, *map(_WORDING, messages)))))

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """One job at a time has the engines, which take every core."""
        self._go_on(stage="waiting", done=0, total=None)
        while not self._engines.acquire(timeout=0.1):
            self._go_on()
        try:
            self._go_on(stage="engine")
            yield
        finally:
            self._engines.release()

    def _run(self) -> None:
        ending: dict[str, object] = {}
        try:
            ending = self._work()
        except _CancelledError:
            pass
        except ElometerError as error:
            note = error.note.values["cause"] if error.note.kind == "fetch.failed" else error.note
            ending = {"state": "failed", **failure(note, _WORDING, "account" if self._asked.account else "files")}
        except Exception:
            logging.getLogger(__name__).exception("a job failed")
            ending = {"state": "failed", "error": "a fault in elometer stopped the job; its terminal has the details"}
        finally:
            self._uploads.close()
        self._set(stage=None, **ending)

    def _work(self) -> dict[str, object]:
        """The files are read twice: for their players, and for the chosen one's games, which are then held."""
        asked = self._fetched(self._asked.account) if self._asked.account else self._asked
        self._go_on(stage="reading", done=0, total=None)
        with open_collection(asked, Log()) as collection:
            players = collection.named() or collection.roster.obvious()
            if len(players) > 1:
                return {"state": "choose-player", "players": _choices(collection)}
            games = collection.select(players).held()
        self._go_on(stage="instant")
        self._estimate(games, "instant")
        if asked.method == "best":
            try:
                required_engine(self._engine)
                with self._turn():
                    self._estimate(games, "best")
                    return self._report(games, "best")
            except EngineError as error:
                self._warn(Note("web.no-engine", cause=error.note))
                if self.status.method != "instant":
                    self._estimate(games, "instant")
        return self._report(games, "instant")

    def _fetched(self, account: Account) -> JobRequest:
        self._go_on(stage="fetching")
        got = fetch(account, self._warn, lambda games: self._go_on(done=games), self._asked.max)
        if got.older:
            self._warn(Note("web.recent", games=got.games, account=account))
        source = Source(f"{account.site}-{account.name}.pgn", Path(got.file))
        return self._asked.as_a(JobRequest, account=None, files=[source], player=self._asked.player or got.player)

    def _estimate(self, games: Selection, method: str) -> None:
        from elometer.play.estimate.estimation import estimate_selected

        request = self._asked.as_a(EstimateRequest, method=method, engine=self._engine)
        found = estimate_selected(games.again(), request, self._progress)
        self._warn(*found.warnings)
        self.estimates = found
        self._go_on(method=method)

    def _report(self, games: Selection, method: str) -> dict[str, object]:
        from elometer.play.insights.one_player import insights_selected
        from elometer.views.pages.report import report_html
        from elometer.views.tables.insight_sheets import summary

        self._go_on(stage="report", done=0, total=None)
        request = self._asked.as_a(InsightsRequest, method=method, engine=self._engine)
        found = insights_selected(games.again(), request, self._progress)
        self._warn(*found.warnings)
        self.report = Report(report_html(found), to_json(summary(found)), found.plan)
        return {"state": "done"}


def _choices(collection: Collection) -> list[dict[str, object]]:
    """Those with most games first. A side without a name goes by its colour."""
    if len(players := collection.roster.busiest()[: limits.PLAYERS]) > 1:
        return [{"name": f"{p.site}:{p.names[0]}" if p.site else p.names[0], "games": p.games} for p in players]
    game = next(collection.select(None).seats()).game
    return [{"name": name, "games": collection.roster.games} for name in (game.white or "White", game.black or "Black")]


class Jobs:
    def __init__(self, engine: str | None) -> None:
        self.engine = engine
        self._engines = threading.Lock()
        self._jobs: dict[str, Job] = {}
        self._lock = threading.Lock()

    def start(self, asked: JobRequest, uploads: Uploads) -> Job:
        with self._lock:
            ended = [key for key, job in self._jobs.items() if not job.thread.is_alive()]
            if len(self._jobs) - len(ended) >= limits.JOBS_AT_ONCE:
                raise HTTPException(429, f"{limits.JOBS_AT_ONCE} jobs are under way; wait for one, or cancel it")
            for key in ended[: max(0, len(self._jobs) + 1 - limits.JOBS_KEPT)]:
                del self._jobs[key]
            job = Job(asked, uploads.hand_over(), self.engine, self._engines)
            self._jobs[job.status.id] = job
            job.thread.start()
        return job

    def find(self, key: str) -> Job:
        if (job := self._jobs.get(key)) is None:
            raise HTTPException(
                404, f"there is no such job; the server keeps the last {limits.JOBS_KEPT} until it stops"
            )
        return job

    def close(self) -> None:
        with self._lock:
            jobs, deadline = list(self._jobs.values()), time.monotonic() + _PATIENCE
        for job in jobs:
            job.cancel()
        for job in jobs:
            job.thread.join(max(0, deadline - time.monotonic()))
