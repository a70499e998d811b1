"""Looks for weaknesses, and claims only those that beat chance after allowing for how many were looked for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import pstdev

import numpy as np

from elometer.play.insights import breakdowns, chance, rating_path
from elometer.play.insights.advice import ADVICE
from elometer.play.insights.chance import Results
from elometer.play.insights.move_strength import MoveStrength
from elometer.play.insights.results import Finding, Skills
from elometer.players.openings import main_line
from elometer.play.insights.judged_games import JudgedGame

MOST_FINDINGS = 5
FALSE_CLAIMS = 0.05  # the share of players without a weakness who may be told of one
LEAST_GAMES, LEAST_IN_A_CELL = 20, 10
LEAST_POINTS = 50  # thousands of games make a trifle clear
BELOW_RATING, HIGH_VOLATILITY = 100, 20
WHITE_EDGE = 20  # points
_FLATTER = 0.75  # between unequal players, real scores are closer than Elo's curve says
_TOPICS = {"colour": "colour", "pool": "pace", "time_control": "pace", "opponent": "opponent"}
_KINDS = {"Tactical": "tactics", "Quiet": "quiet", "Imbalanced": "imbalanced", "Balanced": "balanced"}


@dataclass(frozen=True)
class Sign:
    """One thing looked at. `luck` is the chance of it taken alone, and 1 if it is too small to matter."""

    topic: str
    luck: float
    title: str
    evidence: str
    games: Sequence[int]


@dataclass(frozen=True)
class _Group:
    way: str
    name: str
    numbers: frozenset[int]


def findings(
    games: Sequence[JudgedGame], strength: MoveStrength, skills: Skills
) -> tuple[tuple[Finding, ...], int, str]:
    """The findings, strongest first; the number of things looked at; and a note on both."""
    finished = [own for own in games if own.score is not None]
    if len(finished) < LEAST_GAMES:
        return (), 0, f"Too few games for a finding: it takes {LEAST_GAMES} finished ones, not {len(finished)}."
    groups = list(_groups(finished))
    signs = [
        *_below_rating(finished),
        *_converting(finished),
        *_flags(finished, skills),
        *_swings(finished),
        *_phases(strength),
    ]
    looked_at = len(groups) + len(signs)
    bar = FALSE_CLAIMS / max(1, looked_at)
    signs += _one_by_one(groups, finished, bar)
    found: dict[str, Finding] = {}
    for sign in sorted((sign for sign in signs if sign.luck <= bar), key=lambda sign: sign.luck):
        luck = float(f"{sign.luck * looked_at:.2g}")
        finding = Finding(sign.topic, sign.title, sign.evidence, *ADVICE[sign.topic], luck, tuple(sign.games))
        found.setdefault(sign.title if sign.topic in ("line", "pace") else sign.topic, finding)
    if found:
        note = f"Each stands out by more than chance, allowing for the {looked_at} things that were looked at."
    else:
        note = f"Nothing stands out by more than chance among the {looked_at} things that were looked at."
        note += " With so few games only a very large weakness could; a few hundred show more." * (len(finished) < 150)
    return tuple(found.values())[:MOST_FINDINGS], looked_at, note


def _results(games: Sequence[JudgedGame]) -> Results:
    """Opponents without a rating count as equals, and an undated game as a day of its own."""
    leads = [(own.lead or 0) + (WHITE_EDGE if own.white else -WHITE_EDGE) for own in games]
    days = [own.game.date.toordinal() if own.game.date else -own.number for own in games]
    return Results(np.array([own.score for own in games], np.float64), np.array(leads, np.float64), np.array(days))


def _worst_first(games: Sequence[JudgedGame]) -> list[int]:
    return [own.number for own in sorted(games, key=lambda own: (own.score, -own.number))]


def _groups(games: Sequence[JudgedGame]) -> Iterator[_Group]:
    """Months are left out, since they are nothing to train."""
    seen = set()
    for key, way in breakdowns.WAYS.items():
        if key != "month":
            for name, own in breakdowns.sort(games, way).items():
                numbers = frozenset(game.number for game in own)
                is_known = not name.lower().startswith(("unknown", "unnamed"))
                if LEAST_IN_A_CELL <= len(own) <= len(games) - LEAST_IN_A_CELL and is_known and numbers not in seen:
                    seen.add(numbers)
                    yield _Group(key, name, numbers)


def _one_by_one(groups: Sequence[_Group], games: Sequence[JudgedGame], bar: float) -> Iterator[Sign]:
    """The clearest shortfall first. Its games are then set aside, so that one weakness is not told in three ways."""
    for round_ in range(MOST_FINDINGS):
        results = _results(games)
        masks = {group: np.array([own.number in group.numbers for own in games]) for group in groups}
        lucks = {
            group: _luck(group, results, mask)
            for group, mask in masks.items()
            if LEAST_IN_A_CELL <= mask.sum() <= len(games) - LEAST_IN_A_CELL
        }
        group = min(lucks, key=lucks.__getitem__, default=None)
        if group is None or lucks[group] > bar:
            return
        inside, outside = ([own for own in games if (own.number in group.numbers) == side] for side in (True, False))
        evidence = f"{_record(inside)}; in the other {len(outside):,}, {_score(outside)}."
        evidence += f" That is about {_gap(results, masks[group]):.0f} points of strength."
        if group.way.startswith(("opening", "line")) and (line := main_line([own.course.san for own in inside])):
            evidence += f" Most began {line}." * (inside[0].game.fen is None)
        evidence += " Games behind a clearer finding are left out." * (round_ > 0)
        topic, title = _named(group)
        yield Sign(topic, lucks[group], title, evidence, _worst_first(inside))
        games = outside


def _gap(results: Results, mask: chance.Mask) -> float:
    return round(results.only(~mask).surplus - results.only(mask).surplus, -1)


def _luck(group: _Group, results: Results, mask: chance.Mask) -> float:
    views = [results, replace(results, leads=results.leads * _FLATTER)] if group.way == "opponent" else [results]
    luck = max(view.shortfall(mask) for view in views)
    return luck if luck < FALSE_CLAIMS and _gap(results, mask) >= LEAST_POINTS else 1.0


def _named(group: _Group) -> tuple[str, str]:
    way, name = group.way, group.name
    if way == "position":
        return _KINDS[name], f"Results drop in {name.lower()} positions"
    if way == "phase":
        return name.lower(), f"Results drop in games that are decided in the {name.lower()}"
    if way in _TOPICS:
        where = {"colour": f"as {name}", "opponent": f"against opponents rated {name.lower()}"}.get(way, f"at {name}")
        return _TOPICS[way], f"Results drop {where}"
    return "line", f"Results drop as {way.partition('_')[2].title()} in the {name}"


def _score(games: Sequence[JudgedGame]) -> str:
    text = f"{np.mean([own.score or 0 for own in games]):.0%}"
    if any(own.lead is None for own in games):
        return text
    return f"{text} against an expected {chance.expected(np.array([own.lead for own in games], np.float64)).mean():.0%}"


def _record(games: Sequence[JudgedGame]) -> str:
    wins, draws, losses = (sum(own.score == score for own in games) for score in (1, 0.5, 0))
    return f"In {len(games):,} games (+{wins} ={draws} −{losses}) the score is {_score(games)}"


def _below_rating(games: Sequence[JudgedGame]) -> Iterator[Sign]:
    rated = [own for own in games if own.lead is not None]
    if len(rated) >= LEAST_GAMES:
        results = _results(rated)
        luck = results.shortfall() if results.surplus <= -BELOW_RATING else 1.0
        title = f"Performance runs about {round(-results.surplus, -1):.0f} points below the rating"
        yield Sign("tactics", luck, title, f"{_record(rated)}.", _worst_first(rated))


def _converting(games: Sequence[JudgedGame]) -> Iterator[Sign]:
    """The player's score after being first to a winning position, against the opponents' when they were."""
    led = [own for own in games if own.review and own.review.leads]
    mask = np.array([bool(own.review and own.review.leads[0]) for own in led])
    if LEAST_IN_A_CELL <= mask.sum() <= len(led) - LEAST_IN_A_CELL:
        own = _results(led)
        leads = own.leads + own.surplus  # being overrated in general is another matter
        leaders = Results(np.where(mask, own.scores, 1 - own.scores), np.where(mask, leads, -leads), own.days)
        evidence = (
            f"After being first to a winning position, in {mask.sum():,} games, the score is "
            f"{leaders.scores[mask].mean():.0%}. When the opponents were first, in {(~mask).sum():,} games, "
            f"they scored {leaders.scores[~mask].mean():.0%}."
        )
        luck = leaders.shortfall(mask) if _gap(leaders, mask) >= LEAST_POINTS else 1.0
        slipped = [game for game, first in zip(led, mask, strict=True) if first and game.score != 1]
        yield Sign("converting", luck, "Winning positions slip away", evidence, _worst_first(slipped))


def _flags(games: Sequence[JudgedGame], skills: Skills) -> Iterator[Sign]:
    lost, won = skills.lost_on_time, skills.won_on_time
    if lost.share and won.share and min(lost.of, won.of) >= LEAST_IN_A_CELL:
        evidence = (
            f"{lost.count:,} of {lost.of:,} losses were on time ({lost.share.value:.0%}), against "
            f"{won.count:,} of {won.of:,} wins ({won.share.value:.0%})."
        )
        flagged = [own for own in games if own.on_time and own.score == 0]
        luck = chance.unevenness(lost, won) if lost.share.value >= won.share.value + 0.05 else 1.0
        yield Sign("clock", luck, "Too many games are lost on time", evidence, _worst_first(flagged))


def _swings(games: Sequence[JudgedGame]) -> Iterator[Sign]:
    rated = rating_path.ladder(games)
    if len(rated) >= LEAST_GAMES:
        changes = [own.change or 0 for own in rated]
        evidence = (
            f"Over {len(rated):,} games the rating's volatility is {pstdev(changes):.0f} points a game, where a "
            f"settled one stays under {HIGH_VOLATILITY}. A new account, long breaks or a high K raise it too."
        )
        wildest = [own.number for own in sorted(rated, key=lambda own: -abs(own.change or 0))]
        luck = chance.below(-rating_path.swing_errors(changes, HIGH_VOLATILITY))
        yield Sign("consistency", luck, "The rating swings widely", evidence, wildest)


def _phases(strength: MoveStrength) -> Iterator[Sign]:
    whole = strength.estimate.rating or 0
    for phase in strength.estimate.phases:
        errors, games = strength.phase(phase.phase)
        luck = chance.below(errors) if phase.stands_out == "weaker" and whole - phase.rating >= LEAST_POINTS else 1.0
        evidence = (
            f"Over {phase.moves:,} moves it is played like {phase.rating}, against {whole} for whole games. "
            "Both halves of the games show the gap."
        )
        yield Sign(phase.phase, luck, f"The {phase.phase} is weaker than the rest of the play", evidence, games)
