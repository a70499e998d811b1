"""The queries that find repeats, count names, and put sides in the order of their players."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from elometer.games.model import Skipped
from elometer.games.reader import repeats_note
from elometer.notes import Note
from elometer.parallel import sql
from elometer.parallel.executor import Executor, batched
from elometer.parallel.ledger import Ledger
from elometer.play.estimate.large.cells import BLOCK, COLUMNS, object_in, text_cell, text_in
from elometer.players.roster import Roster

LOT_BYTES = 1_000_000_000  # or a file more
BUSIEST = 50_000  # the names that are held, to find the regulars and to suggest for a misspelt one
_INDEX = f"number % {BLOCK} + coalesce(games_before, 0)"
_BY_BLOCK = f"LEFT JOIN blocks ON block = number // {BLOCK}"
_ONCE = """
    CREATE TABLE once AS SELECT white, black, place FROM names
    WHERE spot IN (SELECT min(spot) FROM names GROUP BY digest)
"""
_PLAYED = """
    WITH seats AS (SELECT white AS name, place FROM once UNION ALL SELECT black, place FROM once)
    SELECT name, place, count(*) FROM seats WHERE name IS NOT NULL GROUP BY ALL
"""
_HELD = """
    WITH keyed AS NOT MATERIALIZED (SELECT split_part(name, ' ', 1) AS key, * FROM played),
    held AS (SELECT key FROM keyed GROUP BY key ORDER BY key IN ({wanted}) DESC, sum(games) DESC, key LIMIT {most})
    SELECT split_part(min(name), ' ', 2), coalesce(place, ''), sum(games) FROM keyed SEMI JOIN held USING (key)
    GROUP BY key, place
"""
_REPEATS = f"""
    WITH copies AS (
        SELECT spot, digest, file, {_INDEX} AS number, line FROM games {_BY_BLOCK}
        WHERE digest IN (SELECT digest FROM games GROUP BY digest HAVING count(*) > 1)
    )
    SELECT spot, file, number, line, first(file) OVER same, first(number) OVER same FROM copies
    WINDOW same AS (PARTITION BY digest ORDER BY spot) QUALIFY row_number() OVER same > 1
"""
_UNWANTED = """
    SELECT min(spot), unwanted, count(*) FROM games ANTI JOIN repeats USING (spot)
    WHERE unwanted IS NOT NULL GROUP BY unwanted
"""
_SIDES = f"""
    SELECT player, {_INDEX}, side FROM sides ANTI JOIN repeats USING (spot) {_BY_BLOCK} ORDER BY player, spot, black
"""
_SKIPPED = f"""
    SELECT file, number, entry FROM (
        SELECT file, {_INDEX} AS number, turn, spot, entry FROM skipped ANTI JOIN repeats USING (spot) {_BY_BLOCK}
        UNION ALL SELECT file, number, 0, spot, concat_ws(' ', line, first_file, first) FROM repeats
    ) ORDER BY file, number, turn, spot
"""


class Tables:
    """A large table lies in several files, which are worked through in lots, so that no query takes long."""

    def __init__(self, ledger: Ledger, executor: Executor, threads: int) -> None:
        self._ledger, self._executor, self._threads = ledger, executor, threads

    def roster(self, keys: Iterable[str]) -> Roster:
        """Of the busiest names, and of those with these keys."""
        roster = Roster(())
        for out, files in self._lots("names", "played"):
            query = partial(self._run, [(_ONCE, None), (_PLAYED, out)], names=files)
            (((games,),),) = self._ledger.once(out, query, *files)  # the rows of `once`
            roster.games += games
        held = _HELD.format(wanted=", ".join(f"'{text_cell(key)}'" for key in ("", *keys)), most=BUSIEST)
        for name, place, games in self._run([(held, None)], played=self._files("played"))[0]:
            roster.add(text_in(name), place, games)
        return roster

    def find_repeats(self, is_filtered: bool) -> Counter[object]:
        """Returns the other games that the filters kept out, by `filters.asked_about`."""

        def find(out: str, files: Sequence[str]) -> list[Any]:
            self._run([(_REPEATS, out)], games=files, blocks=["blocks"])
            return self._run([(_UNWANTED, None)], games=files, repeats=[out])[0] if is_filtered else []

        lots, found = self._lots("games", "repeats"), Counter[object]()
        rows = [row for out, files in lots for row in self._ledger.once(out, partial(find, out, files), *files)]
        for _, cell, games in sorted(rows):
            found[object_in(cell)] += games
        return found

    def sorted_sides(self) -> Iterator[Path]:
        """Files that follow each other. Each is sorted when its turn comes."""
        for out, files in self._lots("sides", "sorted"):
            query = partial(self._run, [(_SIDES, out)], sides=files, repeats=self._files("repeats"), blocks=["blocks"])
            self._ledger.once(out, query, *files)
            yield self._ledger.folder / out

    def skipped(self, files: Sequence[str]) -> Iterator[Skipped]:
        """In the order of `Log.in_order`."""
        if not any(map(self._ledger.sizes.get, (*files, *(repeats := self._files("repeats"))))):
            return
        self._run([(_SKIPPED, "listed")], skipped=files, repeats=repeats, blocks=["blocks"])
        with (self._ledger.folder / "listed").open() as rows:
            for row in rows:
                cell, number, *entry = row.split()
                file, index = text_in(cell), int(number)
                if len(entry) > 1:
                    cause = repeats_note(file, text_in(entry[1]), int(entry[2]))
                    yield Skipped.at(file, index, int(entry[0]), "duplicate", cause)
                elif (skipped := object_in(entry[0])).index < BLOCK:
                    yield skipped
                else:
                    yield replace(skipped, index=index, message=renumbered(skipped.message, index))

    def _files(self, table: str) -> list[str]:
        return sorted(name for name in self._ledger.sizes if name.startswith(f"{table}-")) or [f"no-{table}"]

    def _lots(self, table: str, out: str) -> list[tuple[str, list[str]]]:
        """Each with a file for its result."""
        sizes = self._ledger.sizes
        lots = batched(self._files(table), LOT_BYTES, lambda name: sizes.get(name, 0))
        return self._ledger.once(f"lots of {table}", lambda: [(f"{out}-{at}", lot) for at, lot in enumerate(lots)])

    def _run(self, queries: Sequence[tuple[str, str | None]], **files: Sequence[str]) -> list[list[Any]]:
        for name in (name for names in files.values() for name in names if name not in self._ledger.sizes):
            self._ledger.append(name, b"")
        tables = {name: sql.Table(names, COLUMNS[name]) for name, names in files.items()}
        ((_, rows),) = self._executor.map(sql.run, [sql.Job(self._ledger.folder, tables, queries, self._threads)])
        for _, written in queries:
            if written:
                self._ledger.adopt(written)
        return rows


def renumbered(message: Note, index: int) -> Note:
    return Note(message.kind, message.field, **{**message.values, "index": index})
