"""Reads the `TimeControl` tag, in the standard's forms and those that people type, or else the clocks."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from elometer.games.model import TimeControl

DAY = 86400
_USUAL_INCREMENTS = (0, 1, 2, 3, 5, 10, 15, 20, 30, 45, 60)
_LONGEST_LIVE = 4 * 3600
_UNITS = {"d": DAY, "h": 3600, "m": 60, "'": 60, "s": 1, '"': 1}
_TIDY = str.maketrans("’′‘″”“,|", "'''\"\"\".+")
_AMOUNT = r"(\d{1,8}(?:\.\d{1,3})?)\s*(days?|d|hours?|hrs?|h|minutes?|minutos|mins?|mn|m|seconds?|se[ckg]s?|s|\"|')?\.?"
_PERIOD = re.compile(
    rf"(?:g(?:ame)?\s*(?:/|in)?\s*|(\d{{1,3}})\s*(?:/|(?:moves? )?(?:in|per))\s*|\*)?{_AMOUNT}(?![a-z]|(?<=[\d.])\d)"
)
_MORE_MINUTES = re.compile(r"\s*(\d{1,2})\s*(?:minutes?|mins?|m|'|(?=\s*(?:\+|$)))")
_SECONDS = re.compile(r'(\d{1,3})\s*(?:seconds?|secs?|s|")(?![a-z])(?!\s*delay)')
_INCREMENT = re.compile(rf"(?:\+|\bplus\b|\bwith\b|\binc\b\.?)\s*{_AMOUNT}")


def parse_time_control(text: str, clocks: Sequence[float | None], online: bool) -> TimeControl | None:
    """None when unknown or untimed. Organisers write `90+30` for minutes, which the clocks give away."""
    control, bare, periods = _as_written(text[:200])
    if bare is not None and control is not None and _means_minutes(bare, control.increment, periods, clocks, online):
        control = TimeControl(round(bare * 60), control.increment)
    return control if control and control.duration else None


def fide_speed(base: int, increment: int) -> str:
    """Which of FIDE's lists a time control counts for."""
    sixty_moves = base + 60 * increment
    return "standard" if sixty_moves >= 3600 else "rapid" if sixty_moves > 600 else "blitz"


def from_clocks(clocks: Sequence[float | None]) -> TimeControl | None:
    """The first clock times are near the base, and the quickest moves gain nearly the increment.

    A gain that no other comes near is a gift of time or a new period.
    """
    first = max(filter(None, clocks[:2]), default=0) or max(filter(None, clocks[:4]), default=0)
    if not first or all(len(set(clocks[side::2]) - {None}) < 2 for side in (0, 1)):  # some exports repeat one time
        return None
    if first > _LONGEST_LIVE:
        return TimeControl(DAY * max(1, round(first / DAY)), daily=True)
    steps = (b - a for side in (0, 1) for a, b in pairwise(clocks[side::2]) if a is not None and b is not None)
    *_, second, most = sorted([0.0, 0.0, *(step for step in steps if step <= _USUAL_INCREMENTS[-1])])
    gain = most if most <= 2 * second + 2 else second
    increment = next(usual for usual in _USUAL_INCREMENTS if usual >= gain - 0.05)
    unit = 60 if first > 150 else 15
    return TimeControl(max(unit, unit * round((first - increment / 2) / unit)), increment)


@lru_cache(1024)
def _as_written(text: str) -> tuple[TimeControl | None, float | None, bool]:
    """The control if a base without a unit is in seconds; that base; and whether it is for a number of moves."""
    text = text.lower().translate(_TIDY).replace("''", '"').strip()
    text = re.sub(r"^(?:bullet|blitz|rapid|classical|standard|daily)\W*", "", text)
    text = re.sub(
        r"^(\d{1,2}):(\d\d):(\d\d)(?!\d)", lambda t: f"{int(t[1]) * 3600 + int(t[2]) * 60 + int(t[3])}s", text
    )
    text = re.sub(r"^([012]):(\d\d)(?=\s*\+\s*[1-9]\d)", r"\1h\2m", text)  # a long increment goes with hours
    text = re.sub(r"^(\d{1,2}):(\d\d)(?!\d)", lambda t: f"{int(t[1]) * 60 + int(t[2])}s", text)
    text = re.sub(r"^(75|90|1\d0)/([2-5]\d)(?!\d)", r"\2/\1m", text)  # minutes, then moves
    period = _PERIOD.match(text)
    if period is None:
        return None, None, False
    moves, amount, unit = period.groups()
    unit = unit or ("m" if text.startswith("g") else None)
    base = float(amount) * _UNITS[(unit or "s")[0]]
    if unit and unit.startswith("h") and (more := _MORE_MINUTES.match(text, period.end())):
        base += 60 * int(more[1])
    if (moves == "1" and base >= 3600) or (unit and unit.startswith("d")):
        return TimeControl(round(base), daily=True), None, False

    first_period = text[period.end() :].partition(":")[0]
    added = [float(n) for n, u in _INCREMENT.findall(first_period) if not u or _UNITS[u[0]] == 1]
    added = added or [float(seconds) for seconds in _SECONDS.findall(first_period)]
    increment = round(added[0]) if added else 0
    if unit is None and "min" in first_period:
        base, unit = base * 60, "m"
    return TimeControl(round(base), increment), None if unit else base, bool(moves)


def _means_minutes(base: float, increment: int, periods: bool, clocks: Sequence[float | None], online: bool) -> bool:
    first = [clock for clock in clocks[:4] if clock is not None]
    if first:
        return 0 < base <= 180 and max(first) > 30 * base + 2 * increment
    # Without clocks: away from the two sites, nobody plays ten seconds plus five, or ninety plus thirty.
    return not online and (base < 30 or (base <= 150 and (increment >= 30 or periods)))
