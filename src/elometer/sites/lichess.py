"""Lichess's export: one stream of games, the latest to have begun first.

The store's state has `gaps`, the spans of starting times (both ends included) in which a game may be missing, and
`playing`, the starting time of each game that was seen unfinished. A gap shrinks as its games arrive.
"""

import json
import time
from collections.abc import Iterator
from contextlib import closing

from elometer.sites.client import BrokenAnswerError, Client
from elometer.sites.store import END_OF_TIME, Record, Store, Wanted

EARLIEST = 1356998400070  # Lichess takes no earlier time
LONGEST_LINE = 1 << 22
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
        self.spare = 2

    def run(self) -> bool:
        if self.playing:
            for key in self.playing.keys() - self.client.persist(self._still_playing):
                self.gaps.append([self.playing.pop(key)] * 2)
        for gap in sorted(self.gaps, reverse=True):
            while max(gap[0], self.wanted.since) <= gap[1] and self._lacking(gap) != 0:
                self.client.persist(lambda gap=gap: self._narrow(gap), lambda: len(self.seen))  # type: ignore[misc]
                if gap[1] == END_OF_TIME:  # the account has no game in it yet
                    break
        return any(first <= last < END_OF_TIME for first, last in self.gaps)

    def _lacking(self, gap: list[int]) -> int | None:
        most = self.wanted.most
        return None if most is None else max(0, most - self.store.count(gap[1]))

    def _still_playing(self) -> set[str]:
        return {game["id"] for game in self._stream(finished="false") if game["status"] in _UNFINISHED}

    def _narrow(self, gap: list[int]) -> None:
        """One request. It overlaps what is known, since games may share a time and a bound may be exclusive."""
        first, lacking = max(gap[0], self.wanted.since), self._lacking(gap)
        query = {"since": first - 1} if first > EARLIEST else {}
        if gap[1] < END_OF_TIME:
            query["until"] = max(gap[1] + 1, EARLIEST)
        if lacking:
            query["max"] = min(lacking + len(self.playing) + self.spare, 1 << 30)
        batch: list[tuple[str, int, Record]] = []
        lines, before, saved = 0, list(gap), time.monotonic()
        try:
            with closing(self._stream(**query)) as games:
                for game in games:
                    lines += 1
                    batch += self._take(game, gap)
                    if time.monotonic() - saved > 0.5:
                        self.store.save(batch)
                        batch, saved = [], time.monotonic()
        finally:
            if lines:
                self.store.save(batch)
        if lines >= query.get("max", lines + 1):
            self.spare *= 2
        elif gap == before and gap[1] < END_OF_TIME:  # only an answer without news proves that none was cut off
            gap[1] = first - 1
            self.gaps[:] = [other for other in self.gaps if other[0] <= other[1]]
            self.store.save()

    def _take(self, game: Record, gap: list[int]) -> list[tuple[str, int, Record]]:
        key, began = game["id"], game["createdAt"]
        if began >= max(gap[0], self.wanted.since) and gap[1] == END_OF_TIME:
            self.gaps.append([began + 1, END_OF_TIME])
        if began >= max(gap[0], self.wanted.since):
            gap[1] = min(gap[1], began)
        self.seen.add(key)
        if game["status"] in _UNFINISHED:
            self.playing[key] = began
            return []
        self.playing.pop(key, None)
        return [(key, began, game)]

    def _stream(self, **query: str | int) -> Iterator[Record]:
        query = {"clocks": "true", "opening": "true", "ongoing": "true", "sort": "dateDesc", **query}
        with self.client.get(f"/api/games/user/{self.name}", query, {"Accept": "application/x-ndjson"}) as response:
            rest = b""
            for chunk in response.iter_bytes():
                *lines, rest = (rest + chunk).split(b"\n")
                yield from (_game(line) for line in lines if line.strip())
                if len(rest) > LONGEST_LINE:
                    raise BrokenAnswerError("a line has no end")
                self.client.beat()
            if rest.strip():
                yield _game(rest)


def _game(line: bytes) -> Record:
    try:
        match game := json.loads(line):
            case {"id": str(key), "createdAt": int(began), "status": str()} if key.isascii() and 0 < began < 1 << 46:
                return dict(game)
    except (ValueError, RecursionError):
        pass
    raise BrokenAnswerError(f"a line is not a game: {line[:40].decode(errors='replace')!r}")
