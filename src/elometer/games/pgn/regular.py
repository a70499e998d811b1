"""A short cut through PGN as programs write it. Whatever it accepts, the grammar would read the same way."""

import re
from functools import lru_cache
from itertools import accumulate, repeat
from typing import NamedTuple

from elometer.games.pgn import tokens

ENDINGS = ("1-0", "0-1", "1/2-1/2", "*")
LONGEST = 50_000  # characters in a main line
_TAG = re.compile(r'\[([A-Za-z]\w{0,40}+) "([^"\\]{0,300}+)"\] ?', re.ASCII)
# A ply gives its number, move and comments. The first thing that is no ply takes all the rest.
_PLY = re.compile(
    r"""(?:([0-9]++)\.(?:\.\.)?+[ \n]*+)?+
        ([a-h](?:x[a-h])?+(?:[2-7]|[18]=[QRBN])|[KQRBN](?:x?+[a-h][1-8]|[a-h1-8]x?+[a-h][1-8])|O-O(?:-O)?+)
        [+#!?]*+[ \n]++(?:\$[0-9]++[ \n]++)*+
        (\{[^{}]{0,100}+\}(?:[ \n]\{[^{}]{0,100}+\}){0,2}+)?+[ \n]*+
      | (.+)""",
    re.VERBOSE | re.DOTALL,
)
_NUMBERS = [str(number) for number in range(1, 500)]


class MainLine(NamedTuple):
    moves: list[str]
    move_lines: list[int]
    clocks: list[float | None]
    result: str


def tag(line: str) -> tuple[str, str, str] | None:
    """The key, name and value of a line that holds one ordinary tag."""
    match = _TAG.fullmatch(line)
    return (match[1].lower(), match[1], match[2].strip()) if match else None


def main_line(text: str, line: int) -> MainLine | None:
    """A whole game's moves, if they are in English, numbered from 1, without variations, and end in a result."""
    parts = _PLY.split(text, 2 * len(_NUMBERS))
    if len(parts) < 6 or parts[-2] not in ENDINGS:
        return None
    whites, blacks, moves, comments = parts[1:-5:10], parts[6:-5:10], parts[2:-5:5], parts[3:-5:5]
    if parts[-2] == "*" and any(map(tokens.RESULT_COMMENT.match, re.split("[{}]", comments[-1] or ""))):
        return None
    if whites != _NUMBERS[: len(whites)]:
        return None
    if any(blacks) and blacks != whites[: len(blacks)] and any(b and b != w for b, w in zip(blacks, whites)):  # noqa: B905
        return None
    clocks: list[float | None] = list(map(_clock, comments)) if "clk" in text else [None] * len(moves)
    return MainLine(moves, _lines_of(text, line) if "\n" in text else [line] * len(moves), clocks, parts[-2])


@lru_cache(1 << 15)
def _clock(comments: str | None) -> float | None:
    clocks = map(tokens.clock_in, (comments or "").split("}")[-2::-1])
    return next((clock for clock in clocks if clock is not None), None)


def _lines_of(text: str, first: int) -> list[int]:
    starts = [ply.start(2) for ply in _PLY.finditer(text)][:-1]
    return list(accumulate(map(text.count, repeat("\n"), [0, *starts], starts), initial=first))[1:]
