"""The public functions (docs/python.md). Each builds its operation's request, and imports no more than that needs."""

import datetime
import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from elometer.options.values import Number, listed

if TYPE_CHECKING:
    from elometer import Analysis, Change, Conversion, Estimates, Game, Log, Performance, Tournament

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]
Progress = Callable[[int, int], None] | None
Downloading = Callable[[int], None] | None


def estimate(paths: Paths, *, progress: Progress = None, downloading: Downloading = None, **flags: Any) -> "Estimates":
    """How strong the players of these games play. The keywords are the flags of `elometer estimate`."""
    from elometer.play import requests
    from elometer.play.estimate import estimation

    return estimation.estimate(requests.EstimateRequest(files=listed(paths), **flags), progress, downloading)


def analyze(paths: Paths, *, progress: Progress = None, downloading: Downloading = None, **flags: Any) -> "Analysis":
    """What each move lost. The keywords are the flags of `elometer analyze`."""
    from elometer.play import analysis, requests

    return analysis.analyze(requests.AnalysisRequest(files=listed(paths), **flags), progress, downloading)


def read_games(paths: Paths, log: "Log | None" = None) -> "Iterator[Game]":
    """Stream the legal games of files, folders or `-`.

    What is left out or mended goes into `log`; without one, it is raised as a `UserWarning` at the end.
    """
    from elometer.games.reader import Log, read
    from elometer.io.sources import open_sources

    kept = log or Log()
    with open_sources(listed(paths)) as sources:
        yield from read(sources, kept)
    if log is None:
        for message in (*(skipped.message for skipped in kept.skipped), *kept.warnings):
            warnings.warn(message, stacklevel=2)


def convert(rating: float, source: Any, target: Any) -> "Conversion":
    """A rating on another scale. Scales are strings or members of `Scale`."""
    from elometer.scales.request import ConvertRequest, convert_rating

    return convert_rating(ConvertRequest(rating=rating, source=source, target=target)).conversions[0]


def calc(rating: Number | None, games: Any, **flags: Any) -> "Change":
    """The change from games written as for `elometer calc`, whose flags are the keywords. None is unrated."""
    from elometer.ratings.calculator.calculation import CalcRequest, calculate

    return calculate(CalcRequest(rating="unrated" if rating is None else rating, games=games, **flags)).change


def performance(opponents: Sequence[Number], score: Number, date: datetime.date | None = None) -> "Performance":
    """What this score against these opponents is worth, and the norms that it is enough for on that date."""
    from elometer.ratings.calculator.total_score import PerformanceRequest, rate_total, read_score

    return rate_total(PerformanceRequest(opponents=opponents, score=read_score(score), date=date)).performance


def tournament(paths: Paths, **flags: Any) -> "Tournament":
    """Every player of an event. The keywords are the flags of `elometer tournament`."""
    from elometer.ratings.events.tournaments import TournamentRequest, rate_event

    return rate_event(TournamentRequest(files=listed(paths), **flags))
