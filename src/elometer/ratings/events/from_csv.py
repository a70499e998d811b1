"""An event from a sheet: a crosstable, an all-play-all grid, a round-robin's totals, or a list of games."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

from elometer.errors import InputError
from elometer.games import tags
from elometer.io.sheets import Sheet
from elometer.options import values
from elometer.ratings import shorthand
from elometer.ratings.events import facts
from elometer.ratings.events.game_list import ListedGame, Warn, build_event, results_of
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
            warn(f"{place}: this line is taken as a remark, and passed over")
    if not rows:
        raise InputError(f"{file}: there is a header, but nothing under it")
    if "white.name" in sheet.columns:
        games: dict[object, ListedGame] = {}
        for place, row in rows:
            game = _listed(place, row)
            if (first := games.setdefault(tuple(row.values()) if game.round else place, game)) is not game:
                warn(f"{place}: this repeats the game at {first.place}, and is left out")
        return build_event(file, list(games.values()), aliases, warn)

    entrants: dict[int, Entrant] = {}
    for entrant in entrants_in(rows):
        enter(entrants, entrant)
    event = Event(file, entrants)
    columns = sorted(int(name[1:]) for name in sheet.columns if name.startswith("#"))
    cells = [[row[f"#{column}"].replace("–", "-").replace("−", "-") for column in columns] for _, row in rows]
    if not columns:
        _from_totals(file, event)
        warn("only totals are given, and they fit an all-play-all, so everybody is taken to have met everybody")
    elif len(columns) == len(rows) and all(_DIAGONAL.fullmatch(own[i].replace(" ", "")) for i, own in enumerate(cells)):
        _from_grid(event, cells)
    else:
        _from_rounds(event, columns, cells)
    return event


def entrants_in(rows: Sequence[tuple[str, dict[str, str]]]) -> list[Entrant]:
    """Without a column of numbers, opponents are known by their place in the table."""
    entrants = []
    for position, (place, row) in enumerate(rows, 1):
        number = _whole(row["number"], place, "number") if "number" in row else position
        entrants.append(Entrant(number, row.get("name") or f"No. {number}", place))
        facts.fill(entrants[-1], row, place)
    return entrants


def _whole(text: str, place: str, name: str) -> int:
    try:
        return facts.whole(text)
    except ValueError as error:
        raise InputError(f"{place}: {name}: {text[:30]!r} {error}") from None


def _result(text: str) -> tuple[Kind, Fraction]:
    kind, score = _SIGNS.get(text) or ("played", shorthand.game_score(text))
    return kind, Fraction(score)


def _from_rounds(event: Event, columns: list[int], cells: list[list[str]]) -> None:
    """Columns that are still empty at the end are rounds to come."""
    event.total_rounds = min(columns[-1], MOST_ROUNDS)
    last = max((column for own in cells for column, cell in zip(columns, own, strict=True) if cell), default=0)
    check_rounds(last, event.name)
    for entrant, own in zip(event.entrants.values(), cells, strict=True):
        for column, cell in zip(columns, own, strict=True):
            if column <= last:
                entrant.rounds[column] = _pairing(cell, f"{entrant.place}: round {column}")


def _pairing(cell: str, place: str) -> Pairing:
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
    raise InputError(
        f"{place}: {cell[:30]!r} is not a result; write opponent, colour and result, as in 12w1, 7b= or W12"
    )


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
        raise InputError(
            f"{file}: there are no round columns, and {float(total):g} points do not fit an all-play-all of "
            f"{len(players)}; add columns r1, r2, ... with results such as 12w1"
        )
    cycles, event.results_known = int(total // pairs), False
    for number, a, b in _all_play_all(len(players), cycles):
        share = (players[a].stated_points or Fraction()) / (cycles * (len(players) - 1))
        if share > 1:
            raise InputError(f"{players[a].place}: more points than games")
        players[a].rounds[number] = Pairing("played", share, players[b].number)
    _rest_in_free_rounds(event)


def _from_grid(event: Event, cells: list[list[str]]) -> None:
    players = list(event.entrants.values())
    results = [[re.findall(_SCORE, cell) for cell in own] for own in cells]
    cycles = max([1, *(len(cell) for a, own in enumerate(results) for b, cell in enumerate(own) if a != b)])
    a_cycle = len(players) - 1 + len(players) % 2
    check_rounds(cycles * a_cycle, event.name)
    for number, a, b in _all_play_all(len(players), cycles):
        if re.sub(_SCORE, "", cells[a][b]).strip(" *."):
            raise InputError(f"{players[a].place}: column {b + 1}: {cells[a][b][:30]!r} is not 1, ½, 0, + or -")
        own = results[a][b][(number - 1) // a_cycle :]
        pairing = Pairing(*_result(own[0])) if own else Pairing("pending")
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
        hint = "; a spreadsheet may have turned it into a date, so format the column as text" * bool(
            re.search(r"\d\d", text)
        )
        raise InputError(f"{place}: result: {row['result'][:30]!r} is not 1-0, 0-1, ½-½, +/-, -/+ or *{hint}")
    number = (
        _whole(re.sub(r"(?i)^r\w*\s*(?=\d)|\.\d+$", "", row["round"]), place, "round") if row.get("round") else None
    )
    date = tags.date({"date": row.get("date", "")})
    present = [side for side in sides if not facts.is_blank(side["name"]) and side["name"].lower() != "bye"]
    if len(present) == 2:
        return ListedGame(place, number, date, tuple(sides), results_of(score, forfeit))
    if not present:
        raise InputError(f"{place}: the game names no player")
    points = Fraction(1) if score is None else score if present[0] is sides[0] else 1 - score
    return ListedGame(place, number, date, tuple(present), (("pairing-bye" if points == 1 else "bye", points),))
