"""Queries on tables of text that may be far larger than memory. DuckDB runs them, in a process of its own."""

import glob
import os
import re
from collections.abc import Mapping, Sequence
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
    import duckdb

    threads, rows = min(job.threads, MOST_THREADS), []
    settings: dict[str, Any] = {
        "threads": threads,
        "memory_limit": f"{MEGABYTES_A_THREAD * (threads + 1)}MB",
        "temp_directory": str(job.folder / "spilled"),
        "autoinstall_known_extensions": False,
    }
    plain: dict[str, Any] = {"sep": "\t", "header": False, "quotechar": "", "escapechar": ""}
    try:
        with duckdb.connect(config=settings) as db:
            db.execute("SET enable_progress_bar = false")
            for name, (files, columns) in job.tables.items():
                paths: Any = [glob.escape(str(job.folder / file)) for file in files]
                db.read_csv(paths, columns=dict(columns), auto_detect=False, hive_partitioning=False, **plain).to_view(
                    name
                )
            for query, file in job.queries:
                if file:
                    db.sql(query).write_csv(str(job.folder / file), **plain)
                else:
                    rows.append(db.execute(query).fetchall())
    except (duckdb.IOException, duckdb.OutOfMemoryException) as error:
        code = re.search(r'"errno":"(\d+)"', said := str(error).partition("\n")[0])  # in a long line of JSON
        cause = os.strerror(int(code[1])) if code else said
        raise InputError(Note("parallel.no-room", path=job.folder, cause=cause)) from None
    return rows
