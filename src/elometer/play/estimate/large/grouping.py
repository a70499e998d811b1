"""The queries that find repeats, count names, and put sides in the order of their players."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from elometer.games.model import Skipped
from elometer.games.reader import repeats_note
from elometer.notes import Note
from elometer.parallel import sql
from elometer.parallel.executor import Executor
from elometer.parallel.ledger import Ledger
from elometer.play.estimate.large.cells import BLOCK, COLUMNS, object_in, text_cell, text_in
from elometer.players.roster import Roster

BUSIEST = 50_000  # the names that are held, to find the regulars and to suggest for a misspelt one
_INDEX = f"number % {BLOCK} + coalesce(games_before, 0)"
_BY_BLOCK = f"LEFT JOIN blocks ON block = number // {BLOCK}"
_NAMES = """
    CREATE TABLE once AS SELECT white, black, place FROM names
    WHERE spot IN (SELECT min(spot) FROM names GROUP BY digest)
"""
_PLAYED = """
    WITH seats AS (SELECT white AS name, place FROM once UNION ALL SELECT black, place FROM once),
    played AS (
        SELECT split_part(name, ' ', 1) AS key, place, min(name) AS name, count(*) AS games
        FROM seats WHERE name IS NOT NULL GROUP BY ALL
    ),
    held AS (SELECT key FROM played GROUP BY key ORDER BY key IN ({wanted}) DESC, sum(games) DESC, key LIMIT {most})
    SELECT split_part(name, ' ', 2), coalesce(place, ''), games FROM played SEMI JOIN held USING (key)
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
    SELECT unwanted, count(*) FROM games ANTI JOIN repeats USING (spot)
    WHERE unwanted IS NOT NULL GROUP BY unwanted ORDER BY min(spot)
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
    def __init__(self, ledger: Ledger, executor: Executor, threads: int) -> None:
        self._ledger, self._executor, self._threads = ledger, executor, threads

    def roster(self, keys: Iterable[str]) -> Roster:
        """Of the busiest names, and of those with these keys."""
        played = _PLAYED.format(wanted=", ".join(f"'{text_cell(key)}'" for key in ("", *keys)), most=BUSIEST)
        roster = Roster(())
        ((roster.games,),), rows = self._run([(_NAMES, None), (played, None)], names=["names"])
        for name, place, games in rows:
            roster.add(text_in(name), place, games)
        return roster

    def find_repeats(self) -> None:
        self._run([(_REPEATS, "repeats")], games=["games"], blocks=["blocks"])

    def unwanted(self) -> Counter[object]:
        """The games that the filters kept out, by `filters.asked_about`."""
        (rows,), found = self._run([(_UNWANTED, None)], games=["games"], repeats=["repeats"]), Counter[object]()
        for cell, games in rows:
            found[object_in(cell)] += games
        return found

    def sort_sides(self, files: Sequence[str], out: str) -> None:
        self._run([(_SIDES, out)], sides=files, repeats=["repeats"], blocks=["blocks"])

    def skipped(self, files: Sequence[str]) -> Iterator[Skipped]:
        """In the order of `Log.in_order`."""
        if not any(map(self._ledger.sizes.get, (*files, "repeats"))):
            return
        self._run([(_SKIPPED, "listed")], skipped=files, repeats=["repeats"], blocks=["blocks"])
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
