"""Sorts a player's games into cells, and gives each cell its figures."""

import datetime
import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np

from elometer.play.insights import chance
from elometer.play.insights.judged_games import JudgedGame
from elometer.play.insights.move_strength import MoveStrength
from elometer.play.insights.results import BeforeAndAfter, Cell, Favourite, Skills, Span
from elometer.play.review.board_facts import PHASES
from elometer.players.openings import main_line

BANDS = ("200 or more lower", "50 to 199 lower", "Within 50", "50 to 199 higher", "200 or more higher")
KINDS = ("Tactical", "Quiet", "Imbalanced", "Balanced")
MOST_FAVOURITES = 3
_ACCURACY_DEVIATION = 12  # between one player's games, roughly


@dataclass(frozen=True)
class Way:
    """A way of sorting games. `cells` names those that a game is in; without an `order`, the fullest come first."""

    title: str
    cells: Callable[[JudgedGame], Sequence[str | None]]
    order: Callable[[str], object] | None = None


def _band(judged: JudgedGame) -> str | None:
    lead = judged.lead
    return None if lead is None else BANDS[(lead < 200) + (lead < 50) + (lead <= -50) + (lead <= -200)]


def _kinds(judged: JudgedGame) -> list[str]:
    board = judged.board
    return [] if board.tactical is None else [KINDS[not board.tactical], KINDS[2 if board.imbalanced else 3]]


WAYS = {
    "opening_white": Way("Openings as White", lambda judged: [judged.opening.family] * judged.white),
    "opening_black": Way("Openings as Black", lambda judged: [judged.opening.family] * (not judged.white)),
    "line_white": Way("Lines as White", lambda judged: [judged.opening.line] * judged.white),
    "line_black": Way("Lines as Black", lambda judged: [judged.opening.line] * (not judged.white)),
    "colour": Way("Colour", lambda judged: [judged.colour.title()], ("White", "Black").index),
    "pool": Way("Site and speed", lambda judged: [judged.pool]),
    "time_control": Way("Time control", lambda judged: [judged.time_control]),
    "opponent": Way("Opponent's rating", lambda judged: [_band(judged)], BANDS.index),
    "month": Way("Month", lambda judged: [f"{judged.game.date:%Y-%m}" if judged.game.date else None], str),
    "phase": Way("Phase", lambda judged: [judged.decided_in.title()], lambda n: PHASES.index(n.lower())),
    "position": Way("Kind of position", _kinds, KINDS.index),
}


def sort(games: Sequence[JudgedGame], way: Way) -> dict[str, list[JudgedGame]]:
    groups: dict[str, list[JudgedGame]] = {}
    for judged in games:
        for name in filter(None, way.cells(judged)):
            groups.setdefault(name, []).append(judged)
    order = way.order or (lambda name: (-len(groups[name]), name))
    return {name: groups[name] for name in sorted(groups, key=order)}  # type: ignore[arg-type]


def breakdowns(games: Sequence[JudgedGame], strength: MoveStrength) -> dict[str, tuple[Cell, ...]]:
    found = {
        key: tuple(cell(name, some, strength) for name, some in sort(games, way).items()) for key, way in WAYS.items()
    }
    found["month"] = tuple(map(strength.as_period, found["month"]))
    decided = {phase.name.lower(): phase for phase in found["phase"]}
    phases = (_by_moves(decided.get(phase) or cell(phase.title(), (), strength), games, strength) for phase in PHASES)
    return {**found, "phase": tuple(phase for phase in phases if phase.games or phase.accuracy)}


def _by_moves(phase: Cell, games: Sequence[JudgedGame], strength: MoveStrength) -> Cell:
    """A phase's strength and accuracy are those of its moves, in every game that reached it."""
    name = phase.name.lower()
    reviewed = [game.analysis.phase_accuracy for game in games if game.analysis and game.review is not None]
    marks = [by_phase[name] for by_phase in reviewed if name in by_phase]
    rating = next((Span(p.rating, p.low, p.high) for p in strength.estimate.phases if p.phase == name), None)
    return replace(phase, strength=rating, accuracy=chance.percent_span(marks, _ACCURACY_DEVIATION))


def cell(name: str, games: Sequence[JudgedGame], strength: MoveStrength) -> Cell:
    scores = [judged.score for judged in games if judged.score is not None]
    rated = [judged for judged in games if judged.lead is not None and judged.score is not None]
    leads, made, ratings = np.array([(one.lead, one.score, one.rating) for one in rated], np.float64).reshape(-1, 3).T
    versus = chance.surplus_span(leads, made)
    # A performance is a rating on one list: the fullest on the report's scale, or else the fullest of all.
    lists = [judged.rating_list for judged in rated]
    sizes = Counter(lists)
    main = max(sizes, key=lambda name: (name[0] == strength.estimate.scale.value, sizes[name]), default=None)
    listed = np.array([name == main for name in lists], bool)
    gap, mean = chance.surplus_span(leads[listed], made[listed]), round(fmean(ratings[listed])) if rated else 0
    marks = [judged.accuracy for judged in games if judged.accuracy is not None]
    numbers = tuple(judged.number for judged in games)
    return Cell(
        name=name,
        games=len(games),
        wins=scores.count(1),
        draws=scores.count(0.5),
        losses=scores.count(0),
        rated=len(rated),
        score=chance.share_span(sum(scores), len(scores)),
        expected=round(float(chance.expected(leads).mean()), 3) if rated else None,
        performance=gap and Span(*(max(0, mean + step) for step in (gap.value, gap.low, gap.high))),
        versus_rating=versus,
        strength=strength.strength(numbers),
        accuracy=chance.percent_span(marks, _ACCURACY_DEVIATION),
        numbers=numbers,
    )


def skills(games: Sequence[JudgedGame]) -> Skills:
    finished = [judged for judged in games if judged.score is not None]
    told = [judged for judged in finished if judged.game.tags.get("termination")]
    pressed = [judged.score or 0 for judged in finished if judged.time_trouble]
    moves = [move for judged in games for move in judged.review or ()]
    labels = Counter(move.label for move in moves)
    return Skills(
        converted=chance.rate(
            [judged.score == 1 for judged in finished if judged.analysis and True in judged.analysis.leads]
        ),
        saved=chance.rate(
            [judged.score != 0 for judged in finished if judged.analysis and False in judged.analysis.leads]
        ),
        time_trouble=chance.rate([short for judged in games if (short := judged.time_trouble) is not None]),
        score_in_time_trouble=chance.share_span(sum(pressed), len(pressed)),
        lost_on_time=chance.rate([judged.on_time for judged in told if judged.score == 0]),
        won_on_time=chance.rate([judged.on_time for judged in told if judged.score == 1]),
        reviewed=sum(game.review is not None for game in games),
        moves=len(moves),
        labels={name: labels[name] for name in ("inaccuracy", "mistake", "blunder") if moves},
    )


def repertoire(games: Sequence[JudgedGame]) -> Iterator[Favourite]:
    for colour in ("white", "black"):
        groups = sort([judged for judged in games if judged.game.fen is None], WAYS[f"opening_{colour}"])
        for name, some in list(groups.items())[:MOST_FAVOURITES]:
            scores = [game.score for game in some if game.score is not None]
            score, moves = chance.share_span(sum(scores), len(scores)), main_line([game.board.san for game in some])
            yield Favourite(colour, name, len(some), sum(map(len, groups.values())), score, moves)


def before_and_after(games: Sequence[JudgedGame], date: datetime.date, strength: MoveStrength) -> BeforeAndAfter:
    """In the pool that is best seen on both sides of the day, since a change of pool is no progress."""

    def halves(some: Sequence[JudgedGame]) -> list[list[JudgedGame]]:
        return [
            [judged for judged in some if judged.game.date and (judged.game.date >= date) == late]
            for late in (False, True)
        ]

    pool, chosen = max(sort(games, WAYS["pool"]).items(), key=lambda pair: min(map(len, halves(pair[1]))))
    early, late = halves(chosen)
    before, after = map(
        strength.as_period, (cell(f"Before {date}", early, strength), cell(f"From {date}", late, strength))
    )
    change = None
    if (first := before.performance) and (second := after.performance):
        size = second.value - first.value
        down = math.hypot(second.value - second.low, first.high - first.value)
        up = math.hypot(second.high - second.value, first.value - first.low)
        change = Span(size, round(size - down), round(size + up))
    return BeforeAndAfter(date, pool, before, after, change, strength.change(before.numbers, after.numbers))
