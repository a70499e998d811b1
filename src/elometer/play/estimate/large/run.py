"""A large run, in which this process only cuts, hands out and gathers. Each step goes on from the ledger.

1. Workers turn blocks of games into rows: of names, if the players must first be found, and then of sides.
2. DuckDB finds the repeats, and sorts the sides by player.
3. Workers judge and conclude the players, part by part.
"""

import hashlib
import pickle
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, suppress
from functools import partial
from itertools import chain, count, islice
from typing import Any, cast

from elometer.errors import InputError
from elometer.games.blocks import blocks
from elometer.games.model import Skipped
from elometer.games.reader import scan
from elometer.notes import Note
from elometer.parallel import processes, remote, sql
from elometer.parallel.executor import batched
from elometer.parallel.ledger import Ledger, open_ledger
from elometer.parallel.piles import Pile
from elometer.parallel.processes import Processes
from elometer.play.estimate.conclusion import Ranked, judge_each
from elometer.play.estimate.large import judging, reading
from elometer.play.estimate.large.cells import BLOCK, side_cell, skipped_row
from elometer.play.estimate.large.grouping import Tables, renumbered
from elometer.play.estimate.large.judging import Brief, Part
from elometer.play.judge import Judge, warm_up
from elometer.play.pipeline import Pipeline
from elometer.play.requests import EstimateRequest
from elometer.players import filters
from elometer.players.collection import Collection
from elometer.players.request import Filters
from elometer.players.roster import Player, key_of, site_and_key
from elometer.players.selection import nothing_left
from elometer.strength.results import Estimate

# Of one task: soon done, and yet far more work than handing it out. A cluster's parts are some times as large.
BLOCK_BYTES, PART_BYTES, ON_A_CLUSTER = 1_000_000, 200_000, 5
_PLACE_OPTIONS = ("files", "jobs", "scheduler")  # which do not change the answer

View = Callable[[Estimate], Any]
Take = Callable[[Ranked[Any]], object]


def run_large(
    collection: Collection, pipeline: Pipeline, judge: Judge, view: View, take: Take, delivery: ExitStack
) -> tuple[Pile[Skipped], Pile[Note]]:
    """As `estimate_each`."""
    request = cast(EstimateRequest, collection.request)
    if pipeline.workers is pipeline.processes:
        pipeline.processes.start_early(partial(warm_up, judge.name))
    ledger = delivery.enter_context(
        open_ledger(_name(collection, judge, view) if request.cache else None, pipeline.warn)
    )
    with closing(Processes(1, pipeline.warn)) as database:
        database.start_early(sql.warm_up)
        run = _Run(collection, pipeline, ledger, Tables(ledger, database, pipeline.threads.count), take)
        return run.answer(judge, view)


def _name(collection: Collection, judge: Judge, view: View) -> str:
    """The same only where the program, the games and all that is asked of them are."""
    asked = {name: getattr(collection.request, name) for name in EstimateRequest.OPTIONS if name not in _PLACE_OPTIONS}
    accounts = [(account.site, account.player) for account in collection.accounts]
    digest = hashlib.sha256(repr((remote.software(), asked, accounts, judge)).encode() + pickle.dumps(view))
    for source in collection.sources:
        digest.update(repr(source.name).encode())
        with suppress(OSError), source.path.open("rb") as file:  # the reader lists such a file as skipped
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:32]


class _Run:
    def __init__(self, collection: Collection, pipeline: Pipeline, ledger: Ledger, tables: Tables, take: Take) -> None:
        self._collection, self._pipeline, self._ledger, self._tables = collection, pipeline, ledger, tables
        self._request, self._take = cast(EstimateRequest, collection.request), take
        self._part = PART_BYTES * (ON_A_CLUSTER if self._request.scheduler else 1)
        self._only, self._players, self._turns = self._request.as_a(Filters), 0, count(1)

    def answer(self, judge: Judge, view: View) -> tuple[Pile[Skipped], Pile[Note]]:
        request, ledger, in_force = self._request, self._ledger, self._only.in_force()
        players = None if request.all_players else ledger.once("players", self._find_players)
        choice = reading.Choice(players, self._only, request.expects_others)
        counts = self._read("sides", partial(reading.read_sides, choice))
        unwanted = self._tables.find_repeats(bool(in_force))
        ledger.once("chosen", partial(self._add_chosen, players))
        with ledger.deciding():
            if players is None and not counts["names"]:
                raise InputError(Note("players.no-names"))
            if unwanted and not counts["sides"]:
                raise InputError(filters.none_left(self._only, unwanted))
            if not counts["sides"]:
                raise nothing_left(self._tables.skipped(["skipped"]))
        ledger.commit("unused")  # it is written anew as the players come
        self._pipeline.expect(counts["names"] if judge.depth is None else counts["sides"])
        brief = Brief(players, request.min_games, bool(in_force), judge, request.scale, view)
        self._judge(brief) if judge.depth is None else self._search(brief)
        self._pipeline.advance()
        with ledger.deciding():
            if not self._players:
                raise InputError(request.too_few_games())
        filtered = [Note("players.filtered", filters=in_force, games=unwanted.total())] if unwanted else []
        warnings = chain(self._collection.log.warnings, chain.from_iterable(ledger.records("warnings")), filtered)
        return Pile(self._tables.skipped(["skipped", "unused"])), Pile(warnings)

    def _find_players(self) -> list[Player] | None:
        """None stands for everybody."""
        self._read("names", partial(reading.read_names, self._only))
        keys = [key_of(name) for name in (*self._request.player, *(got.player for got in self._collection.accounts))]
        roster = self._tables.roster([*keys, *(found[1] for found in map(site_and_key, keys) if found)])
        with self._ledger.deciding():
            return self._request.with_enough(self._collection.named(roster) or roster.leading()) or None

    def _add_chosen(self, players: list[Player] | None) -> None:
        for cell in map(reading.player_cell, range(len(players or ()))):  # or one without a game would have no row
            self._ledger.append(
                reading.sides_file(cell), f"{cell}\t0\t0\t0\t{side_cell('', '', True, None)}\n".encode()
            )

    def _read(self, step: str, work: Callable[[reading.Blocks], reading.Read]) -> Counter[str]:
        """One pass over the games. `games` and `line` tell how far it is in the present file."""
        ledger, sources = self._ledger, self._collection.sources
        at = ledger.state.setdefault(step, {"tasks": 0, "games": 0, "line": 0, "counts": Counter(), "done": False})
        tasks = batched(enumerate(blocks(sources, BLOCK_BYTES), 1), BLOCK_BYTES // 2, lambda pair: pair[1].size + 100)
        for task, read in () if at["done"] else self._pipeline.workers.map(work, islice(tasks, at["tasks"], None)):
            for (number, block), (games, line), warnings in zip(task, read.ends, read.warnings, strict=True):
                before, at["games"], at["line"] = at["games"], at["games"] + games, line or at["line"]
                if step == "sides":
                    ledger.append("blocks", f"{number}\t{before}\n".encode())
                    if warnings:
                        ledger.append("warnings", pickle.dumps([_in_file(note, before) for note in warnings]))
                    if block.ending and (lost := block.ending.skipped(block.file, at["games"], at["line"])):
                        ledger.append("skipped", skipped_row(lost, number * BLOCK, 0).encode())
                if block.ending:
                    at["games"] = at["line"] = 0
            for name, rows in read.tables.items():
                ledger.append(name, rows)
            at["tasks"] += 1
            at["counts"] += read.counts
            ledger.commit_in_time()
            self._pipeline.expect(at["counts"]["games"])
            self._pipeline.advance(0)
        at["done"] = True
        with ledger.deciding():
            if not at["counts"]["games"]:
                next(scan(sources, lambda _: None))  # which says why there is none
        return Counter(at["counts"])

    def _parts(self, start: tuple[int, int], in_player: bool) -> Iterator[tuple[int, Part]]:
        """Each with the number of its file, from a place in one on."""
        for number, path in islice(enumerate(self._tables.sorted_sides()), start[0], None):
            with path.open("rb") as file:
                file.seek(start[1] if number == start[0] else 0)
                rest = judging.shares(file, self._part) if in_player and number == start[0] else ()
                yield from ((number, part) for part in chain(rest, judging.parts(file, self._part)))

    def _judge(self, brief: Brief) -> None:
        """Without an engine. What was finished before is handed on again first."""
        ledger, start, held = self._ledger, (0, 0), list[Any]()

        def gather(part: Part, sides: int, result: bytes) -> None:
            if part.is_whole:
                self._gather(*pickle.loads(result))
            else:
                held.extend(pickle.loads(result))
                if part.ends_player:
                    self._gather(*brief.conclusions(brief.by_player(held)))
                    held.clear()
            self._pipeline.advance(sides)

        for number, part, *record in ledger.records("judged"):
            start = number, part.end
            gather(part, *record)
        for (number, part), result in self._pipeline.workers.map(partial(_work, brief), self._parts(start, bool(held))):
            record = [part.rows.count(b"\n"), result]
            ledger.append("judged", pickle.dumps((number, part._replace(rows=b""), *record)))
            ledger.commit_in_time()
            gather(part, *record)

    def _search(self, brief: Brief) -> None:
        """With an engine, whose searches pass through the store here, and are what a stopped run goes on from."""
        rows = (row for _, part in self._parts((0, 0), False) for row in judging.rows_in(part.rows))
        judged = judge_each(brief.by_player(rows), brief.judge, self._pipeline, lambda entry: self._skip([entry]))
        batches = batched(judged, processes.SIDES, lambda pair: len(pair[1]) + 2)
        for _, found in self._pipeline.executor(searches=True).map(brief.conclusions, batches):
            self._gather(*found)

    def _gather(self, found: Ranked[Any], unused: Iterable[Skipped]) -> None:
        self._players += len(found)
        self._skip(unused)
        self._take(found)

    def _skip(self, entries: Iterable[Skipped]) -> None:
        if rows := [skipped_row(entry, 0, next(self._turns)) for entry in entries]:
            self._ledger.append("unused", "".join(rows).encode())


def _work(brief: Brief, numbered: tuple[int, Part]) -> bytes:
    return brief.work(numbered[1])


def _in_file(note: Note, games_before: int) -> Note:
    index = note.values.get("index", 0)
    return renumbered(note, index % BLOCK + games_before) if index >= BLOCK else note
