"""A rating list as one page to print, with the ranges and the paths drawn."""

import math
from dataclasses import astuple
from typing import NamedTuple

from elometer.play.rank.results import BLUR, RankedPlayer, Ranking
from elometer.ratings.systems.odds import DRAW_RATES, DRAW_RATINGS
from elometer.views import rank_words
from elometer.views.pages.rendering import render

_PATH_SPAN = 150  # the fewest points that a path's height stands for, so that a small drift looks small


class Axis(NamedTuple):
    low: int
    high: int
    step: int

    @classmethod
    def of(cls, found: Ranking) -> "Axis":
        low, high = min(p.low for p in found.players), max(p.high for p in found.players)
        step = next((step for step in (100, 200) if high - low <= 6 * step), 500)
        return cls(low // step * step, max(math.ceil(high / step), low // step + 1) * step, step)

    @property
    def ticks(self) -> range:
        return range(self.low, self.high + 1, self.step)

    def at(self, rating: float) -> str:
        return f"{(rating - self.low) / (self.high - self.low):.2%}"


def paths_of(found: Ranking) -> list[str]:
    """For each player, the points of a small polyline."""
    days = [day.toordinal() for p in found.players for at in p.path for day in (at.start, at.end) if day]
    first, last = min(days, default=0), max(days, default=0)
    span = max(_PATH_SPAN, *(max(rs) - min(rs) for p in found.players if (rs := [at.rating for at in p.path])))

    def path(player: RankedPlayer) -> str:
        """All paths share one axis of time and one size of a point."""
        ratings = [at.rating for at in player.path]
        middles = [(at.start.toordinal() + at.end.toordinal()) / 2 for at in player.path if at.start and at.end]
        if len(middles) < 2:
            return ""
        centre = (min(ratings) + max(ratings)) / 2
        pairs = zip(middles, ratings, strict=True)
        return " ".join(
            f"{2 + 76 * (day - first) / (last - first):.1f},{11 - 18 * (r - centre) / span:.1f}" for day, r in pairs
        )

    return list(map(path, found.players))


def ranking_html(found: Ranking, title: str | None = None) -> bytes:
    odds = {
        "players": [astuple(p.strength) for p in found.players],
        "edge": found.white_edge,
        "blur": BLUR,
        "draws": [DRAW_RATINGS, DRAW_RATES],
    }
    return render(
        "rank.html",
        title=title or "Rating list",
        found=found,
        axis=Axis.of(found),
        paths=paths_of(found),
        odds=odds,
        words=rank_words,
    )
