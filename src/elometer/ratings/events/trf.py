"""Reads FIDE's tournament report file, TRF16 and TRF26."""

import re
import unicodedata
from collections.abc import Sequence
from fractions import Fraction

from elometer.errors import InputError
from elometer.games.pools import named_speed
from elometer.games.time_control import fide_speed, parse_time_control
from elometer.io.decoding import OVERLONG, OVERLONG_CAUSE
from elometer.notes import Note
from elometer.ratings.events import consistency, dates, facts
from elometer.ratings.events.model import MOST_ROUNDS, Entrant, Event, Pairing, enter, format_in
from elometer.ratings.norms import federations
from elometer.ratings.norms.conditions import Kind
from elometer.ratings.rounding import HALF, WIN_DRAW_LOSS

_COLUMNS = {
    "sex": (9, 10),
    "title": (10, 13),
    "rating": (48, 52),
    "federation": (53, 56),
    "fide_id": (57, 68),
    "stated_points": (80, 84),
}
_BORN, _GAPS = slice(69, 79), (47, 52, 56, 68, 79, 84, 89, 90)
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
    players: list[tuple[str, str]] = []
    for number, line in lines:
        if line == OVERLONG:
            raise InputError(Note("events.in-line", place=f"{file}:{number}", cause=OVERLONG_CAUSE))
        if line.startswith("001"):
            players.append((f"{file}:{number}", _aligned(line)))
        elif line.startswith("XXS"):
            header["XXS"] = header.get("XXS", "")[:500] + line[3:]
        else:
            header.setdefault(line[:3], line[4:].strip())
    births = dates.birth_dates([line[_BORN] for _, line in players], year_first=True)
    entrants: dict[int, Entrant] = {}
    for (place, line), born in zip(players, births, strict=True):
        enter(entrants, _entrant(line, born, place))
    rounds = re.findall(r"(?<!\d)\d++[/.-]\d++[/.-]\d+", header.get("132", ""))[:MOST_ROUNDS]
    start = dates.first_day(header.get("042", ""), header.get("052", ""), rounds)
    event = Event(header.get("012") or file, entrants, start, host=federations.code_of(header.get("032", "")))
    stated = header.get("142") or header.get("XXR") or ""
    event.total_rounds = min(MOST_ROUNDS, int(stated) if re.fullmatch(r"[0-9]{1,9}", stated) else len(rounds)) or None
    event.leave_open_rounds_to_come()
    _score_byes(event, header)
    if control := parse_time_control(header.get("222") or header.get("122", ""), (), online=False):
        event.speed, event.sixty_moves = fide_speed(control), control.sixty_moves
    elif named := named_speed(header.get("122", "")) or named_speed(header.get("012", "")):
        event.speed = "rapid" if named == "rapid" else "blitz"
    event.stated_format = format_in(f"{header.get('092')} {header.get('192')}")
    return event


def _aligned(line: str) -> str:
    """Some programs pad a name to 33 bytes or code points, and not to 33 letters."""
    if line.isascii():
        return line
    raw = line.encode(errors="replace")
    cuts = ((line[14:47], line[47:]), (raw[14:47].decode(errors="ignore"), raw[47:].decode(errors="ignore")))
    padded = (line[:14] + unicodedata.normalize("NFC", name).ljust(33) + rest for name, rest in cuts)
    gaps = [
        *_GAPS,
        *(at + gap for at in range(_FIRST_ROUND, len(line), _ROUND_WIDTH)[:MOST_ROUNDS] for gap in (4, 6, 8)),
    ]
    choices = (unicodedata.normalize("NFC", line), *padded)
    return min(choices, key=lambda text: sum(bool(text[gap : gap + 1].strip()) for gap in gaps))


def _score_byes(event: Event, header: dict[str, str]) -> None:
    """The pairing-allocated bye is worth what record 162, `XXS` or `BBU` says, or else what the totals need."""
    scoring = f"{header.get('162', '')} {header.get('XXS', '')} P {header.get('BBU', '')} W {header.get('BBW', '')}"
    points = {code: Fraction(value) for code, value in re.findall(r"\b([A-Z]+)[ =]+(\d\d?(?:\.\d)?)", scoring[:500])}
    bye, win = points.get("P", points.get("PAB")), points.get("W") or points.get("WW") or 1
    for entrant in event.entrants.values():
        if allocated := [number for number, pairing in entrant.rounds.items() if pairing.kind == "pairing-bye"]:
            if bye is None:
                consistency.fit_byes(entrant, [allocated])
            score = entrant.rounds[allocated[0]].score if bye is None else 1 if bye >= win else HALF if bye else 0
            entrant.rounds.update(dict.fromkeys(allocated, Pairing("pairing-bye", Fraction(score))))


def _entrant(line: str, born: str, place: str) -> Entrant:
    if not re.fullmatch(r" *[0-9]+", line[4:8]) or "\t" in line.rstrip():
        raise InputError(Note("events.trf-columns", place=place))
    entrant = Entrant(int(line[4:8]), line[14:47].strip() or f"No. {line[4:8].strip()}", place)
    cells = {name: line[start:end] for name, (start, end) in _COLUMNS.items()}
    facts.fill(entrant, {**cells, "birth_year": born}, place)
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
