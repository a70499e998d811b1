"""Cuts files into blocks that can be read apart, and that together give the games of `reader.scan`."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from elometer.games.formats import is_tagged_pgn, raw_games
from elometer.games.pgn.grammar import RawGame, split_games
from elometer.games.reader import Ending
from elometer.io import limits
from elometer.io.decoding import count_lines, decode_lines, may_be_html
from elometer.io.packing import Intact, as_file
from elometer.io.sources import Source, streams

_BETWEEN_GAMES = re.compile(rb'(?:1-0|0-1|1/2|\*)\s{0,20}\n(?=\[[A-Za-z]{1,20} ")')
_GAME_BYTES = 1000  # of a usual game
_LONGEST_COMMENT = 5 * limits.COMMENT  # in bytes
_MOST_TRIES = 50  # at finding the end of a block


class Block(NamedTuple):
    """Text, or games where the text could not be cut. A file's last block has its `ending`."""

    file: str
    content: bytes | list[RawGame]
    lines_before: int = 0
    ending: Ending | None = None

    @property
    def size(self) -> int:
        return len(self.content) if isinstance(self.content, bytes) else _GAME_BYTES * len(self.content)

    def games(self) -> Iterator[RawGame]:
        if not isinstance(self.content, bytes):
            return iter(self.content)
        if self.ending and not self.lines_before:  # a whole file, in any format
            return raw_games([self.content], split_games)
        return split_games(decode_lines([self.content], self.lines_before))


def blocks(sources: Sequence[Source], size: int) -> Iterator[Block]:
    """Each has about `size` bytes, or less. PGN with tags is only cut; whatever else is large is parsed here."""
    for source in sources:
        for member, (file, chunks) in enumerate(streams(source)):
            stream = Intact(chunks)
            for content, lines, is_last in _contents(iter(stream), size):
                ending = Ending(stream.damage, stream.head, member > 0 and file == source.name) if is_last else None
                yield Block(file, content, lines, ending)


def _contents(chunks: Iterator[bytes], size: int) -> Iterator[tuple[bytes | list[RawGame], int, bool]]:
    file, lines, text = as_file(chunks), 0, b""
    while len(more := file.read(size)) == size:
        text += more
        if not (lines or is_tagged_pgn(text)) or may_be_html(text[: (end := _end_of_game(text))]):
            break
        if end:
            yield (block := text[:end]), lines, False
            lines, text = lines + count_lines(block), text[end:]
        elif len(text) > limits.LINE + size:
            break
    else:
        yield text + more, lines, True
        return
    rest = chain([text], iter(file.read1, b""))
    games = split_games(decode_lines(rest, lines)) if lines else raw_games(rest, split_games)
    while some := list(islice(games, size // _GAME_BYTES + 1)):
        yield some, 0, False
    yield [], 0, True


def _end_of_game(text: bytes) -> int:
    """A late place before a tag, at which the grammar has finished a game and is in no comment; or else 0."""
    end = len(text)
    for _ in range(_MOST_TRIES):
        while (end := text.rfind(b"\n[", 0, end)) >= 0:
            if (found := _BETWEEN_GAMES.search(text, max(0, end - 23), end + 25)) and found.end() == end + 1:
                break
        else:
            break
        near = max(0, end - _LONGEST_COMMENT)
        if (brace := text.rfind(b"{", near, end)) > text.rfind(b"}", near, end):
            end = brace
            continue
        last_tag = text.rfind(b"\n[", 0, end) + 1
        games = list(split_games(decode_lines([text[last_tag : end + 1]])))
        if games and games[-1].result and not games[-1].at_end_of_file:
            return end + 1
    return 0
