"""Whatever a caller in Python gives for games, as the paths and sources that every operation reads."""

import os
import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from itertools import count, groupby
from pathlib import Path
from typing import Any

import chess
import chess.pgn

from elometer.errors import ElometerError, InputError, UsageError
from elometer.games import as_pgn, carried
from elometer.games.model import Game
from elometer.io import open_files
from elometer.io.sources import Source
from elometer.notes import Note

_TEXT = re.compile(r'\S[ \t]*[\r\n]\s*\S|\[\w+ "|\{\s*"|^\s*1\. ?[a-hN][a-h]?[1-8] (?!.*\.(?i:pgn))')
_MISTAKES = {
    (bytes, bytearray, memoryview): "given.bytes",
    (chess.BaseBoard,): "given.board",
    (chess.pgn.GameNode,): "given.node",
}


def items_in(given: Any) -> Iterator[Any]:
    """Each path, open file and game, however they are nested."""
    if isinstance(given, str | os.PathLike | Source) or _is_game(given) or _is_file(given):
        yield given
        return
    if cause := _why_not(given):
        raise UsageError(cause)
    for item in given:
        yield from items_in(item)


@contextmanager
def opened(given: Any) -> Iterator[list[Any]]:
    """Paths stay as they are. The rest is copied, as it comes, to files that last as long as the block."""
    with ExitStack() as stack:
        found: list[Any] = []
        folder, indices, unnamed = None, count(1), count(1)

        def spare() -> Path:
            nonlocal folder
            folder = folder or stack.enter_context(tempfile.TemporaryDirectory(prefix="elometer-"))
            return Path(folder, str(len(found)))

        for are_games, items in groupby(items_in(given), _is_game):
            if are_games:
                found.append(_copy(zip(items, indices, strict=False), spare()))
                continue
            for item in items:
                if _is_file(item):
                    name = open_files.name_of(item) or f"<file {next(unnamed)}>"
                    item = open_files.source_of(item, name, spare())
                elif isinstance(item, str) and _TEXT.search(item[:2000]) and not os.path.lexists(item):
                    raise UsageError(Note("given.text", start=item.strip()[:30]))
                found.append(item)
        if not found:
            raise InputError(Note("given.nothing"))
        yield found


@contextmanager
def opened_table(given: Any, field: str) -> Iterator[Any]:
    """The one file of an option, or None."""
    if given is None:
        yield None
        return
    with opened(given) as found:
        if found[1:] or getattr(found[0], "name", None) == carried.SOURCE:
            raise UsageError(Note("given.one-file", field))
        yield found[0]


def _is_game(item: object) -> bool:
    return isinstance(item, Game | chess.pgn.Game)


def _is_file(item: object) -> bool:
    return not isinstance(item, os.PathLike) and callable(getattr(item, "read", None))


def _why_not(given: object) -> Note | None:
    """Most of these can be iterated over, but do not give what their owner means."""
    if kind := next((kind for types, kind in _MISTAKES.items() if isinstance(given, types)), None):
        return Note(kind)
    if hasattr(type(given), "columns"):
        return Note("given.frame")
    if isinstance(given, Mapping) or not isinstance(given, Iterable):
        return Note("given.wrong-type", kind="None" if given is None else type(given).__name__)
    is_spent = getattr(given, "gi_frame", True) is None or getattr(given, "spent", False) is True
    return Note("given.spent") if is_spent else None


def _copy(games: Iterable[tuple[Game | chess.pgn.Game, int]], path: Path) -> Source:
    with path.open("wb") as copy:
        for game, index in games:  # an error of the caller's own generator stays theirs
            try:
                text = as_pgn.our_game(game) if isinstance(game, Game) else as_pgn.python_chess_game(game, index)
                copy.write(text.encode(errors="replace"))
                copy.flush()
            except (AttributeError, TypeError, ValueError, OverflowError, ElometerError) as error:
                raise UsageError(Note("given.no-game", index=index, cause=str(error))) from error
            except OSError as error:
                raise InputError(Note("given.no-copy", file=carried.SOURCE, cause=error.strerror)) from None
    return Source(carried.SOURCE, path)
