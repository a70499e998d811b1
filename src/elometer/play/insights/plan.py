"""The causes of lost points that are most worth training, beside what they cost other players."""

import math
from collections.abc import Iterator, Sequence

from elometer.notes import Note
from elometer.play.insights import chance, opening_tree, peers
from elometer.play.insights.causes import Loss, losses
from elometer.play.insights.judged_games import JudgedGame
from elometer.play.insights.results import Example, PlanItem, TrainingPlan
from elometer.scales import conversion
from elometer.scales.scale import POOLS, Scale
from elometer.strength import levels
from elometer.strength.results import Estimate

LEAST_GAMES, ITEMS, EXAMPLES = 10, 3, 3
FALSE_CLAIMS = 0.05
# What is left when nothing more definite explains an error is slower to mend.
_VAGUE = dict.fromkeys(("middlegame", "development", "material", "won-position"), 0.5)
_EASE = _VAGUE | {"opening": 1.5}  # and one move is quickly learnt
_USUAL_SIZE = 0.3  # of a loss, in game points, weighted by its size


def training_plan(every: Sequence[JudgedGame], estimate: Estimate) -> TrainingPlan:
    """From the games that were reviewed, or from all if none was."""
    games = [game for game in every if game.review is not None] or list(every)
    if len(games) < LEAST_GAMES:
        return TrainingPlan((), (), (), len(games), Note("plan.too-few", least=LEAST_GAMES, games=len(games)))
    repeated, by_cause = opening_tree.choices(every), dict[str, list[Loss]]()
    for loss in (loss for game in games for loss in losses(game, repeated)):
        by_cause.setdefault(loss.cause, []).append(loss)
    level = None if estimate.rating is None else _level(estimate.rating, estimate.scale)
    usual = {} if level is None else peers.usual(games, level, len(every))
    threshold = FALSE_CLAIMS / max(1, len(usual))
    ordered = sorted(by_cause, key=lambda cause: (-_worth(cause, by_cause[cause], usual.get(cause)), cause))
    items = [_item(cause, by_cause[cause], games, usual.get(cause), threshold) for cause in ordered]
    kind = (
        "plan.without-engine" if games[0].review is None else "plan.latest" if len(games) < len(every) else "plan.all"
    )
    notes = [Note("plan.nothing")] * (not items) + [Note(kind, games=len(games), all=len(every))]
    good = tuple(_done_well(games, by_cause, usual, threshold))
    return TrainingPlan(tuple(items[:ITEMS]), tuple(items[ITEMS:]), good, len(games), Note("plan.several", notes=notes))


def _level(rating: float, scale: Scale) -> float:
    pool = scale if scale in POOLS else Scale.FIDE
    return float(levels.level_in(pool, conversion.translate(rating, scale, pool)))


def _total(found: Sequence[Loss]) -> float:
    return sum(loss.cost for loss in found)


def _errors_above(found: Sequence[Loss], usual: peers.Usual) -> float:
    """Standard errors, on the root of the count, which is near normal also when losses are few."""
    size = max(usual.size, sum(loss.cost**2 for loss in found) / (_total(found) or 1))
    count, expected = _total(found) / size, usual.cost / size
    return 2 * (math.sqrt(count + 0.375) - math.sqrt(expected + 0.375)) / math.sqrt(1 + expected * usual.error**2)


def _worth(cause: str, found: Sequence[Loss], usual: peers.Usual | None) -> float:
    """A cost within chance of the usual counts as that. A clear excess counts twice, as it is easiest to win back."""
    worth = cost = _total(found)
    if usual:
        luck = math.sqrt(usual.size * (cost + usual.cost) / 2)
        worth = usual.cost + 2 * max(0.0, cost - usual.cost - luck) - max(0.0, usual.cost - cost - luck)
    return _EASE.get(cause, 1.0) * min(max(worth, cost / 2), 2 * cost)


def _item(
    cause: str, found: Sequence[Loss], games: Sequence[JudgedGame], usual: peers.Usual | None, threshold: float
) -> PlanItem:
    cost, others = 100 * _total(found) / len(games), 100 * usual.cost / len(games) if usual else None
    is_more = usual is not None and chance.below(-_errors_above(found, usual)) <= threshold
    hit = len({loss.game for loss in found})
    said = [Note("plan.cost", times=_times(len(found)), hit=hit, games=len(games), cost=cost)]
    if others is not None:
        said.append(Note("plan.more-than-usual" if is_more else "plan.usual", usual=others))
    if cause != "too-fast" and (hasty := sum(loss.hasty for loss in found)) >= max(2, len(found) / 4):
        said.append(Note("plan.hasty", moves=hasty))
    trend, course = _trend(found, games)
    worst = {loss.game: loss for loss in sorted(found, key=lambda loss: loss.cost)}.values()
    examples = sorted(worst, key=lambda loss: (-round(loss.cost, 1), -loss.game))[:EXAMPLES]
    return PlanItem(
        cause=cause,
        title=Note(f"plan.title-{cause}"),
        cost=round(cost, 1),
        usual=None if others is None else round(others, 1),
        more_than_usual=is_more,
        times=len(found),
        trend=trend,
        text=Note("plan.several", notes=[*said, course]),
        train=Note(f"plan.train-{cause}"),
        exploit=Note(f"plan.exploit-{cause}"),
        examples=tuple(
            Example(loss.game, loss.ply, loss.text, loss.text.kind in ("plan.flagged", "plan.gave-up"))
            for loss in examples
        ),
    )


def _times(count: int) -> Note:
    return Note("plan.once") if count == 1 else Note("plan.times", count=count)


def _trend(found: Sequence[Loss], games: Sequence[JudgedGame]) -> tuple[str, Note]:
    """The later half of the games against the earlier."""
    half = len(games) // 2
    early, late = (
        [loss for loss in found if loss.game in {g.number for g in some}] for some in (games[:half], games[-half:])
    )
    spread = math.sqrt(sum(loss.cost**2 for loss in early + late) + _USUAL_SIZE**2)
    errors = (_total(late) - _total(early)) / spread
    trend = "unclear" if chance.below(-abs(errors)) > FALSE_CLAIMS / 2 else "worse" if errors > 0 else "better"
    return trend, Note(f"plan.trend-{trend}", early=len(early), late=len(late), games=half)


def _done_well(
    games: Sequence[JudgedGame], by_cause: dict[str, list[Loss]], usual: dict[str, peers.Usual], threshold: float
) -> Iterator[Note]:
    errors = {cause: _errors_above(by_cause.get(cause, ()), fit) for cause, fit in usual.items() if cause not in _VAGUE}
    for cause in sorted(errors, key=errors.__getitem__)[:2]:
        if chance.below(errors[cause]) <= threshold:
            cost, others = (100 * total / len(games) for total in (_total(by_cause.get(cause, ())), usual[cause].cost))
            yield Note("plan.less-than-usual", title=Note(f"plan.title-{cause}"), cost=cost, usual=others)
    ahead = [game.score == 1 for game in games if game.analysis and True in game.analysis.leads]
    if sum(ahead) >= max(2, 0.7 * len(ahead)):
        yield Note("plan.converts", won=sum(ahead), games=len(ahead))
    behind = [bool(game.score) for game in games if game.analysis and False in game.analysis.leads]
    if sum(behind) >= max(2, 0.25 * len(behind)):
        yield Note("plan.fights", saved=sum(behind), games=len(behind))
    if games[0].review is None:
        if kept := len(games) - len(
            {loss.game for name in ("hanging-piece", "material") for loss in by_cause.get(name, ())}
        ):
            yield Note("plan.keeps-pieces", clean=kept, games=len(games))
    elif (clean := sum(all(move.label != "blunder" for move in game.review or ()) for game in games)) >= len(games) / 4:
        yield Note("plan.no-blunder", clean=clean, games=len(games))
