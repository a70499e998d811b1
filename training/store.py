"""The work folder: every step leaves whole files there, and a later run goes on from them."""

import json
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from elometer.io.files import whole_file

Array = NDArray[Any]
Arrays = dict[str, Array]
Task = TypeVar("Task")


def say(message: str) -> None:
    print(time.strftime("%H:%M:%S"), message, file=sys.stderr, flush=True)


def save(path: Path, arrays: Arrays) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with whole_file(path) as file:
        np.savez(file, allow_pickle=False, **arrays)


def load(path: Path) -> Arrays:
    with np.load(path) as file:
        return dict(file)


def kept(path: Path, make: Callable[..., Arrays], *arguments: Any) -> Arrays:
    """What `make` gives, unless an earlier run has left it there."""
    if not path.exists():
        save(path, make(*arguments))
        say(f"made {path}")
    return load(path)


def save_json(path: Path, content: object) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with whole_file(path) as file:
        file.write(json.dumps(_plain(content), indent=1).encode() + b"\n")


def _plain(content: Any) -> Any:
    """Named tuples as objects, and numbers to six digits."""
    if hasattr(content, "_asdict"):
        content = content._asdict()
    if isinstance(content, dict):
        return {key: _plain(value) for key, value in content.items()}
    if isinstance(content, list | tuple):
        return list(map(_plain, content))
    return float(f"{content:.6g}") if isinstance(content, float) else content


def join(parts: Iterable[Arrays]) -> Arrays:
    loaded = list(parts)
    return {key: np.concatenate([part.pop(key) for part in loaded]) for key in list(loaded[0])}


def starts(lengths: Array) -> Array:
    """Where each of several runs begins when they are laid end to end, and where the last one ends."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def shards(folder: Path, work: Callable[[Task], Arrays], tasks: Iterable[Task], jobs: int) -> Iterator[Path]:
    """One file for each task, in order. Files that exist are not made again; few tasks are in memory at once."""
    with ProcessPoolExecutor(jobs, get_context("spawn")) as pool:
        waiting: list[tuple[Path, Future[None] | None]] = []

        def drain(limit: int) -> Iterator[Path]:
            while len(waiting) > limit:
                path, future = waiting.pop(0)
                if future is not None:
                    future.result()
                    say(f"made {path}")
                yield path

        for number, task in enumerate(tasks):
            path = folder / f"{number:05}.npz"
            waiting.append((path, None if path.exists() else pool.submit(_make, path, work, task)))
            yield from drain(jobs + 1)
        yield from drain(0)


def _make(path: Path, work: Callable[[Task], Arrays], task: Task) -> None:
    save(path, work(task))
