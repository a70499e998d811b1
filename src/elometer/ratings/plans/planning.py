"""What an event or a choice of opponents is likely to do to a rating."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate

from elometer.notes import Note
from elometer.options.values import Number, within
from elometer.ratings.norms import requirements
from elometer.ratings.rounding import HALF, half_away, half_up
from elometer.ratings.systems import fide, odds
from elometer.ratings.systems.changes import Result
from elometer.ratings.systems.dispatch import Rules
from elometer.ratings.systems.performances import change_from_total
from elometer.scales.level_names import band_of
from elometer.scales.scale import RATINGS, Scale, expected_score

FORMS = (-100, 0, 100)
FORM_RANGE = (-1000, 1000)
MOST_ROUNDS = 100
TOP_SHARE = 0.3
GAPS = (-600, -500, -400, -300, -200, -100, 0, 100, 200, 300, 400, 500, 600)


@dataclass(frozen=True)
class Level:
    name: str
    share: float


@dataclass(frozen=True)
class Field:
    """The very opponents if there are as many as rounds, an average if there is one, and else a Swiss's entrants."""

    name: str
    ratings: Sequence[Number]
    rounds: int


@dataclass(frozen=True)
class Range:
    """The median, and a range that holds at least 70%."""

    likely: Number
    low: Number
    high: Number


@dataclass(frozen=True)
class Outlook:
    form: Number
    expected_score: float
    expected_change: float
    score: Range
    rating: Range
    target_chance: float | None
    norm_chances: dict[str, float]  # of the performance and the average; the opponents' titles are not known


@dataclass(frozen=True)
class EventPlan:
    name: str
    rounds: int
    method: str  # exact or simulated
    average: int
    rank: int | None  # by rating, the player included; None when only an average is known
    players: int | None
    top_30_percent: bool | None
    outlooks: tuple[Outlook, ...]


@dataclass(frozen=True)
class Stake:
    """One game against an opponent `gap` points higher. The edges add up to the expected change."""

    gap: int
    opponent: Number
    win: float
    draw: float
    loss: float
    expected_change: float
    risk: float  # the standard deviation of the change
    edge_from_form: float
    edge_from_cap: float


@dataclass(frozen=True)
class Record:
    """The player's games against a band of opponents: points a game above expectation."""

    band: Note
    games: int
    surplus: float
    error: float
    clear: bool  # it differs from their other games by more than chance, allowing for the three bands


def level_of(rating: Number, system: str) -> Level:
    """A plain Elo rating is read as one of US Chess."""
    band = band_of(float(rating), Scale.FIDE if system == "fide" else Scale.USCF)
    return Level(band.name + " level" * (band.name == "grandmaster"), band.share)


def plan_event(rating: Number, field: Field, rules: Rules, target: Number | None, forms: Sequence[Number]) -> EventPlan:
    within(field.rounds, 1, MOST_ROUNDS, "rounds", "ratings.rounds-range")
    ratings = list(field.ratings)
    known = len(set(ratings)) > 1
    is_swiss = known and len(ratings) > field.rounds
    outlooks = []
    for form in forms:
        within(form, *FORM_RANGE, "form")
        if is_swiss:
            from elometer.ratings.plans import swiss

            runs = swiss.simulate(rating + form, ratings, field.rounds, rules.system)
            outcomes = [(opponents, score, 1 / len(runs)) for opponents, score in runs]
        else:
            opponents = (ratings * field.rounds)[: field.rounds]
            totals = odds.totals(odds.chances(rating + form, opponent, rules.system) for opponent in opponents)
            outcomes = [(opponents, HALF * halves, chance) for halves, chance in enumerate(totals)]
        outlooks.append(_outlook(rating, form, outcomes, rules, target))
    rank = 1 + sum(other > rating for other in ratings)
    return EventPlan(
        name=field.name,
        rounds=field.rounds,
        method="simulated" if is_swiss else "exact",
        average=requirements.average(ratings),
        rank=rank if known else None,
        players=len(ratings) + 1 if known else None,
        top_30_percent=rank <= max(1, TOP_SHARE * (len(ratings) + 1)) if known else None,
        outlooks=tuple(outlooks),
    )


def _outlook(
    rating: Number,
    form: Number,
    outcomes: Sequence[tuple[list[Number], Fraction, float]],
    rules: Rules,
    target: Number | None,
) -> Outlook:
    # Each game is linear in the score, so that one call for each opponent serves every run.
    rounds = len(outcomes[0][0])
    met = {opponent for opponents, _, _ in outcomes for opponent in opponents}
    alone = {opponent: change_from_total(rating, [opponent] * rounds, 0, rules) for opponent in met}
    k = float(next(iter(alone.values())).k or 0)
    cost = {opponent: float(change.change or 0) / rounds for opponent, change in alone.items()}
    changes = [
        round(k * float(score) + math.fsum(map(cost.__getitem__, opponents)), 6) for opponents, score, _ in outcomes
    ]
    ratings = [half_up(rating) + half_away(change) for change in changes]
    scores, chances = [score for _, score, _ in outcomes], [chance for _, _, chance in outcomes]

    norms = {}
    for standard in requirements.standards(rules.date) if rounds >= requirements.LEAST_GAMES else ():
        least = {score: standard.least_average(score, rounds) or math.inf for score in set(scores)}
        norms[standard.title] = math.fsum(
            chance
            for opponents, score, chance in outcomes
            if sum(standard.raised(opponents)) / rounds >= least[score] - 0.5
        )
    return Outlook(
        form=form,
        expected_score=math.fsum(float(score) * chance for score, chance in zip(scores, chances, strict=True)),
        expected_change=math.fsum(change * chance for change, chance in zip(changes, chances, strict=True)),
        score=_range(scores, chances),
        rating=_range(ratings, chances),
        target_chance=None
        if target is None
        else math.fsum(c for new, c in zip(ratings, chances, strict=True) if new >= target),
        norm_chances=norms,
    )


def _range(values: Sequence[Number], chances: Sequence[float]) -> Range:
    ordered = sorted(zip(values, chances, strict=True), key=lambda pair: float(pair[0]))
    below = list(accumulate(chance for _, chance in ordered))
    return Range(
        *(next(v for (v, _), share in zip(ordered, below, strict=True) if share >= q) for q in (0.5, 0.15, 0.85))
    )


def stakes(rating: Number, form: Number, rules: Rules) -> list[Stake]:
    within(form, *FORM_RANGE, "form")
    found = []
    floor = min(rating, fide.floor_on(rules.date)) if rules.system == "fide" else RATINGS[0]
    for gap in (gap for gap in GAPS if floor <= rating + gap <= RATINGS[1]):
        opponent = rating + gap
        loss, draw, win = (
            float(change_from_total(rating, [opponent], score, rules).change or 0) for score in (0, HALF, 1)
        )
        chances, k = odds.chances(rating + form, opponent, rules.system), win - loss
        fair, real = (odds.true_expectation(rating + extra, opponent, rules.system) for extra in (0, form))
        from_form, from_cap = round(k * (real - fair), 6) + 0.0, round(k * fair + loss, 6) + 0.0
        mean = from_form + from_cap
        risk = math.sqrt(
            sum(chance * (change - mean) ** 2 for chance, change in zip(chances, (loss, draw, win), strict=True))
        )
        found.append(Stake(gap, opponent, win, draw, loss, mean, risk, from_form, from_cap))
    return found


def record_by_band(games: Sequence[tuple[Number, Result]]) -> list[Record]:
    """From the player's rating and result in each game. A band is set against the others, since form lifts all."""
    bands: dict[str, list[tuple[float, float]]] = {"lower": [], "equal": [], "higher": []}
    for rating, result in games:
        expected, gap = expected_score(rating, result.opponent), result.opponent - rating
        band = list(bands)[(gap > -100) + (gap >= 100)]
        bands[band].append((float(result.score) - expected, expected * (1 - expected)))

    def surplus(some: Sequence[tuple[float, float]]) -> tuple[float, float]:
        return sum(miss for miss, _ in some) / len(some), math.sqrt(sum(variance for _, variance in some)) / len(some)

    records = []
    for band, inside in (pair for pair in bands.items() if pair[1]):
        (mean, error), rest = surplus(inside), [game for other in bands if other != band for game in bands[other]]
        usual, usual_error = surplus(rest) if rest else (0.0, math.inf)
        clear = len(inside) >= 20 and abs(mean - usual) > 2.4 * math.hypot(error, usual_error)
        records.append(Record(Note(f"ratings.band-{band}"), len(inside), mean, error, clear))
    return records
