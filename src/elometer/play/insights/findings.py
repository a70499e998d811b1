"""Looks for weaknesses, and claims only those that beat chance after allowing for how many were looked for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import fmean, pstdev

import numpy as np

from elometer.notes import Note
from elometer.play.insights import breakdowns, chance, rating_path
from elometer.play.insights.chance import Results
from elometer.play.insights.judged_games import JudgedGame
from elometer.play.insights.move_strength import MoveStrength
from elometer.play.insights.results import Finding, Skills
from elometer.players.openings import main_line

MOST_FINDINGS = 5
FALSE_CLAIMS = 0.05  # the share of players without a weakness who may be told of one
LEAST_GAMES, LEAST_IN_A_CELL = 20, 10
LEAST_POINTS = 50  # thousands of games make a trifle clear
LEAST_SHARE = 0.05  # a gap that only an allowance for ratings makes is none that a reader could see
BELOW_RATING, HIGH_VOLATILITY = 100, 20
WHITE_EDGE = 20  # points
_FLATTER = 0.75  # between unequal players, real scores are closer than Elo's curve says
_KINDS = {"Tactical": "tactics", "Quiet": "quiet", "Imbalanced": "imbalanced", "Balanced": "balanced"}


@dataclass(frozen=True)
class _Candidate:
    """One thing looked at. `luck` is the chance of it taken alone, and 1 if it is too small to matter."""

    topic: str
    luck: float
    title: Note
    evidence: Note
    games: Sequence[int]


@dataclass(frozen=True)
class _Group:
    way: str
    name: str
    numbers: frozenset[int]


def findings(
    games: Sequence[JudgedGame], strength: MoveStrength, skills: Skills
) -> tuple[tuple[Finding, ...], int, Note]:
    """The findings, strongest first; the number of things looked at; and a note on both."""
    finished = [game for game in games if game.score is not None]
    if len(finished) < LEAST_GAMES:
        return (), 0, Note("insights.too-few-games", least=LEAST_GAMES, games=len(finished))
    groups = list(_groups(finished))
    candidates = [
        *_below_rating(finished),
        *_converting(finished),
        *_time_losses(finished, skills),
        *_swings(finished),
        *_phases(strength),
    ]
    looked_at = len(groups) + len(candidates)
    threshold = FALSE_CLAIMS / max(1, looked_at)
    candidates += _one_by_one(groups, finished, threshold)
    found: dict[str, Finding] = {}
    for clear in sorted((each for each in candidates if each.luck <= threshold), key=lambda each: each.luck):
        topic, luck = clear.topic, float(f"{clear.luck * looked_at:.2g}")
        train, exploit = Note(f"insights.train-{topic}"), Note(f"insights.exploit-{topic}")
        finding = Finding(topic, clear.title, clear.evidence, train, exploit, luck, tuple(clear.games))
        found.setdefault(clear.title if topic in ("line", "pace") else topic, finding)
    kind = "insights.some-found" if found else "insights.none-in-few" if len(finished) < 150 else "insights.none-found"
    return tuple(found.values())[:MOST_FINDINGS], looked_at, Note(kind, looked_at=looked_at)


def _results(games: Sequence[JudgedGame]) -> Results:
    """Opponents without a rating count as equals, and an undated game as a separate day."""
    leads = [(game.lead or 0) + (WHITE_EDGE if game.white else -WHITE_EDGE) for game in games]
    days = [judged.game.date.toordinal() if judged.game.date else -judged.number for judged in games]
    return Results(np.array([game.score for game in games], np.float64), np.array(leads, np.float64), np.array(days))


def _worst_first(games: Sequence[JudgedGame]) -> list[int]:
    return [game.number for game in sorted(games, key=lambda game: (game.score, -game.number))]


def _groups(games: Sequence[JudgedGame]) -> Iterator[_Group]:
    """Months are left out, since they are nothing to train."""
    seen = set()
    for key, way in breakdowns.WAYS.items():
        if key != "month":
            for name, cell in breakdowns.sort(games, way).items():
                numbers = frozenset(game.number for game in cell)
                is_known = not name.lower().startswith(("unknown", "unnamed"))
                if LEAST_IN_A_CELL <= len(cell) <= len(games) - LEAST_IN_A_CELL and is_known and numbers not in seen:
                    seen.add(numbers)
                    yield _Group(key, name, numbers)


def _one_by_one(groups: Sequence[_Group], games: Sequence[JudgedGame], threshold: float) -> Iterator[_Candidate]:
    """The clearest shortfall first. Its games are then set aside, so that one weakness is not told in three ways."""
    for round_ in range(MOST_FINDINGS):
        results = _results(games)
        masks = {group: np.array([game.number in group.numbers for game in games]) for group in groups}
        lucks = {
            group: _luck(group, results, mask)
            for group, mask in masks.items()
            if LEAST_IN_A_CELL <= mask.sum() <= len(games) - LEAST_IN_A_CELL
        }
        group = min(lucks, key=lucks.__getitem__, default=None)
        if group is None or lucks[group] > threshold:
            return
        inside, outside = ([game for game in games if (game.number in group.numbers) == side] for side in (True, False))
        gap = _gap(results, masks[group])
        evidence = [Note("insights.drop", record=_record(inside), others=len(outside), score=_score(outside), gap=gap)]
        is_opening = group.way.startswith(("opening", "line")) and inside[0].game.fen is None
        if is_opening and (line := main_line([game.board.san for game in inside])):
            evidence.append(Note("insights.main-line", line=line))
        evidence += [Note("insights.clearer-left-out")] * (round_ > 0)
        topic, title = _named(group)
        yield _Candidate(topic, lucks[group], title, Note("insights.several", notes=evidence), _worst_first(inside))
        games = outside


def _gap(results: Results, mask: chance.Mask) -> float:
    return round(results.only(~mask).surplus - results.only(mask).surplus, -1)


def _luck(group: _Group, results: Results, mask: chance.Mask) -> float:
    variants = [results, replace(results, leads=results.leads * _FLATTER)] if group.way == "opponent" else [results]
    luck = max(variant.shortfall(mask) for variant in variants)
    expected = float(chance.expected(results.leads[mask]).mean())
    is_plain = results.scores[mask].mean() <= max(expected, results.scores[~mask].mean()) - LEAST_SHARE
    return luck if luck < FALSE_CLAIMS and is_plain and _gap(results, mask) >= LEAST_POINTS else 1.0


def _named(group: _Group) -> tuple[str, Note]:
    """The topic and the title."""
    way, name = group.way, group.name
    if way.startswith(("opening", "line")):
        return "line", Note("insights.drop-line", colour=way.partition("_")[2].title(), name=name)
    if way in ("pool", "time_control"):
        return "pace", Note("insights.drop-pace", name=name)
    topic = _KINDS[name] if way == "position" else name.lower() if way == "phase" else way
    return topic, Note(f"insights.drop-{way}", name=name if way == "colour" else name.lower())


def _score(games: Sequence[JudgedGame]) -> Note:
    score = fmean(game.score or 0 for game in games)
    if any(game.lead is None for game in games):
        return Note("insights.score", score=score)
    expected = float(chance.expected(np.array([game.lead for game in games], np.float64)).mean())
    return Note("insights.score-against", score=score, expected=expected)


def _record(games: Sequence[JudgedGame]) -> Note:
    wins, draws, losses = (sum(game.score == score for game in games) for score in (1, 0.5, 0))
    return Note("insights.record", games=len(games), wins=wins, draws=draws, losses=losses, score=_score(games))


def _below_rating(games: Sequence[JudgedGame]) -> Iterator[_Candidate]:
    rated = [game for game in games if game.lead is not None]
    if len(rated) >= LEAST_GAMES:
        results = _results(rated)
        luck = results.shortfall() if results.surplus <= -BELOW_RATING else 1.0
        title = Note("insights.below-rating", points=round(-results.surplus, -1))
        yield _Candidate("tactics", luck, title, Note("insights.overall", record=_record(rated)), _worst_first(rated))


def _converting(games: Sequence[JudgedGame]) -> Iterator[_Candidate]:
    """The player's score after being first to a winning position, against the opponents' when they were."""
    led = [game for game in games if game.analysis and game.analysis.leads]
    mask = np.array([bool(game.analysis and game.analysis.leads[0]) for game in led])
    if LEAST_IN_A_CELL <= mask.sum() <= len(led) - LEAST_IN_A_CELL:
        results = _results(led)
        leads = results.leads + results.surplus  # being overrated in general is another matter
        scores = np.where(mask, results.scores, 1 - results.scores)
        leaders = Results(scores, np.where(mask, leads, -leads), results.days)
        ours, theirs = scores[mask], scores[~mask]
        evidence = Note("insights.led", games=len(ours), score=fmean(ours), others=len(theirs), theirs=fmean(theirs))
        is_plain = _gap(leaders, mask) >= LEAST_POINTS and fmean(ours) <= fmean(theirs) - LEAST_SHARE
        luck = leaders.shortfall(mask) if is_plain else 1.0
        slipped = [game for game, first in zip(led, mask, strict=True) if first and game.score != 1]
        yield _Candidate("converting", luck, Note("insights.not-converting"), evidence, _worst_first(slipped))


def _time_losses(games: Sequence[JudgedGame], skills: Skills) -> Iterator[_Candidate]:
    lost, won = skills.lost_on_time, skills.won_on_time
    if lost.share and won.share and min(lost.of, won.of) >= LEAST_IN_A_CELL:
        evidence = Note("insights.on-time", lost=lost, won=won)
        flagged = [game for game in games if game.on_time and game.score == 0]
        luck = chance.unevenness(lost, won) if lost.share.value >= won.share.value + 0.05 else 1.0
        yield _Candidate("clock", luck, Note("insights.time-losses"), evidence, _worst_first(flagged))


def _swings(games: Sequence[JudgedGame]) -> Iterator[_Candidate]:
    rated = rating_path.rated_games(games)
    if len(rated) >= LEAST_GAMES:
        changes = [game.change or 0 for game in rated]
        evidence = Note("insights.volatility", games=len(rated), volatility=pstdev(changes), limit=HIGH_VOLATILITY)
        largest = [game.number for game in sorted(rated, key=lambda game: -abs(game.change or 0))]
        luck = chance.below(-rating_path.swing_errors(changes, HIGH_VOLATILITY))
        yield _Candidate("consistency", luck, Note("insights.swings"), evidence, largest)


def _phases(strength: MoveStrength) -> Iterator[_Candidate]:
    whole = strength.estimate.rating or 0
    for phase in strength.estimate.phases:
        errors, games = strength.phase(phase.phase)
        luck = chance.below(errors) if phase.stands_out == "weaker" and whole - phase.rating >= LEAST_POINTS else 1.0
        evidence = Note("insights.phase-rating", moves=phase.moves, rating=phase.rating, whole=whole)
        yield _Candidate(phase.phase, luck, Note("insights.weak-phase", phase=phase.phase), evidence, games)
