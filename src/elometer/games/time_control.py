"""Reads the `TimeControl` tag, in the standard's forms and those that people type, or else the clocks."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise

from elometer.games.model import TimeControl

DAY = 86400
_USUAL_INCREMENTS = (0, 1, 2, 3, 5, 10, 15, 20, 30, 45, 60)
_LONGEST_LIVE = 4 * 3600
_TIDY = str.maketrans("’′‘´`″”“×", "'''''\"\"\"x")

_MOVES = 0
# Each unit in seconds, and its words without their accents.
_UNITS = {
    DAY: "d(?![ /]*[0-9])|days?|tag(?:en?)?|dag(?:en|ar|er)?|dias?|jours?|giorn[oi]|dni|день|дн~",
    3600: "h|hr?s?|hours?|std|stunden?|u|uur|uren|h?or[ae]s?|heures?|godz~|hod~|tim(?:er|mar|me)|saat|ч|час~|год~",
    60: "m|mn|min~|perc|dk|dakika|м|мин~|хв~|λεπτ~|分~|'",
    1: 's|se[ckg]~|mp|masodperc|sn|saniye|с|сек~|δευτ~|秒~|"',
    _MOVES: "mov~|mvs?|zue?g~|zet~|coups?|j[uo]g~|lances?|moss[ae]|posun~|ruch~|tah~|drag|tre?kk?|lepes~|hamle~|ход~",
}
_LETTER = r"[^\W\d]"
_WORDS = {unit: words.replace("~", f"{_LETTER}*") for unit, words in _UNITS.items()}
_UNIT = "|".join(f"(?P<u{unit}>{words})" for unit, words in _WORDS.items())
_AMOUNT = re.compile(rf"([0-9]{{1,8}}(?:\.[0-9]{{1,3}})?)[0-9]*(?:[ .-]*(?:{_UNIT})(?:(?<!{_LETTER})|(?=x\d|\b|\d)))?")
_FROM = re.compile(r"\b(?:from|start\w*|ab|vanaf|desde|partir\w*|depuis|des|dalla|od|fra\w?|начиная)\b")
_MOVE_WORD = re.compile(rf"\b(?:{_WORDS[_MOVES]})\s*$")
_ADDED = re.compile(r"(?:\b(?:t?d|i|in[ck]\w*|delay|bonus|bronstein|fischer)|\+|\||\bplus|\bwith)[ ./:=]*$")
_GAME_IN = re.compile(r"\b(?:g|game|sd)[ /-]*(?:in )?$")
_NUMBERS = {
    "one": 1,
    "two": 2,
    "three": 3,
    "five": 5,
    "ten": 10,
    "fifteen": 15,
    "twenty": 20,
    "thirty": 30,
    "forty": 40,
    "fifty": 50,
    "sixty": 60,
    "seventy": 70,
    "ninety": 90,
    "eine": 1,
    "zwei": 2,
    "twee": 2,
    "deux": 2,
    "dos": 2,
}
_NUMBER_WORD = re.compile(rf"\b(?:{'|'.join(_NUMBERS)})(?:(?<=ty)[ -]five)?\b")
_NO_TIME = re.compile(
    r"\b(?:rounds?|runden?|rond[ea]s?) \d+(?: ?[-–] ?\d+)? ?:|\b\d+ (?:rounds|runden|rond[ea]s)\b|(?<=[a-z] )20\d\d ?:"
)
_AND = re.compile(r"[ .]*(?:and|und|en|et|[yeiи])? *")


@dataclass
class _Amount:
    value: float
    unit: int | None
    before: str  # the text since the last amount


def parse_time_control(text: str, clocks: Sequence[float | None], online: bool | None) -> TimeControl | None:
    """None when unknown or untimed. Organisers write `90+30` for minutes, which the clocks give away.

    `online` is True for a server or a program, False for play over the board, and None where nothing tells.
    """
    control, in_minutes, likely = _readings(text[:300], online)
    if control and in_minutes:
        if first := [clock for clock in clocks[:4] if clock is not None]:
            likely = max(first) > in_minutes.base / 2 + 2 * control.increment
        control = in_minutes if likely else control
    return control if control and control.duration else None


def fide_speed(control: TimeControl) -> str:
    """Which of FIDE's lists a time control counts for."""
    return "standard" if control.sixty_moves >= 3600 else "rapid" if control.sixty_moves > 600 else "blitz"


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
def _readings(text: str, online: bool | None) -> tuple[TimeControl | None, TimeControl | None, bool]:
    """The control; the same in minutes, if it has no unit and could be; and whether that is the likelier."""
    text = _tidied(text, online)
    amounts = list(_amounts(text))
    times = [amount for amount in amounts if amount.unit != _MOVES]
    if not times:
        return None, None, False
    first = times[0]
    if first.unit == 1 and first.value <= 60:  # the increment may be named first
        first = next((time for time in times if time.unit in (60, 3600)), first)
    if first.unit == DAY or (amounts[0] == _Amount(1, _MOVES, "") and first.value * (first.unit or 1) >= 3600):
        return TimeControl(round(first.value * (first.unit or 1)), daily=True), None, False
    if re.fullmatch(r"[0-9.]+ ?(s\w* ?)?(/|per ) ?move", text):
        return TimeControl(round(max(1, first.value))), None, False
    control = _control(text, amounts, first, 60 if (first.unit or 1) > 1 else 1)
    if first.unit or first.value > 180 or any(time.value % 1 for time in times[1:]):  # only engines add fractions
        return control, None, False
    base, increment, in_periods = first.value, control.increment, len(times) < len(amounts)
    if "|" in text:
        likely = base <= 120
    elif online is None:  # nobody plays ten seconds plus five, or ninety plus thirty
        likely = base < 30 or (base <= 150 and (increment >= 10 or in_periods))
    else:  # over the board, only 1+1, 2+1 and the like are that fast
        likely = not online and (base < 60 or (base <= 150 and (in_periods or not 0 < increment < 5)))
    return control, _control(text, amounts, first, 60), likely


def _tidied(text: str, online: bool | None) -> str:
    """In plain small letters, with the short forms spelt out."""
    text = unicodedata.normalize("NFKD", _in_figures(text.lower()).translate(_TIDY))
    text = " ".join("".join(c for c in text if not unicodedata.combining(c)).replace("''", '"').split())
    text = re.sub(r"(?<![\d/])(\d),(\d\d?)(?![\d/])", r"\1.\2", text)
    text = re.sub(r"^(\D*)2 ?x ?(?=\d)", r"\1", text)  # for each of two players
    text = re.sub(r"^(\d+ ?\+ ?\d+) ?\(.*", r"\1", text)  # said again in words
    text = re.sub(r"\b(\d):(\d\d):(\d\d)\b|^(0\d):(\d\d):(\d\d)\b", lambda t: f"{_in_sixties(t[0])}s", text)
    text = re.sub(rf"\b(\d)[:.]([0134][05]) ?(?:{_WORDS[3600]})\b", r"\1h\2m", text)
    text = re.sub(r"^(\D*)(\d\d?:\d\d)(?!\d)", lambda t: f"{t[1]}{_in_sixties(t[2])}", text)
    if not online:
        text = re.sub(r"^(\D*(?:[2-9]|1\d|25))/([0-5]|10)$|^(\D*[69]0)/(30|15|10)$", r"\1\3+\2\4", text)
        text = re.sub(r"^(\D*)(60|75|90|1\d[05])/([2-5]\d)(?!\d)", r"\1\2m/\3", text)  # minutes, then moves
    if online is False:
        text = re.sub(r"\b([2-5]\d|sd|g)/([12](?:\.5)?)(?=$|[,; ]+(?:[dgs+]|\d\d/))", r"\1/\2h", text)
    return re.sub(r"^(\d+) ?\+ ?(\d+) ?min\w*$", r"\1m+\2", text)


def _in_figures(text: str) -> str:
    """With figures for the numbers in words and the halves, and without the numbers of rounds or a year."""
    text = _NUMBER_WORD.sub(lambda word: str(sum(_NUMBERS[part] for part in re.split("[ -]", word[0]))), text)
    hours = rf" ?(?=(?:{_WORDS[3600]})\b)"
    text = re.sub(rf"\b(?:an?|1) hour and a half|\b(?:anderhalf|anderthalb|eineinhalb){hours}\w+", "90 min", text)
    text = re.sub(rf"(?<![\d/])(\d)(?: and a half| ?½| 1/2){hours}", r"\1.5 ", text)
    text = re.sub(rf"(?<![\w/])(?:½|1/2|half an?|a half|half|halbe|demi)-?{hours}\w+", "30 min", text)
    text = re.sub(r"\ban hour\b", "1 hour", text)
    return _NO_TIME.sub("", text)


def _in_sixties(text: str) -> int:
    return sum(int(part) * 60**place for place, part in enumerate(reversed(text.split(":"))))


def _amounts(text: str) -> Iterator[_Amount]:
    """The times and the numbers of moves, as they come."""
    last, end = None, 0
    for match in _AMOUNT.finditer(text):
        value, before, end = float(match[1]), text[end : match.start()], match.end()
        unit = int(match.lastgroup[1:]) if match.lastgroup else None
        after_time = last is not None and last.unit != _MOVES
        follows = after_time and before.strip(" .") in ("/", "x") and (unit is None or match["u60"] == "m")
        leads = unit is None and re.match(r" ?(?:/|in|en) ?\d", text[end:])
        if last and last.unit == 3600 and unit in (60, None) and value < 60 and _AND.fullmatch(before):
            last.value += value / 60
            continue
        if unit is None and _GAME_IN.search(before):
            unit = 60 if value <= 240 else 1
        elif leads or (follows and 10 <= value <= 60):
            unit = _MOVES
        elif unit is None and not _ADDED.search(before) and (_MOVE_WORD.search(before) or _FROM.search(before)):
            unit = _MOVES if after_time else None
        yield (last := _Amount(value, unit, before))


def _control(text: str, amounts: list[_Amount], first: _Amount, bare: int) -> TimeControl:
    """Sorts the amounts into periods and increments. `bare` is the unit of a period that names none."""
    own_increments = re.fullmatch(r"[0-9/+:.*]+", text)  # in the standard's form, each period has its own
    periods, lengths, starts = [first.value * (first.unit or bare)], [], 1
    increments: dict[int, float] = {}
    times = [amount for amount in amounts if amount.unit != _MOVES and amount is not first]
    for amount in amounts:
        if amount.unit == _MOVES and amount.value in (1, 41, 61):
            starts = int(amount.value)
        elif amount.unit == _MOVES:
            lengths.append(int(amount.value))
    for amount in times:
        is_last = amount is times[-1]
        announced = _ADDED.search(amount.before) and (is_last or own_increments or "+" not in amount.before)
        alone = is_last and len(amounts) == 2 and ":" not in amount.before
        if amount.value <= 180 and (amount.unit in (1, DAY) or (amount.unit is None and (announced or alone))):
            increments.setdefault(len(periods) - 1 if own_increments else 0, amount.value)
        else:
            periods.append(amount.value * (amount.unit or bare))
    if lengths and len(periods) == 1:  # a period with nothing after it comes again
        periods, lengths, own_increments = periods * 60, lengths[:1] * 60, None
    total, played = 0.0, 0
    for number, seconds in enumerate(periods):
        until = 60 if number == len(periods) - 1 else min(60, played + (lengths[number:] or [40])[0])
        added = increments.get(number if own_increments else 0, 0) * max(0, until - max(played, starts - 1))
        total, played = total + seconds + added, until
        if played >= 60:
            break
    control = TimeControl(round(periods[0]), round(increments.get(0, 0)) if starts == 1 else 0)
    return replace(control, later=round(total) - control.sixty_moves) if len(periods) > 1 or starts > 1 else control
