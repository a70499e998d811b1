"""The model card's tables and plot: PYTHONPATH=. python benchmarks/accuracy.py FOLDER --work WORK --plot OUT.png

FOLDER holds test sets, each a NAME.pgn.zst without ratings and a NAME.csv of `name`, `scale` and `rating`.
WORK is the folder of the training run, whose held-out accounts have the long histories.
"""

import argparse
import csv
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
import ordinary_files
from numpy.typing import NDArray

import elometer

METHODS = ("best", "instant", "acpl")
BANDS = (0, 800, 1200, 1600, 2000, 2200, 4000)
Numbers = NDArray[np.float64]


@dataclass
class Scored:
    truth: Numbers
    opponent: Numbers
    mean_guess: Numbers
    answers: dict[str, Numbers]  # rows of rating, low, high and ACPL; an unanswered player gets the mean guess

    def error(self, method: str) -> Numbers:
        return np.asarray(self.answers[method][:, 0] - self.truth)

    def covered(self, method: str) -> NDArray[np.bool]:
        return np.asarray((self.answers[method][:, 1] <= self.truth) & (self.truth <= self.answers[method][:, 2]))


def rows_of(labels: Path) -> list[dict[str, str]]:
    with labels.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def score(labels: Path) -> Scored:
    rows = rows_of(labels)
    truth, scales = np.array([float(row["rating"]) for row in rows]), np.array([row["scale"] for row in rows])
    mean_guess = np.array([truth[scales == scale].mean() for scale in scales])
    answers = {}
    for method in METHODS:
        players = elometer.estimate(labels.with_suffix(".pgn.zst"), all_players=True, method=method).players
        found = {(p.name, p.scale.value): (p.rating, p.low, p.high, p.acpl) for p in players}
        answers[method] = np.array([found.get((row["name"], row["scale"]), (None,) * 4) for row in rows], np.float64)
    answers["formula"] = 3100 * np.exp(-0.01 * answers["acpl"][:, 3:])
    for answer in answers.values():
        answer[:, 0] = np.where(np.isnan(answer[:, 0]), mean_guess, answer[:, 0])
    return Scored(truth, np.array([float(row.get("opponent", "nan")) for row in rows]), mean_guess, answers)


def table(headings: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    headings = list(headings)
    for row in (headings, ["---"] * len(headings), *rows):
        print("| " + " | ".join(map(str, row)) + " |")
    print()


def report(sets: dict[str, Scored]) -> None:
    def errors(own: Scored) -> list[str]:
        base = np.abs(own.mean_guess - own.truth).mean()
        sizes = [np.abs(own.error(method)).mean() for method in own.answers]
        return [*(f"{size:.0f} ({size / base:.3f})" for size in sizes), f"{base:.0f}"]

    def ranges(own: Scored) -> list[str]:
        widths = {method: np.nanmean(own.answers[method][:, 2] - own.answers[method][:, 1]) for method in METHODS}
        return [f"{own.covered(method).mean():.1%}, {width:.0f}" for method, width in widths.items()]

    def bands(own: Scored, method: str) -> list[str]:
        members = [(low <= own.truth) & (own.truth < high) for low, high in pairwise(BANDS)]
        misses = [own.error(method)[member] for member in members]
        return [
            f"{miss.mean():+.0f} / {abs(miss).mean():.0f} ({len(miss)})" if len(miss) >= 5 else "" for miss in misses
        ]

    table(
        ["set", "players", *METHODS, "formula", "mean guess"], ([n, len(s.truth), *errors(s)] for n, s in sets.items())
    )
    table(["set", *METHODS], ([name, *ranges(own)] for name, own in sets.items()))
    headings = ["set", "method", *(f"{low}–{high}" for low, high in pairwise(BANDS))]
    table(headings, ([name, method, *bands(own, method)] for name, own in sets.items() for method in METHODS[:2]))
    for name, own in sets.items():
        if not np.isnan(own.opponent).any():
            ratings = np.column_stack([own.truth, own.opponent, np.ones(len(own.truth))])
            pulls = {method: np.linalg.lstsq(ratings, own.answers[method][:, 0])[0] for method in METHODS}
            table([name, "own", "opponent"], ([method, f"{b[0]:.2f}", f"{b[1]:.2f}"] for method, b in pulls.items()))


def plot(sets: dict[str, Scored], target: str) -> None:
    from matplotlib.figure import Figure

    shown = {name: own for name, own in sets.items() if len(own.truth) >= 50}
    figure = Figure(figsize=(11, 3.8 * -(-len(shown) // 3)), layout="constrained")
    for place, (name, own) in enumerate(shown.items(), 1):
        axes = figure.add_subplot(-(-len(shown) // 3), 3, place, xlim=(0, 3300), ylim=(0, 3300), aspect="equal")
        guess, inside = own.answers["best"][:, 0], own.covered("best")
        axes.axline((0, 0), slope=1, color="0.6", linewidth=1)
        axes.plot(guess[inside], own.truth[inside], ".", color="#4477aa", alpha=0.45, label="inside the 90% range")
        axes.plot(guess[~inside], own.truth[~inside], "x", color="#cc6633", markersize=4, label="outside it")
        fifths = np.array_split(np.argsort(guess), 5)
        means = np.array([(guess[fifth].mean(), own.truth[fifth].mean()) for fifth in fifths])
        axes.plot(*means.T, "o-", color="black", markersize=4, linewidth=1, label="mean of each fifth")
        axes.set(title=f"{name}: {inside.mean():.0%} covered", xlabel="estimate (best)", ylabel="true rating")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False)
    figure.savefig(target, dpi=90)


def report_ordinary_files(labels: Path, method: str) -> None:
    known = {row["name"]: (elometer.Scale(row["scale"]), float(row["rating"])) for row in rows_of(labels)}
    games = labels.with_suffix(".pgn.zst")
    table([labels.stem, "error", "bias", "held", "width", "`high`"], ordinary_files.rows(games, known, method))
    if sum(rating < ordinary_files.BEGINNER for _, rating in known.values()) >= 10:
        print(ordinary_files.beginners_on_board(games, known, method), end="\n\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--work", type=Path)
    parser.add_argument("--plot", metavar="OUT.png")
    parser.add_argument("--method", default="instant", help="for the files as users bring them")
    args = parser.parse_args()
    sets = sorted(args.folder.glob("*.csv"))
    report(scored := {path.stem: score(path) for path in sets})
    if args.plot:
        plot(scored, args.plot)
    for path in sets:
        if path.stem.endswith(("-20", "-events")):
            report_ordinary_files(path, args.method)
    if args.work:
        import long_histories  # needs `training`

        table(["histories", "cases", "error", "held", "slope", "claims a change"], long_histories.rows(args.work))


if __name__ == "__main__":
    main()
