"""What `speed.py` measures with: games cut from a folder, and commands timed from start to exit. Needs a Unix."""

import contextlib
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import psutil

from elometer.io.sources import open_sources, streams

# The command itself, and after it the CPU time of the children that it waited for: its engines and workers.
_ELOMETER = """
import os, sys
from elometer.cli.main import main
status = main()
print(sum(os.times()[2:4]), file=sys.stderr)
sys.exit(status)
"""


@dataclass(frozen=True)
class Run:
    """Seconds; and the peak bytes of all its processes together, of the first alone, and of its home folder."""

    wall: float
    cpu: float
    children_cpu: float
    memory: int
    own_memory: int
    disk: int
    out: bytes

    @property
    def answer(self) -> Any:
        return json.loads(self.out)


def games_in(path: Path) -> list[bytes]:
    """The text of each game, for files in which each starts with its Event tag."""
    with open_sources([path]) as sources:
        texts = (b"".join(chunks) for source in sources for _, chunks in streams(source))
        return [b"[Event " + game for text in texts for game in text.split(b"[Event ")[1:]]


def shuffled_games(folder: Path) -> list[bytes]:
    games = games_in(folder)
    random.Random(0).shuffle(games)
    return games


def as_one_player(games: Sequence[bytes], name: str) -> list[bytes]:
    """White in one game, and Black in the next."""
    tags = [(b"White", b"Black")[number % 2] for number in range(len(games))]
    return [
        re.sub(rb'\[%b ".*"\]' % tag, b'[%b "%b"]' % (tag, name.encode()), game)
        for tag, game in zip(tags, games, strict=True)
    ]


def renamed(games: Sequence[bytes], count: int) -> Iterator[bytes]:
    """So many, in which each repeat of the games is between other players."""
    for number in range(count):
        copy, game = divmod(number, len(games))
        yield re.sub(rb'(\[(?:White|Black) "[^?].*)"\]', rb'\1-%d"]' % copy, games[game]) if copy else games[game]


class Bench:
    """A folder with one file of games and an empty home."""

    def __init__(self, parent: Path, games: Iterable[bytes], **variables: str) -> None:
        self.folder, self._variables = Path(tempfile.mkdtemp(dir=parent)), variables
        self.add(games)

    def add(self, games: Iterable[bytes]) -> None:
        with (self.folder / "games.pgn").open("ab") as file:
            file.writelines(games)

    def baseline(self, *words: object) -> Run:
        return self._run([Path(__file__).resolve().with_name("baseline.py"), "games.pgn", *words])[0]

    def estimate(self, *words: object) -> Run:
        form = () if "-o" in words else ("--json",)
        run, said = self._run(["-c", _ELOMETER, "estimate", "games.pgn", *form, *words])
        return replace(run, children_cpu=float(said.split()[-1]))

    def plain(self, *words: object) -> Run:
        return self.estimate(*words, "--jobs", 1, "--no-cache")

    def _run(self, words: Sequence[object]) -> tuple[Run, bytes]:
        env = {**os.environ, "ELOMETER_HOME": str(self.folder / "home"), **self._variables}
        env.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
        out, err, memory, own_memory, disk = self.folder / "out", self.folder / "err", 0, 0, 0
        with out.open("wb") as stdout, err.open("wb") as stderr:
            cpu, start = sum(os.times()[2:4]), time.perf_counter()
            call = [sys.executable, *map(str, words)]
            process = subprocess.Popen(call, cwd=self.folder, env=env, stdout=stdout, stderr=stderr)
            with ThreadPoolExecutor(1) as thread:  # `wait` with a timeout polls, and would blur short times
                ended = thread.submit(process.wait)
                while not wait([ended], 0.5).done:
                    with contextlib.suppress(psutil.Error, OSError):
                        own = psutil.Process(process.pid)
                        sizes = [each.memory_info().rss for each in [own, *own.children(recursive=True)]]
                        memory, own_memory = max(memory, sum(sizes)), max(own_memory, sizes[0])
                        disk = max(disk, sum(path.stat().st_size for path in (self.folder / "home").rglob("*")))
            wall, cpu = time.perf_counter() - start, sum(os.times()[2:4]) - cpu
        if process.returncode:
            raise SystemExit(err.read_text())
        return Run(wall, cpu, 0, memory, own_memory, disk, out.read_bytes()), err.read_bytes()
