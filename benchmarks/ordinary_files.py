"""The test sets as users bring them: with tags or clocks missing, cut short, or tagged for another place."""

import re
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import zstandard

import elometer
from elometer import Estimate, Scale

BEGINNER, CLUB_CHILD = 700, 1450
Labels = Mapping[str, tuple[Scale, float]]  # each player's true scale and rating


def _without(text: str, *tags: str) -> str:
    return re.sub(rf'^\[({"|".join(tags)}) ".*"\]\n', "", text, flags=re.MULTILINE)


def _no_clocks(text: str) -> str:
    return re.sub(r" \{[^}]*\}", "", text)


def _bare(text: str) -> str:
    return _no_clocks(_without(text, "Event", "Site", "Round", "TimeControl", "Termination"))


def _on_board(text: str) -> str:
    return _bare(text).replace("[White ", '[Event "Club Championship"]\n[Site "Town"]\n[Round "1"]\n[White ')


CHANGES: dict[str, Callable[[str], str]] = {
    "as they are": str,
    "no `TimeControl` tag": lambda text: _without(text, "TimeControl"),
    "no clocks": _no_clocks,
    "cut at move 20": lambda text: re.sub(r" 21\. .*", " *", text),
    "no site": lambda text: _without(text, "Event", "Site", "Round", "Termination"),
    "no site, time control or clocks": _bare,
}


def _players(games: Path, change: Callable[[str], str], method: str, labels: Labels) -> list[Estimate]:
    with zstandard.open(games, "rt") as file, tempfile.TemporaryDirectory() as folder:
        (changed := Path(folder, "games.pgn")).write_text(change(file.read()))
        players = elometer.estimate(changed, all_players=True, method=method).players
    return [player for player in players if player.name in labels and player.rating]


def rows(games: Path, labels: Labels, method: str) -> Iterator[Sequence[object]]:
    """For each change: the error, bias, coverage and width on the true scale, and how many get `high`."""
    for name, change in CHANGES.items():
        found = []
        for player in _players(games, change, method, labels):
            scale, truth = labels[player.name]
            own = player if player.scale is scale else next(c for c in player.conversions if c.scale is scale)
            found.append((truth, own.rating, own.low, own.high, player.confidence == "high"))
        truths, rating, low, high, sure = np.array(found, np.float64).T
        held, error = (low <= truths) & (truths <= high), rating - truths
        figures = f"{abs(error).mean():.0f}", f"{error.mean():+.0f}", f"{held.mean():.0%}", f"{(high - low).mean():.0f}"
        yield name, *figures, f"{sure.mean():.0%}"


def beginners_on_board(games: Path, labels: Labels, method: str) -> str:
    weak = {name: label for name, label in labels.items() if label[1] < BEGINNER}
    players = _players(games, _on_board, method, weak)
    low = sum((player.rating or 0) <= CLUB_CHILD for player in players)
    error = np.mean([player.equivalents[weak[player.name][0]] - weak[player.name][1] for player in players])
    return (
        f"Of {len(players)} players under {BEGINNER}, retagged as over the board, {low} read at most {CLUB_CHILD}; "
        f"their online equivalents are {error:+.0f} off on average."
    )
