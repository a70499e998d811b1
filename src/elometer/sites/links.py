"""One game, from the address of its page."""

import json
import os
import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from elometer import __version__
from elometer.errors import InputError
from elometer.games.site_records import NoGameError, Record, to_pgn
from elometer.io.sources import Source
from elometer.notes import Note, Warn
from elometer.sites.fetching import games_folder

_LINKS = {
    "lichess": r"lichess\.org/(?!analysis|training|practice|streamer|insights)(?:game/export/|embed/(?:game/)?)?"
    r"([A-Za-z0-9]{8})(?:[\w-]{4})?",
    "chesscom": r"chess\.com/(?:[a-z]{2}/)?(?:analysis/)?(?:game/(?:live/|daily/)?|(?:live|daily)/game/)(\d{1,20})",
}


class GameLink(NamedTuple):
    site: str
    id: str


def parse_link(text: str) -> GameLink | None:
    for site, path in _LINKS.items():
        if match := re.fullmatch(rf"(?:https?://)?(?:www\.|m\.)?{path}(?:[/?#]\S*)?", text.strip(), re.ASCII | re.I):
            return GameLink(site, match[1])
    return None


def link_in(path: object) -> GameLink | None:
    """If it stands in place of a file. A file of that name comes first."""
    return parse_link(path) if isinstance(path, str) and not os.path.lexists(path) else None


@contextmanager
def open_game(link: GameLink, warn: Warn, beat: Callable[[], None] = lambda: None) -> Iterator[Source]:
    """A PGN file that lasts as long as the block. `beat` is called during waits, and may raise to cancel."""
    with tempfile.TemporaryDirectory(prefix="elometer-") as folder:
        (path := Path(folder, "game")).write_text(_fetch_game(link, warn, beat), "utf-8", "replace")
        yield Source(f"{link.site}-{link.id}.pgn", path)


def _fetch_game(link: GameLink, warn: Warn, beat: Callable[[], None]) -> str:
    from elometer.sites.client import BrokenAnswerError, Client, MissingError
    from elometer.sites.store import site_lock

    def ask() -> Record:
        query, headers = {"clocks": "true", "opening": "true"}, {"Accept": "application/json"}
        with client.get(f"/game/export/{link.id}", query, headers) as response:
            try:
                return dict(json.loads(response.read()))
            except (TypeError, ValueError):
                raise BrokenAnswerError(Note("games.odd-record")) from None

    if link.site != "lichess":
        raise InputError(Note("links.only-by-account"))
    folder = games_folder()
    try:
        with (
            site_lock(folder / "lichess.lock", beat),
            closing(Client(link.site, f"elometer/{__version__}", folder / "lichess.pause", warn, beat)) as client,
        ):
            record = client.retry(ask)
        if record.get("status") in ("created", "started"):
            raise InputError(Note("links.unfinished"))
        return to_pgn(link.site, record)[0]
    except MissingError:
        raise InputError(Note("links.no-such-game", id=link.id)) from None
    except NoGameError as error:
        raise InputError(Note("links.unusable", cause=error.note)) from None
