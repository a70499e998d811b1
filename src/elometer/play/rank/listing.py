"""Turns the model's fit into the rows of a list, on the scale that was asked for, and the notes under it."""

import datetime
import math
from collections.abc import Iterator, Sequence

import numpy as np

from elometer.notes import Note
from elometer.play.rank.facts import Facts, Settings
from elometer.play.rank.members import Member
from elometer.play.rank.model import RELATIVE_MEAN, Fit
from elometer.play.rank.results import PathPoint, RankedPlayer, RatingChange, Strength
from elometer.scales import conversion
from elometer.scales.conversion import CEILING, Z90
from elometer.scales.scale import RATINGS, Scale
from elometer.strength.estimator import carry_belief
from elometer.strength.posterior import Belief


def ranked_players(
    members: Sequence[Member], facts: Facts, fit: Fit, settings: Settings, own: Scale, scale: Scale, dated: bool
) -> tuple[RankedPlayer, ...]:
    """The fit is on the scale `own`. A relative list has none, and is not translated."""
    own, periods, players, count = (
        scale if fit.is_relative else own,
        fit.periods,
        facts.games.players.ravel(),
        len(members),
    )
    scores = np.column_stack([facts.games.score, 1 - facts.games.score]).ravel()
    games, points = np.bincount(players, minlength=count), np.bincount(players, np.nan_to_num(scores), count)
    judged = np.bincount(players[facts.moves.side], minlength=count)
    known = dict(zip(facts.known.player.tolist(), facts.known.rating.tolist(), strict=True))
    days = {
        day: datetime.date.fromordinal(day) if dated else None
        for day in np.union1d(periods.start, periods.end).tolist()
    }
    columns = (periods.start, periods.end, periods.games, fit.path, fit.path_deviation)
    path = [
        PathPoint(days[start], days[end], played, *_bounds(rating, deviation, own, scale))
        for start, end, played, rating, deviation in zip(*(column.tolist() for column in columns), strict=True)
    ]
    order = sorted((at for at in range(count) if members[at].name), key=lambda at: -round(float(fit.rating[at]), 1))

    def row(rank: int, at: int) -> RankedPlayer:
        rating, low, high = _bounds(now := float(fit.rating[at]), float(fit.deviation[at]), own, scale)
        strength = (settings.slope * float(value) for value in (now, fit.within[at], fit.deviation[at]))
        return RankedPlayer(
            rank=rank,
            name=members[at].name or "",
            scale=scale,
            rating=rating,
            low=low,
            high=high,
            unofficial=rating < scale.floor and not fit.is_relative,
            games=int(games[at]),
            score=round(2 * float(points[at])) / 2,
            games_with_moves=int(judged[at]),
            known_rating=round(conversion.translate(known[at], own, scale)) if at in known else None,
            birth_year=members[at].birth_year,
            spellings=members[at].spellings,
            group=int(fit.group[at]) + 1,
            change=_change(now, float(fit.change[at]), float(fit.change_deviation[at]), own, scale),
            path=tuple(path[periods.first[at] : periods.last[at] + 1]) if games[at] else (),
            strength=Strength(*strength, int(fit.group[at])),  # type: ignore[call-arg,arg-type]
        )

    return tuple(row(rank, at) for rank, at in enumerate(order, 1))


def _bounds(rating: float, deviation: float, own: Scale, scale: Scale) -> list[int]:
    """The rating and its range, with the error of a translation."""
    low, high = rating - Z90 * deviation, rating + Z90 * deviation
    if own is not scale:
        ((rating, low, high, _),) = carry_belief(Belief(rating, low, high), own, [scale], 0.0)
    return [RATINGS[0] if end < RATINGS[0] else CEILING if end > CEILING else round(end) for end in (rating, low, high)]


def _change(now: float, change: float, deviation: float, own: Scale, scale: Scale) -> RatingChange | None:
    if math.isnan(change):
        return None
    ends = (conversion.translate(now - change + side * Z90 * deviation, own, scale) for side in (0, 1, -1))
    return RatingChange(*(round(conversion.translate(now, own, scale) - before) for before in ends))


def list_notes(
    players: Sequence[RankedPlayer], members: Sequence[Member], fit: Fit, own: Scale, split: datetime.date | None
) -> Iterator[Note]:
    scale, groups = players[0].scale, {player.group for player in players}
    if fit.is_relative:
        yield Note("rank.relative", mean=RELATIVE_MEAN)
    if len(groups) > 1:
        yield Note("rank.groups", count=len(groups))
    if not fit.is_relative and (adrift := sorted(groups & set((fit.group[~fit.is_anchored] + 1).tolist()))):
        yield Note("rank.adrift", groups=adrift[:10])
    if any(player.unofficial for player in players):
        yield Note("rank.unofficial", scale=scale.label, floor=scale.floor)
    if any(member.known and member.known.is_compressed for member in members):
        yield Note("rank.compressed")
    if own is not scale and not fit.is_relative:
        yield Note("rank.converted", scale=own.label)
    if split:
        yield Note("rank.change" if any(player.change for player in players) else "rank.no-change", date=split)
        if not any(player.games_with_moves for player in players):
            yield Note("rank.change-by-results")
