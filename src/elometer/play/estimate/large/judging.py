"""From the sorted sides to estimates: how they are cut into parts, and what a worker makes of one."""

import pickle
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import IO, Any, NamedTuple, TypeVar

from elometer.play.estimate.conclusion import Placed, Ranked, conclude_each, is_listed
from elometer.play.estimate.large.cells import side_in, text_in
from elometer.play.judge import Judge
from elometer.players.roster import Player, namesakes
from elometer.scales.scale import Scale
from elometer.strength.evidence import JudgedSide
from elometer.strength.results import Estimate

Kind = TypeVar("Kind", Placed, JudgedSide)
Row = tuple[bytes, str, str, Kind | None]  # the player's cell, the place, the name, and the side if it is to be judged
MOST_BYTES = 6_000_000  # a player with more, or some seconds of work, is shared out among the workers


class Part(NamedTuple):
    """Rows of whole players, or some of one player's. `end` is the place in the file after them."""

    rows: bytes
    end: int
    is_whole: bool
    ends_player: bool


def parts(file: IO[bytes], size: int) -> Iterator[Part]:
    """From the place at which the file stands."""
    while rows := file.read(size) + file.readline():
        player, more = rows[rows.rfind(b"\n", 0, -1) + 1 :].partition(b"\t")[0] + b"\t", list[bytes]()
        while (line := file.readline()).startswith(player) and len(more) * len(line) < MOST_BYTES:
            more.append(line)
        file.seek(-len(line), 1)
        if not line.startswith(player):
            yield Part(b"".join([rows, *more]), file.tell(), True, True)
            continue
        others = rows[: (b"\n" + rows).find(b"\n" + player)]
        file.seek(len(others) - len(rows) - sum(map(len, more)), 1)
        if others:
            yield Part(others, file.tell(), True, True)
        yield from shares(file, size, player)


def shares(file: IO[bytes], size: int, player: bytes | None = None) -> Iterator[Part]:
    """The rest of the rows of the player at whom the file stands."""
    while True:
        start, lines = file.tell(), file.readlines(size)
        player = player or lines[0].partition(b"\t")[0] + b"\t"
        rows = b"".join(lines if lines[-1].startswith(player) else [row for row in lines if row.startswith(player)])
        file.seek(end := start + len(rows))
        goes_on = file.read(len(player)) == player
        file.seek(end)
        yield Part(rows, end, False, not goes_on)
        if not goes_on:
            return


class Brief(NamedTuple):
    """All that a worker needs. Without `players`, they are told by their names."""

    players: Sequence[Player] | None
    least: int
    is_filtered: bool
    judge: Judge
    scale: Scale | None
    view: Callable[[Estimate], Any]

    def work(self, part: Part) -> bytes:
        """The pickle of `conclusions`, or for a share of a player that of the rows with their evidence."""
        if part.is_whole:
            players = list(self.by_player(rows_in(part.rows)))
            judged = self._judged([one for _, own in players for one in own])
            return pickle.dumps(self.conclusions((player, [next(judged) for _ in own]) for player, own in players))
        rows = list(rows_in(part.rows))
        judged = self._judged([one for *_, one in rows if one])
        return pickle.dumps([(*whose, one and next(judged)) for *whose, one in rows])

    def by_player(self, rows: Iterable[Row[Kind]]) -> Iterator[tuple[Player, list[Kind]]]:
        """Those who are to be listed."""
        for cell, group in groupby(rows, itemgetter(0)):
            _, places, names, sides = zip(*group, strict=True)
            if self.players is None:
                players = namesakes(
                    text_in(cell.decode()), min(names), Counter(places) if places[1:] else {places[0]: 1}
                )
            else:
                players = [self.players[int(cell, 16)]]
            for player in players:
                theirs = player.keys[0][1]
                own = [
                    one
                    for place, one in zip(places, sides, strict=True)
                    if one and (len(players) == 1 or place == theirs)
                ]
                if is_listed(player, len(own), self.least, self.is_filtered):
                    yield player, own

    def conclusions(self, players: Iterable[tuple[Player, list[JudgedSide]]]) -> tuple[Ranked[Any], list[Any]]:
        return conclude_each(self.judge, self.scale, self.view, players)

    def _judged(self, placed: Sequence[Placed]) -> Iterator[JudgedSide]:
        return map(Placed.judged, placed, self.judge.evidence([one.side for one in placed], [None] * len(placed)))


def rows_in(rows: bytes) -> Iterator[Row[Placed]]:
    for row in rows.splitlines():
        player, number, cell = row.split(b"\t")
        yield player, *side_in(number, cell)
