"""Queries on tables of text that may be far larger than memory. DuckDB runs them, in a process of its own."""

import glob
import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from elometer.errors import InputError
from elometer.notes import Note

MOST_THREADS = 16
MEGABYTES_A_THREAD = 400  # beyond these, it works on disk


class Table(NamedTuple):
    """Files with a tab between cells, none of which needs quoting."""

    files: Sequence[str]
    columns: Mapping[str, str]


class Job(NamedTuple):
    """A query with a file's name writes a table there. The others return their rows."""

    folder: Path
    tables: Mapping[str, Table]
    queries: Sequence[tuple[str, str | None]]
    threads: int


def warm_up() -> None:
    import_module("duckdb")


def run(job: Job) -> list[list[Any]]:
    """DuckDB keeps to its limit of memory only nearly always. One thread with twice as much is the second try."""
    import duckdb

    threads = min(job.threads, MOST_THREADS)
    megabytes = MEGABYTES_A_THREAD * (threads + 1)
    try:
        with suppress(duckdb.OutOfMemoryException):
            return _rows(job, threads, megabytes)
        return _rows(job, 1, 2 * megabytes)
    except (duckdb.IOException, duckdb.OutOfMemoryException) as error:  # the second also when its disk is full
        code = re.search(r'"errno":"(\d+)"', said := str(error).partition("\n")[0])  # in a long line of JSON
        cause = os.strerror(int(code[1])) if code else said
        raise InputError(Note("parallel.no-room", path=job.folder, cause=cause)) from None


def _rows(job: Job, threads: int, megabytes: int) -> list[list[Any]]:
    import duckdb

    settings: dict[str, Any] = {
        "threads": threads,
        "memory_limit": f"{megabytes}MB",
        "temp_directory": str(job.folder / "spilled"),
        # It guesses a file's rows, and might hold a join's large table. With these off, it holds the one named second.
        "disabled_optimizers": "join_order,build_side_probe_side",
        "autoinstall_known_extensions": False,
    }
    plain: dict[str, Any] = {"sep": "\t", "header": False, "quotechar": "", "escapechar": ""}
    with duckdb.connect(config=settings) as db:
        db.execute("SET enable_progress_bar = false")
        for name, (files, columns) in job.tables.items():
            paths: Any = [glob.escape(str(job.folder / file)) for file in files]
            db.read_csv(paths, columns=dict(columns), auto_detect=False, hive_partitioning=False, **plain).to_view(name)
        rows = []
        for query, file in job.queries:
            if file:
                db.sql(query).write_csv(str(job.folder / file), **plain)
            else:
                rows.append(db.execute(query).fetchall())
    return rows
