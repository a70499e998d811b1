"""A table's row, or a flat JSON object, as PGN: one column has the moves, and the others become tags."""

import datetime
import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from elometer.games.site_records import NoGameError, tag_lines
from elometer.io.splitting import written_out
from elometer.notes import Note

# Each tag, and the headings that give it, the best first.
_HEADINGS = {
    "Moves": "pgn movetext an moves san movessan sanmoves movelist gamemoves notation uci movesuci transcript züge",
    **{
        f"{side.title()}{tag}": words.replace("~", side)
        for side in ("white", "black")
        for tag, words in {
            "": "~ ~name ~player player~ ~username ~user ~id",
            "Elo": "~elo ~rating elo~ rating~ ~rtg",
            "RatingDiff": "~ratingdiff",
            "Title": "~title",
            "FideId": "~fideid",
        }.items()
    },
    "Event": "event tournament",
    "Link": "link url gameurl",
    "Date": "date gamedate dateplayed datum",
    "Result": "result ergebnis",
    "TimeControl": "timecontrol tc incrementcode",
    "ECO": "eco openingeco ecocode",
    "Opening": "opening openingname",
    "Variant": "variant rules",
    "FEN": "initialfen startfen initialsetup fen",
    **{tag: tag.lower() for tag in ("Site", "Round", "UTCDate", "UTCTime", "Time", "Termination", "Rated")},
}
_WORDS = {tag: words.split() for tag, words in _HEADINGS.items()}
_OTHERS = {"winner", "id", "gameid", *(word for tag, words in _WORDS.items() if tag != "Moves" for word in words)}
_WON = {"white": "1-0", "w": "1-0", "1": "1-0", "1.0": "1-0", "black": "0-1", "b": "0-1", "0": "0-1", "0.0": "0-1"}


def is_header(headings: Sequence[str]) -> bool:
    words = set(map(_word, headings))
    return not words.isdisjoint(_WORDS["Moves"]) and ("pgn" in words or not words.isdisjoint(_OTHERS))


def to_pgn(row: Mapping[str, Any]) -> str:
    """Tags that stand with the moves count before the other columns."""
    cells = {_word(heading): _text(value) for heading, value in row.items()}
    tags = {tag: next(filter(None, map(cells.get, words)), "") for tag, words in _WORDS.items() if tag != "Moves"}
    written = (cell for word in _WORDS["Moves"] if (cell := cells.get(word)) and not cell.isdecimal())  # not a count
    moves = next(written, "").replace("\\n", "\n")
    if not moves and not (tags["White"] and tags["Black"]):  # with its players, it still has a result
        raise NoGameError(Note("games.no-moves"))
    if re.match(r"""\[(['"]|\]$)""", moves):  # a list, as Python prints it
        moves = re.sub(r"""[\[\]'",]""", "", moves)
    tags["Result"] = _result(cells, tags)
    if "incrementcode" in cells:  # a much copied table of Lichess's games, in minutes
        tags["TimeControl"] = tags["TimeControl"].replace("+", " min + ")
        tags["Site"] = tags["Site"] or f"https://lichess.org/{cells.get('id', '')}"
    if not (tags["Date"] or tags["UTCDate"]):
        tags |= _when(cells.get("createdat") or cells.get("endtime") or "")
    own = {name.lower() for name in re.findall(r'\[(\w+) "', moves)}
    if own or "timeclass" in cells:  # Chess.com's `fen` is the last position
        del tags["FEN"]
    return tag_lines({tag: value for tag, value in tags.items() if tag.lower() not in own}) + moves


@lru_cache(1024)
def _word(heading: str) -> str:
    return re.sub(r"\([^()]*\)|[\W_]", "", heading.lower())


def _text(value: Any) -> str:
    if isinstance(value, list):
        return " ".join(item for item in value if isinstance(item, str))
    if isinstance(value, dict):
        value = value.get("name") or value.get("username")
    return "" if value is None else written_out(str(value).strip())


def _result(cells: Mapping[str, str], tags: Mapping[str, str]) -> str:
    """From the score, the winner's colour or name, or Chess.com's word for each side."""
    if stated := (tags["Result"] or cells.get("winner", "")).lower():
        names = {tags["White"].lower(): "1-0", tags["Black"].lower(): "0-1"}
        return _WON.get(stated.removesuffix(" wins")) or names.get(stated, stated)
    white, black = cells.get("whiteresult"), cells.get("blackresult")
    return "1-0" if white == "win" else "0-1" if black == "win" else "1/2-1/2" if white and white == black else ""


def _when(text: str) -> dict[str, str]:
    """A date, or Unix time in seconds or milliseconds, which a spreadsheet may show as `1.5E+12`."""
    if not re.fullmatch(r"[0-9]{10}(?:[0-9]{3})?(?:\.0)?|[1-9][.,][0-9]+[Ee]\+?(?:0?9|12)", text):
        return {"Date": text}
    number = float(text.replace(",", "."))
    when = datetime.datetime.fromtimestamp(number / 1000 if number > 1e11 else number, datetime.UTC)
    return {"UTCDate": f"{when:%Y.%m.%d}", "UTCTime": f"{when:%H:%M:%S}"}
