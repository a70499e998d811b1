"""Estimates as rows, streamed to CSV or Parquet."""

import codecs
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import IO

from elometer import __version__
from elometer.errors import INSTALL_CLUSTER, InputError, UsageError
from elometer.io.sheets import write_sheet
from elometer.notes import Note
from elometer.scales.scale import Scale
from elometer.strength.results import Estimate

Row = tuple[object, ...]
Writer = Callable[[Sequence[Row]], object]

_FIELDS = {
    **dict.fromkeys(("name", "method", "scale"), "string"),
    **dict.fromkeys(("rating", "low", "high"), "int32"),
    "confidence": "string",
    "games": "int64",
    "moves": "int64",
    "acpl": "float64",
    "note": "string",
}
COLUMNS = _FIELDS | {scale.value: "int32" for scale in Scale} | {"site": "string"}
ROW_GROUP = 50_000


def row_of(player: Estimate) -> Row:
    fields = {name: getattr(player, name) for name in _FIELDS} | {"scale": player.scale.value}
    ratings = {**player.equivalents, player.scale.value: player.rating}
    return (*fields.values(), *(ratings.get(scale.value) for scale in Scale), player.site)


def table_file(name: str, file: IO[bytes]) -> AbstractContextManager[Writer]:
    """Takes rows, some at a time, and writes them to `file` in the format that `name` asks for."""
    kinds: dict[str, Callable[[IO[bytes]], AbstractContextManager[Writer]]] = {".csv": _csv, ".parquet": _parquet}
    if (kind := kinds.get(Path(name).suffix.lower())) is None:
        raise UsageError(Note("cli.table-format", file=name, endings=list(kinds)))
    return kind(file)


@contextmanager
def _csv(file: IO[bytes]) -> Iterator[Writer]:
    file.write(write_sheet([COLUMNS]))
    yield lambda rows: file.write(write_sheet(rows).removeprefix(codecs.BOM_UTF8))


@contextmanager
def _parquet(file: IO[bytes]) -> Iterator[Writer]:
    try:
        import pyarrow
        from pyarrow.parquet import ParquetWriter
    except ImportError:
        raise InputError(Note("cli.no-pyarrow", command=INSTALL_CLUSTER)) from None
    schema = pyarrow.schema(COLUMNS.items(), {"elometer": __version__})
    held: list[Row] = []

    def write(rows: Sequence[Row], least: int = ROW_GROUP) -> None:
        held.extend(rows)
        if len(held) >= least:
            writer.write_table(pyarrow.table(list(zip(*held, strict=True)), schema=schema))
            held.clear()

    with ParquetWriter(file, schema, compression="zstd") as writer:
        yield write
        write((), least=1)
