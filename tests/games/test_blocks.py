"""Blocks, read apart, give the games of the whole file."""

import gzip
import json
import random

import pytest
from conftest import SHARED, example_games, needs_shared, pgn
from hypothesis import given
from hypothesis import strategies as st
from test_fast_reading import FLAWS, export

from elometer.games.blocks import blocks
from elometer.games.formats import raw_games
from elometer.games.pgn.grammar import split_games
from elometer.io.packing import Intact
from elometer.io.sources import Source, streams

TRAPS = [
    ' { 1-0\n\n[Event "quoted"]\n',
    "\n; 1-0\n",
    "\n% *\n",
    "\n<br>\n",
    "\r",
    "\r\n",
    " ( 1-0\n",
    "\n\nA title *\n",
]


def check(path, size):
    """Returns the blocks."""
    source = Source("games", path)
    whole = [game for _, chunks in streams(source) for game in raw_games(Intact(chunks), split_games)]
    found = list(blocks([source], size))
    assert [game for block in found for game in block.games()] == whole
    return found


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_exports_are_only_cut(write, end):
    found = check(write("".join(example_games()).replace("\n", end)), 5000)
    assert len(found) > 8 and all(isinstance(block.content, bytes) and block.size < 10_000 for block in found)
    assert [bool(block.ending) for block in found] == [False] * (len(found) - 1) + [True]


@given(st.integers())
def test_no_flaw_is_read_differently_for_a_cut(tmp_path_factory, seed):
    dice, path = random.Random(seed), tmp_path_factory.getbasetemp() / "flawed.pgn"
    games = [export(dice) for _ in range(5)]
    for _ in range(6):
        flawed = games[:]
        for number in dice.choices(range(5), k=4):
            at = dice.choice([dice.randrange(len(text := flawed[number])), len(text) - 1, text.find("\n\n") + 1])
            flawed[number] = (
                text[:at] + dice.choice(dice.choice([FLAWS, TRAPS])) + text[at + dice.choice([0, 4, 999]) :]
            )
        path.write_bytes("".join(flawed).encode())
        check(path, dice.randrange(30, 400))


@pytest.mark.parametrize(
    "content",
    [
        "".join(example_games()).encode("utf-16"),
        "".join(json.dumps({"pgn": game}) + "\n" for game in example_games()).encode(),
        b"1. e4 e5 2. Nf3 Nc6 1-0\n\n" * 1000,
    ],
    ids=["wide", "json", "no tags"],
)
def test_what_cannot_be_cut_comes_as_games(write, content):
    found = check(write(content), 4000)
    assert len(found) > 3 and all(isinstance(block.content, list) for block in found)


def test_a_break_comes_with_the_last_block(write):
    *before, last = check(write(gzip.compress((pgn() * 500).encode())[:-10], "cut.gz"), 1000)
    assert last.ending.damage.note.kind == "io.cut" and not any(block.ending for block in before)


@needs_shared
def test_the_reading_cases_are_read_alike(write):
    cases = sorted((SHARED / "pgn-cases").glob("*.pgn"))
    for path in [*cases, write(b"\n".join(path.read_bytes() for path in cases))]:
        for size in (200, 1500):
            check(path, size)
