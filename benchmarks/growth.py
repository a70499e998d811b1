"""How time and memory grow with the input, for `insights`, `report`, `review` and `rank`. Needs Linux.

python benchmarks/growth.py HISTORY.pgn.zst EVENTS.pgn.zst [--only rank]

HISTORY needs a player with 3,000 games, and EVENTS 10,000 games of one tournament after another.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from measuring import games_in

_NAMES = re.compile(rb'\[(?:White|Black) "(.*)"\]')


class Work(NamedTuple):
    words: str
    source: str
    sizes: tuple[int, ...]


# The searches are shallow, or the engine's time would hide ours.
WORKS = (
    Work("insights --method instant", "history", (30, 300, 3000)),
    Work("report --method instant -o out.html", "history", (30, 300, 3000)),
    Work("report --depth 1 --review 0 -o out.html", "history", (30, 300)),
    Work("review --depth 1 -o out.html", "events", (3, 30, 300)),
    Work("rank --method instant --html out.html", "events", (100, 1000, 10_000)),
)


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def cut(path: Path, source: str, folder: Path) -> None:
    """A file of each size. A history is that of the player who has most games."""
    games = games_in(path)
    if source == "history":
        ((player, _),) = Counter(name for game in games for name in _NAMES.findall(game)).most_common(1)
        games = [game for game in games if player in _NAMES.findall(game)]
    for size in {size for work in WORKS if work.source == source for size in work.sizes}:
        if size > len(games):
            raise SystemExit(f"{path} has {len(games):,} games to use, and {size:,} are needed")
        (folder / f"{source}-{size}.pgn").write_bytes(b"".join(games[:size]))


def cost(work: Work, size: int, folder: Path) -> Cost:
    """The CPU time of the command and its engine, and the peak resident memory of the larger of the two."""
    call = [sys.executable, "-m", "elometer", *work.words.split(), f"{work.source}-{size}.pgn", "--jobs=1", "--force"]
    with tempfile.TemporaryDirectory(dir=folder) as home, tempfile.TemporaryFile() as said:
        env = {**os.environ, "ELOMETER_HOME": home}
        with subprocess.Popen(call, cwd=folder, env=env, stdout=subprocess.DEVNULL, stderr=said) as process:
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            said.seek(0)
            raise SystemExit(said.read().decode())
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)


def per_game(figures: Sequence[float], sizes: Sequence[int]) -> list[float]:
    """Thousandths for each game that is added, from one size to the next. Start-up cancels."""
    steps = pairwise(zip(figures, sizes, strict=True))
    return [1000 * (after - before) / (more - fewer) for (before, fewer), (after, more) in steps]


def cell(figures: Sequence[float], decimals: int = 0) -> str:
    return " / ".join(f"{figure:z,.{decimals}f}" for figure in figures)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("history", type=Path)
    parser.add_argument("events", type=Path)
    parser.add_argument("--only", nargs="+", choices=[work.words.split()[0] for work in WORKS])
    args = parser.parse_args()
    works = [work for work in WORKS if not args.only or work.words.split()[0] in args.only]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with ProcessPoolExecutor(1) as other:  # a command's peak memory starts from that of the process that calls it
            for source in {work.source for work in works}:
                other.submit(cut, getattr(args, source), source, folder).result()
        print("| command | games | CPU seconds | ms for each game more | peak MB | kB for each game more |")
        for work in works:
            cost(work, work.sizes[0], folder)  # Numba compiles, if it has to
            costs = [cost(work, size, folder) for size in work.sizes]
            seconds, megabytes = [each.seconds for each in costs], [each.megabytes for each in costs]
            cells = [cell(work.sizes), cell(seconds, 1), cell(per_game(seconds, work.sizes), 1)]
            cells += [cell(megabytes), cell(per_game(megabytes, work.sizes))]
            print(f"| `{work.words}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
