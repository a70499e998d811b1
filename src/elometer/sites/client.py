"""Talking to one site: a request at a time, with retries, and to no other host."""

import os
import re
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from email.utils import parsedate_to_datetime
from pathlib import Path
from time import sleep
from typing import TypeVar

import httpx

from elometer.errors import ElometerError, InputError, UsageError
from elometer.notes import Note, Warn
from elometer.sites.accounts import SITES

ADDRESSES = {"lichess": "https://lichess.org", "chesscom": "https://api.chess.com"}
TOKEN_VARIABLE = "ELOMETER_LICHESS_TOKEN"
CONTACT_VARIABLE = "ELOMETER_CONTACT"
TIMEOUT = httpx.Timeout(30, connect=10)
RETRY_WAITS = (1, 2, 4)
OUTAGE_WAITS = (1, 2, 4, 8, 16)  # Lichess can be down for about 20 s
# Seconds after each 429 in a row. Lichess asks for a minute, and sometimes needs more.
BACK_OFF = {"lichess": (60, 120), "chesscom": (5, 20, 60)}
LONGEST_WAIT = 600
MOST_REDIRECTS = 5

T = TypeVar("T")


class SiteError(InputError):
    """The site does not give the games. Those that are stored are still good."""


class MissingError(SiteError):
    """404."""


class GoneError(MissingError):
    """410: never to be asked for again."""


class BrokenAnswerError(ElometerError):
    """An answer that is cut or garbled, and worth asking for again."""


class _OutageError(BrokenAnswerError):
    """The site says that the fault is its own."""


class _TooManyError(Exception):
    def __init__(self, seconds: float) -> None:
        self.seconds = seconds


class Client:
    """`progress` is called often, also in waits, and may raise to cancel. `pause_file` holds a 429 for later runs."""

    def __init__(self, site: str, program: str, pause_file: Path, warn: Warn, progress: Callable[[], None]) -> None:
        self.title, self.warn, self.progress = SITES[site], warn, progress
        self._site, self._pause_file, self._base = site, pause_file, _address(site)
        self._answered = self._slowly = False
        headers, hooks = _headers(site, program), {"request": [self._before_request]}
        try:
            self._http = httpx.Client(
                headers=headers, timeout=TIMEOUT, follow_redirects=True, max_redirects=MOST_REDIRECTS, event_hooks=hooks
            )
        except (ImportError, OSError, ValueError, httpx.InvalidURL) as error:
            raise SiteError(Note("sites.bad-proxy", cause=type(error).__name__)) from None

    def close(self) -> None:
        self._http.close()

    def retry(self, attempt: Callable[[], T], advance: Callable[[], int] = lambda: 0) -> T:
        """Repeat `attempt` until it works. Failures count only while `advance()` stands still."""
        failures = refusals = 0
        while True:
            before = advance()
            self._wait_for_pause()
            try:
                return attempt()
            except _TooManyError as error:
                waits = BACK_OFF[self._site]
                self._pause_file.write_text(str(time.time() + max(error.seconds, waits[min(refusals, len(waits) - 1)])))
                self._slowly, refusals = True, refusals + 1
                if refusals > len(waits):
                    raise SiteError(Note("sites.keeps-refusing", site=self.title)) from None
            except httpx.TooManyRedirects:
                raise SiteError(Note("sites.redirect-circle", site=self.title)) from None
            except (httpx.RequestError, BrokenAnswerError) as error:
                if advance() > before:
                    failures = refusals = 0
                offline = isinstance(error, httpx.ConnectError | httpx.ConnectTimeout) and not self._answered
                pauses = OUTAGE_WAITS if isinstance(error, _OutageError) else RETRY_WAITS
                if offline or failures >= len(pauses):
                    cause = getattr(error, "note", str(error)) or Note("sites.timed-out")
                    kind = "sites.unreachable" if offline else "sites.no-whole-answer"
                    raise SiteError(Note(kind, site=self.title, cause=cause)) from None
                self._wait(pauses[failures])
                failures += 1

    @contextmanager
    def get(
        self, path: str, query: Mapping[str, str | int] | None = None, headers: Mapping[str, str] | None = None
    ) -> Iterator[httpx.Response]:
        """A 200 or a 304, with its body still to be read. For use within `retry`."""
        with self._http.stream("GET", str(self._base).rstrip("/") + path, params=query, headers=headers) as response:
            self._answered = True
            self._check(response)
            yield response

    def _before_request(self, request: httpx.Request) -> None:
        """Also before each one that a redirect asks for."""
        if (request.url.scheme, request.url.netloc) != (self._base.scheme, self._base.netloc):
            raise SiteError(Note("sites.redirect-away", site=self.title, host=request.url.host))
        self._wait(1 if self._slowly else 0)

    def _check(self, response: httpx.Response) -> None:
        status = response.status_code
        if status in (404, 410) and self._site == "chesscom" and b"internal error" in _beginning(response):
            raise _OutageError(Note("sites.internal-error"))
        if status == 404:
            raise MissingError(Note("sites.unknown-account", site=self.title))
        if status == 410:
            raise GoneError(Note("sites.closed-account", site=self.title))
        if status == 429:
            asked = response.headers.get("Retry-After", "")
            date = unix_time(asked)
            raise _TooManyError(date - time.time() if date else int(asked) if re.fullmatch("[0-9]{1,9}", asked) else 0)
        if status >= 500 or status == 408:
            raise _OutageError(Note("sites.status", status=status))
        if status in (401, 403) and "Authorization" in self._http.headers:
            raise SiteError(Note("sites.token-refused", site=self.title, status=status, variable=TOKEN_VARIABLE))
        if status == 403:
            raise SiteError(Note("sites.refused", site=self.title, variable=CONTACT_VARIABLE))
        if status != 200 and not (status == 304 and any(key.startswith("if-") for key in response.request.headers)):
            raise SiteError(Note("sites.odd-status", site=self.title, status=status))

    def _wait_for_pause(self) -> None:
        left = 0.0
        with suppress(FileNotFoundError, ValueError):
            left = float(self._pause_file.read_text()) - time.time()
        if LONGEST_WAIT < left <= 86400:
            raise SiteError(Note("sites.long-pause", site=self.title, minutes=left / 60))
        if 0 < left <= LONGEST_WAIT:
            self.warn(Note("sites.pause", site=self.title, seconds=left))
            self._wait(left)
        self._pause_file.unlink(missing_ok=True)

    def _wait(self, seconds: float) -> None:
        self.progress()
        while seconds > 0:
            sleep(min(seconds, 0.25))
            seconds -= 0.25
            self.progress()


def _beginning(response: httpx.Response) -> bytes:
    return next(response.iter_bytes(1000), b"").lower()


def unix_time(text: str) -> float | None:
    """An HTTP date in Unix seconds."""
    try:
        return parsedate_to_datetime(text).timestamp()
    except (ValueError, OverflowError):
        return None


def _address(site: str) -> httpx.URL:
    variable = f"ELOMETER_{site.upper()}_URL"
    with suppress(httpx.InvalidURL, UnicodeError):
        url = httpx.URL(os.environ.get(variable, "").strip() or ADDRESSES[site])
        if url.scheme in ("http", "https") and url.host and (url.port or 0) < 65536 and not (url.query or url.fragment):
            return url
    raise UsageError(Note("sites.bad-address", variable=variable, example=ADDRESSES[site]))


def _headers(site: str, program: str) -> dict[str, str]:
    contact = os.environ.get(CONTACT_VARIABLE, "").strip()
    if not re.fullmatch(r"[ -'*-\[\]-~]{0,200}", contact):
        raise UsageError(Note("sites.bad-contact", variable=CONTACT_VARIABLE))
    headers = {"User-Agent": f"{program} (chess game analysis; contact: {contact or 'not given'})"}
    if site == "lichess":  # it looks for words such as `curl` anywhere in the User-Agent, and then answers 404
        headers = {"User-Agent": f"{program} (chess game analysis)", **({"From": contact} if contact else {})}
    if site == "lichess" and (token := os.environ.get(TOKEN_VARIABLE, "").strip()):
        if not re.fullmatch(r"\w+", token, re.ASCII):
            raise UsageError(Note("sites.bad-token", variable=TOKEN_VARIABLE))
        headers["Authorization"] = f"Bearer {token}"
    return headers
