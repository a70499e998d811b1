"""The grammar of a crosstable's cells. Where a sign has two meanings, the rest of the table decides."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from fractions import Fraction

from elometer.options.values import number
from elometer.ratings.events.byes import bye_named
from elometer.ratings.events.model import Pairing
from elometer.ratings.norms.conditions import Kind
from elometer.ratings.rounding import HALF

_SCORE = r"1/2|[01]?[.,]50?|[10](?:[.,]00?)?|½"
_MARKS: dict[str, tuple[Kind, Fraction | int]] = {
    **dict.fromkeys("w+", ("played", 1)),
    **dict.fromkeys("d=", ("played", HALF)),
    **dict.fromkeys("l-", ("played", 0)),
    **dict.fromkeys("x>", ("forfeit-win", 1)),
    **dict.fromkeys("f<", ("forfeit-loss", 0)),
    **dict.fromkeys("uz", ("bye", 0)),
    **dict.fromkeys(("", "*", "?"), ("pending", 0)),
    "h": ("bye", HALF),
    "b": ("pairing-bye", 1),
}
_OPPONENT, _COLOUR, _FLAG = r"(?P<opponent>\d{1,5})(?!\d)", "(?P<colour>[wbsn])", "(?P<flag>[fku])"
_FORMS = [
    re.compile(form)
    for form in (
        rf"{_OPPONENT}[ /]?(?:{_COLOUR}/?|-) ?(?P<mark>{_SCORE}|[-+=*wdlhuz]|){_FLAG}?",  # 12w1, 12-+, 12b0f
        rf"{_OPPONENT} ?[:/]? ?(?P<mark>{_SCORE}|[-+=wdlxf]|(?<=:))",  # 12:W, 12+, 0:
        rf"{_OPPONENT} ?{_COLOUR}? ?\((?P<mark>{_SCORE}|[-+=wdl])\)",  # 12 (½)
        rf"(?P<mark>[-+=<>wdlxfbhuz]) ?(?:{_COLOUR}|{_FLAG})? ?{_OPPONENT}",  # W12, +B12, -F12
        rf"(?P<mark>[-+=<>wdlxfbhuz]) ?{_OPPONENT} ?[(/]?(?:{_COLOUR}|{_FLAG}|(?<=\()-)\)?",  # W12 (b), + 12N, -12F
        rf"{_COLOUR} ?{_OPPONENT} ?(?P<mark>{_SCORE}|[-+=])(?P<flag>[fkd])?",  # b12=
        r"-* ?(?P<mark>[xfbhuz]) ?-*(?: ?\(-?\))?",  # H, -H-, B---
        r": ?(?P<mark>[-+=wdl]|)",  # :W
    )
]
_RESULT_FIRST = re.compile(rf"(?P<mark>{_SCORE}|[-+=]) ?(?=[(wbs])\(?{_COLOUR}? ?{_OPPONENT}\)?")  # ½w12, ½ (12)
_ALONE = re.compile(rf"(?:-[- ]*)?({_SCORE}|=|\+|)(r)?")
_GRID = re.compile(rf"(?:{_SCORE}|[-+=wdl])[fk]?|[*.?]")
_DIAGONAL = re.compile(r"(?:[xх_]|[^\w+=?])*")


@dataclass(frozen=True)
class Dialect:
    minus_loses: bool = False  # `-1` is a loss to number 1, and `5` a win over 5; else `-1` is a bye
    w_wins: bool = False  # `12W` is a win; else it is a game with White that has no result yet
    signs_play: bool = False  # `12w+` is a win at the board; else it is a forfeit
    b_is_white: bool = False  # as in French and Spanish
    result_first: bool = False  # `0w1` is a loss to number 1


def plain(cell: str) -> str:
    return re.sub(r"(?<=\d)[бч]", lambda colour: "wb"[colour[0] == "ч"], re.sub("[–—−]", "-", cell.lower()))


def dialects(cells: Collection[str]) -> list[Dialect]:
    """Those that these cells allow."""

    def has(pattern: str) -> bool:
        return any(re.fullmatch(pattern, cell) for cell in cells)

    w_wins, b_is_white = has(r"\d+ ?[dl]"), has(r"\W*\d+ ?n.{0,3}")
    signs_play = not has(rf"[1-9]\d*[wbsn:/( -]{{1,4}}(?:{_SCORE}|[wdl])[u)]?|[wdl] ?\d.*") and not w_wins
    choices = (False, True) if has(r"[-+=] ?\d+") else (False,)
    result_first = any(_RESULT_FIRST.fullmatch(cell) and not any(f.fullmatch(cell) for f in _FORMS) for cell in cells)
    return [
        Dialect(minus_loses, w_wins, signs_play and not result_first, b_is_white, result_first)
        for minus_loses in choices
    ]


def pairing_in(cell: str, dialect: Dialect) -> Pairing | None:
    """One round of a player, from its `plain` text. None if it is no such thing."""
    if dialect.minus_loses and (signed := re.fullmatch(r"(-?) ?([1-9]\d{0,4})", cell)):
        return Pairing("played", Fraction(not signed[1]), int(signed[2]))  # a spreadsheet drops the plus
    if cell == "?":
        return Pairing("missing")
    if bye := bye_named(cell):
        return bye
    if alone := _ALONE.fullmatch(cell):
        score = _result(alone[1] or "0")[1]
        return Pairing("pairing-bye" if score == 1 and not alone[2] else "bye", score) if score <= 1 else None
    if dialect.result_first and (match := _RESULT_FIRST.fullmatch(cell)):
        return _pairing(match.groupdict(), signs_forfeit=True, dialect=dialect)
    for index, form in enumerate(_FORMS):
        if (match := form.fullmatch(cell)) and not (index == 0 and not match["mark"] and _is_result(cell, dialect)):
            return _pairing(
                match.groupdict(), signs_forfeit=cell[0].isdecimal() and not dialect.signs_play, dialect=dialect
            )
    return None


def _is_result(cell: str, dialect: Dialect) -> bool:
    """Whether what looks like a colour, with nothing after it, is the result."""
    return cell.endswith("-") or (dialect.w_wins and cell.endswith("w"))


def _pairing(parts: dict[str, str], signs_forfeit: bool, dialect: Dialect) -> Pairing | None:
    mark, flag, opponent = parts["mark"], parts.get("flag"), int(parts.get("opponent") or 0) or None
    kind, score = _result(mark, flag in ("f", "k", "d") or (signs_forfeit and mark in ("+", "-")))
    if score > 1 or (opponent and kind in ("bye", "pairing-bye")):
        return None
    if not opponent:
        return Pairing(kind if mark in ("x", "f") else "pairing-bye" if score == 1 else "bye", score)
    colour = parts.get("colour") and ("w" if parts["colour"] == "wb"[dialect.b_is_white] else "b")
    return Pairing("unrated" if flag == "u" else kind, score, opponent, colour)


def _result(mark: str, forfeit: bool = False) -> tuple[Kind, Fraction]:
    kind, score = _MARKS.get(mark) or ("played", number(mark) or 0)
    return ("forfeit-win" if score else "forfeit-loss") if forfeit else kind, Fraction(score)


def is_diagonal(cell: str) -> bool:
    return bool(_DIAGONAL.fullmatch(cell))


def games_in(cell: str, signs_play: bool) -> list[Pairing] | None:
    """The games in a cell of a grid, one for each cycle, without their opponent."""
    cell = re.sub(r"(?<=[\d½=]) ?\(?[wb]\)?", "", cell)  # a colour
    marks = _GRID.findall(cell)
    if _GRID.sub("", cell).strip(" /,;"):
        return None
    results = [
        _result(mark.rstrip("fk."), mark[-1] in "fk" or (mark in ("+", "-") and not signs_play)) for mark in marks
    ]
    return None if any(score > 1 for _, score in results) else [Pairing(*result) for result in results]
