"""Our speed against `baseline.py`, as ratios within one run: python benchmarks/speed.py FOLDER [ROW...]

The games are a seeded sample of FOLDER's. Each command is timed from start to exit, with an empty store, and its
answer must equal that of the plain path: one job and no store. Wall times need an idle machine.
"""

import argparse
import csv
import re
import tempfile
from collections import defaultdict
from functools import cached_property
from pathlib import Path

import numpy as np
from measuring import Bench, Run, as_one_player, games_in, renamed, shuffled_games

from elometer.engine.pool import required_engine

USUAL_ROWS = ("acpl", "default", "again", "instant", "tenfold")
ROWS = (*USUAL_ROWS, "start", "cost", "million", "accuracy")
PLAYER = "Subject"


def show(what: str, ratio: float, target: str, detail: str) -> None:
    print(f"{what}: {ratio:.3g} (target: {target}); {detail}", flush=True)


def seconds(run: Run) -> str:
    return f"{run.wall:.1f} s ({run.cpu:.1f} of CPU)"


def require_same(found: object, expected: object) -> None:
    if not expected or found != expected:
        raise SystemExit("the answer differs from the plain path's")


class Rows:
    def __init__(self, args: argparse.Namespace, scratch: Path) -> None:
        self._args, self._scratch, self._engine = args, scratch, required_engine(None)
        self._jobs = ("--jobs", args.jobs)
        self._instant = ("--method", "instant", "--all-players")

    def acpl(self) -> None:
        ours, theirs = self._against_baseline(10, "--method", "acpl", "--depth", 10)
        show("acpl, times as fast", theirs.wall / ours.wall, "2.2 or more", f"{seconds(ours)}, {seconds(theirs)}")
        limit = ours.children_cpu / self._args.jobs
        show("acpl, wall time over the limit", ours.wall / limit, "1.07 or less", f"the limit is {limit:.1f} s")

    def default(self) -> None:
        ours, theirs = self._against_baseline(12)
        show("default, times as fast", theirs.wall / ours.wall, "130 or more", f"{seconds(ours)}, {seconds(theirs)}")

    def again(self) -> None:
        count, new = self._args.games, max(1, self._args.games // 30)
        bench, flags = self._one_player(count), ("--player", PLAYER, *self._jobs)
        first = bench.estimate(*flags)
        for added in (0, new):
            bench.add(as_one_player(self._take(count + added)[count:], PLAYER))
            later = bench.estimate(*flags)
            require_same(later.out, bench.plain(*flags).out)
            detail = f"{later.children_cpu:.2f} s against {first.children_cpu:.2f}"
            share = later.children_cpu / first.children_cpu
            show(f"again with {added} new games, share of the engine's time", share, "0.1 or less", detail)

    def instant(self) -> None:
        bench, ours = self._crowd
        theirs = bench.baseline(self._engine, 0)
        detail = f"{seconds(ours)}, {seconds(theirs)}; {len(ours.answer['players']):,} players"
        show("instant, times as fast as reading", theirs.wall / ours.wall, "3 or more", detail)

    def tenfold(self) -> None:
        """The small file starts the large one, so those who play in no later game must get the same answer."""
        small, games = self._crowd[1], self._take(10 * self._args.many)
        large = Bench(self._scratch, games).estimate(*self._instant, *self._jobs)
        later = {name.lower() for game in games[self._args.many :] for name in _names(game)}
        few, many = ([p for p in run.answer["players"] if p["name"].lower() not in later] for run in (small, large))
        require_same(many, few)
        show("tenfold, times the time", large.wall / small.wall, "11 or less", f"{seconds(large)}, {seconds(small)}")
        sizes = [
            f"{a / 1e6:,.0f} to {b / 1e6:,.0f} MB"
            for a, b in ((small.memory, large.memory), (len(small.out), len(large.out)))
        ]
        growth = (large.memory - small.memory) / (len(large.out) - len(small.out))
        show("tenfold, growth of memory over that of the answer", growth, "a small factor", ", ".join(sizes))

    def start(self) -> None:
        """Against another checkout. The two take turns, and each first run has to compile."""
        flags, games = ("--method", "instant", "--player", PLAYER), as_one_player(self._take(20), PLAYER)
        sources = (Path(__file__).resolve().parent.parent / "src", self._args.before.resolve() / "src")
        walls = []
        for source in sources * 3:
            bench = Bench(self._scratch, games, PYTHONPATH=str(source), NUMBA_CACHE_DIR="compiled")
            first, *later = (bench.estimate(*flags).wall for _ in range(6))
            walls.append((np.median(later), first - np.median(later)))
        ours, theirs = np.median(walls[::2], axis=0), np.median(walls[1::2], axis=0)
        for what, new, old, most in zip(
            ("twenty games", "delay of the first run"), ours, theirs, (0.5, 0.33), strict=True
        ):
            show(
                f"{what}, share of the other checkout's", new / old, f"{most} or less", f"{new:.2f} s against {old:.2f}"
            )

    def million(self) -> None:
        """To a table. A run of a tenth of the games is taken away, so that starting up does not count."""
        count, flags = self._args.million, (*self._instant, *self._jobs, "-o", "players.csv")
        few, many = (Bench(self._scratch, renamed(self._games, size)).estimate(*flags) for size in (count // 10, count))
        whole, children = (
            (a - b) / (0.9 * count) for a, b in ((many.cpu, few.cpu), (many.children_cpu, few.children_cpu))
        )
        said = many.out.splitlines()[0].decode()
        print(f"million: {seconds(many)}, {many.disk / count:.0f} bytes of disk a game; {said}")
        detail = f"{1000 * (whole - children):.3f} of {1000 * whole:.2f} ms a game"
        show("million, the caller's share of the CPU time", 1 - children / whole, "0.03 or less", detail)
        sizes = (f"{few.own_memory / 1e6:.0f} to {many.own_memory / 1e6:.0f} MB", f"{many.memory / 1e6:.0f} MB")
        show("million, times the caller's memory", many.own_memory / few.own_memory, "1", "; in all, ".join(sizes))

    def cost(self) -> None:
        """For both sides of a game. A run of half the games is taken away, so that starting up does not count."""
        for method, count in (("instant", self._args.many // 4), ("best", self._args.games)):
            flags = ("--method", method, "--all-players", *self._jobs)
            few, many = (Bench(self._scratch, self._take(size)).estimate(*flags) for size in (count, 2 * count))
            whole, children = many.cpu - few.cpu, many.children_cpu - few.children_cpu
            own = f"{1000 * (whole - children) / count:.2f} in the calling process"
            print(f"cost, {method}: {1000 * whole / count:.1f} ms of CPU a game, of which {own}", flush=True)

    def accuracy(self) -> None:
        """The baseline has no rating, so it gets the better of two curves, each fitted on all the other players."""
        with self._args.labels.open(encoding="utf-8") as file:
            truth = {row["name"]: float(row["rating"]) for row in csv.DictReader(file)}
        by_player = defaultdict(list)
        for game in games_in(self._args.labels.with_suffix(".pgn.zst")):
            by_player[next(name for name in _names(game) if name in truth)].append(game)
        names = sorted(by_player)[: self._args.players]
        bench = Bench(self._scratch, (game for name in names for game in by_player[name][: self._args.games_each]))
        ratings = {p["name"]: p["rating"] for p in bench.estimate("--all-players", *self._jobs).answer["players"]}
        losses = bench.baseline(self._engine, 12).answer
        true, guess, loss = (np.array([table[name] for name in names], float) for table in (truth, ratings, losses))

        def left_out(x: np.ndarray) -> np.ndarray:
            fits = [np.polyfit(np.delete(x, i), np.delete(true, i), 1) for i in range(len(x))]
            return np.array([abs(np.polyval(fit, own) - y) for fit, own, y in zip(fits, x, true, strict=True)])

        ours, theirs = abs(guess - true), min(left_out(loss), left_out(np.log1p(loss)), key=np.mean)
        error = (theirs - ours).std(ddof=1) / len(names) ** 0.5
        detail = f"{ours.mean():.0f} against {theirs.mean():.0f} points; the gap's standard error is {error:.0f}"
        show("default, mean error over the baseline's", ours.mean() / theirs.mean(), "under 1", detail)

    @cached_property
    def _games(self) -> list[bytes]:
        """Before anything is timed, some games are rated, so that Numba has compiled all that it needs."""
        games = shuffled_games(self._args.folder)
        Bench(self._scratch, games[:1000]).plain(*self._instant)
        return games

    @cached_property
    def _crowd(self) -> tuple[Bench, Run]:
        bench = Bench(self._scratch, self._take(self._args.many))
        ours = bench.estimate(*self._instant, *self._jobs)
        require_same(ours.out, bench.plain(*self._instant).out)
        return bench, ours

    def _take(self, count: int) -> list[bytes]:
        if count > len(self._games):
            raise SystemExit(f"{self._args.folder} has {len(self._games):,} games, and {count:,} are needed")
        return self._games[:count]

    def _one_player(self, count: int) -> Bench:
        return Bench(self._scratch, as_one_player(self._take(count), PLAYER))

    def _against_baseline(self, depth: int, *flags: object) -> tuple[Run, Run]:
        bench, flags = self._one_player(self._args.games), (*flags, "--player", PLAYER)
        ours = bench.estimate(*flags, *self._jobs)
        require_same(ours.out, bench.plain(*flags).out)
        return ours, bench.baseline(self._engine, depth, PLAYER)


def _names(game: bytes) -> list[str]:
    return re.findall(r'\[(?:White|Black) "(.*)"\]', game.decode(errors="replace"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="PGN files, plain or packed")
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"{', '.join(ROWS)} (default: the first five)")
    parser.add_argument("--games", type=int, default=100, help="for acpl, default and again")
    parser.add_argument("--many", type=int, default=20_000, help="games for instant; tenfold has ten times as many")
    parser.add_argument("--million", type=int, default=1_000_000, help="games for that row")
    parser.add_argument("--before", type=Path, help="for start: a checkout to compare with")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--labels", type=Path, help="for accuracy: NAME.csv of `name` and `rating`, by NAME.pgn.zst")
    parser.add_argument("--players", type=int, default=40, help="for accuracy")
    parser.add_argument("--games-each", type=int, default=3, help="for accuracy")
    args = parser.parse_intermixed_args()
    lacking = {row for row, given in (("accuracy", args.labels), ("start", args.before)) if not given}
    if set(args.rows) - (set(ROWS) - lacking):
        parser.error(f"the rows are {', '.join(ROWS)}; start needs --before, and accuracy --labels")
    with tempfile.TemporaryDirectory() as scratch:
        rows = Rows(args, Path(scratch))
        for row in args.rows or USUAL_ROWS:
            getattr(rows, row)()
