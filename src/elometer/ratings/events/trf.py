"""Reads FIDE's tournament report file, TRF16 and TRF26."""

import datetime
import re
import unicodedata
from collections.abc import Sequence
from fractions import Fraction

from elometer.errors import InputError
from elometer.games import tags
from elometer.games.time_control import fide_speed, parse_time_control
from elometer.io.decoding import OVERLONG, OVERLONG_CAUSE
from elometer.notes import Note
from elometer.ratings.events import facts
from elometer.ratings.events.model import MOST_ROUNDS, Entrant, Event, Pairing, enter
from elometer.ratings.norms.conditions import Kind
from elometer.ratings.rounding import WIN_DRAW_LOSS

_COLUMNS = {
    "sex": (9, 10),
    "title": (10, 13),
    "rating": (48, 52),
    "federation": (53, 56),
    "fide_id": (57, 68),
    "birth_year": (69, 79),
    "stated_points": (80, 84),
}
_FIRST_ROUND, _ROUND_WIDTH = 91, 10
_RESULTS: dict[str, tuple[Kind, Fraction | int]] = {
    **{code: ("played", score) for code, score in zip("1=0", WIN_DRAW_LOSS, strict=True)},
    **{code: ("unrated", score) for code, score in zip("WDL", WIN_DRAW_LOSS, strict=True)},
    **{code: ("bye", score) for code, score in zip("FHZ", WIN_DRAW_LOSS, strict=True)},
    "+": ("forfeit-win", 1),
    "-": ("forfeit-loss", 0),
    "U": ("pairing-bye", 1),
    " ": ("pending", 0),
}


def is_trf(lines: Sequence[tuple[int, str]]) -> bool:
    return any(re.match(r"001 [ \d]{3}\d ", line) for _, line in lines)


def read_trf(file: str, lines: Sequence[tuple[int, str]]) -> Event:
    header: dict[str, str] = {}
    entrants: dict[int, Entrant] = {}
    for number, line in lines:
        if line == OVERLONG:
            raise InputError(Note("events.in-line", place=f"{file}:{number}", cause=OVERLONG_CAUSE))
        if line.startswith("001"):
            enter(entrants, _entrant(unicodedata.normalize("NFC", line), f"{file}:{number}"))
        else:
            header.setdefault(line[:3], line[4:].strip())
    event = Event(header.get("012") or file, entrants, _start(header), host=header.get("032", "").upper() or None)
    stated = header.get("142") or header.get("XXR") or ""
    scheduled = len(re.findall(r"(?<!\d)\d++[/.-]\d++[/.-]\d+", header.get("132", "")))
    event.total_rounds = min(MOST_ROUNDS, int(stated) if re.fullmatch(r"[0-9]{1,9}", stated) else scheduled) or None
    rounds = range(1, event.rounds_seen + 1)
    for entrant in entrants.values():  # trailing blanks are often trimmed
        entrant.rounds = {n: entrant.rounds.get(n, Pairing("bye")) for n in rounds}
    if control := parse_time_control(header.get("222") or header.get("122", ""), (), online=False):
        event.speed = fide_speed(control)
    event.is_round_robin = bool(re.search("robin|berger", f"{header.get('092')} {header.get('192')}".lower()))
    return event


def _start(header: dict[str, str]) -> datetime.date | None:
    """A date with dots has the day first."""
    text = header.get("042", "")
    if dotted := re.fullmatch(r"(\d\d?)\. ?(\d\d?)\. ?(\d{4})", text):
        text = "-".join(reversed(dotted.groups()))
    return tags.date({"date": text})


def _entrant(line: str, place: str) -> Entrant:
    if not re.fullmatch(r" *[0-9]+", line[4:8]) or "\t" in line.rstrip():
        raise InputError(Note("events.trf-columns", place=place))
    entrant = Entrant(int(line[4:8]), line[14:47].strip() or f"No. {line[4:8].strip()}", place)
    facts.fill(entrant, {name: line[start:end] for name, (start, end) in _COLUMNS.items()}, place)
    for number, start in enumerate(range(_FIRST_ROUND, len(line.rstrip()), _ROUND_WIDTH), 1):
        cell = line[start : start + _ROUND_WIDTH].ljust(_ROUND_WIDTH).upper().replace("½", "=")
        match = re.fullmatch(r"( *[0-9]*) ([WB -]) (.)  ", cell)
        if match is None or match[3] not in _RESULTS or number > MOST_ROUNDS:
            raise InputError(Note("events.trf-round", place=place, round=number, text=cell.strip()))
        opponent, (kind, score) = int(match[1].strip() or 0) or None, _RESULTS[match[3]]
        if opponent is None and kind != "pairing-bye":
            kind = "pairing-bye" if kind == "forfeit-win" else "bye"  # old files write that bye as `0000 - +`
        entrant.rounds[number] = Pairing(kind, Fraction(score), opponent, match[2].lower().strip(" -") or None)
    return entrant
