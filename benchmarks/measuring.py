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
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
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
    """Seconds, and the peak of the resident bytes of all its processes together."""

    wall: float
    cpu: float
    children_cpu: float
    memory: int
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


class Bench:
    """A folder with one file of games and an empty home."""

    def __init__(self, parent: Path, games: Iterable[bytes]) -> None:
        self.folder = Path(tempfile.mkdtemp(dir=parent))
        self.add(games)

    def add(self, games: Iterable[bytes]) -> None:
        with (self.folder / "games.pgn").open("ab") as file:
            file.writelines(games)

    def baseline(self, *words: object) -> Run:
        return self._run([Path(__file__).resolve().with_name("baseline.py"), "games.pgn", *words])[0]

    def estimate(self, *words: object) -> Run:
        run, said = self._run(["-c", _ELOMETER, "estimate", "games.pgn", "--json", *words])
        return Run(run.wall, run.cpu, float(said.split()[-1]), run.memory, run.out)

    def plain(self, *words: object) -> Run:
        return self.estimate(*words, "--jobs", 1, "--no-cache")

    def _run(self, words: Sequence[object]) -> tuple[Run, bytes]:
        env = {**os.environ, "ELOMETER_HOME": str(self.folder / "home")}
        out, err, memory = self.folder / "out", self.folder / "err", 0
        with out.open("wb") as stdout, err.open("wb") as stderr:
            cpu, start = sum(os.times()[2:4]), time.perf_counter()
            call = [sys.executable, *map(str, words)]
            process = subprocess.Popen(call, cwd=self.folder, env=env, stdout=stdout, stderr=stderr)
            while process.poll() is None:
                with contextlib.suppress(psutil.Error):
                    own = psutil.Process(process.pid)
                    memory = max(memory, sum(p.memory_info().rss for p in [own, *own.children(recursive=True)]))
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(0.5)
            wall, cpu = time.perf_counter() - start, sum(os.times()[2:4]) - cpu
        if process.returncode:
            raise SystemExit(err.read_text())
        return Run(wall, cpu, 0, memory, out.read_bytes()), err.read_bytes()
