"""Work that outlasts a request, each job on a thread, and whose turn it is at the engines."""

import itertools
import logging
import secrets
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import TypeVar

from starlette.exceptions import HTTPException

from elometer.errors import ElometerError
from elometer.notes import Wording
from elometer.web import limits
from elometer.web.replies import failure
from elometer.web.uploads import Uploads

Ending = Mapping[str, object]
_PATIENCE = 5  # seconds for cancelled jobs to end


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


class Job:
    """`status` is replaced whole, and only after what it announces is there, so that readers need no lock.

    Of the jobs that want the engines, the one of the lowest `rank` has them. `blamed` is the field for a failure.
    """

    def __init__(self, jobs: "Jobs", wording: Wording, uploads: Uploads | None, blamed: str) -> None:
        self.status, self.engine = Status(secrets.token_urlsafe(12)), jobs.engine
        self.thread = threading.Thread(target=self._run, name="elometer-job", daemon=True)
        self.rank, self.wants_engines = 0, False
        self._jobs, self._wording, self._uploads, self._blamed = jobs, wording, uploads, blamed
        self._lock = threading.Lock()

    @property
    def is_running(self) -> bool:
        return self.status.state == "running"

    def work(self) -> Ending | None:
        """Returns how it ended, unless that is simply `done`."""
        raise NotImplementedError

    def cancel(self) -> None:
        self._set(state="cancelled", stage=None)

    def go_on(self, **changes: object) -> None:
        """Raises once the job is cancelled."""
        if not self._set(**changes):
            raise _CancelledError

    def begin(self, stage: str) -> None:
        self.go_on(stage=stage, done=0, total=None)

    def progress(self, done: int, total: int) -> None:
        self.go_on(done=done, total=total)
        self._wait_for_turn()

    def warn(self, *messages: str) -> None:
        self.go_on(warnings=tuple(dict.fromkeys((*self.status.warnings, *map(self._wording, messages)))))

    @contextmanager
    def turn(self, stage: str) -> Iterator[None]:
        """The engines take every core. A job gives way between two games, at `progress`."""
        self.wants_engines = True
        try:
            self.begin(stage)
            self._wait_for_turn()
            yield
        finally:
            self.wants_engines = False

    def _wait_for_turn(self) -> None:
        stage = self.status.stage
        while self.wants_engines and self._jobs.is_any_before(self):
            self.go_on(stage="waiting")
            time.sleep(0.1)
        self.go_on(stage=stage)

    def _set(self, **changes: object) -> bool:
        """Nothing changes a job that has ended."""
        with self._lock:
            if running := self.is_running:
                self.status = replace(self.status, **changes)  # type: ignore[arg-type]
            return running

    def _run(self) -> None:
        ending: Ending = {}
        try:
            ending = self.work() or {"state": "done"}
        except _CancelledError:
            pass
        except ElometerError as error:
            note = error.note.values["cause"] if error.note.kind == "fetch.failed" else error.note
            ending = {"state": "failed", **failure(note, self._wording, self._blamed)}
        except Exception:
            logging.getLogger(__name__).exception("a job failed")
            ending = {"state": "failed", "error": "a fault in elometer stopped the job; its terminal has the details"}
        finally:
            if self._uploads:
                self._uploads.close()
        self._set(stage=None, **ending)


class PageJob(Job):
    """`about` is the subject's id, its revision, and what is asked of it. `shown` counts the changes of `parts`.

    One that takes something in ends with the `address` at which it is found, and the `news` to show there.
    """

    def __init__(
        self,
        jobs: "Jobs",
        work: Callable[["PageJob"], Ending | None],
        wording: Wording,
        about: tuple[str, int, str] | None = None,
        uploads: Uploads | None = None,
        blamed: str = "files",
    ) -> None:
        super().__init__(jobs, wording, uploads, blamed)
        self.about, self._work = about, work
        self.parts: Mapping[str, str] = {}
        self.shown = 0
        self.address: str | None = None
        self.news: list[str] = []

    def work(self) -> Ending | None:
        return self._work(self)

    def show(self, parts: Mapping[str, str]) -> None:
        self.parts, self.shown = parts, self.shown + 1


Kind = TypeVar("Kind", bound=Job)


class Jobs:
    """A script's jobs queue for the engines. A page's go before them, and the latest first: someone is waiting."""

    def __init__(self, engine: str | None) -> None:
        self.engine = engine
        self._jobs: dict[str, Job] = {}
        self._numbers = itertools.count(1)
        self._lock = threading.Lock()

    def start(self, make: Callable[[], Job]) -> Job:
        """For a script, which is told when there are too many."""
        with self._lock:
            own = [job for job in self._jobs.values() if not isinstance(job, PageJob)]
            if sum(job.thread.is_alive() for job in own) >= limits.JOBS_AT_ONCE:
                raise HTTPException(429, f"{limits.JOBS_AT_ONCE} jobs are under way; wait for one, or cancel it")
            return self._add(make(), next(self._numbers), own)

    def start_for_page(self, job: PageJob) -> PageJob:
        """Or gives the same work that is under way. The oldest makes room: its page takes it up again when opened.

        One that takes games in could not be taken up again, and so is the last to go.
        """
        with self._lock:
            own, rank = [old for old in self._jobs.values() if isinstance(old, PageJob)], -next(self._numbers)
            for old in own:
                if old.is_running and job.about and old.about == job.about:
                    old.rank = rank
                    return old
                if job.about and old.about and old.about[0] == job.about[0] and old.about[1] < job.about[1]:
                    old.cancel()
            running = sorted((old for old in own if old.is_running), key=lambda old: (bool(old.about), old.rank))
            for old in running[limits.JOBS_AT_ONCE - 1 :]:
                old.cancel()
            return self._add(job, rank, own)

    def _add(self, job: Kind, rank: int, alike: Sequence[Job]) -> Kind:
        for old in [old for old in alike if not old.thread.is_alive()][: max(0, len(alike) + 1 - limits.JOBS_KEPT)]:
            del self._jobs[old.status.id]
        self._jobs[job.status.id], job.rank = job, rank
        job.thread.start()
        return job

    def find(self, key: str, kind: type[Kind]) -> Kind:
        if not isinstance(job := self._jobs.get(key), kind):
            raise HTTPException(
                404, f"there is no such job; the server keeps the last {limits.JOBS_KEPT} until it stops"
            )
        return job

    def is_any_before(self, job: Job) -> bool:
        with self._lock:
            return any(one.wants_engines and one.is_running and one.rank < job.rank for one in self._jobs.values())

    def close(self, subject: str | None = None) -> None:
        """Ends and forgets every job, or those about one subject."""
        with self._lock:
            jobs = [
                job
                for job in self._jobs.values()
                if subject is None or (isinstance(job, PageJob) and job.about and job.about[0] == subject)
            ]
            for job in jobs:
                self._jobs.pop(job.status.id).cancel()
        deadline = time.monotonic() + _PATIENCE
        for job in jobs:
            job.thread.join(max(0, deadline - time.monotonic()))
