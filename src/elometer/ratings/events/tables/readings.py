"""The ways to read the results of a crosstable: by rounds, as an all-play-all grid, or from its totals alone."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction

from elometer.errors import InputError
from elometer.notes import Note
from elometer.options.values import number as number_in
from elometer.ratings.events import consistency
from elometer.ratings.events.byes import bye_named
from elometer.ratings.events.model import MOST_ROUNDS, Entrant, Event, Pairing, check_rounds
from elometer.ratings.events.tables import cells
from elometer.ratings.norms.requirements import LEAST_GAMES
from elometer.ratings.rounding import HALF

Column = Sequence[str]  # `plain` cells, one for each player

# With a total to give its points, any word but a result's is a round without a game.
_WORD = re.compile(r"(?!w[io]n|los[st]|dr[ae]w)[^\W\d½][^\d½]{2,40}")
_BOTH_SCORES = re.compile(r"(1/2|[01½]|0?[.,]5) ?[-:] ?(1/2|[01½]|0?[.,]5)")
MOST_FAULTS = 1000  # are counted, to tell which reading came nearest

# A cell of a grid as one number: the sum of two games, or a game under 2-1-0 or 3-1-0.
_SUMS: Sequence[dict[object, Sequence[Fraction | int]]] = (
    {0: (0, 0), HALF: (0, HALF), 1: (HALF, HALF), 1 + HALF: (1, HALF), 2: (1, 1)},
    {0: (0,), 1: (HALF,), 2: (1,)},
    {0: (0,), 1: (HALF,), 3: (1,)},
)


@dataclass
class Reading:
    """`faults` are the cells that it cannot read."""

    event: Event
    faults: list[Note] = field(default_factory=list)

    @classmethod
    def of(cls, file: str, players: Sequence[Entrant], numbers: Sequence[int]) -> "Reading":
        return cls(Event(file, {n: replace(p, number=n, rounds={}) for p, n in zip(players, numbers, strict=True)}))


def by_rounds(blank: Reading, columns: Mapping[int, Column], dialect: cells.Dialect) -> Reading:
    event = blank.event
    filled = {number: column for number, column in sorted(columns.items()) if any(column)}
    check_rounds(max(filled, default=0), event.name)
    known = {cell: cells.pairing_in(cell, dialect) for cell in set().union(*filled.values())}
    words = {cell for cell in known if re.fullmatch(r"\+pab|[^\d+=½]*", cell) and bye_named(cell)}
    for row, entrant in enumerate(event.entrants.values()):
        open_byes: dict[str, list[int]] = {}
        entrant.rounds = dict.fromkeys(range(1, max(filled, default=0) + 1), Pairing("bye"))
        for number, column in filled.items():
            cell = column[row]
            is_word = entrant.stated_points is not None and not known[cell] and _WORD.fullmatch(cell)
            if pairing := Pairing("pairing-bye", Fraction(1)) if is_word else known[cell]:
                entrant.rounds[number] = pairing
            elif len(blank.faults) < MOST_FAULTS:
                blank.faults.append(Note("events.no-pairing", place=entrant.place, round=number, text=cell[:30]))
            if is_word or cell in words:
                open_byes.setdefault(cell, []).append(number)
        consistency.fit_byes(entrant, list(open_byes.values()))
    if not blank.faults and not any(pairing and pairing.opponent for pairing in known.values()):
        raise InputError(Note("events.no-opponents", file=event.name))
    goes_on = any((game := known.get(cell)) and game.kind == "pending" for cell in columns[max(columns)])
    event.total_rounds = None if goes_on and max(columns) < LEAST_GAMES else min(max(columns), MOST_ROUNDS)
    event.leave_open_rounds_to_come()
    return blank


def spellings(columns: Sequence[Column]) -> list[dict[str, list[Pairing] | None]]:
    """What the cells of a grid may mean."""
    texts = set[str]().union(*columns)
    signs_play = not any(re.search(r"[\d½wdl]", text) for text in texts)
    found = [{text: cells.games_in(text, signs_play) for text in texts}]
    if pairs := {text: match for text in texts if (match := _BOTH_SCORES.fullmatch(text))}:  # of one game, or two
        found = [
            found[0] | {text: cells.games_in(match.expand(form), False) for text, match in pairs.items()}
            for form in (r"\1", r"\1 \2")
        ]
    values = {text: number_in(text) for text in texts}
    for sums in _SUMS if any(value and value > 1 for value in values.values()) else ():
        games = {text: [Pairing("played", Fraction(s)) for s in sums[v]] for text, v in values.items() if v in sums}
        found.append({**found[0], **dict.fromkeys(t for t, v in values.items() if v is not None), **games})
    return found


def blank_diagonal(columns: Sequence[Column]) -> list[int]:
    """The rows that have no result where the player would meet themselves. A spreadsheet may put 0 in all of them."""
    zeros = all(number_in(column[row]) == 0 for row, column in enumerate(columns))
    return [row for row, column in enumerate(columns) if zeros or cells.is_diagonal(column[row])]


def as_grid(blank: Reading, columns: Sequence[Column], spelling: dict[str, list[Pairing] | None]) -> Reading:
    """There is a column for each player, in the order of the rows."""
    event, players = blank.event, list(blank.event.entrants.values())
    event.rounds_known, event.stated_format = False, "round-robin"
    others = {cell for b, column in enumerate(columns) for a, cell in enumerate(column) if a != b}
    cycles = max([1, *(len(spelling[cell] or ()) for cell in others)])
    a_cycle = len(players) - 1 + len(players) % 2
    check_rounds(cycles * a_cycle, event.name)

    def fault(kind: str, a: int, b: int) -> None:
        blank.faults.append(Note(kind, place=players[a].place, column=players[b].number, text=columns[b][a][:30]))

    for a in sorted(set(range(len(columns))).difference(blank_diagonal(columns))):
        fault("events.on-diagonal", a, a)
    for number, a, b in _all_play_all(len(players), cycles):
        games, cycle = spelling[columns[b][a]], (number - 1) // a_cycle
        if games is None and not cycle:
            fault("events.no-grid-result", a, b)
        game = games[cycle] if games and cycle < len(games) else Pairing("pending")
        if columns[b][a] == columns[a][b] == "-" and game.kind == "played":
            game = Pairing("pending")
        players[a].rounds[number] = replace(game, opponent=players[b].number)
    _rest_in_free_rounds(event)
    return blank


def grid_of(event: Event) -> dict[int, dict[int, str]]:
    """The cells of an event that came as a grid, as `as_grid` reads them. Any other event has none."""
    signs = {"forfeit-win": "+", "forfeit-loss": "-", "pending": "*"}
    grid = {}
    for number, entrant in event.entrants.items() if event.results_known and not event.rounds_known else ():
        games: dict[int, list[str]] = {other: ["X"] * (other == number) for other in sorted(event.entrants)}
        for game in (game for game in entrant.rounds.values() if game.opponent):
            games[game.opponent or 0].append(signs.get(game.kind, "½" if game.score == HALF else str(game.score)))
        grid[number] = {other: " ".join(results) for other, results in games.items()}
    return grid


def from_totals(event: Event) -> Event:
    players = list(event.entrants.values())
    total, pairs = sum(player.stated_points or 0 for player in players), len(players) * (len(players) - 1) // 2
    if not pairs or total not in (pairs, 2 * pairs) or len(players) > MOST_ROUNDS // 2:
        raise InputError(Note("events.totals-do-not-fit", file=event.name, points=total, players=len(players)))
    cycles, event.results_known, event.rounds_known = int(total // pairs), False, False
    for number, a, b in _all_play_all(len(players), cycles):
        share = (players[a].stated_points or Fraction()) / (cycles * (len(players) - 1))
        if share > 1:
            raise InputError(Note("events.too-many-points", place=players[a].place))
        players[a].rounds[number] = Pairing("played", share, players[b].number)
    _rest_in_free_rounds(event)
    return event


def _all_play_all(count: int, cycles: int) -> Iterator[tuple[int, int, int]]:
    """A round for each ordered pair of places. The real order of the rounds is not known, and does not matter."""
    rounds = count - 1 + count % 2
    for cycle in range(cycles):
        for a in range(count):
            for b in (b for b in range(count) if b != a):
                slot = 2 * min(a, b) if max(a, b) == rounds else a + b
                yield cycle * rounds + slot % rounds + 1, a, b


def _rest_in_free_rounds(event: Event) -> None:
    last = event.rounds_seen
    for player in event.entrants.values():
        player.rounds = {number: player.rounds.get(number, Pairing("bye")) for number in range(1, last + 1)}
