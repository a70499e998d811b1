"""Accounts in place of files: downloading their games, and handing them on as PGN."""

import datetime
import hashlib
import logging
import os
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, TYPE_CHECKING

from elometer import __version__
from elometer.errors import InputError, UsageError
from elometer.io.files import home, whole_file
from elometer.notes import plural
from elometer.sites.accounts import SITES, Account, parse_account

if TYPE_CHECKING:
    from elometer.sites.store import Store, Wanted

RECENT = 300
COPY_LIFE = 2 * 86400  # seconds; longer than any run that reads a copy
NEWS = logging.getLogger(__name__)  # `resolve`'s warnings as they arise, for a display; the jobs keep theirs to the end

Warn = Callable[[str], None]
Progress = Callable[[int], None]


@dataclass(frozen=True)
class Resolved:
    """`paths` has a PGN file for each account. `names` has the accounts' players, as their games spell them."""

    paths: tuple[str | os.PathLike[str], ...]
    names: tuple[str, ...]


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


def resolve(paths: Sequence[str | os.PathLike[str]], warn: Warn, progress: Progress | None = None) -> Resolved:
    """Replace each account by a file of its `RECENT` latest games. A file of that name comes first.

    `progress` gets the number of games received so far, also during waits, and may raise to cancel.
    """
    accounts = [parse_account(path) if isinstance(path, str) and not os.path.lexists(path) else None for path in paths]
    wanted = list(dict.fromkeys(filter(None, accounts)))

    def tell(message: str) -> None:
        NEWS.info("%s", message)
        warn(message)

    if wanted and progress:
        progress(0)
    fetched = dict(zip(wanted, fetch(wanted, tell, progress, RECENT), strict=True))
    for account, got in fetched.items():
        if got.older:
            warn(
                f"{account}: using the most recent {plural(got.games, 'game')}; for all of them, "
                f"run `elometer fetch {account} -o games.pgn` and give that file"
            )
    files = [fetched[account].file if account else path for path, account in zip(paths, accounts, strict=True)]
    names = {got.player.lower(): got.player for got in fetched.values()}
    return Resolved(tuple(files), tuple(names.values()))


def fetch(
    accounts: Sequence[Account],
    warn: Warn,
    progress: Progress | None = None,
    most: int | None = None,
    since: datetime.date | None = None,
) -> list[Fetched]:
    """Download what is not stored of each account's games (all, or the `most` recent, from the UTC day `since`)."""
    if most is not None and most < 1:
        raise UsageError(f"the number of games must be 1 or more, not {most}")
    first = 0 if since is None else max(0, (since - datetime.date(1970, 1, 1)).days * 86_400_000)
    done: list[Fetched] = []

    def received(games: int) -> None:
        if progress:
            progress(games + sum(got.new for got in done))

    for account in accounts:
        done.append(_fetch(account, most, first, warn, received))
    return done


def usual_file(account: Account) -> str:
    """Where `elometer fetch` writes the games unless it is told another place."""
    return str(games_folder() / f"{account.site}-{account.name}.pgn")


def _fetch(account: Account, most: int | None, first: int, warn: Warn, progress: Progress) -> Fetched:
    from elometer.sites.client import SiteError
    from elometer.sites.store import Wanted

    wanted = Wanted(most, first)
    with _store(account, warn, progress) as store:
        older, complete = False, True
        try:
            older = _download(account, store, wanted, warn, lambda: progress(store.added))
        except SiteError as error:
            if not store.count(first):
                raise InputError(f"{account}: {error}") from None
            warn(f"{account}: {error}. Using the games that are stored; some may be missing")
            complete = False
        progress(store.added)
        stored = store.count()
        file, games, player = _copy(account, store, wanted, warn)
        older = older or stored > min(most or stored, store.count(first))
        return Fetched(str(account), player, str(file), games, store.added, stored, older, complete)


def games_folder() -> Path:
    return home() / "games"


def _store_file(account: Account) -> Path:
    return games_folder() / f"{account.site}-{account.name}.sqlite"


@contextmanager
def _store(account: Account, warn: Warn, progress: Progress) -> Iterator["Store"]:
    from elometer.sites.store import open_store, site_lock

    untold = [f"waiting for another download from {SITES[account.site]}, which takes one request at a time"]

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
    raise GoneError(f"{store.state['gone']}; if it is open again, move {_store_file(account)} away")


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
    from elometer.sites.pgn import NoGameError, to_pgn

    games, names, left_out = 0, Counter[str](), dict[str, list[str]]()
    for key, record in store.games(wanted):
        try:
            text, players = to_pgn(account.site, record)
        except NoGameError as error:
            left_out.setdefault(str(error), []).append(key)
        else:
            stream.write(text.encode(errors="replace"))
            names.update(players)
            games += 1
    for cause, keys in left_out.items():
        listed = ", ".join(keys[:3]) + (", ..." if len(keys) > 3 else "")
        warn(f"{account}: {plural(len(keys), 'game')} left out, because {cause}: {listed}")
    if not games:
        which = "game that can be read" if left_out else "finished game"
        raise InputError(f"{account}: the account has no {which}{' since that day' if wanted.since else ''}")
    own = (account.name, store.state.get("moved"))
    return games, max(names, key=lambda name: (name.lower() in own, names[name]))
