"""An event from a table with a row for each player: the one reading under which the table agrees with itself."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice, takewhile

from elometer.errors import InputError
from elometer.io.sheets import Sheet
from elometer.notes import Note, Warn
from elometer.ratings.events import consistency
from elometer.ratings.events.model import MOST_ROUNDS, Entrant, Event
from elometer.ratings.events.tables import cells, columns, readings
from elometer.ratings.events.tables.readings import Column, Reading

_MOST_BLOCKS = 3
_PART = re.compile(r"(?i)|(r\w* ?\d+\W*)?(res|result|col|colou?r|farbe|erg|ergebnis)\W*\d*")
_WITH_OPPONENT = re.compile(r"\d ?[wbs:]|[wdlb] ?\d")


@dataclass(frozen=True)
class _Block:
    """Columns that may hold the results, by the number in their heading, or by the row of the player who heads them."""

    indices: dict[int, int]
    by_name: bool = False


def read_crosstable(file: str, sheet: Sheet, warn: Warn) -> tuple[Event, Sheet]:
    """The sheet comes back with a role for each column that was used."""
    sheet = _with_whole_cells(_without_letters(columns.players_only(sheet, warn)))
    if not sheet.cells:
        raise InputError(Note("events.no-rows", file=file))
    players, numberings = list(columns.entrants_in(sheet)), columns.numberings(sheet)
    usable = [numbers for numbers in numberings if isinstance(numbers, list)]
    blocks = [*_numbered(sheet)[:_MOST_BLOCKS], *_headed_by_players(sheet, players)]
    if not blocks:
        if "stated_points" not in sheet.roles:
            raise InputError(Note("tournament.no-columns", file=file))
        warn(Note("events.totals-only"))
        return readings.from_totals(Reading.of(file, players, usable[0]).event), sheet

    tried: list[tuple[list[Note], Event, _Block]] = []
    errors = [error for error in numberings if isinstance(error, InputError)]
    for block in blocks:
        try:
            tried += ((_faults(one), one.event, block) for one in _readings(file, sheet, block, players, usable))
        except InputError as error:
            errors.append(error)
    passed = [(event, block) for faults, event, block in tried if not faults]
    if not passed:
        raise errors[0] if errors else InputError(min((faults for faults, _, _ in tried), key=len)[0])
    event, block = passed[0]
    for other, _ in passed[1:]:
        _check_alike(event, other)
    for note in consistency.short_games(event):
        warn(note)
    numbers = [str(number) for number in event.entrants]
    used = {*block.indices.values(), *(i for i in range(len(sheet.roles)) if sheet.column(i) == numbers)}
    roles = ["results" if i in used else "" if role[:1] == "#" else role for i, role in enumerate(sheet.roles)]
    return event, replace(sheet, roles=roles)


def _without_letters(sheet: Sheet) -> Sheet:
    """A grid may letter its players, and not number them."""
    at = sheet.roles.index("number") if "number" in sheet.roles else 0
    letters = sheet.column(at)
    if not all(re.fullmatch("[A-Z]", letter) and letter in sheet.headings for letter in letters):
        return sheet
    numbers = {letter: str(ord(letter) - ord("A") + 1) for letter in letters}
    roles = [f"#{numbers[h]}" if h in numbers else role for h, role in zip(sheet.headings, sheet.roles, strict=True)]
    rows = [(place, [*row[:at], numbers[row[at]], *row[at + 1 :]]) for place, row in sheet.cells]
    return replace(sheet, roles=roles, cells=rows)


def _with_whole_cells(sheet: Sheet) -> Sheet:
    """A workbook may give opponent, colour and result a column each, under one heading or three."""
    starts = [i for i, role in enumerate(sheet.roles) if role.startswith("#")]
    spare = min((len(list(takewhile(_PART.fullmatch, sheet.headings[i + 1 : i + 3]))) for i in starts), default=0)
    if not spare or any(any(sheet.roles[i + 1 : i + 1 + spare]) for i in starts):
        return sheet
    rows = [(place, list(row)) for place, row in sheet.cells]
    for _, row in rows:
        for i in starts:
            row[i : i + 1 + spare] = [" ".join(filter(None, row[i : i + 1 + spare])), *[""] * spare]
    return replace(sheet, cells=rows)


def _numbered(sheet: Sheet) -> list[_Block]:
    """Tie-breaks may be numbered too. `R1` names a round; bare numbers count up to a repeat or the total."""
    worded: dict[int, int] = {}
    bare: list[dict[int, int]] = []
    for index, role in ((index, role) for index, role in enumerate(sheet.roles) if role.startswith("#")):
        number = int(role[1:])
        if not sheet.headings[index].strip(".").isdecimal():
            worded[number] = index
        elif bare and number not in bare[-1] and "stated_points" not in sheet.roles[max(bare[-1].values()) : index]:
            bare[-1][number] = index
        else:
            bare.append({number: index})
    return [_Block(indices) for indices in ([worded] if worded else bare)]


def _headed_by_players(sheet: Sheet, players: Sequence[Entrant]) -> list[_Block]:
    """By a name, a part of one or its initials; or else the columns after the facts, if they are just enough."""
    free = [index for index, role in enumerate(sheet.roles) if not role]
    if not 1 < len(players) <= min(len(free), MOST_ROUNDS) or any(role[:1] == "#" for role in sheet.roles):
        return []
    names = [_words(player.name) for player in players]
    indices: dict[int, int] = {}
    for index in free:
        words = _words(sheet.headings[index])
        rows = [row for row, name in enumerate(names) if words == name]
        rows = rows or [row for row, name in enumerate(names) if len("".join(words)) > 1 and _shortens(words, name)]
        if len(rows) == 1:
            indices.setdefault(rows[0], index)
    if len(indices) == len(players):
        return [_Block(indices, by_name=True)]
    grid = [index for index in free if _is_of_grid([cells.plain(cell) for cell in sheet.column(index)])]
    return [_Block(dict(enumerate(grid, 1)))] if len(grid) >= len(players) else []


def _words(name: str) -> list[str]:
    return sorted(re.findall(r"\w+", name[:100].casefold()))


def _shortens(words: list[str], name: list[str]) -> bool:
    is_initials = len(words) == 1 and sorted(words[0]) == [part[0] for part in name]
    return is_initials or all(any(part.startswith(word) for part in name) for word in words)


def _is_of_grid(column: Column) -> bool:
    games = [cells.games_in(cell, False) for cell in column if not cells.is_diagonal(cell)]
    return 0 < len(games) < len(column) and any(games)


def _readings(
    file: str, sheet: Sheet, block: _Block, players: Sequence[Entrant], numberings: Sequence[list[int]]
) -> Iterator[Reading]:
    found = {key: [cells.plain(cell) for cell in sheet.column(index)] for key, index in block.indices.items()}
    texts = set[str]().union(*found.values())
    dialects = cells.dialects(texts)
    is_grid = False
    for numbers in (*numberings, *([] if block.by_name else _by_diagonal(found, numberings))):
        keys = range(len(players)) if block.by_name else numbers
        if all(key in found for key in keys) and len(players) > 1:
            grid = [found[key] for key in keys]
            spare = (cell for key in found.keys() - set(keys) for cell in found[key])
            diagonal = len(readings.blank_diagonal(grid))
            if block.by_name or (all(map(cells.is_diagonal, spare)) and 2 * diagonal > len(grid)):
                is_grid = True
                for spelling in readings.spellings(grid):
                    yield readings.as_grid(Reading.of(file, players, numbers), grid, spelling)
    if not is_grid or (not block.by_name and any(map(_WITH_OPPONENT.search, texts))):  # rounds to come are blank too
        for numbers in numberings:
            for dialect in dialects:
                yield readings.by_rounds(Reading.of(file, players, numbers), found, dialect)


def _by_diagonal(columns: dict[int, list[str]], known: Sequence[list[int]]) -> list[list[int]]:
    """The numbers of a sorted grid that has lost them, if each row has its own column marked."""
    marked = [
        [key for key, cell in zip(columns, row, strict=True) if cell and cells.is_diagonal(cell)]
        for row in zip(*columns.values(), strict=True)
    ]
    numbers = [keys[0] for keys in marked if len(keys) == 1]
    return [numbers] if len(set(numbers)) == len(marked) == len(columns) and numbers not in known else []


def _faults(reading: Reading) -> list[Note]:
    """A game that shares out less than a point is believed only where totals bear it out."""
    event = reading.event
    has_totals = all(entrant.stated_points is not None for entrant in event.entrants.values())
    short = () if has_totals else consistency.short_games(event)
    faults = chain(reading.faults, consistency.disagreements(event), short, consistency.wrong_totals(event))
    return list(islice(faults, readings.MOST_FAULTS))


def _check_alike(one: Event, other: Event) -> None:
    def games(event: Event, entrant: Entrant) -> dict[int, object]:
        rounds = entrant.rounds.items()
        return {n: (p.kind, p.score, p.opponent and event.entrants[p.opponent].place) for n, p in rounds}

    for first, second in zip(one.entrants.values(), other.entrants.values(), strict=True):
        a, b = games(one, first), games(other, second)
        if differ := [number for number in sorted({*a, *b}) if a.get(number) != b.get(number)]:
            with_game = (n for n in (*differ, *a) if n in a and first.rounds[n].opponent)
            cell = consistency.cell_of(one, first, next(with_game, min(a)))
            raise InputError(Note("events.two-readings", place=first.place, cell=cell))
