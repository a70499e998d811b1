"""Accounts in place of files: downloading their games, and handing them on as PGN."""

import datetime
import hashlib
import logging
import os
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, TYPE_CHECKING, Annotated, Any

from elometer import __version__
from elometer.errors import InputError, UsageError
from elometer.io.files import home, whole_file
from elometer.notes import Note, Warn
from elometer.options.request import REQUIRED, Day, Request, Whole, list_of, option
from elometer.sites.accounts import SITES, Account, parse_account

if TYPE_CHECKING:
    from elometer.sites.store import Store, Wanted

RECENT = 300
COPY_LIFE = 2 * 86400  # seconds; longer than any run that reads a copy
NEWS = logging.getLogger(__name__)  # warnings as they arise, for a display; an operation keeps them to its end

Progress = Callable[[int], None]


def read_account(given: object) -> Account:
    if found := parse_account(str(given)):
        return found
    raise UsageError(Note("sites.no-account", text=str(given)))


class FetchRequest(Request):
    """Downloads the games of Lichess and Chess.com accounts."""

    accounts: Annotated[
        Sequence[Account], list_of(lambda words: dict.fromkeys(map(read_account, words)), "ACCOUNT")
    ] = option("Accounts", "lichess:NAME, chesscom:NAME or a profile's address.", REQUIRED)
    max: Whole = option("Recent games", "Only each account's N most recent games.", within=(1, 1e9))
    since: Day = option("Since", "Only games from this day (UTC) on.")


@dataclass(frozen=True)
class Fetched:
    """`games` are in `file`, `new` were downloaded now, and `stored` are kept in all.

    `older` is whether the account may have games from before these. `complete` is False if the site failed.
    """

    account: str
    player: str
    file: str
    games: int
    new: int
    stored: int
    older: bool
    complete: bool

    @property
    def site(self) -> str:
        return self.account.partition(":")[0]


Outcomes = tuple[dict[Account, Fetched], dict[Account, Note]]  # what came, and why the rest did not


def resolve(
    paths: Sequence[Any], warn: Warn, progress: Progress | None = None, recent: int = RECENT
) -> tuple[list[Any], list[Fetched]]:
    """Replace each account by a file of its `recent` latest games. A file of that name comes first."""
    accounts = [parse_account(path) if isinstance(path, str) and not os.path.lexists(path) else None for path in paths]
    fetched, failures = _fetch_each(dict.fromkeys(filter(None, accounts)), warn, progress, recent, None)
    if failures:
        raise InputError(next(iter(failures.values())))
    for account, got in fetched.items():
        if got.older:
            warn(Note("fetch.recent-only", account=account, games=got.games))
    files = [fetched[wanted].file if wanted else path for path, wanted in zip(paths, accounts, strict=True)]
    return files, list(fetched.values())


def fetch_each(request: FetchRequest, warn: Warn, progress: Progress | None = None) -> Outcomes:
    """One account's failure does not stop the others."""
    fetched, failures = _fetch_each(request.accounts, warn, progress, request.max, request.since)
    if not fetched:
        raise InputError(Note("fetch.all", causes=list(failures.values())))
    return fetched, failures


def _fetch_each(
    accounts: Iterable[Account], warn: Warn, progress: Progress | None, most: int | None, since: datetime.date | None
) -> Outcomes:
    fetched: dict[Account, Fetched] = {}
    failures: dict[Account, Note] = {}

    def tell(note: Note) -> None:
        NEWS.info("%s", note)
        warn(note)

    def received(games: int) -> None:
        if progress:
            progress(games + sum(got.new for got in fetched.values()))

    for account in accounts:
        received(0)
        try:
            fetched[account] = fetch(account, tell, received, most, since)
        except InputError as error:
            failures[account] = error.note
    return fetched, failures


def usual_file(account: Account) -> str:
    """Where `elometer fetch` writes the games unless it is told another place."""
    return str(games_folder() / f"{account.site}-{account.name}.pgn")


def fetch(
    account: Account, warn: Warn, progress: Progress, most: int | None = None, since: datetime.date | None = None
) -> Fetched:
    """Download what is not stored of the account's games: all, or the `most` recent, from the UTC day `since`.

    `progress` gets the number of games received so far, also during waits, and may raise to cancel.
    """
    from elometer.sites.client import SiteError
    from elometer.sites.store import Wanted

    first = 0 if since is None else max(0, (since - datetime.date(1970, 1, 1)).days * 86_400_000)
    wanted = Wanted(most, first)
    with _store(account, warn, progress) as store:
        older, complete = False, True
        try:
            older = _download(account, store, wanted, warn, lambda: progress(store.added))
        except SiteError as error:
            if not store.count(first):
                raise InputError(Note("fetch.failed", account=account, cause=error.note)) from None
            warn(Note("fetch.incomplete", account=account, cause=error.note))
            complete = False
        progress(store.added)
        stored = store.count()
        file, games, player = _copy(account, store, wanted, warn)
        older = older or stored > min(most or stored, store.count(first))
        return Fetched(str(account), player, str(file), games, store.added, stored, older, complete)


def forget(account: Account) -> None:
    """Remove the account's stored games, and the copies that were made of them."""
    from elometer.sites.store import site_lock

    folder, stem = games_folder(), _store_file(account).stem
    with site_lock(folder / f"{account.site}.lock", lambda: None):
        for file in (*folder.glob(f"{stem}.sqlite*"), *folder.glob(f"pgn/{stem}.*.pgn")):
            file.unlink(missing_ok=True)


def games_folder() -> Path:
    return home() / "games"


def _store_file(account: Account) -> Path:
    return games_folder() / f"{account.site}-{account.name}.sqlite"


@contextmanager
def _store(account: Account, warn: Warn, progress: Progress) -> Iterator["Store"]:
    from elometer.sites.store import open_store, site_lock

    untold = [Note("fetch.waiting", site=SITES[account.site])]

    def waiting() -> None:
        if untold:
            warn(untold.pop())
        progress(0)

    with (
        site_lock(games_folder() / f"{account.site}.lock", waiting),
        open_store(_store_file(account)) as store,
    ):
        yield store


def _download(account: Account, store: "Store", wanted: "Wanted", warn: Warn, beat: Callable[[], None]) -> bool:
    from elometer.sites import chesscom, lichess
    from elometer.sites.client import Client, GoneError

    download = lichess.download if account.site == "lichess" else chesscom.download
    pause_file = games_folder() / f"{account.site}.pause"
    if "gone" not in store.state:
        try:
            with closing(Client(account.site, f"elometer/{__version__}", pause_file, warn, beat)) as client:
                return download(client, store, account.name, wanted)
        except GoneError as error:
            store.state["gone"] = str(error)
            store.save()
    raise GoneError(Note("fetch.gone", cause=store.state["gone"], path=_store_file(account)))


def _copy(account: Account, store: "Store", wanted: "Wanted", warn: Warn) -> tuple[Path, int, str]:
    """A PGN file that is named for its contents, so that no later download changes it under a reader."""
    folder = games_folder() / "pgn"
    folder.mkdir(exist_ok=True)
    for old in folder.iterdir():
        with suppress(OSError):
            if old.stat().st_mtime < time.time() - COPY_LIFE:
                old.unlink()
    draft = folder / f".{account.site}.draft"
    with whole_file(draft) as stream:
        games, player = _write(stream, account, store, wanted, warn)
    with draft.open("rb") as written:
        digest = hashlib.file_digest(written, "sha256").hexdigest()[:10]
    file = folder / f"{account.site}-{account.name}.{digest}.pgn"
    with suppress(PermissionError):  # on Windows, while another run reads the same games
        draft.replace(file)
    return file, games, player


def _write(stream: IO[bytes], account: Account, store: "Store", wanted: "Wanted", warn: Warn) -> tuple[int, str]:
    """The number of games, and the player's name in them."""
    from elometer.games.site_records import NoGameError, to_pgn

    games, names, left_out = 0, Counter[str](), dict[Note, list[str]]()
    for key, record in store.games(wanted):
        try:
            text, players = to_pgn(account.site, record)
        except NoGameError as error:
            left_out.setdefault(error.args[0], []).append(key)
        else:
            stream.write(text.encode(errors="replace"))
            names.update(players)
            games += 1
    for cause, keys in left_out.items():
        warn(
            Note(
                "fetch.left-out",
                account=account,
                games=len(keys),
                cause=cause,
                ids=keys[:3] + ["..."] * (len(keys) > 3),
            )
        )
    if not games:
        when = Note("fetch.since") if wanted.since else None
        cause = Note("fetch.none-readable" if left_out else "fetch.none-finished", when=when)
        raise InputError(Note("fetch.failed", account=account, cause=cause))
    spellings = (account.name, store.state.get("moved"))
    return games, max(names, key=lambda name: (name.lower() in spellings, names[name]))
