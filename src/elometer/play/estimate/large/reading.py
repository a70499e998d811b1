"""What a worker makes of blocks of games: rows for the tables of `cells`."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from elometer.games.blocks import Block
from elometer.games.model import Game, Skipped
from elometer.games.pgn import notation
from elometer.games.pgn.grammar import RawGame
from elometer.games.reader import Log, digest_of
from elometer.games.validation import validate
from elometer.notes import Note
from elometer.play.estimate.large.cells import BLOCK, object_cell, packed, side_cell, skipped_row, text_cell
from elometer.players import filters
from elometer.players.request import Filters
from elometer.players.roster import Player, entry_of, key_of, place_of
from elometer.players.selection import Selection

Blocks = Sequence[tuple[int, Block]]  # each with its number, from 1


class Choice(NamedTuple):
    """Whose games. Without `players`, every named player's."""

    players: Sequence[Player] | None
    filters: Filters
    expect_others: bool


class Read(NamedTuple):
    """`ends` has each block's games and the line of its last. `counts` are of games, of names and of sides."""

    tables: dict[str, bytes]
    ends: list[tuple[int, int]]
    warnings: list[list[Note]]
    counts: Counter[str]


def player_cell(number: int) -> str:
    """Of a chosen player. Any other's is their name's key."""
    return f"{number:08x}"


def sides_file(player: str) -> str:
    """One for each initial, so that no sort takes long."""
    return f"sides-{player[:2]}"


def file_by_digest(table: str, digest: int) -> str:
    """One of sixteen. A game and its repeats are in the same."""
    return f"{table}-{digest % 16:x}"


def read_names(only: Filters, blocks: Blocks) -> Read:
    """For the roster: the cheap pass, which replays nothing."""
    rows = _Rows(Choice(None, only, False))
    return rows.fill(blocks, rows.add_names)


def read_sides(choice: Choice, blocks: Blocks) -> Read:
    notation.expect_many_games()
    rows = _Rows(choice)
    return rows.fill(blocks, rows.add_game)


class _Rows:
    def __init__(self, choice: Choice) -> None:
        self._choice, self._log, self._counts = choice, Log(), Counter[str]()
        self._selection = Selection((), choice.players, choice.filters, self._log, choice.expect_others, named=True)
        self._is_filtered = bool(choice.filters.in_force())
        self._tables: defaultdict[str, list[str]] = defaultdict(list)

    def fill(self, blocks: Blocks, add: Callable[[str, int, RawGame], None]) -> Read:
        ends, warnings = [], []
        for number, block in blocks:
            count = line = 0
            for count, raw in enumerate(block.games(), 1):
                add(block.file, number * BLOCK + count, raw)
                line = raw.line
                self._counts["games"] += raw.refusal is None
            ends.append((count, line))
            warnings.append(self._log.warnings[:])
            self._log.warnings.clear()
        return Read({name: "".join(rows).encode() for name, rows in self._tables.items()}, ends, warnings, self._counts)

    def add_names(self, _file: str, spot: int, raw: RawGame) -> None:
        if raw.refusal is None:
            venue, names = entry_of(raw.tags, self._choice.filters.played_in)
            white, black = (f"{text_cell(key_of(name))} {text_cell(name)}" if name else "" for name in names)
            digest = int.from_bytes(digest_of(raw))
            self._tables[file_by_digest("names", digest)].append(
                f"{spot}\t{digest}\t{white}\t{black}\t{place_of(venue)}\n"
            )

    def add_game(self, file: str, spot: int, raw: RawGame) -> None:
        if raw.refusal:
            self._log.skipped.append(Skipped.at(file, spot, raw.refusal[0], raw.refused_as, raw.refusal[1]))
        elif isinstance(game := validate(raw, file, spot, self._log.warnings.append), Game):
            self._add_legal(spot, raw, game)
        else:
            self._log.skipped.append(game)
            venue, names = entry_of(raw.tags, self._choice.filters.played_in)
            for name in filter(None, names) if self._choice.players is None else ():
                self._add_side(0, spot, 0, side_cell(place_of(venue), name, True, None), name, True)
        while self._log.skipped:
            self._tables["skipped"].append(skipped_row(self._log.skipped.pop(), spot, 0))

    def _add_legal(self, spot: int, raw: RawGame, game: Game) -> None:
        only, seats, shared = self._choice.filters, self._selection.seats_in(game), None
        for player, played, white in seats:
            is_allowed = not self._is_filtered or filters.allow(only, played, white)
            if is_allowed:
                shared = shared or packed(played)
                self._counts["sides"] += 1
            name = (played.white if white else played.black) or ""
            cell = side_cell(place_of(played.venue), name, white, shared if is_allowed else None)
            self._add_side(player, spot, game.index, cell, name, white)
        unwanted = object_cell(filters.asked_about(only, seats[0].game)) if seats and not shared else ""
        digest = int.from_bytes(digest_of(raw, game.moves))
        self._tables[file_by_digest("games", digest)].append(
            f"{spot}\t{digest}\t{text_cell(game.file)}\t{game.index}\t{game.line}\t{unwanted}\n"
        )

    def _add_side(self, number: int, spot: int, index: int, cell: str, name: str, white: bool) -> None:
        player = text_cell(key_of(name)) if self._choice.players is None else player_cell(number)
        self._tables[sides_file(player)].append(f"{player}\t{spot}\t{not white:d}\t{index}\t{cell}\n")
        self._counts["names"] += 1
