"""From a club's files to its rating list."""

import datetime
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from elometer.errors import EngineError, InputError, UsageError
from elometer.games.reader import Log
from elometer.io.sources import open_sources
from elometer.notes import Note
from elometer.play.judge import Judge
from elometer.play.pipeline import Progress, open_pipeline
from elometer.play.rank import model
from elometer.play.rank.facts import NO_MOVES, Facts, Games, Known, Moves, Settings, prior_of
from elometer.play.rank.folders import club_files
from elometer.play.rank.listing import list_notes, ranked_players
from elometer.play.rank.members import Member, likely_pairs, members_of
from elometer.play.rank.move_evidence import move_evidence
from elometer.play.rank.reading import read_record
from elometer.play.rank.record import Result
from elometer.play.rank.repeats import once_each
from elometer.play.rank.request import RankRequest
from elometer.play.rank.results import Ranking, odds_of
from elometer.players.roster import find_name, key_of
from elometer.players.selection import nothing_left
from elometer.scales.conversion import translate
from elometer.scales.scale import REFERENCE, Scale
from elometer.strength.estimator import why_unused
from elometer.strength.evidence import JudgedSide

ADULT = 18
_MOST_PAIRS = 20  # that get a warning each


def rank(request: RankRequest, progress: Progress | None = None) -> Ranking:
    log = Log()
    with open_sources(club_files(request.files)) as sources:
        record = read_record(sources, request, log)
    if request.since or request.until:
        first, last, count = request.since or datetime.date.min, request.until or datetime.date.max, len(record.results)
        record.results = [result for result in record.results if result.day and first <= result.day <= last]
        record.present = [row for row in record.present if row.day and first <= row.day <= last]
        if count and not record.results:
            raise InputError(Note("rank.none-in-time", "since" if request.since else "until", games=count))
        log.warnings += [Note("rank.out-of-time", games=count - len(record.results))] * (count > len(record.results))
    members = members_of(record, log.warnings.append)
    log.skipped += [r.skip("same-player", Note("rank.both-sides")) for r in record.results if len(set(r.players)) == 1]
    results, repeated = once_each([result for result in record.results if result.players[0] != result.players[1]])
    log.skipped += repeated
    log.warnings += [entry.message for entry in repeated if entry.message.values["cause"].kind == "rank.corrects"]
    if not results:
        raise InputError(Note("rank.no-games", file=sources[0].name)) if not log.skipped else nothing_left(log.skipped)
    members = [replace(member, known=None) for member in members] if request.ignore_ratings else members
    opponents = [find_name((member.name for member in members if member.name), name) for name in request.odds]
    if opponents and opponents[0] == opponents[1]:
        raise UsageError(Note("rank.both-sides", "odds"))

    played_in = _commonest([result.scale for result in results], REFERENCE)
    own = _commonest([member.known.scale or played_in for member in members if member.known], played_in)
    scale = request.scale or (own if own is Scale.USCF else played_in)
    moves, method, caveats = _judged(results, members, own, request, log, progress)
    facts, settings = _facts(results, members, moves, played_in, own, request.change_since), Settings.shipped()
    found = model.fit(facts, settings)
    latest = max((result.day for result in results if result.day), default=None)
    players = ranked_players(members, facts, found, settings, own, scale, dated=latest is not None)

    pairs = tuple(likely_pairs(members, results))
    log.warnings += [Note("events.like-names", name=name, other=other) for name, other in pairs[:_MOST_PAIRS]]
    if latest and (undated := sum(result.day is None for result in results)):
        log.warnings.append(Note("rank.undated", games=undated))
    by_key = {key_of(player.name): player for player in players} if opponents else {}
    edge = settings.edge * settings.slope
    return Ranking(
        players=players,
        scale=scale,
        relative=found.is_relative,
        method=method,
        games=len(results),
        date=latest,
        change_since=request.change_since,
        odds=odds_of(by_key[opponents[0]], by_key[opponents[1]], edge) if opponents else None,
        likely_pairs=pairs,
        notes=(*list_notes(players, members, found, own, request.change_since), *caveats),
        skipped=log.in_order(),
        warnings=tuple(log.warnings),
        white_edge=edge,
    )


def _commonest(scales: Sequence[Scale | None], otherwise: Scale) -> Scale:
    counts = Counter(scales)
    return max((scale for scale in reversed(Scale) if counts[scale]), key=counts.__getitem__, default=otherwise)


def _judged(
    results: Sequence[Result],
    members: Sequence[Member],
    scale: Scale,
    request: RankRequest,
    log: Log,
    progress: Progress | None,
) -> tuple[Moves, str, list[Note]]:
    """With the method that ran, and the caveats."""
    seats = [
        (place, player, side)
        for place, result in enumerate(results)
        for player, side in zip(result.players, result.sides or (), strict=False)
        if members[player].name
    ]
    if not seats:
        return NO_MOVES, "results", []
    sides: dict[int, list[JudgedSide]] = {}
    with open_pipeline(request, log.warnings.append, progress) as pipeline:
        judge = Judge.choose(request.method, pipeline)
        pipeline.expect(len(seats))
        for (place, player, side), found in pipeline.run(
            seats, lambda s: judge.task(s[2]), judge.evidence, judge.depth
        ):
            if isinstance(found, EngineError):
                cause = results[place].skip("engine-failed", found.note).message
                log.warnings.append(Note("rank.result-alone", cause=cause))
            else:
                sides.setdefault(player, []).append(JudgedSide("", place, 0, side.white, None, found))

    def usable() -> Iterator[list[JudgedSide]]:
        for _, some in sorted(sides.items()):
            yield [side for side, why in zip(some, why_unused(some, judge.method), strict=True) if why is None]

    moves, caveats = move_evidence(
        usable(), judge.method, scale, Settings.shipped().engine_shift * (judge.name == "best")
    )
    return moves, judge.name if len(moves.side) else "results", caveats


def _facts(
    results: Sequence[Result],
    members: Sequence[Member],
    moves: Moves,
    played_in: Scale,
    scale: Scale,
    split: datetime.date | None,
) -> Facts:
    """Undated games count as of the latest day, and an undated rating as of its player's first game."""
    now = max((result.day for result in results if result.day), default=datetime.date.today())
    games = Games(
        np.array([result.players for result in results]),
        np.array([math.nan if result.score is None else result.score for result in results]),
        np.array([result.has_colours for result in results]),
        np.array([(result.day or now).toordinal() for result in results]),
    )
    first_days = np.full(len(members), now.toordinal())
    np.minimum.at(first_days, games.players, games.day[:, None])
    rated = {at: member.known for at, member in enumerate(members) if member.known}
    known = Known(
        np.array(list(rated), int),
        np.array([translate(known.rating, known.scale or played_in, scale) for known in rated.values()]),
        np.array([known.deviation or math.nan for known in rated.values()]),
        np.array([known.day.toordinal() if known.day else first_days[at] for at, known in rated.items()], int),
    )
    is_child = np.array([now.year - (member.birth_year or 0) <= ADULT for member in members])
    return Facts(is_child, games, known, moves, prior_of(scale), split.toordinal() if split else None)
