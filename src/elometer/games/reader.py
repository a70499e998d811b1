"""Streams the games of several sources, and accounts for everything that it leaves out."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from elometer.errors import InputError
from elometer.games import diagnosis
from elometer.games.decoding import decode_lines
from elometer.games.grammar import RawGame, split_games
from elometer.games.model import Game, Skipped
from elometer.games.sources import DamagedError, Source, streams
from elometer.games.validation import validate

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


@dataclass
class Log:
    """What a run left out, and what it mended."""

    skipped: list[Skipped] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def in_order(self) -> tuple[Skipped, ...]:
        """By file and place, so that the order does not depend on how far the reader ran ahead."""
        return tuple(sorted(self.skipped, key=lambda skipped: (skipped.file, skipped.index)))


class Repeats:
    """Remembers a digest of each game, to know it again."""

    def __init__(self) -> None:
        self._seen: dict[bytes, tuple[str, int]] = {}

    def of(self, file: str, index: int, raw: RawGame, moves: Sequence[str] = ()) -> str | None:
        """Which earlier game this one repeats, in words. `moves` stand in for the written ones.

        All that an estimate reads must be the same, or the order of the copies would change it.
        """
        known, result = [raw.tags.get(tag) for tag in _IDENTIFYING_TAGS], raw.tags.get("result") or raw.result
        facts = f"{known!r} {result} {' '.join(moves or raw.moves)} {any(raw.clocks) and raw.clocks}"
        key = hashlib.blake2b(facts.encode(), digest_size=12).digest()
        if key not in self._seen:
            self._seen[key] = (file, index)
            return None
        first_file, first_index = self._seen[key]
        return f"repeats game {first_index}" + ("" if first_file == file else f" of {first_file}")


def read(sources: Sequence[Source], log: Log) -> Iterator[Game]:
    """Every legal game, once. Raises `InputError` at the end if the sources hold no game at all."""
    repeats = Repeats()
    for file, index, raw in scan(sources, log.skipped.append):
        game = validate(raw, file, index, log.warnings.append)
        if isinstance(game, Skipped):
            log.skipped.append(game)
        elif cause := repeats.of(file, index, raw, game.moves):
            log.skipped.append(game.skip("duplicate", cause))
        else:
            yield game


def scan(sources: Sequence[Source], skip: Callable[[Skipped], None]) -> Iterator[tuple[str, int, RawGame]]:
    """Each game as written, with its file and index: the cheap pass, which replays nothing."""
    problems: list[str] = []
    found = False
    for source in sources:
        for file, chunks in streams(source):
            stream = _Stream(chunks)
            index = line = 0
            for index, raw in enumerate(split_games(decode_lines(stream)), 1):
                found, line = True, raw.line
                yield file, index, raw
            if index and stream.damage:
                message = f"{file}: {stream.damage}; whatever followed game {index} is lost"
                skip(Skipped(file, index + 1, line, "damaged-file", message))
            elif not index:
                problems.append(f"{file}: no chess game found: {stream.damage or diagnosis.describe(stream.head)}")
                skip(Skipped(file, 0, 1, "damaged-file" if stream.damage else "no-games", problems[-1]))
    if not found:
        more = f" (nor in {len(problems) - 1} more)" if len(problems) > 1 else ""
        raise InputError(problems[0] + more if problems else "no file was given")


class _Stream:
    """Passes chunks on, remembering the first and any damage, so that the games before a cut are kept."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = chunks
        self.head = b""
        self.damage: str | None = None

    def __iter__(self) -> Iterator[bytes]:
        try:
            for chunk in self._chunks:
                if not self.head:
                    self.head = chunk
                    if diagnosis.foreign_format(chunk):
                        return
                yield chunk
        except DamagedError as error:
            self.damage = str(error)
