"""Rows streamed to CSV or Parquet."""

import codecs
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from itertools import islice
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, NamedTuple

from elometer import __version__
from elometer.errors import INSTALL_CLUSTER, InputError, UsageError
from elometer.io.sheets import write_sheet
from elometer.notes import Note
from elometer.views.tables.layout import Layout, Row

if TYPE_CHECKING:
    from elometer.io.outputs import Output

ROW_GROUP = 50_000
Write = Callable[[Any], object]


class Writer(NamedTuple):
    """`pack` does what it can for some rows, in any process, and `write` takes what it made."""

    pack: Callable[[Sequence[Row]], Any]
    write: Write

    def add(self, rows: Iterable[Row]) -> int:
        """Without holding them all. Returns their number."""
        count, rest = 0, iter(rows)
        while some := list(islice(rest, 1000)):
            self.write(self.pack(some))
            count += len(some)
        return count


def is_table(name: str) -> bool:
    return Path(name).suffix.lower() in _FORMATS


@contextmanager
def table_file(target: "Output", layout: Layout) -> Iterator[Writer]:
    """In the format that the name asks for. Open it before the work, which a wrong name or no pyarrow would waste."""
    if not is_table(target.name):
        raise UsageError(Note("cli.table-format", file=target.name, endings=list(_FORMATS)))
    pack, writing = _FORMATS[Path(target.name).suffix.lower()]
    with target.open() as file, writing(file, layout) as write:
        yield Writer(pack, write)


def _csv_lines(rows: Sequence[Row]) -> bytes:
    return write_sheet(rows).removeprefix(codecs.BOM_UTF8)


@contextmanager
def _csv(file: IO[bytes], layout: Layout) -> Iterator[Write]:
    file.write(write_sheet([layout.kinds]))
    yield file.write


@contextmanager
def _parquet(file: IO[bytes], layout: Layout) -> Iterator[Write]:
    try:
        import pyarrow
        from pyarrow.parquet import ParquetWriter
    except ImportError:
        raise InputError(Note("cli.no-pyarrow", command=INSTALL_CLUSTER)) from None
    schema = pyarrow.schema(layout.kinds.items(), {"elometer": __version__})
    held: list[Row] = []

    def write(rows: Sequence[Row], least: int = ROW_GROUP) -> None:
        held.extend(rows)
        if len(held) >= least:
            writer.write_table(pyarrow.table(list(zip(*held, strict=True)), schema=schema))
            held.clear()

    with ParquetWriter(file, schema, compression="zstd") as writer:
        yield write
        write((), least=1)


_FORMATS: dict[str, tuple[Callable[[Sequence[Row]], Any], Callable[..., AbstractContextManager[Write]]]] = {
    ".csv": (_csv_lines, _csv),
    ".parquet": (list, _parquet),
}
