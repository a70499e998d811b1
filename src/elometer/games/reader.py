"""Streams the games of several sources, and accounts for everything that it leaves out."""

import hashlib
import marshal
import struct
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from elometer.errors import InputError
from elometer.games.formats import Split, raw_games
from elometer.games.model import Game, Skipped
from elometer.games.pgn import notation
from elometer.games.pgn.grammar import RawGame, split_games
from elometer.games.validation import validate
from elometer.io import diagnosis
from elometer.io.packing import DamagedError, Intact
from elometer.io.sources import Source, streams
from elometer.notes import Note

_TIME_TAGS = ("date", "utcdate", "time", "utctime", "starttime", "endtime", "timecontrol")
_IDENTIFYING_TAGS = ("white", "black", "fen", "event", "site", "round", "link", *_TIME_TAGS)
MANY_GAMES = 500_000  # bytes
_PLACE = struct.Struct("<II")


@dataclass
class Log:
    """What a run left out, and what it mended."""

    skipped: list[Skipped] = field(default_factory=list)
    warnings: list[Note] = field(default_factory=list)

    def in_order(self) -> tuple[Skipped, ...]:
        """By file and place, so that the order does not depend on how far the reader ran ahead."""
        return tuple(sorted(self.skipped, key=lambda skipped: (skipped.file, skipped.index)))


class Repeats:
    """Remembers each game in 18 bytes, to know it again: most of a digest, and its place."""

    def __init__(self) -> None:
        self._seen: defaultdict[bytes, bytearray] = defaultdict(bytearray)  # by the digest's first two bytes
        self._files: list[str] = []

    def of(self, file: str, index: int, raw: RawGame, moves: Sequence[str] = ()) -> Note | None:
        """Which earlier game this one repeats."""
        digest = digest_of(raw, moves)
        records, key = self._seen[digest[:2]], digest[2:]
        if (found := records.find(key)) < 0:
            if self._files[-1:] != [file]:
                self._files.append(file)
            records += key + _PLACE.pack(len(self._files) - 1, index)
            return None
        number, first_index = _PLACE.unpack_from(records, found + len(key))
        return repeats_note(file, self._files[number], first_index)


def digest_of(raw: RawGame, moves: Sequence[str] = ()) -> bytes:
    """The same for a game and its repeat. `moves` stand in for the written ones.

    All that an estimate reads must be the same, or the order of the copies would change it.
    """
    known, result = list(map(raw.tags.get, _IDENTIFYING_TAGS)), raw.tags.get("result") or str(raw.result)
    facts = (known, result, " ".join(moves or raw.moves), any(raw.clocks) and raw.clocks)
    return hashlib.blake2b(marshal.dumps(facts, 2), digest_size=12).digest()  # version 2 writes by value alone


def repeats_note(file: str, first_file: str, first_index: int) -> Note:
    kind = "games.repeats" if first_file == file else "games.repeats-other-file"
    return Note(kind, index=first_index, other_file=first_file)


class Ending(NamedTuple):
    """How a file ended. `is_archive` is for the break in an archive that comes after some of its members."""

    damage: DamagedError | None
    head: bytes
    is_archive: bool

    def skipped(self, file: str, games: int, line: int) -> Skipped | None:
        """What was lost, after so many games, the last of them on this line."""
        damage = self.damage
        if not games:
            kind = "games.archive-broken-off" if self.is_archive else "games.none-found"
            message = Note(kind, file=file, cause=damage.note if damage else diagnosis.describe(self.head))
            return Skipped(file, 0, 1, damage.reason if damage else "no-games", message)
        if damage is None:
            return None
        message = Note("games.broken-off", file=file, cause=damage.note, index=games)
        return Skipped(file, games + 1, line, damage.reason, message)


def read(sources: Sequence[Source], log: Log, replay: bool = True) -> Iterator[Game]:
    """Every legal game, once. Raises `InputError` at the end if the sources hold no game at all."""
    return (game for game, _ in read_as_written(sources, log, replay=replay))


def read_as_written(
    sources: Sequence[Source], log: Log, split: Split = split_games, replay: bool = True
) -> Iterator[tuple[Game, RawGame]]:
    """The games of `read`, each beside what `split` made of its text."""
    if replay and sum(source.size for source in sources) > MANY_GAMES:
        notation.expect_many_games()
    repeats = Repeats()
    for file, index, raw in scan(sources, log.skipped.append, split):
        game = validate(raw, file, index, log.warnings.append, replay)
        if isinstance(game, Skipped):
            log.skipped.append(game)
        elif cause := repeats.of(game.file, game.index, raw, game.moves):
            log.skipped.append(game.skip("duplicate", cause))
        else:
            yield game, raw


def scan(
    sources: Sequence[Source], skip: Callable[[Skipped], None], split: Split = split_games
) -> Iterator[tuple[str, int, RawGame]]:
    """Each game as written, with its file and index: the cheap pass, which replays nothing."""
    problems: list[Note] = []
    found = False
    for source in sources:
        for member, (file, chunks) in enumerate(streams(source)):
            stream = Intact(chunks)
            index = line = 0
            for index, raw in enumerate(raw_games(stream, split), 1):
                line = raw.line
                if raw.refusal is None:
                    found = True
                    yield file, index, raw
                else:
                    skip(refused := Skipped.at(file, index, raw.refusal[0], raw.refused_as, raw.refusal[1]))
                    problems.append(refused.message)
                    if index == 1 and not raw.tags and not raw.moves and raw.refused_as == "too-large":
                        problems[-1] = Note("games.no-pgn", cause=problems[-1], seems=diagnosis.describe(stream.head))
            ending = Ending(stream.damage, stream.head, member > 0 and file == source.name)
            if lost := ending.skipped(file, index, line):
                skip(lost)
                problems += [] if index else [lost.message]
    if not found:
        first, *others = problems or [Note("games.no-file")]
        raise InputError(Note("games.and-more", first=first, count=len(others)) if others else first)
