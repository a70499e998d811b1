"""`rank` on whole events whose ratings are known, and its speed on results alone.

python benchmarks/ranking.py accuracy EVENTS.pgn.zst RATINGS.csv [--method instant]
python benchmarks/ranking.py speed
"""

import argparse
import csv
import datetime
import random
import resource
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from measuring import games_in

import elometer
from elometer.games.chronology import round_of
from elometer.play.rank.ranking import rank
from elometer.play.rank.request import RankRequest
from elometer.scales.scale import expected_score


def figures(players: Iterable[Any], truth: Mapping[str, float]) -> str:
    pairs = [(player, truth[player.name]) for player in players if player.name in truth and player.rating]
    error, held = fmean(abs(p.rating - t) for p, t in pairs), fmean(p.low <= t <= p.high for p, t in pairs)
    return f"{error:.0f}, {held:.1%}"


def told_the_means(players: Sequence[Any], truth: Mapping[str, float]) -> str:
    """A relative list, with each group moved to its true mean."""
    misses: dict[int, list[float]] = {}
    for player in (player for player in players if player.name in truth):
        misses.setdefault(player.group, []).append(player.rating - truth[player.name])
    return f"{fmean(abs(miss - fmean(some)) for some in misses.values() for miss in some):.0f}"


def accuracy(args: argparse.Namespace, scratch: Path) -> None:
    with args.ratings.open(encoding="utf-8") as file:
        truth = {row["name"]: float(row["rating"]) for row in csv.DictReader(file)}
    known, games, listed = sorted(truth)[::2], scratch / "games.pgn", scratch / "players.csv"
    listed.write_text("name,rating\n" + "".join(f"{name},{truth[name]:.0f}\n" for name in known))
    others = {name: truth[name] for name in sorted(truth)[1::2]}
    rounds = [round_of(game.tags) or 0 for game in elometer.read_games(args.events, elometer.Log())]
    print("| rounds | results and moves | moves alone | results, told the mean | results and half the ratings |")
    for last in sorted({3, 5, 9, max(rounds)}):
        games.write_bytes(b"".join(text for text, at in zip(games_in(args.events), rounds, strict=True) if at <= last))
        cells = (
            figures(rank(RankRequest(files=[games], method=args.method, jobs=args.jobs)).players, truth),
            figures(elometer.estimate(games, all_players=True, method=args.method, jobs=args.jobs).players, truth),
            told_the_means(rank(RankRequest(files=[games], method="results")).players, truth),
            figures(rank(RankRequest(files=[games], method="results", players=listed)).players, others),
        )
        print(f"| {last} | {' | '.join(cells)} |", flush=True)


def league(games: int, days: int) -> str:
    """Twenty games a player, against anybody, over so many days."""
    dice, texts = random.Random(0), []
    names = ["".join(dice.choices("abcdefghiklmnoprstuvwyz", k=13)) for _ in range(games // 10)]
    ratings = {f"{name[:8].title()}, {name[8:].title()}": dice.gauss(1700, 250) for name in names}
    names = list(ratings)
    for number in range(games):
        white, black = dice.sample(names, 2)
        luck = dice.random() - expected_score(ratings[white], ratings[black])
        result = "1/2-1/2" if abs(luck) < 0.08 else "1-0" if luck < 0 else "0-1"
        date = datetime.date(2025, 1, 1) + datetime.timedelta(days * number // games)
        tags = {"Event": "League", "Date": f"{date:%Y.%m.%d}", "White": white, "Black": black, "Result": result}
        texts.append("".join(f'[{tag} "{value}"]\n' for tag, value in tags.items()) + f"\n{result}\n\n")
    return "".join(texts)


def cpu_seconds(*words: object) -> float:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run([sys.executable, "-m", "elometer", *map(str, words), "--json"], capture_output=True, check=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def speed(_: argparse.Namespace, scratch: Path) -> None:
    for days in (1, 365):
        file, ranked = scratch / "league.pgn", []
        for games in (10_000, 100_000):
            file.write_text(league(games, days))
            ranked.append(cpu_seconds("rank", file))
        read = cpu_seconds("games", file)
        print(f"over {days} days: {ranked[1] / read:.2f} times the reading, {ranked[1] / ranked[0]:.1f} times a tenth")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    kinds = parser.add_subparsers(required=True)
    kinds.add_parser("speed").set_defaults(run=speed)
    scored = kinds.add_parser("accuracy")
    scored.add_argument("events", type=Path)
    scored.add_argument("ratings", type=Path)
    scored.add_argument("--method", default="best")
    scored.add_argument("--jobs", type=int)
    scored.set_defaults(run=accuracy)
    with tempfile.TemporaryDirectory() as folder:
        (given := parser.parse_args()).run(given, Path(folder))
