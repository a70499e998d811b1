"""An event from a table with a row for each game."""

import datetime
import re
from collections.abc import Container, Mapping, Sequence
from fractions import Fraction

from elometer.errors import InputError
from elometer.games import tags
from elometer.io.sheets import Sheet
from elometer.notes import Note, Warn
from elometer.options import values
from elometer.players.roster import key_of
from elometer.ratings.events import dates, facts
from elometer.ratings.events.game_list import ListedGame, build_event, is_player, results_of, without_opponent
from elometer.ratings.events.model import Event
from elometer.ratings.rounding import HALF

_ROUND_TITLE = re.compile(r"(?i)\W*(?:(?:round|rd|runde|rond[ea])\W*(\d{1,3})\b|(\d{1,3})\W*(?:round|runde|rond[ea]))")
_FORFEIT = re.compile(r"(?<=[01])\(?(?:forfeit|forfait|def(?:ault)?|kampflos|kl|w[./]?o|regl?)\.?\)?$")
_COLOURS = ("white.", "black.")
_SCORES = {"1-0": Fraction(1), "0-1": Fraction(0), "1/2-1/2": HALF}


def read_pairing_list(file: str, sheet: Sheet, aliases: Mapping[str, str], warn: Warn) -> Event:
    return build_event(file, listed_games(file, sheet, warn), aliases, warn)


def listed_games(file: str, sheet: Sheet, warn: Warn) -> list[ListedGame]:
    """A line such as `Round 2` gives the round of the games under it, and so does an earlier cell to a blank one."""
    games: dict[object, ListedGame] = {}
    number = next(filter(None, map(_round_in, reversed(sheet.above))), None)
    results = [row["result"] for _, row in sheet.rows if row["result"]]
    days = dates.days_in(row.get("date", "") for _, row in sheet.rows)
    if unread := [
        (at, row["date"])
        for at, row in sheet.rows
        if re.search("[1-9]", row.get("date", "")) and row["date"] not in days
    ]:
        warn(Note("events.unclear-dates", place=unread[0][0], text=unread[0][1][:30], count=len(unread)))
    in_pairs = 2 * sum(_alone(result) is None for result in results) > len(results)
    draws_in_pairs = any(_alone(text) is None and re.search("(½|1/2|[.,]5).+(½|1/2|[.,]5)", text) for text in results)
    byes: list[values.Number] = [0, 1, *[HALF] * draws_in_pairs] if in_pairs else []
    paired = (
        row for _, row in sheet.rows if _alone(row["result"]) is None and re.search(r"[\d½].+[\d½]", row["result"])
    )
    playing = {row[f"{colour}name"] for row in paired for colour in _COLOURS}
    for (place, cells), (_, row) in zip(sheet.cells, sheet.rows, strict=True):
        is_game = bool(row["result"] or (row["white.name"] and row["black.name"]))
        if not is_game and (titled := _round_in(" ".join(cells))):
            number = titled
        elif sum(map(bool, row.values())) < 2 or not (row["white.name"] or row["black.name"] or is_game):
            warn(Note("events.remark-line", place=place))
        else:
            if written := re.sub(r"(?i)^r\w*?\s*(?=\d)|\.\d+$", "", row.get("round", "")):
                number = facts.read(facts.whole, written, place, "round")
            if bye := _bye_in(row, byes, playing):
                warn(Note("events.taken-for-bye", place=place, name=row[bye][:30]))
                row = {**row, bye: "bye"}
            game = _listed(place, number, row, days.get(row.get("date", "")))
            if (first := games.setdefault((number, *row.values()) if number else place, game)) is not game:
                warn(Note("events.repeated-game", place=place, other_file=first.place))
    if not games:
        raise InputError(Note("events.no-rows", file=file))
    return list(games.values())


def _round_in(line: str) -> int | None:
    match = _ROUND_TITLE.match(line[:100])
    return int(match[1] or match[2]) if match else None


def _alone(result: str) -> values.Number | None:
    """The points, if only one side's are written."""
    return {"+": Fraction(1), "=": HALF}.get(result, values.number(result))


def _as_score(row: dict[str, str]) -> str:
    """The result, where it is written as the winner's name or colour."""
    if not (row["result"][:1].isalpha() and is_player(row["result"])):
        return row["result"]
    winner = re.sub(r" w(ins|on)$", "", key_of(row["result"]))
    scores = [
        score
        for colour, score in (("white", "1-0"), ("black", "0-1"))
        if winner in (colour, key_of(row[f"{colour}.name"]))
    ]
    return scores[0] if len(scores) == 1 else row["result"]


def _sides(row: dict[str, str]) -> tuple[dict[str, str], ...]:
    """Without their points, which are those before the round."""
    return tuple(
        {role[6:]: cell for role, cell in row.items() if role.startswith(colour) and role[6:] != "stated_points"}
        for colour in _COLOURS
    )


def _bye_in(row: dict[str, str], byes: Sequence[values.Number], playing: Container[str]) -> str | None:
    """The role of a name that seems to be a word for a bye: it has no facts and no game, and the result is one of
    the lone numbers that games write as pairs.
    """
    sides = dict(zip(_COLOURS, _sides(row), strict=True))
    bare = [at for at, side in sides.items() if not any(c.strip("0-") for role, c in side.items() if role != "name")]
    is_odd = _alone(_result_text(row)) in byes and all(is_player(side["name"]) for side in sides.values())
    return f"{bare[0]}name" if is_odd and len(bare) == 1 and sides[bare[0]]["name"] not in playing else None


def _result_text(row: dict[str, str]) -> str:
    return _FORFEIT.sub("f", _as_score(row).lower().replace("–", "-").replace(" ", ""))


def _listed(place: str, number: int | None, row: dict[str, str], date: datetime.date | None) -> ListedGame:
    sides, text = _sides(row), _result_text(row)
    forfeit = bool(re.search(r"[+fk]|^-[/:]?-+$|^0[-:]0$", text)) and bool(re.fullmatch(r"[-+/:fk01()]+", text))
    alone = _alone(text)
    score = Fraction(alone or 0) if alone in (0, HALF, 1) else _SCORES.get(tags.result(text.replace("k", "f")) or "")
    present = [is_player(side["name"]) for side in sides]
    if not any(present) or any(not side["name"] and side.get("rating", "").strip("0-") for side in sides):
        raise InputError(Note("events.no-player", place=place))
    if not all(present) and re.search("½|1/2|[.,]5", text):  # `½-0`
        score = HALF
    if score is None and not forfeit and text not in ("", "*", "-") and (all(present) or is_player(text)):
        kind = "events.result-like-date" if re.search(r"\d\d", text) else "events.no-result"
        raise InputError(Note(kind, place=place, text=row["result"][:30]))
    if all(present):
        return ListedGame(place, number, date, sides, results_of(score, forfeit))
    if score is not None and present[1] and alone is None:  # one number is the player's own, and two are White's first
        score = 1 - score
    points = Fraction() if score is None and (forfeit or text == "-") else score
    return without_opponent(ListedGame(place, number, date, sides, ()), points)
