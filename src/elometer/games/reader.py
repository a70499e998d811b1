"""Streams the games of several sources, and accounts for everything that it leaves out."""

import hashlib
import marshal
import struct
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from elometer.errors import InputError
from elometer.games.model import Game, Skipped
from elometer.games.pgn import notation
from elometer.games.pgn.grammar import RawGame, split_games
from elometer.games.validation import validate
from elometer.io import diagnosis
from elometer.io.decoding import decode_lines
from elometer.io.sources import DamagedError, Source, streams
from elometer.notes import Note

_IDENTIFYING_TAGS = (
    "white",
    "black",
    "fen",
    "event",
    "site",
    "date",
    "round",
    "utcdate",
    "utctime",
    "endtime",
    "link",
    "time",
    "starttime",
    "timecontrol",
)
_MANY_GAMES = 500_000  # bytes
_PLACE = struct.Struct("<II")

Split = Callable[[Iterator[tuple[int, str]]], Iterator[RawGame]]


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

    def of(self, file: str, index: int, raw: RawGame, moves: Sequence[str] = ()) -> str | None:
        """Which earlier game this one repeats, in words. `moves` stand in for the written ones.

        All that an estimate reads must be the same, or the order of the copies would change it.
        """
        known, result = list(map(raw.tags.get, _IDENTIFYING_TAGS)), raw.tags.get("result") or str(raw.result)
        facts = (known, result, " ".join(moves or raw.moves), any(raw.clocks) and raw.clocks)
        digest = hashlib.blake2b(marshal.dumps(facts, 2), digest_size=12).digest()  # version 2 writes by value alone
        records, key = self._seen[digest[:2]], digest[2:]
        if (found := records.find(key)) < 0:
            if self._files[-1:] != [file]:
                self._files.append(file)
            records += key + _PLACE.pack(len(self._files) - 1, index)
            return None
        number, first_index = _PLACE.unpack_from(records, found + len(key))
        first_file = self._files[number]
        return f"repeats game {first_index}" + ("" if first_file == file else f" of {first_file}")


def read(sources: Sequence[Source], log: Log, replay: bool = True) -> Iterator[Game]:
    """Every legal game, once. Raises `InputError` at the end if the sources hold no game at all."""
    return (game for game, _ in read_as_written(sources, log, replay=replay))


def read_as_written(
    sources: Sequence[Source], log: Log, split: Split = split_games, replay: bool = True
) -> Iterator[tuple[Game, RawGame]]:
    """The games of `read`, each beside what `split` made of its text."""
    if replay and sum(source.size for source in sources) > _MANY_GAMES:
        notation.expect_many_games()
    repeats = Repeats()
    for file, index, raw in scan(sources, log.skipped.append, split):
        game = validate(raw, file, index, log.warnings.append, replay)
        if isinstance(game, Skipped):
            log.skipped.append(game)
        elif cause := repeats.of(file, index, raw, game.moves):
            log.skipped.append(game.skip("duplicate", cause))
        else:
            yield game, raw


def scan(
    sources: Sequence[Source], skip: Callable[[Skipped], None], split: Split = split_games
) -> Iterator[tuple[str, int, RawGame]]:
    """Each game as written, with its file and index: the cheap pass, which replays nothing."""
    problems: list[str] = []
    found = False
    for source in sources:
        for file, chunks in streams(source):
            stream = _Stream(chunks)
            index = line = 0
            for index, raw in enumerate(split(decode_lines(stream)), 1):
                line = raw.line
                if raw.refusal is None:
                    found = True
                    yield file, index, raw
                else:
                    refused = Skipped.at(file, index, raw.refusal[0], "too-large", raw.refusal[1])
                    is_no_pgn = index == 1 and not raw.tags and not raw.moves
                    problems.append(refused.message + (f"; {diagnosis.describe(stream.head)}" if is_no_pgn else ""))
                    skip(refused)
            damage = stream.damage
            if index and damage:
                message = f"{file}: {damage}; whatever followed game {index} is lost"
                skip(Skipped(file, index + 1, line, damage.reason, message))
            elif not index:
                problems.append(f"{file}: no chess game found: {damage or diagnosis.describe(stream.head)}")
                skip(Skipped(file, 0, 1, damage.reason if damage else "no-games", problems[-1]))
    if not found:
        more = f" (and {len(problems) - 1} more)" if len(problems) > 1 else ""
        raise InputError(problems[0] + more if problems else "no file was given")


class _Stream:
    """Passes chunks on, remembering the first and any damage, so that the games before a cut are kept."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = chunks
        self.head = b""
        self.damage: DamagedError | None = None

    def __iter__(self) -> Iterator[bytes]:
        try:
            for chunk in self._chunks:
                if not self.head:
                    self.head = chunk
                    if diagnosis.foreign_format(chunk):
                        return
                yield chunk
        except DamagedError as error:
            self.damage = error
