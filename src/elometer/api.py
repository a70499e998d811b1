"""The public functions (docs/python.md). Each builds its operation's request, and imports no more than that needs."""

import datetime
import os
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import chain, islice
from typing import IO, TYPE_CHECKING, Any, TypeAlias, TypeVar

from elometer.options.values import Number

if TYPE_CHECKING:
    import chess.pgn

    from elometer import (
        Analysis,
        Change,
        Conversion,
        Estimates,
        Game,
        Games,
        Insights,
        Log,
        Performance,
        Ranking,
        Review,
        Tournament,
    )
    from elometer.options.request import Request

Input: TypeAlias = "str | os.PathLike[str] | IO[str] | IO[bytes] | Game | chess.pgn.Game | Iterable[Input]"
Progress = Callable[[int, int], None] | None
Downloading = Callable[[int], None] | None
Asked = TypeVar("Asked", bound="Request")


@contextmanager
def _request(kind: type[Asked], paths: Input, flags: dict[str, Any]) -> Iterator[Asked]:
    """The keywords are checked first, so that a mistyped one does not use up a generator."""
    with _opened(_checked(kind, flags), paths) as request:
        yield request


def _checked(kind: type[Asked], flags: dict[str, Any]) -> Asked:
    make: Callable[..., Asked] = kind
    return make(files="-", **flags)  # the files are yet to come


@contextmanager
def _opened(request: Asked, paths: Input) -> Iterator[Asked]:
    from elometer.games.given import opened, opened_table

    with ExitStack() as stack:
        table = stack.enter_context(opened_table(getattr(request, "players", None), "players"))
        files = {"files": stack.enter_context(opened(paths))}
        yield request.as_a(type(request), **files | ({} if table is None else {"players": table}))


def estimate(paths: Input, *, progress: Progress = None, downloading: Downloading = None, **flags: Any) -> "Estimates":
    """How strong the players of these games play. The keywords are the flags of `elometer estimate`."""
    from elometer.play.estimate import estimation
    from elometer.play.requests import EstimateRequest
    from elometer.views.tables.estimates import Estimates

    with _request(EstimateRequest, paths, flags) as request:
        return Estimates(**vars(estimation.estimate(request, progress, downloading)))


def analyze(paths: Input, *, progress: Progress = None, downloading: Downloading = None, **flags: Any) -> "Analysis":
    """What each move lost. The keywords are the flags of `elometer analyze`."""
    from elometer.play import analysis
    from elometer.play.requests import AnalysisRequest
    from elometer.views.tables.moves import Analysis

    with _request(AnalysisRequest, paths, flags) as request:
        return Analysis(**vars(analysis.analyze(request, progress, downloading)))


def review(paths: Input, *, progress: Progress = None, downloading: Downloading = None, **flags: Any) -> "Review":
    """What each error allowed or missed. The keywords are the flags of `elometer review`."""
    from elometer.play.requests import ReviewRequest
    from elometer.play.review import reviewing
    from elometer.views.tables.moves import Review

    with _request(ReviewRequest, paths, flags) as request:
        return Review(**vars(reviewing.review(request, progress, downloading)))


def insights(paths: Input, *, progress: Progress = None, downloading: Downloading = None, **flags: Any) -> "Insights":
    """What one player should work on. The keywords are the flags of `elometer insights`."""
    from elometer.play.insights import one_player
    from elometer.play.requests import InsightsRequest
    from elometer.views.tables.insights import Insights

    with _request(InsightsRequest, paths, flags) as request:
        return Insights(**vars(one_player.insights(request, progress, downloading)))


def rank(paths: Input, *, progress: Progress = None, **flags: Any) -> "Ranking":
    """One rating list for a group who play each other. The keywords are the flags of `elometer rank`."""
    from elometer.play.rank import ranking
    from elometer.play.rank.request import RankRequest
    from elometer.views.tables.rankings import Ranking

    with _request(RankRequest, paths, flags) as request:
        return Ranking(**vars(ranking.rank(request, progress)))


def read_games(paths: Input, log: "Log | None" = None, **flags: Any) -> "Games":
    """Stream the legal games. The keywords choose among them, as the flags of `elometer games` do.

    What is left out or mended goes into `log`; without one, it is raised as a `UserWarning` at the end.
    """
    from elometer.games.reader import Log
    from elometer.players.chosen_games import chosen_games
    from elometer.players.request import GamesRequest
    from elometer.views.tables.games import Games

    kept, checked = log or Log(), _checked(GamesRequest, flags)

    def games() -> "Generator[Game, None, None]":
        with _opened(checked, paths) as request:
            yield from chosen_games(request, kept)
        if log is None:
            unasked = (note for note in kept.warnings if note.kind != "players.filtered")
            for message in (*(skipped.message for skipped in kept.skipped), *unasked):
                warnings.warn(message, stacklevel=3)

    return Games(games(), kept)


def convert(rating: float, source: Any, target: Any) -> "Conversion":
    """A rating on another scale. Scales are strings or members of `Scale`."""
    from elometer.scales.request import ConvertRequest, convert_rating

    return convert_rating(ConvertRequest(rating=rating, source=source, target=target)).conversions[0]


def calc(rating: Number | None = None, games: "Input" = (), **flags: Any) -> "Change":
    """The change from games that are typed as for `elometer calc`, whose flags are the keywords, or from played ones.

    Without a rating, the player is unrated; or, in played games, starts from the rating that those give.
    """
    from elometer.ratings.calculator.calculation import CalcRequest, calculate, is_source
    from elometer.views.tables.changes import Change

    flags["rating"], files = "unrated" if rating is None else rating, flags.pop("files", None)
    rest = _items(() if games is None else games)
    first = list(islice(rest, 1))
    if first and (flags.get("player") or not isinstance(first[0], str) or is_source(first[0])):
        files = chain(first, rest, () if files is None else [files])
    elif first or files is None:  # the request says so if both kinds are given, or neither
        flags.update(games=[*first, *rest], files=files)
        return Change.of(calculate(CalcRequest(**flags)))
    with _request(CalcRequest, files, flags) as request:
        return Change.of(calculate(request))


def _items(games: Input) -> Iterator[Any]:
    """Typed games need no reader, which takes longer to import than they take to rate."""
    if isinstance(games, str | list | tuple):
        return iter([games] if isinstance(games, str) else games)
    from elometer.games.given import items_in

    return items_in(games)


def performance(opponents: Sequence[Number], score: Number, date: datetime.date | None = None) -> "Performance":
    """What this score against these opponents is worth, and the norms that it is enough for on that date."""
    from elometer.ratings.calculator.total_score import PerformanceRequest, rate_total, read_score

    return rate_total(PerformanceRequest(opponents=opponents, score=read_score(score), date=date)).performance


def tournament(paths: Input, **flags: Any) -> "Tournament":
    """Every player of an event. The keywords are the flags of `elometer tournament`."""
    from elometer.ratings.events.tournaments import TournamentRequest, rate_event
    from elometer.views.tables.tournaments import Tournament

    with _request(TournamentRequest, paths, flags) as request:
        return Tournament(**vars(rate_event(request)))
