"""The work behind the main page, each job on a thread: fetch, estimate at once, estimate by the engine, report."""

import logging
import os
import secrets
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from starlette.exceptions import HTTPException

from elometer.errors import ElometerError, EngineError
from elometer.games.reader import Log
from elometer.games.reading import read_games
from elometer.io.files import home
from elometer.io.sources import open_sources
from elometer.notes import plural
from elometer.play.options import Path, nothing_left
from elometer.engine.pool import required_engine
from elometer.players.roster import Roster
from elometer.ratings.blame import blame
from elometer.scales.scale import parse_pool
from elometer.sites.accounts import Account
from elometer.sites.fetching import fetch
from elometer.views.json_text import to_json
from elometer.web import limits
from elometer.web.questions import Games
from elometer.web.replies import failure
from elometer.web.uploads import Uploads

if TYPE_CHECKING:
    from elometer.play.estimate.estimation import Estimates
    from elometer.play.insights.results import Finding

_PATIENCE = 5  # seconds for the jobs to end when the server does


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
    findings: Sequence["Finding"]
    findings_note: str


class Job:
    """`status` is replaced whole, and only after what it announces is there, so that readers need no lock."""

    def __init__(self, asked: Games, uploads: Uploads, engine: str | None, engines: threading.Lock) -> None:
        self.status = Status(secrets.token_urlsafe(12))
        self.estimates: Estimates | None = None
        self.report: Report | None = None
        self.hide = uploads.hide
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

    def _without_paths(self, message: str) -> str:
        return self.hide(message).replace(f"{home()}{os.sep}", f"[elometer's home folder]{os.sep}")

    def _warn(self, *messages: str) -> None:
        self._go_on(warnings=tuple(dict.fromkeys((*self.status.warnings, *map(self._without_paths, messages)))))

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
            error.args = (self._without_paths(str(error)).removeprefix(f"{self._asked.account}: "),)
            ending = {"state": "failed", **failure(error, "account" if self._asked.account else "files")}
        except Exception:
            logging.getLogger(__name__).exception("a job failed")
            ending = {"state": "failed", "error": "a fault in elometer stopped the job; its terminal has the details"}
        finally:
            self._uploads.close()
        self._set(stage=None, **ending)

    def _work(self) -> dict[str, object]:
        paths: Sequence[Path] = self._asked.files
        player = self._asked.player
        if self._asked.account:
            paths, name = self._fetch(self._asked.account)
            player = player or name
        self._go_on(stage="reading", done=0, total=None)
        with open_sources(paths) as sources:
            roster = Roster.take(sources)
        with blame("player"):
            keys = roster.find(player) if player else roster.obvious()
        if len(keys) > 1:
            return {"state": "choose-player", "players": _choices(roster, paths)}
        options = {"player": roster.names[keys.pop()], "scale": self._asked.scale, "engine": self._engine}

        self._go_on(stage="instant")
        self._estimate(paths, options, "instant")
        if self._asked.method == "best":
            try:
                required_engine(self._engine)
                with self._turn():
                    self._estimate(paths, options, "best")
                    return self._report(paths, options, "best")
            except EngineError as error:
                self._warn(f"No engine was used, so the estimate is a little less accurate: {error}")
                if self.status.method != "instant":
                    self._estimate(paths, options, "instant")
        return self._report(paths, options, "instant")

    def _fetch(self, account: Account) -> tuple[list[str], str]:
        """The file of the account's games, and the player's name in them."""
        self._go_on(stage="fetching")
        [got] = fetch([account], self._warn, lambda games: self._go_on(done=games), self._asked.max)
        if got.older:
            self._warn(f"These are the most recent {plural(got.games, 'game')} of {account}.")
        with open(got.file, "rb") as games:
            return [self._uploads.keep(f"{account.site}-{account.name}.pgn", games)], got.player

    def _estimate(self, paths: Sequence[Path], options: dict[str, Any], method: str) -> None:
        from elometer.play.estimate.estimation import estimate

        found = estimate(paths, method=method, played_in=self._asked.played_in, progress=self._progress, **options)
        self._warn(*found.warnings)
        self.estimates = found
        self._go_on(method=method)

    def _report(self, paths: Sequence[Path], options: dict[str, Any], method: str) -> dict[str, object]:
        from elometer.play.insights.insight import insights
        from elometer.players.request import Filters
        from elometer.views.pages.report import report_html
        from elometer.views.tables.insight_sheets import summary

        self._go_on(stage="report", done=0, total=None)
        filters = Filters(played_in=parse_pool(self._asked.played_in))
        found = insights(paths, method=method, filters=filters, progress=self._progress, **options)
        self._warn(*found.warnings)
        self.report = Report(
            report_html(found), self.hide(to_json(summary(found))), found.findings, found.findings_note
        )
        return {"state": "done"}


def _choices(roster: Roster, paths: Sequence[Path]) -> list[dict[str, object]]:
    """Those with most games first. A side without a name goes by its colour."""
    if len(roster.played) > 1:
        return [{"name": roster.names[key], "games": games} for key, games in roster.played.most_common(limits.PLAYERS)]
    log = Log()
    for game in read_games(paths, log):
        return [{"name": name, "games": roster.games} for name in (game.white or "White", game.black or "Black")]
    raise nothing_left(log)


class Jobs:
    def __init__(self, engine: str | None) -> None:
        self.engine = engine
        self._engines = threading.Lock()
        self._jobs: dict[str, Job] = {}
        self._lock = threading.Lock()

    def start(self, asked: Games, uploads: Uploads) -> Job:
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
