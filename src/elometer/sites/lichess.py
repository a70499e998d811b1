"""Lichess's export: one stream of games, the latest to have begun first.

The store's state has `gaps`, the spans of starting times (both ends included) in which a game may be missing, and
`playing`, the starting time of each game that was seen unfinished. A gap shrinks as its games arrive.
"""

import json
import time
from collections.abc import Generator
from contextlib import closing
from functools import partial

from elometer.games.site_records import is_aborted
from elometer.notes import Note
from elometer.sites.client import BrokenAnswerError, Client
from elometer.sites.store import END_OF_TIME, Record, Row, Store, Wanted

EARLIEST = 1356998400070  # Lichess takes no earlier time
LONGEST_LINE = 1 << 22
SAVE_EVERY = 0.5  # seconds
_UNFINISHED = ("created", "started")


def download(client: Client, store: Store, name: str, wanted: Wanted) -> bool:
    """Bring the wanted games into the store. True if the site may have older ones."""
    return _Download(client, store, name, wanted).run()


class _Download:
    def __init__(self, client: Client, store: Store, name: str, wanted: Wanted) -> None:
        self.client, self.store, self.name, self.wanted = client, store, name, wanted
        self.gaps: list[list[int]] = store.state.setdefault("gaps", [[0, END_OF_TIME]])
        self.playing: dict[str, int] = store.state.setdefault("playing", {})
        self.seen: set[str] = set()
        self.spare = 0

    def run(self) -> bool:
        if self.playing:
            for key in self.playing.keys() - self.client.retry(self._still_playing):
                self.gaps.append([self.playing.pop(key)] * 2)
        for gap in sorted(self.gaps, reverse=True):
            while self._first(gap) <= gap[1] and self._lacking(gap) != 0:
                self.client.retry(partial(self._narrow, gap), lambda: len(self.seen))
                if gap[1] == END_OF_TIME:  # nothing is new; this gap never closes
                    break
        return any(last < END_OF_TIME for _, last in self.gaps)

    def _first(self, gap: list[int]) -> int:
        return max(gap[0], self.wanted.since)

    def _lacking(self, gap: list[int]) -> int | None:
        most = self.wanted.most
        return None if most is None else max(0, most - self.store.count(gap[1]))

    def _still_playing(self) -> set[str]:
        return {game["id"] for game in self._stream(finished="false") if game["status"] in _UNFINISHED}

    def _narrow(self, gap: list[int]) -> None:
        """One request. It overlaps what is known, since games may share a time and a bound may be exclusive."""
        first, last, lacking = self._first(gap), gap[1], self._lacking(gap)
        if lacking == 0:  # the connection broke after the last game wanted
            return
        query = {"since": first - 1} if first > EARLIEST else {}
        if last < END_OF_TIME:
            query["until"] = max(last + 1, EARLIEST)
        if lacking:
            overlap = self.store.count(last, last) + list(self.playing.values()).count(last)
            query["max"] = min(lacking + overlap + self.spare, 1 << 30)
        received = self._receive(gap, query)
        if gap[1] < last or last == END_OF_TIME:
            return
        if lacking and received >= query["max"]:
            self.spare = 2 * self.spare + 1
        else:  # a cut can look like an end, so only an answer that gets no further closes a gap
            gap[1] = first - 1
            self.gaps[:] = [other for other in self.gaps if other[0] <= other[1]]
            self.store.save()

    def _receive(self, gap: list[int], query: dict[str, int]) -> int:
        """Store games as they come, whatever ends the stream, and count them."""
        batch: list[Row] = []
        received, saved = 0, time.monotonic()
        try:
            with closing(self._stream(**query)) as games:
                for game in games:
                    key, began = game["id"], game["createdAt"]
                    received += 1
                    self.seen.add(key)
                    if game["status"] in _UNFINISHED:
                        self.playing[key] = began
                    elif not is_aborted(game):
                        batch.append((key, began, game))
                    if self._first(gap) <= began < gap[1]:
                        if gap[1] == END_OF_TIME:
                            self.gaps.append([began + 1, END_OF_TIME])
                        gap[1] = began
                    if time.monotonic() - saved > SAVE_EVERY:
                        self.store.save(batch)
                        batch, saved = [], time.monotonic()
        finally:
            if received:
                self.store.save(batch)
        return received

    def _stream(self, **query: str | int) -> Generator[Record, None, None]:
        query = {"clocks": "true", "opening": "true", "ongoing": "true", "sort": "dateDesc", **query}
        with self.client.get(f"/api/games/user/{self.name}", query, {"Accept": "application/x-ndjson"}) as response:
            rest = b""
            for chunk in response.iter_bytes():
                *lines, rest = (rest + chunk).split(b"\n")
                yield from (_game(line) for line in lines if line.strip())
                if len(rest) > LONGEST_LINE:
                    raise BrokenAnswerError(Note("sites.endless-line"))
                self.client.progress()
            if rest.strip():
                yield _game(rest)


def _game(line: bytes) -> Record:
    try:
        match game := json.loads(line):
            case {"id": str(key), "createdAt": int(began), "status": str()} if key.isascii() and 0 < began < 1 << 46:
                return dict(game)
    except (ValueError, RecursionError):
        pass
    raise BrokenAnswerError(Note("sites.line-no-game", text=line[:40].decode(errors="replace")))
