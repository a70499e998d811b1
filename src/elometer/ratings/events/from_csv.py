"""An event from a sheet: a crosstable, an all-play-all grid, a round-robin's totals, or a list of games."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

from elometer.errors import InputError
from elometer.games import tags
from elometer.io.sheets import Sheet
from elometer.notes import Note, Warn
from elometer.options import values
from elometer.ratings import shorthand
from elometer.ratings.events import facts
from elometer.ratings.events.game_list import ListedGame, build_event, results_of
from elometer.ratings.events.model import MOST_ROUNDS, Entrant, Event, Pairing, check_rounds, enter
from elometer.ratings.norms.conditions import Kind
from elometer.ratings.rounding import HALF, WIN_DRAW_LOSS

_SCORE = r"(1/2|0?[.,]5|[10=½+-]|1[.,]0|0[.,]0)"
_SIGNS: dict[str, tuple[Kind, Fraction | int]] = {
    "+": ("forfeit-win", 1),
    "-": ("forfeit-loss", 0),
    "=": ("played", HALF),
}
_LETTERS: dict[str, tuple[Kind, Fraction | int]] = {
    **{letter: ("played", score) for letter, score in zip("wdl+=-", WIN_DRAW_LOSS * 2, strict=True)},
    "x": ("forfeit-win", 1),
    "f": ("forfeit-loss", 0),
    "b": ("pairing-bye", 1),
    "h": ("bye", HALF),
    "u": ("bye", 0),
    "z": ("bye", 0),
}
_SUMS = frozenset({"total", "sum", "average"})
_DIAGONAL = re.compile(r"[x*#\\/.-]*", re.IGNORECASE)


def is_event_header(columns: set[str]) -> bool:
    has_results = "#1" in columns or "stated_points" in columns
    return {"white.name", "black.name", "result"} <= columns or (has_results and bool({"name", "rating"} & columns))


def read_csv_event(file: str, sheet: Sheet, aliases: Mapping[str, str], warn: Warn) -> Event:
    rows = []
    for place, row in sheet.rows:
        if sum(map(bool, row.values())) > 1 and _SUMS.isdisjoint(cell.lower() for cell in row.values()):
            rows.append((place, row))
        else:
            warn(Note("events.remark-line", place=place))
    if not rows:
        raise InputError(Note("events.no-rows", file=file))
    if "white.name" in sheet.columns:
        games: dict[object, ListedGame] = {}
        for place, row in rows:
            game = _listed(place, row)
            if (first := games.setdefault(tuple(row.values()) if game.round else place, game)) is not game:
                warn(Note("events.repeated-game", place=place, other_file=first.place))
        return build_event(file, list(games.values()), aliases, warn)

    entrants: dict[int, Entrant] = {}
    for entrant in entrants_in(rows):
        enter(entrants, entrant)
    event = Event(file, entrants)
    columns = sorted(int(name[1:]) for name in sheet.columns if name.startswith("#"))
    cells = [[row[f"#{column}"].replace("–", "-").replace("−", "-") for column in columns] for _, row in rows]
    if not columns:
        _from_totals(file, event)
        warn(Note("events.totals-only"))
    elif len(columns) == len(rows) and all(_DIAGONAL.fullmatch(row[i].replace(" ", "")) for i, row in enumerate(cells)):
        _from_grid(event, cells)
    else:
        _from_rounds(event, columns, cells)
    return event


def entrants_in(rows: Sequence[tuple[str, dict[str, str]]]) -> list[Entrant]:
    """Without a column of numbers, opponents are known by their place in the table."""
    entrants = []
    for position, (place, row) in enumerate(rows, 1):
        number = facts.read(facts.whole, row["number"], place, "number") if "number" in row else position
        entrants.append(Entrant(number, row.get("name") or f"No. {number}", place))
        facts.fill(entrants[-1], row, place)
    return entrants


def _result(text: str) -> tuple[Kind, Fraction]:
    kind, score = _SIGNS.get(text) or ("played", shorthand.game_score(text))
    return kind, Fraction(score)


def _from_rounds(event: Event, columns: list[int], cells: list[list[str]]) -> None:
    """Columns that are still empty at the end are rounds to come."""
    event.total_rounds = min(columns[-1], MOST_ROUNDS)
    last = max((column for row in cells for column, cell in zip(columns, row, strict=True) if cell), default=0)
    check_rounds(last, event.name)
    for entrant, row in zip(event.entrants.values(), cells, strict=True):
        for column, cell in zip(columns, row, strict=True):
            if column <= last:
                entrant.rounds[column] = _pairing(cell, entrant.place, column)


def _pairing(cell: str, place: str, number: int) -> Pairing:
    text = cell.lower().replace(" ", "")
    if match := re.fullmatch(rf"(\d{{1,5}})([wbs-])(?:{_SCORE}|\*)?(u)?", text):  # 12w1, and u if not rated
        kind, score = _result(match[3]) if match[3] else ("pending", Fraction())
        return Pairing(
            "unrated" if match[4] else kind, score, int(match[1]), {"w": "w", "b": "b", "s": "b"}.get(match[2])
        )
    if text == "-1r":  # a full-point bye that was asked for
        return Pairing("bye", Fraction(1))
    if match := re.fullmatch(rf"-{_SCORE}|(0|1|½|=|0[.,]5|-|--+|)|bye", text):  # no opponent
        score = Fraction(1) if text == "bye" else _result(match[1] or match[2].strip("-") or "0")[1]
        return Pairing("pairing-bye" if score == 1 else "bye", score)
    if match := re.fullmatch(r"([wdlxfbhuz+=-])([wb])?(\d{1,5})?-*([wb])?", text):  # W12, +B12, H
        kind, points = _LETTERS[match[1]]
        opponent = int(match[3] or 0) or None
        if opponent or kind != "played":
            return Pairing(kind, Fraction(points), opponent, match[2] or match[4])
    raise InputError(Note("events.no-pairing", place=place, round=number, text=cell[:30]))


def _all_play_all(count: int, cycles: int) -> Iterator[tuple[int, int, int]]:
    """A round for each ordered pair of places. The real order of the rounds is not known, and does not matter."""
    rounds = count - 1 + count % 2
    for cycle in range(cycles):
        for a in range(count):
            for b in (b for b in range(count) if b != a):
                slot = 2 * min(a, b) if max(a, b) == rounds else a + b
                yield cycle * rounds + slot % rounds + 1, a, b


def _from_totals(file: str, event: Event) -> None:
    players = list(event.entrants.values())
    total, pairs = sum(player.stated_points or 0 for player in players), len(players) * (len(players) - 1) // 2
    if not pairs or total not in (pairs, 2 * pairs) or len(players) > MOST_ROUNDS // 2:
        raise InputError(Note("events.totals-do-not-fit", file=file, points=total, players=len(players)))
    cycles, event.results_known = int(total // pairs), False
    for number, a, b in _all_play_all(len(players), cycles):
        share = (players[a].stated_points or Fraction()) / (cycles * (len(players) - 1))
        if share > 1:
            raise InputError(Note("events.too-many-points", place=players[a].place))
        players[a].rounds[number] = Pairing("played", share, players[b].number)
    _rest_in_free_rounds(event)


def _from_grid(event: Event, cells: list[list[str]]) -> None:
    players = list(event.entrants.values())
    results = [[re.findall(_SCORE, cell) for cell in row] for row in cells]
    cycles = max([1, *(len(cell) for a, row in enumerate(results) for b, cell in enumerate(row) if a != b)])
    a_cycle = len(players) - 1 + len(players) % 2
    check_rounds(cycles * a_cycle, event.name)
    for number, a, b in _all_play_all(len(players), cycles):
        if re.sub(_SCORE, "", cells[a][b]).strip(" *."):
            raise InputError(Note("events.no-grid-result", place=players[a].place, column=b + 1, text=cells[a][b][:30]))
        left = results[a][b][(number - 1) // a_cycle :]
        pairing = Pairing(*_result(left[0])) if left else Pairing("pending")
        players[a].rounds[number] = replace(pairing, opponent=players[b].number)
    _rest_in_free_rounds(event)


def _rest_in_free_rounds(event: Event) -> None:
    last = event.rounds_seen
    for player in event.entrants.values():
        player.rounds = {number: player.rounds.get(number, Pairing("bye")) for number in range(1, last + 1)}


def _listed(place: str, row: dict[str, str]) -> ListedGame:
    sides = [
        {name[6:]: cell for name, cell in row.items() if name.startswith(colour)} for colour in ("white.", "black.")
    ]
    text = row["result"].lower().replace("–", "-").replace(" ", "")
    score = {"1-0": Fraction(1), "0-1": Fraction(0), "1/2-1/2": HALF}.get(tags.result(text) or "")
    forfeit = bool(re.search(r"[+fk]|^-[/:]?-+$|^0[-:]0$", text)) and bool(re.fullmatch(r"[-+/:fk01()]+", text))
    if score is None and (value := values.number(text)) in (0, 1) and not forfeit:
        score = Fraction(value or 0)
    if score is None and not forfeit and text not in ("", "*", "-"):
        kind = "events.result-like-date" if re.search(r"\d\d", text) else "events.no-result"
        raise InputError(Note(kind, place=place, text=row["result"][:30]))
    written = re.sub(r"(?i)^r\w*\s*(?=\d)|\.\d+$", "", row.get("round", ""))
    number = facts.read(facts.whole, written, place, "round") if row.get("round") else None
    date = tags.date({"date": row.get("date", "")})
    present = [side for side in sides if not facts.is_blank(side["name"]) and side["name"].lower() != "bye"]
    if len(present) == 2:
        return ListedGame(place, number, date, tuple(sides), results_of(score, forfeit))
    if not present:
        raise InputError(Note("events.no-player", place=place))
    points = Fraction(1) if score is None else score if present[0] is sides[0] else 1 - score
    return ListedGame(place, number, date, tuple(present), (("pairing-bye" if points == 1 else "bye", points),))
