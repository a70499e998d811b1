"""Reads who played whom, and how it ended. Moves are not replayed: a mistyped one does not undo a result."""

import datetime
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

from elometer.games import pools, tags
from elometer.games.chronology import round_of
from elometer.games.grammar import RawGame
from elometer.games.model import Skipped, Venue
from elometer.games.reader import Log, Repeats, scan
from elometer.games.sources import Source
from elometer.games.time_control import from_clocks, parse_time_control
from elometer.ratings.fide import fide_speed
from elometer.ratings.scales import Scale

_SCORES = {"1-0": Fraction(1), "1/2-1/2": Fraction(1, 2), "0-1": Fraction(0)}
_UNPLAYED = re.compile(r"(?<!time )forfeit(?!s? on time)|unplayed|default|walkover|no.?show|kampflos", re.IGNORECASE)
_FORFEIT_RESULT = re.compile(r"[+f]|^-[/:]?-$|^0 ?[-:] ?0$", re.IGNORECASE)


@dataclass(frozen=True)
class Outcome:
    """`score` is White's, and None for an unfinished game or a double forfeit. The pairs are White's and Black's."""

    file: str
    index: int
    line: int
    tags: Mapping[str, str]
    names: tuple[str | None, str | None]
    ratings: tuple[int | None, int | None]
    score: Fraction | None
    forfeit: bool
    has_moves: bool
    date: datetime.date | None
    round: int | None
    venue: Venue
    pool: Scale
    fide_speed: str
    chess960: bool

    def skip(self, reason: str, cause: str) -> Skipped:
        return Skipped.at(self.file, self.index, self.line, reason, cause)

    def score_of(self, white: bool) -> Fraction:
        return Fraction() if self.score is None else self.score if white else 1 - self.score

    @property
    def event(self) -> str:
        """Without the round and the players, which broadcasts put into the tag."""
        name = self.tags.get("broadcastname") or self.tags.get("event", "")
        return re.sub(r"(?i)(?<!\W)\W*+\b(round|rd|runde|ronde|ronda|game)\b\W*\d.*", "", name).strip("? ")


def read_outcomes(sources: Sequence[Source], log: Log) -> Iterator[Outcome]:
    repeats = Repeats()
    for file, index, raw in scan(sources, log.skipped.append):
        rules = tags.rules(raw.tags)
        if rules not in ("standard", "chess960"):
            log.skipped.append(Skipped.at(file, index, raw.line, "variant", f"{rules} is not standard chess"))
            continue
        outcome = _outcome(raw, file, index, rules == "chess960")
        if cause := repeats.of(file, index, raw):
            log.skipped.append(outcome.skip("duplicate", cause))
        else:
            yield outcome


def _outcome(raw: RawGame, file: str, index: int, chess960: bool) -> Outcome:
    known, venue = raw.tags, pools.venue_of(raw.tags)
    control = parse_time_control(known.get("timecontrol", ""), raw.clocks, online=venue in ("lichess", "chesscom"))
    score = _SCORES.get(tags.result(known.get("result")) or tags.result(raw.result) or "")
    # A game counts once both sides have moved, even if it ends in a forfeit.
    declared = _UNPLAYED.search(known.get("termination", "")) or _FORFEIT_RESULT.search(known.get("result", ""))
    abandoned = score is not None and (len(raw.moves) == 1 or "abandon" in known.get("termination", "").lower())
    named = re.findall("rapid|blitz", known.get("event", "").lower())
    return Outcome(
        file=file,
        index=index,
        line=raw.line,
        tags=known,
        names=(tags.name(known.get("white")), tags.name(known.get("black"))),
        ratings=(tags.rating(known.get("whiteelo")), tags.rating(known.get("blackelo"))),
        score=score,
        forfeit=len(raw.moves) < 2 and bool(declared or abandoned),
        has_moves=bool(raw.moves),
        date=tags.date(known),
        round=round_of(known),
        venue=venue,
        pool=pools.pools_of(known, venue, control or from_clocks(raw.clocks))[0],
        fide_speed=fide_speed(control.base, control.increment) if control else named[0] if named else "standard",
        chess960=chess960,
    )
