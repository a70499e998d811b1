"""What an event's own description says about norms: its format and its time control."""

import re

from elometer.games.model import TimeControl
from elometer.games.time_control import parse_time_control

NORM_SECONDS = 2 * 3600  # for 60 moves; Handbook B.01, 1.1.3
_SHORTEST_PERIOD = 300  # seconds; anything less is an increment


def format_in(text: str) -> str | None:
    """PGN's `EventType` has `tourn` for an all-play-all."""
    if re.search(r"(?i)robin|berger|all.play.all|rundenturnier|^tourn\b", text):
        return "round-robin"
    return "swiss" if re.search("(?i)swiss|dutch|schweizer|suisse|suizo", text) else None


def is_long_enough(text: str, control: TimeControl) -> bool | None:
    """`control` is the first period of `text`. None where the text has more to it that cannot be added up."""
    seconds = control.base + 60 * control.increment
    later = (parse_time_control(part, (), online=False) for part in re.split(r"[:,;+&]|\bthen\b", text[:200])[1:])
    periods = [period.base for period in later if period and period.base >= _SHORTEST_PERIOD]
    periods = [base for base in periods if base != 60 * control.increment or len(periods) > 1 or "/" in text]
    if seconds + sum(periods) >= NORM_SECONDS:
        return True
    figures = len(re.findall(r"\d+", re.sub(r"\b40\b|\bmove 1\b", "", text)))
    return False if figures <= 1 + len(periods) + bool(control.increment) else None
